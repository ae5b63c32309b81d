/* Nearly every row is right, so a row first meets a test that vectorises, and only one that fails
 * it is judged sample by sample. */
#include "bench/verify/compare.h"

#include "bench/data/poison.h"
#include "bench/plan/choices.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PARALLEL_BYTES = 1 << 18, FLAT_TOLERANCES = 8 };

pb_rules pb_rules_for(const pb_op *op, const pb_args *args, const pb_variant *variant) {
    const pb_deviation *differs = &variant->differs;
    return (pb_rules){.tolerance =
                          fmax(op->tolerance ? op->tolerance(args) : 0, differs->tolerance),
                      .period = op->period,
                      .border = pb_border_differs(variant, args->choices) ? args->radius : 0,
                      .unclamped = differs->unclamped && args->choices.clamp != PB_CLAMP_OFF,
                      .min_psnr = differs->min_psnr};
}

static double value_at(pb_type type, const void *row, int index) {
    if (type == PB_F32) {
        return ((const float *)row)[index];
    }
    return type == PB_U8 ? ((const uint8_t *)row)[index] : ((const uint32_t *)row)[index];
}

/* Leaves a NaN a NaN. */
static float clamp(float value, float low, float high) {
    const float raised = value < low ? low : value;
    return raised > high ? high : raised;
}

static bool is_angle(const pb_rules *rules, pb_image expected, int row) {
    return rules->period > 0 && row < expected.height;
}

static double turns_apart(double got, double expected, double period) {
    const double apart = fabs(got - expected) / period;
    return got >= 0 && got < period ? fmin(apart, 1 - apart) : INFINITY;
}

static bool in_border(int at, int length, int border) {
    return at < border || at >= length - border;
}

pb_sample pb_judge(const pb_rules *rules, pb_image expected, int row, const void *got, int index) {
    const void *right = pb_row_u8(expected, row);
    pb_sample sample = {.x = index / expected.channels,
                        .y = row % expected.height,
                        .channel = index % expected.channels,
                        .plane = row / expected.height,
                        .got = value_at(expected.type, got, index),
                        .expected = value_at(expected.type, right, index)};
    if (in_border(sample.x, expected.width, rules->border) ||
        in_border(sample.y, expected.height, rules->border)) {
        return sample;
    }
    const bool clamped = rules->unclamped && expected.type == PB_F32;
    const double value = clamped ? clamp((float)sample.got, 0, 1) : sample.got;
    const double distance = is_angle(rules, expected, row)
                                ? turns_apart(value, sample.expected, rules->period)
                                : fabs(value - sample.expected);
    sample.distance = isnan(distance) ? INFINITY : distance;
    if (pb_is_poison(expected.type, right, got, index)) {
        sample.verdict = PB_SAMPLE_UNWRITTEN;
    } else if (rules->min_psnr > 0 ? isinf(sample.distance) : sample.distance > rules->tolerance) {
        sample.verdict = PB_SAMPLE_WRONG;
    }
    return sample;
}

static bool bytes_are_close(const uint8_t *right, const uint8_t *got, int count, double tolerance) {
    uint8_t worst = 0;
#pragma omp simd reduction(max : worst)
    for (int i = 0; i < count; i++) {
        const uint8_t high = got[i] > right[i] ? got[i] : right[i];
        const uint8_t low = got[i] > right[i] ? right[i] : got[i];
        const uint8_t apart = (uint8_t)(high - low);
        worst = apart > worst ? apart : worst;
    }
    return worst <= tolerance && worst < PB_POISON_DISTANCE;
}

static bool bytes_are_written(const uint8_t *right, const uint8_t *got, int count,
                              double *squared_error) {
    uint64_t squares = 0;
    int poisoned = 0;
#pragma omp simd reduction(+ : squares) reduction(| : poisoned)
    for (int i = 0; i < count; i++) {
        const int apart = got[i] - right[i];
        squares += (unsigned)(apart * apart);
        poisoned |= (got[i] ^ right[i]) == PB_POISON_FLIP;
    }
    *squared_error += poisoned ? 0 : (double)squares / (UINT8_MAX * UINT8_MAX);
    return !poisoned;
}

