/* Nearly every row is right, so a row first meets a test that vectorises, and only one that fails
 * it is judged sample by sample. */
#include "bench/verify/compare.h"

#include "bench/data/device_image.h"
#include "kernels/registry.h"
#include "ref/vectors.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PARALLEL_BYTES = 1 << 18, FLAT_TOLERANCES = 8, RUN = 256 };

int pb_unjudged_border(const pb_args *args, const pb_variant *variant) {
    if (!pb_deviation_under(variant, args->choices).border) {
        return 0;
    }
    return args->op->margin ? args->op->margin(args) : args->radius;
}

pb_rules pb_rules_for(const pb_args *args, const pb_variant *variant) {
    const pb_deviation differs = pb_deviation_under(variant, args->choices);
    return (pb_rules){.tolerance = fmax(pb_tolerance(args), differs.tolerance),
                      .period = args->op->period,
                      .border = pb_unjudged_border(args, variant),
                      .unclamped = differs.unclamped,
                      .min_psnr = differs.min_psnr};
}

/* Leaves a NaN a NaN. */
static double clamp(double value, double low, double high) {
    const double raised = value < low ? low : value;
    return raised > high ? high : raised;
}

bool pb_is_angle(const pb_rules *rules, pb_image expected, int row) {
    return rules->period > 0 && row / expected.height % expected.channels == 0;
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
    const int plane = row / expected.height;
    const bool planar = expected.order == PB_CHW;
    pb_sample sample = {.x = index / pb_pixel_samples(expected),
                        .y = row % expected.height,
                        .channel = (planar ? plane : index) % expected.channels,
                        .image = planar ? plane / expected.channels : plane,
                        .row = row,
                        .got = pb_get_sample(expected.type, got, (size_t)index),
                        .expected = pb_get_sample(expected.type, right, (size_t)index)};
    if (in_border(sample.x, expected.width, rules->border) ||
        in_border(sample.y, expected.height, rules->border)) {
        return sample;
    }
    const bool clamped = rules->unclamped && pb_is_float(expected.type);
    const double value = clamped ? clamp(sample.got, 0, 1) : sample.got;
    const bool alike = value == sample.expected || (isnan(value) && isnan(sample.expected));
    const double distance = pb_is_angle(rules, expected, row)
                                ? turns_apart(value, sample.expected, rules->period)
                                : fabs(value - sample.expected);
    sample.distance = alike ? 0 : isnan(distance) ? INFINITY : distance;
    if (pb_is_poison(expected.type, right, got, index)) {
        sample.verdict = PB_SAMPLE_UNWRITTEN;
    } else if (rules->min_psnr > 0 ? isinf(sample.distance) : sample.distance > rules->tolerance) {
        sample.verdict = PB_SAMPLE_WRONG;
    }
    return sample;
}

/* Whether each value lies in [low, high) and is within `limit` of the right one. Adds the squares
 * of the differences. */
PB_WIDE_VECTORS static bool are_close(const double *right, const double *got, int count, double low,
                                      double high, double limit, double *squares) {
    int64_t close = 0;
    double sum = 0;
#pragma omp simd reduction(+ : close, sum)
    for (int i = 0; i < count; i++) {
        const double apart = got[i] - right[i];
        close += (fabs(apart) <= limit) & (got[i] >= low) & (got[i] < high);
        sum += apart * apart;
    }
    *squares += sum;
    return close == count;
}

/* True only if all `count` samples from `start` on are right. Poison is NaN, or far from right. */
static bool plainly_right(const pb_rules *rules, pb_image expected, int row, const uint8_t *got,
                          int start, int count, double *squares) {
    const size_t bytes = pb_sample_bytes(expected.type);
    const uint8_t *right = pb_row_u8(expected, row);
    if (memcmp(right + start * bytes, got + start * bytes, count * bytes) == 0) {
        return true;
    }
    const bool angle = pb_is_angle(rules, expected, row);
    const double allowed =
        rules->min_psnr > 0 ? 1e30 : rules->tolerance * (angle ? rules->period : 1);
    const double limit =
        pb_is_float(expected.type) ? allowed : fmin(allowed, PB_POISON_DISTANCE - 1);
    double values[2][RUN];
    bool close = true;
    for (int first = start; first < start + count && close; first += RUN) {
        const int run = start + count - first < RUN ? start + count - first : RUN;
        pb_types[expected.type].load(right + first * bytes, values[0], run);
        pb_types[expected.type].load(got + first * bytes, values[1], run);
        for (int i = 0; i < run && rules->unclamped && pb_is_float(expected.type); i++) {
            values[1][i] = clamp(values[1][i], 0, 1);
        }
        close = are_close(values[0], values[1], run, angle ? 0 : -INFINITY,
                          angle ? rules->period : INFINITY, limit, squares);
    }
    return close;
}

static void compare_row(const pb_rules *rules, pb_image expected, int row, const uint8_t *got,
                        pb_difference *sum) {
    const int start = rules->border * pb_pixel_samples(expected);
    const int count = pb_row_samples(expected) - 2 * start;
    if (count <= 0 || in_border(row % expected.height, expected.height, rules->border)) {
        return;
    }
    double squares = 0;
    if (!plainly_right(rules, expected, row, got, start, count, &squares)) {
        squares = 0;
        for (int i = start; i < start + count; i++) {
            const pb_sample sample = pb_judge(rules, expected, row, got, i);
            if (sample.verdict != PB_SAMPLE_RIGHT && sum->wrong++ == 0) {
                sum->first = sample;
            }
            sum->unwritten += sample.verdict == PB_SAMPLE_UNWRITTEN;
            sum->largest = fmax(sum->largest, sample.distance);
            squares += sample.distance * sample.distance;
        }
    }
    const double range = pb_types[expected.type].full_scale;
    sum->judged += (size_t)count;
    sum->squared_error += rules->min_psnr > 0 ? squares / (range * range) : 0;
}

static void merge(pb_difference *into, const pb_difference *part) {
    if (part->wrong && (!into->wrong || part->first.row < into->first.row)) {
        into->first = part->first;
    }
    into->judged += part->judged;
    into->wrong += part->wrong;
    into->unwritten += part->unwritten;
    into->largest = fmax(into->largest, part->largest);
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
            const double value = pb_get_sample(plane.type, pb_row_u8(plane, y),
                                               (size_t)x * plane.channels + channel);
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
    }
    return high - low <= most_apart;
}

bool pb_is_flat(const pb_rules *rules, pb_image expected) {
    const double step = fmax(rules->tolerance, pb_is_float(expected.type) ? 0 : 1);
    const int each = pb_pixel_samples(expected);
    bool flat = true;
    for (int i = 0; i < expected.planes * each && flat; i++) {
        flat = channel_is_flat(pb_plane(expected, i / each), i % each, rules->border,
                               FLAT_TOLERANCES * step);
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
    char image[32] = "";
    char got[32] = "unwritten";
    if (first->image > 0) {
        snprintf(image, sizeof image, " of image %d", first->image);
    }
    if (first->verdict != PB_SAMPLE_UNWRITTEN) {
        snprintf(got, sizeof got, "%.10g", first->got);
    }
    snprintf(reason, size,
             "%zu of %zu values are %s; pixel (%d, %d)%s, channel %d, is %s, expected %.10g",
             difference->wrong, difference->judged,
             difference->unwritten == difference->wrong ? "unwritten" : "wrong", first->x, first->y,
             image, first->channel, got, first->expected);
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
