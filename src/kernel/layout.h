/* Where each weight is kept. A tile is 4x4 destination units, one for each vector lane. For every
 * source cell that any of them reads, it has a "line": the 16 units' weights from that cell, which
 * fill one cache line. Lines are in source raster order, and a lane whose field lacks the cell
 * holds 0. A silent source is skipped by skipping its line. */
#ifndef PW_KERNEL_LAYOUT_H
#define PW_KERNEL_LAYOUT_H

#include "core/region.h"
#include "kernel/half.h"

#define PW_TILE_SIDE 4
#define PW_LANES 16
/* Of a line of floats. */
#define PW_LINE_BYTES (PW_LANES * sizeof(float))
#define PW_ALL_LANES 0xffff
/* Convolutions take this many rows of PW_LANES units at a time, to have enough chains. */
#define PW_PATCH_ROWS 8

typedef struct {
    int32_t row, col;
} PwCell;

/* The cells of a field, around its centre. */
typedef struct {
    int half;
    const int *reach; /* [2 half + 1]: row i keeps the columns within reach[i] of the centre, or
                         none at -1 */
    PwRect limits;    /* cells outside are cropped */
} PwFootprint;

/* A rectangle of units, as a position and a row stride in an array over a rank's units. */
typedef struct {
    size_t unit; /* the top left one */
    int stride, rows, cols;
} PwUnitRect;

/* Consecutive lines for consecutive source cells of one row. */
typedef struct {
    int32_t row, col; /* from the tile's origin */
    int32_t count;
    uint32_t line; /* from the tile's first */
} PwStrip;

/* The shape of a tile's lines. Tiles whose fields lie alike, as most do, share one. */
typedef struct {
    int rows, cols;
    bool is_whole; /* it has one strip for each row, which sparse_layout.h's outlines need not */
    /* In raster order. */
    PwStrip *strips;
    int n_strips;
    int *row_starts; /* for each row and one more: how many strips lie above it */
    uint32_t lines;
    uint16_t *lanes;     /* for each line: bit 4 r + c is set if unit (r, c) has that cell */
    uint32_t first_tile; /* of those that have this outline */
} PwOutline;

/* Frees its arrays. */
void pw_outline_clear(PwOutline *outline);

typedef struct {
    PwUnitRect place;
    PwCell corner; /* its top left unit, on the destination sheet */
    PwCell origin; /* the top left of the cells that it reads, on the source sheet */
    const PwOutline *outline;
    uint32_t line; /* its first, among all the lines */
} PwTile;

typedef struct {
    PwUnitRect place;
    PwCell centre; /* of its top left unit's field */
} PwPatch;

typedef struct {
    PwTile *tiles; /* each rectangle of the region in turn, in raster order */
    uint32_t n_tiles;
    size_t n_units;
    uint32_t lines, most_lines; /* in all, and in the largest tile */
    /* Whether tiles of one outline have the same lines, as they may when every unit has the same
     * weights. Only an outline's first tile is then written, and nothing learns. */
    bool uniform;
    /* Whether storage may leave out lines of zeros. Every update must then have `keep_zeros`, and
     * no response be a distance. */
    bool sparse;
    /* Whether storage keeps each weight as a PwHalf. Whatever is written must be rounded first. */
    bool half;
    /* Present if uniform, and each unit's centre is one cell on from its neighbour's. */
    PwPatch *patches;
    uint32_t n_patches;
    GHashTable *outlines; /* owns them */
} PwLayout;

/* `centres` is over `units`. The layout is counted: release it with pw_layout_unref. */
PwLayout *pw_layout_new(const PwRegion *units, const PwCell *centres, const PwFootprint *footprint,
                        bool uniform, GError **error);
PwLayout *pw_layout_ref(PwLayout *layout);
void pw_layout_unref(PwLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PwLayout, pw_layout_unref)

/* As it is stored. */
static inline size_t pw_line_bytes(bool half) {
    return PW_LANES * (half ? sizeof(PwHalf) : sizeof(float));
}

/* Copy `count` lines between floats and the form in which the layout has them stored. */
void pw_layout_load_lines(const PwLayout *layout, float *to, const void *from, size_t count);
void pw_layout_store_lines(const PwLayout *layout, void *to, const float *from, size_t count);

/* Where a line is, among the stored ones that start at `weights`. */
static inline void *pw_layout_line(const PwLayout *layout, void *weights, size_t line) {
    return (char *)weights + line * pw_line_bytes(layout->half);
}

/* A loop that looks these up vectorises on more CPUs than one that shifts. */
static const uint32_t pw_lane_bits[PW_LANES] = {1,   2,   4,    8,    16,   32,   64,    128,
                                                256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

static inline bool pw_lane_is_used(const PwTile *tile, int lane) {
    return lane / PW_TILE_SIDE < tile->place.rows && lane % PW_TILE_SIDE < tile->place.cols;
}

static inline size_t pw_count_lanes(uint16_t lanes) {
    return (size_t)__builtin_popcount(lanes);
}

/* The strip that has this cell, if any does. Otherwise it is another of that row, or empty. */
static inline PwStrip pw_outline_strip_at(const PwOutline *outline, int row, int col) {
    int first = outline->row_starts[row], last = outline->row_starts[row + 1] - 1;
    while (last > first && outline->strips[last].col > col)
        last--;
    return last < first ? (PwStrip){0} : outline->strips[last];
}

static inline bool pw_strip_ends_row(const PwOutline *outline, int strip) {
    return strip + 1 == outline->row_starts[outline->strips[strip].row + 1];
}

static inline size_t pw_lane_unit(const PwTile *tile, int lane) {
    return tile->place.unit + (size_t)(lane / PW_TILE_SIDE) * (size_t)tile->place.stride +
           (size_t)(lane % PW_TILE_SIDE);
}

/* The cells of one row of a field, cropped. Empty if there are none. */
static inline PwRect pw_footprint_row(const PwFootprint *footprint, PwCell centre, int row) {
    int i = row - centre.row + footprint->half;
    if (i < 0 || i > 2 * footprint->half)
        return (PwRect){0};
    int reach = footprint->reach[i];
    return pw_rect_intersect((PwRect){row, centre.col - reach, 1, 2 * reach + 1},
                             footprint->limits);
}

/* The square around a field, cropped. */
static inline PwRect pw_footprint_box(const PwFootprint *footprint, PwCell centre) {
    int half = footprint->half;
    PwRect square = {centre.row - half, centre.col - half, 2 * half + 1, 2 * half + 1};
    return pw_rect_intersect(square, footprint->limits);
}

#endif
