#include "bench/device/occupancy.h"
#include "tests/support/testing.h"

static void the_resource_without_room_for_one_more_block_is_the_limit(void **state) {
    (void)state;
    static const pb_sm hopper = {2048, 32, 65536, 228 << 10, 1024};
    static const pb_sm ada = {1536, 24, 65536, 100 << 10, 1024};
    static const struct {
        const pb_sm *sm;
        int threads, registers, shared_bytes, blocks, warps;
        const char *limit;
    } cases[] = {
        {&hopper, 256, 24, 0, 8, 64, "warps"},
        {&hopper, 256, 32, 0, 8, 64, "warps+registers"},
        {&hopper, 1024, 40, 0, 1, 32, "registers"},
        {&hopper, 32, 24, 0, 32, 32, "blocks"},
        {&hopper, 35, 24, 0, 32, 64, "warps+blocks"},
        {&hopper, 256, 24, 57 << 10, 3, 24, "shared"},
        {&ada, 1024, 24, 0, 1, 32, "warps"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        pb_launch_facts facts = {.registers = cases[i].registers,
                                 .shared_bytes = cases[i].shared_bytes,
                                 .blocks = cases[i].blocks};
        pb_explain_occupancy(cases[i].sm, cases[i].threads, &facts);
        assert_string_equal(facts.limit, cases[i].limit);
        assert_int_equal(facts.warps, cases[i].warps);
        assert_near(facts.occupancy, 32.0 * cases[i].warps / cases[i].sm->threads, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_resource_without_room_for_one_more_block_is_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