/* The limit leaves room for the rounding of a subtraction in floats. */
static bool floats_are_close(const float *right, const float *got, int count, double tolerance,
                             bool unclamped) {
    const float limit = (float)(0.999 * tolerance);
    const float low = unclamped ? 0 : -INFINITY;
    const float high = unclamped ? 1 : INFINITY;
    int close = 0;
#pragma omp simd reduction(+ : close)
    for (int i = 0; i < count; i++) {
        close += fabsf(clamp(got[i], low, high) - right[i]) <= limit;
    }
    return close == count;
}

static bool angles_are_close(const float *right, const float *got, int count,
                             const pb_rules *rules) {
    const float period = (float)rules->period;
    int inside = 0;
#pragma omp simd reduction(+ : inside)
    for (int i = 0; i < count; i++) {
        inside += (got[i] >= 0) & (got[i] < period);
    }
    return inside == count &&
           floats_are_close(right, got, count, rules->tolerance * rules->period, false);
}

/* True only if all `count` samples from `start` on are right, and then their error has been added.
 */
static bool plainly_right(const pb_rules *rules, pb_image expected, int row, const uint8_t *got,
                          int start, int count, double *squared_error) {
    const size_t bytes = pb_sample_bytes(expected.type);
    const void *right = pb_row_u8(expected, row) + start * bytes;
    const void *result = got + start * bytes;
    if (expected.type == PB_F32) {
        return !(rules->min_psnr > 0) &&
               (is_angle(rules, expected, row)
                    ? angles_are_close(right, result, count, rules)
                    : floats_are_close(right, result, count, rules->tolerance, rules->unclamped));
    }
    if (memcmp(right, result, count * bytes) == 0) {
        return true;
    }
    return expected.type == PB_U8 &&
           (rules->min_psnr > 0 ? bytes_are_written(right, result, count, squared_error)
                                : bytes_are_close(right, result, count, rules->tolerance));
}

static void compare_row(const pb_rules *rules, pb_image expected, int row, const uint8_t *got,
                        pb_difference *sum) {
    const int start = rules->border * expected.channels;
    const int count = expected.width * expected.channels - 2 * start;
    if (count <= 0 || in_border(row % expected.height, expected.height, rules->border)) {
        return;
    }
    sum->judged += (size_t)count;
    if (plainly_right(rules, expected, row, got, start, count, &sum->squared_error)) {
        return;
    }
    const double range = expected.type == PB_U8 ? UINT8_MAX : 1;
    for (int i = start; i < start + count; i++) {
        const pb_sample sample = pb_judge(rules, expected, row, got, i);
        if (sample.verdict != PB_SAMPLE_RIGHT && sum->wrong++ == 0) {
            sum->first = sample;
        }
        sum->unwritten += sample.verdict == PB_SAMPLE_UNWRITTEN;
        if (rules->min_psnr > 0) {
            sum->squared_error += (sample.distance / range) * (sample.distance / range);
        }
    }
}

static void merge(pb_difference *into, const pb_difference *part) {
    const pb_sample *a = &part->first;
    const pb_sample *b = &into->first;
    if (part->wrong &&
        (!into->wrong || (a->plane != b->plane ? a->plane < b->plane : a->y < b->y))) {
        into->first = *a;
    }
    into->judged += part->judged;
    into->wrong += part->wrong;
    into->unwritten += part->unwritten;
    into->squared_error += part->squared_error;
}

void pb_compare_rows(const pb_rules *rules, pb_image expected, int first, int count,
                     const void *got, size_t pitch, pb_difference *difference) {
#pragma omp parallel if (count * pitch > PARALLEL_BYTES)
    {
        pb_difference part = {0};
#pragma omp for schedule(static) nowait
        for (int i = 0; i < count; i++) {
            compare_row(rules, expected, first + i, (const uint8_t *)got + i * pitch, &part);
        }
#pragma omp critical
        merge(difference, &part);
    }
}

static size_t count_changed(const uint8_t *guard, size_t bytes) {
    if (bytes == 0 || (guard[0] == PB_OUTPUT_GUARD && memcmp(guard, guard + 1, bytes - 1) == 0)) {
        return 0;
    }
    size_t changed = 0;
    for (size_t i = 0; i < bytes; i++) {
        changed += guard[i] != PB_OUTPUT_GUARD;
    }
    return changed;
}

