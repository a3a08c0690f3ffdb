/* A quick way to render the usual training input: the largest of some Gaussians.
 *
 * It finds the smallest exponent at each cell, and takes one exponential of that, by a polynomial
 * that vectorises. The result is within 1e-12 of what render.c computes in double precision, so
 * it is the same float unless it lies next to a point where the rounding changes. */
#ifndef PW_PATTERN_GAUSSIAN_MAX_H
#define PW_PATTERN_GAUSSIAN_MAX_H

#include "pattern/evaluated.h"

bool pw_gaussian_max_suits(const PwLayer *root);

typedef bool (*PwRenderPart)(const PwLayer *root, const PwCanvas *canvas, PwRect part, float *out);

/* For a canvas with no shape. `exact` renders the few cells whose rounding is in doubt. False if
 * memory ran out. */
bool pw_gaussian_max_render(const PwLayer *root, const PwCanvas *canvas, PwRect part, float *out,
                            PwRenderPart exact);

#endif
