#include "bench/data/files/files.h"
#include "tests/support/scratch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pb_mask mask;
static pb_error error;

static bool read_mask(const char *text) {
    write_text("mask.txt", text);
    return pb_mask_read("mask.txt", &mask, &error);
}

static void assert_mask(const char *text, int side, const float *weights) {
    if (!read_mask(text)) {
        fail_msg("%s\n%.300s", error.text, text);
    }
    assert_int_equal(mask.radius, side / 2);
    for (int i = 0; i < side * side; i++) {
        assert_near(mask.weights[i], weights[i], 0);
    }
}

static void every_spelling_gives_the_same_mask(void **state) {
    (void)state;
    static const char *const files[] = {
        "0 0.5 -1\n2 0.25 0\n-0.125 3 10\n",
        "0 0.5 -1\n2 0.25 0\n-0.125 3 10",
        "3 3\n0 0.5 -1\n2 0.25 0\n-0.125 3 10\n",
        "3\n0 0.5 -1\n2 0.25 0\n-0.125 3 10\n",
        "3x3\n0 0.5 -1\n2 0.25 0\n-0.125 3 10\n",
        "3 X 3\n0,0.5,-1\n2,0.25,0\n-0.125,3,10\n",
        "0\t0.5\t-1\t\n2\t0.25\t0\t\n-0.125\t3\t10\t\n",
        "0 \t 0.5\t-1\n\t\t\n2\t0.25\t0\n-0.125\t3\t10\n",
        "\t0 0.5\t\t-1\n\t2 0.25 0\n\t-0.125 3 10\n",
        "\t0,0.5,-1\n\t2,\t0.25,\t\t0\n\t-0.125,3,10\n",
        "\t0\t1\t2\n0\t0\t0.5\t-1\n1\t2\t0.25\t0\n2\t-0.125\t3\t10\n",
        "[\t0\t\t0.5\t\t-1;\n\t2\t\t0.25\t0;\n\t-0.125\t3\t\t10]",
        "     0   0.5  -1\n     2  0.25   0\n-0.125     3  10\n",
        "0.,.5,-1.\r\n2,0.25,0.\r\n-0.125,+3,10",
        "0, 0.5, -1,\r2, 0.25, 0,\r-0.125, 3, 10\r",
        "3,3,\n0,0.5,-1\n2,0.25,0\n-0.125,3,10\n,,\n",
        "0;0,5;-1\r\n2;0,25;0\r\n-0,125;3;10\r\n",
        "0; 0.5; -1\n2; 0.25; 0\n-0.125; 3; 10\n",
        "sep=;\r\n3;3;\r\n0;5,00E-01;-1\r\n2;0,25;0\r\n-0,125;3;10\r\n;;\r\n",
        "0\t0,5\t-1\n2\t0,25\t0\n-0,125\t3\t10\n",
        "0,\"0,5\",-1\n2,\"0,25\",0\n\"-0,125\",3,10\n",
        "\"0\",\"0.5\",\"-1\"\n\"2\",\"0.25\",\"0\"\n\"-0.125\",\"3\",\"10\"\n",
        "\"# edges, sharpened\",,\n0,0.5,-1\n2,0.25,0\n-0.125,3,10\n",
        "\xef\xbb\xbf# 5 5\n\n0 0.5 -1 # top; 1,2\n \t\n2 0.25 0\n-0.125 3 10\n\n# end",
        "0e0 5e-1 -1.0E+00\n2 2.5e-01 -0\n-1.25e-1 3 1e1\n",
        "0\u00a00.5 \u22121\n2 0.25 0\n\u22120.125 3 10\n",
        "0 1/2 -1\n2 1/4 0\n-1/8 3 10\n",
        "[[0,0.5,-1],[2,0.25,0],[-0.125,3,10]]",
        "[[ 0.     0.5\n  -1.   ]\n [ 2.     0.25   0.   ]\n [-0.125  3.    10.   ]]\n",
        "array([[0, 0.5, -1],\n [2, 0.25, 0],\n [-0.125, 3, 10]], dtype=float32)",
        "tensor([[[[0, 0.5, -1], [2, 0.25, 0], [-0.125, 3, 10]]]], device='cuda:0')",
        "k = np.array([[0, 4, -8], [16, 2, 0], [-1, 24, 80]]) / 8\n",
        "K = [0 4 -8; 16 2 0; -1 24 80]/8;",
        "[0, 0.5, -1;\r\n 2, 0.25, 0;\r\n -0.125, 3, 10]",
        "{0.f, 0.5f, -1.0f, 2, 1.0f / 4.0f, 0, -0.125F, 3, 10}",
        "const float k[3][3] = { // [top]\n{0, .5f, -1},\n{2, .25f, 0},\n{-.125f, 3, 10},\n};\n",
        ",0,1,2\n0,0,0.5,-1\n1,2,0.25,0\n2,-0.125,3,10\n",
        "0,1,2\n0,0.5,-1\n2,0.25,0\n-0.125,3,10\n",
        "0,0,0.5,-1\n1,2,0.25,0\n2,-0.125,3,10\n",
        "       0     1     2\n0  0.000  0.50  -1.0\n1  2.000  0.25   0.0\n2 -0.125  3.00  10.0\n",
    };
    for (int i = 0; i < COUNT(files); i++) {
        assert_mask(files[i], 3, (const float[]){0, 0.5F, -1, 2, 0.25F, 0, -0.125F, 3, 10});
    }
}

