/* GCAL built by calls, with no model file. It prints the digest at time 20, which is that of
 * `pinwheel run gcal --until 20` with the same parameters, alone or under mpirun.
 *
 *     cc gcal_by_calls.c $(pkg-config --cflags --libs pinwheel) -o gcal_by_calls
 *     ./gcal_by_calls cortex_density=16
 */
#include <pinwheel/pinwheel.h>
#include <stdio.h>

static PwSpec *add_sheet(PwSpec *model, const char *name, const char *radius, const char *density) {
    PwSpec *sheet = pw_spec_add_sheet(model, name);
    pw_spec_set(sheet, "radius", radius);
    pw_spec_set(sheet, "density", density);
    return sheet;
}

static PwSpec *project(PwSpec *model, const char *name, const char *from, const char *to,
                       double radius, double strength) {
    PwSpec *projection = pw_spec_add_projection(model, name, from, to);
    pw_spec_set_number(projection, "delay", 0.05);
    pw_spec_set_number(projection, "radius", radius);
    pw_spec_set_number(projection, "strength", strength);
    return projection;
}

static void add_retina(PwSpec *model) {
    PwSpec *input =
        pw_spec_child(add_sheet(model, "Retina", "area/2 + 1.125", "24"), "input", NULL);
    pw_spec_set_number(input, "period", 1);
    pw_spec_set_number(input, "phase", 0.05);
    PwSpec *pattern = pw_spec_child(input, "pattern", "composite");
    pw_spec_set(pattern, "operator", "max");
    PwSpec *bar = pw_spec_append(pattern, "of", "gaussian");
    pw_spec_set(bar, "count", "floor(2 * area^2)");
    pw_spec_set_number(bar, "size", 0.088388);
    pw_spec_set_number(bar, "aspect", 4.66667);
    pw_spec_set(bar, "x", "uniform(-area/2 - 0.25, area/2 + 0.25)");
    pw_spec_set(bar, "y", "uniform(-area/2 - 0.25, area/2 + 0.25)");
    pw_spec_set(bar, "orientation", "uniform(-pi, pi)");
}

static void set_unit_gaussian(PwSpec *gaussian, double size) {
    pw_spec_set_number(gaussian, "size", size);
    pw_spec_set(gaussian, "normalise", "l1");
}

static void add_lgn(PwSpec *model, const char *name, double plus, double minus) {
    PwSpec *sheet = add_sheet(model, name, "area/2 + 0.75", "24");
    pw_spec_set_number(sheet, "settle", 2);
    pw_spec_append(sheet, "transfer", "rectify");

    PwSpec *afferent = project(model, "Afferent", "Retina", name, 0.375, 2.33 * 6);
    pw_spec_set(afferent, "shared", "true");
    PwSpec *difference = pw_spec_child(afferent, "weights", "composite");
    pw_spec_set(difference, "operator", "subtract");
    set_unit_gaussian(pw_spec_append(difference, "of", "gaussian"), plus);
    set_unit_gaussian(pw_spec_append(difference, "of", "gaussian"), minus);

    PwSpec *gain = project(model, "LateralGC", name, name, 0.25, 0.6);
    pw_spec_set(gain, "shared", "true");
    set_unit_gaussian(pw_spec_child(gain, "weights", "gaussian"), 0.25);
    PwSpec *divide = pw_spec_child(gain, "combine", "divide");
    pw_spec_set_number(divide, "constant", 0.11);
    pw_spec_set_number(divide, "priority", 0.6);
}

/* Returns the normalisation. */
static PwSpec *set_learning(PwSpec *projection, const char *weights, double size, double rate) {
    pw_spec_set_number(pw_spec_child(projection, "weights", weights), "size", size);
    pw_spec_set_number(pw_spec_child(projection, "learning", "hebbian"), "rate", rate);
    return pw_spec_child(projection, "normalise", "l1");
}

static void add_v1(PwSpec *model) {
    PwSpec *sheet = add_sheet(model, "V1", "area/2", "cortex_density");
    pw_spec_set_number(sheet, "settle", 16);
    PwSpec *homeostasis = pw_spec_append(sheet, "transfer", "homeostatic");
    pw_spec_set_number(homeostasis, "threshold", 0.2);
    pw_spec_set_number(homeostasis, "target", 0.024);
    pw_spec_set_number(homeostasis, "smoothing", 0.991);
    pw_spec_set_number(homeostasis, "rate", 0.01);

    for (const char *const *lgn = (const char *[]){"LGNOn", "LGNOff", NULL}; *lgn; lgn++) {
        g_autofree char *name = g_strconcat(*lgn, "Afferent", NULL);
        PwSpec *afferent = project(model, name, *lgn, "V1", 0.27083, 1.5);
        pw_spec_set_number(afferent, "skip", 1);
        pw_spec_set(set_learning(afferent, "cloud", 2 * 0.27083, 0.1), "group", "afferent");
    }
    set_learning(project(model, "LateralExcitatory", "V1", "V1", 0.104, 1.7), "gaussian", 0.05, 0);
    set_learning(project(model, "LateralInhibitory", "V1", "V1", 0.22917, -1.4), "cloud", 0.15,
                 0.3);
}

static char *train(PwWorld *world, const char *const *parameters, GError **error) {
    g_autoptr(PwSpec) spec = pw_spec_new("gcal");
    pw_spec_set_number(pw_spec_child(spec, "parameters", NULL), "cortex_density", 49);
    pw_spec_set_number(pw_spec_child(spec, "parameters", NULL), "area", 1);
    add_retina(spec);
    add_lgn(spec, "LGNOn", 0.07385, 0.29540);
    add_lgn(spec, "LGNOff", 0.29540, 0.07385);
    add_v1(spec);

    g_autoptr(PwModel) model = pw_model_build(spec, parameters, world, error);
    g_autoptr(PwSimulation) sim =
        model ? pw_simulation_new(model, &(PwOptions){.world = world}, error) : NULL;
    return sim && pw_simulation_run(sim, 20 * PW_TIME_UNIT, error)
               ? pw_simulation_digest(sim, error)
               : NULL;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(PwWorld) world = pw_world_start(&error);
    g_autofree char *digest = world ? train(world, (const char *const *)argv + 1, &error) : NULL;
    if (pw_world_rank(world) == 0)
        fprintf(digest ? stdout : stderr, "%s\n", digest ? digest : error->message);
    return !digest;
}
