#include "tools/cli/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct unit {
    double size;
    const char *name;
} unit_t;

bool parse_integer(const char *text, uint64_t *value) {
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return !errno;
}

bool parse_numbers(const char *text, double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        text += strspn(text, " ");
        if (!amb_number_take(&text, &values[i]) || !isfinite(values[i]))
            return false;
        text += strspn(text, " ");
        if (*text++ != (i + 1 < count ? ',' : '\0'))
            return false;
    }
    return true;
}

number_text_t exact_text(double value) {
    number_text_t number;
    amb_number_format(value + 0.0, number.text); // the sum turns -0 into 0
    return number;
}

number_text_t count_text(double count) {
    number_text_t number = {0};
    if (!(count >= 0 && count < 1e15))
        return exact_text(count);
    char digits[20], *out = number.text;
    int length = snprintf(digits, sizeof digits, "%.0f", count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return number;
}

// `units` rise in size, and end with a zeroed one.
static number_text_t in_units(double value, const unit_t *units) {
    while (units[1].name && fabs(value) >= units[1].size)
        units++;
    number_text_t number;
    double scaled = value / units->size;
    if (scaled >= 999.5)
        snprintf(number.text, sizeof number.text, "%.24s %.4s", count_text(scaled).text, units->name);
    else
        snprintf(number.text, sizeof number.text, "%.3g %s", scaled, units->name);
    return number;
}

number_text_t length_text(double metres) {
    return in_units(metres, (const unit_t[]){{0.001, "mm"}, {0.01, "cm"}, {1, "m"}, {1000, "km"}, {0, NULL}});
}

number_text_t duration_text(double seconds) {
    return in_units(seconds,
                    (const unit_t[]){{1, "s"}, {60, "min"}, {3600, "h"}, {86400, "days"}, {0, NULL}});
}

number_text_t bytes_text(double bytes) {
    return in_units(bytes, (const unit_t[]){{1, "B"}, {1e3, "kB"}, {1e6, "MB"}, {1e9, "GB"}, {0, NULL}});
}
