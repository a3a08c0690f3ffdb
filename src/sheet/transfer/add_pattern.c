#include "sheet/transfer.h"

static void apply(const PwUnitRun *units, float *x) {
    for (size_t i = 0; i < units->count; i++)
        x[i] += units->extra[i];
}

const PwTransferClass pw_transfer_add_pattern = {
    .info = {"add_pattern", "Adds the pattern under `pattern`, drawn afresh at each activation.",
             NULL},
    .apply = apply,
    .need = PW_TRANSFER_PATTERN,
};
