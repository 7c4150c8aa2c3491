/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A model for NNStreamer's tensor_filter, which negates a tensor of float32.
 * test_nnstreamer.py builds it against the NNStreamer that is installed. */

#include <tensor_filter_custom.h>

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
keep_shape (void *state, const GstTensorFilterProperties *properties,
    const GstTensorsInfo *input, GstTensorsInfo *output)
{
  output->num_tensors = 1;
  output->info[0] = input->info[0];
  output->info[0].name = NULL;
  return 0;
}

static int
negate (void *state, const GstTensorFilterProperties *properties,
    const GstTensorMemory *input, GstTensorMemory *output)
{
  for (size_t i = 0; i < input->size / sizeof (float); i++)
    ((float *) output->data)[i] = -((const float *) input->data)[i];
  return 0;
}

NNStreamer_custom_class *NNStreamer_custom = &(NNStreamer_custom_class){
  .initfunc = open_model,
  .exitfunc = close_model,
  .setInputDim = keep_shape,
  .invoke = negate,
};
