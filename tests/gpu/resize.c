/* libpixbench's resize against sums in doubles, for every algorithm of a plan.
 * `resize FIRST COUNT DEVICE` runs so many seeded trials, and exits 0 if all pass. */
#include "ref/resize.h"
#include "tests/gpu/trials.h"

enum { MOST_BOXES = 4, FIELDS = 5, MOST_CHANNELS = 5 };

typedef struct {
    pix_desc desc;
    int32_t boxes[MOST_BOXES][FIELDS];
    buffer in, uv, out;
    double *samples, *chroma;
} trial;

typedef struct {
    double value, error;
} result;

static double full_scale(pix_type type) {
    return type == PIX_U8 ? 255 : type == PIX_U16 ? 65535 : 1;
}

/* One level, or a float's precision at this size. */
static double level(pix_type type, double size) {
    return type == PIX_F32    ? 1e-5 * size
           : type == PIX_F16  ? fmax(size * 0x1p-10, 0x1p-24)
           : type == PIX_BF16 ? size * 0x1p-7
                              : 1;
}

static pb_span cut(int64_t first, int64_t count, int extent, bool halved) {
    const int begin = (int)fmin(fmax((double)first, 0), extent - 1);
    const int last = (int)fmin(fmax((double)(first + count - 1), begin), extent - 1);
    return (pb_span){begin >> halved, (last >> halved) - (begin >> halved) + 1};
}

/* One channel of one image of the result, as shares of the full scale. */
static void resize_channel(const trial *t, int nth, int c, result *to) {
    const pix_desc *d = &t->desc;
    const int32_t *box = d->boxes ? t->boxes[nth] : (int32_t[]){nth, 0, 0, d->width, d->height};
    const bool is_uv = d->order == PIX_NV12 && c > 0;
    const pix_format f = is_uv ? t->uv.format : t->in.format;
    const pb_span x = cut(box[1], box[3], d->width, is_uv);
    const pb_span y = cut(box[2], box[4], d->height, is_uv);
    const int image = cut(box[0], 1, d->batch, false).first;
    const size_t plane = (size_t)(d->order == PIX_CHW ? image * d->channels + c : image);
    const double *samples =
        (is_uv ? t->chroma : t->samples) + (d->order == PIX_CHW ? 0 : c - is_uv);
    const pb_setting settings[PB_MAX_PARAMS] = {
        {"filter", pix_name_of(PIX_RESIZE, "filter", (int)d->filter)},
        {"like", pix_name_of(PIX_RESIZE, "like", (int)d->like)}};
    pb_resampling across;
    pb_resampling down;
    REQUIRE(pb_resampling_make(&across, settings, x.count, d->out_width));
    REQUIRE(pb_resampling_make(&down, settings, y.count, d->out_height));
    for (ptrdiff_t at = 0; at < (ptrdiff_t)d->out_width * d->out_height; at++) {
        const pb_span columns = across.windows[at % d->out_width];
        const pb_span rows = down.windows[at / d->out_width];
        double sum = 0;
        double largest = 0;
        for (int j = 0; j < rows.count; j++) {
            const size_t row = (plane * f.height + y.first + rows.first + j) * f.width + x.first;
            for (int i = 0; i < columns.count; i++) {
                const double sample = samples[(row + columns.first + i) * f.channels];
                sum += sample * down.weights[at / d->out_width * down.taps + j] *
                       across.weights[at % d->out_width * across.taps + i];
                largest = fmax(largest, fabs(sample));
            }
        }
        to[at] = (result){sum / full_scale(d->type), level(d->type, largest) / full_scale(d->type)};
    }
    pb_resampling_free(&across);
    pb_resampling_free(&down);
}

static void to_rgb(pix_yuv yuv, result *y, result *u, result *v) {
    /* Red from V, green from U and V, and blue from U. */
    static const double factors[][4] = {{1.5748, -0.187324, -0.468124, 1.8556},
                                        {1.402, -0.344136, -0.714136, 1.772}};
    const double *f = factors[yuv == PIX_YUV_601 || yuv == PIX_YUV_601_FULL];
    const bool limited = yuv <= PIX_YUV_709;
    const double luma = limited ? (255 * y->value - 16) / 219 : y->value;
    const double cb = (255 * u->value - 128) / (limited ? 224 : 255);
    const double cr = (255 * v->value - 128) / (limited ? 224 : 255);
    y->value = fmin(fmax(luma + f[0] * cr, 0), 1);
    u->value = fmin(fmax(luma + f[1] * cb + f[2] * cr, 0), 1);
    v->value = fmin(fmax(luma + f[3] * cb, 0), 1);
}

