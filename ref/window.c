#include "ref/window.h"

#include "ref/vectors.h"

#include <math.h>
#include <stdlib.h>

enum { RUN = 512, PARALLEL_BYTES = 100000 };

static int margin_of(const pb_args *args) {
    return args->choices.border == PB_BORDER_VALID ? args->radius : 0;
}

const char *pb_window_formats(pb_args *args) {
    args->out.width -= 2 * margin_of(args);
    args->out.height -= 2 * margin_of(args);
    return NULL;
}

bool pb_by_planes(const pb_args *args, pb_type type, bool (*reference)(const pb_args *args)) {
    const int margin = margin_of(args);
    const bool converts = type != args->in.type;
    pb_image in = pb_shape(type, args->in.width, args->in.height, pb_pixel_samples(args->in));
    pb_image out = in;
    bool ok = (!converts || pb_image_alloc(&in)) && (!(converts || margin) || pb_image_alloc(&out));
    for (int plane = 0; plane < args->in.planes && ok; plane++) {
        pb_args one = *args;
        one.in = converts ? in : pb_plane(args->in, plane);
        one.out = out.data ? out : pb_plane(args->out, plane);
        one.choices.border = margin ? PB_BORDER_ZERO : one.choices.border;
        if (converts) {
            pb_convert(pb_plane(args->in, plane), in);
        }
        ok = reference(&one);
        if (ok && out.data) {
            pb_image kept = pb_shape(type, args->out.width, args->out.height, out.channels);
            kept.pitch = out.pitch;
            kept.data =
                pb_row_u8(out, margin) + (size_t)margin * out.channels * pb_sample_bytes(type);
            pb_convert(kept, pb_plane(args->out, plane));
        }
    }
    pb_image_free(&in);
    pb_image_free(&out);
    return ok;
}

PB_WIDE_VECTORS static void add_weighted(double *restrict sums, const double *restrict samples,
                                         double weight, int count) {
#pragma omp simd
    for (int i = 0; i < count; i++) {
        sums[i] += weight * samples[i];
    }
}

void pb_add_samples(double *sums, pb_type type, const void *samples, int count, double weight) {
    for (int first = 0; first < count; first += RUN) {
        const int run = count - first < RUN ? count - first : RUN;
        double values[RUN];
        pb_types[type].load((const uint8_t *)samples + first * pb_sample_bytes(type), values, run);
        add_weighted(sums + first, values, weight, run);
    }
}

/* What the weights of a window sum to. Under `clip`, only those inside the image count. */
static double total_of(const pb_args *args, const float *weights, int at, int extent) {
    double total = 0;
    for (int tap = 0; tap <= 2 * args->radius; tap++) {
        const bool inside = pb_source(at + tap - args->radius, extent, PB_BORDER_ZERO) >= 0;
        total += inside || args->choices.border != PB_BORDER_CLIP ? weights[tap] : 0;
    }
    return total;
}

/* `line` is all zeros, for the row and the radius in pixels more at either end. */
static void filter_row(const pb_args *args, const float *weights, const double *totals, int y,
                       double *line) {
    const pb_image in = args->in;
    const int radius = args->radius;
    const ptrdiff_t channels = in.channels;
    const size_t bytes = pb_sample_bytes(in.type);
    const int samples = pb_row_samples(in);
    double *inside = line + radius * channels;
    for (int first = 0; first < samples; first += RUN) {
        const int count = samples - first < RUN ? samples - first : RUN;
        for (int tap = 0; tap <= 2 * radius; tap++) {
            const int source = pb_source(y + tap - radius, in.height, args->choices.border);
            if (source >= 0) {
                pb_add_samples(inside + first, in.type, pb_row_u8(in, source) + first * bytes,
                               count, weights[tap]);
            }
        }
    }
    for (int i = -radius; i < radius; i++) {
        const int x = i < 0 ? i : in.width + i;
        const int source = pb_source(x, in.width, args->choices.border);
        for (int c = 0; c < channels && source >= 0; c++) {
            inside[x * channels + c] = inside[source * channels + c];
        }
    }
    const double down = total_of(args, weights, y, in.height);
    for (int first = 0; first < samples; first += RUN) {
        const int count = samples - first < RUN ? samples - first : RUN;
        double sums[RUN] = {0};
        for (int tap = 0; tap <= 2 * radius; tap++) {
            add_weighted(sums, line + first + tap * channels, weights[tap] / down, count);
        }
        for (int i = 0; i < count; i++) {
            sums[i] /= totals[(first + i) / in.channels];
        }
        pb_types[in.type].store(sums, pb_row_u8(args->out, y) + first * bytes, count);
    }
}

bool pb_separable(const pb_args *args, const float *weights) {
    const pb_image in = args->in;
    double *totals = calloc((size_t)in.width, sizeof *totals);
    if (!totals) {
        return false;
    }
    for (int x = 0; x < in.width; x++) {
        totals[x] = total_of(args, weights, x, in.width);
    }
    bool ok = true;
#pragma omp parallel for reduction(&& : ok) if (pb_image_bytes(in) * (args->radius + 1U) >         \
                                                    PARALLEL_BYTES)
    for (int y = 0; y < in.height; y++) {
        double *line =
            calloc((size_t)(in.width + 2 * args->radius) * (size_t)in.channels, sizeof *line);
        if (line) {
            filter_row(args, weights, totals, y, line);
        }
        ok = ok && line;
        free(line);
    }
    free(totals);
    return ok;
}

/* Noise reaches its largest sample, which is 1, within a few rows. */
double pb_sample_tolerance(const pb_args *args) {
    const pb_image in = args->in;
    if (!pb_is_float(in.type)) {
        return 1;
    }
    double largest = 0;
    for (int y = 0; y < (int)pb_row_count(in) && !(args->noise && largest > 0.999); y++) {
        for (int first = 0; first < pb_row_samples(in); first += RUN) {
            const int count = pb_row_samples(in) - first < RUN ? pb_row_samples(in) - first : RUN;
            double values[RUN];
            pb_types[in.type].load(pb_row_u8(in, y) + first * pb_sample_bytes(in.type), values,
                                   count);
            for (int i = 0; i < count; i++) {
                largest =
                    isfinite(values[i]) && fabs(values[i]) > largest ? fabs(values[i]) : largest;
            }
        }
    }
    return pb_types[in.type].precision * largest;
}
