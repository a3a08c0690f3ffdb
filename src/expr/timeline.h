/* The values of a model's parameters through time. */
#ifndef PW_EXPR_TIMELINE_H
#define PW_EXPR_TIMELINE_H

#include "expr/expr.h"

typedef struct {
    GQuark *names;
    size_t n_names;
    PwTime *times; /* of the changes: ascending and distinct */
    size_t n_times;
    double *values; /* [1 + n_times][n_names]: at the start, and after each change */
} PwTimeline;

static inline PwEnv pw_timeline_after(const PwTimeline *timeline, size_t n_changes) {
    return (PwEnv){NULL, timeline->names, timeline->values + n_changes * timeline->n_names,
                   timeline->n_names};
}

/* With every change up to and including `time` applied. */
PwEnv pw_timeline_at(const PwTimeline *timeline, PwTime time);

/* NULL if neither `env` nor a parent has the name. */
const double *pw_env_find(const PwEnv *env, GQuark name);

#endif
