#include "projection/rules.h"

enum { RATE, THRESHOLD };

static const PwParameter parameters[] = {
    PW_RATE_PARAMETER,
    {"threshold", 0.5, -INFINITY, INFINITY, "The activity above which weights grow."},
    {0},
};

static PwChange change(const double *p, const PwLearner *unit) {
    double y = unit->activity;
    return (PwChange){.input = p[RATE] / unit->n * y * (y - p[THRESHOLD])};
}

const PwRuleClass pw_rule_bcm = {
    .info = {"bcm", "w += (rate / n) y x (y - threshold).", parameters},
    .change = change,
};
