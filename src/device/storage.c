/* Weights on devices. Each holds a shard of the tiles, and all work on a job at once. */
#include "device/shard.h"

typedef struct {
    PwWeightStorage base;
    const PwKernel *kernel; /* the host's */
    PwDevices *devices;
    PwShard *shards; /* one for each device */
    GAsyncQueue *done;
    bool busy;
} DeviceStorage;

static void finish(PwWeightStorage *base) {
    DeviceStorage *storage = (DeviceStorage *)base;
    for (int i = 0; storage->busy && i < storage->devices->count; i++)
        base->lines_read += ((PwShard *)pw_await(storage->done))->lines_read;
    storage->busy = false;
}

static void start(DeviceStorage *storage, const PwResponseWork *respond,
                  const PwLearningWork *learn) {
    /* A clone's job may be under way. */
    finish(&storage->base);
    pw_kernel_ensure_listed(storage->kernel, respond ? respond->source : learn->source);
    for (int i = 0; i < storage->devices->count; i++) {
        PwShard *shard = &storage->shards[i];
        shard->task = (PwTask){respond ? pw_shard_respond : pw_shard_learn, storage->done};
        shard->respond = respond;
        shard->learn = learn;
        shard->lines_read = shard->n_listed = 0;
        g_async_queue_push(shard->device->tasks, shard);
    }
    storage->busy = true;
}

static void start_respond(PwWeightStorage *base, const PwResponseWork *work) {
    DeviceStorage *storage = (DeviceStorage *)base;
    if (!work->keep)
        memset(work->out, 0, base->layout->n_units * sizeof *work->out);
    start(storage, work, NULL);
}

static void start_learn(PwWeightStorage *base, const PwLearningWork *work) {
    start((DeviceStorage *)base, NULL, work);
}

static bool check(const PwWeightStorage *base, GError **error) {
    return pw_devices_check(((const DeviceStorage *)base)->devices, error);
}

/* Every device has all the lines of a uniform layout, in the layout's own order. */
static PwLine *lines_in(const PwShard *shard, const PwTile *tile) {
    uint32_t place =
        pw_index_in_shard((uint32_t)(tile - shard->layout->tiles), shard->device->all->count);
    return shard->held.lines + (shard->layout->uniform ? tile->line : shard->tiles[place].line);
}

static const PwShard *holder(const DeviceStorage *storage, const PwTile *tile) {
    uint32_t index = (uint32_t)(tile - storage->base.layout->tiles);
    return &storage->shards[pw_shard_of(index, storage->devices->count)];
}

static void read_tile(const PwWeightStorage *base, const PwTile *tile, float *lines) {
    const PwShard *shard = holder((const DeviceStorage *)base, tile);
    g_mutex_lock(&shard->device->in_use);
    pw_device_fetch(shard->device, shard->name, lines, lines_in(shard, tile),
                    tile->outline->lines * sizeof(PwLine));
    g_mutex_unlock(&shard->device->in_use);
}

static void write_tile(PwWeightStorage *base, const PwTile *tile, const float *lines) {
    const DeviceStorage *storage = (DeviceStorage *)base;
    for (int i = 0; i < storage->devices->count; i++) {
        const PwShard *shard = &storage->shards[i];
        if (!base->layout->uniform && shard != holder(storage, tile))
            continue;
        g_mutex_lock(&shard->device->in_use);
        pw_device_send(shard->device, shard->name, lines_in(shard, tile), lines,
                       tile->outline->lines * sizeof(PwLine));
        g_mutex_unlock(&shard->device->in_use);
    }
}

static void free_storage(PwWeightStorage *base) {
    DeviceStorage *storage = (DeviceStorage *)base;
    finish(base);
    for (int i = 0; i < storage->devices->count; i++) {
        const PwShard *shard = &storage->shards[i];
        const PwDevice *device = &storage->devices->each[i];
        pw_device_release(device, shard->held.lines);
        pw_device_release(device, (void *)shard->held.tiles);
        pw_device_release(device, (void *)shard->held.strips);
        pw_device_release(device, (void *)shard->held.lanes);
        g_free(shard->members);
        g_free(shard->tiles);
        g_free(shard->listed);
    }
    g_async_queue_unref(storage->done);
    pw_layout_unref(base->layout);
    g_free(storage->shards);
    g_free(storage);
}

static const PwWeightStorageOps device_ops = {.start_respond = start_respond,
                                              .start_learn = start_learn,
                                              .finish = finish,
                                              .read = read_tile,
                                              .write = write_tile,
                                              .check = check,
                                              .free = free_storage};

/* ---- Making one ---- */

/* The lengths of a shard's arrays on its device. None is more than the layout's own. */
typedef struct {
    size_t lines, strips, lanes;
} Lengths;

