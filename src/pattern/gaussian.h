/* The inside of the gaussian pattern. */
#ifndef PW_PATTERN_GAUSSIAN_H
#define PW_PATTERN_GAUSSIAN_H

#include <pinwheel/pattern.h>

/* What is prepared: f = exp(-e) for e = (u PER_U)² + (v PER_V)², up to LIMIT. */
enum { PW_GAUSSIAN_PER_U, PW_GAUSSIAN_PER_V, PW_GAUSSIAN_LIMIT };

static inline double pw_gaussian_exponent(const PwFigure *figure, double u, double v) {
    u *= figure->prepared[PW_GAUSSIAN_PER_U];
    v *= figure->prepared[PW_GAUSSIAN_PER_V];
    return u * u + v * v;
}

#endif
