/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that shim.c treats alike, with the names that OpenCL's header
 * gives their parameters. */

/* clang-format off */
COUNTED (Context, cl_context, context)
COUNTED (CommandQueue, cl_command_queue, command_queue)
COUNTED (MemObject, cl_mem, memobj)
COUNTED (Program, cl_program, program)
COUNTED (Kernel, cl_kernel, kernel)
COUNTED (Event, cl_event, event)

PLAIN (clGetPlatformIDs,
    (cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms),
    (num_entries, platforms, num_platforms))
PLAIN (clGetPlatformInfo,
    (cl_platform_id platform, cl_platform_info param_name, ANSWER_PARAMETERS),
    (platform, param_name, ANSWER))
PLAIN (clGetDeviceIDs,
    (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
        cl_device_id *devices, cl_uint *num_devices),
    (platform, device_type, num_entries, devices, num_devices))
PLAIN (clGetDeviceInfo,
    (cl_device_id device, cl_device_info param_name, ANSWER_PARAMETERS),
    (device, param_name, ANSWER))
PLAIN (clGetContextInfo,
    (cl_context context, cl_context_info param_name, ANSWER_PARAMETERS),
    (context, param_name, ANSWER))
PLAIN (clGetMemObjectInfo,
    (cl_mem memobj, cl_mem_info param_name, ANSWER_PARAMETERS),
    (memobj, param_name, ANSWER))
PLAIN (clGetSupportedImageFormats,
    (cl_context context, cl_mem_flags flags, cl_mem_object_type image_type,
        cl_uint num_entries, cl_image_format *image_formats,
        cl_uint *num_image_formats),
    (context, flags, image_type, num_entries, image_formats, num_image_formats))
PLAIN (clBuildProgram,
    (cl_program program, cl_uint num_devices, const cl_device_id *device_list,
        const char *options,
        void (CL_CALLBACK *pfn_notify) (cl_program, void *), void *user_data),
    (program, num_devices, device_list, options, pfn_notify, user_data))
PLAIN (clGetProgramInfo,
    (cl_program program, cl_program_info param_name, ANSWER_PARAMETERS),
    (program, param_name, ANSWER))
PLAIN (clGetProgramBuildInfo,
    (cl_program program, cl_device_id device, cl_program_build_info param_name,
        ANSWER_PARAMETERS),
    (program, device, param_name, ANSWER))
PLAIN (clGetKernelInfo,
    (cl_kernel kernel, cl_kernel_info param_name, ANSWER_PARAMETERS),
    (kernel, param_name, ANSWER))
PLAIN (clGetKernelArgInfo,
    (cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name,
        ANSWER_PARAMETERS),
    (kernel, arg_indx, param_name, ANSWER))
PLAIN (clGetKernelWorkGroupInfo,
    (cl_kernel kernel, cl_device_id device,
        cl_kernel_work_group_info param_name, ANSWER_PARAMETERS),
    (kernel, device, param_name, ANSWER))
PLAIN (clSetKernelArg,
    (cl_kernel kernel, cl_uint arg_index, size_t arg_size,
        const void *arg_value),
    (kernel, arg_index, arg_size, arg_value))
PLAIN (clFlush, (cl_command_queue command_queue), (command_queue))
PLAIN (clFinish, (cl_command_queue command_queue), (command_queue))

CREATOR (cl_event, clCreateUserEvent, (cl_context context, cl_int *errcode_ret),
    (context, errcode_ret))
CREATOR (cl_context, clCreateContext,
    (const cl_context_properties *properties, cl_uint num_devices,
        const cl_device_id *devices,
        void (CL_CALLBACK *pfn_notify) (const char *, const void *, size_t,
            void *),
        void *user_data, cl_int *errcode_ret),
    (properties, num_devices, devices, pfn_notify, user_data, errcode_ret))
CREATOR (cl_command_queue, clCreateCommandQueue,
    (cl_context context, cl_device_id device,
        cl_command_queue_properties properties, cl_int *errcode_ret),
    (context, device, properties, errcode_ret))
CREATOR (cl_program, clCreateProgramWithSource,
    (cl_context context, cl_uint count, const char **strings,
        const size_t *lengths, cl_int *errcode_ret),
    (context, count, strings, lengths, errcode_ret))
CREATOR (cl_program, clCreateProgramWithBinary,
    (cl_context context, cl_uint num_devices, const cl_device_id *device_list,
        const size_t *lengths, const unsigned char **binaries,
        cl_int *binary_status, cl_int *errcode_ret),
    (context, num_devices, device_list, lengths, binaries, binary_status,
        errcode_ret))
CREATOR (cl_kernel, clCreateKernel,
    (cl_program program, const char *kernel_name, cl_int *errcode_ret),
    (program, kernel_name, errcode_ret))

COMMAND (clEnqueueReadBuffer,
    (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
        size_t offset, size_t size, void *ptr, WAIT_PARAMETERS),
    (command_queue, buffer, blocking_read, offset, size, ptr, WAITS))
COMMAND (clEnqueueWriteBuffer,
    (cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
        size_t offset, size_t size, const void *ptr, WAIT_PARAMETERS),
    (command_queue, buffer, blocking_write, offset, size, ptr, WAITS))
COMMAND (clEnqueueCopyBuffer,
    (cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
        size_t src_offset, size_t dst_offset, size_t size, WAIT_PARAMETERS),
    (command_queue, src_buffer, dst_buffer, src_offset, dst_offset, size,
        WAITS))
COMMAND (clEnqueueWriteImage,
    (cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
        const size_t *origin, const size_t *region, size_t input_row_pitch,
        size_t input_slice_pitch, const void *ptr, WAIT_PARAMETERS),
    (command_queue, image, blocking_write, origin, region, input_row_pitch,
        input_slice_pitch, ptr, WAITS))
COMMAND (clEnqueueFillImage,
    (cl_command_queue command_queue, cl_mem image, const void *fill_color,
        const size_t *origin, const size_t *region, WAIT_PARAMETERS),
    (command_queue, image, fill_color, origin, region, WAITS))
COMMAND (clEnqueueCopyBufferToImage,
    (cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_image,
        size_t src_offset, const size_t *dst_origin, const size_t *region,
        WAIT_PARAMETERS),
    (command_queue, src_buffer, dst_image, src_offset, dst_origin, region,
        WAITS))
COMMAND (clEnqueueCopyImageToBuffer,
    (cl_command_queue command_queue, cl_mem src_image, cl_mem dst_buffer,
        const size_t *src_origin, const size_t *region, size_t dst_offset,
        WAIT_PARAMETERS),
    (command_queue, src_image, dst_buffer, src_origin, region, dst_offset,
        WAITS))
COMMAND (clEnqueueUnmapMemObject,
    (cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
        WAIT_PARAMETERS),
    (command_queue, memobj, mapped_ptr, WAITS))
/* clang-format on */
