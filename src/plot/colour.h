/* How values become colours. */
#ifndef PW_PLOT_COLOUR_H
#define PW_PLOT_COLOUR_H

#include "core/base.h"

typedef struct {
    double red, green, blue;
} PwColour;

#define PW_INK ((PwColour){0.1, 0.1, 0.1})
#define PW_PAPER ((PwColour){1, 1, 1})
#define PW_FAINT ((PwColour){0.75, 0.75, 0.75})

typedef enum {
    PW_RAMP_CYCLE, /* the hues, from red round to red */
    PW_RAMP_GREY,
    PW_RAMP_HEAT,   /* black through purple and orange to pale yellow, ever lighter */
    PW_RAMP_SIGNED, /* blue through white to red */
} PwRamp;

typedef struct {
    PwRamp ramp;
    double low, high;
} PwScale;

/* Grey for a value that is not finite. */
PwColour pw_scale_colour(PwScale scale, double value);

/* Covers the finite values and 0, with a signed ramp if any is negative. Never empty. */
PwScale pw_scale_fit(PwRamp ramp, const float *values, size_t count);

/* For the nth of several curves. The first six stay distinct with red-green colour blindness. */
PwColour pw_series_colour(size_t index);

#endif
