/* Evaluating a pattern: every copy's expressions, and placing it. */
#include "pattern/classes.h"
#include "pattern/copies.h"
#include "pattern/evaluated.h"
#include "pattern/part.h"

/* The first copies are kept wherever they lie, so that a mistake in one is met on every rank. */
enum { COPIES_ALWAYS_KEPT = 32 };

/* The part of the plane that will be rendered. */
typedef struct {
    double left, right, bottom, top;
} View;

typedef struct {
    PwEvaluatedPattern *evaluated;
    PwTime time;
    uint64_t unit;
    const View *view;  /* or NULL */
    GHashTable *drawn; /* NULL, or the values of each PwNamedDraw that has been read */
} Drawing;

/* What a pattern takes from the composites round it. */
typedef struct {
    const PwEnv *env;
    PwRandomKey
        key; /* its `copy` leaves out the unit, so that one evaluated pattern may serve them all */
    double x, y, orientation, cosine, sine, magnification;
    double negligible; /* in the values that the pattern hands up */
    /* NULL, or a part that is 0 all over this view changes nothing in the composite round it. */
    const View *view;
    bool is_normalised; /* by a composite round it, which needs all of it */
} Setting;

static bool add_pattern(Drawing *drawing, const PwPattern *pattern, Setting setting,
                        GError **error);

static PwLayer *layer_at(const Drawing *drawing, guint index) {
    return &g_array_index(drawing->evaluated->layers, PwLayer, index);
}

static PwRandomKey for_unit(const Drawing *drawing, PwRandomKey key) {
    return pw_nth_key(key, drawing->unit);
}

static const GArray *named_values(Drawing *drawing, const PwNamedDraw *draw, GError **error) {
    if (!drawing->drawn)
        drawing->drawn = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GArray *values = g_hash_table_lookup(drawing->drawn, draw);
    if (!values && (values = pw_named_draw_values(draw, drawing->time, error))) {
        g_hash_table_insert(drawing->drawn, (void *)draw, values);
        drawing->evaluated->cost += values->len / (draw->n_values + 1);
    }
    return values;
}

static PwEnv draw_env(const PwEnv *parent, const PwNamedDraw *draw, const GArray *values,
                      size_t copy) {
    size_t width = draw->n_values + 1;
    return (PwEnv){parent, draw->names, &g_array_index(values, double, copy *width), width};
}

static void turn(PwFigure *figure) {
    figure->cosine = cos(figure->orientation);
    figure->sine = sin(figure->orientation);
}

static void place(PwLayer *layer, const Setting *outer, const double *pose) {
    PwFigure *figure = &layer->figure;
    double x = pose[PW_POSE_X], y = pose[PW_POSE_Y], sweep = pose[PW_POSE_SWEEP];
    if (sweep != 0) {
        x -= sweep * sin(pose[PW_POSE_ORIENTATION]);
        y += sweep * cos(pose[PW_POSE_ORIENTATION]);
    }
    figure->x = outer->x + outer->magnification * (x * outer->cosine - y * outer->sine);
    figure->y = outer->y + outer->magnification * (x * outer->sine + y * outer->cosine);
    figure->orientation = outer->orientation + pose[PW_POSE_ORIENTATION];
    turn(figure);
    figure->magnification = outer->magnification;
    int size = pw_component_parameter_index(layer->pattern->function.type, "size");
    if (size >= 0)
        figure->parameters[size] *= outer->magnification;
    layer->scale = pose[PW_POSE_SCALE];
    layer->offset = pose[PW_POSE_OFFSET];
    if (!layer->pattern->norm)
        figure->negligible = outer->negligible / fmax(fabs(layer->scale), 1);
}