static void a_lone_number_is_a_weight(void **state) {
    (void)state;
    assert_mask("3\n", 1, (const float[]){3});
    assert_mask("1\n3\n", 1, (const float[]){3});
    assert_mask("1 1\n0.5\n", 1, (const float[]){0.5F});
}

static void three_decimals_follow_the_files_decimal_mark(void **state) {
    (void)state;
    static const char *const files[] = {"1.250 0 0\n0 0 0\n0 0 2\n", "1,250;0;0\n0;0;0\n0;0;2\n",
                                        "1,250 0 0\n0 0 0\n0 0 2,0\n"};
    for (int i = 0; i < COUNT(files); i++) {
        assert_mask(files[i], 3, (const float[]){1.25F, 0, 0, 0, 0, 0, 0, 0, 2});
    }
}

static void bad_masks_are_refused_with_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "no numbers"},
        {"# nothing\n\n", "no numbers"},
        {"1 1\n1 1\n", "line 1: a side of 2 is even"},
        {"\n1 2 3 4\n1 2 3 4\n1 2 3 4\n1 2 3 4\n", "line 2: a side of 4 is even"},
        {"1 2 3\r\n4 5\r\n6 7 8\r\n", "line 2: the rows are ragged"},
        {"5 5\n1 2 3\n4 5 6\n7 8 9\n", "line 1 says 5"},
        {"3 5\n1 2 3\n4 5 6\n7 8 9\n", "3x5 is not square"},
        {"1 2 3\n4 5 6\n", "2 rows of 3"},
        {"1 2 3\n4 5 6\n7 8 9\n1 2 3\n", "not square: 4 rows of 3"},
        {"2000000001 2000000001\n1\n", "the largest mask is 63x63"},
        {"1 2 3\n4 nan 6\n7 8 9\n", "line 2: 'nan' is not finite"},
        {"-inf\n", "not finite"},
        {"1e39\n", "not finite"},
        {"3e38 3e38 0\n0 0 0\n0 0 0\n", "overflows"},
        {"1,,3\n4,5,6\n7,8,9\n", "line 1: column 2 is empty"},
        {"3\t\t1\t\t3\n\t\t\t\t\n1\t\t5\t\t1\n\t\t\t\t\n3\t\t1\t\t3\n",
         "line 1: column 2 is empty"},
        {"1\t2\t3\n4\t \t6\n7\t8\t9\n", "line 2: column 2 is empty"},
        {"1\t2\t3\n\t5\t6\n7\t8\t9\n", "line 2: column 1 is empty"},
        {"\t\t\n\t7\t\n\t\t\n", "line 2: column 1 is empty"},
        {"a,b,c\n1,2,3\n", "'a' is not a number"},
        {"1/0\n", "'1/0' is not finite"},
        {"0,5\n", "a side of 2 is even"},
        {"1/9/2\n", "'1/9/2' is not a number"},
        {",2,3\n4,5,6\n7,8,9\n", "line 1: column 1 is empty"},
        {",a,b,c\n0,1,2,3\n", "without names"},
        {"[[1, 2, 3],\n [4, 5],\n [6, 7, 8]]", "line 2: the rows are ragged"},
        {"[[1 2\n  3]\n [4 5 6]\n [7 ... 9]]", "line 4: '...' is not"},
        {"[1, 2, 1]", "1 rows of 3"},
        {"\n[[1]", "line 2: a bracket is not closed"},
        {"k = 1/16 * [1 2 1; 2 4 2; 1 2 1]", "only a divisor"},
        {"-[1]", "only a divisor"},
        {"[1 2 3; 4 5 6; 7 8 9]'", "only a divisor"},
        {"np.array([[1]]).T", "only a divisor"},
        {"[1] / 0", "only a divisor"},
        {"[1]\n[2]", "only a divisor"},
        {"0x10\n", "not a number"},
        {"0.5;0,5;1\n1;1;1\n1;1;1\n", "mixed"},
        {"1,250 0 0\n0 0 0\n0 0 2\n", "'1,250' is ambiguous"},
        {"1.250;0,5;0\n0;0;0\n0;0;2\n", "'1.250' is ambiguous"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        assert_false(read_mask(cases[i][0]));
        assert_contains(error.text, "mask.txt");
        assert_contains(error.text, cases[i][1]);
    }
}

