/* From a trained state to a figure: measure, analyse and plot. */
#include "cli.h"

/* The start-up line waits for the first trial, so that a mistake in the protocol stands alone. */
static PwRequest on_trial(void *data, size_t done, size_t trials) {
    char **summary = data;
    if (*summary)
        console_note("%s", *summary);
    g_clear_pointer(summary, g_free);
    progress_show((double)done, (double)trials);
    return PW_GO_ON;
}

static bool measure(Call *call, GError **error) {
    PwOptions options;
    if (!parse_simulation_options(call, &options, error))
        return false;
    if (!given(call, OPT_MAPS_OUTPUT))
        return refuse(error, "measure needs a file for the maps: give -o MAPS.h5");
    options.state_only = true;
    g_autoptr(PwSimulation) sim = pw_simulation_open(call->operands[0], &options, error);
    if (!sim)
        return false;
    g_autofree char *summary = pw_simulation_summary(sim);
    PwMeasureOptions how = {.sheet = value_of(call, OPT_SHEET),
                            .settings = values_of(call, OPT_SET),
                            .afferent = given(call, OPT_AFFERENT),
                            .force = given(call, OPT_FORCE),
                            .output = value_of(call, OPT_MAPS_OUTPUT),
                            .progress = on_trial,
                            .progress_data = &summary};
    progress_start("trial", 0);
    g_autoptr(PwMaps) maps = pw_simulation_measure(sim, call->operands[1], &how, error);
    if (!maps)
        return false;
    g_auto(GStrv) names = pw_maps_names(maps);
    g_autofree char *list = g_strjoinv(", ", names);
    console_note("wrote %s: %s", how.output, list);
    return true;
}

const Command measure_command = {
    .name = "measure",
    .usage = "STATE.h5 PROTOCOL -o MAPS.h5",
    .summary = "Run an experiment on a copy of a state, and keep its maps",
    .examples = "  pinwheel measure gcal.h5 orientation --afferent -o maps.h5\n"
                "  pinwheel measure gcal.h5 orientation --set num_orientation=8 -o settled.h5\n",
    .operands = {"a state file", "a protocol, such as orientation"},
    .required = 2,
    .options = (const OptionId[]){OPT_MAPS_OUTPUT, OPT_SHEET, OPT_AFFERENT, OPT_PARAMETER, OPT_SET,
                                  OPT_LOAD, OPT_FORCE, OPT_THREADS, OPT_KERNEL, OPT_PLACEMENT,
                                  OPT_DEVICES, OPT_PLUGIN, OPT_QUIET, OPT_HELP, OPT_END},
    .perform = measure,
};

/* For work that one rank does while the others wait. */
static bool on_first_rank(Call *call, bool (*work)(const Call *, GError **), GError **error) {
    GError *failure = NULL;
    if (pw_world_rank(call->world) == 0)
        work(call, &failure);
    return pw_world_agree(call->world, failure, error);
}

static bool show_statistics(const Call *call, GError **error) {
    double area = 0;
    if (!parse_number(OPT_AREA, value_of(call, OPT_AREA), ABOVE_ZERO, &area, error))
        return false;
    g_autofree char *text = pw_file_analyse(call->operands[0], area, value_of(call, OPT_AGAINST),
                                            given(call, OPT_JSON), console_notice, NULL, error);
    console_result(text);
    return text != NULL;
}

static bool analyse(Call *call, GError **error) {
    return on_first_rank(call, show_statistics, error);
}

const Command analyse_command = {
    .name = "analyse",
    .usage = "MAPS.h5[:DATASET]",
    .summary = "Count an orientation map's pinwheels, and judge its quality",
    .examples = "  pinwheel analyse maps.h5\n"
                "  pinwheel analyse maps.h5 --area 0.8 --against settled.h5 --json\n",
    .operands = {"a maps file"},
    .required = 1,
    .options = (const OptionId[]){OPT_AREA, OPT_AGAINST, OPT_JSON, OPT_QUIET, OPT_HELP, OPT_END},
    .perform = analyse,
};

static bool draw(const Call *call, GError **error) {
    const char *source = call->operands[0], *figure = call->operands[1];
    if (!given(call, OPT_FIGURE_OUTPUT))
        return refuse(error, "plot needs a file for the figure: give -o FIGURE.png, .pdf or .svg");
    g_auto(GStrv) written = pw_file_plot(source, figure, value_of(call, OPT_FIGURE_OUTPUT), error);
    if (!written)
        return false;
    guint count = g_strv_length(written);
    if (count > 0)
        console_note("wrote %s%s%s", written[0], count > 1 ? " to " : "",
                     count > 1 ? written[count - 1] : "");
    g_auto(GStrv) figures = figure ? NULL : pw_file_figures(source, NULL);
    if (figures && figures[0] && figures[1]) {
        g_autofree char *others = g_strjoinv(", ", figures + 1);
        console_note("that is %s; the other figures are %s", figures[0], others);
    }
    return true;
}

static bool plot(Call *call, GError **error) {
    return on_first_rank(call, draw, error);
}

const Command plot_command = {
    .name = "plot",
    .usage = "FILE [WHAT] -o FIGURE.png|pdf|svg",
    .summary = "Draw maps, a state, a trace or a model; without WHAT, name the choices",
    .examples = "  pinwheel plot maps.h5 -o map.png\n"
                "  pinwheel plot gcal -o model.svg\n",
    .operands = {"a file to draw", "a figure's name"},
    .required = 1,
    .options = (const OptionId[]){OPT_FIGURE_OUTPUT, OPT_PLUGIN, OPT_QUIET, OPT_HELP, OPT_END},
    .perform = plot,
};
