/* Rectangles of cells, and sets of them. */
#ifndef PW_CORE_REGION_H
#define PW_CORE_REGION_H

#include "core/base.h"

typedef struct {
    int row, col, rows, cols;
} PwRect;

static inline size_t pw_rect_cells(PwRect rect) {
    return (size_t)rect.rows * (size_t)rect.cols;
}

/* Where a cell of `rect` lies in a row-major array over it. */
static inline size_t pw_rect_index(PwRect rect, int row, int col) {
    return (size_t)(row - rect.row) * (size_t)rect.cols + (size_t)(col - rect.col);
}

/* An empty result has no rows and no columns. */
static inline PwRect pw_rect_intersect(PwRect a, PwRect b) {
    int row = MAX(a.row, b.row), col = MAX(a.col, b.col);
    int rows = MIN(a.row + a.rows, b.row + b.rows) - row;
    int cols = MIN(a.col + a.cols, b.col + b.cols) - col;
    return rows > 0 && cols > 0 ? (PwRect){row, col, rows, cols} : (PwRect){0};
}

PwRect pw_rect_enclose(PwRect a, PwRect b);
bool pw_rect_contains(PwRect outer, PwRect inner);

/* Copies the cells that two row-major arrays have in common, each `size` bytes. */
void pw_rect_copy(PwRect to_rect, void *to, PwRect from_rect, const void *from, size_t size);

/* Disjoint rectangles; zero-initialised it is empty. An array "over a region" holds each
 * rectangle in turn, row-major. That is how a rank keeps its share of every per-unit value. */
typedef struct {
    PwRect *rects;
    int count;
} PwRegion;

/* Appends the parts of `rect` that the region lacks. */
void pw_region_add(PwRegion *region, PwRect rect);
void pw_region_add_all(PwRegion *region, const PwRegion *other);
void pw_region_clear(PwRegion *region);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PwRegion, pw_region_clear)

size_t pw_region_cells(const PwRegion *region);
PwRect pw_region_bounds(const PwRegion *region);
/* Appends what `a` and `b` share to `result`, in an order that depends on them alone. */
void pw_region_intersect(const PwRegion *a, const PwRegion *b, PwRegion *result);

/* Copy the common cells between an array over a region and a row-major array over `rect`. */
void pw_region_read(const PwRegion *region, const void *from, PwRect rect, void *to, size_t size);
void pw_region_write(const PwRegion *region, void *to, PwRect rect, const void *from, size_t size);

#endif
