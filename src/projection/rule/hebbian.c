#include "projection/rules.h"

enum { RATE };

static const PwParameter parameters[] = {
    PW_RATE_PARAMETER,
    {0},
};

double pw_hebbian_gain(const double *p, double n) {
    return p[RATE] / n;
}

static PwChange change(const double *p, const PwLearner *unit) {
    return (PwChange){.input = pw_hebbian_gain(p, unit->n) * unit->activity};
}

const PwRuleClass pw_rule_hebbian = {
    .info = {"hebbian", "w += (rate / n) y x.", parameters},
    .change = change,
};
