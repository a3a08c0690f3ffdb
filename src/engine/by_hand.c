#include "engine/by_hand.h"

#include "engine/internal.h"

static bool begin(PwEngine *engine, PwTime now, GError **error) {
    engine->now = now;
    pw_engine_set_t(engine, now);
    return pw_engine_check_usable(engine, error);
}

static void put_in_flight(PwEngine *engine, int projection, const float *source) {
    const int from = pw_connection_spec(engine, projection)->from;
    PwActivity *matrix = pw_sheet_instance_unused_matrix(engine, from);
    pw_region_write(&matrix->cells, matrix->dense,
                    pw_frame_rect(&engine->model->sheets[from].frame), source, sizeof *source);
    for (size_t i = 0, count = pw_region_cells(&matrix->cells); i < count; i++)
        matrix->dense[i] = pw_flush(matrix->dense[i]);
    engine->host.kernel.index(matrix);
    pw_connection_send(engine, projection, matrix);
    engine->connections[projection].delays.sorted = false;
}

static PwSheet *set_activity(PwEngine *engine, int index, const float *activity) {
    PwSheet *sheet = engine->sheets[index].sheet;
    pw_region_write(&sheet->units, sheet->activity, pw_frame_rect(&sheet->frame), activity,
                    sizeof *activity);
    return sheet;
}

bool pw_by_hand_start_response(PwEngine *engine, int projection, const float *source, PwTime now,
                               GError **error) {
    if (!begin(engine, now, error))
        return false;
    pw_sheet_instance_update_mask(engine, pw_connection_spec(engine, projection)->to);
    put_in_flight(engine, projection, source);
    pw_response_forget(engine, projection);
    pw_twins_forget(engine);
    pw_response_deliver(engine, projection);
    pw_response_start(engine, projection, NULL);
    return true;
}

bool pw_by_hand_finish_response(PwEngine *engine, int projection, float *activity, GError **error) {
    pw_response_finish(engine, projection);
    pw_engine_gather(engine, pw_connection_spec(engine, projection)->to,
                     engine->connections[projection].activity, sizeof *activity, activity);
    return pw_engine_agree(engine, error);
}

bool pw_by_hand_start_learning(PwEngine *engine, int projection, const float *source,
                               const float *activity, PwTime now, GError **error) {
    if (!begin(engine, now, error))
        return false;
    if (source) {
        put_in_flight(engine, projection, source);
        pw_connection_receive(engine, projection);
    }
    PwSheet *dest = set_activity(engine, pw_connection_spec(engine, projection)->to, activity);
    for (size_t i = 0; i < dest->count; i++)
        dest->activity[i] = pw_flush(dest->activity[i]);
    pw_connection_start_learn(engine, projection);
    return true;
}

bool pw_by_hand_finish_learning(PwEngine *engine, int projection, GError **error) {
    pw_connection_finish_learn(engine, projection);
    pw_engine_normalise_and_rewire(engine, pw_connection_spec(engine, projection)->to);
    return pw_engine_agree(engine, error);
}

static void activate_with(PwEngine *engine, int index, const float *input) {
    PwSheet *sheet = set_activity(engine, index, input);
    const bool finite = pw_sheet_activate(sheet, NULL, 0, sheet->n_transfers);
    GError *error = NULL;
    if (pw_sheet_check_formulas(sheet, &error) && !finite)
        pw_fail(&error, "an activity is not finite");
    if (error)
        pw_engine_record_error(engine, error, "sheet", engine->sheets[index].name);
}

bool pw_by_hand_activate(PwEngine *engine, int sheet, const float *input, PwTime now,
                         float *activity, GError **error) {
    if (!begin(engine, now, error))
        return false;
    PwSheet *own = engine->sheets[sheet].sheet;
    pw_sheet_instance_update_mask(engine, sheet);
    pw_sheet_instance_prepare(engine, sheet);
    if (input)
        activate_with(engine, sheet, input);
    else
        pw_sheet_instance_activate(engine, sheet);
    pw_engine_gather(engine, sheet, own->activity, sizeof *activity, activity);
    return pw_engine_agree(engine, error);
}
