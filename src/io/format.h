/* What a state file holds besides its arrays: its header and its model. Nothing here is collective.
 */
#ifndef PW_IO_FORMAT_H
#define PW_IO_FORMAT_H

#include "model/description.h"
#include "store/store.h"

#define PW_STATE_FORMAT "pinwheel-state"
#define PW_STATE_VERSION 1
#define PW_COUNTERS_PATH "resume/counters"
#define PW_PARAMETERS_PATH "model/parameters"

typedef struct {
    PwTime time;
    char *digest;
    char *provenance; /* a JSON list */
    char *run;        /* the same in every checkpoint of one run, and another in a branch */
} PwHeader;

void pw_header_clear(PwHeader *header);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwHeader, pw_header_clear)

/* Whether the file says that it is a state file, which damage may keep it from doing. */
bool pw_header_present(PwStore *store);
/* Refuses any other file, a newer version of the format, and damage. */
bool pw_header_read(PwStore *store, PwHeader *header, GError **error);
void pw_header_write(PwStore *store, const PwHeader *header);

/* The model's text, its parameters at that time, and the images and arrays that it shows. */
void pw_stored_model_write(PwStore *store, const PwModel *model, PwTime time);
PwModel *pw_stored_model_read(PwStore *store, GError **error);

#endif
