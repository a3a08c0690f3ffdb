/* The state as named arrays. */
#include "engine/internal.h"
#include "engine/state.h"

typedef struct {
    PwStateArray base;
    /* Most arrays are plain memory over a region. */
    void *values;
    PwRegion region;
    bool in_place; /* whether it may be set there */
    void *own_values;
    int32_t most;             /* of an array of whole numbers from 0 that may be set */
    PwProjection *projection; /* of weights and kernels */
} Array;

typedef struct {
    PwEngine *engine;
    GPtrArray *arrays;
    int sheet, projection;
    char *prefix;
} Listing;

static void free_array(void *data) {
    Array *array = data;
    g_free(array->base.path);
    g_free(array->base.recorded_as);
    pw_region_clear(&array->base.owned);
    pw_region_clear(&array->base.held);
    pw_region_clear(&array->region);
    g_free(array->own_values);
    g_free(array);
}

static Array *add_array(const Listing *listing, const char *name, PwArrayRole role,
                        PwElement element, const PwFrame *frame, const PwRegion *owned,
                        const PwRegion *held, void *values) {
    Array *array = g_new0(Array, 1);
    array->base = (PwStateArray){
        .path =
            g_strconcat(role == PW_ARRAY_RESUME ? "resume/" : "", listing->prefix, "/", name, NULL),
        .role = role,
        .element = element,
        .frame = frame,
        .sheet = listing->sheet,
        .projection = listing->projection,
    };
    pw_region_add_all(&array->base.owned, owned);
    pw_region_add_all(&array->base.held, held);
    pw_region_add_all(&array->region, held);
    array->values = values;
    array->in_place = role != PW_ARRAY_DERIVED;
    g_ptr_array_add(listing->arrays, array);
    return array;
}

static void add_over_sheet(const Listing *listing, const char *name, PwArrayRole role,
                           float *values) {
    const PwEngine *engine = listing->engine;
    const PwSheet *sheet = engine->sheets[listing->sheet].sheet;
    add_array(listing, name, role, PW_FLOAT32, &sheet->frame, &engine->local->owned[listing->sheet],
              &sheet->units, values);
}

/* An array over a chain's cells, which are those of that sheet. */
static Array *add_over_chain(const Listing *listing, const char *name, PwArrayRole role,
                             PwElement element, const PwSheet *cells, bool on_source,
                             void *values) {
    const PwEngine *engine = listing->engine;
    const int sheet =
        on_source ? engine->model->projections[listing->projection].from : listing->sheet;
    Array *array = add_array(listing, name, role, element, &cells->frame,
                             &engine->local->owned[sheet], &cells->units, values);
    array->base.on_source = on_source;
    return array;
}

static GHashTable *new_names(const char *const *taken) {
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *taken; taken++)
        g_hash_table_add(names, g_strdup(*taken));
    return names;
}

static bool is_taken(const Listing *listing, GHashTable *taken, const char *name, bool shown) {
    static const char *const under_resume[] = {"scale", "sum", "delivered", NULL};
    return g_hash_table_contains(taken, name) ||
           (!shown && listing->projection >= 0 && g_strv_contains(under_resume, name));
}

/* If a name is taken, the function's number is added to it: threshold, threshold_2. */
static void list_chain(const Listing *listing, const PwSheet *cells, bool on_source,
                       GHashTable *taken) {
    for (int i = 0; cells && i < cells->n_transfers; i++) {
        const PwTransferInstance *transfer = &cells->transfers[i];
        for (int k = 0; k < transfer->n_state; k++) {
            const PwTransferState *state = &transfer->state[k];
            char *name = g_strdup(state->name);
            for (int number = i + 1; is_taken(listing, taken, name, state->shown); number++) {
                g_free(name);
                name = g_strdup_printf("%s_%d", state->name, number);
            }
            g_hash_table_add(taken, name);
            const PwArrayRole shown =
                state->kind == PW_STATE_FAST ? PW_ARRAY_FAST : PW_ARRAY_LEARNED;
            add_over_chain(listing, name, state->shown ? shown : PW_ARRAY_RESUME, PW_FLOAT32, cells,
                           on_source, state->values);
        }
    }
}

static void list_sheet(const Listing *listing) {
    const PwSheet *sheet = listing->engine->sheets[listing->sheet].sheet;
    g_autoptr(GHashTable) taken = new_names((const char *const[]){"activity", NULL});
    add_over_sheet(listing, "activity", PW_ARRAY_ACTIVITY, sheet->activity);
    list_chain(listing, sheet, false, taken);
}

