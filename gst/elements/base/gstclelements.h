/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What every element of the plugin registers itself with. */
#pragma once

#include <gst/gst.h>

#define GST_CL_AUTHORS "The gst-opencl developers"

/* Defines the function that plugin.c calls to register the element @name. */
#define GST_CL_ELEMENT_DEFINE(name, type) \
  GST_ELEMENT_REGISTER_DECLARE (name); \
  GST_ELEMENT_REGISTER_DEFINE (name, #name, GST_RANK_NONE, type)
