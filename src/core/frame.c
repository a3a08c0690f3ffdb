#include "core/frame.h"

/* Far enough off any sheet, and small enough that sums of a few stay within an int. */
static const double FAR_CELLS = 1 << 26;

static int whole_cells(double cells) {
    return (int)fmin(fmax(floor(cells), -FAR_CELLS), FAR_CELLS);
}

bool pw_frame_init(PwFrame *frame, const double bounds[4], double nominal_density, GError **error) {
    double width = bounds[2] - bounds[0], height = bounds[3] - bounds[1];
    if (!(width > 0 && height > 0))
        return pw_bad_input(error, "the bounds must have a positive width and height");
    if (!(nominal_density > 0))
        return pw_bad_input(error, "the density must be positive");
    double cols = floor(nominal_density * width), density = cols / width;
    double rows = round(height * density);
    if (cols < 1 || rows < 1)
        return pw_bad_input(error, "at this density the sheet is too small to hold one unit");
    if (!(cols <= PW_MAX_SIDE && rows <= PW_MAX_SIDE))
        return pw_bad_input(error, "the sheet would have %.0f x %.0f units; the limit is %d a side",
                            rows, cols, PW_MAX_SIDE);
    double middle = bounds[3] - height / 2, half = rows / density / 2;
    *frame = (PwFrame){.left = bounds[0],
                       .bottom = middle - half,
                       .right = bounds[2],
                       .top = middle + half,
                       .nominal_density = nominal_density,
                       .density = density,
                       .rows = (int)rows,
                       .cols = (int)cols};
    return true;
}

int pw_frame_row(const PwFrame *frame, double y) {
    return whole_cells((frame->top - y) * frame->density);
}

int pw_frame_col(const PwFrame *frame, double x) {
    return whole_cells((x - frame->left) * frame->density);
}

static double to_ten_decimals(double value) {
    return rint(1e10 * value) / 1e10;
}

double pw_frame_x(const PwFrame *frame, int col) {
    return to_ten_decimals((col + 0.5) * (1 / frame->density) + frame->left);
}

double pw_frame_y(const PwFrame *frame, int row) {
    return to_ten_decimals(frame->top - (row + 0.5) * (1 / frame->density));
}

int pw_frame_half_width(const PwFrame *frame, double radius) {
    int middle = frame->cols / 2;
    int end =
        whole_cells((pw_frame_x(frame, middle) + radius - frame->left) * frame->density + 0.5);
    return MAX(1, end - middle - 1);
}
