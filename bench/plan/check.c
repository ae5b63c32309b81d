/* The cases of --check: the shapes, radii and images on which kernels go wrong. */
#include "bench/plan/plan.h"

#include "ref/noise.h"

#include <math.h>

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { EVERY_RADIUS_UP_TO = 40, WIDE_RADIUS = 128, LARGEST = INT32_MAX };

/* A textbook kernel reads this many taps in a few milliseconds. However small the image, each
 * thread still walks its whole window, which takes as long as on an image that fills the card. */
static const double most_taps = 1e10;
static const double most_sanitized_taps = 2e7; /* where each access is checked */
static const double pixels_that_fill_a_card = 30000;

static const pb_extent tall = {1, 1100000}; /* more than 65,535 blocks of 16 rows */
static const pb_extent wide = {4100, 700};  /* several of the widest tiles and tallest strips */
static const pb_extent all_colours = {4096, 4096};

static const char *const odd_blocks[] = {"8x8",  "7x5",   "32x4", "1x32",  "128x1",
                                         "33x3", "3x100", "2x2",  "1024x1"};

typedef struct {
    int pattern;
    pb_extent size;
    int radius; /* cut down to the operation's limit */
} trial;

static const trial known_faults[] = {
    {PB_PATTERN_impulse, {5, 5}, 1},     {PB_PATTERN_impulse, {33, 31}, 2},
    {PB_PATTERN_impulse, {33, 31}, 7},   {PB_PATTERN_flat, {4, 4}, 2},
    {PB_PATTERN_flat, {4, 4}, 3},        {PB_PATTERN_flat, {131, 70}, 5},
    {PB_PATTERN_dark, {4, 4}, 2},        {PB_PATTERN_dark, {131, 70}, 20},
    {PB_PATTERN_black, {33, 31}, 1},     {PB_PATTERN_white, {131, 70}, 8},
    {PB_PATTERN_white, {300, 270}, 127}, {PB_PATTERN_greys, {256, 35}, 1},
    {PB_PATTERN_smooth, {640, 360}, 4},  {PB_PATTERN_testcard, {480, 270}, 8},
};

static const trial spot_check = {PB_PATTERN_noise, {70, 37}, 2};
static const trial quick_trials[] = {
    {PB_PATTERN_noise, {1, 1}, 1},   {PB_PATTERN_noise, {35, 19}, 0},
    {PB_PATTERN_noise, {37, 35}, 1}, {PB_PATTERN_noise, {33, 18}, 5},
    {PB_PATTERN_noise, {11, 7}, 18},
};

pb_list pb_awkward_shapes(void) {
    return pb_list_of(PB_KIND_SIZE,
                      "1x1,2x2,4x4,5x5,1x37,37x1,3x64,15x17,17x15,16x16,63x5,31x33,33x31,32x32,"
                      "255x9,171x19,64x64,65x67,127x40,128x128,512x33,513x130,1025x70,2050x300");
}

/* Who gets a problem. */
typedef enum {
    EVEN_COMPILING_PEERS, /* everyone, and even the peers that compile for each case */
    EVERYONE,
    USERS,
    TUNED,
    WITHIN_LIMIT, /* `tuned`, and the others where it is not too much work */
    SPECIALISED,  /* only those that may have a path for each radius: `tuned`, and users' */
    FOLLOWERS     /* as WITHIN_LIMIT, but only the variants that say they have its choices */
} audience;

typedef struct {
    const pb_selection *named;
    bool quick;
    pb_plan *plan;
    pb_case item; /* holds the axes that the checks do not vary themselves */
    int turn;     /* counts the problems, to rotate blocks and guards */
} checks;

static bool has_own_radii(const checks *c) {
    return c->named->values[PB_RADIUS].count > 0;
}

static bool is_affordable(const checks *c, const pb_problem *problem, audience who) {
    const double side = 2.0 * problem->radius + 1;
    const double pixels =
        fmax(pb_area(problem->size), has_own_radii(c) ? 0 : pixels_that_fill_a_card);
    return pixels * problem->channels * side * side <=
           (c->quick && who == FOLLOWERS ? most_sanitized_taps : most_taps);
}

