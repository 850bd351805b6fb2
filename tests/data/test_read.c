/* Tables as people save them. */
#include "tables.h"

#include <zlib.h>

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
        "a,b,y\n$1.50,-$2,325%\n4,\"5,000\",6\n",
        "a;b;y\n1,5 €;-2;3,25\n4;5.000,0;6\n",
        "a\tb\ty\n1,5\t-2\t3,25\n4\t5 000\t6\n",
        "a,b,note,y\n1.5,-2,,3.25\n7,8,,NA\n4,5000,,6\n",
        "a,b,y\n1.5,(2.00),3.25\n4,5000,6\nTotal,4998,9.25\n",
        "a,b,y\n1.5,2-,3.25\n4,5000,6\n",
        "a,b,y\n,,$\n1.5,-2,3.25\n4,5000,6\n",
        ",a,b,y\n0,1.5,-2,3.25\n1,4,5000,6\n",
        "# a,b,y\n1.5,-2,3.25\n4,5000,6\n",
        "#a\tb\ty\n1.5\t-2\t3.25\n4\t5000\t6\n",
        "# a b y\n1.5 -2 3.25\n4 5000 6\n",
        "# run 7, second try\n# a;b;y\n1.5;-2;3.25\n4;5000;6\n",
        "```csv\na,b,y\n1.5,-2,3.25\n4,5000,6\n```\n",
        "Here it is:\n\n~~~\na\tb\ty\n1.5\t-2\t3.25\n4\t5000\t6\n~~~",
        "a,b,y\n-,,-\n1.5,-2,3.25\n4,5000,6\n",
        "Inputs,,Result\na,b,y\n1.5,-2,3.25\n4,5000,6\n",
        "In,In,Out\na,b,y\n1.5,-2,3.25\n4,5000,6\n",
        "a,b,y\n7,8,#VALUE!\n1.5,-2,3.25\n4,5000,6\n",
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

TEST(missing_numbers_take_the_training_median) {
    lineal_table *train = table_of("a,b,y\nNA,?,1\n1,10,2\n2,,3\n9,30,4\n5,5,\n", "", NULL);
    const lineal_table_gaps gaps = *lineal_table_gap_counts(train);
    assert_true(gaps.missing_cells == 3 && gaps.rows_without_target == 1);
    assert_non_null(strstr(lineal_table_notes(train), "median: a (1), b (2)."));
    assert_values(table_of("b,a,y\n-,70,1\n80,nan,2\n", "", train), 2, 2,
                  (float[]){70, 20, 1, 2, 80, 2});
    assert_values(train, 4, 2, (float[]){2, 20, 1, 1, 10, 2, 2, 20, 3, 9, 30, 4});
}

TEST(texts_become_categories_and_identifiers_go) {
    lineal_table *train =
        table_of("id,colour,x,y\nu1,red,1,.5\nu2,blue,2,.5\nu3,,3,.5\nu4,red,4,.5\nu5,none,5,.5\n",
                 "", NULL);
    assert_non_null(strstr(lineal_table_notes(train), "Left out 'id'"));
    assert_string_equal(lineal_table_feature_name(train, 0), "colour=blue");
    assert_string_equal(lineal_table_feature_name(train, 3), "colour=red");
    lineal_table *test = table_of("x,colour,y\n7,green,1\n8,red,2\n", "", train);
    assert_int_equal(lineal_table_gap_counts(test)->other_categories, 1);
    assert_values(test, 2, 4, (float[]){0, 7, 0, 0, 1, 0, 8, 0, 1, 2});
    assert_values(train, 5, 4, (float[]){0, 1,   0, 1, .5F, 1, 2,   0, 0, .5F, 0, 3,  0,
                                         0, .5F, 0, 4, 0,   1, .5F, 0, 5, 1,   0, .5F});
    assert_values(table_of("rooms,y\n4+,1.5\n1,2\n1,3\n", "categorical rooms", NULL), 3, 2,
                  (float[]){0, 1, 1.5F, 1, 0, 2, 1, 0, 3});
}

TEST(a_table_may_be_all_text) {
    lineal_table *twins = table_of("sky,play\nsun,No\nSun,yes\nsun,no\n", "target PLAY", NULL);
    assert_non_null(strstr(lineal_table_notes(twins), "'No' and 'no' differ only in case"));
    assert_non_null(strstr(lineal_table_notes(twins), "'sky=Sun' and 'sky=sun' differ"));
    lineal_table_destroy(twins);
    const float expected[] = {0, 1, 0, 1, 0, 1, 0, 1, 0};
    assert_values(table_of("sky,play\nsun,no\nrain,yes\nsun,no\n", "", NULL), 3, 2, expected);
    assert_values(table_of("sun,no\nrain,yes\nsun,no\n", "", NULL), 3, 2, expected);
}

