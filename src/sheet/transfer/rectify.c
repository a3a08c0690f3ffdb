#include "sheet/transfer.h"

PW_WIDE static void apply(const PwUnitRun *units, float *x) {
    for (size_t i = 0; i < units->count; i++)
        x[i] = x[i] > 0 ? x[i] : 0;
}

static void sensitive(const PwUnitRun *units, const float *bound, uint8_t *wanted) {
    pw_mark_above(bound, 0, units->count, wanted);
}

const PwTransferClass pw_transfer_rectify = {
    .info = {"rectify", "max(x, 0).", NULL},
    .apply = apply,
    .sensitive = sensitive,
};
