#include "tools/table/decimal.h"

#include "tools/cli/numbers.h"
#include "tools/table/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

static bool may_be_thousands(const char *number) {
    number += strspn(number, "+-");
    size_t before = strspn(number, DIGITS);
    return *number != '0' && before >= 1 && before <= 3 && strspn(number + before + 1, DIGITS) == 3 &&
           !number[before + 4];
}

static bool note_mark(decimals_t *decimals, const char *column, const char *cell, refusal_t *refusal) {
    bool comma = strchr(cell, ',');
    size_t *own_line = comma ? &decimals->comma_line : &decimals->point_line;
    size_t other_line = comma ? decimals->point_line : decimals->comma_line;
    if (other_line)
        return refuse(
            refusal,
            "%s is '%s', with a %s, but a number in line %zu has a %s; use one decimal mark, and no "
            "thousands separators",
            column, cell, comma ? "comma" : "point", other_line, comma ? "point" : "comma");
    if (!*own_line && comma)
        snprintf(decimals->first_with_comma, sizeof decimals->first_with_comma, "%.*s",
                 (int)sizeof decimals->first_with_comma - 1, cell);
    if (!*own_line)
        *own_line = refusal->line;
    decimals->comma_is_decimal |= comma && !may_be_thousands(cell);
    return true;
}

bool decimals_read(decimals_t *decimals, const char *column, const char *cell, double *value,
                   long double *precise, refusal_t *refusal) {
    if (!*cell)
        return refuse(refusal, "%s is empty", column);
    bool minus = !strncmp(cell, MINUS_SIGN, 3);
    char number[400], plain[sizeof number];
    bool fits =
        (size_t)snprintf(number, sizeof number, "%s%s", minus ? "-" : "", cell + 3 * minus) < sizeof number;
    memcpy(plain, number, strlen(number) + 1);
    char *mark = strpbrk(plain, ".,");
    if (mark && strpbrk(mark + 1, ".,") && !plain[strspn(plain, DIGITS "+-.,")])
        return refuse(refusal, "%s is '%.60s'; write numbers without thousands separators", column, cell);
    if (mark)
        *mark = '.';
    if (!fits || !parse_numbers(plain, value, 1))
        return refuse(refusal, "%s is '%.60s', which is not a finite number", column, cell);
    if (precise)
        *precise = strtold(plain, NULL);
    return !mark || note_mark(decimals, column, number, refusal);
}

bool decimals_are_certain(const decimals_t *decimals, refusal_t *refusal) {
    if (!decimals->comma_line || decimals->comma_is_decimal)
        return true;
    refusal->line = decimals->comma_line;
    return refuse(refusal,
                  "the comma in '%s' may mark decimals or thousands; write a decimal point, or no separator",
                  decimals->first_with_comma);
}
