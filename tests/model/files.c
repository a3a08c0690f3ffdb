/* Models that span files: `extends`, names, and images. */
#include "small.h"

#include <stdio.h>

TestSuite(files, .init = enter_scratch, .fini = leave_scratch);

static PwModel *read_written(const char *path, const char *text, const char *const *overrides) {
    write_file(path, text);
    PwModel *model;
    assert_ok(model = pw_model_read_file(path, overrides, &error));
    return model;
}

static void expect_file_refused(const char *path, const char *const *pieces) {
    GError *error = NULL;
    cr_expect_null(pw_model_read_file(path, NULL, &error));
    expect_message(error, pieces, path);
}

Test(files, extends_merges_by_name) {
    const char *text =
        "pinwheel: 1\n"
        "extends: gcal\n"
        "parameters: {area: 2, lesion: 0}\n"
        "schedule: [{at: 5, lesion: 0.2}]\n"
        "sheets:\n"
        "  - {name: LGNOn, bounds: [-2, -1, 2, 1]}\n"
        "  - {name: Retina, input: {period: 2}}\n"
        "  - {name: V1, mask: {type: disk, size: lesion, scale: -1, offset: 1}}\n"
        "projections:\n"
        "  - {name: Afferent, to: LGNOff, strength: 3}\n"
        "  - {name: LateralExcitatory, to: V1, when: false}\n"
        "  - {name: LateralInhibitory, to: V1, learning: null}\n"
        "  - {name: LGNOnAfferent, to: V1, learning: {rate: 7}, normalise: {type: l2}}\n";
    g_autoptr(PwModel) model = read_written("my models/gcal.yaml", text, PW_WORDS("contrast=5"));
    cr_expect_eq(sheet_named(model, "V1")->frame.cols, 98);
    cr_expect(sheet_named(model, "V1")->mask && sheet_named(model, "V1")->n_transfers == 1);
    cr_expect_eq(sheet_named(model, "LGNOn")->frame.cols, 96);
    cr_expect_eq(sheet_named(model, "LGNOff")->frame.cols, 84);
    cr_expect(sheet_named(model, "Retina")->period == 2 * PW_TIME_UNIT);
    cr_expect_eq(value_at(model, projection_named(model, "LGNOff", "Afferent")->strength, 0), 3);
    cr_expect_eq(value_at(model, projection_named(model, "LGNOn", "Afferent")->strength, 0),
                 2.33 * 6);
    cr_expect_null(projection_named(model, "V1", "LateralExcitatory"));
    cr_expect_null(projection_named(model, "V1", "LateralInhibitory")->learning.type);
    const PwProjectionSpec *on = projection_named(model, "V1", "LGNOnAfferent");
    cr_expect_eq(value_at(model, on->learning.values[0], 0), 7);
    cr_expect(on->norm == PW_NORM_L2 && &model->projections[on->group] == on);

    g_autoptr(PwModel) child = read_written(
        "child.yaml", "pinwheel: 1\nextends: my models/gcal.yaml\nschedule: [{at: 3, lesion: 1}]",
        NULL);
    cr_expect_str_eq(child->name, "child");
    cr_expect(parameter_at(child, "lesion", 3) == 1 && parameter_at(child, "lesion", 5) == 0.2);

    write_file("low.yaml", "pinwheel: 1\nextends: child\nparameters:\n  area: 0.01");
    expect_file_refused("low.yaml", PW_WORDS("low.yaml:4:9", "at least 0.1"));
}

Test(files, bad_files_are_named) {
    write_file("a.yaml", "pinwheel: 1\nextends: b.yaml");
    write_file("b.yaml", "pinwheel: 1\nextends: ./a.yaml");
    expect_file_refused("a.yaml", PW_WORDS("b.yaml:2:10", "cyclic"));
    write_file("self.yaml", "pinwheel: 1\nextends: self");
    expect_file_refused("self.yaml", PW_WORDS("cyclic"));
    write_file("lost.yaml", "pinwheel: 1\nextends: gcla");
    expect_file_refused("lost.yaml", PW_WORDS("lost.yaml:2:10", "did you mean 'gcal'"));
    for (int i = 0; i < 20; i++) {
        g_autofree char *path = g_strdup_printf("%d.yaml", i);
        g_autofree char *text = g_strdup_printf("pinwheel: 1\nextends: %d.yaml", i + 1);
        write_file(path, text);
    }
    expect_file_refused("0.yaml", PW_WORDS("limit of 16"));
    expect_file_refused(".", PW_WORDS("folder"));
    expect_file_refused("no/such.yaml", PW_WORDS("no file 'no/such.yaml'"));
    g_autofree char *huge = g_strnfill(3000000, '#');
    write_file("huge.yaml", huge);
    expect_file_refused("huge.yaml", PW_WORDS("larger than the limit"));
    g_autofree char *protocol = pw_find_file("orientation", PW_FILE_PROTOCOL, NULL, NULL);
    expect_file_refused(protocol, PW_WORDS("protocol, not a model"));
}

static const char PICTURES[] = "pinwheel: 1\n"
                               "parameters: {images: {default: '*.pgm', type: text}, more: false}\n"
                               "sheets:\n"
                               "  - name: Eye\n"
                               "    radius: 1\n"
                               "    density: 2\n"
                               "    input:\n"
                               "      pattern:\n"
                               "        type: composite\n"
                               "        of:\n"
                               "          - {type: image, file: $images}\n"
                               "          - {type: image, file: missing.png, when: more}\n";

Test(files, images_are_found_beside_the_model_and_travel_with_it) {
    write_file("in/b.pgm", "P5 2 1 255 Az");
    write_file("in/a.pgm", "P5 3 1 255 zAz");
    write_file("c.pgm", "P5 4 1 255 zAzA");
    g_autoptr(PwModel) model = read_written("in/m.yaml", PICTURES, NULL);
    PwAssets *assets = pw_model_assets(model);
    cr_assert_eq(pw_assets_count(assets), 2);
    cr_expect_eq(pw_assets_find(assets, "*.pgm#0")->cols, 3);

    g_autoptr(PwModel) set = read_written("in/m.yaml", PICTURES, PW_WORDS("images=c.pgm"));
    cr_expect_eq(pw_assets_get(pw_model_assets(set), 0)->cols, 4);

    g_autofree char *flat = pw_model_expand(model);
    g_autoptr(PwModel) moved = read_written("elsewhere/flat.yaml", flat, NULL);
    expect_same_behaviour(model, moved, "the flat model");

    cr_assert(remove("in/a.pgm") == 0 && remove("in/b.pgm") == 0);
    g_autoptr(PwModel) branch = pw_model_branch(model, 0, PW_WORDS("images=*.pgm"), NULL);
    cr_assert_not_null(branch);
    expect_same_behaviour(model, branch, "without the files");
    GError *error = NULL;
    cr_expect_null(pw_model_branch(model, 0, PW_WORDS("more=true"), &error));
    expect_message(error, PW_WORDS("m.yaml:12:", "missing.png"), "more=true");

    write_file("clash.yaml", "pinwheel: 1\nextends: in/m.yaml\n"
                             "sheets: [{name: Eye, mask: {type: image, file: '*.pgm'}}]");
    expect_file_refused("clash.yaml", PW_WORDS("spell one differently"));
}