/* Drops every part of the last layer with parts, at `index`, but the chosen one. */
static bool select_part(Drawing *drawing, guint index, const Setting *setting, GError **error) {
    GArray *layers = drawing->evaluated->layers;
    const PwPattern *pattern = layer_at(drawing, index)->pattern;
    double count = 0, chosen;
    for (guint i = index + 1; i < layers->len; i += layer_at(drawing, i)->extent)
        count++;
    if (count == 0)
        return true;
    PwRandomKey key = for_unit(drawing, setting->key);
    key.path = pattern->path;
    if (!pattern->index)
        chosen = count * pw_random_uniform(key, 0);
    else if (!pw_expr_eval(pattern->index, setting->env, &key, &chosen, error))
        return false;
    guint first = index + 1;
    for (int skip = (int)fmod(fmod(floor(chosen), count) + count, count); skip > 0; skip--)
        first += layer_at(drawing, first)->extent;
    g_array_set_size(layers, first + layer_at(drawing, first)->extent);
    g_array_remove_range(layers, index + 1, first - index - 1);
    return true;
}

static bool add_parts(Drawing *drawing, guint index, const Setting *outer, GError **error) {
    const PwPattern *pattern = layer_at(drawing, index)->pattern;
    const PwFigure *figure = &layer_at(drawing, index)->figure;
    Setting setting = {.env = outer->env,
                       .key = outer->key,
                       .x = figure->x,
                       .y = figure->y,
                       .orientation = figure->orientation,
                       .cosine = figure->cosine,
                       .sine = figure->sine,
                       .magnification = figure->parameters[0],
                       .negligible = pattern->fold == PW_FOLD_MULTIPLY ? 0 : figure->negligible};
    setting.is_normalised = outer->is_normalised || pattern->norm;
    if (!setting.is_normalised && pw_pattern_class(pattern) == &pw_composite_pattern &&
        pattern->fold != PW_FOLD_MIN && pattern->fold != PW_FOLD_MULTIPLY)
        setting.view = drawing->view;
    for (guint i = 0; i < pattern->parts->len; i++)
        if (!add_pattern(drawing, pattern->parts->pdata[i], setting, error))
            return false;
    if (pw_pattern_class(pattern) == &pw_select_pattern &&
        !select_part(drawing, index, outer, error))
        return false;
    layer_at(drawing, index)->extent = drawing->evaluated->layers->len - index;
    return true;
}

static bool bind_formula(PwEvaluatedPattern *evaluated, PwLayer *layer, const PwEnv *env,
                         GError **error) {
    const PwFormula *formula = layer->pattern->formula;
    double *uniforms = g_new(double, formula->n_uniforms);
    if (!evaluated->uniforms)
        evaluated->uniforms = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(evaluated->uniforms, uniforms);
    layer->uniforms = uniforms;
    return pw_formula_bind(formula, env, uniforms, error);
}

static bool add_layer(Drawing *drawing, const PwPattern *pattern, const Setting *setting,
                      const double *pose, GError **error) {
    PwRandomKey key = for_unit(drawing, setting->key);
    const PwPatternClass *type = pw_pattern_class(pattern);
    PwLayer layer = {.pattern = pattern, .norm = NAN, .extent = 1};
    PwFigure *figure = &layer.figure;
    *figure = (PwFigure){
        .time = drawing->time,
        .drawn = key.time,
        .stream = {key.seed, pattern->path, type->random ? key.copy : setting->key.copy}};
    if (pattern->assets) {
        figure->assets = (const PwAsset *const *)pattern->assets->pdata;
        figure->n_assets = pattern->assets->len;
    }
    if (!pw_component_eval(&pattern->function, setting->env, &key, figure->parameters, error) ||
        (pattern->formula && !bind_formula(drawing->evaluated, &layer, setting->env, error)))
        return false;
    place(&layer, setting, pose);
    if (type->prepare) {
        double before = figure->orientation;
        g_autoptr(GError) refusal = NULL;
        if (!type->prepare(figure, &refusal))
            return pw_bad_input(error, "%s: %s", pattern->where,
                                refusal ? refusal->message : "the pattern cannot be drawn");
        if (figure->orientation != before)
            turn(figure);
    }
    guint index = drawing->evaluated->layers->len;
    g_array_append_val(drawing->evaluated->layers, layer);
    return !pattern->parts || add_parts(drawing, index, setting, error);
}

