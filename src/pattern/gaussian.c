/* The gaussian, and the patterns that it is the envelope of. */
#include "pattern/gaussian.h"

#include "pattern/classes.h"

enum { SIZE, ASPECT, FREQUENCY, PHASE };

#define ENVELOPE                                                                                   \
    {"size", PW_REQUIRED, PW_POSITIVE, INFINITY,                                                   \
     "The width across the orientation, as twice the sigma"},                                      \
    {                                                                                              \
        "aspect", 1, PW_POSITIVE, INFINITY, "The length divided by the width"                      \
    }

static bool prepare(PwFigure *figure, GError **error G_GNUC_UNUSED) {
    double per_v = fmin(G_SQRT2 / figure->parameters[SIZE], G_MAXDOUBLE);
    figure->prepared[PW_GAUSSIAN_PER_V] = per_v;
    figure->prepared[PW_GAUSSIAN_PER_U] = fmin(per_v / figure->parameters[ASPECT], G_MAXDOUBLE);
    figure->prepared[PW_GAUSSIAN_LIMIT] = -log(fmin(fmax(figure->negligible, 1e-300), 0.5));
    return true;
}

static double gaussian(const PwFigure *figure, double u, double v) {
    const double exponent = pw_gaussian_exponent(figure, u, v);
    return exponent <= figure->prepared[PW_GAUSSIAN_LIMIT] ? exp(-exponent) : 0;
}

static void reach(const PwFigure *figure, double *u, double *v) {
    double limit = sqrt(figure->prepared[PW_GAUSSIAN_LIMIT]);
    *u = limit / figure->prepared[PW_GAUSSIAN_PER_U];
    *v = limit / figure->prepared[PW_GAUSSIAN_PER_V];
}

static double gabor(const PwFigure *figure, double u, double v) {
    const double *p = figure->parameters;
    double envelope = gaussian(figure, u, v);
    return envelope == 0 ? 0 : 0.5 * cos(2 * G_PI * p[FREQUENCY] * v + p[PHASE]) * envelope;
}

static const PwParameter envelope[] = {ENVELOPE, {0}};

const PwPatternClass pw_gaussian_pattern = {
    .info = {"gaussian", "A smooth spot, or a bar if `aspect` is above 1: `exp(-2 r² / size²)`.",
             envelope},
    .prepare = prepare,
    .value = gaussian,
    .reach = reach,
    .separable = true,
};

const PwPatternClass pw_cloud_pattern = {
    .info = {"cloud", "`noise` multiplied by a `gaussian`: the usual random start for weights.",
             envelope},
    .prepare = prepare,
    .value = gaussian,
    .separable = true,
    .noisy = true,
};

const PwPatternClass pw_gabor_pattern = {
    .info = {"gabor",
             "A patch of stripes: `0.5 cos(2π frequency v + phase)` multiplied by a `gaussian`.",
             (const PwParameter[]){
                 ENVELOPE,
                 {"frequency", PW_REQUIRED, -INFINITY, INFINITY, "Cycles per unit length"},
                 {"phase", 0, -INFINITY, INFINITY, "Shifts the stripes, in radians"},
                 {0}}},
    .prepare = prepare,
    .value = gabor,
};
