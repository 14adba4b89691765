#include "support.h"

#include "render/text/table.h"

static void assert_page(Writer *out, const char *expected)
{
    assert_string_equal(out->text->str, expected);
    g_string_free(out->text, TRUE);
}

TEST(paragraphs_wrap_by_display_width_and_keep_units_with_numbers)
{
    Writer out = {g_string_new(NULL), {.width = 12}, false, CUT_NOTHING};
    write_item(&out, "-", TINT_PLAIN, "took 1,993 ms in /a/very/long/path 茅台酒茅台酒茅台");
    assert_page(&out, "- took\n  1,993 ms\n  in\n  /a/very/long/path\n  茅台酒茅台\n  酒茅台\n");
}

TEST(long_text_is_clipped_in_its_middle)
{
    g_autofree char *clipped = display_clip("茅台酒茅台酒茅台酒 500ml", 14);
    assert_string_equal(clipped, "茅台酒...500ml");
}

static void draw_sample(Writer *out)
{
    g_autoptr(Table) table = table_new(1);
    table_column(table, "product", ALIGN_LEFT);
    table_column(table, "unused", ALIGN_LEFT);
    table_column(table, "orders", ALIGN_RIGHT);
    table_column(table, "verdict", ALIGN_LEFT);
    const char *const cells[] = {"茅台酒", "", "7", "safe", "a|<b>\n", "", "1,000", "corrupt"};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        table_cell(table, TINT_PLAIN, cells[i]);
    table_draw(table, out);
}

TEST(tables_align_by_display_width_and_split_when_too_wide)
{
    Writer wide = {g_string_new(NULL), {.width = 80}, false, CUT_NOTHING};
    draw_sample(&wide);
    assert_page(&wide, "product      orders  verdict\n"
                       "茅台酒            7  safe\n"
                       "a|<b>\\u000a   1,000  corrupt\n");
    Writer narrow = {g_string_new(NULL), {.width = 24}, false, CUT_NOTHING};
    draw_sample(&narrow);
    assert_page(&narrow, "product      orders\n"
                         "茅台酒            7\n"
                         "a|<b>\\u000a   1,000\n"
                         "\n"
                         "product      verdict\n"
                         "茅台酒       safe\n"
                         "a|<b>\\u000a  corrupt\n");
}

TEST(text_does_not_become_markdown)
{
    Writer out = {g_string_new(NULL), {.width = 80}, true, CUT_NOTHING};
    draw_sample(&out);
    write_command(&out, "# [a](b) `c` _d_ on_lost_lock", "``` <img>");
    assert_page(&out, "| product | orders | verdict |\n"
                      "| --- | --: | --- |\n"
                      "| 茅台酒 | 7 | safe |\n"
                      "| a\\|&lt;b&gt;\\\\u000a | 1,000 | corrupt |\n\n"
                      "\\# \\[a\\](b) \\`c\\` \\_d\\_ on_lost_lock:\n\n"
                      "<pre>``` &lt;img&gt;</pre>\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paragraphs_wrap_by_display_width_and_keep_units_with_numbers),
        cmocka_unit_test(long_text_is_clipped_in_its_middle),
        cmocka_unit_test(tables_align_by_display_width_and_split_when_too_wide),
        cmocka_unit_test(text_does_not_become_markdown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
