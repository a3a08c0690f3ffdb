#include "projection/rules.h"

enum { RATE, UNIT_THRESHOLD, INPUT_THRESHOLD };

static const PwParameter parameters[] = {
    PW_RATE_PARAMETER,
    {"unit_threshold", 0.5, -INFINITY, INFINITY, "Is taken from the activity of the unit."},
    {"input_threshold", 0, -INFINITY, INFINITY, "Is taken from the activity of the source."},
    {0},
};

static PwChange change(const double *p, const PwLearner *unit) {
    double step = p[RATE] / unit->n * (unit->activity - p[UNIT_THRESHOLD]);
    return (PwChange){.input = step, .constant = -step * p[INPUT_THRESHOLD]};
}

const PwRuleClass pw_rule_covariance = {
    .info = {"covariance", "w += (rate / n) (y - unit_threshold) (x - input_threshold).",
             parameters},
    .change = change,
    .when_silent = true,
};