static void find_strays(const pb_piece *p, pb_difference *difference) {
    size_t strays = 0;
    ptrdiff_t first = PTRDIFF_MAX;
#pragma omp parallel for reduction(+ : strays)                                                     \
    reduction(min : first) if (p->count * p->padded->image.pitch > PARALLEL_BYTES)
    for (ptrdiff_t row = p->first; row < p->first + p->count; row++) {
        const size_t used = pb_piece_pixel_bytes(p, row);
        const size_t changed =
            count_changed(pb_piece_row(p, row) + used, p->padded->image.pitch - used);
        strays += changed;
        first = changed && row < first ? row : first;
    }
    if (strays && !difference->stray_bytes) {
        difference->stray_row = first;
    }
    difference->stray_bytes += strays;
}

typedef struct {
    const pb_rules *rules;
    pb_image expected;
    pb_difference *difference;
} comparison;

static void compare_piece(const pb_piece *p, void *context) {
    const comparison *c = context;
    const ptrdiff_t rows = (ptrdiff_t)pb_row_count(c->expected);
    const ptrdiff_t top = p->first > 0 ? p->first : 0;
    const ptrdiff_t bottom = p->first + p->count < rows ? p->first + p->count : rows;
    if (top < bottom) {
        pb_compare_rows(c->rules, c->expected, (int)top, (int)(bottom - top), pb_piece_row(p, top),
                        p->padded->image.pitch, c->difference);
    }
    find_strays(p, c->difference);
}

const char *pb_compare_on_device(const pb_rules *rules, pb_image expected,
                                 const pb_device_image *got, pb_buffer *staging,
                                 pb_difference *difference) {
    return pb_device_image_visit(got, staging, compare_piece,
                                 &(comparison){rules, expected, difference});
}

static bool channel_is_flat(pb_image plane, int channel, int border, double most_apart) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int y = border; y < plane.height - border && high - low <= most_apart; y++) {
        for (int x = border; x < plane.width - border; x++) {
            const double value =
                value_at(plane.type, pb_row_u8(plane, y), x * plane.channels + channel);
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
    }
    return high - low <= most_apart;
}

bool pb_is_flat(const pb_rules *rules, pb_image expected) {
    const double step = expected.type == PB_F32 ? rules->tolerance : fmax(rules->tolerance, 1);
    bool flat = true;
    for (int i = 0; i < expected.planes * expected.channels && flat; i++) {
        flat = channel_is_flat(pb_plane(expected, i / expected.channels), i % expected.channels,
                               rules->border, FLAT_TOLERANCES * step);
    }
    return flat;
}

double pb_psnr(const pb_difference *difference) {
    if (difference->squared_error == 0) {
        return PB_PSNR_OF_EQUALS;
    }
    const double decibels = 10 * log10((double)difference->judged / difference->squared_error);
    return fmax(0, fmin(decibels, PB_PSNR_OF_EQUALS));
}

static void describe_wrong(const pb_difference *difference, char *reason, size_t size) {
    const pb_sample *first = &difference->first;
    char plane[32] = "";
    char got[32] = "unwritten";
    if (first->plane > 0) {
        snprintf(plane, sizeof plane, " of plane %d", first->plane);
    }
    if (first->verdict != PB_SAMPLE_UNWRITTEN) {
        snprintf(got, sizeof got, "%.10g", first->got);
    }
    snprintf(reason, size,
             "%zu of %zu values are %s; pixel (%d, %d)%s, channel %d, is %s, expected %.10g",
             difference->wrong, difference->judged,
             difference->unwritten == difference->wrong ? "unwritten" : "wrong", first->x, first->y,
             plane, first->channel, got, first->expected);
}

void pb_pass_judgement(const pb_rules *rules, pb_judgement *judgement) {
    const pb_difference *difference = &judgement->difference;
    char *reason = judgement->reason;
    const size_t size = sizeof judgement->reason;
    *reason = '\0';
    if (difference->wrong) {
        describe_wrong(difference, reason, size);
    } else if (difference->stray_bytes) {
        snprintf(reason, size,
                 "%zu stray bytes were written outside the image, the first in row %td",
                 difference->stray_bytes, difference->stray_row);
    } else if (pb_psnr(difference) < rules->min_psnr) {
        snprintf(reason, size, "the PSNR is %.1f dB, below the stated %g dB", pb_psnr(difference),
                 rules->min_psnr);
    }
    judgement->right = !*reason;
}

pb_judgement pb_judge_image(const pb_rules *rules, pb_image expected, pb_image got) {
    pb_judgement judgement = {0};
    pb_compare_rows(rules, expected, 0, (int)pb_row_count(expected), got.data, got.pitch,
                    &judgement.difference);
    pb_pass_judgement(rules, &judgement);
    return judgement;
}
