#include "plot/colour.h"

static PwColour interpolate(const PwColour *stops, int count, double share) {
    double position = CLAMP(share, 0, 1) * (count - 1);
    int below = MIN((int)position, count - 2);
    double rest = position - below;
    PwColour a = stops[below], b = stops[below + 1];
    return (PwColour){a.red + rest * (b.red - a.red), a.green + rest * (b.green - a.green),
                      a.blue + rest * (b.blue - a.blue)};
}

/* Sinusoids in place of the usual ramps, whose corners would draw false contours. */
static double primary(double turns) {
    return pow(fabs(cos(G_PI * turns)), 1.6);
}

PwColour pw_scale_colour(PwScale scale, double value) {
    static const PwColour grey[] = {{0, 0, 0}, {1, 1, 1}};
    static const PwColour heat[] = {
        {0, 0, 0.02}, {0.3, 0.07, 0.45}, {0.72, 0.2, 0.42}, {0.98, 0.55, 0.2}, {1, 0.98, 0.72}};
    static const PwColour sign[] = {
        {0.05, 0.22, 0.5}, {0.35, 0.6, 0.82}, {1, 1, 1}, {0.9, 0.45, 0.33}, {0.5, 0.02, 0.1}};
    if (!isfinite(value))
        return PW_FAINT;
    double share = (value - scale.low) / (scale.high - scale.low);
    switch (scale.ramp) {
    case PW_RAMP_CYCLE:
        return (PwColour){primary(share), primary(share - 1.0 / 3), primary(share - 2.0 / 3)};
    case PW_RAMP_GREY:
        return interpolate(grey, G_N_ELEMENTS(grey), share);
    case PW_RAMP_HEAT:
        return interpolate(heat, G_N_ELEMENTS(heat), share);
    default:
        return interpolate(sign, G_N_ELEMENTS(sign), share);
    }
}

PwScale pw_scale_fit(PwRamp ramp, const float *values, size_t count) {
    double low = 0, high = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(values[i])) {
            low = MIN(low, values[i]);
            high = MAX(high, values[i]);
        }
    if (low < 0 || ramp == PW_RAMP_SIGNED) {
        double reach = high > low ? MAX(high, -low) : 1;
        return (PwScale){PW_RAMP_SIGNED, -reach, reach};
    }
    return (PwScale){ramp, 0, high > 0 ? high : 1};
}

PwColour pw_series_colour(size_t index) {
    static const PwColour colours[] = {{0, 0.42, 0.68},    {0.84, 0.37, 0},   {0, 0.6, 0.45},
                                       {0.78, 0.45, 0.65}, {0.92, 0.65, 0.1}, {0.35, 0.7, 0.9},
                                       {0.35, 0.35, 0.35}, {0.55, 0.35, 0.2}};
    return colours[index % G_N_ELEMENTS(colours)];
}
