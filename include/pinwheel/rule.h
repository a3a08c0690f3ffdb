/* Learning rules and responses: what a projection does with each unit's field. Both are called
 * from several threads at once. */
#ifndef PINWHEEL_RULE_H
#define PINWHEEL_RULE_H

#include <pinwheel/component.h>

G_BEGIN_DECLS

typedef struct {
    double activity; /* y */
    double teaching; /* 0 unless the rule is `taught` */
    double n;        /* cells in the uncropped shape, or in the source sheet if that is fewer */
    float *trace;    /* this unit's saved value, from 0; NULL unless the rule is `traced` */
} PwLearner;

/* w += input * x + weight * w + constant, for every weight w of a field and its source x. */
typedef struct {
    double input, weight, constant;
} PwChange;

/* A rule gives `change` if it can, which runs vectorised and on devices, and else `update`. */
typedef struct {
    PwComponentInfo info;
    PwChange (*change)(const double *parameters, const PwLearner *unit);
    /* Rewrites the `count` weights of one cropped field, given in source raster order. */
    void (*update)(const double *parameters, const PwLearner *unit, const float *x, float *w,
                   size_t count);
    bool when_silent; /* whether a unit whose activity is 0 can change */
    bool traced;
    bool taught; /* the model must name a `teacher` */
} PwRuleClass;

typedef enum {
    PW_RESPONSE_CUSTOM,   /* `respond` gives it */
    PW_RESPONSE_DOT,      /* the kernel's sum of w x */
    PW_RESPONSE_DISTANCE, /* the kernel's length of x - w */
} PwResponseKind;

typedef struct {
    PwComponentInfo info;
    /* One unit's response to the `count` cells of its cropped field, in source raster order. */
    float (*respond)(const double *parameters, const float *x, const float *w, size_t count);
    PwResponseKind kind;
    bool from_largest; /* the result is the sheet's largest response minus the unit's */
} PwResponseClass;

/* Each makes the class, which must outlive every model, usable by name in this process. */
PW_API bool pw_rule_register(const PwRuleClass *type, GError **error);
PW_API bool pw_response_register(const PwResponseClass *type, GError **error);

G_END_DECLS

#endif