static bool is_for(const checks *c, const pb_problem *problem, const pb_variant *variant,
                   audience who) {
    const pb_role role = variant->role;
    pb_error why;
    const bool says = role != PB_USER || (variant->follows && !variant->untold);
    if (who == FOLLOWERS && !(says && pb_follows(variant, problem, &why))) {
        return false;
    }
    if (who == TUNED) {
        return role == PB_TUNED;
    }
    if (who == USERS || pb_is_costly(variant)) {
        return who == EVEN_COMPILING_PEERS || role == PB_USER;
    }
    if (c->quick && role == PB_PEER) { /* A sanitizer takes seconds over a library's call. */
        return who == EVEN_COMPILING_PEERS;
    }
    if (who <= EVERYONE || role == PB_TUNED) {
        return true;
    }
    return (who != SPECIALISED || role == PB_USER) && is_affordable(c, problem, who);
}

static pb_list blocks_for(const checks *c, const pb_problem *problem, const pb_variant *variant,
                          bool only_one) {
    if (!variant->takes_block) {
        return pb_one_item("auto");
    }
    if (c->named->values[PB_BLOCK].count) {
        return c->named->values[PB_BLOCK];
    }
    pb_list blocks = {2, {"16x16", "32x32"}};
    if (pb_same_extent(problem->size, tall)) {
        blocks.count = 1;
    } else if (variant->role != PB_USER && pb_area(problem->size) < pb_area(wide) / 8) {
        blocks.items[blocks.count++] = odd_blocks[c->turn % COUNT(odd_blocks)];
    }
    return only_one ? pb_one_item(blocks.items[(c->turn + problem->channels) % blocks.count])
                    : blocks;
}

static void add(checks *c, int pattern, pb_extent size, int radius, audience who) {
    pb_problem problem = c->item.problem;
    problem.pattern = pattern;
    problem.size = size;
    problem.radius = radius < problem.op->radius.most ? radius : problem.op->radius.most;
    problem.unguarded = c->turn % 2 == 1;
    pb_settle(&problem);
    /* Where only whole windows give a result, the shape is that of the result. */
    if (who == FOLLOWERS && pb_args_of(&problem).out.width < size.x && radius <= WIDE_RADIUS / 2) {
        problem.size = (pb_extent){size.x + 2 * problem.radius, size.y + 2 * problem.radius};
    }
    const bool defined = who != FOLLOWERS || pb_args_of(&problem).out.width > 0;
    for (int v = 0; v < c->named->variants.count && defined; v++) {
        const pb_variant *variant = c->named->variants.items[v];
        const pb_list blocks = blocks_for(c, &problem, variant, c->quick || who == FOLLOWERS);
        for (int b = 0; b < blocks.count && is_for(c, &problem, variant, who); b++) {
            pb_plan_add(c->plan, (pb_case){.problem = problem,
                                           .variant = variant,
                                           .block = pb_extent_of(blocks.items[b]),
                                           .warm = variant->role == PB_CPU});
        }
    }
    c->turn++;
}

/* The radii that were named, or else those in `usual`. */
static void add_radii(checks *c, pb_extent size, const char *usual, audience who) {
    const pb_list radii =
        has_own_radii(c) ? c->named->values[PB_RADIUS] : pb_list_of(PB_KIND_WHOLE, usual);
    for (int r = 0; r < radii.count; r++) {
        if (pb_whole_of(radii.items[r]) <= c->named->op->radius.most) {
            add(c, c->item.problem.pattern, size, pb_whole_of(radii.items[r]), who);
        }
    }
}

static void add_trial(checks *c, const trial *t, audience who) {
    const int pattern = c->named->values[PB_PATTERN].count ? c->item.problem.pattern : t->pattern;
    if (!has_own_radii(c)) {
        add(c, pattern, t->size, t->radius, who);
    }
    for (int r = 0; r < c->named->values[PB_RADIUS].count; r++) {
        add(c, pattern, t->size, pb_whole_of(c->named->values[PB_RADIUS].items[r]), who);
    }
}