TEST(a_hash_stays_where_it_belongs_to_the_name) {
    lineal_table *table = table_of("# of rooms,y\n1,2.5\n", "", NULL);
    assert_string_equal(lineal_table_feature_name(table, 0), "# of rooms");
    lineal_table_destroy(table);
    assert_values(table_of("# y,x\n2.5,1\n", "target #y", NULL), 1, 1, (float[]){1, 2.5F});
}

TEST(spreadsheet_errors_are_missing_values_and_counted) {
    const char *const errors[] = {"#DIV/0!", "#NAME?",  "#REF!", "#WERT!",
                                  "#NV",     "Err:502", "#####"};
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        char text[200];
        snprintf(text, sizeof text, "a,k,y\n%s,u,.5\n1,%s,.5\n5,u,.5\n", errors[i], errors[i]);
        lineal_table *table = table_of(text, "", NULL);
        assert_int_equal(lineal_table_gap_counts(table)->missing_cells, 2);
        assert_noted(table, "are missing values: 2 cells");
        assert_values(table, 3, 2, (float[]){3, 1, .5F, 1, 0, .5F, 5, 1, .5F});
    }
}

TEST(two_encodings_of_a_word_are_one_category_and_one_class) {
    const char *text = "k,y\ncaf\u00e9,\u00c5\ncafe\u0301,A\u030a\ntea,B\n";
    lineal_table *table = table_of(text, "", NULL);
    assert_values(table_of("k,y\ncafe\u0301,A\u030a\n", "", table), 1, 2, (float[]){1, 0, 1});
    assert_values(table, 3, 2, (float[]){1, 0, 1, 1, 0, 1, 0, 1, 0});
}

TEST(truth_values_match_in_another_program_s_case) {
    lineal_table *train = table_of("k,y\ntrue,False\nfalse,True\n", "", NULL);
    assert_values(table_of("k,y\nTRUE,FALSE\nFalse,true\n", "", train), 2, 2,
                  (float[]){0, 1, 0, 1, 0, 1});
    lineal_table_destroy(train);
}

TEST(texts_that_look_alike_are_named) {
    lineal_table *train = table_of("k,y\nsteel,.5\noak wood,1\noak wood.,2\n", "", NULL);
    lineal_table *test = table_of("k,y\nSteel,.5\nzinc,1\nsteel,2\nSteel,3\n", "", train);
    assert_noted(train, "'k=oak wood' and 'k=oak wood.' look alike");
    assert_noted(test, "3 cells. They are 'Steel' in k (training had 'steel'), 'zinc' in k.\n");
    lineal_table_destroy(train);
    lineal_table_destroy(test);
}

