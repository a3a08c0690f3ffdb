/* `extends`: a model as a stack of layers. */
#ifndef PW_MODEL_EXTENDS_H
#define PW_MODEL_EXTENDS_H

#include "model/parameters.h"

/* Of a model's top level, in the usual order. Ended by NULL. */
extern const char *const pw_model_keys[];

/* Checks each layer's top level, and puts the tree of each file that is extended in place of its
 * name, so that `root` needs no other. */
bool pw_extends_gather(PwNode *root, GError **error);

/* These take a gathered tree. The first gives a top level with only the merged `parameters`. */
PwNode *pw_extends_parameters(const PwNode *root);
/* One flat top level. Layers are merged after their `for`s and before their `when`s. */
PwNode *pw_extends_flatten(const PwNode *root, PwParameters *parameters, GError **error);

#endif
