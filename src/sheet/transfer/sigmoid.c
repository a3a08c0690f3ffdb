#include "sheet/transfer.h"

enum { GAIN, BIAS };

static const PwParameter parameters[] = {
    {"gain", 1, -INFINITY, INFINITY, "Multiplies the input."},
    {"bias", 0, -INFINITY, INFINITY, "Is added after the gain."},
    {0},
};

static void apply(const PwUnitRun *units, float *x) {
    const double *p = units->parameters;
    for (size_t i = 0; i < units->count; i++)
        x[i] = (float)(1 / (1 + exp(-(p[GAIN] * x[i] + p[BIAS]))));
}

const PwTransferClass pw_transfer_sigmoid = {
    .info = {"sigmoid", "1 / (1 + exp(-(gain x + bias))).", parameters},
    .apply = apply,
};