static void what_is_no_text_is_refused(void **state) {
    (void)state;
    static char blanks[(1 << 20) + 2];
    memset(blanks, ' ', sizeof blanks - 1);
    assert_false(read_mask(blanks));
    assert_contains(error.text, "too large");
    write_file("wide.txt", (const uint8_t[]){0xff, 0xfe, '1', 0}, 4);
    assert_false(pb_mask_read("wide.txt", &mask, &error));
    assert_contains(error.text, "UTF-16");
    assert_false(pb_mask_read("missing.txt", &mask, &error));
    assert_contains(error.text, "missing.txt: No such file");
    assert_false(pb_mask_read(".", &mask, &error));
    assert_contains(error.text, "Is a directory");
}

/* Random weights in a random dialect. The caller frees the text. */
static char *random_mask(int side, float *weights) {
    static const char *const separators[] = {" ", "\t", ",", ", ", ";", " ; "};
    static const char *const line_ends[] = {"\n", "\r\n", "\r", " # note\n", "\n\n"};
    const char *separator = separators[random_below(COUNT(separators))];
    const char *line_end = line_ends[random_below(COUNT(line_ends))];
    const bool decimal_comma = side > 1 && !strchr(separator, ',') && random_below(2);
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (random_below(2)) {
        fprintf(stream, "%d%s%d%s", side, separator, side, line_end);
    }
    for (int i = 0; i < side * side; i++) {
        weights[i] = ldexpf((float)(random_below(1 << 24) - (1 << 23)), random_below(60) - 50);
        char number[32];
        snprintf(number, sizeof number, "%.9g", weights[i]);
        char *point = strchr(number, '.');
        if (decimal_comma && point) {
            *point = ',';
        }
        fprintf(stream, "%s%s", number, (i + 1) % side ? separator : line_end);
    }
    fclose(stream);
    return text;
}

static void random_masks_read_back_exactly(void **state) {
    (void)state;
    static float weights[65 * 65];
    for (int trial = 0; trial < 300; trial++) {
        const int side = trial < 8 ? 63 : 1 + 2 * random_below(6);
        char *text = random_mask(side, weights);
        assert_mask(text, side, weights);
        free(text);
    }
    char *text = random_mask(65, weights);
    assert_false(read_mask(text));
    assert_contains(error.text, "63x63");
    free(text);
    char column[2 * 65 + 1] = "";
    for (int i = 0; i < 2 * 65; i++) {
        column[i] = "1\n"[i % 2];
    }
    assert_false(read_mask(column));
    assert_contains(error.text, "line 65: too many rows");
}

static void a_damaged_mask_is_refused_or_finite(void **state) {
    (void)state;
    static const char marks[] = "\"#,;.-+eEx[]{}/f \t\r\n09\xe2\xc2";
    float weights[9];
    for (int trial = 0; trial < 3000; trial++) {
        char *text = random_mask(3, weights);
        for (int changes = 1 + random_below(3); changes > 0; changes--) {
            text[random_below((int)strlen(text))] = marks[random_below(COUNT(marks) - 1)];
        }
        error.text[0] = '\0';
        if (pb_mask_parse(text, &mask, &error)) {
            for (int i = 0; i < (2 * mask.radius + 1) * (2 * mask.radius + 1); i++) {
                assert_true(isfinite(mask.weights[i]));
            }
        } else {
            assert_contains(error.text, "line ");
        }
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_spelling_gives_the_same_mask),
        SCRATCH_TEST(a_lone_number_is_a_weight),
        SCRATCH_TEST(three_decimals_follow_the_files_decimal_mark),
        SCRATCH_TEST(bad_masks_are_refused_with_the_line_and_the_cause),
        SCRATCH_TEST(what_is_no_text_is_refused),
        SCRATCH_TEST(random_masks_read_back_exactly),
        SCRATCH_TEST(a_damaged_mask_is_refused_or_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
