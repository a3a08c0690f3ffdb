/* The lock, and a file's life: opening, creating, sharing between ranks and committing. */
#include "comm/comm_mpi.h"
#include "store/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* HDF5 loses a failure to write its own records, or crashes at exit after one. So the disk space
 * is claimed ahead of it, with this much to spare for the records of one more object. */
enum { SPARE_BYTES = 32 << 10 };

static GRecMutex hdf5_mutex;
/* A damaged file can leave HDF5 with objects that it complains of at exit, if it may print. */
static bool stay_silent;

static herr_t note_damage(unsigned depth, const H5E_error2_t *entry, void *store) {
    (void)depth;
    if (entry->maj_num != H5E_CACHE)
        return 0;
    stay_silent = true;
    if (store)
        ((PwStore *)store)->unsound = true;
    return 0;
}

static herr_t in_place_of_printing(hid_t stack, void *data) {
    return H5Ewalk2(stack, H5E_WALK_UPWARD, note_damage, data);
}

PwHdf5Lock pw_hdf5_lock(PwStore *store) {
    PwHdf5Lock lock = {0};
    g_rec_mutex_lock(&hdf5_mutex);
    H5Eget_auto2(H5E_DEFAULT, &lock.print, &lock.data);
    H5Eset_auto2(H5E_DEFAULT, in_place_of_printing, store);
    return lock;
}

void pw_hdf5_unlock(PwHdf5Lock *lock) {
    H5Eset_auto2(H5E_DEFAULT, stay_silent ? NULL : lock->print, lock->data);
    g_rec_mutex_unlock(&hdf5_mutex);
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *entry, void *reason) {
    if (depth == 0 && entry->desc)
        *(char **)reason = g_strndup(entry->desc, strcspn(entry->desc, ":,\n"));
    return 0;
}

static char *hdf5_reason(void) {
    char *reason = NULL;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, (void *)&reason);
    return reason ? reason : g_strdup("HDF5 gives no reason");
}

bool pw_store_damaged(const PwStore *store, const char *object, GError **error) {
    g_autofree char *reason = hdf5_reason();
    return pw_bad_input(error, "%s is damaged: cannot read /%s (%s)", store->path, object, reason);
}

bool pw_store_wrote(PwStore *store, int64_t status) {
    if (status < 0 && !store->failure) {
        bool full = errno == ENOSPC || errno == EDQUOT;
        g_autofree char *reason = full ? g_strdup(g_strerror(errno)) : hdf5_reason();
        pw_fail(&store->failure, "%s: cannot write: %s", store->path, reason);
    }
    return status >= 0;
}

static PwStore *store_new(const char *path) {
    PwStore *store = g_new(PwStore, 1);
    *store = (PwStore){.path = g_strdup(path), .file = -1, .open_dataset = -1, .part_fd = -1};
    return store;
}

static void close_dataset(PwStore *store) {
    pw_hdf5_close(&store->open_dataset);
    store->open_dataset = H5I_INVALID_HID;
    g_clear_pointer(&store->open_name, g_free);
}

static void close_file(PwStore *store) {
    PW_HDF5_LOCK(store);
    close_dataset(store);
    if (store->file >= 0)
        pw_store_wrote(store, H5Fclose(store->file));
    store->file = H5I_INVALID_HID;
}

void pw_store_free(PwStore *store) {
    if (!store)
        return;
    close_file(store);
    if (store->part_fd >= 0)
        close(store->part_fd);
    pw_staged_free(store->staged);
    g_clear_error(&store->failure);
    g_free(store->path);
    g_free(store);
}

const char *pw_store_path(const PwStore *store) {
    return store->path;
}

hid_t pw_store_dataset(PwStore *store, const char *dataset, GError **error) {
    if (g_strcmp0(store->open_name, dataset) == 0)
        return store->open_dataset;
    close_dataset(store);
    store->open_dataset = H5Dopen2(store->file, dataset, H5P_DEFAULT);
    if (store->open_dataset >= 0) {
        store->open_name = g_strdup(dataset);
        return store->open_dataset;
    }
    g_autoptr(GError) damage = NULL;
    pw_store_damaged(store, dataset, &damage);
    if (!pw_store_has(store, dataset))
        pw_bad_input(error, "%s has no dataset /%s", store->path, dataset);
    else if (pw_store_is_group(store, dataset))
        pw_bad_input(error, "%s: /%s is a group, not a dataset", store->path, dataset);
    else
        g_propagate_error(error, g_steal_pointer(&damage));
    return store->open_dataset;
}

/* No file is changed once it has its name, so locks, which many cluster file systems lack, would
 * guard nothing. */
static hid_t access_list(bool writing) {
    hid_t list = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && H5_VERS_MINOR == 10)
    H5Pset_file_locking(list, false, true);
#endif
    /* The format of HDF5 1.8 is the oldest that has checksums over its own records. */
    if (writing)
        H5Pset_libver_bounds(list, H5F_LIBVER_V18, H5F_LIBVER_V18);
    return list;
}

bool pw_store_recognise(const char *path) {
    PW_HDF5_LOCK(NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) && H5Fis_hdf5(path) > 0;
}

