#include "parallel/proxy.h"

/* An interior smaller than this share of the units does not repay going through them twice. */
static const double LEAST_INTERIOR = 0.25;

typedef struct {
    PwProjection base;
    PwProjection *inner;
    PwProxyPlan where;
    const char *name;
    bool asynchronous;
    size_t sheet_cells;
    PwPending *broadcast;
    uint8_t *interior, *boundary; /* marks over the units, or NULL */

    PwActivationRequest request;
    bool in_two_parts;
} ProxyProjection;

static bool is_whole(const ProxyProjection *proxy) {
    return proxy->where.placement == PW_PLACEMENT_WHOLE && pw_comm_size(proxy->where.comm) > 1;
}

static void close_span(const ProxyProjection *proxy, PwSpanKind kind, double start,
                       uint64_t bytes) {
    pw_spans_close(proxy->where.spans, kind, proxy->name, start, bytes);
}

static void start_activate(PwProjection *base, const PwActivationRequest *request) {
    ProxyProjection *proxy = (ProxyProjection *)base;
    double start = pw_clock();
    PwActivationRequest part = proxy->request = *request;
    proxy->in_two_parts = request->source->incomplete;
    if (proxy->in_two_parts) {
        part.wanted = proxy->interior;
        part.keep = true;
    }
    proxy->inner->ops->start_activate(proxy->inner, &part);
    close_span(proxy, PW_SPAN_COMPUTE, start, 0);
}

static void broadcast_result(ProxyProjection *proxy) {
    double start = pw_clock();
    pw_pending_broadcast(proxy->broadcast, proxy->request.out, proxy->sheet_cells,
                         proxy->where.owner);
    pw_pending_wait(proxy->broadcast);
    close_span(proxy, PW_SPAN_WAIT, start, 0);
    if (pw_comm_rank(proxy->where.comm) != proxy->where.owner)
        close_span(proxy, PW_SPAN_EXCHANGE, pw_clock(), proxy->sheet_cells * sizeof(float));
}

static bool finish_activate(PwProjection *base, GError **error) {
    ProxyProjection *proxy = (ProxyProjection *)base;
    PwProjection *inner = proxy->inner;
    /* Where starting did all the work, reading the clock would take longer than finishing. */
    if (!proxy->asynchronous && !proxy->in_two_parts && !is_whole(proxy) &&
        base->can.sums_weighted_inputs && !proxy->request.modulation)
        return inner->ops->finish_activate(inner, error);
    double start = pw_clock();
    bool done = inner->ops->finish_activate(inner, error);
    if (done && proxy->in_two_parts) {
        PwActivationRequest rest = proxy->request;
        rest.wanted = proxy->boundary;
        rest.keep = true;
        inner->ops->start_activate(inner, &rest);
        done = inner->ops->finish_activate(inner, error);
    }
    close_span(proxy, proxy->asynchronous ? PW_SPAN_WAIT : PW_SPAN_COMPUTE, start, 0);
    if (is_whole(proxy))
        broadcast_result(proxy);
    return done;
}

static void start_learn(PwProjection *base, const PwLearningRequest *request) {
    ProxyProjection *proxy = (ProxyProjection *)base;
    double start = pw_clock();
    proxy->inner->ops->start_learn(proxy->inner, request);
    close_span(proxy, PW_SPAN_COMPUTE, start, 0);
}

static bool finish_learn(PwProjection *base, GError **error) {
    ProxyProjection *proxy = (ProxyProjection *)base;
    double start = pw_clock();
    bool done = proxy->inner->ops->finish_learn(proxy->inner, error);
    close_span(proxy, proxy->asynchronous ? PW_SPAN_WAIT : PW_SPAN_COMPUTE, start, 0);
    return done;
}

static PwProjection *inner_of(const PwProjection *base) {
    return ((const ProxyProjection *)base)->inner;
}

static void raise_ceilings(const PwProjection *base, const PwActivity *before,
                           const PwActivity *after, float strength, float *ceilings) {
    double start = pw_clock();
    inner_of(base)->ops->raise_ceilings(inner_of(base), before, after, strength, ceilings);
    close_span((const ProxyProjection *)base, PW_SPAN_COMPUTE, start, 0);
}

static void add_sums(const PwProjection *base, PwUnitList units, double *sums) {
    inner_of(base)->ops->add_sums(inner_of(base), units, sums);
}

static void divide(PwProjection *base, PwUnitList units, const double *divisors) {
    inner_of(base)->ops->divide(inner_of(base), units, divisors);
}

static bool read_weights(const PwProjection *base, PwRect units, float *weights, GError **error) {
    return inner_of(base)->ops->read(inner_of(base), units, weights, error);
}

