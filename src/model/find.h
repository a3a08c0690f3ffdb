#ifndef PW_MODEL_FIND_H
#define PW_MODEL_FIND_H

#include "model/node.h"

/* A path as it is meant where `node`, which may be NULL, was written. For g_free. */
char *pw_path_from(const PwNode *node, const char *path);

#endif
