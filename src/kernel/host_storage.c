/* Weights in this process's memory, worked on by OpenMP threads. */
#include "kernel/storage.h"

#include "core/threads.h"
#include "kernel/sparse_layout.h"

#include <cblas.h>

enum { L2_BYTES = 1 << 20 };
/* In tiles that learn. */
enum { LEARNING_CHUNK = 12 };
/* With fewer lines than this to go through, waking threads costs more than they save. */
static const double LINES_FOR_THREADS = 2000;

typedef struct {
    PwWeightStorage base;
    const PwBackend *backend;
    PwPages weights;
    PwSparseLayout *sparse;     /* or NULL */
    size_t all_lines;           /* counting those of a uniform layout for every tile */
    PwConvolution *convolution; /* or NULL */
    uint32_t *listed_lines;     /* for every thread */
    float *listed_values;
    uint8_t *signs; /* for each tile; see PwWorker */
    PwChunkCounter *counters;
    PwWeightCache *cache; /* made at the second response to the same weights */
    PwActivity *either;   /* made at the first pair of sources: the cells that are active in one */
    gint responded;       /* since the weights changed */
    uint64_t last_lines;  /* that the last response read */
} HostStorage;

/* What every thread is given. */
typedef struct {
    void (*perform)(const HostStorage *storage, const void *work, const PwWorker *worker);
    const HostStorage *storage;
    const void *work;
    PwWeightCache *cache;
    bool in_l2;
    uint32_t chunk;
    PwChunkCounter *counters; /* set by `run` */
} Task;

static uint64_t run_task(const void *data, uint32_t thread, uint32_t threads) {
    const Task *task = data;
    const HostStorage *storage = task->storage;
    const size_t start = thread * pw_list_room(storage->base.layout);
    uint64_t lines_read = 0;
    const PwWorker worker = {.queue = {thread, threads, task->chunk, task->counters},
                             .lines = storage->listed_lines + start,
                             .values = storage->listed_values + start,
                             .lines_read = &lines_read,
                             .cache = task->cache,
                             .signs = storage->signs,
                             .in_l2 = task->in_l2,
                             .fetch = storage->backend->kernel.fetch};
    task->perform(storage, task->work, &worker);
    return lines_read;
}

/* Returns the lines read. */
static uint64_t run(Task task, int threads) {
    /* No stealing while the cache is filled or compacted: each thread has its own part of it. */
    if (threads > 1 && (!task.cache || task.cache->step == PW_CACHE_USE)) {
        task.counters = task.storage->counters;
        for (int i = 0; i < threads; i++)
            atomic_store_explicit(&task.counters[i].taken, 0, memory_order_relaxed);
    }
    return pw_run_on_threads(threads, run_task, &task);
}

static void *lines_of(const HostStorage *storage, const PwTile *tile) {
    return pw_layout_line(storage->base.layout, storage->weights.start, tile->line);
}

/* For the loops that go through stored weights. */
static const PwKernel *kernel_of(const HostStorage *storage) {
    return storage->base.layout->half ? storage->backend->kernel.half : &storage->backend->kernel;
}

/* The lines as they lie in `weights`. */
static const PwLayout *stored_layout(const HostStorage *storage) {
    return storage->sparse ? &storage->sparse->kept : storage->base.layout;
}

static uint64_t lines_held(const PwWeightStorage *base) {
    const PwSparseLayout *sparse = ((const HostStorage *)base)->sparse;
    return sparse ? sparse->lines : base->layout->lines;
}

/* That a response to a source with no silent cell goes through. */
static uint64_t lines_to_read(const HostStorage *storage) {
    return storage->sparse ? storage->sparse->lines : storage->all_lines;
}

static int threads_for(const HostStorage *storage, const PwActivity *source, bool dense) {
    double active = dense ? 1 : source->count / (double)MAX(pw_rect_cells(source->window), 1);
    return active * (double)lines_to_read(storage) < LINES_FOR_THREADS ? 1
                                                                       : storage->backend->threads;
}

static void measure_tile(const HostStorage *storage, const PwTile *tile,
                         const PwResponseWork *work) {
    float scale[PW_LANES], sums[PW_LANES];
    for (int lane = 0; lane < PW_LANES; lane++)
        scale[lane] = pw_lane_is_used(tile, lane) ? work->scale[pw_lane_unit(tile, lane)] : 0;
    kernel_of(storage)->distance(tile, lines_of(storage, tile), work->source, scale, sums);
    for (int lane = 0; lane < PW_LANES; lane++)
        if (pw_lane_is_used(tile, lane))
            work->out[pw_lane_unit(tile, lane)] = sqrtf(sums[lane]);
}

