// A grid's text form. A game may have set a locale with a decimal comma, so the C library never sees a point.
#include "grid/vec3.h"

#include <ambit/grid.h>

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 32, MAX_DIGITS = 64, MAX_EXPONENT = 100000 };

static const char DIGITS[] = "0123456789";
static const char BLANKS[] = " \t\r\n";

static void format_number(double value, char text[NUMBER_BYTES]) {
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, NUMBER_BYTES, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    char *point = text + strspn(text, "-0123456789");
    if (!isfinite(value) || !*point || *point == 'e')
        return;
    const char *fraction = point + strcspn(point, DIGITS);
    *point = '.';
    memmove(point + 1, fraction, strlen(fraction) + 1);
}

const char *ambit_grid_format(const ambit_grid_t *grid, char *text, size_t capacity) {
    const double values[6] = {grid->edge.x,   grid->edge.y,   grid->edge.z,
                              grid->offset.x, grid->offset.y, grid->offset.z};
    char numbers[6][NUMBER_BYTES];
    for (size_t i = 0; i < 6; i++)
        format_number(values[i], numbers[i]);
    snprintf(text, capacity, "%s edge=%s,%s,%s offset=%s,%s,%s", grid->planar ? "planar" : "volumetric",
             numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]);
    return text;
}

static bool take(const char **text, const char *word) {
    const char *start = *text + strspn(*text, BLANKS);
    if (strncmp(start, word, strlen(word)) != 0)
        return false;
    *text = start + strlen(word);
    return true;
}

static bool take_exponent(const char **text, long *exponent) {
    *exponent = 0;
    if (**text != 'e' && **text != 'E')
        return true;
    const char *digits = *text + 1 + ((*text)[1] == '-' || (*text)[1] == '+');
    size_t length = strspn(digits, DIGITS);
    if (!length)
        return false;
    *exponent = strtol(*text + 1, NULL, 10);
    *text = digits + length;
    return *exponent >= -MAX_EXPONENT && *exponent <= MAX_EXPONENT;
}

// Reads "64.5" as "645e-1".
static bool take_number(const char **text, double *value) {
    bool negative = take(text, "-");
    if (take(text, "inf") || take(text, "nan")) {
        *value = NAN;
        return true;
    }
    const char *whole = *text + strspn(*text, BLANKS);
    size_t whole_length = strspn(whole, DIGITS);
    const char *fraction = whole + whole_length + (whole[whole_length] == '.');
    size_t fraction_length = strspn(fraction, DIGITS), length = whole_length + fraction_length;
    *text = fraction + fraction_length;
    long exponent;
    if (!length || length > MAX_DIGITS || !take_exponent(text, &exponent))
        return false;
    char plain[MAX_DIGITS + NUMBER_BYTES];
    snprintf(plain, sizeof plain, "%s%.*s%.*se%ld", negative ? "-" : "", (int)whole_length, whole,
             (int)fraction_length, fraction, exponent - (long)fraction_length);
    *value = strtod(plain, NULL);
    return true;
}

static bool take_axes(const char **text, ambit_vec3_t *axes) {
    if (!take_number(text, &axes->x))
        return false;
    axes->y = axes->z = axes->x;
    return !take(text, ",") ||
           (take_number(text, &axes->y) && take(text, ",") && take_number(text, &axes->z));
}

int ambit_grid_parse(const char *text, ambit_grid_t *grid) {
    ambit_grid_t parsed = {.planar = take(&text, "planar")};
    if (!parsed.planar && !take(&text, "volumetric"))
        return AMBIT_EINVAL;
    if (!take(&text, "edge=") || !take_axes(&text, &parsed.edge))
        return AMBIT_EINVAL;
    if (take(&text, "offset=") && !take_axes(&text, &parsed.offset))
        return AMBIT_EINVAL;
    if (text[strspn(text, BLANKS)])
        return AMBIT_EINVAL;
    if (!amb_vec3_is_finite(parsed.edge) || !amb_vec3_is_finite(parsed.offset))
        return AMBIT_ENOTFINITE;
    if (!ambit_grid_is_valid(&parsed))
        return AMBIT_EINVAL;
    *grid = parsed;
    return 0;
}
