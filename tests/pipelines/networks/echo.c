/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model for NNStreamer's tensor_filter, which returns its input. Like a real
 * network it takes one type and one shape, which are set when it is built. */

#include <string.h>
#include <tensor_filter_custom.h>

#ifndef TYPE
#define TYPE _NNS_FLOAT32
#define DIMENSIONS 224, 224, 3, 1
#endif

static void *
open_model (const GstTensorFilterProperties *properties)
{
  static int state;

  return &state;
}

static void
close_model (void *state, const GstTensorFilterProperties *properties)
{
}

static int
describe (void *state, const GstTensorFilterProperties *properties,
    GstTensorsInfo *tensors)
{
  tensors->num_tensors = 1;
  tensors->info[0] =
      (GstTensorInfo){ .type = TYPE, .dimension = { DIMENSIONS } };
  return 0;
}

static int
echo (void *state, const GstTensorFilterProperties *properties,
    const GstTensorMemory *input, GstTensorMemory *output)
{
  memcpy (output->data, input->data, input->size);
  return 0;
}

NNStreamer_custom_class *NNStreamer_custom = &(NNStreamer_custom_class){
  .initfunc = open_model,
  .exitfunc = close_model,
  .getInputDim = describe,
  .getOutputDim = describe,
  .invoke = echo,
};
