/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Declares a function for ctypes, and starts its definition. */
#define EXPORT(type, name, parameters) \
  __attribute__ ((visibility ("default"))) type name parameters; \
  type name parameters
