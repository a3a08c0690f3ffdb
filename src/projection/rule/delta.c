#include "projection/rules.h"

enum { RATE };

static const PwParameter parameters[] = {
    PW_RATE_PARAMETER,
    {0},
};

static PwChange change(const double *p, const PwLearner *unit) {
    return (PwChange){.input = p[RATE] / unit->n * (unit->teaching - unit->activity)};
}

const PwRuleClass pw_rule_delta = {
    .info = {"delta", "w += (rate / n) (teaching - y) x.", parameters},
    .change = change,
    .when_silent = true,
    .taught = true,
};
