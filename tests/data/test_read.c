/* Tables as people save them. */
#include "support.h"

#include <unistd.h>

static lineal_status read_bytes(const char *text, size_t size, const char *settings,
                                const lineal_table *like, lineal_table **table) {
    char path[] = "table-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, text, size), size);
    close(file);
    lineal_status status =
        lineal_table_read(path, settings_of("%s", settings), like, table, &test_error);
    unlink(path);
    return status;
}

static lineal_table *table_of(const char *text, const char *settings, const lineal_table *like) {
    lineal_table *table;
    assert_ok(read_bytes(text, strlen(text), settings, like, &table));
    return table;
}

/* Every row's features and target, one row after another. */
static void assert_values(lineal_table *table, size_t rows, size_t features,
                          const float *expected) {
    assert_int_equal(table->rows, rows);
    assert_int_equal(table->features, features);
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column <= features; column++)
            assert_between(table->columns[column][row], *expected, *expected), expected++;
    lineal_table_destroy(table);
}

static const float clean[] = {1.5F, -2, 3.25F, 4, 5000, 6};

TEST(saved_forms_read_like_the_clean_one) {
    const char *const forms[] = {
        "a,b,y\n1.5,-2,3.25\n4,5000,6\n",
        "\xef\xbb\xbf"
        "a,b,y\r\n1.5,-2,3.25\r\n4,5e3,6",
        "a,b,y\r1.5,-2,3.25\r4,5000,6\r",
        "\"a\";\"b\";\"y\"\n1,5;-2;3,25\n4;5000;6\n",
        "sep=;\na;b;y\n1.5;-2;3.25\n4;5000;6\n",
        "a,b,y\n\"1,5\",-2,\"3,25\"\n4,5000,6\n",
        "a\tb\ty\n1.5\t\xe2\x88\x92"
        "2\t3.25\n\t\t\n4\t5000\t6\n",
        "a|b|y\n1.5|-2|3.25\n4|5000|6\n",
        "# from the lab, in 2024\n  a   b \t y\n 1.5  -2  3.25 \n\n 4  5000  6\n",
        "Yearly report,,\nExported,2024\n\na,b,y\n1.5,-2,3.25\n,,\n# a note\n4,5000,6\n",
        "a, b, y,\n1.5, -2, \" 3.25\",\n4, 5000\xc2\xa0, +6,\n",
        "a,b,y\nkg,m,s\n1.5,-2,3.25\n4,5000,6\n",
        "a,b,y\nkg,m,\n#9,9,9\n1.5,-2,3.25\n4,5000,6\n",
        ",a,b,y\n0,1.5,-2,3.25\n1,4,5000,6\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        lineal_table *table = table_of(forms[i], "", NULL);
        assert_string_equal(lineal_table_feature_name(table, 0), "a");
        assert_string_equal(lineal_table_target_name(table), "y");
        assert_values(table, 2, 2, clean);
    }
}

TEST(a_header_is_optional) {
    assert_values(table_of("1.5,-2,3.25\n4,5000,6\n", "", NULL), 2, 2, clean);
    assert_values(table_of("0,1,2\n1.5,-2,3.25\n4,5000,6\n", "header on", NULL), 2, 2, clean);
    assert_values(table_of("f1,f2,y\n1.5,-2,3.25\n", "", NULL), 1, 2, clean);
    assert_values(table_of("1,2,g\n3,4,b\n", "", NULL), 2, 2, (float[]){1, 2, 1, 3, 4, 0});
}

TEST(columns_are_chosen_by_name_before_number) {
    const char *text = "id,3,x,z\n#1,3.25,1.5,-2\n#2,6,4,5000\nb,7,8,9\n";
    assert_values(table_of(text, "target 3 ignore id", NULL), 3, 2,
                  (float[]){1.5F, -2, 3.25F, 4, 5000, 6, 8, 9, 7});
    assert_values(table_of("1,2,3,4\n", "ignore 4,1", NULL), 1, 1, (float[]){2, 3});
    assert_values(table_of("1,2\n", "target none", NULL), 1, 2, (float[]){1, 2, 0});
}

TEST(labels_sort_by_value_or_else_by_text) {
    lineal_table *table = table_of("x,y\n1,10\n2,-1\n3,9\n4,9.0\n", "task classify", NULL);
    assert_int_equal(table->classes, 3);
    assert_string_equal(lineal_table_label(table, 2), "10");
    assert_values(table, 4, 1, (float[]){1, 2, 2, 0, 3, 1, 4, 1});
    assert_values(table_of("x,y\n1,\"b, c\"\n2,a\n", "", NULL), 2, 1, (float[]){1, 1, 2, 0});
}

TEST(few_whole_values_on_enough_rows_are_classes) {
    lineal_table *many = table_of("0,7\n0,3\n0,7\n0,3\n0,7\n0,3\n0,7\n0,3\n0,7\n0,3\n", "", NULL);
    lineal_table *few = table_of("0,7\n0,3\n0,7\n", "", NULL);
    assert_int_equal(many->classes, 2);
    assert_true(table_targets(many)[0] == 1 && table_targets(many)[1] == 0);
    assert_int_equal(few->classes, 0);
    lineal_table_destroy(many);
    lineal_table_destroy(few);
}

