#include "kernel/activity.h"

PwActivity *pw_activity_new(PwRect window, GError **error) {
    return pw_activity_new_holding(window, &(PwRegion){0}, error);
}

PwActivity *pw_activity_new_holding(PwRect window, const PwRegion *held, GError **error) {
    GError *failure = NULL;
    size_t room = pw_rect_cells(window) + PW_OVERRUN;
    PwActivity *activity = g_new(PwActivity, 1);
    *activity = (PwActivity){
        .window = window, .indexed = true, .listed = true, .words = window.cols / 64 + 1};
    pw_region_add(&activity->cells, window);
    pw_region_add_all(&activity->cells, held);
    activity->dense = PW_NEW(float, pw_region_cells(&activity->cells) + PW_OVERRUN, &failure);
    activity->cols = PW_NEW(int32_t, room, &failure);
    activity->values = PW_NEW(float, room, &failure);
    activity->index =
        PW_NEW(PwIndexWord, (size_t)window.rows * (size_t)activity->words + 1, &failure);
    if (!failure)
        return activity;
    g_propagate_error(error, failure);
    pw_activity_free(activity);
    return NULL;
}

void pw_activity_free(PwActivity *activity) {
    if (!activity)
        return;
    pw_region_clear(&activity->cells);
    g_free(activity->dense);
    g_free(activity->cols);
    g_free(activity->values);
    g_free(activity->index);
    g_free(activity);
}

void pw_activity_put(PwActivity *activity, const PwRegion *cells, const float *values) {
    float *part = activity->dense;
    for (int i = 0; i < activity->cells.count; part += pw_rect_cells(activity->cells.rects[i++]))
        pw_region_read(cells, values, activity->cells.rects[i], part, sizeof *part);
}

void pw_activity_get(const PwActivity *activity, const PwRegion *cells, float *values) {
    const float *part = activity->dense;
    for (int i = 0; i < activity->cells.count; part += pw_rect_cells(activity->cells.rects[i++]))
        pw_region_write(cells, values, activity->cells.rects[i], part, sizeof *part);
}
