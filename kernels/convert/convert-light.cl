/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Transfer functions and tone mapping. Signals and light both run from 0 to 1.
 *
 *   SOURCE_CURVE, TARGET_CURVE  one of the values below
 *   MAPS_TONES                  light is compressed to the target's peak
 */

/* As GstCLCurve in gstcllight.h. */
#define CURVE_NONE 0
#define CURVE_POWER 1
#define CURVE_SRGB 2
#define CURVE_PQ 3
#define CURVE_HLG 4

#if LANES > 1
/* PoCL's own functions work lane by lane. */
INLINE Lanes
lesser (Lanes a, Lanes b)
{
  return a < b ? a : b;
}

INLINE Lanes
greater (Lanes a, Lanes b)
{
  return a > b ? a : b;
}

/* Results stop short of denormals, which are slow. */
INLINE Lanes
two_to_the (Lanes power)
{
  const Lanes limited = greater (power, -80.0f);
  const Lanes whole = limited + 0x1.8p23f;
  const Lanes fraction = limited - (whole - 0x1.8p23f);

  return as_lanes (
      as_words (TWO_TO_THE_FRACTION (fraction)) + (as_words (whole) << 23));
}

/* The series of artanh, for a mantissa between the roots of 1/2 and 2. */
INLINE Lanes
log_base_2 (Lanes value)
{
  const IntLanes exponent = (as_int_lanes (value) - 0x3f3504f3) >> 23;
  const Lanes mantissa = as_lanes (as_int_lanes (value) - (exponent << 23));
  const Lanes z = (mantissa - 1.0f) / (mantissa + 1.0f);
  const Lanes z2 = z * z;

  return CONVERT (float, LANES, exponent) +
      2 * M_LOG2E_F * z *
      (1.0f + z2 * (1 / 3.0f + z2 * (0.2f + z2 * (1 / 7.0f))));
}
#else
#define lesser fmin
#define greater fmax
#endif

#if PTX && !CPU_FAMILY
/* These are good to 2^-22, and skip the built-ins' work on denormals. */
#define APPROXIMATE(name, instruction) \
  INLINE float name (float value) \
  { \
    asm(instruction ".approx.ftz.f32 %0, %0;" : "+f"(value)); \
    return value; \
  }
APPROXIMATE (two_to_the, "ex2")
APPROXIMATE (log_base_2, "lg2")
APPROXIMATE (reciprocal, "rcp")
#else
#define reciprocal(value) (1.0f / (value))
#if LANES == 1
#define two_to_the exp2
#define log_base_2 log2
#endif
#endif

INLINE Lanes
limited (Lanes value, float least, float most)
{
  return lesser (greater (value, least), most);
}

INLINE Lanes
raised (Lanes value, float power)
{
  return two_to_the (power * log_base_2 (value));
}

/* SMPTE ST 2084, in which 1 - c1 and c2 - c3 are both PQ_GAP. Its formulas
 * subtract nearly equal numbers, which in float32 would cost four digits, so
 * they are rewritten for the distance from 1. */
#define PQ_M1 0.1593017578125f
#define PQ_M2 78.84375f
#define PQ_C3 18.6875f
#define PQ_GAP 0.1640625f
#define PQ_BLACK 7e-7f

INLINE Lanes
pq_to_light (Lanes signal)
{
  const Lanes y = log_base_2 (signal) * (M_LN2_F / PQ_M2);
  const Lanes below_1 = y *
      (-1.0f +
          y * (-0.5f + y * (-1 / 6.0f + y * (-1 / 24.0f - y * (1 / 120.0f)))));

  return raised (greater (PQ_GAP - below_1, 0.0f) *
          reciprocal (PQ_GAP + PQ_C3 * below_1),
      1 / PQ_M1);
}

INLINE Lanes
pq_from_light (Lanes light)
{
  const Lanes root = raised (light, PQ_M1);
  const Lanes gap = PQ_GAP - PQ_GAP * root;
  const Lanes z = gap * reciprocal (2.0f + 2 * PQ_C3 * root - gap);
  const Lanes z2 = z * z;

  return two_to_the (-2 * PQ_M2 * M_LOG2E_F * z *
      (1.0f + z2 * (1 / 3.0f + z2 * (0.2f + z2 * (1 / 7.0f)))));
}

