#include "gstcldetections.h"
