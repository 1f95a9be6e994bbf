#include "report/sheet.h"

#include "report/json.h"
#include "report/numerals.h"

#include <math.h>
#include <string.h>

struct sheet sheet_new(struct arena *arena) {
    return (struct sheet){arena, arena_list(arena), arena_array(arena, sizeof(struct value)),
                          arena_list(arena)};
}

void sheet_add_column(struct sheet *sheet, const char *name) {
    g_ptr_array_add(sheet->columns, (char *)name);
}

void sheet_add(struct sheet *sheet, struct value value) {
    if (value.kind == VALUE_NUMBER && !isfinite(value.number))
        value.kind = VALUE_NONE;
    if (value.kind == VALUE_NUMBER && value.number == 0)
        value.number = 0; /* not -0 */
    if (value.kind == VALUE_SHAPE)
        value = value_of_name(value_spelling(sheet->arena, value), NOWHERE);
    g_array_append_val(sheet->cells, value);
}

void sheet_add_number(struct sheet *sheet, double number) {
    sheet_add(sheet, value_of_number(number, NOWHERE));
}

void sheet_add_text(struct sheet *sheet, const char *text) {
    sheet_add(sheet, text ? value_of_name(text, NOWHERE) : (struct value){VALUE_NONE});
}

void sheet_clear(struct sheet *sheet) {
    g_array_set_size(sheet->cells, 0);
}

static const struct value *cell_at(const struct sheet *sheet, guint index) {
    return &g_array_index(sheet->cells, struct value, index);
}

static bool is_printable_ascii(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (text[i] < ' ' || text[i] > '~')
            return false;
    return true;
}

/* Appends text without its control characters, and returns the columns that it takes. */
static int append_visible(GString *out, const char *text, size_t length) {
    if (is_printable_ascii(text, length)) {
        if (out)
            g_string_append_len(out, text, (gssize)length);
        return (int)length;
    }
    int width = 0;
    char *valid = g_utf8_make_valid(text, (gssize)length);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_unichar_iscntrl(g_utf8_get_char(at)) ? ' ' : g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
        if (out)
            g_string_append_unichar(out, character);
    }
    g_free(valid);
    return width;
}

void append_wrapped(GString *out, const char *first_indent, const char *indent, const char *text) {
    int column = append_visible(out, first_indent, strlen(first_indent));
    bool line_empty = true;
    for (text += strspn(text, " \n"); *text; text += strspn(text, " \n")) {
        size_t length = strcspn(text, " \n");
        if (!line_empty && column + 1 + append_visible(NULL, text, length) > PAGE_WIDTH) {
            g_string_append_c(out, '\n');
            column = append_visible(out, indent, strlen(indent));
        } else if (!line_empty) {
            column += append_visible(out, " ", 1);
        }
        column += append_visible(out, text, length);
        line_empty = false;
        text += length;
    }
    g_string_append_c(out, '\n');
}

struct column {
    int width, decimals;
    bool numeric;
};

static int text_width(const char *text) {
    return append_visible(NULL, text, strlen(text));
}

static const char *fixed_text(double number, int decimals, GString *scratch) {
    numeral_append(g_string_truncate(scratch, 0), number, decimals);
    return scratch->str;
}

/* Enough decimals for four digits of the column's largest number, so that the points line up. */
static struct column measure_column(const struct sheet *sheet, guint index, GString *scratch) {
    struct column column = {text_width(sheet->columns->pdata[index])};
    double ends[] = {INFINITY, -INFINITY};
    bool whole = true;
    for (guint i = index; i < sheet->cells->len; i += sheet->columns->len) {
        const struct value *cell = cell_at(sheet, i);
        if (cell->kind == VALUE_NAME)
            column.width = MAX(column.width, text_width(cell->name));
        if (cell->kind != VALUE_NUMBER)
            continue;
        column.numeric = true;
        ends[0] = MIN(ends[0], cell->number);
        ends[1] = MAX(ends[1], cell->number);
        whole &= cell->number == round(cell->number);
    }
    column.decimals = whole ? 0 : CLAMP(3 - (int)floor(log10(MAX(-ends[0], ends[1])) + 1e-4), 0, 6);
    for (size_t i = 0; column.numeric && i < G_N_ELEMENTS(ends); i++)
        column.width = MAX(column.width, text_width(fixed_text(ends[i], column.decimals, scratch)));
    return column;
}

static void append_spaces(GString *out, int count) {
    while (count-- > 0)
        g_string_append_c(out, ' ');
}

