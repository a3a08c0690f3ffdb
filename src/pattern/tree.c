#include "pattern/evaluated.h"

#include "pattern/classes.h"
#include "pattern/copies.h"

void pw_copies_clear(PwCopies *copies) {
    pw_expr_free(copies->count);
    pw_expr_free(copies->min_separation);
    pw_expr_free(copies->seed);
}

void pw_named_draw_free(PwNamedDraw *draw) {
    for (size_t i = 0; i < draw->n_values; i++)
        pw_expr_free(draw->values[i]);
    pw_copies_clear(&draw->copies);
    g_free(draw->values);
    g_free(draw->names);
    g_free(draw->name);
    g_free(draw);
}

void pw_pattern_free(PwPattern *pattern) {
    if (!pattern)
        return;
    pw_component_clear(&pattern->function);
    pw_formula_free(pattern->formula);
    pw_component_clear(&pattern->pose);
    pw_copies_clear(&pattern->copies);
    pw_expr_free(pattern->when);
    pw_expr_free(pattern->index);
    g_clear_pointer(&pattern->assets, g_ptr_array_unref);
    g_clear_pointer(&pattern->parts, g_ptr_array_unref);
    g_clear_pointer(&pattern->reads, g_ptr_array_unref);
    g_free(pattern->where);
    g_free(pattern);
}

bool pw_pattern_any_expr(const PwPattern *pattern, bool (*test)(const PwExpr *, const void *),
                         const void *data) {
    const PwExpr *single[] = {
        pattern->copies.count, pattern->copies.min_separation,
        pattern->copies.seed,  pattern->when,
        pattern->index,        pattern->formula ? pattern->formula->result : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(single); i++)
        if (single[i] && test(single[i], data))
            return true;
    for (int i = 0; i < PW_MAX_PARAMETERS; i++)
        if ((pattern->pose.values[i] && test(pattern->pose.values[i], data)) ||
            (pattern->function.values[i] && test(pattern->function.values[i], data)))
            return true;
    return false;
}

static bool anywhere(const PwPattern *pattern, bool (*test)(const PwPattern *)) {
    for (guint i = 0; pattern->parts && i < pattern->parts->len; i++)
        if (anywhere(pattern->parts->pdata[i], test))
            return true;
    return test(pattern);
}

static bool expr_draws(const PwExpr *expr, const void *data G_GNUC_UNUSED) {
    return pw_expr_is_random(expr);
}

static bool expr_is_timed(const PwExpr *expr, const void *data G_GNUC_UNUSED) {
    return pw_expr_uses(expr, g_quark_from_static_string("t"));
}

static bool draws(const PwPattern *pattern) {
    const PwPatternClass *type = pw_pattern_class(pattern);
    return type->random || (type == &pw_select_pattern && !pattern->index) ||
           pw_pattern_any_expr(pattern, expr_draws, NULL);
}

static bool needs_canvas(const PwPattern *pattern) {
    const PwPatternClass *type = pw_pattern_class(pattern);
    return draws(pattern) || type->noisy || type->fill || pattern->norm;
}

static bool holds(const PwPattern *pattern) {
    return pattern->hold || pattern->each || pattern->reads;
}

static bool varies(const PwPattern *pattern) {
    const PwPatternClass *type = pw_pattern_class(pattern);
    return draws(pattern) || type->noisy || type->timed || holds(pattern) ||
           pw_pattern_any_expr(pattern, expr_is_timed, NULL);
}

bool pw_pattern_is_random(const PwPattern *pattern) {
    return anywhere(pattern, draws);
}

bool pw_pattern_is_pointwise(const PwPattern *pattern) {
    return !anywhere(pattern, needs_canvas);
}

bool pw_pattern_varies(const PwPattern *pattern) {
    return anywhere(pattern, varies);
}

bool pw_pattern_may_repeat(const PwPattern *pattern) {
    return anywhere(pattern, holds) || !pw_pattern_varies(pattern);
}

static bool expr_ages(const PwExpr *expr, const void *data) {
    return expr_is_timed(expr, data) || pw_expr_uses(expr, g_quark_from_static_string("age"));
}

/* `held` says that a pattern round it keeps its draws. */
static PwTime held_until(const PwPattern *pattern, PwTime time, bool held) {
    const PwPatternClass *type = pw_pattern_class(pattern);
    held |= pattern->hold != 0;
    if (!pw_pattern_is_built_in(type) || type->timed || pattern->formula || pattern->each ||
        pattern->reads || pw_pattern_any_expr(pattern, expr_ages, NULL) ||
        (!held && (draws(pattern) || type->noisy)))
        return time;
    PwTime until =
        pattern->hold ? pw_held_since(time, pattern->hold) + pattern->hold : PW_TIME_NEVER;
    for (guint i = 0; pattern->parts && i < pattern->parts->len; i++) {
        const PwTime part = held_until(pattern->parts->pdata[i], time, held);
        until = MIN(until, part);
    }
    return until;
}

PwTime pw_pattern_held_until(const PwPattern *pattern, PwTime time) {
    return held_until(pattern, time, false);
}
