#include "bench/cli/cli.h"
#include "bench/plan/case.h"
#include "tests/support/testing.h"
#include "tests/support/words.h"

#include <stdio.h>
#include <string.h>

static pb_request request;
static pb_error error;

static bool parse(const char *text) {
    static command_line line;
    split_words(text, &line);
    return pb_parse_flags(line.count, line.words, &request, &error);
}

static const pb_list *named(const char *axis) {
    const int place = pb_find_item(&request.axes, axis);
    assert_true(place >= 0);
    return &request.named[place < 0 ? 0 : place];
}

static void assert_named(const char *axis, const char *items) {
    char joined[256] = "";
    for (int i = 0; i < named(axis)->count; i++) {
        const size_t used = strlen(joined);
        snprintf(joined + used, sizeof joined - used, "%s%s", i ? " " : "", named(axis)->items[i]);
    }
    assert_string_equal(joined, items);
}

static void no_flags_name_no_axis(void **state) {
    (void)state;
    assert_true(parse(""));
    assert_int_equal(request.mode, PB_MODE_TIME);
    assert_int_equal(request.ops.count + request.variants.count + request.axes.count, 0);
    assert_false(request.input || request.mask || request.output || request.csv);
    assert_false(request.device || request.quick || request.energy || request.lenient);
}

static void every_flag_reaches_its_field(void **state) {
    (void)state;
    assert_true(
        parse("--op blur --variant=naive,tuned --block 32x8 --radius=3,0 --channels 4 "
              "--size 7x5 --cache warm --input 'My Photo.PNG' --mask=a=b.csv --output o.ppm "
              "--csv - --diagnosis d --device 2 --quick --energy --lenient"));
    assert_string_equal(request.ops.items[0], "blur");
    assert_string_equal(request.variants.items[1], "tuned");
    assert_named("block", "32x8");
    assert_named("radius", "3 0");
    assert_named("channels", "4");
    assert_named("size", "7x5");
    assert_named("cache", "warm");
    assert_string_equal(request.input, "My Photo.PNG");
    assert_string_equal(request.mask, "a=b.csv");
    assert_string_equal(request.output, "o.ppm");
    assert_string_equal(request.csv, "-");
    assert_string_equal(request.diagnosis, "d");
    assert_int_equal(request.device, 2);
    assert_true(request.quick && request.energy && request.lenient);
}

static void sizes_as_people_type_them(void **state) {
    (void)state;
    assert_true(parse("--size '720P, 1920X1080 ,4K,8k,640 x 480,3\u00d72,1080p,16777216x127'"));
    assert_named("size", "720p 1080p 4k 8k 640x480 3x2 16777216x127");
    assert_true(pb_same_extent(pb_extent_of("4k"), (pb_extent){3840, 2160}));
}

static void an_item_counts_once(void **state) {
    (void)state;
    assert_true(parse("--variant 'Naive,NAIVE tuned' --radius 8,08,010"));
    assert_int_equal(request.variants.count, 2);
    assert_string_equal(request.variants.items[0], "naive");
    assert_named("radius", "8 10");
    assert_true(parse("--sigma 1.50,15e-1,2 --weights ' .25, 0.50,0 ;0.25,0.5,0.0;1,0,0'"));
    assert_named("sigma", "1.5 2");
    assert_named("weights", "0.25,0.5,0 1,0,0");
}

static void modes(void **state) {
    (void)state;
    static const struct {
        const char *flags;
        pb_mode mode;
    } cases[] = {{"--check", PB_MODE_CHECK},     {"--profile", PB_MODE_PROFILE},
                 {"--grid", PB_MODE_GRID},       {"--list", PB_MODE_LIST},
                 {"--cards", PB_MODE_CARDS},     {"-h", PB_MODE_HELP},
                 {"--version", PB_MODE_VERSION}, {"--help --check", PB_MODE_HELP}};
    for (int i = 0; i < COUNT(cases); i++) {
        assert_true(parse(cases[i].flags));
        assert_int_equal(request.mode, cases[i].mode);
    }
}

