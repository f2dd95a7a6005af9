// Dates and times of day, as seconds of Unix time. Without a zone they are UTC, whatever the machine's zone.
#pragma once

#include "tools/table/complaint.h"

typedef enum moment_kind { MOMENT_NUMBER, MOMENT_TIME_OF_DAY, MOMENT_DATE } moment_kind_t;

// For 01/02/2024. It is learnt from the first date that can be read only one way.
typedef enum date_order { DATE_ORDER_UNKNOWN, DATE_DAY_FIRST, DATE_MONTH_FIRST } date_order_t;

// What the text looks like; it may still not parse.
moment_kind_t moment_kind(const char *text);

// Takes ISO 8601, 2024/01/31, 31.01.2024, 1/31/2024, 31 Jan 2024 and Jan 31, 2024, each with or without a
// time of day and a zone; or a time of day alone, with its seconds.
bool moment_parse(const char *column, const char *text, date_order_t *order, long double *seconds,
                  complaint_t *complaint);
