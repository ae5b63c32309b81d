/* The one path that a case takes: it is verified, and only then timed or profiled. */
#ifndef PB_MEASURE_H
#define PB_MEASURE_H

#include "bench/data/operands.h"
#include "bench/measure/timing.h"
#include "bench/plan/labels.h"
#include "bench/verify/compare.h"

enum { PB_PROFILED_LAUNCHES = 3 };

typedef enum { PB_GOAL_VERIFY, PB_GOAL_TIME, PB_GOAL_PROFILE } pb_goal;
typedef enum { PB_OK, PB_WRONG, PB_ERROR, PB_SKIPPED } pb_status;

typedef struct {
    double us;        /* 0: there is none */
    const char *kind; /* what sets it, as the `floor_kind` column has it */
    bool contended;
} pb_floor;

typedef struct {
    pb_case item;
    pb_status status;
    char reason[256];  /* with PB_OK: why its input cannot tell right from wrong, or empty */
    char detail[2048]; /* the further lines of an error, such as a traceback */
    const char *hint;  /* as in pb_judgement */
    char way[192];     /* the one that was taken, where the variant has several */
    bool crashed;      /* an error that took the CUDA context with it: nothing more can run */
    pb_difference difference;
    pb_timing timing;
    pb_launch_facts facts;
    double halo;    /* negative: the variant does not say */
    pb_floor floor; /* left for the caller to fill in */
} pb_result;

pb_result pb_measure(pb_operands *operands, const pb_case *item, pb_goal goal, pb_effort effort);

/* These set the status and the reason. Where there is no cause and no crash, the second leaves
 * them. */
void pb_record(const pb_judgement *judgement, pb_result *result);
void pb_conclude_from(const char *cause, pb_result *result);

/* As the `status` column has it. */
const char *pb_status_name(pb_status status);
/* Another process was on the card while the case or its floor was timed. */
bool pb_contended(const pb_result *result);
/* It passed, but on an input that a wrong kernel could pass too. */
bool pb_cannot_tell(const pb_result *result);
/* Wrong, or an error. */
bool pb_failed(const pb_result *result);

#endif
