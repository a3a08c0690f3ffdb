/* A learning rule of your own, used by name in a model: Hebbian growth that slows as a weight
 * nears a ceiling. It prints the largest weight of one field as it approaches that ceiling.
 *
 *     cc custom_rule.c $(pkg-config --cflags --libs pinwheel) -o custom_rule && ./custom_rule
 */
#include <pinwheel/pinwheel.h>
#include <stdio.h>

enum { RATE, CEILING };

static void saturate(const double *parameters, const PwLearner *unit, const float *x, float *w,
                     size_t count) {
    double rate = parameters[RATE] / unit->n * unit->activity;
    for (size_t i = 0; i < count; i++)
        w[i] += (float)(rate * x[i] * (parameters[CEILING] - w[i]));
}

static const PwRuleClass saturating = {
    .info = {"saturating", "w += (rate / n) y x (ceiling - w)",
             (const PwParameter[]){{"rate", PW_REQUIRED, 0, INFINITY, "Learning rate"},
                                   {"ceiling", 1, 0, INFINITY, "The weight that is approached"},
                                   {0}}},
    .update = saturate,
};

static const char model_text[] =
    "pinwheel: 1\n"
    "name: saturation\n"
    "sheets:\n"
    "  - {name: Retina, radius: 1, density: 10,\n"
    "     input: {period: 1, phase: 0.05, pattern: {type: noise}}}\n"
    "  - {name: V1, radius: 0.5, density: 10, settle: 0}\n"
    "projections:\n"
    "  - {name: Afferent, from: Retina, to: V1, delay: 0.05, radius: 0.3, strength: 1,\n"
    "     weights: {type: noise, scale: 0.05},\n"
    "     learning: {type: saturating, rate: 2, ceiling: 0.25}}\n";

static bool train(GError **error) {
    if (!pw_rule_register(&saturating, error))
        return false;
    g_autoptr(PwModel) model = pw_model_parse(model_text, NULL, NULL, error);
    g_autoptr(PwSimulation) sim = model ? pw_simulation_new(model, NULL, error) : NULL;
    for (int round = 0; sim && round < 8; round++) {
        g_autoptr(PwArray) field = pw_simulation_field(sim, "V1", "Afferent", 5, 5, error);
        if (!field || !pw_simulation_step(sim, 10 * PW_TIME_UNIT, error))
            return false;
        float largest = 0;
        for (size_t i = 0; i < field->count; i++)
            largest = fmaxf(largest, field->values[i]);
        printf("%.4f\n", largest);
    }
    return sim != NULL;
}

int main(void) {
    g_autoptr(GError) error = NULL;
    if (train(&error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 1;
}
