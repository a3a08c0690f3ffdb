/* A place for the weights of one layout, and the means to work on them there: this process's
 * memory, or a device's. Everything else about a projection is the same for both. */
#ifndef PW_KERNEL_STORE_H
#define PW_KERNEL_STORE_H

#include "kernel/kernel.h"

typedef struct PwStore PwStore;

typedef struct {
    /* One job is under way at a time. Whatever it points to stays until `finish`, which returns
     * when its results are in place. */
    void (*start_respond)(PwStore *store, const PwRespondJob *job);
    void (*start_learn)(PwStore *store, const PwLearnJob *job);
    void (*finish)(PwStore *store);
    /* All of one tile's lines. Several threads may call these at once, for different tiles. */
    void (*read)(const PwStore *store, const PwTile *tile, float *lines);
    void (*write)(PwStore *store, const PwTile *tile, const float *lines);
    /* Tells a store with a uniform layout the one field, [2 half + 1] squared, that its lines
     * repeat. May be NULL. */
    bool (*set_field)(PwStore *store, const float *field, const PwFootprint *footprint,
                      GError **error);
    /* Fails once anything that was asked of it has, as a device's copies can. May be NULL. */
    bool (*check)(const PwStore *store, GError **error);
    void (*free)(PwStore *store);
} PwStoreOps;

struct PwStore {
    const PwStoreOps *ops;
    PwLayout *layout;    /* the store holds a reference */
    uint64_t lines_read; /* by all jobs so far */
    int users;           /* projections that share it; the last one frees it */
};

static inline bool pw_store_is_sound(const PwStore *store, GError **error) {
    return !store->ops->check || store->ops->check(store, error);
}

/* Where a projection makes its stores, all weights 0. It must outlive them. */
typedef struct PwHome {
    PwStore *(*new_store)(const struct PwHome *home, PwLayout *layout, const char *name,
                          GError **error);
    PwKernel kernel; /* for whatever is done on the host */
    int threads;
    uint32_t least_lines_to_pack;
    bool asynchronous; /* a job that has been started goes on by itself */
    void *data;
} PwHome;

PwHome pw_host_home(const PwKernel *kernel, int threads);

#endif