static void set_square(Array *array, int side) {
    array->base.n_depth = 2;
    array->base.depth[0] = array->base.depth[1] = side;
}

/* One square that every rank has. */
static Array *add_square(const Listing *listing, const char *name, PwArrayRole role, int side,
                         void *values) {
    PwRect cell = {0, 0, 1, 1};
    PwRegion held = {&cell, 1}, owned = {&cell, pw_comm_rank(listing->engine->comm) == 0};
    Array *array = add_array(listing, name, role, PW_FLOAT32, NULL, &owned, &held, values);
    set_square(array, side);
    return array;
}

static void add_mask(const Listing *listing, const PwFieldGeometry *geometry) {
    g_auto(PwFootprint) footprint = pw_footprint_new(geometry);
    const int half = geometry->half;
    size_t side = 2 * (size_t)half + 1;
    float *mask = g_new(float, side *side), *cell = mask;
    for (int down = -half; down <= half; down++)
        for (int across = -half; across <= half; across++)
            *cell++ = pw_geometry_shape_at(geometry, &footprint, down, across);
    add_square(listing, "mask", PW_ARRAY_DERIVED, (int)side, mask)->own_values = mask;
}

static void add_matrix(const Listing *listing, const char *name, PwActivity *matrix) {
    const PwEngine *engine = listing->engine;
    int from = engine->model->projections[listing->projection].from;
    Array *array =
        add_array(listing, name, PW_ARRAY_RESUME, PW_FLOAT32, &engine->sheets[from].sheet->frame,
                  &engine->local->owned[from], &engine->local->held[from], matrix->dense);
    pw_region_clear(&array->region);
    pw_region_add_all(&array->region, &matrix->cells);
    array->in_place = matrix->users == 1 && matrix != engine->sheets[from].silence;
}

static void list_weights(const Listing *listing, const PwConnection *connection) {
    const PwFrame *frame = &listing->engine->sheets[listing->sheet].sheet->frame;
    const PwProjectionContents contents =
        connection->projection->ops->contents(connection->projection);
    const PwRegion *units = contents.units;
    const PwUnitValues values = contents.values;
    const int side = 2 * connection->geometry.half + 1;
    Array *centre = add_array(listing, "centre", PW_ARRAY_DERIVED, PW_INT32, frame, units, units,
                              values.centre);
    centre->base.n_depth = 1;
    centre->base.depth[0] = 2;
    add_mask(listing, &connection->geometry);
    if (contents.shared_weights) {
        add_square(listing, "weights", PW_ARRAY_SHARED_WEIGHTS, side, NULL)->projection =
            connection->projection;
        return;
    }
    Array *weights =
        add_array(listing, "weights", PW_ARRAY_WEIGHTS, PW_FLOAT32, frame, units, units, NULL);
    weights->projection = connection->projection;
    set_square(weights, side);
    weights->base.scale =
        &add_array(listing, "scale", PW_ARRAY_RESUME, PW_FLOAT32, frame, units, units, values.scale)
             ->base;
    add_array(listing, "sum", PW_ARRAY_RESUME, PW_FLOAT64, frame, units, units, values.sum);
}

static void list_stored_draws(const Listing *listing, const PwConnection *connection) {
    const PwEngine *engine = listing->engine;
    const PwRegion *units = &engine->local->weights[listing->projection];
    for (guint i = 0; i < connection->stored_draws->len; i++) {
        const PwStoredDraws *draws = &g_array_index(connection->stored_draws, PwStoredDraws, i);
        g_autofree char *time = pw_time_text(draws->time);
        g_autofree char *name = g_strconcat("sprouting_", time, NULL);
        Array *array =
            add_array(listing, name, PW_ARRAY_RESUME, PW_FLOAT32,
                      &engine->sheets[listing->sheet].sheet->frame, units, units, draws->values);
        set_square(array, 2 * connection->geometry.half + 1);
        array->base.recorded_as =
            g_strconcat("sprouting/", time, strchr(listing->prefix, '/'), NULL);
    }
}

static void list_rule_state(const Listing *listing, const PwConnection *connection,
                            GHashTable *taken) {
    const PwFrame *frame = &listing->engine->sheets[listing->sheet].sheet->frame;
    const PwProjectionContents held = connection->projection->ops->contents(connection->projection);
    const PwFormulaState *memory = held.values.memory;
    for (int i = 0; i < (memory ? memory->formula->n_variables : held.values.trace != NULL); i++) {
        const char *name = memory ? memory->formula->variables[i].name : "trace";
        g_hash_table_add(taken, g_strdup(name));
        add_array(listing, name, PW_ARRAY_LEARNED, PW_FLOAT32, frame, held.units, held.units,
                  memory ? memory->variables[i] : held.values.trace);
    }
}

