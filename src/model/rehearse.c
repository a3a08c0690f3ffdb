/* Evaluating a model's expressions ahead of the run, so that a bad value in a late row of the
 * schedule is found now and not hours in. */
#include "model/reader.h"

#include "expr/words.h"
#include "pattern/copies.h"

/* Roughly a second's work, in figures and components. Past it only radii are checked here, and
 * the rest when it is used. */
enum { MOST_WORK = 300000 };

typedef struct {
    const PwModel *model;
    PwTime time;
    PwEnv parameters;
    double *radii; /* each projection's, as last seen */
    size_t work;
} Rehearsal;

static bool try_pattern(Rehearsal *rehearsal, const PwPattern *pattern, PwTime time,
                        GError **error) {
    if (!pattern || rehearsal->work > MOST_WORK)
        return true;
    PwEnv parameters = pw_history_at(&rehearsal->model->source->parameters->history, time);
    GQuark name = g_quark_from_static_string("t");
    double t = pw_time_to_double(time);
    const double *seed = pw_env_find(&parameters, g_quark_from_static_string("seed"));
    g_autoptr(PwStencil) stencil =
        pw_pattern_draw(pattern, &(PwEnv){&parameters, &name, &t, 1},
                        (PwRandomKey){.seed = (uint64_t)*seed, .time = time}, error);
    rehearsal->work += stencil ? pw_stencil_cost(stencil) : 0;
    return stencil;
}

static bool try_component(Rehearsal *rehearsal, const PwComponent *component, const PwEnv *env,
                          GError **error) {
    double values[PW_MAX_PARAMETERS];
    rehearsal->work++;
    return pw_component_eval(component, env, NULL, values, error);
}

static PwTime next_presentation(const PwSheetSpec *sheet, PwTime time) {
    if (!sheet->input || time <= sheet->phase)
        return sheet->phase;
    return sheet->phase + pw_held_since(time - sheet->phase + sheet->period - 1, sheet->period);
}

static bool try_sheet(Rehearsal *rehearsal, const PwSheetSpec *sheet, const PwEnv *env,
                      GError **error) {
    double settle;
    PwTime time = rehearsal->time;
    for (int i = 0; i < sheet->n_transfers; i++)
        if (!try_component(rehearsal, &sheet->transfers[i].function, env, error) ||
            !try_pattern(rehearsal, sheet->transfers[i].pattern, time, error))
            return false;
    rehearsal->work++;
    return pw_expr_eval(sheet->settle, env, NULL, &settle, error) &&
           try_pattern(rehearsal, sheet->mask, time, error) &&
           try_pattern(rehearsal, sheet->input, next_presentation(sheet, time), error);
}

static bool try_radius(Rehearsal *rehearsal, int index, GError **error) {
    const PwExpr *expr = rehearsal->model->projections[index].radius;
    double radius, *last = &rehearsal->radii[index];
    if (!expr)
        return true;
    if (!pw_expr_eval(expr, &rehearsal->parameters, NULL, &radius, error))
        return false;
    if (*last > 0 && radius > *last)
        return pw_bad_input(error,
                            "%s: a radius may only shrink, and the schedule raises this one "
                            "from %s to %s",
                            pw_expr_where(expr), pw_number_text(*last).text,
                            pw_number_text(radius).text);
    *last = radius;
    return true;
}

/* Close to the learning rule's n, which is all that a check of its range needs. */
static double rough_units(const PwModel *model, const PwProjectionSpec *spec, double radius) {
    const PwFrame *source = &model->sheets[spec->from].frame;
    if (!spec->radius)
        return 1;
    double side = 2.0 * pw_frame_half_width(source, radius) + 1;
    double cells = spec->shape == PW_SHAPE_DISK && side > 3 ? G_PI / 4 * side * side : side * side;
    return fmin(round(cells), (double)source->rows * source->cols);
}

static bool try_constant(const Rehearsal *rehearsal, int index, const PwEnv *env, GError **error) {
    const PwProjectionSpec *all = rehearsal->model->projections, *spec = &all[index];
    double own, theirs;
    if (!pw_expr_eval(spec->combine_constant, env, NULL, &own, error))
        return false;
    for (int i = index - 1; i >= 0 && all[i].to == spec->to; i--)
        if (all[i].priority == spec->priority && all[i].combine == spec->combine)
            return pw_expr_eval(all[i].combine_constant, env, NULL, &theirs, error) &&
                   (own == theirs ||
                    pw_bad_input(error,
                                 "%s: '%s' and '%s' have one priority, so they must have "
                                 "one constant",
                                 spec->where, all[i].name, spec->name));
    return true;
}

static bool try_projection(Rehearsal *rehearsal, int index, const PwEnv *env, GError **error) {
    const PwProjectionSpec *spec = &rehearsal->model->projections[index];
    GQuark name = g_quark_from_static_string("n_units");
    double value, units = rough_units(rehearsal->model, spec, rehearsal->radii[index]);
    return pw_expr_eval(spec->strength, env, NULL, &value, error) &&
           pw_expr_eval(spec->modulation_constant, env, NULL, &value, error) &&
           try_constant(rehearsal, index, env, error) &&
           try_component(rehearsal, &spec->response, env, error) &&
           try_component(rehearsal, &spec->learning, &(PwEnv){env, &name, &units, 1}, error) &&
           (rehearsal->time > 0 || try_pattern(rehearsal, spec->weights, 0, error));
}

static bool try_radii(Rehearsal *rehearsal, GError **error) {
    for (int i = 0; i < rehearsal->model->n_projections; i++)
        if (!try_radius(rehearsal, i, error))
            return false;
    return true;
}

static bool try_instant(Rehearsal *rehearsal, GError **error) {
    const PwModel *model = rehearsal->model;
    GQuark name = g_quark_from_static_string("t");
    double t = pw_time_to_double(rehearsal->time);
    PwEnv env = {&rehearsal->parameters, &name, &t, 1};
    if (!try_radii(rehearsal, error))
        return false;
    if (rehearsal->work > MOST_WORK)
        return true;
    for (int i = 0; i < model->n_sheets; i++)
        if (!try_sheet(rehearsal, &model->sheets[i], &env, error))
            return false;
    for (int i = 0; i < model->n_projections; i++)
        if (!try_projection(rehearsal, i, &env, error))
            return false;
    return true;
}

bool pw_model_rehearse(const PwModel *model, GError **error) {
    const PwHistory *history = &model->source->parameters->history;
    g_autofree double *radii = g_new0(double, model->n_projections + 1);
    Rehearsal rehearsal = {.model = model, .radii = radii};
    for (size_t i = 0; i <= history->n_times; i++) {
        rehearsal.time = i ? history->times[i - 1] : 0;
        rehearsal.parameters = pw_history_after(history, i);
        if (try_instant(&rehearsal, error))
            continue;
        if (i && error) {
            g_autofree char *time = pw_time_text(rehearsal.time);
            g_autoptr(GError) cause = g_steal_pointer(error);
            pw_bad_input(error, "%s (from time %s)", cause->message, time);
        }
        return false;
    }
    return true;
}