PwStore *pw_store_open(const char *path, GError **error) {
    if (g_access(path, R_OK) != 0) {
        pw_bad_input(error, "%s: cannot read: %s", path, g_strerror(errno));
        return NULL;
    }
    if (!pw_store_recognise(path)) {
        pw_bad_input(error, "%s is not an HDF5 file, or is damaged at its start", path);
        return NULL;
    }
    PW_HDF5_LOCK(NULL);
    g_autoptr(PwStore) store = store_new(path);
    PW_HANDLE access = access_list(false);
    store->file = H5Fopen(path, H5F_ACC_RDONLY, access);
    if (store->file < 0) {
        pw_store_damaged(store, "", error);
        return NULL;
    }
    return g_steal_pointer(&store);
}

bool pw_store_make_room(PwStore *store, uint64_t bytes) {
    hsize_t size = 0;
    if (store->failure || store->file < 0 ||
        !pw_store_wrote(store, H5Fget_filesize(store->file, &size)))
        return false;
    uint64_t end = size + bytes + SPARE_BYTES;
    if (end > store->reserved &&
        !pw_staged_reserve(store->staged, store->reserved, end - store->reserved, &store->failure))
        return false;
    store->reserved = MAX(store->reserved, end);
    errno = 0;
    return true;
}

static void start_file(PwStore *store) {
    store->staged = pw_staged_new(store->path, &store->failure);
    if (!store->staged || !pw_staged_reserve(store->staged, 0, SPARE_BYTES, &store->failure))
        return;
    PW_HDF5_LOCK(store);
    PW_HANDLE access = access_list(true);
    store->file = H5Fcreate(store->staged->path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    pw_store_wrote(store, store->file);
    pw_store_make_room(store, 0);
}

/* Gives every rank the first failure of any, and keeps it. */
static bool agree(PwStore *store, GError **error) {
    if (store->comm)
        pw_comm_agree(store->comm, g_steal_pointer(&store->failure), &store->failure);
    if (store->failure)
        g_propagate_error(error, g_error_copy(store->failure));
    return !store->failure;
}

PwStore *pw_store_create_together(const char *path, PwComm *comm, GError **error) {
    g_autoptr(PwStore) store = store_new(path);
    store->comm = comm && pw_comm_size(comm) > 1 ? comm : NULL;
    if (!store->comm || pw_comm_rank(comm) == 0)
        start_file(store);
    return agree(store, error) ? g_steal_pointer(&store) : NULL;
}

PwStore *pw_store_create(const char *path, GError **error) {
    return pw_store_create_together(path, NULL, error);
}

/* The temporary file's name, once this rank has found that it can write all of it. */
static char *reach_staged(PwStore *store) {
    uint64_t sizes[2] = {store->reserved, store->staged ? strlen(store->staged->path) + 1 : 0};
    pw_comm_broadcast(store->comm, sizes, sizeof sizes, 0);
    char *path = store->staged ? g_strdup(store->staged->path) : g_malloc(sizes[1]);
    pw_comm_broadcast(store->comm, path, sizes[1], 0);
    if (!store->failure && pw_size_allowed(store->path, sizes[0], &store->failure)) {
        store->part_fd = open(path, O_RDWR | O_CLOEXEC);
        if (store->part_fd < 0)
            pw_fail(&store->failure,
                    "%s: rank %d cannot write it: %s; every rank must see the same folder",
                    store->path, pw_comm_rank(store->comm), g_strerror(errno));
    }
    return path;
}

bool pw_store_check_together(const char *path, PwComm *comm, GError **error) {
    g_autoptr(PwStore) store = store_new(path);
    store->comm = comm;
    if (pw_comm_rank(comm) == 0)
        store->staged = pw_staged_new(path, &store->failure);
    if (agree(store, NULL))
        g_free(reach_staged(store));
    return agree(store, NULL) || pw_bad_input(error, "%s", store->failure->message);
}

static void reopen(PwStore *store, const char *path, PwComm *comm) {
    PW_HDF5_LOCK(store);
    PW_HANDLE access = access_list(true);
    if (comm)
        H5Pset_fapl_mpio(access, pw_comm_handle(comm), MPI_INFO_NULL);
    store->file = H5Fopen(path, H5F_ACC_RDWR, access);
    pw_store_wrote(store, store->file);
}

bool pw_store_begin_parts(PwStore *store, GError **error) {
    if (!store->comm)
        return agree(store, error);
    close_file(store);
    g_autofree char *path = reach_staged(store);
    if (!agree(store, error))
        return false;
    /* Open MPI 4.1 overruns a buffer of 256 bytes with a long name and a suffix of its own, and
     * ROMIO takes what comes before a colon for a kind of file system. */
    g_autofree char *alias = strlen(path) > 150 || strchr(path, ':')
                                 ? g_strdup_printf("/proc/self/fd/%d", store->part_fd)
                                 : NULL;
    reopen(store, alias ? alias : path, store->comm);
    return agree(store, error);
}

bool pw_store_end_parts(PwStore *store, GError *failure, GError **error) {
    if (failure && !store->failure)
        store->failure = g_steal_pointer(&failure);
    g_clear_error(&failure);
    if (!store->comm)
        return agree(store, error);
    close_file(store);
    if (!store->failure && fsync(store->part_fd) != 0)
        pw_fail(&store->failure, "%s: cannot write: %s", store->path, g_strerror(errno));
    if (!agree(store, error))
        return false;
    if (store->staged) {
        reopen(store, store->staged->path, NULL);
        store->reserved = 0; /* closing may have given the spare room back */
        pw_store_make_room(store, 0);
    }
    return true;
}

bool pw_store_commit(PwStore *store, GError **error) {
    close_file(store);
    if (store->staged && !store->failure)
        pw_staged_commit(store->staged, &store->failure);
    return agree(store, error);
}
