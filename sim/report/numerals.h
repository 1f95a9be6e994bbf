/* Numbers as text. A long table has millions but few that differ, so the latest are remembered. */
#pragma once

#include <glib.h>
#include <math.h>
#include <stdbool.h>

/* Of a fraction in CSV and JSON. */
enum { SIGNIFICANT_DIGITS = 8 };

/* Any other form is a count of decimals. */
enum { NUMERAL_CSV = -1, NUMERAL_JSON = -2 };

static inline bool is_integer(double number) {
    return fabs(number) < 0x1p53 && number == round(number);
}

/* The number is finite, and not -0. */
void numeral_append(GString *out, double number, int form);
