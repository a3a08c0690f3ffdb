/* Starting a job: from a model, from a state file, or from its own last checkpoint. */
#include "job/internal.h"

#include "comm/same_input.h"
#include "core/atomic_file.h"
#include "hdf5/parallel.h"
#include "io/inspect.h"
#include "io/provenance.h"
#include "io/restore.h"
#include "io/same_model.h"
#include "io/save.h"
#include "model/model.h"
#include <string.h>

/* What a job starts from. */
typedef struct {
    PwModel *model;
    PwH5File *h5; /* NULL unless it is a state file, whose header follows */
    PwHeader header;
    const char *const *branch; /* NULL, or changes still to make */
    char *run;                 /* the run's name once they are made */
} Origin;

static void clear_origin(Origin *origin) {
    g_clear_pointer(&origin->model, pw_model_unref);
    pw_h5_close(origin->h5);
    pw_header_clear(&origin->header);
    g_free(origin->run);
    *origin = (Origin){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, clear_origin)

void pw_job_tell(const PwJob *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (job->notice)
        job->notice(job->notice_data, text);
}

void pw_job_tell_all(const PwJob *job, const GPtrArray *lines) {
    for (guint i = 0; i < lines->len; i++)
        pw_job_tell(job, "%s", (const char *)lines->pdata[i]);
}

static bool open_state(const char *path, Origin *origin, GError **error) {
    if (!(origin->h5 = pw_h5_open(path, error)) ||
        !pw_header_read(origin->h5, &origin->header, error))
        return false;
    origin->run = g_strdup(origin->header.run);
    origin->model = pw_stored_model_read(origin->h5, error);
    return origin->model != NULL;
}

static bool open_source(const PwJobSetup *setup, Origin *origin, GError **error) {
    bool changed = setup->parameters && setup->parameters[0];
    if (!setup->model && !setup->source)
        return pw_bad_input(error, "a job needs a model or a state file");
    if (setup->model || !pw_is_state_file(setup->source)) {
        origin->model = setup->model ? pw_model_ref(setup->model)
                                     : pw_model_read_file(setup->source, setup->parameters, error);
        origin->run = origin->model ? pw_run_name(origin->model, setup->load) : NULL;
        return origin->model != NULL;
    }
    if (setup->load)
        return pw_bad_input(error, "--load starts a model file, but %s is a state file",
                            setup->source);
    if (!open_state(setup->source, origin, error))
        return false;
    if (!changed)
        return true;
    origin->branch = setup->parameters;
    g_free(origin->run);
    origin->run = pw_branch_name(origin->header.run, origin->header.time, origin->branch);
    /* Tried here so that a refusal does not wait for the weights to be read. */
    g_autoptr(PwModel) tried =
        pw_model_branch(origin->model, origin->header.time, origin->branch, error);
    return tried != NULL;
}

static json_t *starting_parameters(const PwModel *model) {
    g_autofree char *text = pw_model_parameters_json(model, 0);
    return json_loads(text, 0, NULL);
}

/* The name of a parameter with which the checkpoint's run began, and which the origin lacks or sets
 * otherwise. NULL if there is none. */
static char *differing_parameter(const Origin *origin, const Origin *checkpoint) {
    json_auto_t *then = starting_parameters(checkpoint->model);
    json_auto_t *now = starting_parameters(origin->model);
    for (void *each = json_object_iter(then); each; each = json_object_iter_next(then, each)) {
        const char *name = json_object_iter_key(each);
        if (!json_equal(json_object_iter_value(each), json_object_get(now, name)))
            return g_strdup(name);
    }
    return NULL;
}

/* Whether this command started the checkpoint's run, when the installed model had another text. The
 * model may have gained parameters since, but the command must set none of those. */
static bool began_before_upgrade(const PwJobSetup *setup, const Origin *origin,
                                 const Origin *checkpoint) {
    if (setup->model || origin->h5 || !pw_is_installed_model(setup->source))
        return false;
    json_auto_t *then = starting_parameters(checkpoint->model);
    g_autofree char *differing = differing_parameter(origin, checkpoint);
    bool same = !differing && g_str_equal(checkpoint->model->name, origin->model->name) &&
                pw_provenance_is_straight_from(checkpoint->header.provenance,
                                               setup->load ? setup->load : setup->source);
    for (const char *const *set = setup->parameters; set && *set; set++) {
        g_autofree char *name = g_strndup(*set, strcspn(*set, "="));
        same = same && json_object_get(then, g_strstrip(name));
    }
    return same;
}

/* Words for a message, which may be none. */
static char *describe_difference(const Origin *origin, const Origin *checkpoint) {
    if (!g_str_equal(checkpoint->model->name, origin->model->name))
        return g_strdup("");
    /* A model in single precision need not have that parameter. */
    g_autofree char *name = checkpoint->model->half_precision != origin->model->half_precision
                                ? g_strdup("precision")
                                : differing_parameter(origin, checkpoint);
    return name ? g_strdup_printf(" (its '%s' differs)", name) : g_strdup("");
}

/* Puts the output in the origin's place, if it is a checkpoint of the same run. */
static bool take_checkpoint(const PwJob *job, const PwJobSetup *setup, Origin *origin,
                            GError **error) {
    g_auto(Origin) checkpoint = {0};
    if (!open_state(setup->output, &checkpoint, error))
        return false;
    const bool differs = strcmp(checkpoint.run, origin->run) != 0;
    if (differs && began_before_upgrade(setup, origin, &checkpoint)) {
        pw_job_tell(job,
                    "the installed %s has changed since %s began; that file's own copy is used",
                    setup->source, setup->output);
    } else if (differs) {
        g_autofree char *which = describe_difference(origin, &checkpoint);
        return setup->force ||
               pw_bad_input(error,
                            "%s is from another run, with a different model, parameters or "
                            "--load%s, so --resume cannot continue it; repeat its options, run "
                            "that file itself to go on with it, or discard it with --force",
                            setup->output, which);
    }
    clear_origin(origin);
    *origin = checkpoint;
    checkpoint = (Origin){0};
    return true;
}

static bool check_output(const PwJobSetup *setup, const Origin *origin, GError **error) {
    bool same = origin->h5 && pw_same_file(pw_h5_path(origin->h5), setup->output);
    if (same && origin->branch && !setup->force)
        return pw_bad_input(error,
                            "changing parameters starts a branch, which needs an output other than "
                            "%s; --force replaces it",
                            setup->output);
    return pw_output_check(setup->output, same || setup->force, error);
}

/* Collective. */
static bool same_on_all_ranks(const PwJobSetup *setup, PwComm *comm, Origin *origin,
                              GError **error) {
    const char *name = setup->source ? setup->source : origin->model->name;
    const bool saved = origin->h5 != NULL;
    if (!pw_same_bytes_on_ranks(comm, name, &saved, sizeof saved, error) ||
        (saved && !pw_same_file_on_ranks(comm, name, error)) ||
        !pw_same_model_on_ranks(comm, name, origin->model, error))
        return false;
    /* The name takes in the paths of images, and ranks may have theirs in different folders. */
    if (!saved)
        pw_comm_broadcast(comm, origin->run, strlen(origin->run), 0);
    g_autofree char *file = NULL, *group = NULL;
    if (setup->load)
        pw_h5_split(setup->load, &file, &group);
    return !file || pw_same_file_on_ranks(comm, file, error);
}

/* Collective. */
static bool choose_origin(PwJob *job, const PwJobSetup *setup, Origin *origin, GError **error) {
    PwComm *comm = job->comm;
    GError *failure = NULL;
    if (setup->resume && !setup->output)
        return pw_bad_input(error, "--resume needs -o, the file to continue from");
    /* First, since the output may be the source too. */
    if (setup->output && !pw_job_claim(job, setup->output, error))
        return false;
    bool opened = open_source(setup, origin, &failure) && origin->run;
    if (!pw_comm_agree(comm, failure, error) || !opened ||
        !same_on_all_ranks(setup, comm, origin, error))
        return false;
    if (!setup->output)
        return true;
    if (!pw_h5_check_together(setup->output, comm, error))
        return false;
    bool first = pw_comm_rank(comm) == 0;
    bool resuming = first && setup->resume && g_file_test(setup->output, G_FILE_TEST_IS_REGULAR);
    pw_comm_broadcast(comm, &resuming, sizeof resuming, 0);
    if ((!resuming || take_checkpoint(job, setup, origin, &failure)) && first)
        check_output(setup, origin, &failure);
    return pw_comm_agree(comm, failure, error);
}

static bool resume(PwJob *job, const PwJobSetup *setup, Origin *origin, GError **error) {
    const char *path = pw_h5_path(origin->h5);
    if (!pw_restore(job->engine, origin->h5, &origin->header, error) ||
        (!setup->state_only && (!pw_inputs_restore(job->inputs, origin->h5, error) ||
                                !pw_recordings_restore(job->recordings, origin->h5, error))))
        return false;
    job->provenance = g_steal_pointer(&origin->header.provenance);
    job->run = g_steal_pointer(&origin->header.run);
    pw_provenance_add_start(&job->provenance, "resume", job->engine, path, setup->command);
    if (origin->branch && !pw_job_branch(job, origin->branch, error))
        return false;
    g_autofree char *time = pw_time_text(pw_engine_time(job->engine));
    if (!setup->state_only)
        pw_job_tell(job, "%s from %s at time %s", origin->branch ? "branching" : "resuming", path,
                    time);
    return true;
}

static bool start(PwJob *job, const PwJobSetup *setup, Origin *origin, GError **error) {
    g_autoptr(GString) missing = g_string_new(NULL);
    if (setup->load && !pw_load(job->engine, setup->load, missing, error))
        return false;
    if (missing->len)
        pw_job_tell(job, "not found in %s, and left as the model starts them: %s", setup->load,
                    missing->str);
    job->run = g_steal_pointer(&origin->run);
    pw_provenance_add_start(&job->provenance, setup->load ? "load" : "start", job->engine,
                            setup->load ? setup->load : setup->source, setup->command);
    return true;
}

static PwJob *allocate(PwComm *comm, const PwJobSetup *setup) {
    PwJob *job = g_new(PwJob, 1);
    *job = (PwJob){.comm = comm,
                   .output = g_strdup(setup->output),
                   .claims = g_ptr_array_new_with_free_func((GDestroyNotify)pw_claim_free),
                   .holds = 1,
                   .notice = pw_comm_rank(comm) == 0 ? setup->notice : NULL,
                   .notice_data = setup->notice_data};
    return job;
}

static bool build(PwJob *job, PwModel *model, PwEngineOptions options, bool blank, GError **error) {
    options.blank_weights = blank;
    job->engine = pw_engine_new(model, job->comm, &options, error);
    if (!job->engine)
        return false;
    job->inputs = pw_inputs_new(job->engine);
    job->recordings = pw_recordings_new(job->engine, job->output);
    return true;
}

PwJob *pw_job_new(const PwJobSetup *setup, PwComm *comm, GError **error) {
    double began = pw_clock();
    g_autoptr(PwJob) job = allocate(comm, setup);
    g_auto(Origin) origin = {0};
    if (!choose_origin(job, setup, &origin, error) ||
        !build(job, origin.model, setup->engine, origin.h5 != NULL, error))
        return NULL;
    double built = pw_clock();
    if (!(origin.h5 ? resume : start)(job, setup, &origin, error))
        return NULL;
    if (origin.h5 || setup->load)
        pw_spans_close(setup->engine.spans, PW_SPAN_IO, "read", built, 0);
    job->setup_seconds = pw_clock() - began;
    pw_job_release(job);
    return g_steal_pointer(&job);
}

static bool check_unbroken(const PwJob *job, const char *action, GError **error) {
    return !job->broken ||
           pw_fail(error,
                   "the simulation failed part of the way through a step, so it has no state to %s",
                   action);
}

PwJob *pw_job_new_like(const PwJob *original, PwComm *comm, const PwEngineOptions *options,
                       GError **error) {
    const PwJobSetup setup = {.notice = original->notice, .notice_data = original->notice_data};
    g_autoptr(PwJob) job = allocate(comm, &setup);
    if (!check_unbroken(original, "copy", error) ||
        !build(job, pw_engine_model(original->engine), *options, true, error) ||
        !pw_recordings_copy(job->recordings, original->recordings, error))
        return NULL;
    pw_inputs_copy(job->inputs, original->inputs);
    job->provenance = g_strdup(original->provenance);
    job->run = g_strdup(original->run);
    pw_job_release(job);
    return g_steal_pointer(&job);
}

void pw_job_free(PwJob *job) {
    if (!job)
        return;
    pw_recordings_free(job->recordings);
    pw_inputs_free(job->inputs);
    g_clear_pointer(&job->engine, pw_engine_free);
    g_ptr_array_unref(job->claims);
    g_free(job->output);
    g_free(job->provenance);
    g_free(job->run);
    g_free(job);
}

PwEngine *pw_job_engine(const PwJob *job) {
    return job->engine;
}

double pw_job_setup_seconds(const PwJob *job) {
    return job->setup_seconds;
}

double pw_job_simulation_seconds(const PwJob *job) {
    return job->simulation_seconds;
}

bool pw_job_branch(PwJob *job, const char *const *changes, GError **error) {
    PwTime now = pw_engine_time(job->engine);
    GError *failure = NULL;
    g_autoptr(PwModel) model =
        pw_model_branch(pw_engine_model(job->engine), now, changes, &failure);
    if (!pw_comm_agree(pw_engine_comm(job->engine), failure, error) ||
        !pw_engine_set_model(job->engine, model, error))
        return false;
    pw_provenance_add_branch(&job->provenance, now, changes);
    g_autofree char *parent = job->run;
    job->run = pw_branch_name(parent, now, changes);
    return true;
}

void pw_job_note_write(PwJob *job, const char *path) {
    PwTime now = pw_engine_time(job->engine);
    pw_provenance_add_write(&job->provenance, now, path);
    g_autofree char *parent = job->run;
    job->run = pw_branch_name(parent, now, (const char *const[]){path, NULL});
}

/* Negative if there is none. */
static int find_sheet(const PwJob *job, const char *name, GError **error) {
    const PwModel *model = pw_engine_model(job->engine);
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < model->n_sheets; i++) {
        if (strcmp(model->sheets[i].name, name) == 0)
            return i;
        g_string_append_printf(names, "%s%s", i ? ", " : "", model->sheets[i].name);
    }
    pw_bad_input(error, "unknown sheet '%s'; the model has %s", name, names->str);
    return -1;
}

