#include "core/base.h"

GQuark pw_error_quark(void) {
    return g_quark_from_static_string("pinwheel-error");
}

G_GNUC_PRINTF(3, 0)
static void set_error(GError **error, PwErrorCode code, const char *format, va_list arguments) {
    g_propagate_error(error, g_error_new_valist(PW_ERROR, (int)code, format, arguments));
}

bool pw_bad_input(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, PW_ERROR_INPUT, format, arguments);
    va_end(arguments);
    return false;
}

bool pw_fail(GError **error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set_error(error, PW_ERROR_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

void *pw_alloc(size_t count, size_t size, GError **error) {
    if (error && *error)
        return NULL;
    void *memory = g_try_malloc0_n(MAX(count, 1), MAX(size, 1));
    if (!memory)
        pw_fail(error, "out of memory: could not allocate %.0f bytes",
                (double)count * (double)size);
    return memory;
}

bool pw_time_from_double(double value, PwTime *time) {
    if (!(fabs(value) <= 1e12))
        return false;
    *time = llround(value * (double)PW_TIME_UNIT);
    return true;
}

double pw_time_to_double(PwTime time) {
    return (double)time / (double)PW_TIME_UNIT;
}

char *pw_time_text(PwTime time) {
    GString *text = g_string_new(time < 0 ? "-" : "");
    g_string_append_printf(text, "%" G_GINT64_FORMAT ".%06d", ABS(time) / PW_TIME_UNIT,
                           (int)(ABS(time) % PW_TIME_UNIT));
    while (text->str[text->len - 1] == '0')
        g_string_truncate(text, text->len - 1);
    if (text->str[text->len - 1] == '.')
        g_string_truncate(text, text->len - 1);
    return g_string_free(text, FALSE);
}
