/* The least time in which this card does a problem's compulsory work, measured like any case. */
#include "bench/measure/measure.h"

#include "bench/plan/plan.h"
#include "ref/probes.h"

#include <math.h>

typedef struct {
    pb_floors *floors;
    pb_operands *operands;
    pb_result *failure;
} prober;

static double share_written(double read, double written) {
    return written / (read + written);
}

static const pb_mover *nearest_mover(const pb_cost *cost) {
    const double wanted = share_written((double)cost->read, (double)cost->written);
    const pb_mover *nearest = pb_movers;
    for (const pb_mover *mover = pb_movers; mover->op; mover++) {
        if (fabs(share_written(mover->reads, mover->writes) - wanted) <
            fabs(share_written(nearest->reads, nearest->writes) - wanted)) {
            nearest = mover;
        }
    }
    return nearest;
}

/* Rounded down to whole rows, so that the floor moves no more than the problem has to. */
static pb_problem mover_problem(const pb_cost *cost) {
    const pb_mover *mover = nearest_mover(cost);
    const size_t rows = cost->bytes / PB_PROBE_ROW_BYTES / (size_t)(mover->reads + mover->writes);
    return pb_usual_problem(mover->op, (pb_extent){PB_PROBE_ROW_BYTES, rows ? (int)rows : 1});
}

static bool time_variants(const prober *p, pb_case item, pb_floor *floor) {
    const pb_variants variants = pb_variants_of(item.problem.op);
    *floor = (pb_floor){.kind = "memory"};
    for (int i = 0; i < variants.count; i++) {
        item.variant = variants.items[i];
        const pb_result result =
            pb_measure(p->operands, &item, PB_GOAL_TIME, (pb_effort){.quick = p->floors->quick});
        if (pb_failed(&result)) {
            *p->failure = result;
            return false;
        }
        if (result.status == PB_OK && (floor->us == 0 || result.timing.stats.median < floor->us)) {
            floor->us = result.timing.stats.median;
        }
        floor->contended |= result.timing.contended;
    }
    return true;
}

static bool fastest(const prober *p, pb_problem problem, bool warm, pb_floor *floor) {
    pb_floors *floors = p->floors;
    for (size_t i = 0; i < floors->count && i < PB_KEPT_FLOORS; i++) {
        if (pb_same_problem(&floors->kept[i].problem, &problem) && floors->kept[i].warm == warm) {
            *floor = floors->kept[i].floor;
            return true;
        }
    }
    pb_range_push("floor");
    const bool timed = time_variants(p, (pb_case){.problem = problem, .warm = warm}, floor);
    pb_range_pop();
    if (timed) {
        const size_t at = floors->count++ % PB_KEPT_FLOORS;
        floors->kept[at].problem = problem;
        floors->kept[at].warm = warm;
        floors->kept[at].floor = *floor;
    }
    return timed;
}

void pb_forget_contended_floors(pb_floors *floors) {
    for (size_t i = 0; i < floors->count && i < PB_KEPT_FLOORS; i++) {
        if (floors->kept[i].floor.contended) {
            floors->kept[i].problem.op = NULL;
        }
    }
}

static bool floor_of_kernel(const prober *p, const pb_problem *problem, bool warm,
                            pb_floor *floor) {
    const pb_cost cost = pb_problem_cost(problem);
    if (!fastest(p, mover_problem(&cost), warm, floor)) {
        return false;
    }
    floor->memory_us = floor->us;
    if (cost.flops == 0 || floor->us == 0) {
        return true;
    }
    pb_floor best = {0};
    for (const pb_multiplier *each = pb_multipliers; each->op; each++) {
        const pb_problem probe = pb_usual_problem(each->op, pb_extent_of(each->op->sizes));
        pb_floor unit;
        if (!fastest(p, probe, false, &unit)) {
            return false;
        }
        floor->contended |= unit.contended;
        unit.us *= each->products * cost.flops / pb_problem_cost(&probe).flops;
        if (unit.us > 0 && (best.us == 0 || unit.us < best.us)) {
            best = (pb_floor){.us = unit.us, .kind = each->op->name};
        }
    }
    if (best.us > floor->us) {
        floor->us = best.us;
        floor->kind = best.kind;
    }
    return true;
}

bool pb_floor_of(pb_floors *floors, pb_operands *operands, const pb_case *item, pb_floor *floor,
                 pb_result *failure) {
    const prober p = {floors, operands, failure};
    if (!item->problem.op->stages) {
        const pb_problem empty = pb_usual_problem(&pb_op_launch, (pb_extent){1, 1});
        pb_floor launch = {0};
        const bool found = (!item->finds_limit || fastest(&p, empty, false, &launch)) &&
                           floor_of_kernel(&p, &item->problem, item->warm, floor);
        floor->launch_us = launch.us;
        return found;
    }
    *floor = (pb_floor){0};
    for (int stage = 0; stage < pb_stage_count(item->problem.op); stage++) {
        const pb_problem problem = pb_stage_problem(&item->problem, stage);
        pb_floor own;
        if (!floor_of_kernel(&p, &problem, false, &own)) {
            return false;
        }
        *floor = (pb_floor){floor->us + own.us, own.kind,
                            .contended = floor->contended || own.contended};
    }
    return true;
}