static void add_every_radius(checks *c) {
    const int limit = c->named->op->radius.most;
    const pb_list shapes = pb_awkward_shapes();
    pb_list radii = pb_names_of("42,43,47,48,49,63,64,65,80,81,100,127,128,144,200");
    for (int radius = 0; radius <= EVERY_RADIUS_UP_TO + 1; radius++) {
        pb_add_item(&radii, pb_item("%d", radius > EVERY_RADIUS_UP_TO ? limit : radius));
    }
    for (int r = 0; r < radii.count; r++) {
        const int radius = pb_whole_of(radii.items[r]);
        const char *awkward = shapes.items[(r + c->item.problem.channels) % (shapes.count - 1)];
        const pb_extent roomy =
            radius > EVERY_RADIUS_UP_TO ? (pb_extent){2050, 300} : (pb_extent){1101, 150};
        if (radius <= limit) {
            add(c, c->item.problem.pattern, pb_extent_of(awkward), radius, SPECIALISED);
            add(c, c->item.problem.pattern, roomy, radius, SPECIALISED);
            c->turn++; /* so that both kinds of shape meet both kinds of guard */
        }
    }
}

/* Floats in place of integers go wrong for only a few colours. */
static void add_all_colours(checks *c, audience who) {
    if (c->named->op->all_colours && c->item.problem.channels == 3) {
        add_trial(c, &(trial){PB_PATTERN_colours, all_colours, 0}, who);
    }
}

/* Sums and counters overflow first on white: in the largest window, or over many pixels. */
static void add_extremes(checks *c) {
    const pb_op *op = c->named->op;
    const int side = op->radius.most ? 2 * op->radius.most + 50 : 3000;
    if (op->radius.most && has_own_radii(c)) {
        return;
    }
    add_trial(c, &(trial){PB_PATTERN_white, {side, side}, LARGEST}, WITHIN_LIMIT);
    if (c->item.problem.channels == pb_usual_problem(op, wide).channels) {
        add_trial(c, &(trial){PB_PATTERN_white, {9, 7}, LARGEST}, EVERYONE);
    }
    add_all_colours(c, EVERYONE);
}

static void add_full(checks *c, bool first_channels) {
    const pb_op *op = c->named->op;
    const pb_list shapes = pb_awkward_shapes();
    for (int s = 0; s < shapes.count; s++) {
        add_radii(c, pb_extent_of(shapes.items[s]), s % 2 ? "1,0,3,8,33" : "1,2,4,7,17",
                  WITHIN_LIMIT);
    }
    add_radii(c, wide, pb_axis(op, PB_RADIUS).swept, WITHIN_LIMIT);
    if (!has_own_radii(c)) {
        add_radii(c, wide, op->radius.extra, SPECIALISED);
        add_every_radius(c);
    }
    if (op->probe) {
        return;
    }
    if (c->named->values[PB_PATTERN].count == 0) {
        for (int i = 0; i < COUNT(known_faults); i++) {
            add_trial(c, &known_faults[i], WITHIN_LIMIT);
        }
        add_extremes(c);
    }
    if (first_channels) {
        add_radii(c, tall, "1", WITHIN_LIMIT);
    }
}

/* Wider than a warp's 32 vectors, and with pixels enough that some lie halfway between levels. So
 * each parameter also gets another value. */
static void add_wide_rows(checks *c) {
    const trial wide_rows = {PB_PATTERN_noise, {563, 21}, 1};
    const pb_case given = c->item;
    add_trial(c, &wide_rows, TUNED);
    for (int axis = PB_PARAMS; axis < PB_BATCH; axis++) {
        const pb_param param = pb_axis(c->named->op, axis);
        if (param.checked && !c->named->values[axis].count) {
            pb_set_value(axis, pb_list_of(param.kind, param.checked).items[0], &c->item);
            add_trial(c, &wide_rows, TUNED);
            c->item = given;
        }
    }
}

