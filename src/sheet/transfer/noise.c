#include "sheet/transfer.h"

static const PwParameter parameters[] = {
    {"amplitude", PW_REQUIRED, 0, INFINITY, "The largest size of what is added."},
    {0},
};

static void apply(const PwUnitRun *units, float *x) {
    float amplitude = (float)units->parameters[0];
    for (size_t i = 0; i < units->count; i++)
        x[i] += amplitude * (2 * units->extra[i] - 1);
}

const PwTransferClass pw_transfer_noise = {
    .info = {"noise",
             "Adds noise, uniform in [-amplitude, amplitude), afresh for each unit and activation.",
             parameters},
    .apply = apply,
    .need = PW_TRANSFER_NOISE,
};
