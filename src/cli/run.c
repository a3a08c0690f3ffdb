#include "cli.h"

#include <string.h>

/* The parts of SHEET=FRAMES, SHEET[@PERIOD] or PROTOCOL@PERIOD. */
typedef struct {
    OptionId option;
    char *name;
    const char *frames;
    PwTime period;
} Attachment;

/* What was asked for, read in full before anything is built. */
typedef struct {
    PwOptions options;
    PwTime until, duration, checkpoint_every;
    double wall_seconds;
    GArray *attachments;
} Plan;

static void attachment_clear(void *attachment) {
    g_free(((Attachment *)attachment)->name);
}

static void plan_clear(Plan *plan) {
    g_clear_pointer(&plan->attachments, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static bool add_attachment(Plan *plan, OptionId id, const char *text, GError **error) {
    const char *mark = id == OPT_INPUT ? strchr(text, '=') : strrchr(text, '@');
    if (id == OPT_INPUT && (!mark || mark == text || !mark[1]))
        return refuse(error, "--input '%s': write SHEET=FILE.h5:DATASET", text);
    if (id == OPT_MEASURE && (!mark || mark == text))
        return refuse(error, "--measure '%s': write PROTOCOL@PERIOD, as in orientation@1000", text);
    Attachment attachment = {.option = id};
    if (id == OPT_INPUT)
        attachment.frames = mark + 1;
    else if (mark && !parse_time(id, mark + 1, ABOVE_ZERO, &attachment.period, error))
        return false;
    attachment.name = g_strstrip(g_strndup(text, mark ? (size_t)(mark - text) : strlen(text)));
    g_array_append_val(plan->attachments, attachment);
    return true;
}

static bool read_attachments(const Call *call, Plan *plan, GError **error) {
    plan->attachments = g_array_new(FALSE, FALSE, sizeof(Attachment));
    g_array_set_clear_func(plan->attachments, attachment_clear);
    for (const OptionId *id = (OptionId[]){OPT_INPUT, OPT_RECORD, OPT_MEASURE, OPT_END}; *id; id++)
        for (const char *const *text = values_of(call, *id); *text; text++)
            if (!add_attachment(plan, *id, *text, error))
                return false;
    return true;
}

static bool check_combination(const Call *call, GError **error) {
    static const OptionId need_output[] = {OPT_RESUME, OPT_CHECKPOINT_EVERY, OPT_MAX_WALL,
                                           OPT_RECORD, OPT_MEASURE};
    if (given(call, OPT_UNTIL) && given(call, OPT_FOR))
        return refuse(error, "give --until or --for, not both");
    if (!given(call, OPT_UNTIL) && !given(call, OPT_FOR))
        return refuse(error, "run needs to know how long: give --until T or --for T");
    for (size_t i = 0; i < G_N_ELEMENTS(need_output); i++)
        if (given(call, need_output[i]) && !given(call, OPT_STATE_OUTPUT))
            return refuse(error, "--%s needs a state file: give -o STATE.h5",
                          option_name(need_output[i]));
    return true;
}

static bool read_plan(const Call *call, Plan *plan, GError **error) {
    return parse_simulation_options(call, &plan->options, error) &&
           parse_time(OPT_UNTIL, value_of(call, OPT_UNTIL), FROM_ZERO, &plan->until, error) &&
           parse_time(OPT_FOR, value_of(call, OPT_FOR), FROM_ZERO, &plan->duration, error) &&
           parse_time(OPT_CHECKPOINT_EVERY, value_of(call, OPT_CHECKPOINT_EVERY), ABOVE_ZERO,
                      &plan->checkpoint_every, error) &&
           parse_duration(OPT_MAX_WALL, value_of(call, OPT_MAX_WALL), &plan->wall_seconds, error) &&
           read_attachments(call, plan, error) && check_combination(call, error);
}

static bool attach(PwSimulation *sim, const Attachment *attachment, GError **error) {
    if (attachment->option == OPT_INPUT)
        return pw_simulation_input(sim, attachment->name, attachment->frames, error);
    if (attachment->option == OPT_RECORD)
        return pw_simulation_record(sim, attachment->name, attachment->period, error);
    return pw_simulation_measure_every(sim, attachment->name, attachment->period, NULL, error);
}

static PwRequest on_superstep(void *data, PwTime now) {
    const Plan *plan = data;
    progress_show(pw_time_to_double(now), pw_time_to_double(plan->until));
    PwRequest request = signals_take();
    if (request != PW_SAVE || plan->options.output)
        return request;
    console_alert("warning: no checkpoint can be written without -o");
    return PW_GO_ON;
}

static bool prepare(const Call *call, Plan *plan, PwSimulation *sim, GError **error) {
    PwTime now = pw_simulation_time(sim);
    if (given(call, OPT_FOR))
        plan->until = now + plan->duration;
    if (plan->until < now)
        return refuse(error, "--until %.12g has passed: the state is at time %.12g",
                      pw_time_to_double(plan->until), pw_time_to_double(now));
    for (guint i = 0; i < plan->attachments->len; i++) {
        const Attachment *attachment = &g_array_index(plan->attachments, Attachment, i);
        if (!attach(sim, attachment, error)) {
            g_prefix_error(error, "--%s: ", option_name(attachment->option));
            return false;
        }
    }
    if (given(call, OPT_MAX_WALL)) {
        double spent = (double)(g_get_monotonic_time() - call->started) / G_USEC_PER_SEC;
        pw_simulation_set_wall_limit(sim, plan->wall_seconds - spent);
    }
    pw_simulation_set_progress(sim, on_superstep, plan);
    return pw_simulation_checkpoint_every(sim, plan->checkpoint_every, error);
}

static void conclude(Call *call, const Plan *plan, PwSimulation *sim) {
    g_autofree char *table = pw_simulation_report(sim, false);
    console_note("%s", table);
    if (!pw_simulation_stopped(sim))
        return;
    double now = pw_time_to_double(pw_simulation_time(sim));
    const char *output = plan->options.output;
    if (output)
        console_alert("stopped early at time %.12g; --resume goes on from %s", now, output);
    else
        console_alert("stopped early at time %.12g; without -o, nothing is saved", now);
    call->status = output ? STATUS_STOPPED : STATUS_FAILED;
}

static bool run(Call *call, GError **error) {
    g_auto(Plan) plan = {0};
    GError *failure = NULL;
    read_plan(call, &plan, &failure);
    if (!pw_world_agree(call->world, failure, error))
        return false;
    g_autoptr(PwSimulation) sim = pw_simulation_open(call->operands[0], &plan.options, error);
    if (!sim || !prepare(call, &plan, sim, error))
        return false;
    g_autofree char *summary = pw_simulation_summary(sim);
    console_note("%s", summary);
    if (!plan.options.output)
        console_note("there is no -o, so the state will not be saved");
    progress_start("time", pw_time_to_double(pw_simulation_time(sim)));
    if (!pw_simulation_run(sim, plan.until, error))
        return false;
    conclude(call, &plan, sim);
    return true;
}

const Command run_command = {
    .name = "run",
    .usage = "MODEL.yaml|STATE.h5 (--until T | --for T) [-o STATE.h5]",
    .summary = "Train a model, or go on from a saved state",
    .examples = "  pinwheel run gcal --until 10000 -o gcal.h5\n"
                "  pinwheel run gcal.h5 --for 500 -p contrast=25 -o faint.h5\n"
                "  mpirun -n 2 pinwheel run gcal -p area=1.5 --until 20000 -o big.h5 --resume\n",
    .operands = {"a model or a state file"},
    .required = 1,
    .options =
        (const OptionId[]){
            OPT_UNTIL,    OPT_FOR,      OPT_STATE_OUTPUT, OPT_PARAMETER, OPT_LOAD,
            OPT_INPUT,    OPT_RECORD,   OPT_MEASURE,      OPT_RESUME,    OPT_CHECKPOINT_EVERY,
            OPT_MAX_WALL, OPT_FORCE,    OPT_THREADS,      OPT_KERNEL,    OPT_PLACEMENT,
            OPT_DEVICES,  OPT_NO_EARLY, OPT_NO_PRUNING,   OPT_REPORT,    OPT_TRACE,
            OPT_PLUGIN,   OPT_QUIET,    OPT_HELP,         OPT_END},
    .perform = run,
};
