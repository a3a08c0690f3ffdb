#include "pattern/assets.h"

/* Each asset is counted by itself, so that a branch of a model shares its parent's. */
struct PwAssets {
    GPtrArray *all;
    GHashTable *by_name;
};

static void clear_asset(void *data) {
    PwAsset *asset = data;
    g_free(asset->name);
    g_free(asset->values);
}

static void release_asset(void *asset) {
    g_atomic_rc_box_release_full(asset, clear_asset);
}

PwAssets *pw_assets_new(void) {
    PwAssets *assets = g_atomic_rc_box_new(PwAssets);
    assets->all = g_ptr_array_new_with_free_func(release_asset);
    assets->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return assets;
}

PwAssets *pw_assets_ref(PwAssets *assets) {
    return g_atomic_rc_box_acquire(assets);
}

static void clear_assets(void *data) {
    PwAssets *assets = data;
    g_hash_table_unref(assets->by_name);
    g_ptr_array_unref(assets->all);
}

void pw_assets_unref(PwAssets *assets) {
    if (assets)
        g_atomic_rc_box_release_full(assets, clear_assets);
}

static const PwAsset *keep(PwAssets *assets, PwAsset *asset) {
    g_ptr_array_add(assets->all, asset);
    g_hash_table_insert(assets->by_name, asset->name, asset);
    return asset;
}

const PwAsset *pw_assets_add(PwAssets *assets, PwAsset asset) {
    return keep(assets, g_atomic_rc_box_dup(sizeof asset, &asset));
}

void pw_assets_share(PwAssets *assets, const PwAsset *asset) {
    keep(assets, g_atomic_rc_box_acquire((PwAsset *)asset));
}

const PwAsset *pw_assets_find(const PwAssets *assets, const char *name) {
    return g_hash_table_lookup(assets->by_name, name);
}

size_t pw_assets_count(const PwAssets *assets) {
    return assets->all->len;
}

const PwAsset *pw_assets_get(const PwAssets *assets, size_t index) {
    return assets->all->pdata[index];
}
