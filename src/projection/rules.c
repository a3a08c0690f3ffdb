#include "projection/rules.h"

extern const PwRuleClass pw_rule_kohonen;
extern const PwRuleClass pw_rule_trace;
extern const PwRuleClass pw_rule_oja;
extern const PwRuleClass pw_rule_bcm;
extern const PwRuleClass pw_rule_sliding_bcm;
extern const PwRuleClass pw_rule_cpca;
extern const PwRuleClass pw_rule_covariance;
extern const PwRuleClass pw_rule_delta;

static const PwComponentInfo *const built_in_rules[] = {
    &pw_rule_hebbian.info,
    &pw_rule_kohonen.info,
    &pw_rule_trace.info,
    &pw_rule_oja.info,
    &pw_rule_bcm.info,
    &pw_rule_sliding_bcm.info,
    &pw_rule_cpca.info,
    &pw_rule_covariance.info,
    &pw_rule_delta.info,
    &pw_rule_formula.info,
    NULL,
};

static const PwResponseClass dot = {
    .info = {"dot", "The sum of w x over the field.", NULL},
    .kind = PW_RESPONSE_DOT,
};

static const PwResponseClass euclidean = {
    .info = {"euclidean",
             "How much nearer this unit's weights are to its input than the worst-matched unit's: "
             "the sheet's largest length of x - w, minus this unit's.",
             NULL},
    .kind = PW_RESPONSE_DISTANCE,
    .from_largest = true,
};

static const PwComponentInfo *const built_in_responses[] = {&dot.info, &euclidean.info, NULL};

PwRegistry *pw_rule_registry(void) {
    static PwRegistry registry = {.kind = "learning rule", .built_in = built_in_rules};
    return &registry;
}

PwRegistry *pw_response_registry(void) {
    static PwRegistry registry = {.kind = "response", .built_in = built_in_responses};
    return &registry;
}

bool pw_rule_register(const PwRuleClass *type, GError **error) {
    if (!type->change == !type->update)
        return pw_bad_input(error, "a learning rule needs one of `change` and `update`");
    return pw_registry_add(pw_rule_registry(), &type->info, error);
}

bool pw_response_register(const PwResponseClass *type, GError **error) {
    if (type->kind == PW_RESPONSE_CUSTOM && !type->respond)
        return pw_bad_input(error, "a custom response needs `respond`");
    return pw_registry_add(pw_response_registry(), &type->info, error);
}
