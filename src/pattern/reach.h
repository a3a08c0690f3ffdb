/* The cells of a canvas that a figure reaches. */
#ifndef PW_PATTERN_REACH_H
#define PW_PATTERN_REACH_H

#include "pattern/evaluated.h"

/* An ellipse, as the middle and the half-length of each of its horizontal chords. */
typedef struct {
    double height; /* half of it */
    double shear;  /* the middle moves this far in x for each unit of y */
    double width;  /* half the chord through the centre */
} PwReach;

static inline PwReach pw_reach_of(const PwLayer *layer) {
    const PwFigure *figure = &layer->figure;
    double u, v;
    pw_pattern_class(layer->pattern)->reach(figure, &u, &v);
    double height = hypot(u * figure->sine, v * figure->cosine);
    return (PwReach){height, (u * u - v * v) * figure->sine * figure->cosine / (height * height),
                     u * v / height};
}

/* Narrows the cells from *first up to *end to those within `half` of `centre`, with one to spare. A
 * NaN, from a figure of absurd size, narrows nothing. */
static inline void pw_clip_axis(const double *centres, int count, double centre, double half,
                                int *first, int *end) {
    if (count < 2)
        return;
    const double step = (centres[count - 1] - centres[0]) / (count - 1);
    const double middle = (centre - centres[0]) / step, cells = half / fabs(step) + 1;
    if (middle - cells > *first)
        *first = middle - cells < *end ? (int)(middle - cells) + 1 : *end;
    if (middle + cells + 1 < *end)
        *end = middle + cells > *first ? (int)(middle + cells) + 1 : *first;
}

static inline void pw_clip_row(const PwReach *reach, const PwFigure *figure, const PwCanvas *canvas,
                               int row, int *first, int *end) {
    double dy = canvas->y[row] - figure->y, rise = dy / reach->height;
    if (fabs(rise) > 1) {
        *end = *first;
        return;
    }
    pw_clip_axis(canvas->x, canvas->cols, figure->x + reach->shear * dy,
                 reach->width * sqrt(1 - rise * rise), first, end);
}

#endif
