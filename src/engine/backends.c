/* Where each projection keeps its weights: on the host, or on the rank's devices. */
#include "engine/internal.h"
#include "engine/memory_check.h"

bool pw_engine_is_on_devices(const PwEngine *engine, int projection) {
    return engine->devices && engine->connections[projection].projection->can.runs_on_devices;
}

const PwBackend *pw_engine_backend(const PwEngine *engine, const PwProjectionPlan *plan) {
    bool on_devices = engine->devices && pw_plan_abilities(plan).runs_on_devices;
    return on_devices ? &engine->device_backend : &engine->host;
}

char *pw_engine_devices(const PwEngine *engine) {
    GString *list = g_string_new(engine->devices ? NULL : "none");
    for (int i = 0; engine->devices && i < pw_devices_count(engine->devices); i++)
        g_string_append_printf(list, "%s%d", i ? "," : "", pw_devices_number(engine->devices, i));
    return g_string_free(list, FALSE);
}

static bool open_devices(PwEngine *engine, const char *list, GError **error) {
    const PwTarget *target = pw_openmp_target();
    g_autoptr(GArray) numbers = pw_devices_choose(target, list, pw_comm_node_rank(engine->comm),
                                                  pw_comm_node_size(engine->comm), error);
    if (!numbers || !numbers->len)
        return numbers != NULL;
    engine->devices = pw_devices_new(target, numbers, engine->options.spans, error);
    return engine->devices != NULL;
}

bool pw_engine_open_backends(PwEngine *engine, const PwEngineOptions *options, GError **error) {
    PwKernel kernel;
    if (!pw_kernel_choose(options->kernel, &kernel, error) ||
        (options->devices && !open_devices(engine, options->devices, error)))
        return false;
    /* Each device's own thread needs a CPU. */
    if (engine->devices && !options->threads && !g_getenv("OMP_NUM_THREADS"))
        engine->options.threads =
            MAX(1, engine->options.threads - pw_devices_count(engine->devices));
    engine->host = pw_host_backend(&kernel, engine->options.threads);
    if (engine->devices)
        engine->device_backend = pw_device_backend(engine->devices, &engine->host);
    return true;
}

bool pw_engine_check_memory(PwEngine *engine, const PwDecomposition *decomposition,
                            GError **error) {
    uint64_t on_host = pw_forecast_rank(decomposition, engine->local).memory_bytes, on_each = 0;
    uint64_t unused = 0;
    for (int i = 0; i < engine->model->n_projections; i++) {
        const PwWeightForecast weights = pw_forecast_weights(decomposition, engine->local, i);
        unused += weights.unused_bytes;
        if (pw_engine_backend(engine, &decomposition->plans[i]) != &engine->host) {
            int parts = weights.uniform ? 1 : pw_devices_count(engine->devices);
            on_host -= weights.bytes + weights.cache_bytes;
            on_each += weights.bytes / (uint64_t)parts;
        }
    }
    if (pw_check_memory(engine->comm, on_host, unused, &engine->failure) && engine->devices)
        pw_devices_claim(engine->devices, on_each, &engine->failure);
    bool fits = pw_engine_agree(engine, error);
    if (engine->devices)
        pw_devices_drop_claim(engine->devices);
    return fits;
}
