/* Frames that the caller gives an input sheet in place of its pattern. */
#include "api/api.h"

#include <string.h>

typedef struct {
    PwEngine *engine;
    int sheet;
    bool from_file; /* the job feeds the sheet */
    GQueue frames;  /* of float arrays over this rank's units */
} Queue;

static void queue_free(void *data) {
    Queue *queue = data;
    g_queue_clear_full(&queue->frames, g_free);
    g_free(queue);
}

static Queue *queue_of(PwSimulation *sim, const char *name, GError **error) {
    const PwModel *model = pw_simulation_model(sim);
    int sheet = pw_sheet_lookup(model, name, error);
    if (sheet < 0)
        return NULL;
    if (!model->sheets[sheet].input) {
        pw_bad_input(error, "%s is not an input sheet", name);
        return NULL;
    }
    if (!sim->queues)
        sim->queues = g_ptr_array_new_with_free_func(queue_free);
    while (sim->queues->len <= (guint)sheet) {
        Queue empty = {.engine = pw_simulation_engine(sim), .sheet = (int)sim->queues->len};
        g_ptr_array_add(sim->queues, g_memdup2(&empty, sizeof empty));
    }
    return sim->queues->pdata[sheet];
}

static bool present(void *data, PwTime now, const PwRegion *units, float *out, GError **error) {
    Queue *queue = data;
    g_autofree float *frame = g_queue_pop_head(&queue->frames);
    if (!frame) {
        const PwPattern *own = pw_engine_model(queue->engine)->sheets[queue->sheet].input;
        return pw_engine_render(queue->engine, queue->sheet, own, NULL, now, out, error);
    }
    if (units->count > 0)
        memcpy(out, frame, pw_region_cells(units) * sizeof *out);
    return true;
}

static bool check_frame(const Queue *queue, const float *frame, int rows, int cols,
                        GError **error) {
    const PwSheetSpec *sheet = &pw_engine_model(queue->engine)->sheets[queue->sheet];
    if (queue->from_file)
        return pw_bad_input(error, "%s is showing the frames of a file", sheet->name);
    if (rows != sheet->frame.rows || cols != sheet->frame.cols)
        return pw_bad_input(error, "%s has %d rows and %d columns, but the frame has %d and %d",
                            sheet->name, sheet->frame.rows, sheet->frame.cols, rows, cols);
    for (int i = 0; i < rows * cols; i++)
        if (!isfinite(frame[i]))
            return pw_bad_input(error, "the frame for %s is not finite in row %d, column %d",
                                sheet->name, i / cols, i % cols);
    return true;
}

static float *own_part(const Queue *queue, const float *frame, int rows, int cols, GError **error) {
    if (!check_frame(queue, frame, rows, cols, error))
        return NULL;
    const PwRegion *units = pw_engine_units(queue->engine, queue->sheet);
    float *part = PW_NEW(float, pw_region_cells(units), error);
    if (part)
        pw_region_write(units, part, (PwRect){0, 0, rows, cols}, frame, sizeof *frame);
    return part;
}

bool pw_simulation_push(PwSimulation *sim, const char *sheet, const float *frame, int rows,
                        int cols, GError **error) {
    GError *failure = NULL;
    Queue *queue = queue_of(sim, sheet, &failure);
    g_autofree float *part = queue ? own_part(queue, frame, rows, cols, &failure) : NULL;
    if (!pw_comm_agree(sim->comm, failure, error) || !queue)
        return false;
    g_queue_push_tail(&queue->frames, g_steal_pointer(&part));
    pw_engine_set_feed(queue->engine, queue->sheet, (PwFeed){present, queue});
    return true;
}

bool pw_simulation_input(PwSimulation *sim, const char *sheet, const char *frames, GError **error) {
    Queue *queue = queue_of(sim, sheet, error);
    if (!queue)
        return false;
    if (!g_queue_is_empty(&queue->frames))
        return pw_bad_input(error, "%s still has pushed frames to show", sheet);
    if (!pw_job_input(sim->job, sheet, frames, error))
        return false;
    queue->from_file = true;
    return true;
}