bool pw_job_input(PwJob *job, const char *sheet, const char *frames, GError **error) {
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    int index = find_sheet(job, sheet, error);
    bool attached = index >= 0 && pw_inputs_attach(job->inputs, index, frames, notes, error);
    pw_job_tell_all(job, notes);
    return attached;
}

bool pw_job_record(PwJob *job, const char *name, PwTime period, GError **error) {
    if (period < 0)
        return pw_bad_input(error, "the period of a recording cannot be negative");
    return (strchr(name, '/') || find_sheet(job, name, error) >= 0) &&
           pw_recordings_start(job->recordings, name, period, error);
}

bool pw_job_recording(PwJob *job, const char *name, PwRecorded *recorded, GError **error) {
    return pw_recordings_read(job->recordings, name, recorded, error);
}

bool pw_job_keep_recordings_apart(PwJob *job, GError **error) {
    if (!job->output)
        return pw_bad_input(error, "keeping recordings apart needs an output file");
    pw_recordings_keep_apart(job->recordings);
    return true;
}

static bool save(PwJob *job, const char *path, bool in_pieces, GError **error) {
    if (!path && !job->output)
        return pw_bad_input(error, "there is no output file to save to");
    path = path ? path : job->output;
    if (!check_unbroken(job, "save", error) || !pw_job_hold_one(job, path, error))
        return false;
    double began = pw_clock();
    PwSaveExtras extras = {job->provenance, job->run, job->inputs, job->recordings, in_pieces};
    bool saved = (!in_pieces || pw_recordings_write_piece(job->recordings, error)) &&
                 pw_save(job->engine, path, &extras, error);
    pw_job_release(job);
    job->last_save_seconds = pw_clock() - began;
    pw_spans_close(pw_engine_spans(job->engine), PW_SPAN_IO, "save", began,
                   pw_engine_weight_bytes(job->engine));
    return saved;
}

bool pw_job_save(PwJob *job, const char *path, GError **error) {
    return save(job, path, false, error);
}

bool pw_job_checkpoint(PwJob *job, bool last, GError **error) {
    if (!save(job, NULL, !last && pw_recordings_are_apart(job->recordings), error))
        return false;
    if (last)
        pw_recordings_remove_pieces(job->recordings);
    return true;
}
