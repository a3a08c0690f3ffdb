#include "io/format.h"

#include "io/inspect.h"
#include "model/model.h"
#include "store/parts.h"
#include <inttypes.h>
#include <string.h>

#define TEXT_PATH "model/text"
#define ASSETS_PATH "model/assets"

void pw_header_clear(PwHeader *header) {
    g_free(header->digest);
    g_free(header->provenance);
    g_free(header->run);
    *header = (PwHeader){0};
}

/* HDF5 has no checksum of its own over a long attribute. */
static char *header_checksum(const PwHeader *header) {
    g_autofree char *all = g_strdup_printf("%" PRId64 "\n%s\n%s\n%s", header->time, header->digest,
                                           header->run, header->provenance);
    return g_strdup_printf("%016" PRIx64, pw_checksum(0, 1, strlen(all), all));
}

void pw_header_write(PwStore *store, const PwHeader *header) {
    g_autofree char *checksum = header_checksum(header);
    pw_store_set_text(store, "", "format", PW_STATE_FORMAT);
    pw_store_set_integer(store, "", "format_version", PW_STATE_VERSION);
    pw_store_set_numbers(store, "", "time", (double[]){pw_time_to_double(header->time)}, 1);
    pw_store_set_text(store, "", "digest", header->digest);
    pw_store_set_text(store, "", "provenance", header->provenance);
    pw_store_set_text(store, "", "run", header->run);
    pw_store_set_text(store, "", "header_checksum", checksum);
}

bool pw_header_present(PwStore *store) {
    g_autofree char *format = pw_store_get_text(store, "", "format", NULL);
    return g_strcmp0(format, PW_STATE_FORMAT) == 0;
}

static bool check_format(PwStore *store, GError **error) {
    const char *path = pw_store_path(store);
    g_autofree char *format = NULL;
    double version = 0;
    if (pw_store_has_attribute(store, "", "format") &&
        !(format = pw_store_get_text(store, "", "format", error)))
        return false;
    if (g_strcmp0(format, PW_STATE_FORMAT) != 0)
        return pw_bad_input(error,
                            "%s is not a Pinwheel state file; --load starts a model from the "
                            "arrays of other HDF5 files",
                            path);
    if (!pw_store_get_numbers(store, "", "format_version", &version, 1, error))
        return false;
    return version == PW_STATE_VERSION ||
           pw_bad_input(error, "%s has format version %.0f, but this Pinwheel reads version %d%s",
                        path, version, PW_STATE_VERSION,
                        version > PW_STATE_VERSION ? "; it needs a newer release" : "");
}

bool pw_header_read(PwStore *store, PwHeader *header, GError **error) {
    g_autofree char *stored = NULL;
    double time = 0;
    if (!check_format(store, error) || !pw_store_get_numbers(store, "", "time", &time, 1, error) ||
        !(header->digest = pw_store_get_text(store, "", "digest", error)) ||
        !(header->provenance = pw_store_get_text(store, "", "provenance", error)) ||
        !(header->run = pw_store_get_text(store, "", "run", error)) ||
        !(stored = pw_store_get_text(store, "", "header_checksum", error)))
        return false;
    g_autofree char *checksum =
        pw_time_from_double(time, &header->time) ? header_checksum(header) : NULL;
    return g_strcmp0(checksum, stored) == 0 ||
           pw_bad_input(error,
                        "%s is damaged or was edited: its attributes do not match their checksum",
                        pw_store_path(store));
}

void pw_stored_model_write(PwStore *store, const PwModel *model, PwTime time) {
    g_autofree char *text = pw_model_document(model);
    g_autofree char *parameters = pw_model_parameters_json(model, time);
    pw_store_write_text(store, TEXT_PATH, text);
    pw_store_write_text(store, PW_PARAMETERS_PATH, parameters);
    const PwAssets *assets = pw_model_assets(model);
    for (size_t i = 0; assets && i < pw_assets_count(assets); i++) {
        const PwAsset *asset = pw_assets_get(assets, i);
        g_autofree char *path = g_strdup_printf(ASSETS_PATH "/%06zu", i);
        PwDims dims = {3, {(size_t)asset->planes, (size_t)asset->rows, (size_t)asset->cols}};
        pw_store_write(store, path, PW_STORE_FLOAT32, dims, asset->values);
        pw_store_set_text(store, path, "name", asset->name);
    }
}

static bool read_asset(PwStore *store, const char *member, PwAssets *assets, GError **error) {
    g_autofree char *path = g_strconcat(ASSETS_PATH "/", member, NULL);
    g_autofree char *name = pw_store_get_text(store, path, "name", error);
    PwDims dims = {0};
    g_autofree float *values =
        name ? pw_store_read(store, path, PW_STORE_FLOAT32, &dims, error) : NULL;
    if (!values)
        return false;
    if (dims.axes != 3 || !pw_dims_count(dims) ||
        MAX(dims.size[0], MAX(dims.size[1], dims.size[2])) > INT_MAX)
        return pw_bad_input(error, "%s: /%s is not [planes, rows, columns]", pw_store_path(store),
                            path);
    pw_assets_add(assets, (PwAsset){.name = g_steal_pointer(&name),
                                    .planes = (int)dims.size[0],
                                    .rows = (int)dims.size[1],
                                    .cols = (int)dims.size[2],
                                    .values = g_steal_pointer(&values)});
    return true;
}

PwModel *pw_stored_model_read(PwStore *store, GError **error) {
    g_autofree char *text = pw_store_read_text(store, TEXT_PATH, error);
    g_autofree char *parameters =
        text ? pw_store_read_text(store, PW_PARAMETERS_PATH, error) : NULL;
    g_auto(GStrv) members = NULL;
    if (!parameters ||
        (pw_store_has(store, ASSETS_PATH) && !(members = pw_store_list(store, ASSETS_PATH, error))))
        return NULL;
    g_autoptr(PwAssets) assets = pw_assets_new();
    for (size_t i = 0; members && members[i]; i++)
        if (!read_asset(store, members[i], assets, error))
            return NULL;
    return pw_model_read_text(text, pw_store_path(store), NULL, assets, error);
}

bool pw_is_state_file(const char *path) {
    return g_str_has_suffix(path, ".h5") || g_str_has_suffix(path, ".hdf5") ||
           pw_store_recognise(path);
}

PwModel *pw_state_file_model(const char *path, GError **error) {
    g_autoptr(PwStore) store = pw_store_open(path, error);
    g_auto(PwHeader) header = {0};
    return store && pw_header_read(store, &header, error) ? pw_stored_model_read(store, error)
                                                          : NULL;
}
