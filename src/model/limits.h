/* Limits on model and protocol files. The manual's reference lists them. */
#ifndef PW_MODEL_LIMITS_H
#define PW_MODEL_LIMITS_H

#include "model/node.h"

#define PW_MAX_FILE_BYTES 2000000
#define PW_MAX_DEPTH 48
#define PW_MAX_NODES 100000 /* with aliases, `for` and `extends` worked out */
#define PW_MAX_KEYS 1000    /* of one map */
#define PW_MAX_NAME_BYTES 200
#define PW_MAX_EXTENDS 16
#define PW_MAX_FORMULAS 20000
#define PW_MAX_SHEETS 1024
#define PW_MAX_PROJECTIONS 4096
#define PW_MAX_TRANSFERS 32 /* of one sheet */
#define PW_MAX_SCHEDULE_ROWS 10000
#define PW_MAX_DRAWS 100
#define PW_MAX_DRAW_VALUES 32
#define PW_MAX_SETTLE 100000

/* What a text counts for against PW_MAX_NODES, beyond its node. It may be NULL. */
size_t pw_text_weight(const char *text);
size_t pw_node_weight(const PwNode *node);
int pw_node_depth(const PwNode *node);

/* Adds `weight` to `spent`, and refuses a total over PW_MAX_NODES, blaming `cause`. */
bool pw_spend(size_t *spent, size_t weight, PwPlace place, const char *cause, GError **error);
/* Refuses a tree that could not have come from a file. */
bool pw_node_check_limits(const PwNode *root, GError **error);

#endif
