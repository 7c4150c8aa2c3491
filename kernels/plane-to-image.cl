/* Puts a plane that is already on the device into an image, a tile to a
 * work-group. The driver's own copy is slower and cannot skip row padding.
 */

KERNEL
plane_to_image (SOURCE_PARAMETERS, write_only image2d_t image)
{
  FOR_EACH_VECTOR_OF_TILE (quad, y)
  {
    write_imagef (image, (int2) (quad, y),
        fetch_quad (SOURCE, quad, y, false) * (1.0f / 255.0f));
  }
}