/* A tile that reads every cell of the window is a dense [cells][16] matrix. */
static void multiply_tile(const HostStorage *storage, const PwTile *tile,
                          const PwResponseWork *work) {
    float sums[PW_LANES] = {0};
    cblas_sgemv(CblasRowMajor, CblasTrans, (int)tile->outline->lines, PW_LANES, 1,
                lines_of(storage, tile), PW_LANES, work->source->dense, 1, 0, sums, 1);
    pw_work_write_output(work, tile->place, sums, PW_TILE_SIDE);
}

static void convolve_on_thread(const HostStorage *storage, const void *data,
                               const PwWorker *worker) {
    const PwResponseWork *work = data;
    pw_convolution_take(storage->convolution, work->source, &worker->queue);
    storage->backend->kernel.convolve(storage->base.layout, storage->convolution, work, worker);
}

static bool goes_to_library(const HostStorage *storage, const PwResponseWork *work) {
    return kernel_of(storage)->blas &&
           lines_to_read(storage) ==
               storage->base.layout->n_tiles * pw_rect_cells(work->source->window);
}

static void respond_on_thread(const HostStorage *storage, const void *data,
                              const PwWorker *worker) {
    const PwResponseWork *work = data;
    const PwLayout *layout = stored_layout(storage);
    const PwKernel *kernel = kernel_of(storage);
    if (work->distance || goes_to_library(storage, work)) {
        for (PwWorkCursor cursor = {0};
             pw_work_queue_next(&worker->queue, layout->n_tiles, &cursor);) {
            const uint32_t i = cursor.item;
            const PwTile *tile = &layout->tiles[i];
            if (!pw_work_includes(work, tile->place, PW_TILE_SIDE))
                continue;
            (work->distance ? measure_tile : multiply_tile)(storage, tile, work);
            *worker->lines_read += tile->outline->lines;
        }
    } else {
        kernel->dot(layout, storage->weights.start, work, worker);
    }
}

static PwWeightCache *plan_cache(HostStorage *storage, const PwResponseWork *work) {
    const PwKernel *kernel = kernel_of(storage);
    /* A new cache takes only the memory that the remaining lines need. */
    if (storage->sparse && atomic_exchange(&storage->sparse->shrank, false))
        g_clear_pointer(&storage->cache, pw_weight_cache_free);
    if (storage->cache && !storage->responded)
        pw_weight_cache_discard(storage->cache);
    if (!kernel->caches || kernel->blas || work->distance || work->keep || work->next ||
        storage->base.layout->lines < storage->backend->min_lines_to_cache ||
        storage->base.layout->uniform)
        return NULL;
    if (!storage->cache && storage->responded)
        storage->cache = pw_weight_cache_new(storage->base.layout, work->source);
    if (storage->cache) {
        pw_kernel_ensure_listed(kernel, work->source);
        pw_weight_cache_plan(storage->cache, work->source);
    }
    return storage->cache && storage->cache->step != PW_CACHE_IDLE ? storage->cache : NULL;
}

static void respond_to_pair_on_thread(const HostStorage *storage, const void *pair,
                                      const PwWorker *worker) {
    kernel_of(storage)->dot_pair(stored_layout(storage), storage->weights.start, pair, worker);
}

/* Makes `views` the two sources under one index, of the cells that are active in either. They last
 * until the next call. */
static void merge_sources(const HostStorage *storage, const PwResponseWork *work,
                          PwActivity views[2]) {
    const PwKernel *kernel = kernel_of(storage);
    PwActivity *either = storage->either;
    const float *a = work->source->dense, *b = work->next->dense;
    for (size_t i = 0, cells = pw_rect_cells(either->window); i < cells; i++)
        either->dense[i] = fabsf(a[i]) + fabsf(b[i]);
    kernel->index(either);
    views[0] = views[1] = *either;
    views[0].dense = work->source->dense;
    views[1].dense = work->next->dense;
    views[1].values = either->dense;
    kernel->list(&views[0]);
    kernel->list(&views[1]);
}

