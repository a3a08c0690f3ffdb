/* Components of one kind, by name. Safe to use from any thread. */
#ifndef PW_CORE_REGISTRY_H
#define PW_CORE_REGISTRY_H

#include "core/base.h"
#include <pinwheel/component.h>

/* Define one statically, giving `kind` and `built_in`. */
typedef struct {
    const char *kind;                       /* for messages: "transfer function" */
    const PwComponentInfo *const *built_in; /* ended by NULL */
    GMutex lock;
    GSList *added;
} PwRegistry;

/* The result is the first member of its class. NULL if there is none of that name. */
const PwComponentInfo *pw_registry_find(PwRegistry *registry, const char *name);
/* Every PwComponentInfo, the built-in ones first. */
GPtrArray *pw_registry_list(PwRegistry *registry);
/* Refuses a name that another class has. Adding one class twice does no harm. */
bool pw_registry_add(PwRegistry *registry, const PwComponentInfo *info, GError **error);

int pw_component_parameter_count(const PwComponentInfo *info);
/* -1 if it has no parameter of that name. */
int pw_component_parameter_index(const PwComponentInfo *info, const char *name);

#endif
