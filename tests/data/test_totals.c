/* Rows of totals, and rows that only look like them. */
#include "tables.h"

#include "base/phrase.h"

/* The targets of the rows that were read, in order. */
static void assert_targets(const char *text, const char *settings, const char *expected) {
    lineal_table *table = table_of(text, PHRASE("task regress %s", settings).text, NULL);
    Phrase found = {""};
    for (size_t row = 0; row < table->rows; row++)
        phrase_add(&found, "%s%g", row ? " " : "", table_targets(table)[row]);
    if (strcmp(found.text, expected) != 0)
        fail_msg("%s gives %s", text, found.text);
    lineal_table_destroy(table);
}

#define HEADER "firm,price,staff,sales\n"
#define NORTH "a,2.5,11,130\nb,3.5,17,210\na,4,12,170\n"
#define SOUTH "b,1.5,14,150\na,2,19,240\n"

TEST(totals_are_left_out_whatever_they_are_called) {
    const char *const texts[] = {
        HEADER NORTH SOUTH "Sum,13.5,73,900\n",
        HEADER NORTH SOUTH "TOTAL (5 firms):,2.7,,900\n",
        HEADER NORTH SOUTH "合計,2.7,73,900\n",
        HEADER NORTH SOUTH ",,,900\n",
        HEADER NORTH SOUTH ",Total,74,901\n",
        HEADER NORTH SOUTH "Total,13.5,73,901\nAverage,2.70,14.6,180\n",
        HEADER NORTH "North total,10,40,510\n" SOUTH "South total,3.5,33,390\nAll,13.5,73,900\n",
        HEADER "Total,13.5,73,900\n" NORTH SOUTH,
        HEADER "Total,13.5,73,900\n" NORTH SOUTH "Total,13.5,73,900\n",
        HEADER "Total,13.5,73,900\nSubtotal,10,40,510\n" NORTH "Subtotal,3.5,33,390\n" SOUTH,
        HEADER "Total,13.5,73,900\n" NORTH "Subtotal,10,40,510\n" SOUTH "Subtotal,3.5,33,390\n",
        "staff,sales\n11,130\n17,210\n12,170\n14,150\n19,240\n73,900\n",
        "staff,sales\n11,130\n17,210\n12,170\n14,150\n19,240\nRazem,900\n",
        "year,sales\nTotal,900\n2001,130\n2002,210\n2003,170\n2004,150\n2005,240\n",
        "day,sales\n2024-01,130\n2024-02,210\n2024-03,170\n2024-04,150\n2024-05,240\nSum,900\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_targets(texts[i], "", "130 210 170 150 240");
    lineal_table *table = table_of(texts[0], "", NULL);
    assert_string_equal(lineal_table_feature_name(table, table->features - 1), "firm=b");
    assert_noted(table, "Left out 1 row of totals, on line 7.");
    lineal_table_destroy(table);
}

TEST(a_firm_named_total_keeps_its_rows_and_their_place) {
    const char *middle = HEADER NORTH "Total,3,15,190\nTotal,2,16,200\n" SOUTH;
    assert_targets(middle, "", "130 210 170 190 200 150 240");
    assert_targets(PHRASE("%sTotal,18.5,104,1290\n", middle).text, "",
                   "130 210 170 190 200 150 240");
    assert_targets(HEADER "Total,3,15,190\n" NORTH "Total,2,16,200\n" SOUTH, "",
                   "190 130 210 170 200 150 240");
    assert_values(table_of("k,t,w,y\nTotal,2024-01-03,1,1700000005\nb,2024-01-01,2,1700000001\n",
                           "weights w", NULL),
                  2, 3, (float[]){1, 2, 0, 1700000005.0F, 0, 0, 1, 1700000001.0F});
    lineal_table *table = table_of(HEADER NORTH "Total,3,15,190\n", "", NULL);
    assert_int_equal(table->rows, 4);
    assert_noted(table, "Warning: the row 'Total' on line 5 is kept as data");
    lineal_table_destroy(table);
}

TEST(data_that_happens_to_add_up_is_kept) {
    assert_targets("x,y\n1,2\n2,4\n3,6\n", "", "2 4 6");
    assert_targets("x,y\n1,2\n2,4\n3,6\n4,8\n10,20\n", "", "2 4 6 8 20");
    assert_targets("x,y\n1,1\n2,4\n3,9\n4,16\n5,25\n15,225\n", "", "1 4 9 16 25 225");
    assert_targets("k,y\nGood,4\nPoor,2\nAverage,3\nGood,5\n", "", "4 2 3 5");
    Phrase doubling = {""};
    for (int row = 0; row < 20; row++)
        phrase_add(&doubling, "u,%d,%d\n", 1 << row, 3 << row);
    lineal_table *table = table_of(doubling.text, "", NULL);
    assert_int_equal(table->rows, 20);
    lineal_table_destroy(table);
}

TEST(no_row_of_small_random_numbers_passes_for_totals) {
    enum { ROWS = 20000 };
    const char *const kinds[] = {"BP", "Total", "Shell", "Average"};
    char *text = malloc((size_t)ROWS * 20);
    uint32_t bits = 1;
    for (size_t row = 0, used = 0; row < ROWS; row++) {
        bits = bits * 1664525 + 1013904223;
        used += sprintf(text + used, "%s,%d,%d\n", kinds[bits >> 30], (int)(bits >> 20 & 7) - 3,
                        (int)(bits >> 12 & 31));
    }
    lineal_table *table = table_of(text, "", NULL);
    assert_int_equal(table->rows, ROWS);
    lineal_table_destroy(table);
    free(text);
}

TEST(a_fault_in_a_row_that_waited_names_its_own_line) {
    assert_unreadable(HEADER NORTH "Total,3,x,190\n" SOUTH, "", NULL, ":5: column 3 (staff): 'x'");
}

RUN_TESTS(CASE(totals_are_left_out_whatever_they_are_called),
          CASE(a_firm_named_total_keeps_its_rows_and_their_place),
          CASE(data_that_happens_to_add_up_is_kept),
          CASE(no_row_of_small_random_numbers_passes_for_totals),
          CASE(a_fault_in_a_row_that_waited_names_its_own_line))