/* ---- Leaving out copies that lie out of view ---- */

static bool is_beside(double centre, double radius, double low, double high) {
    return centre + radius < low || centre - radius > high;
}

static bool is_out_of_view(const View *view, double x, double y, double radius) {
    return is_beside(x, radius, view->left, view->right) ||
           is_beside(y, radius, view->bottom, view->top);
}

/* After a layer that is local and not negative, rendering folds in each local one only where it
 * reaches. So one that reaches nowhere can go, and the rest are still drawn by the same method. */
static bool can_be_followed_by_gap(const PwLayer *layer) {
    return pw_layer_is_local(layer) && layer->scale >= 0;
}

/* Drops the last layer, which is a copy of the one before it, if that changes nothing in view. */
static void drop_if_out_of_view(Drawing *drawing, const View *view) {
    const guint last = drawing->evaluated->layers->len - 1;
    const PwLayer *layer = layer_at(drawing, last);
    if (pw_layer_is_local(layer) && can_be_followed_by_gap(layer - 1) &&
        is_out_of_view(view, layer->figure.x, layer->figure.y, pw_layer_radius(layer)))
        g_array_set_size(drawing->evaluated->layers, last);
}

static bool differs_by_copy(const PwExpr *expr) {
    return expr &&
           (pw_expr_is_random(expr) || pw_expr_uses(expr, g_quark_from_static_string("copy")));
}

/* The radius of every copy, if they differ only in position and orientation; else NaN. `layer` is
 * one of them. A plugin is free to move its figure, so this is only for our own. */
static double common_radius(const PwLayer *layer) {
    const PwPattern *pattern = layer->pattern;
    bool same = pw_pattern_class(pattern) == &pw_gaussian_pattern && !pattern->each &&
                !pattern->copies.min_separation && can_be_followed_by_gap(layer) &&
                !differs_by_copy(pattern->pose.values[PW_POSE_SCALE]) &&
                !differs_by_copy(pattern->pose.values[PW_POSE_OFFSET]);
    for (int i = 0; same && i < PW_MAX_PARAMETERS; i++)
        same = !differs_by_copy(pattern->function.values[i]);
    double sweep = NAN;
    return same && pw_expr_eval(pattern->pose.values[PW_POSE_SWEEP], NULL, NULL, &sweep, NULL) &&
                   sweep == 0
               ? pw_layer_radius(layer)
               : NAN;
}

/* Whether a copy of that radius is out of view. This goes by the copy's position alone, and mostly
 * from its x, which is far cheaper than evaluating it. An expression that fails is left for that
 * evaluation to report. */
static bool lies_out_of_view(const Drawing *drawing, const PwPattern *pattern,
                             const Setting *setting, double radius) {
    const PwRandomKey key = for_unit(drawing, setting->key);
    const double along = setting->magnification * setting->cosine;
    const double across = setting->magnification * setting->sine;
    const View *view = setting->view;
    double x, y;
    if (!pw_expr_eval(pattern->pose.values[PW_POSE_X], setting->env, &key, &x, NULL))
        return false;
    if (across == 0 && is_beside(setting->x + along * x, radius, view->left, view->right))
        return true;
    return pw_expr_eval(pattern->pose.values[PW_POSE_Y], setting->env, &key, &y, NULL) &&
           is_out_of_view(view, setting->x + along * x - across * y,
                          setting->y + across * x + along * y, radius);
}

/* ---- Copies ---- */

