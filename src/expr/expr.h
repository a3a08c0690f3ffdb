/* Arithmetic expressions of a model file. */
#ifndef PW_EXPR_EXPR_H
#define PW_EXPR_EXPR_H

#include "core/random.h"
#include <pinwheel/component.h>

/* Values by name. A name that is not here is looked for in `parent`. */
typedef struct PwEnv {
    const struct PwEnv *parent;
    const GQuark *names;
    const double *values;
    size_t count;
} PwEnv;

/* Knows its file, line, column and key, the range its value must lie in, and its own path for
 * random draws. Any number of threads may evaluate one at once. */
typedef struct PwExpr PwExpr;

/* Refuses a result that is not finite or is out of range, saying where the expression stands.
 * `draw` gives the seed, copy and time of random functions, and may be NULL if there are none. */
bool pw_expr_eval(const PwExpr *expr, const PwEnv *env, const PwRandomKey *draw, double *value,
                  GError **error);

/* "model.yaml:12:5", to begin a message with. */
const char *pw_expr_where(const PwExpr *expr);

/* A registered class, and an expression for each of its parameters, defaults included. */
typedef struct {
    const PwComponentInfo *type; /* NULL where an optional component is absent */
    PwExpr *values[PW_MAX_PARAMETERS];
} PwComponent;

bool pw_component_eval(const PwComponent *component, const PwEnv *env, const PwRandomKey *draw,
                       double values[PW_MAX_PARAMETERS], GError **error);

#endif
