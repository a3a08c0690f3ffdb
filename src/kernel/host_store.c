/* Weights in this process's memory, worked on by OpenMP threads. */
#include "kernel/store.h"

#include "core/threads.h"

#include <cblas.h>

enum { LINE_BYTES = PW_LANES * sizeof(float), LINES_IN_L2 = (1 << 20) / LINE_BYTES };
/* In tiles that learn. */
enum { LEARNING_TURN = 12 };
/* With fewer lines than this to go through, waking threads costs more than they save. */
static const double LINES_FOR_THREADS = 2000;

typedef struct {
    PwStore base;
    const PwHome *home;
    PwPages weights;
    size_t all_lines;           /* counting those of a uniform layout for every tile */
    PwConvolution *convolution; /* or NULL */
    uint32_t *listed_lines;     /* for every thread */
    float *listed_values;
    PwTurns *turns;
    PwPack *pack;        /* made at the second response to the same weights */
    gint responded;      /* since the weights changed */
    uint64_t last_lines; /* that the last response read */
} HostStore;

/* What every thread is given. */
typedef struct {
    void (*work)(const HostStore *store, const void *job, const PwWorker *worker);
    const HostStore *store;
    const void *job;
    PwPack *pack;
    bool cached;
    uint32_t turn;
    PwTurns *turns; /* set by `run` */
} Task;

static uint64_t run_task(const void *data, uint32_t thread, uint32_t threads) {
    const Task *task = data;
    const HostStore *store = task->store;
    const size_t start = thread * pw_list_room(store->base.layout);
    uint64_t lines_read = 0;
    const PwWorker worker = {.seat = {thread, threads, task->turn, task->turns},
                             .lines = store->listed_lines + start,
                             .values = store->listed_values + start,
                             .lines_read = &lines_read,
                             .pack = task->pack,
                             .cached = task->cached,
                             .fetch = store->home->kernel.fetch};
    task->work(store, task->job, &worker);
    return lines_read;
}

/* Returns the lines read. */
static uint64_t run(Task task, int threads) {
    /* A thread thins its own part of a pack, in the order in which it filled it. */
    if (threads > 1 && (!task.pack || task.pack->step == PW_PACK_USE)) {
        task.turns = task.store->turns;
        for (int i = 0; i < threads; i++)
            atomic_store_explicit(&task.turns[i].taken, 0, memory_order_relaxed);
    }
    return pw_share_out(threads, run_task, &task);
}

static float *lines_of(const HostStore *store, const PwTile *tile) {
    return (float *)store->weights.start + (size_t)tile->line * PW_LANES;
}

static int threads_for(const HostStore *store, const PwActivity *source, bool dense) {
    double active = dense ? 1 : source->count / (double)MAX(pw_rect_cells(source->window), 1);
    return active * (double)store->all_lines < LINES_FOR_THREADS ? 1 : store->home->threads;
}

static void measure_tile(const HostStore *store, const PwTile *tile, const PwRespondJob *job) {
    float scale[PW_LANES], sums[PW_LANES];
    for (int lane = 0; lane < PW_LANES; lane++)
        scale[lane] = pw_lane_is_used(tile, lane) ? job->scale[pw_lane_unit(tile, lane)] : 0;
    store->home->kernel.distance(tile, lines_of(store, tile), job->source, scale, sums);
    for (int lane = 0; lane < PW_LANES; lane++)
        if (pw_lane_is_used(tile, lane))
            job->out[pw_lane_unit(tile, lane)] = sqrtf(sums[lane]);
}

/* A tile that reads every cell of the window is a dense [cells][16] matrix. */
static void multiply_tile(const HostStore *store, const PwTile *tile, const PwRespondJob *job) {
    float sums[PW_LANES] = {0};
    cblas_sgemv(CblasRowMajor, CblasTrans, (int)tile->outline->lines, PW_LANES, 1,
                lines_of(store, tile), PW_LANES, job->source->dense, 1, 0, sums, 1);
    pw_job_emit(job, tile->place, sums, PW_TILE_SIDE);
}

static void convolve_share(const HostStore *store, const void *data, const PwWorker *worker) {
    const PwRespondJob *job = data;
    pw_convolution_take(store->convolution, job->source, &worker->seat);
    store->home->kernel.convolve(store->base.layout, store->convolution, job, worker);
}

static bool goes_to_library(const HostStore *store, const PwRespondJob *job) {
    return store->home->kernel.blas &&
           store->all_lines == store->base.layout->n_tiles * pw_rect_cells(job->source->window);
}

static void respond_share(const HostStore *store, const void *data, const PwWorker *worker) {
    const PwRespondJob *job = data;
    const PwLayout *layout = store->base.layout;
    const PwKernel *kernel = &store->home->kernel;
    if (job->distance || goes_to_library(store, job)) {
        for (PwHand hand = {0}; pw_deal_next(&worker->seat, layout->n_tiles, &hand);) {
            const uint32_t i = hand.item;
            const PwTile *tile = &layout->tiles[i];
            if (!pw_job_takes(job, tile->place, PW_TILE_SIDE))
                continue;
            (job->distance ? measure_tile : multiply_tile)(store, tile, job);
            *worker->lines_read += tile->outline->lines;
        }
    } else {
        kernel->dot(layout, store->weights.start, job, worker);
    }
}

