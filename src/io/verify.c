#include "io/verify.h"

#include "store/parts.h"

void pw_verified_clear(PwVerified *file) {
    pw_store_free(file->store);
    g_free(file->object);
    g_strfreev(file->datasets);
    pw_header_clear(&file->header);
}

char *pw_verified_path(const PwVerified *file, const char *dataset) {
    return g_build_path("/", file->object, dataset, NULL);
}

bool pw_verified_shows(const PwVerified *file, const char *dataset) {
    g_autofree char *path = pw_verified_path(file, dataset);
    bool hidden = file->header.digest &&
                  (g_str_has_prefix(dataset, "resume/") || g_str_has_prefix(dataset, "model/"));
    return !hidden && pw_store_holds_numbers(file->store, path);
}

static bool list_datasets(PwVerified *file, GError **error) {
    PwStore *store = file->store;
    if (pw_store_has_attribute(store, "", "header_checksum") || pw_header_present(store))
        if (!pw_header_read(store, &file->header, error))
            return false;
    PwDims dims;
    if (pw_store_is_group(store, file->object) || !pw_store_has(store, file->object))
        file->datasets = pw_store_list_datasets(store, file->object, error);
    else if (pw_store_dims(store, file->object, &dims, error))
        file->datasets = g_strdupv((char *[]){"", NULL});
    return file->datasets != NULL;
}

bool pw_verified_open(PwVerified *file, const char *path, const char *object, PwComm *comm,
                      GError **error) {
    GError *failure = NULL;
    file->object = g_strdup(object);
    file->store = pw_store_open(path, &failure);
    if (file->store)
        list_datasets(file, &failure);
    bool ok = pw_comm_agree(comm, failure, error);
    for (size_t i = 0; ok && file->datasets && file->datasets[i]; i++) {
        g_autofree char *dataset = pw_verified_path(file, file->datasets[i]);
        ok = pw_store_verify(file->store, dataset, comm, error);
    }
    return ok;
}
