/* Stripes that run along the orientation. */
#include "pattern/classes.h"

enum { FREQUENCY, PHASE, DUTY_CYCLE };
enum { THRESHOLD }; /* prepared */

#define WAVE                                                                                       \
    {"frequency", PW_REQUIRED, -INFINITY, INFINITY, "Cycles per unit length"}, {                   \
        "phase", 0, -INFINITY, INFINITY, "Radians"                                                 \
    }

static double wave(const PwFigure *figure, double v) {
    return sin(2 * G_PI * figure->parameters[FREQUENCY] * v + figure->parameters[PHASE]);
}

static double sine(const PwFigure *figure, double u G_GNUC_UNUSED, double v) {
    return 0.5 + 0.5 * wave(figure, v);
}

static bool prepare_square(PwFigure *figure, GError **error G_GNUC_UNUSED) {
    figure->prepared[THRESHOLD] = cos(G_PI * figure->parameters[DUTY_CYCLE]);
    return true;
}

static double square(const PwFigure *figure, double u G_GNUC_UNUSED, double v) {
    return wave(figure, v) > figure->prepared[THRESHOLD];
}

const PwPatternClass pw_sine_grating_pattern = {
    .info = {"sine_grating", "`0.5 + 0.5 sin(2π frequency v + phase)`.",
             (const PwParameter[]){WAVE, {0}}},
    .value = sine,
};

const PwPatternClass pw_square_grating_pattern = {
    .info = {"square_grating",
             "1 where `sin(2π frequency v + phase) > cos(π duty_cycle)`, and else 0.",
             (const PwParameter[]){
                 WAVE, {"duty_cycle", 0.5, 0, 1, "The bright share of a cycle"}, {0}}},
    .prepare = prepare_square,
    .value = square,
};
