#include "core/registry.h"

#include <string.h>

static GPtrArray *list_locked(const PwRegistry *registry) {
    GPtrArray *all = g_ptr_array_new();
    for (const PwComponentInfo *const *info = registry->built_in; *info; info++)
        g_ptr_array_add(all, (void *)*info);
    for (const GSList *link = registry->added; link; link = link->next)
        g_ptr_array_add(all, link->data);
    return all;
}

static const PwComponentInfo *find_locked(const PwRegistry *registry, const char *name) {
    g_autoptr(GPtrArray) all = list_locked(registry);
    for (guint i = 0; i < all->len; i++) {
        const PwComponentInfo *info = all->pdata[i];
        if (strcmp(info->name, name) == 0)
            return info;
    }
    return NULL;
}

const PwComponentInfo *pw_registry_find(PwRegistry *registry, const char *name) {
    g_mutex_lock(&registry->lock);
    const PwComponentInfo *info = find_locked(registry, name);
    g_mutex_unlock(&registry->lock);
    return info;
}

GPtrArray *pw_registry_list(PwRegistry *registry) {
    g_mutex_lock(&registry->lock);
    GPtrArray *all = list_locked(registry);
    g_mutex_unlock(&registry->lock);
    return all;
}

bool pw_registry_add(PwRegistry *registry, const PwComponentInfo *info, GError **error) {
    if (!info->name || !*info->name)
        return pw_bad_input(error, "a %s needs a name", registry->kind);
    if (pw_component_parameter_count(info) > PW_MAX_PARAMETERS)
        return pw_bad_input(error, "the %s '%s' has more than %d parameters", registry->kind,
                            info->name, PW_MAX_PARAMETERS);
    g_mutex_lock(&registry->lock);
    const PwComponentInfo *known = find_locked(registry, info->name);
    if (!known)
        registry->added = g_slist_append(registry->added, (void *)info);
    g_mutex_unlock(&registry->lock);
    if (known && known != info)
        return pw_bad_input(error, "there already is a %s named '%s'", registry->kind, info->name);
    return true;
}

int pw_component_parameter_count(const PwComponentInfo *info) {
    int count = 0;
    while (info->parameters && info->parameters[count].name)
        count++;
    return count;
}

int pw_component_parameter_index(const PwComponentInfo *info, const char *name) {
    for (int i = 0; info->parameters && info->parameters[i].name; i++)
        if (strcmp(info->parameters[i].name, name) == 0)
            return i;
    return -1;
}
