#include "projection/rules.h"

enum { RATE };

static const PwParameter parameters[] = {
    PW_RATE_PARAMETER,
    {0},
};

static PwChange change(const double *p, const PwLearner *unit) {
    double step = p[RATE] / unit->n * unit->activity;
    return (PwChange){.input = step, .weight = -step};
}

const PwRuleClass pw_rule_cpca = {
    .info = {"cpca", "w += (rate / n) y (x - w).", parameters},
    .change = change,
};