static void bad_flags_are_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"--radius -1", "--radius: '-1' is negative"},
        {"--radius 2x", "'2x' is not a whole number"},
        {"--radius 1.5", "not a whole number"},
        {"--radius 0x10", "not a whole number"},
        {"--radius 4294967297", "too large"},
        {"--radius 99999999999999999999999", "too large"},
        {"--radius 1,,2", "empty item"},
        {"--radius 1 2", "unexpected '2'"},
        {"--radius", "--radius needs a value"},
        {"--radius=", "--radius needs a value"},
        {"--csv --quick", "--csv needs a value"},
        {"--size 2x", "'2x' is not a size"},
        {"--size 2x2x3", "not a size"},
        {"--size 0x5", "a side of 0"},
        {"--size 16777217x1", "too large"},
        {"--size 65536x32768", "too large"},
        {"--size 4294967296x4294967296", "too large"},
        {"--block 33x32", "more than 1024 threads"},
        {"--block 4294967296x4294967296", "more than 1024 threads"},
        {"--block 16x0", "a side of 0"},
        {"--block 4k", "not a block shape"},
        {"--device 0,1", "more than one number"},
        {"--cache hot", "'hot' is not one of cold, warm"},
        {"--pattern snow", "'snow' is not one of noise, flat"},
        {"--input a.png --pattern flat", "give one of them"},
        {"--check --grid", "only one of"},
        {"--check --output a.png", "--output does not go with"},
        {"--profile --energy", "--energy does not go with"},
        {"--quick=1", "takes no value"},
        {"--rad 1", "unknown flag '--rad'"},
        {"photo.png", "--input"},
        {"--op 0123456789012345678901234567890123456789"
         "0123456789012345678901234567890123456789",
         "longer than 79"},
        {"--border wrap", "'wrap' is not one of zero, replicate, reflect, reflect101, clip"},
        {"--type u7", "'u7' is not one of u8, f32"},
        {"--batch 0", "'0' is not from 1 to 65535"},
        {"--sigma 0", "'0' is not a positive number"},
        {"--sigma nan", "'nan' is not a number"},
        {"--weights 0.5,0.5", "is not three numbers"},
        {"--weights 77,150,29", "divide whole weights by their sum"},
        {"--weights 0,0,1e-9", "is all zero"},
        {"--tolerance 0,5", "decimals take a point"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        assert_false(parse(cases[i][0]));
        assert_contains(error.text, cases[i][1]);
    }
}

static void a_list_holds_256_items(void **state) {
    (void)state;
    char text[1200] = "--radius 0";
    for (int i = 1; i <= PB_MAX_ITEMS; i++) {
        assert_true(parse(text));
        assert_int_equal(named("radius")->count, i);
        snprintf(text + strlen(text), sizeof text - strlen(text), ",%d", i);
    }
    assert_false(parse(text));
    assert_contains(error.text, "more than 256 items");
}

static void a_random_block_is_taken_exactly_when_it_is_legal(void **state) {
    (void)state;
    for (int trial = 0; trial < 2000; trial++) {
        const int x = random_below(1 << random_below(12));
        const int y = random_below(1 << random_below(12));
        char text[40];
        snprintf(text, sizeof text, "--block%c%d%c%d", " ="[trial % 2], x, "xX"[trial / 2 % 2], y);
        const bool legal = x * y >= 1 && x * y <= 1024;
        assert_int_equal(parse(text), legal);
        if (legal) {
            assert_true(pb_same_extent(pb_extent_of(named("block")->items[0]), (pb_extent){x, y}));
        }
    }
}

static void random_text_is_refused_or_gives_real_sizes(void **state) {
    (void)state;
    static const char marks[] = "0123456789999xxX, -kp\xc3\x97";
    int taken = 0;
    for (int trial = 0; trial < 20000; trial++) {
        char text[16] = "";
        for (int i = random_below(COUNT(text) - 1); i >= 0; i--) {
            text[i] = marks[random_below(COUNT(marks) - 1)];
        }
        pb_list sizes;
        if (pb_parse_list(PB_KIND_SIZE, text, false, &sizes, &error)) {
            taken++;
            const pb_extent size = pb_extent_of(sizes.items[0]);
            assert_true(sizes.count > 0 && size.x > 0);
            assert_in_range((int64_t)size.x * size.y, 1, INT32_MAX);
        }
    }
    assert_true(taken > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_flags_name_no_axis),
        cmocka_unit_test(every_flag_reaches_its_field),
        cmocka_unit_test(sizes_as_people_type_them),
        cmocka_unit_test(an_item_counts_once),
        cmocka_unit_test(modes),
        cmocka_unit_test(bad_flags_are_refused_with_the_cause),
        cmocka_unit_test(a_list_holds_256_items),
        cmocka_unit_test(a_random_block_is_taken_exactly_when_it_is_legal),
        cmocka_unit_test(random_text_is_refused_or_gives_real_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
