/* Unsharp masking, with the amount as its gain. Separable. */

#define WEIGH(value, weight) ((value) * (weight))
#define MERGE(a, b) ((a) + (b))
#define NOTHING ((Lanes) (-0.0f))
#define RESULT(total, centre, gain) \
  saturated ((centre) + (gain) * ((centre) - (total)))
