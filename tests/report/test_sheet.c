#include "report/numerals.h"
#include "report/sheet.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static struct sheet sample(void) {
    struct sheet sheet = sheet_new(test_arena());
    sheet_add_column(&sheet, "name");
    sheet_add_column(&sheet, "rate");
    sheet_add_column(&sheet, "bytes");
    sheet_add_text(&sheet, "日本");
    sheet_add_number(&sheet, 200.0 / 3);
    sheet_add_number(&sheet, 123456789012);
    sheet_add(&sheet, (struct value){VALUE_SHAPE, .number = 128, .x = 16});
    sheet_add_number(&sheet, -1.5);
    sheet_add_number(&sheet, NAN);
    sheet_add_text(&sheet, NULL);
    sheet_add_number(&sheet, -0.0);
    sheet_add_number(&sheet, INFINITY);
    return sheet;
}

static void text_lines_up_by_display_width_and_by_decimal_point(void **state) {
    (void)state;
    struct sheet sheet = sample();
    GString *out = arena_string(test_arena());
    sheet_append_text(&sheet, out);
    assert_string_equal(out->str, "  name   rate         bytes\n"
                                  "  日本  66.67  123456789012\n"
                                  "  16x8  -1.50\n"
                                  "         0.00\n");
}

static void csv_keeps_whole_numbers_whole_and_leaves_missing_ones_blank(void **state) {
    (void)state;
    struct sheet sheet = sample();
    GString *out = arena_string(test_arena());
    sheet_append_csv_header(&sheet, out);
    sheet_append_csv_rows(&sheet, out);
    assert_string_equal(out->str,
                        "name,rate,bytes\n日本,66.666667,123456789012\n16x8,-1.5,\n,0,\n");
}

static void json_has_a_flat_object_for_each_row(void **state) {
    (void)state;
    struct sheet sheet = sample();
    GString *out = arena_string(test_arena());
    append_json(out, sheet_json(&sheet), 0);
    assert_string_equal(out->str,
                        "[{\"name\": \"日本\", \"rate\": 66.666667, \"bytes\": 123456789012}, "
                        "{\"name\": \"16x8\", \"rate\": -1.5, \"bytes\": null}, "
                        "{\"name\": null, \"rate\": 0, \"bytes\": null}]");
}

static void json_survives_bytes_that_are_not_utf8(void **state) {
    (void)state;
    GString *out = arena_string(test_arena());
    append_json(out, value_json(value_of_name("caf\xE9", NOWHERE)), 0);
    assert_string_equal(out->str, "\"caf\uFFFD\"");
}

static void text_in_csv_stays_one_cell_and_never_becomes_a_formula(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a,b", "\"a,b\"\n"},     {"say \"x\"", "\"say \"\"x\"\"\"\n"},
        {"a\nb", "\"a\nb\"\n"},   {"a;=1", "\"a;=1\"\n"},
        {"a\t=1", "\"a\t=1\"\n"}, {"=1+1", "'=1+1\n"},
        {" +1", "' +1\n"},        {"-O3", "'-O3\n"},
        {"@x", "'@x\n"},          {"\n=1", "\"'\n=1\"\n"},
        {"a=1", "a=1\n"},         {" ", " \n"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct sheet sheet = sheet_new(test_arena());
        GString *out = arena_string(test_arena());
        sheet_add_column(&sheet, "text");
        sheet_add_text(&sheet, cases[i][0]);
        sheet_append_csv_rows(&sheet, out);
        assert_string_equal(out->str, cases[i][1]);
    }
}

static void prose_wraps_at_the_page_width_without_control_characters(void **state) {
    (void)state;
    GString *out = arena_string(test_arena());
    append_wrapped(out, "> ", "  ", format("%s\n\033[2J", repeated("ééééééééé ", 10)));
    assert_string_equal(out->str, format(">%s\n  ééééééééé  [2J\n", repeated(" ééééééééé", 9)));
}

static void a_row_of_json_is_as_jansson_would_write_it(void **state) {
    (void)state;
    static const double numbers[] = {0,    -7,         0.1,    200.0 / 3, 1e-5, 0.99999999999,
                                     1e20, 12345678.9, 0x1p53, 1e9 + 0.5, NAN};
    static const char *const texts[] = {"",        "a/b",  "\"a\"",   "a\\",
                                        "a\n\x7F", "日本", "caf\xE9", NULL};
    struct sheet sheet = sheet_new(test_arena());
    for (size_t i = 0; i < COUNT(numbers); i++)
        sheet_add_number(&sheet, numbers[i]);
    for (size_t i = 0; i < COUNT(texts); i++)
        sheet_add_text(&sheet, texts[i]);
    for (guint i = 0; i < sheet.cells->len; i++)
        sheet_add_column(&sheet, format("column %u", i));
    GString *ours = arena_string(test_arena());
    GString *theirs = arena_string(test_arena());
    sheet_append_json_row(&sheet, true, ROW_A_LINE, ours);
    append_json(theirs, sheet_json(&sheet), 0);
    assert_string_equal(format("[%s]", ours->str + strlen("\n    ")), theirs->str);
    sheet_append_json_row(&sheet, true, MEMBER_A_LINE, g_string_truncate(ours, 0));
    append_json(g_string_truncate(theirs, 0), json_pack("{so}", "a", sheet_json(&sheet)), 2);
    assert_string_equal(format("{\n  \"a\": [%s\n  ]\n}", ours->str), theirs->str);
}

/* Far more numbers than are remembered, each met again in another form. The oracle is printf. */
static void a_number_is_spelt_alike_whatever_came_before(void **state) {
    (void)state;
    GRand *random = seeded(1);
    GString *text = arena_string(test_arena());
    for (int i = 0; i < 30000; i++) {
        double number = (g_rand_int_range(random, -1500, 1500) + 0.5) / 7 * (i % 50 ? 1 : 1e40);
        int form = g_rand_int_range(random, NUMERAL_CSV, 3);
        numeral_append(g_string_truncate(text, 0), number, form);
        assert_string_equal(text->str, form == NUMERAL_CSV ? format("%.8g", number)
                                                           : format("%.*f", form, number));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_lines_up_by_display_width_and_by_decimal_point),
        cmocka_unit_test(csv_keeps_whole_numbers_whole_and_leaves_missing_ones_blank),
        cmocka_unit_test(json_has_a_flat_object_for_each_row),
        cmocka_unit_test(json_survives_bytes_that_are_not_utf8),
        cmocka_unit_test(text_in_csv_stays_one_cell_and_never_becomes_a_formula),
        cmocka_unit_test(prose_wraps_at_the_page_width_without_control_characters),
        cmocka_unit_test(a_row_of_json_is_as_jansson_would_write_it),
        cmocka_unit_test(a_number_is_spelt_alike_whatever_came_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
