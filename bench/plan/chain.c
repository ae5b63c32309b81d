/* A chain: operations that each frame of a stream passes through, in order. */
#include "bench/plan/request.h"

#include "bench/plan/case.h"

#include <string.h>

int pb_stage_count(const pb_op *op) {
    int count = 0;
    while (op->stages && op->stages[count]) {
        count++;
    }
    return count;
}

const char *pb_chain_item(const pb_op *op) {
    const char *text = "";
    for (int stage = 0; stage < pb_stage_count(op); stage++) {
        text = pb_item("%s%s%s", text, stage ? "," : "", op->stages[stage]->name);
    }
    return text;
}

/* The chain's parameters, if it has any, are those of its last stage. */
static pb_problem problem_on(pb_image given, const pb_op *chain, int stage, int radius,
                             const pb_setting *params) {
    const pb_op *op = chain->stages[stage];
    pb_problem problem = pb_usual_problem(op, (pb_extent){given.width, given.height});
    if (params && chain->params && !chain->stages[stage + 1]) {
        memcpy(problem.params, params, sizeof problem.params);
    }
    problem.channels = given.channels;
    problem.radius = op->radius.most ? radius : 0;
    problem.layout = PB_PACKED;
    pb_settle(&problem);
    return problem;
}

/* What a stage gets of a frame. */
static pb_image before(pb_image frame, const pb_op *chain, int stages, int radius) {
    for (int stage = 0; stage < stages; stage++) {
        const pb_problem problem = problem_on(frame, chain, stage, radius, NULL);
        frame = pb_args_of(&problem).out;
    }
    return frame;
}

pb_problem pb_stage_problem(const pb_problem *problem, int stage) {
    return problem_on(before(pb_problem_image(problem), problem->op, stage, problem->radius),
                      problem->op, stage, problem->radius, problem->params);
}

static const char *formats(pb_args *args) {
    const int last = pb_stage_count(args->op) - 1;
    const pb_problem problem = problem_on(before(args->in, args->op, last, args->radius), args->op,
                                          last, args->radius, args->params);
    pb_args own;
    const char *cause = pb_problem_args(&problem, &own);
    args->out = own.out;
    return cause;
}

/* Whether each stage reads what the one before it writes, and the first one frames of bytes. */
static bool takes_channels(const pb_op *chain, int channels, pb_error *why) {
    for (int stage = 0; stage < pb_stage_count(chain); stage++) {
        const pb_op *op = chain->stages[stage];
        const pb_image given = before(pb_shape(PB_U8, 64, 64, channels), chain, stage, 0);
        const pb_problem problem = problem_on(given, chain, stage, 0, NULL);
        const pb_args args = pb_args_of(&problem);
        if (!pb_takes(op, PB_CHANNELS, pb_item("%d", given.channels), why) || args.aux.height ||
            args.in.type != given.type || args.in.channels != given.channels ||
            args.in.order != given.order) {
            return pb_fail(why, "%s cannot take %s%s, which is %d channel%s of %s", op->name,
                           stage ? "the result of " : "a frame",
                           stage ? chain->stages[stage - 1]->name : "", given.channels,
                           given.channels == 1 ? "" : "s", pb_types[given.type].name);
        }
    }
    return true;
}

static bool find_stages(const char *text, pb_chain *chain, pb_error *error) {
    pb_list names;
    if (!pb_parse_list(PB_KIND_NAME, text, true, &names, error)) {
        return false;
    }
    for (int stage = 0; stage < names.count && stage < PB_MAX_STAGES; stage++) {
        pb_list known = {0};
        for (int i = 0; pb_op_at(i); i++) {
            const pb_op *op = pb_op_at(i);
            if (pb_has_images(op) && pb_add_item(&known, op->name) &&
                strcmp(op->name, names.items[stage]) == 0) {
                chain->stages[stage] = op;
            }
        }
        if (!pb_require_item(&known, names.items[stage], error)) {
            return false;
        }
    }
    return names.count <= PB_MAX_STAGES ||
           pb_fail(error, "a chain has at most %d stages", PB_MAX_STAGES);
}

bool pb_parse_chain(const char *text, pb_chain *chain, pb_error *error) {
    static const int counts[] = {4, 1, 3}; /* the usual one last */
    *chain = (pb_chain){{.name = PB_FRAMES_NAME,
                         .summary = "a stream of frames through --chain, with their transfers",
                         .formats = formats,
                         .sizes = "1080p,4k,8k",
                         .stages = chain->stages},
                        {0}};
    pb_op *op = &chain->op;
    if (!find_stages(text, chain, error)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        if (takes_channels(op, counts[i], error)) {
            op->swept_channels = pb_item("%d", counts[i]);
            op->channels =
                op->channels ? pb_item("%d,%s", counts[i], op->channels) : op->swept_channels;
        }
    }
    for (int stage = 0; stage < pb_stage_count(op); stage++) {
        const int own = op->stages[stage]->radius.most;
        if (own && (!op->radius.most || own < op->radius.most)) {
            op->radius = (pb_radii){own, .usual = 4, .shown = 4};
        }
        /* A last stage that chooses its result's size also chooses the rest of it. */
        const pb_param *params = op->stages[stage]->params;
        op->params = params && params->kind == PB_KIND_SIZE ? params : NULL;
    }
    return op->channels != NULL;
}
