/* Judging a result against the reference. */
#ifndef PB_COMPARE_H
#define PB_COMPARE_H

#include "bench/data/device_image.h"
#include "ref/op.h"

enum { PB_PSNR_OF_EQUALS = 99 };

typedef struct {
    double tolerance;
    double period;   /* as in pb_op */
    int border;      /* pixels this near an edge are not judged */
    bool unclamped;  /* as in pb_deviation */
    double min_psnr; /* where it is not 0, it judges the whole and the tolerance does not apply */
} pb_rules;

pb_rules pb_rules_for(const pb_args *args, const pb_variant *variant);
/* Their `border`, for which the images need no memory. */
int pb_unjudged_border(const pb_args *args, const pb_variant *variant);

typedef enum { PB_SAMPLE_RIGHT, PB_SAMPLE_WRONG, PB_SAMPLE_UNWRITTEN } pb_verdict;

typedef struct {
    pb_verdict verdict;
    int x, y, channel, image;
    int row; /* counted through all planes */
    double got, expected;
    double distance; /* in the tolerance's units; infinite for a NaN */
} pb_sample;

/* All zero before the first row. Counts are of samples, and `wrong` includes `unwritten`. */
typedef struct {
    size_t judged, wrong, unwritten;
    pb_sample first;      /* the first wrong one, in memory order */
    double largest;       /* distance, in the rows that have a wrong sample */
    double squared_error; /* in units of the full range; summed only under a min_psnr */
    size_t stray_bytes;   /* written outside the image */
    ptrdiff_t stray_row;  /* of the first of them; negative above the image */
} pb_difference;

/* Whether a row holds angles. */
bool pb_is_angle(const pb_rules *rules, pb_image expected, int row);
/* Sample `index` of `got`, which is that row of the result. Rows count through all planes. */
pb_sample pb_judge(const pb_rules *rules, pb_image expected, int row, const void *got, int index);

/* Adds `count` rows from `first` on, which lie `pitch` apart in `got`. Rows come in order. */
void pb_compare_rows(const pb_rules *rules, pb_image expected, int first, int count,
                     const void *got, size_t pitch, pb_difference *difference);

/* Adds a whole image on the device, and writes to its padding and guards. Returns NULL, or the
 * cause. */
const char *pb_compare_on_device(const pb_rules *rules, pb_image expected,
                                 const pb_device_image *got, pb_buffer *staging,
                                 pb_difference *difference);

#define PB_FLAT_REASON "this input cannot tell right from wrong: the right result is nearly flat"

/* Whether the judged values of each channel lie within a few tolerances, or levels, of each other.
 * Such a result cannot tell a right kernel from a wrong one. */
bool pb_is_flat(const pb_rules *rules, pb_image expected);

double pb_psnr(const pb_difference *difference);

typedef struct {
    bool right;
    pb_difference difference;
    char reason[256]; /* why it is not right */
    const char *hint; /* where the reason is a mistake that the values cannot show; else NULL */
} pb_judgement;

/* Sets `right` and `reason` from the difference. */
void pb_pass_judgement(const pb_rules *rules, pb_judgement *judgement);
/* Of a whole image on the host. */
pb_judgement pb_judge_image(const pb_rules *rules, pb_image expected, pb_image got);

#endif