/* ITU-R BT.2100, on a display of 1000 cd/m². */
#define HLG_A 0.17883277f
#define HLG_B 0.28466892f
#define HLG_C 0.55991073f
#define HLG_GAMMA 1.2f

/* Multiplies @rgb by a power of its luminance. */
INLINE void
apply_hlg_gamma (Lanes rgb[3], float power)
{
  const Lanes luminance =
      0.2627f * rgb[0] + 0.6780f * rgb[1] + 0.0593f * rgb[2];
  const Lanes gain = raised (greater (luminance, 1e-20f), power);

  UNROLL
  for (int i = 0; i < 3; i++)
    rgb[i] *= gain;
}

INLINE Lanes
to_light (Lanes signal, float gamma)
{
  const Lanes v =
      limited (signal, SOURCE_CURVE == CURVE_PQ ? PQ_BLACK : 0.0f, 1.0f);

#if SOURCE_CURVE == CURVE_PQ
  return pq_to_light (v);
#elif SOURCE_CURVE == CURVE_HLG
  return v <= 0.5f
      ? v * v * (1 / 3.0f)
      : (two_to_the ((v - HLG_C) * (M_LOG2E_F / HLG_A)) + HLG_B) * (1 / 12.0f);
#elif SOURCE_CURVE == CURVE_SRGB
  return v <= 0.04045f ? v * (1 / 12.92f)
                       : raised ((v + 0.055f) * (1 / 1.055f), 2.4f);
#else
  return raised (v, gamma);
#endif
}

INLINE Lanes
from_light (Lanes light, float inverse_gamma)
{
  const Lanes v =
      MAPS_TONES && TARGET_CURVE != CURVE_HLG ? light : lesser (light, 1.0f);

#if TARGET_CURVE == CURVE_PQ
  return pq_from_light (v);
#elif TARGET_CURVE == CURVE_HLG
  return v <= 1 / 12.0f
      ? sqrt (3.0f * v)
      : HLG_A * M_LN2_F * log_base_2 (12.0f * v - HLG_B) + HLG_C;
#elif TARGET_CURVE == CURVE_SRGB
  return v <= 0.0031308f ? 12.92f * v : 1.055f * raised (v, 1 / 2.4f) - 0.055f;
#else
  return raised (v, inverse_gamma);
#endif
}

/* One gain for all three channels keeps the hue. The host has fitted a
 * polynomial to the curve between its knee and the peak. */
INLINE void
map_tones (const Colors *colors, Lanes rgb[3])
{
  const Lanes brightest = greater (greater (rgb[0], rgb[1]), rgb[2]);
  const Lanes position =
      limited (log_base_2 (brightest) * colors->tone_range[0] +
              colors->tone_range[1],
          -1.0f, 1.0f);
  Lanes mapped = colors->tones[11];

  UNROLL
  for (int i = 10; i >= 0; i--)
    mapped = mapped * position + colors->tones[i];

  const Lanes gain = lesser (mapped * reciprocal (brightest), 1.0f);
  UNROLL
  for (int i = 0; i < 3; i++)
    rgb[i] *= gain;
}

/* From the source's R'G'B' to the target's. */
INLINE void
convert_light (const Colors *colors, Lanes rgb[3])
{
  Lanes light[3];

  UNROLL
  for (int i = 0; i < 3; i++)
    light[i] = to_light (rgb[i], colors->gammas[0]);
  if (SOURCE_CURVE == CURVE_HLG)
    apply_hlg_gamma (light, HLG_GAMMA - 1);

  UNROLL
  for (int i = 0; i < 3; i++) {
    const Lanes mixed = colors->primaries[i][0] * light[0] +
        colors->primaries[i][1] * light[1] + colors->primaries[i][2] * light[2];

    /* A zero of either sign becomes +0, which log_base_2() relies on. */
    rgb[i] = greater (mixed, 0.0f);
  }
  if (MAPS_TONES)
    map_tones (colors, rgb);

  if (TARGET_CURVE == CURVE_HLG)
    apply_hlg_gamma (rgb, 1 / HLG_GAMMA - 1);
  UNROLL
  for (int i = 0; i < 3; i++)
    rgb[i] = from_light (rgb[i], colors->gammas[1]);
}