static bool is_right(const pix_desc *d, int c, result right, double got) {
    const double scale = full_scale(d->out_type) / (c < 3 && d->std[c] != 0 ? d->std[c] : 1);
    const double value = (right.value - (c < 3 ? d->mean[c] : 0)) * scale;
    if (full_scale(d->out_type) > 1) {
        return !isfinite(value) ||
               fabs(got - fmin(fmax(value, 0), scale)) <= fmax(1, right.error * scale);
    }
    if (!isfinite(value) ||
        (!isfinite(got) && right.error * scale > (d->out_type == PIX_F16 ? 0.5 : 1e32))) {
        return !isfinite(got);
    }
    return fabs(got - value) <=
           right.error * scale + level(d->out_type, fmax(fabs(value), d->mean[0])) / 2;
}

static int draw_side(int most) {
    return 1 + draw(PICK(3, 40, 40, most));
}

static void describe(trial *t) {
    pix_desc *d = &t->desc;
    *d = (pix_desc){sizeof *d, PIX_RESIZE, .order = (pix_order)PICK(PIX_HWC, PIX_CHW, PIX_NV12)};
    const bool nv12 = d->order == PIX_NV12;
    d->type = nv12 || draw(2) ? PIX_U8 : (pix_type)PICK(PIX_U16, PIX_F16, PIX_BF16, PIX_F32);
    d->out_type = draw(2) ? d->type : (pix_type)PICK(PIX_U8, PIX_U16, PIX_F16, PIX_BF16, PIX_F32);
    d->channels = nv12 ? 3 : d->order == PIX_CHW ? 1 + draw(MOST_CHANNELS) : PICK(1, 3, 4);
    const bool colours = d->channels != 2 && d->channels != MOST_CHANNELS;
    d->out_order = colours && draw(2) ? PIX_HWC : PIX_CHW;
    d->yuv = nv12 ? (pix_yuv)(PIX_YUV_601 + draw(4)) : PIX_YUV_NONE;
    d->filter = (pix_filter)(PIX_FILTER_LINEAR + draw(5));
    d->like = (pix_like)(d->filter <= PIX_FILTER_CUBIC && draw(3) == 0);
    d->batch = 1 + draw(2);
    d->width = draw_side(2500);
    d->height = draw_side(d->width > 200 ? 50 : 900);
    d->out_width = draw_side(500);
    d->out_height = draw_side(d->out_width > 100 ? 20 : 70);
    if (!nv12 && draw(5) == 0) { /* Enlarging bytes has kernels of its own. */
        d->type = d->out_type = PIX_U8;
        d->out_order = d->order;
        d->width = 1 + draw(d->out_width);
        d->height = 1 + draw(d->out_height);
        if (d->out_height < 4 &&
            draw(3) == 0) { /* Their positions are in fixed point up to 65,536. */
            d->out_width = 65535 + draw(3);
            d->width = PICK(2, 3, 43691, 65535);
        }
    } else if (d->filter == PIX_FILTER_AREA && draw(2)) { /* So have whole ratios of `area`. */
        const bool halves = draw(2);
        d->width = halves ? 2 * d->out_width : d->out_width / 3 + 1;
        d->height = halves ? 2 * d->out_height : d->out_height / 3 + 1;
        d->out_width = halves ? d->out_width : d->width * (1 + draw(3));
        d->out_height = halves ? d->out_height : d->height * (1 + draw(3));
        d->out_type = d->type;
        d->out_order = nv12 ? d->out_order : d->order;
    }
    for (int c = 0, count = colours && full_scale(d->out_type) == 1 ? 3 * draw(2) : 0; c < count;
         c++) {
        d->mean[c] = 0.485F - 0.03F * (float)c;
        d->std[c] = 0.229F + 0.1F * (float)c;
    }
    d->boxes = draw(3) ? 0 : 1 + draw(MOST_BOXES);
    for (int i = 0; i < d->boxes; i++) {
        for (int field = 0; field < FIELDS; field++) {
            const int extent = field == 0 ? d->batch : field % 2 ? d->width : d->height;
            t->boxes[i][field] = draw(12) ? draw(extent) / (field == 1 || field == 2 ? 2 : 1)
                                          : PICK(-3, INT32_MIN, INT32_MAX);
        }
    }
}