static void add_quick(checks *c) {
    for (int i = 0; i < COUNT(quick_trials); i++) {
        add_trial(c, &quick_trials[i], EVERYONE);
    }
    add_all_colours(c, USERS);
    add_wide_rows(c);
    if (has_own_radii(c)) {
        add_radii(c, (pb_extent){1101, 21}, NULL, SPECIALISED);
        return;
    }
    const int channels = c->item.problem.channels;
    add_radii(c, (pb_extent){601, 45}, c->named->op->radius.most ? "1,2,3,4,6,7,8,16,32" : "0",
              USERS);
    add_radii(c, (pb_extent){150, 40}, "5,11,27,31,64,100,127", USERS);
    /* A little more than one strip or tile, for each kernel of `tuned`. */
    const pb_list lasts = pb_last_radii(c->named->op, channels);
    for (int i = 0; i < lasts.count; i++) {
        add(c, c->item.problem.pattern, (pb_extent){1 + 420 / channels, 37},
            pb_whole_of(lasts.items[i]), TUNED);
    }
}

/* A user's kernel meets a very wide window only on images that fit inside it, where any wide window
 * gives the same mean. These two are longer than the window. At the largest radius they cost a
 * card little, but an emulated one minutes. */
static void add_strips(checks *c) {
    const int most = c->named->op->radius.most;
    const int usual = c->quick && most > WIDE_RADIUS ? WIDE_RADIUS : most;
    const pb_list radii =
        has_own_radii(c) ? c->named->values[PB_RADIUS] : pb_one_item(pb_item("%d", usual));
    for (int r = 0; r < radii.count; r++) {
        const int radius = pb_whole_of(radii.items[r]);
        if (radius >= WIDE_RADIUS) {
            add(c, c->item.problem.pattern, (pb_extent){3 * radius, 2}, radius, USERS);
            add(c, c->item.problem.pattern, (pb_extent){2, 3 * radius}, radius, USERS);
        }
    }
}

static void add_all(checks *c, bool first) {
    const pb_list *sizes = &c->named->values[PB_SIZE];
    for (int s = 0; s < sizes->count; s++) {
        add_radii(c, pb_extent_of(sizes->items[s]), pb_axis(c->named->op, PB_RADIUS).swept,
                  EVEN_COMPILING_PEERS);
    }
    if (sizes->count > 0) {
        return;
    }
    if (c->quick) {
        add_quick(c);
    } else {
        add_full(c, first);
    }
    add_trial(c, &spot_check,
              first || c->named->values[PB_CHANNELS].count ? EVEN_COMPILING_PEERS : EVERYONE);
    if (first || has_own_radii(c)) {
        add_strips(c);
    }
}

static int draw(uint64_t *seed, int count) {
    return (int)(pb_noise((*seed)++) % (unsigned)count);
}

/* Seeded values for the choices that list some to be checked: with the formats, or else half the
 * time. */
static void draw_choices(pb_case *item, bool formats, uint64_t *seed) {
    const bool any = formats || draw(seed, 2);
    for (int axis = formats ? PB_CHOICES : PB_PARAMS; axis < PB_AXES && any; axis++) {
        const pb_param param = pb_axis(item->problem.op, axis);
        const pb_list values = pb_list_of(param.kind, param.checked);
        const int drawn = values.count ? draw(seed, values.count + 1) : 0;
        if (drawn < values.count) {
            pb_set_value(axis, values.items[drawn], item);
        }
    }
}

/* A small shape, or one of several tiles each way, or now and then one that fills the card. */
static pb_extent draw_shape(const checks *c, int radius, bool formats, uint64_t *seed) {
    const int kind = draw(seed, 16);
    const double taps = pow(2 * radius + 1, c->named->op->mask ? 2 : 1);
    if (c->quick && taps * pixels_that_fill_a_card > most_sanitized_taps / 2) {
        return (pb_extent){1 + draw(seed, 70), 1 + draw(seed, 20)};
    }
    if (c->quick && formats) {
        return (pb_extent){1 + draw(seed, 160), 1 + draw(seed, 40)};
    }
    if (kind < 5) {
        const pb_list shapes = pb_awkward_shapes();
        return pb_extent_of(shapes.items[draw(seed, shapes.count - (c->quick ? 3 : 0))]);
    }
    if (c->quick) {
        return (pb_extent){300 + draw(seed, 500), 17 + draw(seed, 40)};
    }
    return kind < 15 ? (pb_extent){300 + draw(seed, 1200), 17 + draw(seed, 170)}
                     : (pb_extent){wide.x - draw(seed, 16), wide.y - draw(seed, 16)};
}

