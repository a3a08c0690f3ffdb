#include "projection/rules.h"

enum { RATE, ALPHA };

static const PwParameter parameters[] = {
    PW_RATE_PARAMETER,
    {"alpha", 0.1, 0, INFINITY, "The strength of the decay."},
    {0},
};

static PwChange change(const double *p, const PwLearner *unit) {
    double step = p[RATE] / unit->n * unit->activity;
    return (PwChange){.input = step, .weight = -step * p[ALPHA] * unit->activity};
}

const PwRuleClass pw_rule_oja = {
    .info = {"oja", "w += (rate / n) (y x - alpha y^2 w).", parameters},
    .change = change,
};