/* Returns false if the two sources must be answered one after the other. */
static bool respond_to_pair(HostStorage *storage, const PwResponseWork *work,
                            const PwResponseWork apart[2]) {
    const PwKernel *kernel = kernel_of(storage);
    if (!kernel->dot_pair || kernel->blas || storage->convolution ||
        (!storage->either && !(storage->either = pw_activity_new(work->source->window, NULL))))
        return false;
    PwActivity views[2];
    merge_sources(storage, work, views);
    PwResponseWork pair[2] = {apart[0], apart[1]};
    pair[0].source = &views[0];
    pair[1].source = &views[1];
    const Task task = {
        .perform = respond_to_pair_on_thread,
        .storage = storage,
        .work = pair,
        .cache = plan_cache(storage, work),
        .chunk = pw_layout_chunk_size(storage->base.layout, false, storage->backend->threads)};
    storage->responded = true;
    storage->last_lines = run(task, threads_for(storage, storage->either, false));
    storage->base.lines_read += storage->last_lines;
    return true;
}

static void respond(HostStorage *storage, const PwResponseWork *work) {
    PwWeightStorage *base = &storage->base;
    const int threads = threads_for(storage, work->source, work->distance);
    const bool convolves = storage->convolution && !work->distance &&
                           !goes_to_library(storage, work) &&
                           pw_convolution_fit(storage->convolution, work->source->window, threads);
    /* While a sheet settles, each response reads much the same lines as the last. */
    const bool in_l2 =
        storage->responded &&
        storage->last_lines * pw_line_bytes(base->layout->half) < (uint64_t)threads * L2_BYTES;
    Task task = {.perform = convolves ? convolve_on_thread : respond_on_thread,
                 .storage = storage,
                 .work = work,
                 .cache = plan_cache(storage, work),
                 .in_l2 = in_l2,
                 .chunk = pw_layout_chunk_size(base->layout, convolves, storage->backend->threads)};
    const PwKernel *kernel = kernel_of(storage);
    const bool narrow = convolves && pw_convolution_is_narrow(storage->convolution);
    if (!work->distance && !narrow && !(kernel->reads_dense && pw_activity_is_dense(work->source)))
        pw_kernel_ensure_listed(kernel, work->source);
    /* One thread is quicker clearing all of the output than looking at each unwanted tile's. */
    PwResponseWork cleared = *work;
    if (threads == 1 && work->wanted && !work->keep) {
        memset(work->out, 0, base->layout->n_units * sizeof *work->out);
        cleared.keep = true;
        task.work = &cleared;
    }
    storage->responded = true;
    storage->last_lines = run(task, threads);
    base->lines_read += storage->last_lines;
}

static void start_respond(PwWeightStorage *base, const PwResponseWork *work) {
    HostStorage *storage = (HostStorage *)base;
    PwResponseWork apart[2] = {*work, *work};
    apart[0].next = apart[1].next = NULL;
    apart[1].source = work->next;
    apart[1].out = work->next_out;
    if (work->next && respond_to_pair(storage, work, apart))
        return;
    for (int i = 0; i < 2 && apart[i].source; i++)
        respond(storage, &apart[i]);
}

static void add_on_thread(const HostStorage *storage, const void *work, const PwWorker *worker) {
    kernel_of(storage)->add(stored_layout(storage), storage->weights.start, work, worker);
}

static void rewrite_on_thread(const HostStorage *storage, const void *data,
                              const PwWorker *worker) {
    const PwLearningWork *work = data;
    const PwLayout *layout = stored_layout(storage);
    for (PwWorkCursor cursor = {0}; pw_work_queue_next(&worker->queue, work->n_tiles, &cursor);) {
        const uint32_t i = work->tiles[cursor.item];
        const PwTile *tile = &layout->tiles[i];
        if (!work->updates[i].rewritten)
            continue;
        kernel_of(storage)->rewrite(tile, lines_of(storage, tile), work->source, work->squares,
                                    &work->updates[i]);
        *worker->lines_read += tile->outline->lines;
        if (storage->signs[i] == PW_SIGNS_POSITIVE)
            storage->signs[i] = PW_SIGNS_UNKNOWN;
    }
}

static void start_learn(PwWeightStorage *base, const PwLearningWork *work) {
    HostStorage *storage = (HostStorage *)base;
    storage->responded = false;
    unsigned added = 0, rewritten = 0;
    for (uint32_t i = 0; i < work->n_tiles; i++) {
        added |= work->updates[work->tiles[i]].added;
        rewritten |= work->updates[work->tiles[i]].rewritten;
    }
    Task task = {.storage = storage,
                 .work = work,
                 .chunk = pw_chunk_size(work->n_tiles, LEARNING_CHUNK, storage->backend->threads)};
    if (added) {
        pw_kernel_ensure_listed(kernel_of(storage), work->source);
        task.perform = add_on_thread;
        base->lines_read += run(task, threads_for(storage, work->source, true));
    }
    if (rewritten) {
        task.perform = rewrite_on_thread;
        base->lines_read += run(task, threads_for(storage, work->source, true));
    }
}

