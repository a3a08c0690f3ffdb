/* The time that memory alone takes of a run.
 *
 *     floor MODEL ITERATIONS PERIOD [NAME=VALUE]...
 *
 * notes which weights the responses and the learning of every tenth iteration need, and then times
 * just loading them: no listing, arithmetic or stores, and no convolutions, sheets or patterns. It
 * prints the ms an iteration for two layouts. One has the weights as they lie. In the other, each
 * response after the first to the same weights finds the wanted units' weights end to end, at no
 * cost. PERIOD is the model's time for an iteration.
 */
#include "engine/internal.h"
#include "loads.h"
#include "model/model.h"

#include <stdio.h>

enum { AS_THEY_LIE, END_TO_END, LAYOUTS };
enum { NOTED_EVERY = 10 };

/* A kernel's functions carry no pointer of the caller's. */
static struct {
    PwKernel kernel;
    GArray *lists[LAYOUTS]; /* of lines, counted from `base` */
    const char *base;
    PwPages spare;
    GHashTable *answered; /* the weights that have responded since any learnt */
    double seconds[LAYOUTS];
    bool on;
} notes;

static void note_line(int layout, const void *line) {
    uintptr_t number = ((uintptr_t)line - (uintptr_t)notes.base) / LINE_BYTES;
    g_assert(number <= UINT32_MAX);
    g_array_append_vals(notes.lists[layout], &(uint32_t){(uint32_t)number}, 1);
}

/* Returns how many lines the tile's active sources have. */
static size_t note_tile(int layout, const PwTile *tile, const float *lines,
                        const PwActivity *source) {
    const size_t before = notes.lists[layout]->len;
    for (int strip = 0; strip < tile->outline->n_strips; strip++) {
        PwActiveRun run = pw_strip_active(tile, strip, source);
        for (uint32_t i = run.first; i < run.end; i++)
            note_line(layout, lines + (size_t)(run.base + (uint32_t)source->cols[i]) * PW_LANES);
    }
    return notes.lists[layout]->len - before;
}

static void note_response(const PwLayout *layout, const void *weights, const PwResponseWork *work) {
    const bool first = g_hash_table_add(notes.answered, (void *)weights);
    if (!notes.on)
        return;
    pw_kernel_ensure_listed(&notes.kernel, work->source);
    size_t bytes = 0;
    for (const PwTile *tile = layout->tiles; tile < layout->tiles + layout->n_tiles; tile++) {
        const float *lines = (const float *)weights + (size_t)tile->line * PW_LANES;
        const size_t wanted = pw_count_lanes(pw_tile_marks(tile, work->wanted));
        if (wanted)
            bytes += note_tile(AS_THEY_LIE, tile, lines, work->source) * wanted * sizeof(float);
        if (wanted && (first || layout->uniform))
            note_tile(END_TO_END, tile, lines, work->source);
    }
    for (size_t done = 0; !first && !layout->uniform && done < MIN(bytes, notes.spare.bytes);
         done += LINE_BYTES)
        note_line(END_TO_END, (char *)notes.spare.start + done);
}

static void dot(const PwLayout *layout, const void *weights, const PwResponseWork *work,
                const PwWorker *worker) {
    note_response(layout, weights, work);
    notes.kernel.dot(layout, weights, work, worker);
}

static void dot_pair(const PwLayout *layout, const void *weights, const PwResponseWork pair[2],
                     const PwWorker *worker) {
    note_response(layout, weights, &pair[0]);
    notes.kernel.dot_pair(layout, weights, pair, worker);
}

static void add(const PwLayout *layout, void *weights, const PwLearningWork *work,
                const PwWorker *worker) {
    g_hash_table_remove(notes.answered, weights);
    for (uint32_t i = 0; notes.on && i < work->n_tiles; i++) {
        const PwTile *tile = &layout->tiles[work->tiles[i]];
        for (int each = 0; work->updates[work->tiles[i]].added && each < LAYOUTS; each++)
            note_tile(each, tile, (const float *)weights + (size_t)tile->line * PW_LANES,
                      work->source);
    }
    notes.kernel.add(layout, weights, work, worker);
}

static void time_loads(void) {
    for (int layout = 0; layout < LAYOUTS; layout++) {
        GArray *list = notes.lists[layout];
        const size_t count = list->len;
        g_array_set_size(list, list->len + AHEAD);
        const double start = pw_clock();
        load_lines(notes.base, (const uint32_t *)(void *)list->data, count, layout == AS_THEY_LIE);
        notes.seconds[layout] += pw_clock() - start;
        g_array_set_size(list, 0);
    }
}

static bool after_superstep(void *length, PwTime now) {
    const bool on = now / *(const PwTime *)length % NOTED_EVERY == NOTED_EVERY / 2;
    if (notes.on && !on)
        time_loads();
    notes.on = on;
    return false;
}

static bool run(const char *path, int iterations, PwTime length, const char *const *settings,
                GError **error) {
    g_autoptr(PwComm) comm = pw_comm_new_solo();
    g_autoptr(PwModel) model = pw_model_read_file(path, settings, error);
    g_autoptr(PwEngine) engine =
        model ? pw_engine_new(model, comm, &(PwEngineOptions){.threads = 1}, error) : NULL;
    if (!engine)
        return false;
    notes.spare = pw_pages_new(pw_engine_weight_bytes(engine));
    if (!notes.spare.start)
        return pw_fail(error, "out of memory");
    memset(notes.spare.start, 1, notes.spare.bytes);
    /* Mappings lie together, so a line's number can count from well under this one. */
    notes.base = (char *)notes.spare.start - (size_t)(UINT32_MAX / 2) * LINE_BYTES;
    notes.answered = g_hash_table_new(NULL, NULL);
    for (int layout = 0; layout < LAYOUTS; layout++)
        notes.lists[layout] = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    notes.kernel = engine->host.kernel;
    engine->host.kernel.dot = dot;
    engine->host.kernel.dot_pair = notes.kernel.dot_pair ? dot_pair : NULL;
    engine->host.kernel.add = add;
    return pw_engine_run(engine, iterations * length,
                         &(PwObserver){.poll = after_superstep, .data = &length}, error);
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    int iterations = argc > 3 ? (int)g_ascii_strtoll(argv[2], NULL, 10) : 0;
    const PwTime period = argc > 3 ? g_ascii_strtoll(argv[3], NULL, 10) * PW_TIME_UNIT : 0;
    const int noted = iterations / NOTED_EVERY;
    if (noted > 0 && period > 0 &&
        run(argv[1], noted * NOTED_EVERY, period, (const char *const *)argv + 4, &error))
        return printf("%g %g\n", 1e3 * notes.seconds[AS_THEY_LIE] / noted,
                      1e3 * notes.seconds[END_TO_END] / noted) < 0;
    (void)fprintf(stderr, "%s\n",
                  error ? error->message : "usage: floor MODEL ITERATIONS PERIOD [NAME=VALUE]...");
    return 2;
}
