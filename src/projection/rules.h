/* Learning rules and responses by name, and the other choices that a projection offers. */
#ifndef PW_PROJECTION_RULES_H
#define PW_PROJECTION_RULES_H

#include "core/registry.h"
#include <pinwheel/rule.h>

/* Of PwRuleClass, and of PwResponseClass. */
PwRegistry *pw_rule_registry(void);
PwRegistry *pw_response_registry(void);

/* This has a PwFormula in place of functions. */
extern const PwRuleClass pw_rule_formula;

/* Its change is this gain times y x, which a projection can work out for many units at once. */
extern const PwRuleClass pw_rule_hebbian;
double pw_hebbian_gain(const double *parameters, double n);

#define PW_RATE_PARAMETER                                                                          \
    { "rate", PW_REQUIRED, -INFINITY, INFINITY, "The learning rate." }

typedef enum { PW_NORM_NONE, PW_NORM_L1, PW_NORM_L2 } PwNorm;
/* A point is the centre cell alone: a one-to-one projection. */
typedef enum { PW_SHAPE_DISK, PW_SHAPE_SQUARE, PW_SHAPE_POINT } PwShape;

#endif
