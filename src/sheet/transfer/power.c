#include "sheet/transfer.h"

static const PwParameter parameters[] = {
    {"exponent", 2, PW_POSITIVE, INFINITY, "The power that a positive input is raised to."},
    {0},
};

static void apply(const PwUnitRun *units, float *x) {
    for (size_t i = 0; i < units->count; i++)
        x[i] = x[i] > 0 ? (float)pow((double)x[i], units->parameters[0]) : 0;
}

static void sensitive(const PwUnitRun *units, const float *bound, uint8_t *wanted) {
    pw_mark_above(bound, 0, units->count, wanted);
}

const PwTransferClass pw_transfer_power = {
    .info = {"power", "max(x, 0) ^ exponent.", parameters},
    .apply = apply,
    .sensitive = sensitive,
};