static void check(const trial *t, const result *right, const void *boxes, int number,
                  int *choices) {
    const pix_desc *d = &t->desc;
    pix_plan *plan = NULL;
    const pix_status status = pix_plan_create(&plan, d);
    snprintf(context, sizeof context,
             "trial %d: %dx%dx%d %s %s to %dx%d %s %s, %s, %d boxes, by %s", number, d->width,
             d->height, d->channels, pix_name_of(PIX_RESIZE, "type", (int)d->type),
             pix_name_of(PIX_RESIZE, "order", (int)d->order), d->out_width, d->out_height,
             pix_name_of(PIX_RESIZE, "type", (int)d->out_type),
             pix_name_of(PIX_RESIZE, "order", (int)d->out_order),
             pix_name_of(PIX_RESIZE, "filter", (int)d->filter), d->boxes, pix_plan_method(plan));
    REQUIRE(status == PIX_OK);
    *choices = pix_plan_choices(plan);
    CUDA(cudaMemset(t->out.memory, FILL, t->out.bytes));
    const pix_buffers buffers = {sizeof buffers,
                                 t->in.memory + t->in.offset,
                                 t->in.pitch,
                                 t->in.stride,
                                 t->out.memory + t->out.offset,
                                 t->out.pitch,
                                 t->out.stride,
                                 .each = d->boxes ? boxes : NULL,
                                 d->yuv ? t->uv.memory + t->uv.offset : NULL,
                                 t->uv.pitch,
                                 t->uv.stride};
    REQUIRE(pix_run_buffers(plan, &buffers, NULL) == PIX_OK);
    CUDA(cudaMemcpy(t->out.host, t->out.memory, t->out.bytes, cudaMemcpyDeviceToHost));
    pix_plan_destroy(plan);
    const size_t area = (size_t)d->out_width * (size_t)d->out_height;
    const size_t channels = (size_t)d->channels;
    for (size_t i = 0; i < count_of(&t->out); i++) {
        const size_t c = i / area % channels;
        const size_t at =
            d->out_order == PIX_CHW ? i : (i / area / channels * area + i % area) * channels + c;
        if (!is_right(d, (int)c, right[i], read_nth(&t->out, at))) {
            fprintf(stderr, "sample %zu is %.9g, from %.9g\n", at, read_nth(&t->out, at),
                    right[i].value);
            fail("a wrong result", __LINE__);
        }
        memset(nth(&t->out, at), FILL, bytes_of(d->out_type));
    }
    for (size_t i = 0; i < t->out.bytes; i++) {
        REQUIRE(t->out.host[i] == FILL);
    }
}

static void run_trial(int number, void *boxes) {
    trial t = {0};
    pix_desc *d = &t.desc;
    pix_format out;
    seed = (uint64_t)number * 0x9e3779b97f4a7c15U;
    describe(&t);
    REQUIRE(pix_output_format(d, &out) == PIX_OK);
    t.in =
        allocate((pix_format){d->type, d->width, d->height, d->order == PIX_HWC ? d->channels : 1,
                              d->batch * (d->order == PIX_CHW ? d->channels : 1)});
    t.uv = allocate((pix_format){PIX_U8, (d->width + 1) / 2, (d->height + 1) / 2, 2, d->batch});
    t.out = allocate(out);
    t.samples = fill(&t.in, (pattern)draw(PATTERNS));
    t.chroma = fill(&t.uv, NOISE);
    result *right = calloc(count_of(&t.out), sizeof *right);
    REQUIRE(right != NULL);
    const size_t area = (size_t)d->out_width * (size_t)d->out_height;
    for (size_t plane = 0; plane < count_of(&t.out) / area; plane++) {
        result *own = right + plane * area;
        resize_channel(&t, (int)plane / d->channels, (int)plane % d->channels, own);
        for (size_t i = 0; d->yuv && plane % 3 == 2 && i < area; i++) {
            to_rgb(d->yuv, own - 2 * area + i, own - area + i, own + i);
        }
    }
    CUDA(cudaMemcpy(boxes, t.boxes, sizeof t.boxes, cudaMemcpyHostToDevice));
    for (int choices = 1; d->choice++ < choices;) {
        check(&t, right, boxes, number, &choices);
    }
    if (number % 8 == 0) {
        d->choice = 0;
        d->planning = PIX_PLAN_MEASURE;
        check(&t, right, boxes, number, &(int){0});
    }
    release(&t.in);
    release(&t.uv);
    release(&t.out);
    free(t.samples);
    free(t.chroma);
    free(right);
}

int main(int argc, char **argv) {
    if (argc != 4) {
        return 2;
    }
    void *boxes = NULL;
    CUDA(cudaSetDevice((int)strtol(argv[3], NULL, 10)));
    CUDA(cudaMalloc(&boxes, sizeof(int32_t[MOST_BOXES][FIELDS])));
    for (int i = 0; i < strtol(argv[2], NULL, 10); i++) {
        run_trial((int)strtol(argv[1], NULL, 10) + i, boxes);
    }
    CUDA(cudaFree(boxes));
    return 0;
}