static uint32_t outline_cols(const PwOutline *outline) {
    int cols = 0;
    for (int row = 0; row < outline->rows; row++)
        cols = MAX(cols, outline->strips[row].col + outline->strips[row].count);
    return (uint32_t)cols;
}

/* Tiles with one outline share its strips and lanes. */
static Lengths lay_out(PwShard *shard, int index, int shards) {
    const PwLayout *layout = shard->layout;
    g_autoptr(GHashTable) first_with = g_hash_table_new(NULL, NULL);
    Lengths lengths = {.lines = layout->uniform ? layout->lines : 0};
    for (uint32_t i = 0; i < layout->n_tiles; i++) {
        if (pw_shard_of(i, shards) != index)
            continue;
        const PwTile *tile = &layout->tiles[i];
        const PwOutline *outline = tile->outline;
        const PwTargetTile *first = g_hash_table_lookup(first_with, outline);
        PwTargetTile *own = &shard->tiles[shard->count];
        shard->members[shard->count++] = i;
        if (first) {
            *own = *first;
        } else {
            *own = (PwTargetTile){.rows = (uint32_t)outline->rows,
                                  .cols = outline_cols(outline),
                                  .strip = (uint32_t)lengths.strips,
                                  .lanes = (uint32_t)lengths.lanes};
            lengths.strips += own->rows;
            lengths.lanes += outline->lines;
            g_hash_table_insert(first_with, (void *)outline, own);
        }
        own->origin = tile->origin;
        own->line = layout->uniform ? tile->line : (uint32_t)lengths.lines;
        lengths.lines += layout->uniform ? 0 : outline->lines;
    }
    return lengths;
}

static void *upload(const PwShard *shard, const void *here, size_t bytes, GError **failure) {
    void *there = pw_device_allocate(shard->device, bytes, failure);
    if (there)
        pw_device_send(shard->device, shard->name, there, here, bytes);
    return there;
}

static void upload_outlines(PwShard *shard, Lengths lengths, GError **failure) {
    g_autofree PwStrip *strips = PW_NEW(PwStrip, lengths.strips, failure);
    g_autofree uint16_t *lanes = PW_NEW(uint16_t, lengths.lanes, failure);
    if (!strips || !lanes)
        return;
    for (uint32_t i = 0; i < shard->count; i++) {
        const PwOutline *outline = shard->layout->tiles[shard->members[i]].outline;
        memcpy(strips + shard->tiles[i].strip, outline->strips,
               (size_t)outline->rows * sizeof *strips);
        memcpy(lanes + shard->tiles[i].lanes, outline->lanes, outline->lines * sizeof *lanes);
    }
    shard->held.tiles = upload(shard, shard->tiles, shard->count * sizeof *shard->tiles, failure);
    shard->held.strips = upload(shard, strips, lengths.strips * sizeof *strips, failure);
    shard->held.lanes = upload(shard, lanes, lengths.lanes * sizeof *lanes, failure);
}

static void build_shard(PwShard *shard, int index, int shards, GError **failure) {
    size_t room = shard->layout->n_tiles / (size_t)shards + PW_CHUNK;
    shard->members = PW_NEW(uint32_t, room, failure);
    shard->listed = PW_NEW(uint32_t, room, failure);
    shard->tiles = PW_NEW(PwTargetTile, room, failure);
    if (*failure)
        return;
    PwDevice *device = shard->device;
    Lengths lengths = lay_out(shard, index, shards);
    g_mutex_lock(&device->in_use);
    shard->held.lines = pw_device_allocate(device, lengths.lines * sizeof(PwLine), failure);
    if (shard->held.lines)
        device->target->clear(device->target, device->number, shard->held.lines, lengths.lines);
    upload_outlines(shard, lengths, failure);
    g_mutex_unlock(&device->in_use);
}

static PwWeightStorage *new_storage(const PwBackend *backend, PwLayout *layout, const char *name,
                                    GError **error) {
    PwDevices *devices = backend->data;
    DeviceStorage *storage = g_new(DeviceStorage, 1);
    *storage =
        (DeviceStorage){.base = {.ops = &device_ops, .layout = pw_layout_ref(layout), .users = 1},
                        .kernel = &backend->kernel,
                        .devices = devices,
                        .shards = g_new0(PwShard, devices->count),
                        .done = g_async_queue_new()};
    GError *failure = NULL;
    for (int i = 0; i < devices->count && !failure; i++) {
        storage->shards[i] = (PwShard){.device = &devices->each[i], .layout = layout, .name = name};
        build_shard(&storage->shards[i], i, devices->count, &failure);
    }
    if (!failure && pw_devices_check(devices, &failure))
        return &storage->base;
    g_propagate_error(error, failure);
    free_storage(&storage->base);
    return NULL;
}

PwBackend pw_device_backend(PwDevices *devices, const PwBackend *host) {
    PwBackend backend = *host;
    backend.new_storage = new_storage;
    backend.asynchronous = true;
    backend.data = devices;
    return backend;
}
