/* A plugin with one component of each kind. plugin.yaml uses them all.
 *
 *     cc -shared -fPIC plugin.c $(pkg-config --cflags --libs pinwheel) -o plugin.so
 *     pinwheel run plugin.yaml --plugin plugin.so --until 20 -o plugin.h5
 */
#include <pinwheel/pinwheel.h>

/* The library places and turns a pattern, and so this one needs only its size. */
static double cone(const PwFigure *figure, double u, double v) {
    return fmax(0, 1 - 2 * hypot(u, v) / figure->parameters[0]);
}

static const PwPatternClass cone_pattern = {
    .info = {"cone", "1 at the centre, falling evenly to 0",
             (const PwParameter[]){{"size", 1, PW_POSITIVE, INFINITY, "Width of the base"}, {0}}},
    .value = cone,
};

static float strongest(const double *parameters G_GNUC_UNUSED, const float *x, const float *w,
                       size_t count) {
    float largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmaxf(largest, w[i] * x[i]);
    return largest;
}

static const PwResponseClass strongest_response = {
    .info = {"strongest", "The largest w x in the field", NULL},
    .respond = strongest,
};

static void squash(const PwUnitRun *units, float *x) {
    for (size_t i = 0; i < units->count; i++)
        x[i] = (float)tanh(units->parameters[0] * x[i]);
}

static const PwTransferClass squash_transfer = {
    .info = {"squash", "tanh(gain x)",
             (const PwParameter[]){{"gain", 1, 0, INFINITY, "Slope at 0"}, {0}}},
    .apply = squash,
};

/* A rule that is linear in x and w gives only its coefficients, and runs on the tuned kernels. */
static PwChange leaky(const double *parameters, const PwLearner *unit) {
    return (PwChange){.input = parameters[0] * unit->activity, .weight = -parameters[1]};
}

static const PwRuleClass leaky_rule = {
    .info = {"leaky", "w += rate y x - leak w",
             (const PwParameter[]){{"rate", PW_REQUIRED, 0, INFINITY, "Learning rate"},
                                   {"leak", 0.01, 0, 1, "The share of a weight that is lost"},
                                   {0}}},
    .change = leaky,
    .when_silent = true,
};

bool pw_plugin_init(GError **error) {
    return pw_pattern_register(&cone_pattern, error) &&
           pw_response_register(&strongest_response, error) &&
           pw_transfer_register(&squash_transfer, error) && pw_rule_register(&leaky_rule, error);
}
