#include "small.h"

#include "model/scope.h"

static PwModel *read_named(const char *name, const char *const *overrides) {
    PwModel *model;
    assert_ok(model = pw_model_read_file(name, overrides, &error));
    return model;
}

static PwModel *small_with(const char *more) {
    g_autofree char *text = g_strconcat(SMALL, more, NULL);
    return read_text(text, NULL);
}

Test(language, gcal_is_described) {
    g_autoptr(PwModel) model = read_named("gcal", PW_WORDS("area=1.5", "cortex_density = 2 * 49"));
    cr_assert(model->n_sheets == 4 && model->n_projections == 8);
    cr_expect_str_eq(model->sheets[0].name, "LGNOff");
    cr_expect_eq(sheet_named(model, "V1")->frame.rows, 147);
    cr_expect_eq(sheet_named(model, "Retina")->phase, 50000);
    const PwProjectionSpec *on = projection_named(model, "V1", "LGNOnAfferent");
    cr_expect(on->skip == 1 && on->delay == 50000 && on->norm == PW_NORM_L1 && !on->shared);
    cr_expect_str_eq(model->projections[on->group].name, "LGNOffAfferent");
    const PwProjectionSpec *gain = projection_named(model, "LGNOn", "LateralGC");
    cr_expect(gain->combine == PW_COMBINE_DIVIDE && gain->priority == 0.6 && gain->shared);
    cr_expect_eq(value_at(model, gain->combine_constant, 0), 0.11);

    g_autoptr(PwModel) plain = read_named("gcal", PW_WORDS("gain_control=False"));
    cr_expect_null(projection_named(plain, "LGNOn", "LateralGC"));
    cr_expect_eq(projection_named(plain, "V1", "LGNOnAfferent")->delay, 100000);
}

Test(language, every_model_reads_back_from_both_written_forms) {
    g_auto(GStrv) names = pw_installed_names(PW_FILE_MODEL);
    cr_assert_geq(g_strv_length(names), 4);
    for (char **name = names; *name; name++) {
        g_autoptr(PwModel) model = read_named(*name, PW_WORDS("seed=3"));
        g_autofree char *document = pw_model_document(model), *flat = pw_model_expand(model);
        g_autoptr(PwModel) resumed = NULL;
        assert_ok(resumed = pw_model_read_text(document, "/nowhere/state.h5", NULL,
                                               pw_model_assets(model), &error));
        expect_same_behaviour(model, resumed, *name);
        g_autofree char *again = pw_model_document(resumed);
        cr_expect_str_eq(again, document, "%s", *name);
        g_autoptr(PwModel) expanded = read_text(flat, NULL);
        expect_same_behaviour(model, expanded, *name);
        cr_expect(!strstr(flat, "for:") && !strstr(flat, "extends:"), "%s", *name);
    }
}

static void reverse(PwNode *list) {
    for (size_t i = 0; i < list->count / 2; i++) {
        PwNode *first = list->items[i];
        list->items[i] = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = first;
    }
}

