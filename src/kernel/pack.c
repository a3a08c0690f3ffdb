#include "kernel/pack.h"

/* Filling costs about two plain responses. A pack that served fewer than LEAST_USES was a loss, and
 * the next PAUSE responses go without. */
enum { LEAST_USES = 3, PAUSE = 100 };
/* Shares of the packed sources: this many must still be active for a pack to be worth making or
 * keeping, and below the second it is thinned. */
static const double STILL_TO_PACK = 0.6, STILL_TO_LEAVE = 0.8;

static size_t count_words(const PwActivity *source) {
    return (size_t)source->window.rows * (size_t)source->words;
}

/* With more of the source active than this, the lines are in long runs as they lie. */
static size_t cell_room(const PwActivity *source) {
    return pw_rect_cells(source->window) / 2;
}

/* A pack serves a source of that many active cells while no more than this many are not in it. */
static uint32_t most_woken(size_t active) {
    return (uint32_t)(active / 8);
}

PwPack *pw_pack_new(const PwLayout *layout, const PwActivity *source) {
    PwPack *pack = g_new0(PwPack, 1);
    pack->room = layout->lines / PW_PACK_SHARE;
    size_t line_bytes = (size_t)pack->room * PW_LANES * sizeof(float);
    pack->pages = pw_pages_new(line_bytes);
    pack->weights = pack->pages.start;
    pack->sources = PW_NEW(uint16_t, pack->room, NULL);
    pack->cells = PW_NEW(uint32_t, cell_room(source), NULL);
    pack->values = PW_NEW(float, cell_room(source), NULL);
    pack->tiles = PW_NEW(PwPacked, layout->n_tiles, NULL);
    pack->woken = PW_NEW(PwWoken, most_woken(cell_room(source)), NULL);
    pack->woken_before = PW_NEW(uint32_t, (size_t)source->window.rows + 1, NULL);
    pack->bits = PW_NEW(uint64_t, count_words(source), NULL);
    if (pack->weights && pack->sources && pack->cells && pack->values && pack->tiles &&
        pack->woken && pack->woken_before && pack->bits)
        return pack;
    pw_pack_free(pack);
    return NULL;
}

void pw_pack_free(PwPack *pack) {
    if (!pack)
        return;
    pw_pages_free(pack->pages);
    g_free(pack->sources);
    g_free(pack->cells);
    g_free(pack->values);
    g_free(pack->tiles);
    g_free(pack->woken);
    g_free(pack->woken_before);
    g_free(pack->bits);
    g_free(pack);
}

/* Returns how many there are, or `most` + 1 if there are more. */
static uint32_t list_woken(PwPack *pack, const PwActivity *source, uint32_t most) {
    uint32_t count = 0;
    size_t word = 0;
    for (int row = 0; row < source->window.rows; row++) {
        for (int i = 0; i < source->words; i++, word++)
            for (uint64_t bits = source->index[word].bits & ~pack->bits[word]; bits;
                 bits &= bits - 1) {
                if (count == most)
                    return most + 1;
                pack->woken[count++].cell = (PwCell){row, 64 * i + __builtin_ctzll(bits)};
            }
        pack->woken_before[row + 1] = count;
    }
    return count;
}

static void list_cells(PwPack *pack, const PwActivity *source) {
    const PwRect window = source->window;
    pack->n_cells = 0;
    for (int row = window.row; row < window.row + window.rows; row++)
        for (uint32_t end = pw_activity_before(source, row + 1); pack->n_cells < end;
             pack->n_cells++)
            pack->cells[pack->n_cells] =
                (uint32_t)pw_rect_index(window, row, source->cols[pack->n_cells]);
}

static void gather_values(PwPack *pack, const PwActivity *source, uint32_t n_woken) {
    for (uint32_t i = 0; i < pack->n_cells; i++)
        pack->values[i] = source->dense[pack->cells[i]];
    uint32_t place = 0;
    for (PwWoken *woken = pack->woken; woken < pack->woken + n_woken; woken++) {
        size_t cell =
            (size_t)woken->cell.row * (size_t)source->window.cols + (size_t)woken->cell.col;
        while (place < pack->n_cells && pack->cells[place] < cell)
            place++;
        woken->place = place;
        woken->value = source->dense[cell];
    }
}

void pw_pack_plan(PwPack *pack, const PwActivity *source) {
    const uint32_t most = most_woken(MIN(source->count, cell_room(source)));
    const uint32_t woken = list_woken(pack, source, most);
    double still = woken > most ? 0 : (source->count - woken) / (double)MAX(pack->count, 1);
    if (pack->step != PW_PACK_IDLE && still >= STILL_TO_PACK) {
        pack->uses++;
        gather_values(pack, source, woken);
        pack->step = still < STILL_TO_LEAVE && pack->headroom ? PW_PACK_THIN : PW_PACK_USE;
        if (pack->step == PW_PACK_USE)
            return;
        for (size_t word = 0; word < count_words(source); word++)
            pack->bits[word] &= source->index[word].bits;
        pack->count = source->count - woken;
        pack->headroom--;
        return;
    }
    pw_pack_discard(pack);
    /* A settling's first step wakes many cells, so a pack waits for a second, similar source. */
    if (source->count < cell_room(source) && !pack->pause && still >= STILL_TO_PACK) {
        pack->step = PW_PACK_FILL;
        pack->headroom = PW_HEADROOM;
        list_cells(pack, source);
    }
    pack->pause -= pack->pause > 0;
    pack->uses = 0;
    pack->count = source->count;
    for (size_t word = 0; word < count_words(source); word++)
        pack->bits[word] = source->index[word].bits;
}

void pw_pack_discard(PwPack *pack) {
    if (pack->step == PW_PACK_IDLE)
        return;
    if (pack->uses < LEAST_USES)
        pack->pause = PAUSE;
    pack->step = PW_PACK_IDLE;
}