static bool add_copy(Drawing *drawing, const PwPattern *pattern, const Setting *setting,
                     PwCopySpacing *spacing, GError **error) {
    PwRandomKey key = for_unit(drawing, setting->key);
    double wanted = 1, pose[PW_MAX_PARAMETERS];
    if (pattern->when && !pw_expr_eval(pattern->when, setting->env, &key, &wanted, error))
        return false;
    if (wanted == 0)
        return true;
    if (!pw_component_eval(&pattern->pose, setting->env, &key, pose, error))
        return false;
    for (uint64_t try = 1; !pw_copy_spacing_accept(spacing, pose[PW_POSE_X], pose[PW_POSE_Y]);
         try++) {
        if (try == PW_SEPARATION_TRIES)
            return true;
        PwRandomKey again = pw_nth_key(key, try);
        for (int i = PW_POSE_X; i <= PW_POSE_Y; i++)
            if (!pw_expr_eval(pattern->pose.values[i], setting->env, &again, &pose[i], error))
                return false;
    }
    return add_layer(drawing, pattern, setting, pose, error);
}

static bool add_copies(Drawing *drawing, const PwPattern *pattern, Setting setting,
                       GError **error) {
    g_auto(PwCopySpacing) spacing = {0};
    PwRandomKey key = for_unit(drawing, setting.key);
    if (!pw_copy_spacing_init(&spacing, &pattern->copies, setting.env, &key, error))
        return false;
    setting.key.seed = key.seed;
    const GArray *shared = NULL;
    if (pattern->each) {
        if (!(shared = named_values(drawing, pattern->each, error)))
            return false;
        spacing.count = shared->len / (pattern->each->n_values + 1);
    }
    GQuark name = shared || pattern->copies.count ? g_quark_from_static_string("copy") : 0;
    const GArray *layers = drawing->evaluated->layers;
    const guint first = layers->len;
    double radius = NAN;
    for (size_t copy = 0; copy < spacing.count; copy++) {
        if (++drawing->evaluated->cost > PW_MAX_FIGURES)
            return pw_bad_input(error,
                                "%s: the pattern has more than the limit of %d copies in all",
                                pattern->where, PW_MAX_FIGURES);
        double number = (double)copy;
        PwEnv numbered = {setting.env, &name, &number, 1};
        PwEnv drawn = shared ? draw_env(&numbered, pattern->each, shared, copy) : numbered;
        Setting own = setting;
        own.env = &drawn;
        own.key = pw_nth_key(setting.key, copy);
        const guint before = layers->len;
        const bool may_drop =
            setting.view && !pattern->parts && copy >= COPIES_ALWAYS_KEPT && before > first;
        if (may_drop && copy == COPIES_ALWAYS_KEPT)
            radius = common_radius(layer_at(drawing, first));
        if (setting.view && !isnan(radius) && lies_out_of_view(drawing, pattern, &own, radius))
            continue;
        if (!add_copy(drawing, pattern, &own, &spacing, error))
            return false;
        if (may_drop && layers->len > before)
            drop_if_out_of_view(drawing, setting.view);
    }
    return true;
}

static bool add_pattern(Drawing *drawing, const PwPattern *pattern, Setting setting,
                        GError **error) {
    guint n_reads = pattern->reads ? pattern->reads->len : 0;
    g_autofree PwEnv *envs = g_new(PwEnv, n_reads);
    for (guint i = 0; i < n_reads; i++) {
        const PwNamedDraw *draw = pattern->reads->pdata[i];
        const GArray *values = named_values(drawing, draw, error);
        if (!values)
            return false;
        envs[i] = draw_env(setting.env, draw, values, 0);
        setting.env = &envs[i];
    }
    if (!pattern->hold)
        return add_copies(drawing, pattern, setting, error);
    setting.key.time = pw_held_since(drawing->time, pattern->hold);
    GQuark name = g_quark_from_static_string("age");
    double age = pw_time_to_double(drawing->time - setting.key.time);
    PwEnv held = {setting.env, &name, &age, 1};
    setting.env = &held;
    return add_copies(drawing, pattern, setting, error);
}