Test(language, order_and_unconnected_sheets_change_no_draws) {
    g_autofree char *path = source_path("models/gcal_od.yaml");
    g_autoptr(PwModel) model = read_named(path, NULL);
    g_autoptr(PwNode) root = pw_node_load(path, NULL);
    const char *extra = "{name: A, radius: 1, density: 2, input: {pattern: noise}}";
    pw_node_append(pw_node_get(root, "sheets"), pw_node_parse(extra, strlen(extra), "", NULL));
    reverse(pw_node_get(root, "sheets"));
    reverse(pw_node_get(root, "projections"));
    g_autoptr(PwModel) other = NULL;
    assert_ok(other = pw_model_read_node(root, NULL, NULL, &error));
    g_autofree char *before = behaviour(model), *after = behaviour(other);
    g_autoptr(GRegex) line = g_regex_new("\nA [^\n]*", 0, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(line, after, -1, 0, "", 0, NULL);
    cr_expect_str_neq(after, rest);
    cr_expect_str_eq(before, rest);

    const PwFrame *frame = &model->sheets[0].frame;
    g_autofree float *on =
        render_at(model, projection_named(model, "V1", "LeftLGNOnAfferent")->weights, frame, 0);
    g_autofree float *off =
        render_at(model, projection_named(model, "V1", "LeftLGNOffAfferent")->weights, frame, 0);
    cr_expect_arr_neq(on, off, pw_rect_cells(pw_frame_rect(frame)) * sizeof *on);
}

Test(language, further_projection_keys_are_read) {
    g_autoptr(PwModel) model = small_with(
        "  - {name: Teach, from: Eye, to: V1, one_to_one: true, combine: none, mapping: {x: -x}}\n"
        "  - {name: Gated, from: Eye, to: V1, radius: 1, shape: square, periodic: yes,\n"
        "     weights: noise, normalise: l2, response: euclidean, combine: multiply,\n"
        "     modulation: {by: Afferent}, learning: {type: delta, rate: 1, teacher: Teach}}\n");
    const PwProjectionSpec *gated = &model->projections[1], *teach = &model->projections[2];
    cr_expect(teach->shape == PW_SHAPE_POINT && !teach->radius && teach->weights &&
              teach->combine == PW_COMBINE_NONE && teach->map_x && teach->map_y);
    cr_expect(gated->shape == PW_SHAPE_SQUARE && gated->periodic && gated->norm == PW_NORM_L2 &&
              gated->modulator == 0 && gated->teacher == 2 && gated->group == 1 &&
              gated->combine == PW_COMBINE_MULTIPLY && gated->priority > 0.5);
    cr_expect_eq(value_at(model, gated->modulation_constant, 0), 1);
    cr_expect_str_eq(gated->response.type->name, "euclidean");
}

static const char KINDS[] = "pinwheel: 1\n"
                            "parameters:\n"
                            "  twice: 2 * once\n"
                            "  once: 0.2\n"
                            "  lit: no\n"
                            "  scene: {default: day, choices: [day, night]}\n"
                            "  eyes: [Left, Right]\n"
                            "  sizes: {default: [1, once], min: 0}\n"
                            "  label: {default: a$b, type: text}\n"
                            "sheets:\n"
                            "  - for: {eye: eyes, size: $sizes}\n"
                            "    when: $size >= 1 or scene == night\n"
                            "    name: ${eye}$$${size}_$label\n"
                            "    radius: 1\n"
                            "    density: 2\n";

Test(language, parameters_may_be_words_lists_and_text) {
    g_autoptr(PwModel) model = read_text(KINDS, NULL);
    cr_assert_eq(model->n_sheets, 2);
    cr_expect_str_eq(model->sheets[1].name, "Right$1_a$b");
    g_autofree char *json = pw_model_parameters_json(model, 0), *flat = pw_model_expand(model);
    cr_expect_str_eq(json, "{\"seed\": 0, \"twice\": 0.4, \"once\": 0.2, \"lit\": false, "
                           "\"scene\": \"day\", \"eyes\": [\"Left\", \"Right\"], "
                           "\"sizes\": [1, 0.2], \"label\": \"a$b\"}");
    g_autoptr(PwModel) expanded = read_text(flat, NULL);
    expect_same_behaviour(model, expanded, "dollar signs");

    g_autoptr(PwModel) set = read_text(KINDS, PW_WORDS("once=9", "once=4", "scene=night",
                                                       "eyes=One", "sizes=[0.5, 2]", "label=[x"));
    cr_assert_eq(set->n_sheets, 2);
    cr_expect_str_eq(set->sheets[0].name, "One$0.5_[x");
    cr_expect_eq(parameter_at(set, "twice", 0), 8);

    expect_refusal(KINDS, PW_WORDS("scene=nihgt"), PW_WORDS("-p", "did you mean 'night'"));
    expect_refusal(KINDS, PW_WORDS("sizes=[1, -1]"), PW_WORDS("at least 0", "m.yaml:8:"));
    expect_refusal(KINDS, PW_WORDS("sizes=0,5"), PW_WORDS("decimal comma"));
    expect_refusal(KINDS, PW_WORDS("once=twice"), PW_WORDS("depends on itself"));
}

Test(language, a_schedule_sets_parameters_and_their_followers) {
    g_autofree char *text = edited(SMALL, "  plastic: true\n",
                                   "  plastic: true\n  double: 2 * rate\n"
                                   "schedule:\n"
                                   "  - {at: 20, rate: rate / 4, double: 7}\n"
                                   "  - {at: 30, rate: 5}\n"
                                   "  - {at: 10, rate: 3, reach: 0.25}\n"
                                   "  - {at: 10, rate: 1}\n");
    g_autoptr(PwModel) model = read_text(text, NULL);
    cr_assert_eq(model->n_changes, 3);
    cr_expect_eq(model->change_times[0], 10 * PW_TIME_UNIT);
    const double cases[][3] = {{9.999999, 0.001, 0.002}, {10, 1, 2}, {20, 0.25, 7}, {99, 5, 7}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        cr_expect_eq(value_at(model, model->projections[0].learning.values[0], cases[i][0]),
                     cases[i][1]);
        cr_expect_eq(parameter_at(model, "double", cases[i][0]), cases[i][2]);
    }
}

Test(language, a_branch_changes_parameters_from_its_time) {
    g_autoptr(PwModel) model = small_with("schedule: [{at: 20, rate: 2}]\n");
    g_autoptr(PwModel) branch = NULL;
    assert_ok(branch = pw_model_branch(model, 5350000, PW_WORDS("rate=1", "density=6.0"), &error));
    cr_expect_eq(parameter_at(branch, "rate", 5.3), 0.001);
    cr_expect_eq(parameter_at(branch, "rate", 5.35), 1);
    cr_expect_eq(parameter_at(branch, "rate", 20), 2);
    cr_expect_eq(parameter_at(model, "rate", 6), 0.001);
    g_autofree char *document = pw_model_document(branch);
    g_autoptr(PwModel) resumed = read_text(document, NULL);
    expect_same_behaviour(branch, resumed, "a branch");

    const char *cases[][2] = {{"density=7", "'density' cannot change"},
                              {"reach=0.1", "'radius' at m.yaml:23:13"},
                              {"rat=1", "did you mean 'rate'"},
                              {"rate=1/0", "finite"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        cr_expect_null(pw_model_branch(model, PW_TIME_UNIT, PW_WORDS(cases[i][0]), &error));
        expect_message(error, PW_WORDS(cases[i][1]), cases[i][0]);
    }
}

Test(language, a_protocol_reads_with_names_of_its_own) {
    const char *text = "parameters: {fs: [1, 2 * k], k: 1}\nvalues: fs\n"
                       "pattern: {type: constant, scale: k * feature}\n";
    g_autoptr(PwNode) root = pw_node_parse(text, strlen(text), "p.yaml", NULL);
    g_autoptr(PwNode) settings = pw_settings_parse(PW_WORDS("k=3"), "--set", NULL);
    g_autoptr(PwParameters) parameters = pw_parameters_read(root, settings, NULL);
    PwScope scope = {.parameters = parameters};
    g_autoptr(GArray) values =
        pw_read_numbers(&scope, pw_node_get(root, "values"), PW_ABOVE_ZERO, NULL);
    cr_expect_eq(g_array_index(values, double, 1), 6);
    cr_expect_null(pw_read_pattern(&scope, pw_node_get(root, "pattern"), NULL));
    scope.names = PW_WORDS("feature");
    g_autoptr(PwPattern) pattern = pw_read_pattern(&scope, pw_node_get(root, "pattern"), NULL);
    cr_expect_not_null(pattern);
}