TEST(a_test_table_lines_up_with_the_training_table) {
    lineal_table *train = table_of("a,b,y\n1,2,cat\n3,4,dog\n", "", NULL), *test;
    assert_values(table_of("y,b,a\ndog,2,1\neel,4,3\n", "", train), 2, 2,
                  (float[]){1, 2, 1, 3, 4, NO_CLASS});
    const char *other = "a,c,y\n1,2,cat\n";
    assert_refused(read_bytes(other, strlen(other), "", train, &test), LINEAL_BAD_DATA,
                   "column 'b'");
    lineal_table_destroy(train);
}

TEST(a_bad_table_names_its_line_and_cause) {
    const char *const cases[][2] = {
        {"", "empty"},
        {"a,b\n", "no row of numbers"},
        {"1\n2\n", "no feature"},
        {"a,b,y\r\n1,2,3\r\n\r\n4,x,6\r\n7,8,9\r\n", ":4: column 2 (b): 'x' is not a number"},
        {"a,b,y\n1,x,3\n4,5,6\n7,8,9\n", ":2: 'x' in column 2 is not a number"},
        {"a,b,y\n#DIV/0!,2,u\n4,5,v\n7,8,u\n", ":2: "},
        {"a,b,y\nabout 1,2,u\n4,5,v\n7,8,u\n", ":2: 'about 1' in column 1"},
        {"a,y\n1,1 kg\n2,2 kg\n3,3 kg\n4,4 kg\n5,5 kg\n", "different text on every row"},
        {"1,x,3\n4,5,6\n7,8,9\n", ":1: 'x' in column 2 is not a number"},
        {"a,b,y\n1,2,3\n4,5,six\n7,8,9\n", ":3: column 3 (y): 'six'"},
        {"a,b,y\n1,NA,3\n4,5,6\n", ":2: column 2 (b): the value is missing"},
        {"a,b,y\n1,2\n4,5,6\n7,8,9\n", ":2: column 3 (y): the value is missing"},
        {"a,b,y\n1,2,3\n#N/A,5,6\n", ":3: column 1 (a): the value is missing"},
        {"a,b,y\n1,2,3\n4,5,6,7\n", ":3: the row has 4 columns"},
        {"a,y\n1,2,3\n4,5,6\n", ":1: the header has 2 columns"},
        {"a,b,y\n1,u,3\n4,v,6\n", "--ignore"},
        {"a,y\n1e39,2\n", ":2: column 1 (a): '1e39' is not finite"},
        {"a,y\n1,u\n2,\"v\n3,w\n", ":3: a quote is never closed"},
        {"a\ty\n1,234\t2\n", ":2: the comma in '1,234'"},
        {"a;y\n1,5;2,5\n1.234;2\n", ":3: column 1 (a): '1.234' is not a number with"},
        {"\xe9t\xe9,y\n1,2\n", ":1: the text is not UTF-8"},
    };
    lineal_table *table;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(read_bytes(cases[i][0], strlen(cases[i][0]), "", NULL, &table),
                       LINEAL_BAD_DATA, cases[i][1]);
    assert_refused(read_bytes("a\0,\0", 4, "", NULL, &table), LINEAL_BAD_DATA, "UTF-8");
    assert_refused(read_bytes("a,y\n1,2\n", 8, "target z", NULL, &table), LINEAL_BAD_SETTING,
                   "1 to 2: a, y");
    assert_refused(lineal_table_read(".", NULL, NULL, &table, &test_error), LINEAL_SYSTEM,
                   "directory");
}

TEST(a_file_larger_than_the_buffer_keeps_every_row) {
    enum { ROWS = 400000 };
    char *text = malloc((size_t)ROWS * 20);
    for (size_t row = 0, used = 0; row < ROWS; row++)
        used += sprintf(text + used, "%zu,%zu.5\r\n", row, row);
    lineal_table *table = table_of(text, "", NULL);
    assert_int_equal(table->rows, ROWS);
    for (size_t row = 0; row < ROWS; row++)
        assert_true(table->columns[0][row] == (float)row &&
                    table->columns[1][row] == (float)row + 0.5F);
    lineal_table_destroy(table);
    free(text);
}

TEST(a_split_deals_each_row_to_one_side) {
    lineal_table *table = table_of("1,1\n2,2\n4,4\n8,8\n16,16\n32,32\n64,64\n128,128\n", "", NULL);
    lineal_table *parts[2];
    assert_ok(lineal_table_split(table, 0.25, 1, &parts[0], &parts[1], &test_error));
    assert_int_equal(parts[1]->rows, 2);
    float sum = 0;
    for (int part = 0; part < 2; part++) {
        for (size_t row = 0; row < parts[part]->rows; row++)
            sum += parts[part]->columns[0][row];
        assert_memory_equal(parts[part]->columns[0], parts[part]->columns[1],
                            parts[part]->rows * sizeof(float));
        lineal_table_destroy(parts[part]);
    }
    assert_true(sum == 255);
    assert_refused(lineal_table_split(table, 0.99, 1, &parts[0], &parts[1], &test_error),
                   LINEAL_BAD_SETTING, "none to train on");
    lineal_table_destroy(table);
}

RUN_TESTS(CASE(saved_forms_read_like_the_clean_one), CASE(a_header_is_optional),
          CASE(columns_are_chosen_by_name_before_number),
          CASE(labels_sort_by_value_or_else_by_text),
          CASE(few_whole_values_on_enough_rows_are_classes),
          CASE(a_test_table_lines_up_with_the_training_table),
          CASE(a_bad_table_names_its_line_and_cause),
          CASE(a_file_larger_than_the_buffer_keeps_every_row),
          CASE(a_split_deals_each_row_to_one_side))
