#pragma once

/* Declares a function for ctypes, and starts its definition. */
#define EXPORT(type, name, parameters) \
  __attribute__ ((visibility ("default"))) type name parameters; \
  type name parameters