static bool write_weights(PwProjection *base, PwRect units, const float *weights, GError **error) {
    return inner_of(base)->ops->write(inner_of(base), units, weights, error);
}

static bool write_shared(PwProjection *base, const float *kernel, GError **error) {
    return inner_of(base)->ops->write_shared(inner_of(base), kernel, error);
}

/* The interior was found for the largest fields, and so stays as it is. */
static bool resize(PwProjection *base, const PwFieldGeometry *geometry, GError **error) {
    return inner_of(base)->ops->resize(inner_of(base), geometry, error);
}

static bool edit(PwProjection *base, PwFieldEditor editor, const void *data, GError **error) {
    return inner_of(base)->ops->edit(inner_of(base), editor, data, error);
}

static PwProjectionContents contents(const PwProjection *base) {
    return inner_of(base)->ops->contents(inner_of(base));
}

static void free_proxy(PwProjection *base) {
    ProxyProjection *proxy = (ProxyProjection *)base;
    pw_projection_free(proxy->inner);
    pw_pending_free(proxy->broadcast);
    g_free(proxy->interior);
    g_free(proxy->boundary);
    g_free(proxy);
}

static PwProjection *clone_proxy(PwProjection *base, GError **error) {
    PwProjection *inner = inner_of(base)->ops->clone(inner_of(base), error);
    if (!inner)
        return NULL;
    ProxyProjection *clone = g_memdup2(base, sizeof *clone);
    clone->inner = inner;
    clone->broadcast = pw_pending_new(clone->where.comm);
    clone->interior = clone->boundary = NULL;
    return &clone->base;
}

static const PwProjectionOps proxy_ops = {
    .start_activate = start_activate,
    .finish_activate = finish_activate,
    .raise_ceilings = raise_ceilings,
    .start_learn = start_learn,
    .finish_learn = finish_learn,
    .add_sums = add_sums,
    .divide = divide,
    .read = read_weights,
    .write = write_weights,
    .write_shared = write_shared,
    .resize = resize,
    .edit = edit,
    .clone = clone_proxy,
    .contents = contents,
    .free = free_proxy,
};

static bool find_interior(ProxyProjection *proxy, const PwFieldGeometry *geometry, GError **error) {
    PwProjectionContents held = contents(&proxy->base);
    size_t count = pw_region_cells(held.units), inside = 0;
    g_autofree uint8_t *interior = PW_NEW(uint8_t, count, error);
    g_autofree uint8_t *boundary = interior ? PW_NEW(uint8_t, count, error) : NULL;
    if (!boundary)
        return false;
    g_auto(PwFootprint) footprint = pw_footprint_new(geometry);
    const PwRegion *blocks = proxy->where.source_blocks;
    for (size_t unit = 0; unit < count; unit++) {
        PwRect box = pw_footprint_box(&footprint, held.values.centre[unit]);
        for (int i = 0; i < blocks->count; i++)
            interior[unit] |= pw_rect_contains(blocks->rects[i], box);
        boundary[unit] = !interior[unit];
        inside += interior[unit];
    }
    if ((double)inside >= LEAST_INTERIOR * (double)count) {
        proxy->interior = g_steal_pointer(&interior);
        proxy->boundary = g_steal_pointer(&boundary);
    }
    return true;
}

static double largest_of_all(void *comm, double value) {
    pw_comm_max(comm, &value, 1);
    return value;
}

PwProjection *pw_proxy_new(const PwProxyPlan *where, const PwProjectionPlan *plan,
                           const PwRegion *units, GError **error) {
    bool split = where->placement != PW_PLACEMENT_WHOLE && pw_comm_size(where->comm) > 1;
    PwProjectionPlan own = *plan;
    if (split)
        own.largest = (PwMaxReduction){largest_of_all, where->comm};
    PwProjection *inner = pw_projection_new(&own, units, error);
    if (!inner)
        return NULL;
    ProxyProjection *proxy = g_new(ProxyProjection, 1);
    *proxy = (ProxyProjection){.base = {&proxy_ops, inner->can},
                               .inner = inner,
                               .where = *where,
                               .name = plan->name,
                               .asynchronous = plan->backend->asynchronous,
                               .sheet_cells = pw_rect_cells(pw_frame_rect(&plan->geometry.dest)),
                               .broadcast = pw_pending_new(where->comm)};
    const PwFieldGeometry widest = pw_plan_widest(plan);
    if (split && inner->can.computes_in_parts && !proxy->asynchronous &&
        !find_interior(proxy, &widest, error)) {
        free_proxy(&proxy->base);
        return NULL;
    }
    return &proxy->base;
}

bool pw_proxy_has_interior(const PwProjection *proxy) {
    return ((const ProxyProjection *)proxy)->interior != NULL;
}
