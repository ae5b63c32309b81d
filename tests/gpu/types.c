/* libpixbench's types, orders and sigmas against sums in doubles, for every algorithm of a plan.
 * `types FIRST COUNT DEVICE` runs so many seeded trials, and exits 0 if all pass. */
#include "tests/gpu/trials.h"

enum { MOST_BATCH = 24, MOST_MASK = 19 * 19 };

typedef struct {
    pix_desc desc;
    pattern kind;
    float weights[MOST_MASK], sigmas[MOST_BATCH];
    buffer in, out;
    double *samples;
} trial;

typedef struct {
    double sum, largest, weight;
} result;

static int source_of(int at, int extent, pix_border border) {
    while (at < 0 || at >= extent) {
        if (border == PIX_BORDER_ZERO || border == PIX_BORDER_CLIP) {
            return -1;
        }
        const int again = border == PIX_BORDER_REFLECT;
        at = border == PIX_BORDER_REPLICATE || extent == 1 ? (at < 0 ? 0 : extent - 1)
             : at < 0                                      ? -at - again
                                                           : 2 * extent - 2 + again - at;
    }
    return at;
}

static void add(result *to, double weight, double sample) {
    *to = (result){to->sum + weight * sample, fmax(to->largest, fabs(sample)),
                   to->weight + fabs(weight)};
}

static result expected(const trial *t, size_t i) {
    const pix_desc *d = &t->desc;
    const pix_format in = t->in.format;
    const pix_format out = t->out.format;
    const int r = d->radius;
    const int shift = d->border == PIX_BORDER_VALID ? r : 0;
    const int x = (int)i / out.channels % out.width + shift;
    const int y = (int)i / out.channels / out.width % out.height + shift;
    const int image = (int)i / out.channels / out.width / out.height;
    const int planes = in.images / d->batch;
    result sum = {0};
    if (d->op == PIX_GRAY) {
        for (int c = 0; c < 3; c++) {
            const int plane = image * planes + (planes > 1 ? c : 0);
            add(&sum, t->weights[c],
                /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): no image is empty */
                t->samples[((plane * in.height + y) * in.width + x) * in.channels +
                           (planes > 1 ? 0 : c)]);
        }
        return sum;
    }
    double bell[2 * 70 + 1] = {0};
    double total = 0;
    const double sigma = d->op == PIX_BLUR ? INFINITY
                         : d->per_image    ? t->sigmas[image / planes]
                                           : r / 3.0;
    for (int k = -r; k <= r; k++) {
        total += bell[r + k] = k == 0 ? 1 : exp(-k * k / (2 * sigma * sigma));
    }
    for (int j = 0; j <= 2 * r; j++) {
        const int row = source_of(y - r + j, in.height, d->border);
        for (int k = 0; k <= 2 * r && row >= 0; k++) {
            const int column = source_of(x - r + k, in.width, d->border);
            if (column >= 0) {
                add(&sum,
                    d->op == PIX_CONV ? t->weights[j * (2 * r + 1) + k]
                                      : bell[j] * bell[k] / (total * total),
                    t->samples[((image * in.height + row) * in.width + column) * in.channels +
                               (int)i % in.channels]);
            }
        }
    }
    sum.sum /= d->border == PIX_BORDER_CLIP ? sum.weight : 1;
    return sum;
}

static bool is_right(const trial *t, result right, double got) {
    const pix_type type = t->desc.type;
    const bool whole = type == PIX_U8 || type == PIX_U16;
    if (!isfinite(right.sum) ||
        (!isfinite(got) && fabs(right.sum) > (type == PIX_F16 ? 65000 : 3e38))) {
        return !isfinite(got);
    }
    if (type == PIX_U8 && t->desc.op == PIX_BLUR) {
        return got == floor(right.sum + 1e-9);
    }
    if (whole) {
        const bool stays =
            t->kind == FLAT && t->desc.op != PIX_GRAY && t->desc.border != PIX_BORDER_ZERO;
        /* The Gaussians that only bytes have keep fewer bits, and get the manual's tolerance. */
        const bool narrow = type == PIX_U8 && t->desc.op == PIX_GAUSS && !t->desc.per_image &&
                            t->desc.border != PIX_BORDER_VALID;
        return fabs(got - (narrow ? round(right.sum) : right.sum)) <= (stays ? 0.5 : 1.01);
    }
    const double largest = right.largest * (t->desc.op == PIX_CONV ? right.weight : 1);
    const double ulp = type == PIX_F16 ? fmax(ldexp(1, ilogb(largest) - 10), 0x1p-24)
                                       : ldexp(1, ilogb(largest) - 7);
    return got == right.sum || fabs(got - right.sum) <= (type == PIX_F32 ? 1e-5 * largest : ulp);
}

