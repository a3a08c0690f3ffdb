/* The library itself: its version, what is installed with it, and plugins. */
#ifndef PINWHEEL_LIBRARY_H
#define PINWHEEL_LIBRARY_H

#include <pinwheel/world.h>

G_BEGIN_DECLS

/* "0.1.0", of the library that is running. Static. */
PW_API const char *pw_version(void);
/* Lines on the compiler and the libraries in use. */
PW_API char *pw_build_details(void);

/* The bare names that find a model or a protocol, in PINWHEEL_PATH or among the installed files. */
PW_API char **pw_installed_models(void);
PW_API char **pw_installed_protocols(void);

/* Loads a shared object for the life of the process, and calls its pw_plugin_init. Collective. */
PW_API bool pw_plugin_load(const char *path, PwWorld *world, GError **error);
/* Defined by a plugin, not by the library. It registers the plugin's classes. */
PW_API bool pw_plugin_init(GError **error);

/* The index of `name` in `known`, which ends in NULL. If it is not there, gives -1 and an error
 * that calls it an unknown `what` and suggests the nearest. */
PW_API int pw_name_index(const char *what, const char *name, const char *const *known,
                         GError **error);

G_END_DECLS

#endif
