#include "sheet/transfer.h"

enum { C50, EXPONENT };

static const PwParameter parameters[] = {
    {"c50", 0.1, PW_POSITIVE, INFINITY, "The input that gives half the largest output."},
    {"exponent", 1, PW_POSITIVE, INFINITY, "The steepness."},
    {0},
};

static void apply(const PwUnitRun *units, float *x) {
    const double *p = units->parameters;
    for (size_t i = 0; i < units->count; i++)
        x[i] = x[i] > 0 ? (float)(1 / (1 + pow(p[C50] / x[i], p[EXPONENT]))) : 0;
}

static void sensitive(const PwUnitRun *units, const float *bound, uint8_t *wanted) {
    pw_mark_above(bound, 0, units->count, wanted);
}

const PwTransferClass pw_transfer_naka_rushton = {
    .info = {"naka_rushton", "x^exponent / (x^exponent + c50^exponent), and 0 for x up to 0.",
             parameters},
    .apply = apply,
    .sensitive = sensitive,
};
