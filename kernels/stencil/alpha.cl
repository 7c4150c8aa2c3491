/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Functions that weight colours by alpha wherever a filter averages them, so
 * that the colour of transparent pixels does not bleed into visible ones. This
 * file follows arithmetic.cl.
 *
 * ALPHA_PLACE is the index of alpha in a quad, which is then one pixel, or -1
 * if nothing is weighted. IS_SEPARABLE says that the filter is separable. A
 * filter sums premultiplied() pixels, and multiplies their mean by the factors
 * that unpremultiplying() returns for it.
 */

#define WEIGHTS_BY_ALPHA (ALPHA_PLACE >= 0 && !RANKS)

#if WEIGHTS_BY_ALPHA

/* The weight of an opaque pixel is a power of two, so opaque frames are rounded
 * exactly as frames without alpha are. The weight of a transparent pixel is
 * tiny but not 0, so a fully transparent window gives its plain mean. */
#define OPAQUE_WEIGHT 0x1p32f
#define TRANSPARENT_WEIGHT 0x1p-56f

#define FULL_ALPHA(bits) ((bits) == 8 ? 255.0f : 65535.0f)
/* A mean weight above this differs from opaque only by rounding errors. */
#define NEARLY_OPAQUE \
  (OPAQUE_WEIGHT * \
      (SOURCE_BITS == 8 || TARGET_BITS == 8 ? 1 - 0x1p-14f : 1 - 0x1p-18f))

/* Returns @alpha in the alpha lanes, and @colours in the others. */
INLINE Lanes
join_alpha (Lanes colours, Lanes alpha)
{
  return choose (lanes_at (1 << ALPHA_PLACE), alpha, colours);
}

/* Broadcasts lane @place of each quad to all four lanes of that quad. */
INLINE Lanes
spread (Lanes lanes, int place)
{
#if LANES == 4
  const Lanes half_spread = place & 2 ? lanes.zwzw : lanes.xyxy;

  return place & 1 ? half_spread.yyyy : half_spread.xxxx;
#else
  const Lanes half_spread =
      place & 2 ? lanes.s23236767ababefef : lanes.s010145458989cdcd;

  return place & 1 ? half_spread.s111155559999dddd
                   : half_spread.s000044448888cccc;
#endif
}

#define spread_alpha(pixels) spread (pixels, ALPHA_PLACE)

/* Between the two launches of a long box filter, the alpha lane holds the
 * square root of the mean weight, which keeps small weights precise in 16 bits.
 * A Gaussian, which has NODES, has smaller weights and takes the fourth root.
 */
INLINE Lanes
weights_of (Lanes pixels)
{
  const Lanes alpha = spread_alpha (pixels);

#if SOURCE_TURNED && NODES
  const Lanes root = alpha * (0x1p8f / 65535.0f);

  return (root * root) * (root * root) + TRANSPARENT_WEIGHT;
#elif SOURCE_TURNED
  const Lanes root = alpha * (0x1p16f / 65535.0f);

  return root * root + TRANSPARENT_WEIGHT;
#else
  return alpha * (OPAQUE_WEIGHT / FULL_ALPHA (SOURCE_BITS)) +
      TRANSPARENT_WEIGHT;
#endif
}

/* Returns the colours times their weight, with the weight in the alpha lane. */
INLINE Lanes
premultiplied (Lanes pixels)
{
  const Lanes weights = weights_of (pixels);

  return join_alpha (pixels * weights, weights);
}

#define ALPHA_PER_WEIGHT (FULL_ALPHA (TARGET_BITS) / OPAQUE_WEIGHT)

INLINE Lanes
invert_weights (Lanes weights)
{
  return weights > NEARLY_OPAQUE ? (Lanes) (1 / OPAQUE_WEIGHT)
                                 : reciprocal (weights);
}

/* Returns the factors that convert a mean of premultiplied pixels back to
 * sample values, given the @inverse of its weight. */
INLINE Lanes
factors_of (Lanes inverse)
{
#if TARGET_TURNED && NODES
  const Lanes root = square_root (inverse);

  return join_alpha (inverse, root * square_root (root) * (65535.0f / 0x1p8f));
#elif TARGET_TURNED
  return join_alpha (inverse, square_root (inverse) * (65535.0f / 0x1p16f));
#else
  return join_alpha (inverse, ALPHA_PER_WEIGHT);
#endif
}

#define unpremultiplying(mean) factors_of (invert_weights (spread_alpha (mean)))

#else
#define premultiplied(pixels) (pixels)
#define unpremultiplying(mean) 1.0f
#endif

/* The result of a separable filter, given the total of a window. */
#define RESULT_OF(total, centre, gain) \
  RESULT (total, unpremultiplying (MEAN (total, gain)), centre, gain)

/* to_window() converts a pixel to the form in which a window holds it, and
 * from_window() converts it back for a non-separable filter. Only separable
 * filters can premultiply, because the others compare colours. */
#if WEIGHTS_BY_ALPHA && !IS_SEPARABLE
#define to_window(pixels) join_alpha (pixels, weights_of (pixels))
#define from_window(held) ((held) *join_alpha (1.0f, ALPHA_PER_WEIGHT))
#else
#define to_window(pixels) premultiplied (pixels)
#define from_window(held) (held)
#endif
