/* Sparse projections, in which a weight of 0 is an absent connection: removing and adding those.
 * They are kept in tiles like any other, less the lines that kernel/sparse_layout.h leaves out. */
#ifndef PW_PROJECTION_SPARSE_H
#define PW_PROJECTION_SPARSE_H

#include "projection/projection.h"

/* The share of a full layout's lines that the plan's first weights need, judged by drawing a few
 * tiles. It is 1 if they cannot be drawn, or are too large to draw quickly. `fraction` is left
 * out, since it thins fields that have been made whole. */
double pw_sparse_share_kept(const PwProjectionPlan *plan);

/* Removes the connections whose weights are smaller in size than `below`. Does not normalise. */
bool pw_sparse_prune(PwProjection *projection, double below, GError **error);

/* The numbers under a model's `rewire`. */
extern const PwComponentInfo pw_rewire_info;

typedef struct {
    double parameters[PW_MAX_PARAMETERS]; /* as in pw_rewire_info */
    PwRandomKey key;
    const float *draws; /* NULL, or [units][side][side] to use in place of random draws */
} PwRewiring;

/* Retracts each field's weakest connections, and sprouts new ones near its strong ones. Does not
 * normalise. */
bool pw_sparse_rewire(PwProjection *projection, const PwRewiring *rewiring, GError **error);

#endif
