#include "sheet/transfer.h"

#include <float.h>

enum { LOWER, UPPER };

static const PwParameter parameters[] = {
    {"lower", 0, -INFINITY, INFINITY, "The input up to which the output is 0."},
    {"upper", 1, -INFINITY, INFINITY,
     "The input from which the output is 1. At or under `lower` it makes a step there."},
    {0},
};

PW_WIDE static void apply(const PwUnitRun *units, float *x) {
    float lower = (float)units->parameters[LOWER];
    double width = units->parameters[UPPER] - units->parameters[LOWER];
    float slope = width > 0 ? (float)fmin(1 / width, FLT_MAX) : FLT_MAX;
    for (size_t i = 0; i < units->count; i++) {
        float y = (x[i] - lower) * slope;
        y = y > 0 ? y : 0;
        x[i] = y < 1 ? y : 1;
    }
}

static void sensitive(const PwUnitRun *units, const float *bound, uint8_t *wanted) {
    pw_mark_above(bound, (float)units->parameters[LOWER], units->count, wanted);
}

const PwTransferClass pw_transfer_piecewise_linear = {
    .info = {"piecewise_linear", "0 below `lower`, 1 above `upper`, linear between.", parameters},
    .apply = apply,
    .sensitive = sensitive,
};
