#include "report/numerals.h"

#include "report/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { SLOTS = 1024 };

struct numeral {
    double number;
    int16_t form, length;
    char text[28];
};

static void spell(GString *out, double number, int form) {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (form >= 0)
        g_string_append_printf(out, "%.*f", form, number);
    else if (is_integer(number))
        g_string_append_len(out, text, snprintf(text, sizeof text, "%" PRId64, (int64_t)number));
    else if (form == NUMERAL_CSV)
        g_string_append_len(out, text,
                            snprintf(text, sizeof text, "%.*g", SIGNIFICANT_DIGITS, number));
    else
        append_json(out, json_of_number(number), 0);
}

void numeral_append(GString *out, double number, int form) {
    static _Thread_local struct numeral latest[SLOTS];
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    struct numeral *slot = &latest[operator_hash(bits) % SLOTS];
    if (slot->length && slot->number == number && slot->form == form) {
        g_string_append_len(out, slot->text, slot->length);
        return;
    }
    size_t start = out->len;
    spell(out, number, form);
    if (out->len - start > sizeof slot->text)
        return;
    *slot = (struct numeral){number, (int16_t)form, (int16_t)(out->len - start)};
    memcpy(slot->text, out->str + start, out->len - start);
}
