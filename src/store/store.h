/* HDF5 files of numeric arrays. Every call takes the process's one HDF5 lock and prints nothing.
 * Objects go by their paths, such as "V1/orientation_preference"; "" is the root. A message names
 * the file and the object. Nothing is collective unless it says so. */
#ifndef PW_STORE_STORE_H
#define PW_STORE_STORE_H

#include "comm/comm.h"
#include "core/frame.h"

typedef enum {
    PW_STORE_FLOAT32,
    PW_STORE_FLOAT64,
    PW_STORE_INT32,
    PW_STORE_UINT8,
    PW_STORE_INT64,
} PwStoreType;

#define PW_MAX_AXES 6

/* A shape, or a position in one. Without axes it is a single value. */
typedef struct {
    int axes;
    size_t size[PW_MAX_AXES];
} PwDims;

size_t pw_store_type_size(PwStoreType type);
size_t pw_dims_count(PwDims dims);
bool pw_dims_equal(PwDims a, PwDims b);
/* "[24, 24]", for g_free. */
char *pw_dims_text(PwDims dims);

typedef struct PwStore PwStore;

/* Closes it. A new file that was not committed vanishes. */
void pw_store_free(PwStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwStore, pw_store_free)
const char *pw_store_path(const PwStore *store);

/* ---- Reading. Failures are PW_ERROR_INPUT, but for want of memory. ---- */

/* Splits "FILE[:OBJECT]" into two strings for g_free. The file's own name may hold colons. The
 * object is "" if there is none, and has no slash at either end. */
void pw_store_split(const char *spec, char **file, char **object);
/* Whether the file begins as HDF5 files do. */
bool pw_store_recognise(const char *path);
PwStore *pw_store_open(const char *path, GError **error);

/* A damaged object counts as present, and fails when it is read. */
bool pw_store_has(PwStore *store, const char *object);
bool pw_store_is_group(PwStore *store, const char *object);
/* A group's members, sorted and NULL-ended. */
GStrv pw_store_list(PwStore *store, const char *group, GError **error);
/* Every dataset at any depth below a group, as sorted paths from it. */
GStrv pw_store_list_datasets(PwStore *store, const char *group, GError **error);

bool pw_store_holds_numbers(PwStore *store, const char *dataset);
/* Refuses anything but a dataset of numbers. */
bool pw_store_dims(PwStore *store, const char *dataset, PwDims *dims, GError **error);
/* A whole dataset as `type`, whatever numbers it holds, for g_free. Verifies any checksum. */
void *pw_store_read(PwStore *store, const char *dataset, PwStoreType type, PwDims *dims,
                    GError **error);
/* The box of shape `count` whose corner is `start`, unverified. */
bool pw_store_read_part(PwStore *store, const char *dataset, PwStoreType type, PwDims start,
                        PwDims count, void *values, GError **error);
/* A dataset from pw_store_write_text, verified, for g_free. */
char *pw_store_read_text(PwStore *store, const char *dataset, GError **error);

bool pw_store_has_attribute(PwStore *store, const char *object, const char *name);
/* The names of an object's attributes, sorted and NULL-ended. */
GStrv pw_store_list_attributes(PwStore *store, const char *object, GError **error);
/* These fail if the attribute is absent, or is of another kind or length. Text is for g_free. */
bool pw_store_get_numbers(PwStore *store, const char *object, const char *name, double *values,
                          size_t count, GError **error);
char *pw_store_get_text(PwStore *store, const char *object, const char *name, GError **error);

/* ---- Writing. The first failure is kept, turns later calls into nothing, and is what
 * pw_store_commit returns. Groups are made as paths need them. ---- */

/* Starts a file beside `path`, which is untouched until the commit. */
PwStore *pw_store_create(const char *path, GError **error);
/* Syncs the file and gives it its name. Only pw_store_free may follow. */
bool pw_store_commit(PwStore *store, GError **error);

/* Each writes a whole dataset, with a checksum. */
void pw_store_write(PwStore *store, const char *dataset, PwStoreType type, PwDims dims,
                    const void *values);
void pw_store_write_text(PwStore *store, const char *dataset, const char *text);

/* Attributes. An absent object is made a group. One number is stored as a scalar. */
void pw_store_set_numbers(PwStore *store, const char *object, const char *name,
                          const double *values, size_t count);
void pw_store_set_integer(PwStore *store, const char *object, const char *name, int64_t value);
void pw_store_set_text(PwStore *store, const char *object, const char *name, const char *text);

/* Writes `group`/`name` as a dimension scale, unless it is there already. */
void pw_store_write_scale(PwStore *store, const char *group, const char *name, const double *values,
                          size_t count);
/* Writes the scales "y" and "x" of the frame's cell centres, likewise. */
void pw_store_write_frame(PwStore *store, const char *group, const PwFrame *frame);
/* Names each axis of a dataset after a scale in its own group: one name an axis, then NULL. xarray
 * opens a group if all of its datasets have them. */
void pw_store_label(PwStore *store, const char *dataset, const char *const *scales);

#endif
