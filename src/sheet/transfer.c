#include "sheet/transfer.h"

extern const PwTransferClass pw_transfer_rectify;
extern const PwTransferClass pw_transfer_piecewise_linear;
extern const PwTransferClass pw_transfer_sigmoid;
extern const PwTransferClass pw_transfer_power;
extern const PwTransferClass pw_transfer_naka_rushton;
extern const PwTransferClass pw_transfer_homeostatic;
extern const PwTransferClass pw_transfer_leaky_integrator;
extern const PwTransferClass pw_transfer_leaky_sum;
extern const PwTransferClass pw_transfer_threshold_and_fire;
extern const PwTransferClass pw_transfer_winner;
extern const PwTransferClass pw_transfer_noise;
extern const PwTransferClass pw_transfer_add_pattern;

static const PwComponentInfo *const built_in[] = {
    &pw_transfer_rectify.info,
    &pw_transfer_piecewise_linear.info,
    &pw_transfer_sigmoid.info,
    &pw_transfer_power.info,
    &pw_transfer_naka_rushton.info,
    &pw_transfer_homeostatic.info,
    &pw_transfer_leaky_integrator.info,
    &pw_transfer_leaky_sum.info,
    &pw_transfer_threshold_and_fire.info,
    &pw_transfer_winner.info,
    &pw_transfer_noise.info,
    &pw_transfer_add_pattern.info,
    &pw_transfer_formula.info,
    NULL,
};

PwRegistry *pw_transfer_registry(void) {
    static PwRegistry registry = {.kind = "transfer function", .built_in = built_in};
    return &registry;
}

bool pw_transfer_register(const PwTransferClass *type, GError **error) {
    if (!type->apply)
        return pw_bad_input(error, "a transfer function needs `apply`");
    return pw_registry_add(pw_transfer_registry(), &type->info, error);
}

PwStateKind pw_transfer_state_kind(const PwTransferClass *type, int index) {
    bool ours = false;
    for (const PwComponentInfo *const *info = built_in; *info; info++)
        ours |= *info == &type->info;
    return type->adapt || (!ours && index < type->shown) ? PW_STATE_LEARNED : PW_STATE_FAST;
}

PW_WIDE static void mark_above(const float *restrict bound, float level, size_t count,
                               uint8_t *restrict wanted) {
    for (size_t i = 0; i < count; i++)
        wanted[i] = bound[i] > level;
}

void pw_mark_above(const float *bound, float level, size_t count, uint8_t *wanted) {
    mark_above(bound, level, count, wanted);
}
