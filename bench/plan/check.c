#include "bench/plan/check.h"

#include "bench/plan/choices.h"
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

static const pb_extent odd_blocks[] = {{8, 8},  {7, 5},   {32, 4}, {1, 32},  {128, 1},
                                       {33, 3}, {3, 100}, {2, 2},  {1024, 1}};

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

pb_values pb_awkward_shapes(void) {
    return pb_values_of(PB_SIZE,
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
    FOLLOWERS     /* as WITHIN_LIMIT, but only the built-in variants that have its choices */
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
    if (who == FOLLOWERS && (role == PB_USER || !pb_follows(variant, problem, &why))) {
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

static pb_values blocks_for(const checks *c, const pb_problem *problem, const pb_variant *variant,
                            bool only_one) {
    if (!variant->takes_block) {
        return (pb_values){.count = 1};
    }
    if (c->named->values[PB_BLOCK].count) {
        return c->named->values[PB_BLOCK];
    }
    pb_values blocks = {2, {{16, 16}, {32, 32}}};
    if (pb_same_extent(problem->size, tall)) {
        blocks.count = 1;
    } else if (variant->role != PB_USER && pb_area(problem->size) < pb_area(wide) / 8) {
        blocks.items[blocks.count++] = odd_blocks[c->turn % COUNT(odd_blocks)];
    }
    if (only_one) {
        blocks =
            (pb_values){1, {blocks.items[(c->turn + c->item.problem.channels) % blocks.count]}};
    }
    return blocks;
}

static int radius_limit(const checks *c, audience who) {
    const pb_op *op = c->item.problem.op;
    return who == FOLLOWERS || who == TUNED || has_own_radii(c) ? pb_largest_radius(op)
                                                                : op->max_radius;
}

static void add(checks *c, int pattern, pb_extent size, int radius, audience who) {
    pb_problem problem = c->item.problem;
    problem.pattern = pattern;
    problem.size = size;
    problem.radius = radius < radius_limit(c, who) ? radius : radius_limit(c, who);
    problem.unguarded = c->turn % 2 == 1;
    pb_settle(&problem);
    for (int v = 0; v < c->named->variants.count; v++) {
        const pb_variant *variant = c->named->variants.items[v];
        const pb_values blocks = blocks_for(c, &problem, variant, c->quick || who == FOLLOWERS);
        for (int b = 0; b < blocks.count && is_for(c, &problem, variant, who); b++) {
            pb_plan_add(c->plan, (pb_case){.problem = problem,
                                           .variant = variant,
                                           .block = blocks.items[b],
                                           .warm = variant->role == PB_CPU});
        }
    }
    c->turn++;
}

/* The radii that were named, or else those in `usual`. */
static void add_radii(checks *c, pb_extent size, const char *usual, audience who) {
    const pb_values radii =
        has_own_radii(c) ? c->named->values[PB_RADIUS] : pb_values_of(PB_RADIUS, usual);
    for (int r = 0; r < radii.count; r++) {
        if (radii.items[r].x <= radius_limit(c, who)) {
            add(c, c->item.problem.pattern, size, radii.items[r].x, who);
        }
    }
}

static void add_trial(checks *c, const trial *t, audience who) {
    const int pattern = c->named->values[PB_PATTERN].count ? c->item.problem.pattern : t->pattern;
    if (!has_own_radii(c)) {
        add(c, pattern, t->size, t->radius, who);
    }
    for (int r = 0; r < c->named->values[PB_RADIUS].count; r++) {
        add(c, pattern, t->size, c->named->values[PB_RADIUS].items[r].x, who);
    }
}

static void add_every_radius(checks *c) {
    const int limit = c->item.problem.op->max_radius;
    const pb_values shapes = pb_awkward_shapes();
    pb_values radii = pb_values_of(PB_RADIUS, "42,43,47,48,49,63,64,65,80,81,100,127,128,144,200");
    for (int radius = 0; radius <= EVERY_RADIUS_UP_TO; radius++) {
        radii.items[radii.count++].x = radius;
    }
    pb_add_value(&radii, (pb_extent){limit, 0});
    for (int r = 0; r < radii.count; r++) {
        const int radius = radii.items[r].x;
        const pb_extent roomy =
            radius > EVERY_RADIUS_UP_TO ? (pb_extent){2050, 300} : (pb_extent){1101, 150};
        if (radius <= limit) {
            add(c, c->item.problem.pattern,
                shapes.items[(r + c->item.problem.channels) % (shapes.count - 1)], radius,
                SPECIALISED);
            add(c, c->item.problem.pattern, roomy, radius, SPECIALISED);
            c->turn++; /* so that both kinds of shape meet both kinds of guard */
        }
    }
}

/* Floats in place of integers go wrong for only a few colours. */
static void add_all_colours(checks *c, audience who) {
    if (c->named->operation->all_colours && c->item.problem.channels == 3) {
        add_trial(c, &(trial){PB_PATTERN_colours, all_colours, 0}, who);
    }
}

/* Sums and counters overflow first on white: in the largest window, or over many pixels. */
static void add_extremes(checks *c) {
    const pb_op *op = c->item.problem.op;
    const int side = c->named->operation->radii ? 2 * op->max_radius + 50 : 3000;
    if (c->named->operation->radii && has_own_radii(c)) {
        return;
    }
    add_trial(c, &(trial){PB_PATTERN_white, {side, side}, LARGEST}, WITHIN_LIMIT);
    if (c->item.problem.channels == pb_values_of(PB_CHANNELS, op->channels).items[0].x) {
        add_trial(c, &(trial){PB_PATTERN_white, {9, 7}, LARGEST}, EVERYONE);
    }
    add_all_colours(c, EVERYONE);
}

static void add_full(checks *c, bool first_channels) {
    const pb_op *op = c->item.problem.op;
    const pb_values shapes = pb_awkward_shapes();
    for (int s = 0; s < shapes.count; s++) {
        add_radii(c, shapes.items[s], s % 2 ? "1,0,3,8,33" : "1,2,4,7,17", WITHIN_LIMIT);
    }
    add_radii(c, wide, c->named->operation->radii, WITHIN_LIMIT);
    if (!has_own_radii(c)) {
        add_radii(c, wide, c->named->operation->extra_radii, SPECIALISED);
        add_every_radius(c);
    }
    if (op->ignores_pixels) {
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

/* Wider than a warp's 32 vectors, and with pixels enough that some lie halfway between levels. */
static void add_wide_rows(checks *c) {
    const trial wide_rows = {PB_PATTERN_noise, {563, 21}, 1};
    const pb_choices given = c->item.problem.choices;
    add_trial(c, &wide_rows, TUNED);
    if (c->item.problem.op->choices & PB_ANY_ROUNDING && !c->named->values[PB_ROUNDING].count) {
        c->item.problem.choices.rounding = PB_ROUND_NEAREST;
        add_trial(c, &wide_rows, TUNED);
        c->item.problem.choices = given;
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
    add_radii(c, (pb_extent){601, 45}, "1,2,3,4,6,7,8,16,32", USERS);
    add_radii(c, (pb_extent){150, 40}, "5,11,27,31,64,100,127", USERS);
    /* A little more than one strip or tile, for each kernel of `tuned`. */
    const pb_values lasts = pb_values_of(PB_RADIUS, c->named->operation->last_radii[channels]);
    for (int i = 0; i < lasts.count; i++) {
        add(c, c->item.problem.pattern, (pb_extent){1 + 420 / channels, 37}, lasts.items[i].x,
            TUNED);
    }
}

/* A user's kernel meets a very wide window only on images that fit inside it, where any wide window
 * gives the same mean. These two are longer than the window. At the largest radius they cost a
 * card little, but an emulated one minutes. */
static void add_strips(checks *c) {
    const int most = c->item.problem.op->max_radius;
    const int usual = c->quick && most > WIDE_RADIUS ? WIDE_RADIUS : most;
    const pb_values radii = has_own_radii(c) ? c->named->values[PB_RADIUS] : pb_one_value(usual, 0);
    for (int r = 0; r < radii.count; r++) {
        const int radius = radii.items[r].x;
        if (radius >= WIDE_RADIUS) {
            add(c, c->item.problem.pattern, (pb_extent){3 * radius, 2}, radius, USERS);
            add(c, c->item.problem.pattern, (pb_extent){2, 3 * radius}, radius, USERS);
        }
    }
}

static void add_all(checks *c, bool first) {
    const pb_values *sizes = &c->named->values[PB_SIZE];
    for (int s = 0; s < sizes->count; s++) {
        add_radii(c, sizes->items[s], c->named->operation->radii, EVEN_COMPILING_PEERS);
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

/* Half the time, seeded values for all the other choices that the operation has. */
static void draw_other_choices(pb_case *item, uint64_t *seed) {
    static const char *const lists[PB_MAX_AXES][3] = {
        [PB_ROUNDING] = {"nearest", "nearest"},
        [PB_SIGMA] = {"0.6", "25"},
        [PB_WEIGHTS] = {"0.2126,0.7152,0.0722", "0.9,0,0.45"},
        [PB_CLAMP] = {"off"},
        [PB_LIKE] = {"opencv"},
        [PB_BATCH] = {"2", "5"}};
    const bool any = draw(seed, 2);
    for (int axis = PB_CHOICES; axis < pb_axis_count && any; axis++) {
        const char *value = lists[axis][draw(seed, 3)];
        if (value && item->problem.op->choices & pb_axes[axis].choice) {
            pb_set_value(axis, pb_values_of(axis, value).items[0], item);
        }
    }
}

/* A small shape, or one of several tiles each way, or now and then one that fills the card. */
static pb_extent draw_shape(const checks *c, int radius, uint64_t *seed) {
    const int kind = draw(seed, 16);
    const double taps = pow(2 * radius + 1, c->item.problem.op->has_mask ? 2 : 1);
    if (c->quick && taps * pixels_that_fill_a_card > most_sanitized_taps / 2) {
        return (pb_extent){1 + draw(seed, 70), 1 + draw(seed, 20)};
    }
    if (kind < 5) {
        const pb_values shapes = pb_awkward_shapes();
        return shapes.items[draw(seed, shapes.count - (c->quick ? 3 : 0))];
    }
    if (c->quick) {
        return (pb_extent){300 + draw(seed, 500), 17 + draw(seed, 40)};
    }
    return kind < 15 ? (pb_extent){300 + draw(seed, 1200), 17 + draw(seed, 170)}
                     : (pb_extent){wide.x - draw(seed, 16), wide.y - draw(seed, 16)};
}

/* Every layout meets every border, at a radius of each tuned kernel. A quick check takes turns. */
static void add_choices(checks *c, int channels) {
    const pb_op *op = c->item.problem.op;
    const pb_values radii =
        pb_values_of(PB_RADIUS, "0,1,2,4,5,7,8,13,16,24,31,32,47,63,64,127,300,1000");
    const int borders = !op->border                    ? 1
                        : op->border == PB_BORDER_CLIP ? PB_BORDER_CLIP
                                                       : PB_BORDER_REFLECT101;
    const int rounds = c->quick ? 1 : radii.count;
    uint64_t seed = (uint64_t)channels << 32;
    for (int i = 0; i < (PB_CROP + 1) * borders * rounds; i++) {
        const int pair = i / rounds;
        c->item.problem = (pb_problem){
            .op = op, .channels = channels, .choices.layout = (pb_layout)(pair / borders)};
        c->item.problem.choices.border =
            op->border ? (pb_border)(1 + pair % borders) : PB_BORDER_USUAL;
        draw_other_choices(&c->item, &seed);
        const int listed = radii.items[(i + 5 * channels) % radii.count].x;
        const int radius =
            listed > pb_largest_radius(op) ? draw(&seed, pb_largest_radius(op) + 1) : listed;
        const pb_extent shape = draw_shape(c, radius, &seed);
        c->turn += draw(&seed, 2);
        add(c, draw(&seed, 8) ? PB_PATTERN_noise : PB_PATTERN_white, shape, radius, FOLLOWERS);
    }
}

static bool names_only_channels(const pb_selection *named) {
    for (int axis = 0; axis < pb_axis_count; axis++) {
        const bool given = axis != PB_CHANNELS && (axis != PB_RADIUS || named->operation->radii);
        if (given && pb_axes[axis].scope != PB_LAUNCH && named->values[axis].count) {
            return false;
        }
    }
    return true;
}

void pb_plan_checks(const pb_selection *named, bool quick, pb_plan *plan) {
    checks c = {named, quick, plan, .item.problem.op = named->operation->op};
    pb_selection outer = *named;
    for (int axis = 0; axis < pb_axis_count; axis++) {
        if (axis == PB_SIZE || axis == PB_RADIUS ||
            (axis == PB_PATTERN && !outer.values[axis].count)) {
            outer.values[axis] = pb_one_value(0, 0); /* The checks have their own. */
        } else if (!outer.values[axis].count) {
            outer.values[axis] = pb_swept_values(axis, named->operation);
        }
    }
    for (size_t input = 0; pb_combine(&outer, PB_INPUT, input, &c.item); input++) {
        for (size_t nth = 0; pb_combine(&outer, PB_REFERENCE, nth, &c.item); nth++) {
            add_all(&c, input == 0);
        }
    }
    if (named->operation->op->choices && names_only_channels(named)) {
        const pb_values *own = &named->values[PB_CHANNELS];
        const pb_values more =
            pb_values_of(PB_CHANNELS, own->count ? NULL : named->operation->op->more_channels);
        for (int i = 0; i < outer.values[PB_CHANNELS].count; i++) {
            add_choices(&c, outer.values[PB_CHANNELS].items[i].x);
        }
        for (int i = 0; i < more.count; i++) {
            add_choices(&c, more.items[i].x);
        }
    }
}