static PwPack *plan_pack(HostStore *store, const PwRespondJob *job) {
    const PwKernel *kernel = &store->home->kernel;
    if (store->pack && !store->responded)
        pw_pack_discard(store->pack);
    if (!kernel->packs || kernel->blas || job->distance || job->keep ||
        store->base.layout->lines < store->home->least_lines_to_pack || store->base.layout->uniform)
        return NULL;
    if (!store->pack && store->responded)
        store->pack = pw_pack_new(store->base.layout, job->source);
    if (store->pack)
        pw_pack_plan(store->pack, job->source);
    return store->pack && store->pack->step != PW_PACK_IDLE ? store->pack : NULL;
}

static void start_respond(PwStore *base, const PwRespondJob *job) {
    HostStore *store = (HostStore *)base;
    const int threads = threads_for(store, job->source, job->distance);
    const bool convolves = store->convolution && !job->distance && !goes_to_library(store, job) &&
                           pw_convolution_fit(store->convolution, job->source->window, threads);
    /* While a sheet settles, each response reads much the same lines as the last. */
    const bool cached = store->responded && store->last_lines < (uint64_t)threads * LINES_IN_L2;
    const Task task = {.work = convolves ? convolve_share : respond_share,
                       .store = store,
                       .job = job,
                       .pack = plan_pack(store, job),
                       .cached = cached,
                       .turn = pw_layout_turn(base->layout, convolves, store->home->threads)};
    store->responded = true;
    store->last_lines = run(task, threads);
    base->lines_read += store->last_lines;
}

static void learn_share(const HostStore *store, const void *data, const PwWorker *worker) {
    const PwLearnJob *job = data;
    const PwLayout *layout = store->base.layout;
    const PwKernel *kernel = &store->home->kernel;
    for (PwHand hand = {0}; pw_deal_next(&worker->seat, job->n_tiles, &hand);) {
        const uint32_t i = job->tiles[hand.item];
        const PwTile *tile = &layout->tiles[i];
        PwUpdate *update = &job->updates[i];
        if (update->added)
            kernel->add(tile, lines_of(store, tile), job->source, update, worker);
        if (update->rewritten) {
            kernel->rewrite(tile, lines_of(store, tile), job->source, job->squares, update);
            *worker->lines_read += tile->outline->lines;
        }
    }
}

static void start_learn(PwStore *base, const PwLearnJob *job) {
    HostStore *store = (HostStore *)base;
    store->responded = false;
    const Task task = {.work = learn_share,
                       .store = store,
                       .job = job,
                       .turn = pw_turn_for(job->n_tiles, LEARNING_TURN, store->home->threads)};
    base->lines_read += run(task, threads_for(store, job->source, true));
}

/* Starting a job did all of it. */
static void finish(PwStore *base) {
    (void)base;
}

static void read_tile(const PwStore *base, const PwTile *tile, float *lines) {
    memcpy(lines, lines_of((const HostStore *)base, tile),
           (size_t)tile->outline->lines * LINE_BYTES);
}

static void write_tile(PwStore *base, const PwTile *tile, const float *lines) {
    g_atomic_int_set(&((HostStore *)base)->responded, false);
    memcpy(lines_of((HostStore *)base, tile), lines, (size_t)tile->outline->lines * LINE_BYTES);
}

static bool set_field(PwStore *base, const float *field, const PwFootprint *footprint,
                      GError **error) {
    HostStore *store = (HostStore *)base;
    g_clear_pointer(&store->convolution, pw_convolution_free);
    if (!base->layout->patches || !store->home->kernel.convolve)
        return true;
    store->convolution = pw_convolution_new(field, footprint, error);
    return store->convolution != NULL;
}

static void free_store(PwStore *base) {
    HostStore *store = (HostStore *)base;
    pw_pages_free(store->weights);
    pw_pack_free(store->pack);
    pw_convolution_free(store->convolution);
    g_free(store->listed_lines);
    g_free(store->listed_values);
    g_free(store->turns);
    pw_layout_unref(base->layout);
    g_free(store);
}

static const PwStoreOps host_ops = {start_respond, start_learn, finish, read_tile,
                                    write_tile,    set_field,   NULL,   free_store};

static bool map_weights(HostStore *store, GError **error) {
    size_t bytes = (size_t)store->base.layout->lines * LINE_BYTES;
    store->weights = pw_pages_new(bytes);
    return store->weights.start ||
           pw_fail(error, "out of memory: could not allocate %zu bytes of weights", bytes);
}

static PwStore *new_store(const PwHome *home, PwLayout *layout, const char *name, GError **error) {
    (void)name;
    HostStore *store = g_new0(HostStore, 1);
    store->base = (PwStore){.ops = &host_ops, .layout = pw_layout_ref(layout), .users = 1};
    store->home = home;
    store->turns = g_new0(PwTurns, home->threads);
    for (uint32_t i = 0; i < layout->n_tiles; i++)
        store->all_lines += layout->tiles[i].outline->lines;
    size_t room = pw_list_room(layout) * (size_t)home->threads;
    if (map_weights(store, error) && (store->listed_lines = PW_NEW(uint32_t, room, error)) &&
        (store->listed_values = PW_NEW(float, room, error)))
        return &store->base;
    free_store(&store->base);
    return NULL;
}

PwHome pw_host_home(const PwKernel *kernel, int threads) {
    return (PwHome){.new_store = new_store,
                    .kernel = *kernel,
                    .threads = threads,
                    .least_lines_to_pack = PW_LEAST_LINES_TO_PACK};
}
