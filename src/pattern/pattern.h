/* Input and weight patterns. A pattern has no state: what it shows is a function of the
 * parameters, the seed, the time and the unit. */
#ifndef PW_PATTERN_PATTERN_H
#define PW_PATTERN_PATTERN_H

#include "core/frame.h"
#include "expr/expr.h"

/* A tree of patterns whose parameters are expressions. */
typedef struct PwPattern PwPattern;
/* A pattern with every expression evaluated. Any number of threads may render one at once. */
typedef struct PwEvaluatedPattern PwEvaluatedPattern;

/* The cells that a pattern is sampled at: a whole sheet, or one unit's cropped field. */
typedef struct {
    const double *x, *y; /* evenly spaced centres of each column and row, from the origin */
    int rows, cols;
    double density;
    const uint8_t *shape; /* NULL, or [rows][cols]: a cell marked 0 is 0, also for `normalise` */
    uint64_t unit;        /* keys the noise: 0 for a sheet, else 1 + the unit's raster index */
} PwCanvas;

void pw_pattern_free(PwPattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwPattern, pw_pattern_free)

/* Evaluates the expressions. `draw.path` is not read, and `draw.copy` is as PwCanvas.unit. Any
 * number of threads may draw from one pattern at once. */
PwEvaluatedPattern *pw_pattern_evaluate(const PwPattern *pattern, const PwEnv *env,
                                        PwRandomKey draw, GError **error);
void pw_evaluated_pattern_free(PwEvaluatedPattern *evaluated);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwEvaluatedPattern, pw_evaluated_pattern_free)

/* True only if the two render alike. Their patterns must both still exist. */
bool pw_evaluated_patterns_equal(const PwEvaluatedPattern *a, const PwEvaluatedPattern *b);

/* Writes the cells of `part`, row-major and flushed, on the calling thread. A cell has the same
 * bits whatever part it is rendered in. False if memory ran out or a formula was not finite. */
bool pw_evaluated_pattern_render(const PwEvaluatedPattern *evaluated, const PwCanvas *canvas,
                                 PwRect part, float *out);
/* Renders the part again, to say why that failed. */
bool pw_evaluated_pattern_check(const PwEvaluatedPattern *evaluated, const PwCanvas *canvas,
                                PwRect part, GError **error);

/* Whether pw_pattern_evaluate depends on `draw.copy`, so that each unit needs an evaluated pattern
 * of its own.
 */
bool pw_pattern_is_random(const PwPattern *pattern);
/* Whether a cell's value depends on its x and y alone: no draws, noise or `normalise`. */
bool pw_pattern_is_pointwise(const PwPattern *pattern);
/* Whether it can change with time while the parameters stand still. */
bool pw_pattern_varies(const PwPattern *pattern);
/* Whether one presentation is likely to be the same as the last: it holds, or does not vary. */
bool pw_pattern_may_repeat(const PwPattern *pattern);
/* While the parameters stand still, it is certain to be as it is at `time` until just before this.
 */
PwTime pw_pattern_held_until(const PwPattern *pattern, PwTime time);

#endif
