/* The one path that a case takes: it is verified, and only then timed or profiled. */
#ifndef PB_MEASURE_H
#define PB_MEASURE_H

#include "bench/data/operands.h"
#include "bench/measure/timing.h"
#include "bench/plan/case.h"
#include "bench/verify/audit.h"
#include "bench/verify/diagnosis.h"

enum { PB_PROFILED_LAUNCHES = 3 };

typedef enum { PB_GOAL_VERIFY, PB_GOAL_TIME, PB_GOAL_PROFILE } pb_goal;
typedef enum { PB_OK, PB_WRONG, PB_ERROR, PB_SKIPPED } pb_status;

typedef struct {
    double us;        /* 0: there is none */
    const char *kind; /* what sets it, as the `floor_kind` column has it */
    bool contended, crosses_pcie;
    double memory_us, launch_us; /* of the compulsory bytes, and of an empty kernel */
} pb_floor;

typedef struct {
    pb_case item;
    pb_status status;
    char reason[256];  /* with PB_OK: why its input cannot tell right from wrong, or empty */
    char detail[2048]; /* the further lines of an error; with PB_OK, why it has no limit */
    const char *hint;  /* as in pb_judgement */
    char way[192];     /* the one that was taken, where the variant has several */
    bool crashed;      /* an error that took the CUDA context, or the process, with it */
    pb_difference difference;
    pb_timing timing;
    pb_launch_facts facts;
    double halo;        /* negative: the variant does not say */
    pb_floor floor;     /* left for the caller to fill in */
    const char *limit;  /* likewise */
    int half_sms;       /* 0: the case was not tried on fewer SMs */
    double half_sms_us; /* 0: it has no time there */
    bool profiled;
} pb_result;

pb_result pb_measure(pb_operands *operands, const pb_case *item, pb_goal goal, pb_effort effort);

/* Its arguments, and its result so far. */
typedef struct {
    pb_operands *operands;
    const pb_case *item;
    pb_goal goal;
    pb_effort effort;
    pb_result *result;
} pb_attempt;

/* Its second half, from the variant's setup on. Returns NULL, or the cause of an error. */
const char *pb_run_job(const pb_attempt *attempt, pb_audit *audit);
/* Whether --ways stands in for the race between the variant's algorithms. */
bool pb_has_named_way(const pb_attempt *attempt);

/* These set the status and the reason. Where there is no cause and no crash, the last leaves them.
 */
void pb_conclude(pb_result *result, pb_status status, const char *reason);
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

/* limit.c */

/* For a job that was just timed. It ends torn down. Returns NULL, or the cause of an error. */
const char *pb_time_on_half(const pb_attempt *attempt, pb_audit *audit);
/* As the `limit` column has it, for a result with its floor. NULL where it is not known. */
const char *pb_limit_of(const pb_result *result, const pb_card *card);

/* floor.c */

enum { PB_KEPT_FLOORS = 64 };

/* The probes measured so far. Starts as {.quick = ...}. */
typedef struct {
    bool quick;
    size_t count;
    struct {
        pb_problem problem;
        bool warm;
        pb_floor floor;
    } kept[PB_KEPT_FLOORS];
} pb_floors;

/* That of a stream is the sum of its kernels'. A probe that has not been measured yet takes the
 * operands over. The floor is 0 where the probe does not fit in memory. False: a probe failed, and
 * `failure` is its result. */
bool pb_floor_of(pb_floors *floors, pb_operands *operands, const pb_case *item, pb_floor *floor,
                 pb_result *failure);

/* For when the card is ours again: floors from before will be measured anew. */
void pb_forget_contended_floors(pb_floors *floors);

/* timeout.c */

#define PB_TIMEOUT_REASON "it may run into the time limit of a card that drives a display"

/* Whether the variant's earlier times fail to show that this case stays well inside that limit.
 * With none to go by, it is tried. */
bool pb_may_time_out(const pb_case *item, const pb_result *earlier, size_t count);

/* lab.c */

enum { PB_MOST_FATAL = 256 };

typedef struct {
    pb_label label;
    char cause[256];
} pb_fatality;

/* In memory that outlives a worker. Whoever starts the next one moves `in_hand` to `fatal`. */
typedef struct {
    pb_fatality in_hand, fatal[PB_MOST_FATAL];
    int count, allowed; /* No case is tried once so many were fatal. */
} pb_journal;

typedef struct {
    pb_operands *operands;
    pb_journal *journal; /* NULL: this process has no successor */
    int time_limit_s;    /* for a case of a user's variant. 0: none. */
    bool crashed;        /* a case took the CUDA context with it, and no more are run */
} pb_lab;

/* As pb_measure. With a journal, a case that crashes ends the process. */
pb_result pb_try(pb_lab *lab, const pb_case *item, pb_goal goal, pb_effort effort);
/* Why a case is not worth trying after the variant's earlier crashes. NULL: it is. */
const char *pb_why_spared(const pb_case *item, const pb_result *earlier, size_t count);

/* causes.c */

/* Verifies a case. */
pb_result pb_retry(pb_lab *lab, const pb_case *item);
/* The same. False unless its values are wrong, and then they are in `got`. */
bool pb_fetch_wrong(pb_lab *lab, const pb_case *item, pb_result *result, pb_image *got);
/* The case on another image. It gets guards, which mostly keep a stray read from crashing. */
pb_case pb_on_image(pb_case item, int pattern, pb_extent size);

/* Looks for the flags under which `subject` is right: another definition, layout or block, and
 * other channels or another radius if the variant is not told them. Unless the match has a
 * misreading, the variant has passed under them, on the images of both `subject` and `failure`. */
bool pb_find_flags(pb_lab *lab, const pb_case *subject, const pb_case *failure, pb_match *match);

/* A mistake that shows in which images it gets right, as a sentence. NULL: none does. */
const char *pb_find_cause(pb_lab *lab, const pb_case *subject);

#endif