TEST(a_doubtful_target_draws_a_hint) {
    char text[200] = "";
    for (size_t row = 0, used = 0; row < 15; row++)
        used += sprintf(text + used, "%zu,%zu\n", row, row % 3);
    const char *const cases[][2] = {
        {text, "pass --task regress"},
        {"x,y\n1,ok\n2,ok\n", "Warning: the target 'y' has only one class"},
        {"x,y\n1,7.5\n2,7.5\n", "another column with --target"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lineal_table *table = table_of(cases[i][0], "", NULL);
        assert_noted(table, cases[i][1]);
        lineal_table_destroy(table);
    }
    lineal_table *table = table_of(text, "task classify", NULL);
    assert_string_equal(lineal_table_notes(table), "");
    lineal_table_destroy(table);
}

static size_t pack(const char *text, char *packed) {
    z_stream stream = {(Bytef *)text, strlen(text), 0, (Bytef *)packed, 100};
    assert_int_equal(deflateInit2(&stream, 9, Z_DEFLATED, 16 + MAX_WBITS, 8, 0), Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return stream.total_out;
}

TEST(rows_appended_to_a_gzipped_table_are_read) {
    char packed[200] = {0};
    const size_t size = pack("a,b,y\n1.5,-2,3.25\n", packed);
    lineal_table *table;
    assert_ok(read_bytes(packed, size + 20, "", NULL, &table)); /* padded with zeros */
    assert_values(table, 1, 2, clean);
    assert_ok(read_bytes(packed, size + sprintf(packed + size, "4,5000,6\n"), "", NULL, &table));
    assert_values(table, 2, 2, clean);
    assert_refused(read_bytes(packed, size + 1, "", NULL, &table), LINEAL_BAD_DATA, "column");
    const size_t more = pack("a,b,y\n4,5000,6\n", packed + size);
    assert_ok(read_bytes(packed, size + more, "", NULL, &table));
    assert_values(table, 2, 2, clean);
    assert_refused(read_bytes(packed, size + 5, "", NULL, &table), LINEAL_BAD_DATA, "cut short");
}

TEST(a_gzipped_table_is_read_unless_it_is_damaged) {
    char packed[200];
    const size_t size = pack("a,b,y\n1.5,-2,3.25\n4,5000,6\n", packed);
    lineal_table *table;
    assert_ok(read_bytes(packed, size, "", NULL, &table));
    assert_values(table, 2, 2, clean);
    assert_refused(read_bytes(packed, size - 9, "", NULL, &table), LINEAL_BAD_DATA, "cut short");
    packed[size - 6] ^= 1;
    assert_refused(read_bytes(packed, size, "", NULL, &table), LINEAL_BAD_DATA, "damaged");
}

TEST(values_far_from_zero_keep_their_digits) {
    lineal_table *table =
        table_of("t,x,y\n1700000001,1,1\n1700000002.5,2,2\n1700000090,3,3\n", "", NULL);
    assert_true(table_exact(table, 0, 1) == 1700000002.5 && table->info[0].offset == 1700000050);
    assert_true(table->info[1].offset == 0);
    lineal_table_destroy(table);
}

TEST(a_bad_table_names_its_line_and_cause) {
    const char *const cases[][2] = {
        {"", "empty"},
        {"a,b\n", "no row of values"},
        {"a,y\n1,\n2,NA\n", "missing on every row"},
        {"a,y\nu,1\nv,2\nw,3\nx,4\nz,5\n", "no feature is left"},
        {"1\n2\n", "no feature"},
        {"a,b,y\r\n1,2,3\r\n\r\n4,x,6\r\n7,8,9\r\n", ":4: column 2 (b): 'x' is not a number"},
        {"a,b,y\n1,x,3\n4,5,6\n7,8,9\n", ":2: 'x' in column 2 is not a number"},
        {"a,b,y\nabout 1,2,u\n4,5,v\n7,8,u\n", ":2: 'about 1' in column 1"},
        {"a,y\n1,1 kg\n2,2 kg\n3,3 kg\n4,4 kg\n5,5 kg\n", "different text on every row"},
        {"m,y\n1 kg,1\n2.5 kg,2\n3kg,3\n4 kg,4\n5 kg,5\n",
         "'m' has a unit in each cell, as in '1 kg'"},
        {"1,x,3\n4,5,6\n7,8,9\n", ":1: 'x' in column 2 is not a number"},
        {"a,b,y\n1,2,3\n4,5,six\n7,8,9\n", ":3: column 3 (y): 'six'"},
        {"a,b,y\n1,2\n4,5,6\n7,8,9\n", ":2: the row has 2 columns"},
        {"a,b,y\n1,2,3\n4,5,6,7\n", ":3: the row has 4 columns"},
        {"a,y\n1,2,3\n4,5,6\n", ":1: the header has 2 columns"},
        {"k,y\na,1,x,y,z\nb,2\nc,3\nd,4\n", ":2: this line has 5 columns, and the rows have 2"},
        {"a,y\n1e39,2\n", ":2: column 1 (a): '1e39' is not finite"},
        {"a,y\n1,u\n2,\"v\n3,w\n", ":3: a quote is never closed"},
        {"a\ty\n1,234\t2\n", ":2: the comma in '1,234'"},
        {"a;y\n1,5;2,5\n1.25;2\n", ":3: column 1 (a): '1.25' is not a number with"},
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
          CASE(missing_numbers_take_the_training_median),
          CASE(texts_become_categories_and_identifiers_go), CASE(a_table_may_be_all_text),
          CASE(a_hash_stays_where_it_belongs_to_the_name),
          CASE(spreadsheet_errors_are_missing_values_and_counted),
          CASE(two_encodings_of_a_word_are_one_category_and_one_class),
          CASE(truth_values_match_in_another_program_s_case), CASE(texts_that_look_alike_are_named),
          CASE(a_doubtful_target_draws_a_hint), CASE(rows_appended_to_a_gzipped_table_are_read),
          CASE(a_gzipped_table_is_read_unless_it_is_damaged),
          CASE(values_far_from_zero_keep_their_digits), CASE(a_bad_table_names_its_line_and_cause),
          CASE(a_file_larger_than_the_buffer_keeps_every_row),
          CASE(a_split_deals_each_row_to_one_side))
