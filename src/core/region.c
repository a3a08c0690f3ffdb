#include "core/region.h"

#include <string.h>

PwRect pw_rect_enclose(PwRect a, PwRect b) {
    if (!pw_rect_cells(a) || !pw_rect_cells(b))
        return pw_rect_cells(a) ? a : b;
    int row = MIN(a.row, b.row), col = MIN(a.col, b.col);
    return (PwRect){row, col, MAX(a.row + a.rows, b.row + b.rows) - row,
                    MAX(a.col + a.cols, b.col + b.cols) - col};
}

bool pw_rect_contains(PwRect outer, PwRect inner) {
    return pw_rect_cells(pw_rect_intersect(outer, inner)) == pw_rect_cells(inner);
}

void pw_rect_copy(PwRect to_rect, void *to, PwRect from_rect, const void *from, size_t size) {
    PwRect both = pw_rect_intersect(to_rect, from_rect);
    const int run = both.cols == to_rect.cols && both.cols == from_rect.cols ? both.rows : 1;
    for (int row = both.row; row < both.row + both.rows; row += run)
        memcpy((char *)to + pw_rect_index(to_rect, row, both.col) * size,
               (const char *)from + pw_rect_index(from_rect, row, both.col) * size,
               (size_t)run * (size_t)both.cols * size);
}

static void append(PwRegion *region, PwRect rect) {
    if (!pw_rect_cells(rect))
        return;
    region->rects = g_renew(PwRect, region->rects, (size_t)region->count + 1);
    region->rects[region->count++] = rect;
}

/* Appends to `result` what is left of `rect` around `hole`: above, left, right and below. */
static void append_difference(PwRegion *result, PwRect rect, PwRect hole) {
    hole = pw_rect_intersect(rect, hole);
    if (!pw_rect_cells(hole)) {
        append(result, rect);
        return;
    }
    int below = hole.row + hole.rows, right = hole.col + hole.cols;
    append(result, (PwRect){rect.row, rect.col, hole.row - rect.row, rect.cols});
    append(result, (PwRect){hole.row, rect.col, hole.rows, hole.col - rect.col});
    append(result, (PwRect){hole.row, right, hole.rows, rect.col + rect.cols - right});
    append(result, (PwRect){below, rect.col, rect.row + rect.rows - below, rect.cols});
}

void pw_region_add(PwRegion *region, PwRect rect) {
    g_auto(PwRegion) missing = {0};
    append(&missing, rect);
    for (int i = 0; i < region->count && missing.count; i++) {
        PwRegion rest = {0};
        for (int j = 0; j < missing.count; j++)
            append_difference(&rest, missing.rects[j], region->rects[i]);
        pw_region_clear(&missing);
        missing = rest;
    }
    for (int j = 0; j < missing.count; j++)
        append(region, missing.rects[j]);
}

void pw_region_add_all(PwRegion *region, const PwRegion *other) {
    for (int i = 0; i < other->count; i++)
        pw_region_add(region, other->rects[i]);
}

void pw_region_clear(PwRegion *region) {
    g_free(region->rects);
    *region = (PwRegion){0};
}

size_t pw_region_cells(const PwRegion *region) {
    size_t cells = 0;
    for (int i = 0; i < region->count; i++)
        cells += pw_rect_cells(region->rects[i]);
    return cells;
}

PwRect pw_region_bounds(const PwRegion *region) {
    PwRect bounds = {0};
    for (int i = 0; i < region->count; i++)
        bounds = pw_rect_enclose(bounds, region->rects[i]);
    return bounds;
}

void pw_region_intersect(const PwRegion *a, const PwRegion *b, PwRegion *result) {
    for (int i = 0; i < a->count; i++)
        for (int j = 0; j < b->count; j++)
            append(result, pw_rect_intersect(a->rects[i], b->rects[j]));
}

void pw_region_read(const PwRegion *region, const void *from, PwRect rect, void *to, size_t size) {
    for (int i = 0; i < region->count; i++) {
        pw_rect_copy(rect, to, region->rects[i], from, size);
        from = (const char *)from + pw_rect_cells(region->rects[i]) * size;
    }
}

void pw_region_write(const PwRegion *region, void *to, PwRect rect, const void *from, size_t size) {
    for (int i = 0; i < region->count; i++) {
        pw_rect_copy(region->rects[i], to, rect, from, size);
        to = (char *)to + pw_rect_cells(region->rects[i]) * size;
    }
}