static PwEvaluatedPattern *evaluate(const PwPattern *pattern, const PwEnv *env, PwRandomKey draw,
                                    const View *view, GError **error) {
    g_autoptr(PwEvaluatedPattern) evaluated = g_new0(PwEvaluatedPattern, 1);
    evaluated->layers = g_array_new(FALSE, FALSE, sizeof(PwLayer));
    Drawing drawing = {evaluated, draw.time, draw.copy, view, NULL};
    Setting setting = {.env = env,
                       .key = {.seed = draw.seed, .time = draw.time},
                       .cosine = 1,
                       .magnification = 1,
                       .negligible = PW_TINY / 2};
    bool drawn = add_pattern(&drawing, pattern, setting, error);
    g_clear_pointer(&drawing.drawn, g_hash_table_unref);
    return drawn ? g_steal_pointer(&evaluated) : NULL;
}

PwEvaluatedPattern *pw_pattern_evaluate(const PwPattern *pattern, const PwEnv *env,
                                        PwRandomKey draw, GError **error) {
    return evaluate(pattern, env, draw, NULL, error);
}

PwEvaluatedPattern *pw_pattern_evaluate_part(const PwPattern *pattern, const PwEnv *env,
                                             PwRandomKey draw, const PwCanvas *canvas, PwRect part,
                                             GError **error) {
    View view = {INFINITY, -INFINITY, INFINITY, -INFINITY};
    if (pw_rect_cells(part)) {
        /* Rendering samples a figure up to a cell beyond its reach. */
        const double spare = 2 / canvas->density;
        view = (View){canvas->x[part.col] - spare, canvas->x[part.col + part.cols - 1] + spare,
                      canvas->y[part.row + part.rows - 1] - spare, canvas->y[part.row] + spare};
    }
    return evaluate(pattern, env, draw, &view, error);
}

void pw_evaluated_pattern_free(PwEvaluatedPattern *evaluated) {
    if (!evaluated)
        return;
    g_array_unref(evaluated->layers);
    g_clear_pointer(&evaluated->uniforms, g_ptr_array_unref);
    g_free(evaluated);
}

static bool same_bits(const void *a, const void *b, size_t bytes) {
    return !bytes || memcmp(a, b, bytes) == 0;
}

static bool layers_equal(const PwLayer *a, const PwLayer *b) {
    if (a->pattern != b->pattern || a->extent != b->extent)
        return false;
    const PwPatternClass *type = pw_pattern_class(a->pattern);
    const PwFormula *formula = a->pattern->formula;
    PwFigure figure = b->figure;
    if (pw_pattern_is_built_in(type)) {
        figure.time = type->timed ? figure.time : a->figure.time;
        figure.drawn = type->random || type->noisy || formula ? figure.drawn : a->figure.drawn;
    }
    const double levels[][2] = {{a->scale, a->offset}, {b->scale, b->offset}};
    return same_bits(&a->figure, &figure, sizeof figure) &&
           same_bits(levels[0], levels[1], sizeof levels[0]) &&
           (!formula || same_bits(a->uniforms, b->uniforms, formula->n_uniforms * sizeof(double)));
}

bool pw_evaluated_patterns_equal(const PwEvaluatedPattern *a, const PwEvaluatedPattern *b) {
    bool equal = a->layers->len == b->layers->len;
    for (guint i = 0; equal && i < a->layers->len; i++)
        equal = layers_equal(&g_array_index(a->layers, PwLayer, i),
                             &g_array_index(b->layers, PwLayer, i));
    return equal;
}

size_t pw_evaluated_pattern_cost(const PwEvaluatedPattern *evaluated) {
    return evaluated->cost;
}

double pw_figure_uniform(const PwFigure *figure, PwTime time, uint64_t element) {
    return pw_random_uniform(pw_figure_key(figure, time), element);
}
