#include "pattern/classes.h"

#include "pattern/tree.h"

const PwPatternClass pw_composite_pattern = {
    .info = {"composite",
             "Combines the parts in `of` with `operator`: the first with the second, that result "
             "with the third, and so on. Without any parts it is 0.",
             (const PwParameter[]){
                 {"size", 1, PW_POSITIVE, INFINITY, "Multiplies the parts' centres and sizes"},
                 {0}}},
};

const PwPatternClass pw_select_pattern = {
    .info = {"select", "One of the parts in `of`: the one that `index` gives, or one at random.",
             (const PwParameter[]){
                 {"size", 1, PW_POSITIVE, INFINITY, "Multiplies the part's centre and size"}, {0}}},
};

static const PwComponentInfo *const built_in[] = {
    &pw_constant_pattern.info,
    &pw_noise_pattern.info,
    &pw_gaussian_pattern.info,
    &pw_cloud_pattern.info,
    &pw_gabor_pattern.info,
    &pw_sine_grating_pattern.info,
    &pw_square_grating_pattern.info,
    &pw_disk_pattern.info,
    &pw_ring_pattern.info,
    &pw_line_pattern.info,
    &pw_rectangle_pattern.info,
    &pw_composite_pattern.info,
    &pw_select_pattern.info,
    &pw_image_pattern.info,
    &pw_array_pattern.info,
    &pw_crossing_line_pattern.info,
    &pw_whiskers_pattern.info,
    &pw_formula_pattern.info,
    NULL,
};

PwRegistry *pw_pattern_registry(void) {
    static PwRegistry registry = {.kind = "pattern", .built_in = built_in};
    return &registry;
}

static const PwParameter pose_parameters[PW_POSE_COUNT + 1] = {
    [PW_POSE_X] = {"x", 0, -INFINITY, INFINITY, "The x of the pattern's centre"},
    [PW_POSE_Y] = {"y", 0, -INFINITY, INFINITY, "The y of the pattern's centre"},
    [PW_POSE_ORIENTATION] = {"orientation", 0, -INFINITY, INFINITY, "Radians, anticlockwise"},
    [PW_POSE_SWEEP] =
        {"sweep", 0, -INFINITY, INFINITY,
         "Moves the centre this far at right angles to the orientation: upwards when that is 0"},
    [PW_POSE_SCALE] = {"scale", 1, -INFINITY, INFINITY, "Multiplies f"},
    [PW_POSE_OFFSET] = {"offset", 0, -INFINITY, INFINITY, "Is added after multiplying by `scale`"},
};
const PwComponentInfo pw_pose = {"pattern", "What every pattern has.", pose_parameters};

const char *const pw_pattern_keys[] = {
    "type",           "name", "doc", "normalise", "seed", "hold",     "count", "each",
    "min_separation", "when", "for", "file",      "of",   "operator", "index", NULL};

bool pw_pattern_register(const PwPatternClass *type, GError **error) {
    if (!type->value == !type->fill)
        return pw_bad_input(error, "a pattern needs either `value` or `fill`");
    for (const PwParameter *own = type->info.parameters; own && own->name; own++)
        if (g_strv_contains(pw_pattern_keys, own->name) ||
            pw_component_parameter_index(&pw_pose, own->name) >= 0)
            return pw_bad_input(error, "a pattern's parameter may not be named '%s'", own->name);
    return pw_registry_add(pw_pattern_registry(), &type->info, error);
}

bool pw_pattern_is_built_in(const PwPatternClass *type) {
    const PwComponentInfo *const *known = pw_pattern_registry()->built_in;
    while (*known && *known != &type->info)
        known++;
    return *known;
}
