/* Writing groups, datasets and their dimension scales. */
#include "store/internal.h"

#include <H5DSpublic.h>
#include <string.h>

/* A checksum's unit is at most this, so that an array can be verified a little at a time. */
enum { MAX_UNIT_BYTES = 1 << 20 };

static hid_t link_list(void) {
    hid_t list = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(list, true);
    H5Pset_char_encoding(list, H5T_CSET_UTF8);
    return list;
}

hid_t pw_store_make_group(PwStore *store, const char *group) {
    PW_HANDLE links = link_list();
    hid_t id = H5Gcreate2(store->file, group, links, H5P_DEFAULT, H5P_DEFAULT);
    pw_store_wrote(store, id);
    return id;
}

static bool declare(PwStore *store, const char *dataset, hid_t type, PwDims dims) {
    if (!pw_store_make_room(store, pw_dims_count(dims) * H5Tget_size(type)))
        return false;
    PW_HANDLE links = link_list();
    PW_HANDLE layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
    H5Pset_obj_track_times(layout, false);
    PW_HANDLE space = pw_hdf5_space(dims);
    PW_HANDLE id = H5Dcreate2(store->file, dataset, type, space, links, layout, H5P_DEFAULT);
    return pw_store_wrote(store, id);
}

void pw_store_declare(PwStore *store, const char *dataset, PwStoreType type, PwDims dims) {
    PW_HDF5_LOCK(store);
    declare(store, dataset, pw_hdf5_type(type), dims);
}

static bool write_box(PwStore *store, const char *dataset, hid_t type, PwDims start, PwDims count,
                      const void *values) {
    if (store->failure || !pw_dims_count(count))
        return !store->failure;
    hid_t id = pw_store_dataset(store, dataset, NULL);
    PW_HANDLE memory = pw_hdf5_space(count);
    PW_HANDLE box = pw_hdf5_box(id, start, count);
    return pw_store_wrote(store, H5Dwrite(id, type, memory, box, H5P_DEFAULT, values));
}

bool pw_store_write_part(PwStore *store, const char *dataset, PwStoreType type, PwDims start,
                         PwDims count, const void *values) {
    PW_HDF5_LOCK(store);
    return write_box(store, dataset, pw_hdf5_type(type), start, count, values);
}

static void write_whole(PwStore *store, const char *dataset, hid_t type, PwDims dims,
                        const void *values) {
    if (!declare(store, dataset, type, dims) ||
        !write_box(store, dataset, type, (PwDims){0}, dims, values))
        return;
    size_t units = 1, unit_bytes = pw_dims_count(dims) * H5Tget_size(type);
    int axes = 0;
    for (; axes < dims.axes && unit_bytes > MAX_UNIT_BYTES; axes++) {
        units *= dims.size[axes];
        unit_bytes /= dims.size[axes];
    }
    pw_store_set_checksum(store, dataset, axes,
                          unit_bytes ? pw_checksum(0, units, unit_bytes, values) : 0);
}

void pw_store_write(PwStore *store, const char *dataset, PwStoreType type, PwDims dims,
                    const void *values) {
    PW_HDF5_LOCK(store);
    write_whole(store, dataset, pw_hdf5_type(type), dims, values);
}

void pw_store_write_text(PwStore *store, const char *dataset, const char *text) {
    PW_HDF5_LOCK(store);
    PW_HANDLE type = pw_hdf5_text_type(text);
    write_whole(store, dataset, type, (PwDims){0}, text);
}

void pw_store_write_scale(PwStore *store, const char *group, const char *name, const double *values,
                          size_t count) {
    PW_HDF5_LOCK(store);
    g_autofree char *path = g_build_path("/", group, name, NULL);
    if (!pw_store_make_room(store, 0) || H5Lexists(store->file, path, H5P_DEFAULT) > 0)
        return;
    pw_store_write(store, path, PW_STORE_FLOAT64, (PwDims){1, {count}}, values);
    if (!store->failure)
        pw_store_wrote(store, H5DSset_scale(pw_store_dataset(store, path, NULL), name));
}

void pw_store_write_frame(PwStore *store, const char *group, const PwFrame *frame) {
    g_autofree double *centres = g_new(double, MAX(frame->rows, frame->cols));
    for (int row = 0; row < frame->rows; row++)
        centres[row] = pw_frame_y(frame, row);
    pw_store_write_scale(store, group, "y", centres, (size_t)frame->rows);
    for (int col = 0; col < frame->cols; col++)
        centres[col] = pw_frame_x(frame, col);
    pw_store_write_scale(store, group, "x", centres, (size_t)frame->cols);
}

void pw_store_label(PwStore *store, const char *dataset, const char *const *scales) {
    PW_HDF5_LOCK(store);
    g_autofree char *group = g_path_get_dirname(dataset);
    for (unsigned axis = 0; scales[axis] && pw_store_make_room(store, 0); axis++) {
        g_autofree char *path = g_build_path("/", group, scales[axis], NULL);
        hid_t id = pw_store_dataset(store, dataset, NULL);
        PW_HANDLE scale = H5Dopen2(store->file, path, H5P_DEFAULT);
        if (pw_store_wrote(store, scale) &&
            (H5DSis_scale(scale) > 0 || pw_store_wrote(store, H5DSset_scale(scale, scales[axis]))))
            pw_store_wrote(store, H5DSattach_scale(id, scale, axis));
    }
}