static void describe(trial *t) {
    pix_desc *d = &t->desc;
    *d = (pix_desc){sizeof *d, .op = (pix_op)PICK(PIX_BLUR, PIX_BLUR, PIX_GAUSS, PIX_GAUSS,
                                                  PIX_GAUSS, PIX_CONV, PIX_GRAY)};
    d->type = (pix_type)(d->op == PIX_CONV ? PICK(PIX_F16, PIX_BF16, PIX_F32)
                                           : PICK(PIX_U8, PIX_U16, PIX_F16, PIX_BF16, PIX_F32));
    d->order = (pix_order)PICK(PIX_HWC, PIX_CHW);
    d->channels = d->op == PIX_GRAY     ? 3 + draw(2)
                  : d->order == PIX_CHW ? 1 + draw(2)
                                        : PICK(1, 3, 4);
    d->batch = 1 + draw(3) * draw(2);
    d->radius = d->op == PIX_GRAY   ? 0
                : d->op == PIX_CONV ? draw(10)
                                    : PICK(0, 1, 4, 5, 8, 9, 12, 13, 16, 17, 32, 33, 70);
    const bool wide = d->radius <= 16 ? draw(2) : draw(8) == 0;
    d->width = 1 + draw(wide ? 700 : PICK(3, 80));
    d->height = 1 + draw(wide ? 20 : PICK(3, 30, d->radius <= 16 ? 150 : 30));
    d->per_image = d->op == PIX_GAUSS && draw(2);
    /* Bytes have kernels of their own for crops, and for batches of small images. */
    if (d->op <= PIX_GAUSS && draw(3) == 0) {
        d->type = PIX_U8;
        d->per_image = 0;
        if (d->radius <= 33 && draw(2)) {
            d->batch = 8 + draw(d->radius <= 9 ? MOST_BATCH - 7 : 1);
            d->width = d->radius <= 9 ? PICK(1, 13, 28, 32, 64, 65) : PICK(3, 16, 28);
            d->height = 1 + draw(d->radius <= 9 ? 65 : 20);
        }
    }
    if (d->op != PIX_GRAY) {
        d->border = (pix_border)(PIX_BORDER_ZERO + draw(PIX_BORDER_VALID));
        d->border = d->border == PIX_BORDER_CLIP && d->op != PIX_BLUR ? PIX_BORDER_ZERO : d->border;
        d->width += d->border == PIX_BORDER_VALID ? 2 * d->radius : 0;
        d->height += d->border == PIX_BORDER_VALID ? 2 * d->radius : 0;
    }
    const int count = d->op == PIX_GRAY ? 3 : (2 * d->radius + 1) * (2 * d->radius + 1);
    for (int i = 0; i < count && (d->op == PIX_CONV || d->op == PIX_GRAY); i++) {
        t->weights[i] = (float)(1 + draw(32)) / (d->op == PIX_GRAY ? 128 : 32 * (float)count);
        d->weights = t->weights;
    }
    for (int i = 0; i < d->batch; i++) {
        t->sigmas[i] =
            draw(4) ? (float)(1 + draw(100)) / 100 * (float)d->radius : (float)draw(2) * 0.15F;
    }
    t->kind = (pattern)draw(PATTERNS);
}

static void check(const trial *t, const result *right, const float *sigmas, int number,
                  int *choices) {
    const pix_desc *d = &t->desc;
    pix_plan *plan = NULL;
    const pix_status status = pix_plan_create(&plan, d);
    snprintf(context, sizeof context,
             "trial %d: %s of %d x %dx%dx%d %s %s, radius %d, border %d, pattern %d, by %s", number,
             pix_name_of(d->op, "op", (int)d->op), d->batch, d->width, d->height, d->channels,
             pix_name_of(d->op, "type", (int)d->type), pix_name_of(d->op, "order", (int)d->order),
             d->radius, d->border, t->kind, pix_plan_method(plan));
    REQUIRE(status == PIX_OK);
    *choices = pix_plan_choices(plan);
    CUDA(cudaMemset(t->out.memory, FILL, t->out.bytes));
    const pix_buffers buffers = {sizeof buffers, t->in.memory + t->in.offset,         t->in.pitch,
                                 t->in.stride,   t->out.memory + t->out.offset,       t->out.pitch,
                                 t->out.stride,  .each = d->per_image ? sigmas : NULL};
    REQUIRE(pix_run_buffers(plan, &buffers, NULL) == PIX_OK);
    CUDA(cudaMemcpy(t->out.host, t->out.memory, t->out.bytes, cudaMemcpyDeviceToHost));
    pix_plan_destroy(plan);
    for (size_t i = 0; i < count_of(&t->out); i++) {
        if (!is_right(t, right[i], read_nth(&t->out, i))) {
            fprintf(stderr, "sample %zu is %.9g, not %.9g\n", i, read_nth(&t->out, i),
                    right[i].sum);
            fail("a wrong result", __LINE__);
        }
        memset(nth(&t->out, i), FILL, bytes_of(d->type));
    }
    for (size_t i = 0; i < t->out.bytes; i++) {
        REQUIRE(t->out.host[i] == FILL);
    }
}

static void run_trial(int number, float *sigmas) {
    trial t;
    pix_desc *d = &t.desc;
    pix_format out;
    seed = (uint64_t)number * 0x9e3779b97f4a7c15U;
    describe(&t);
    REQUIRE(pix_output_format(d, &out) == PIX_OK);
    const int planes = d->order == PIX_CHW ? d->channels : 1;
    t.in = allocate(
        (pix_format){d->type, d->width, d->height, d->channels / planes, d->batch * planes});
    t.out = allocate(out);
    t.samples = fill(&t.in, t.kind);
    result *right = calloc(count_of(&t.out), sizeof *right);
    REQUIRE(right != NULL);
#pragma omp parallel for
    for (size_t i = 0; i < count_of(&t.out); i++) {
        right[i] = expected(&t, i);
    }
    CUDA(cudaMemcpy(sigmas, t.sigmas, sizeof t.sigmas, cudaMemcpyHostToDevice));
    for (int choices = 1; d->choice++ < choices;) {
        check(&t, right, sigmas, number, &choices);
    }
    release(&t.in);
    release(&t.out);
    free(t.samples);
    free(right);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        return 2;
    }
    const int first = (int)strtol(argv[1], NULL, 10);
    float *sigmas = NULL;
    CUDA(cudaSetDevice((int)strtol(argv[3], NULL, 10)));
    CUDA(cudaMalloc((void **)&sigmas, MOST_BATCH * sizeof *sigmas));
    for (int i = 0; i < strtol(argv[2], NULL, 10); i++) {
        run_trial(first + i, sigmas);
    }
    CUDA(cudaFree(sigmas));
    return 0;
}