static void list_filters(const Listing *listing, const PwConnection *connection,
                         GHashTable *taken) {
    list_chain(listing, connection->input.sheet, true, taken);
    list_chain(listing, connection->output.sheet, false, taken);
    const int depth = pw_connection_spec(listing->engine, listing->projection)->source_delays.max;
    if (connection->delays.steps)
        add_over_chain(listing, "scatter_steps", PW_ARRAY_LEARNED, PW_INT32,
                       connection->input.sheet, true, connection->delays.steps)
            ->most = depth;
    for (int i = 0; i < depth; i++) {
        g_autofree char *name = g_strdup_printf("history_%d", i);
        add_matrix(listing, name, connection->delays.history[i]);
    }
}

static void list_connection(const Listing *listing) {
    const PwConnection *connection = &listing->engine->connections[listing->projection];
    add_over_sheet(listing, "activity", PW_ARRAY_ACTIVITY, connection->activity);
    list_weights(listing, connection);
    static const char *const others[] = {"activity", "centre",        "mask",
                                         "weights",  "scatter_steps", NULL};
    g_autoptr(GHashTable) taken = new_names(others);
    list_rule_state(listing, connection, taken);
    list_filters(listing, connection, taken);
    list_stored_draws(listing, connection);
    add_matrix(listing, "delivered", connection->last);
    int number = 0;
    for (const GList *link = connection->in_flight.head; link; link = link->next) {
        g_autofree char *name = g_strdup_printf("in_flight_%d", number++);
        add_matrix(listing, name, link->data);
    }
}

GPtrArray *pw_engine_arrays(PwEngine *engine) {
    const PwModel *model = engine->model;
    GPtrArray *arrays = g_ptr_array_new_with_free_func(free_array);
    for (int i = 0; i < model->n_sheets; i++) {
        g_autofree char *prefix = g_strconcat("sheets/", model->sheets[i].name, NULL);
        list_sheet(&(Listing){engine, arrays, i, -1, prefix});
    }
    for (int i = 0; i < model->n_projections; i++) {
        const PwProjectionSpec *spec = &model->projections[i];
        g_autofree char *prefix =
            g_strconcat("projections/", model->sheets[spec->to].name, "/", spec->name, NULL);
        list_connection(&(Listing){engine, arrays, spec->to, i, prefix});
    }
    return arrays;
}

size_t pw_state_array_unit_bytes(const PwStateArray *array) {
    static const size_t sizes[] = {
        [PW_FLOAT32] = 4, [PW_FLOAT64] = 8, [PW_INT32] = 4, [PW_UINT8] = 1};
    size_t bytes = sizes[array->element];
    for (int i = 0; i < array->n_depth; i++)
        bytes *= (size_t)array->depth[i];
    return bytes;
}

bool pw_state_array_get(const PwStateArray *base, PwRect rect, void *values, GError **error) {
    const Array *array = (const Array *)base;
    if (base->role == PW_ARRAY_WEIGHTS)
        return array->projection->ops->read(array->projection, rect, values, error);
    const void *from = base->role == PW_ARRAY_SHARED_WEIGHTS
                           ? array->projection->ops->contents(array->projection).shared_weights
                           : array->values;
    pw_region_read(&array->region, from, rect, values, pw_state_array_unit_bytes(base));
    return true;
}

bool pw_state_array_set(const PwStateArray *base, PwRect rect, const void *values, GError **error) {
    const Array *array = (const Array *)base;
    if (base->role == PW_ARRAY_WEIGHTS)
        return array->projection->ops->write(array->projection, rect, values, error);
    if (base->role == PW_ARRAY_SHARED_WEIGHTS)
        return array->projection->ops->write_shared(array->projection, values, error);
    if (!array->in_place)
        return pw_fail(error, "%s cannot be set", base->path);
    for (size_t i = 0; base->element == PW_INT32 && i < pw_rect_cells(rect); i++)
        if (((const int32_t *)values)[i] < 0 || ((const int32_t *)values)[i] > array->most)
            return pw_bad_input(error, "it has the value %d, and the model allows 0 to %d",
                                ((const int32_t *)values)[i], array->most);
    pw_region_write(&array->region, array->values, rect, values, pw_state_array_unit_bytes(base));
    return true;
}

void pw_engine_arrays_changed(PwEngine *engine) {
    for (int i = 0; i < engine->model->n_sheets; i++)
        for (guint k = 0; k < engine->sheets[i].matrices->len; k++)
            engine->host.kernel.index(engine->sheets[i].matrices->pdata[k]);
}