static void append_aligned(GString *out, const char *text, const struct column *column, bool last) {
    int padding = column->width - text_width(text);
    append_spaces(out, 2 + (column->numeric ? padding : 0));
    append_visible(out, text, strlen(text));
    append_spaces(out, column->numeric ? 0 : padding);
    if (!last)
        return;
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

void sheet_append_text(const struct sheet *sheet, GString *out) {
    guint count = sheet->columns->len;
    struct column *columns = ARENA_NEW(sheet->arena, struct column, count);
    GString *scratch = arena_string(sheet->arena);
    for (guint i = 0; i < count; i++) {
        columns[i] = measure_column(sheet, i, scratch);
        append_aligned(out, sheet->columns->pdata[i], &columns[i], i + 1 == count);
    }
    for (guint i = 0; count > 0 && i < sheet->cells->len; i++) {
        const struct value *cell = cell_at(sheet, i);
        const struct column *column = &columns[i % count];
        const char *text = cell->kind == VALUE_NAME ? cell->name : "";
        if (cell->kind == VALUE_NUMBER)
            text = fixed_text(cell->number, column->decimals, scratch);
        append_aligned(out, text, column, (i + 1) % count == 0);
    }
}

/* A leading apostrophe keeps a spreadsheet from taking text for a formula. */
static void append_csv_text(GString *out, const char *text) {
    char first = text[strspn(text, " \n")];
    bool formula = first && strchr("=+-@\t\r", first);
    bool quoted = strpbrk(text, ",;\"\t\r\n");
    if (quoted)
        g_string_append_c(out, '"');
    if (formula)
        g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

void sheet_append_csv_header(const struct sheet *sheet, GString *out) {
    for (guint i = 0; i < sheet->columns->len; i++) {
        append_csv_text(out, sheet->columns->pdata[i]);
        g_string_append_c(out, i + 1 == sheet->columns->len ? '\n' : ',');
    }
}

void sheet_append_csv_rows(const struct sheet *sheet, GString *out) {
    for (guint i = 0; i < sheet->cells->len; i++) {
        const struct value *cell = cell_at(sheet, i);
        if (cell->kind == VALUE_NUMBER)
            numeral_append(out, cell->number, NUMERAL_CSV);
        else if (cell->kind == VALUE_NAME)
            append_csv_text(out, cell->name);
        g_string_append_c(out, (i + 1) % sheet->columns->len == 0 ? '\n' : ',');
    }
}

json_t *value_json(struct value value) {
    if (value.kind == VALUE_NAME) {
        char *valid = g_utf8_make_valid(value.name, -1);
        json_t *string = json_string(valid);
        g_free(valid);
        return string;
    }
    if (value.kind == VALUE_NONE || !isfinite(value.number))
        return json_null();
    return is_integer(value.number) ? json_integer((json_int_t)value.number)
                                    : json_real(value.number);
}

json_t *sheet_json(const struct sheet *sheet) {
    json_t *rows = json_array();
    json_t *row = NULL;
    for (guint i = 0; i < sheet->cells->len; i++) {
        guint column = i % sheet->columns->len;
        if (column == 0)
            json_array_append_new(rows, row = json_object());
        json_object_set_new(row, sheet->columns->pdata[column], value_json(*cell_at(sheet, i)));
    }
    return rows;
}

static int append_bytes(const char *bytes, size_t size, void *out) {
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

void append_json(GString *out, json_t *json, int indent) {
    json_dump_callback(json, append_bytes, out,
                       (size_t)JSON_INDENT(indent) | JSON_REAL_PRECISION(SIGNIFICANT_DIGITS) |
                           JSON_ENCODE_ANY);
    json_decref(json);
}

static const char *json_key(struct sheet *sheet, guint column) {
    if (column == sheet->json_keys->len) {
        GString *key = arena_string(sheet->arena);
        append_json(key, json_of_text(sheet->columns->pdata[column]), 0);
        g_ptr_array_add(sheet->json_keys, g_string_append(key, ": ")->str);
    }
    return sheet->json_keys->pdata[column];
}

void sheet_append_json_row(struct sheet *sheet, bool first, enum json_layout layout, GString *out) {
    static const struct {
        const char *open, *between, *close;
    } marks[] = {
        [ROW_A_LINE] = {"{", ", ", "}"}, [MEMBER_A_LINE] = {"{\n      ", ",\n      ", "\n    }"}};
    g_string_append(out, first ? "\n    " : ",\n    ");
    for (guint i = 0; i < sheet->columns->len; i++) {
        const struct value *cell = cell_at(sheet, i);
        g_string_append(out, i ? marks[layout].between : marks[layout].open);
        g_string_append(out, json_key(sheet, i));
        if (cell->kind == VALUE_NUMBER)
            numeral_append(out, cell->number, NUMERAL_JSON);
        else
            append_json(out, value_json(*cell), 0);
    }
    g_string_append(out, marks[layout].close);
}
