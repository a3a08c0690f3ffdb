/* Preloaded by tests/mpiexec under MPICH, whose UCX device has no setting to yield while it waits.
 * With more ranks than cores, each message would otherwise cost a whole time slice. */
#include <dlfcn.h>
#include <sched.h>

__attribute__((visibility("default"))) unsigned ucp_worker_progress(void *worker) {
    static _Thread_local unsigned (*progress)(void *);
    /* By name, because RTLD_NEXT misses a library that Python has loaded privately. */
    if (!progress)
        *(void **)&progress = dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress");
    unsigned events = progress(worker);
    if (!events)
        sched_yield();
    return events;
}
