#include "kernel/activity.h"

PwActivity *pw_activity_new(PwRect window, GError **error) {
    GError *failure = NULL;
    size_t room = pw_rect_cells(window) + PW_OVERRUN;
    PwActivity *activity = g_new(PwActivity, 1);
    *activity = (PwActivity){.window = window, .indexed = true, .words = window.cols / 64 + 1};
    activity->dense = PW_NEW(float, room, &failure);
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
    g_free(activity->dense);
    g_free(activity->cols);
    g_free(activity->values);
    g_free(activity->index);
    g_free(activity);
}