/* Starting a job did all of it. */
static void finish(PwWeightStorage *base) {
    (void)base;
}

static void read_tile(const PwWeightStorage *base, const PwTile *tile, float *lines) {
    const HostStorage *storage = (const HostStorage *)base;
    if (storage->sparse)
        pw_sparse_layout_read(storage->sparse, tile, lines);
    else
        pw_layout_load_lines(base->layout, lines, lines_of(storage, tile), tile->outline->lines);
}

static void write_tile(PwWeightStorage *base, const PwTile *tile, const float *lines) {
    HostStorage *storage = (HostStorage *)base;
    g_atomic_int_set(&storage->responded, false);
    storage->signs[tile - base->layout->tiles] = PW_SIGNS_UNKNOWN;
    if (storage->sparse)
        pw_sparse_layout_write(storage->sparse, tile, lines);
    else
        pw_layout_store_lines(base->layout, lines_of(storage, tile), lines, tile->outline->lines);
}

static bool set_field(PwWeightStorage *base, const float *field, const PwFootprint *footprint,
                      GError **error) {
    HostStorage *storage = (HostStorage *)base;
    g_clear_pointer(&storage->convolution, pw_convolution_free);
    if (!base->layout->patches || !storage->backend->kernel.convolve)
        return true;
    storage->convolution =
        pw_convolution_new(field, footprint, storage->backend->kernel.chains, error);
    return storage->convolution != NULL;
}

static void free_storage(PwWeightStorage *base) {
    HostStorage *storage = (HostStorage *)base;
    pw_sparse_layout_free(storage->sparse);
    pw_pages_free(storage->weights);
    pw_weight_cache_free(storage->cache);
    pw_convolution_free(storage->convolution);
    pw_activity_free(storage->either);
    g_free(storage->listed_lines);
    g_free(storage->listed_values);
    g_free(storage->signs);
    g_free(storage->counters);
    pw_layout_unref(base->layout);
    g_free(storage);
}

static const PwWeightStorageOps host_ops = {.start_respond = start_respond,
                                            .start_learn = start_learn,
                                            .finish = finish,
                                            .read = read_tile,
                                            .write = write_tile,
                                            .set_field = set_field,
                                            .lines_held = lines_held,
                                            .free = free_storage};

static bool map_weights(HostStorage *storage, GError **error) {
    const PwLayout *layout = storage->base.layout;
    size_t bytes = layout->lines * pw_line_bytes(layout->half);
    storage->weights = pw_pages_new(bytes);
    if (!storage->weights.start)
        return pw_fail(error, "out of memory: could not allocate %zu bytes of weights", bytes);
    return !layout->sparse ||
           (storage->sparse = pw_sparse_layout_new(layout, storage->weights, error));
}

static PwWeightStorage *new_storage(const PwBackend *backend, PwLayout *layout, const char *name,
                                    GError **error) {
    (void)name;
    HostStorage *storage = g_new0(HostStorage, 1);
    storage->base =
        (PwWeightStorage){.ops = &host_ops, .layout = pw_layout_ref(layout), .users = 1};
    storage->backend = backend;
    storage->counters = g_new0(PwChunkCounter, backend->threads);
    for (uint32_t i = 0; i < layout->n_tiles; i++)
        storage->all_lines += layout->tiles[i].outline->lines;
    size_t room = pw_list_room(layout) * (size_t)backend->threads;
    if (map_weights(storage, error) && (storage->signs = PW_NEW(uint8_t, layout->n_tiles, error)) &&
        (storage->listed_lines = PW_NEW(uint32_t, room, error)) &&
        (storage->listed_values = PW_NEW(float, room, error)))
        return &storage->base;
    free_storage(&storage->base);
    return NULL;
}

PwBackend pw_host_backend(const PwKernel *kernel, int threads) {
    return (PwBackend){.new_storage = new_storage,
                       .kernel = *kernel,
                       .threads = threads,
                       .min_lines_to_cache = PW_MIN_LINES_TO_CACHE};
}
