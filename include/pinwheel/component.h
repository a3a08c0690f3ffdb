/* What patterns, transfer functions, responses and learning rules have in common: a name, and a
 * table of parameters that drives parsing, checking, messages and the manual's reference. */
#ifndef PINWHEEL_COMPONENT_H
#define PINWHEEL_COMPONENT_H

#include <math.h>
#include <pinwheel/base.h>

G_BEGIN_DECLS

#define PW_MAX_PARAMETERS 16
#define PW_REQUIRED ((double)NAN)
/* The `min` of a parameter that must be above zero. */
#define PW_POSITIVE G_MINDOUBLE

typedef struct {
    const char *name;
    double fallback; /* used when the model is silent, or PW_REQUIRED */
    double min, max; /* inclusive */
    const char *doc;
} PwParameter;

/* The first member of every class. A component receives its values in the table's order. */
typedef struct {
    const char *name;
    const char *doc;
    const PwParameter *parameters; /* NULL, or ended by an entry without a name */
} PwComponentInfo;

G_END_DECLS

#endif