/* Every layout meets every rule for the edges, at a radius of each tuned kernel. A quick check
 * takes turns. A shorter pass with `formats` adds the other types and orders. */
static void add_choices(checks *c, int channels, bool formats) {
    static const int radii[] = {0,  1,  2,  4,  5,  7,  8,   13,  16,
                                24, 31, 32, 47, 63, 64, 127, 300, 1000};
    const pb_op *op = c->named->op;
    int edges = PB_BATCH - 1;
    while (edges > PB_PARAMS && !pb_axis(op, edges).at_edges) {
        edges--;
    }
    const pb_param param = pb_axis(op, edges);
    const pb_list rules = pb_list_of(param.kind, !param.at_edges              ? NULL
                                                 : formats || !param.suspects ? param.values
                                                                              : param.suspects);
    const int each = rules.count ? rules.count : 1;
    const int rounds = c->quick ? 1 : formats ? 4 : COUNT(radii);
    uint64_t seed = (uint64_t)channels << 32;
    for (int i = 0; i < (PB_CROP + 1) * each * rounds; i++) {
        const int pair = i / rounds;
        c->item.problem = pb_usual_problem(op, wide);
        c->item.problem.channels = channels;
        c->item.problem.layout = (pb_layout)(pair / each);
        if (rules.count) {
            pb_set_value(edges, rules.items[pair % each], &c->item);
        }
        draw_choices(&c->item, formats, &seed);
        const int listed = radii[(i + 5 * channels) % COUNT(radii)];
        /* In the other formats, the largest radii have no kernels of their own. */
        const int most = c->quick && formats ? op->radius.most / 4 : op->radius.most;
        const int radius = listed > most ? draw(&seed, most + 1) : listed;
        const pb_extent shape = draw_shape(c, radius, formats, &seed);
        c->turn += draw(&seed, 2);
        add(c, draw(&seed, 8) ? PB_PATTERN_noise : PB_PATTERN_white, shape, radius, FOLLOWERS);
    }
}

static bool names_only_channels(const pb_selection *named) {
    for (int axis = 0; axis < PB_AXES; axis++) {
        const bool given = axis != PB_CHANNELS && (axis != PB_RADIUS || named->op->radius.most);
        if (given && pb_scope_of(axis) != PB_LAUNCH && named->values[axis].count) {
            return false;
        }
    }
    return true;
}

void pb_plan_checks(const pb_selection *named, bool quick, pb_plan *plan) {
    const pb_op *op = named->op;
    checks c = {named, quick, plan, .item.problem.op = op};
    pb_list outer[PB_AXES];
    for (int axis = 0; axis < PB_AXES; axis++) {
        const bool varied = axis == PB_SIZE || axis == PB_RADIUS ||
                            (axis == PB_PATTERN && !named->values[axis].count);
        outer[axis] = varied ? pb_one_item("") : pb_selected(named, axis);
    }
    for (size_t input = 0; pb_combine(outer, PB_INPUT, input, &c.item); input++) {
        for (size_t nth = 0; pb_combine(outer, PB_REFERENCE, nth, &c.item); nth++) {
            add_all(&c, input == 0);
        }
    }
    const pb_list channels = named->values[PB_CHANNELS].count
                                 ? named->values[PB_CHANNELS]
                                 : pb_list_of(PB_KIND_WHOLE, pb_axis(op, PB_CHANNELS).values);
    for (int i = 0; i < channels.count && !op->probe && names_only_channels(named); i++) {
        add_choices(&c, pb_whole_of(channels.items[i]), false);
        if (pb_names_of(pb_axis(op, PB_TYPE).values).count > 1 ||
            pb_names_of(pb_axis(op, PB_ORDER).values).count > 1) {
            add_choices(&c, pb_whole_of(channels.items[i]), true);
        }
    }
}
