/* Reading a model. Nothing here is collective. */
#ifndef PW_MODEL_MODEL_H
#define PW_MODEL_MODEL_H

#include "model/description.h"
#include "model/node.h"
#include "pattern/assets.h"

/* `overrides` is NULL, or a NULL-ended list of NAME=VALUE. `name` is a path, or the bare name of
 * an installed model. */
PwModel *pw_model_read_file(const char *name, const char *const *overrides, GError **error);

/* `origin` names the text in messages, and its folder is where relative paths start. Images and
 * arrays are looked for in `assets` first, which may be NULL. */
PwModel *pw_model_read_text(const char *text, const char *origin, const char *const *overrides,
                            PwAssets *assets, GError **error);

/* The same for a tree built in code, which has the keys of a file and is copied. It may leave out
 * `pinwheel: 1`. */
PwModel *pw_model_read_node(const PwNode *root, const char *const *overrides, PwAssets *assets,
                            GError **error);

/* The same model with NAME=VALUE changes that hold from `time` on. It has the same sheets and
 * projections at the same indices: a parameter that decides a shape or timing is refused. */
PwModel *pw_model_branch(const PwModel *model, PwTime time, const char *const *changes,
                         GError **error);

/* One text that, with the model's assets, reads back as this very model: it needs no other file,
 * and has the overrides and the changes in it. */
char *pw_model_document(const PwModel *model);
/* The same with every `for` and `when` worked out, for people. */
char *pw_model_expand(const PwModel *model);
/* The images and arrays that its patterns show. The model keeps the reference. */
PwAssets *pw_model_assets(const PwModel *model);
/* A JSON object of every parameter's value at that time, lists and words included. */
char *pw_model_parameters_json(const PwModel *model, PwTime time);

#endif
