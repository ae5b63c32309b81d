/* Down the columns into a line of doubles, then along that line. */
#include "ref/resize.h"

#include "ref/window.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CHANNELS = 4, MOST_BOXES = 64, USUAL_REDUCTION = 4, SECTOR_BYTES = 32 };

static bool is(const pb_setting *settings, const char *name, const char *value) {
    const char *own = pb_value(settings, name);
    return own && strcmp(own, value) == 0;
}

static double sinc(double x) {
    const double angle = acos(-1) * x;
    return x == 0 ? 1 : sin(angle) / angle;
}

static int lobes_of(const pb_setting *settings) {
    return is(settings, "filter", "lanczos") ? 3 : is(settings, "filter", "cubic") ? 2 : 1;
}

/* Of a distance within the filter's lobes. */
static double weight_at(int lobes, bool like_opencv, double x) {
    const double a = like_opencv ? -0.75 : -0.5;
    if (lobes == 2) {
        return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : a * (((x - 5) * x + 8) * x - 4);
    }
    return lobes == 3 ? sinc(x) * sinc(x / 3) : 1 - x;
}

/* Distances are counted in 1 / (2 to) of an input's pixel. They are then whole, so a window's ends
 * are exact. */
bool pb_resampling_make(pb_resampling *axis, const pb_setting *settings, int from, int to) {
    const bool like_opencv = pb_value(settings, "like") != NULL;
    const bool area = is(settings, "filter", "area");
    const bool nearest = is(settings, "filter", "nearest");
    const int lobes = lobes_of(settings);
    const int64_t pixel = 2LL * to;
    const int64_t lobe = from > to && !like_opencv ? 2LL * from : pixel;
    const int64_t reach = nearest ? to : area ? (int64_t)from + to : lobes * lobe;
    axis->taps = (int)fmin(ceil(2.0 * (double)reach / (double)pixel), from);
    axis->windows = calloc((size_t)to, sizeof *axis->windows);
    axis->weights = calloc((size_t)to * (size_t)axis->taps, sizeof *axis->weights);
    for (int x = 0; x < to && axis->windows && axis->weights; x++) {
        const int64_t centre = (2LL * x + 1) * from - to;
        const int begin = (int)floor((double)(centre - reach) / (double)pixel) + 1;
        const int end = nearest ? begin + 1 : (int)ceil((double)(centre + reach) / (double)pixel);
        const int first = pb_source(begin, from, PB_BORDER_REPLICATE);
        double *weights = axis->weights + (ptrdiff_t)x * axis->taps;
        double total = 0;
        for (int i = begin; i < end; i++) {
            const int source =
                pb_source(i, from, like_opencv ? PB_BORDER_REPLICATE : PB_BORDER_ZERO);
            const double away = (double)llabs(i * pixel - centre);
            const double weight = nearest ? 1
                                  : area  ? fmin((double)reach - away, 2 * fmin(from, to))
                                          : weight_at(lobes, like_opencv, away / (double)lobe);
            if (source >= 0) {
                weights[source - first] += weight;
                total += weight;
            }
        }
        axis->windows[x] =
            (pb_span){first, pb_source(end - 1, from, PB_BORDER_REPLICATE) + 1 - first};
        for (int i = 0; i < axis->taps; i++) {
            weights[i] /= total;
        }
    }
    return axis->windows && axis->weights;
}

void pb_resampling_free(pb_resampling *axis) {
    free(axis->windows);
    free(axis->weights);
}

/* A box of one plane, which has some of the result's channels. */
typedef struct {
    pb_image image;
    int first_channel;
    pb_resampling across, down;
} part;

static bool find_part(const pb_args *args, int plane, pb_span x, pb_span y, part *p) {
    pb_image image = pb_plane(args->in, plane);
    if (args->in.order == PB_NV12 && plane > 0) {
        image.channels = 2;
        x = (pb_span){x.first / 2, (x.first + x.count + 1) / 2 - x.first / 2};
        y = (pb_span){y.first / 2, (y.first + y.count + 1) / 2 - y.first / 2};
    }
    image.data =
        pb_row_u8(image, y.first) + (size_t)x.first * image.channels * pb_sample_bytes(image.type);
    image.width = x.count;
    *p = (part){.image = image, .first_channel = plane};
    return pb_resampling_make(&p->across, args->params, x.count, args->out.width) &&
           pb_resampling_make(&p->down, args->params, y.count, args->out.height);
}

/* `pixels` has MOST_CHANNELS for each, and gets shares of the full scale. */
static bool resample_row(const part *p, int y, int width, double *pixels) {
    const int channels = p->image.channels;
    double *line = calloc((size_t)p->image.width * (size_t)channels, sizeof *line);
    const pb_span rows = p->down.windows[y];
    for (int j = 0; j < rows.count && line; j++) {
        pb_add_samples(line, p->image.type, pb_row_u8(p->image, rows.first + j),
                       p->image.width * channels, p->down.weights[(ptrdiff_t)y * p->down.taps + j]);
    }
    for (ptrdiff_t x = 0; x < width && line; x++) {
        const pb_span columns = p->across.windows[x];
        for (int c = 0; c < channels; c++) {
            double sum = 0;
            for (ptrdiff_t i = 0; i < columns.count; i++) {
                sum += p->across.weights[x * p->across.taps + i] *
                       line[(columns.first + i) * channels + c];
            }
            pixels[x * MOST_CHANNELS + p->first_channel + c] =
                sum / pb_types[p->image.type].full_scale;
        }
    }
    const bool done = line != NULL;
    free(line);
    return done;
}

/* What becomes of a pixel once it is resized. */
typedef struct {
    bool is_yuv, limited;
    double red, blue; /* their shares in Y */
    double mean[MOST_CHANNELS], std[MOST_CHANNELS];
} finishing;

static finishing finishing_of(const pb_args *args) {
    const char *named = pb_value(args->params, "yuv");
    const char *yuv = named ? named : "709";
    finishing f = {.is_yuv = args->in.order == PB_NV12,
                   .limited = !strstr(yuv, "full"),
                   .red = *yuv == '7' ? 0.2126 : 0.299,
                   .blue = *yuv == '7' ? 0.0722 : 0.114};
    for (int c = 0; c < MOST_CHANNELS; c++) {
        const double std = pb_nth_number(pb_value(args->params, "std"), c);
        f.mean[c] = pb_nth_number(pb_value(args->params, "mean"), c);
        f.std[c] = std > 0 ? std : 1;
    }
    return f;
}

static void to_rgb(const finishing *f, double *pixel) {
    const double y = f->limited ? (255 * pixel[0] - 16) / 219 : pixel[0];
    const double range = f->limited ? 224 : 255;
    const double red = y + 2 * (1 - f->red) * (255 * pixel[2] - 128) / range;
    const double blue = y + 2 * (1 - f->blue) * (255 * pixel[1] - 128) / range;
    const double rgb[] = {red, (y - f->red * red - f->blue * blue) / (1 - f->red - f->blue), blue};
    for (int c = 0; c < 3; c++) {
        pixel[c] = fmin(fmax(rgb[c], 0), 1);
    }
}

static void finish_row(const finishing *f, double *pixels, pb_image out, int y) {
    const bool planar = out.order == PB_CHW;
    for (size_t x = 0; x < (size_t)out.width; x++) {
        double *pixel = pixels + x * MOST_CHANNELS;
        if (f->is_yuv) {
            to_rgb(f, pixel);
        }
        for (int c = 0; c < out.channels && c < MOST_CHANNELS; c++) {
            pb_set_sample(out.type, pb_row_u8(out, planar ? c * out.height + y : y),
                          planar ? x : x * (size_t)out.channels + (size_t)c,
                          (pixel[c] - f->mean[c]) / f->std[c] * pb_types[out.type].full_scale);
        }
    }
}

static bool resize_box(const pb_args *args, pb_span x, pb_span y, pb_image out) {
    const int count = args->in.order == PB_NV12 ? 2 : args->in.planes;
    const finishing f = finishing_of(args);
    part parts[MOST_CHANNELS] = {0};
    bool ready = true;
    for (int p = 0; p < count && ready; p++) {
        ready = find_part(args, p, x, y, &parts[p]);
    }
    bool ok = ready;
#pragma omp parallel for reduction(&& : ok) if (pb_image_bytes(args->in) + pb_image_bytes(out) >   \
                                                    100000)
    for (int row = 0; row < out.height; row++) {
        double *pixels = ready ? calloc((size_t)out.width * MOST_CHANNELS, sizeof *pixels) : NULL;
        for (int p = 0; p < count; p++) {
            ok = ok && pixels && resample_row(&parts[p], row, out.width, pixels);
        }
        if (ok && pixels) {
            finish_row(&f, pixels, out, row);
        }
        free(pixels);
    }
    for (int p = 0; p < count; p++) {
        pb_resampling_free(&parts[p].across);
        pb_resampling_free(&parts[p].down);
    }
    return ok;
}

static pb_span side_of(const pb_args *args, int box, bool down) {
    const int extent = down ? args->in.height : args->in.width;
    return pb_value(args->params, "boxes") ? pb_box_side(box, down, extent) : (pb_span){0, extent};
}

static bool reference(const pb_args *args) {
    bool ok = true;
    for (int box = 0; box < args->out.batch && ok; box++) {
        ok = resize_box(args, side_of(args, box, false), side_of(args, box, true),
                        pb_nth_image(args->out, box));
    }
    return ok;
}

static const char *formats(pb_args *args) {
    const pb_setting *settings = args->params;
    const char *to = pb_value(settings, "to");
    pb_image *out = &args->out;
    out->width = to ? (int)pb_nth_number(to, 0) : (out->width - 1) / USUAL_REDUCTION + 1;
    out->height = to ? (int)pb_nth_number(to, 1) : (out->height - 1) / USUAL_REDUCTION + 1;
    out->batch *= (int)fmax(pb_number(settings, "boxes"), 1);
    const bool planar =
        pb_value(settings, "out_order") ? is(settings, "out_order", "chw") : out->order == PB_CHW;
    out->order = planar ? PB_CHW : PB_HWC;
    for (pb_type type = PB_U8; type <= PB_BF16; type++) {
        out->type = is(settings, "out_type", pb_types[type].name) ? type : out->type;
    }
    if (args->in.order == PB_NV12 ? args->in.type != PB_U8 || args->in.channels != 3
                                  : pb_value(settings, "yuv") != NULL) {
        return "nv12 is bytes in 3 channels, and --yuv is only for that";
    }
    if (!pb_is_float(out->type) && (pb_value(settings, "mean") || pb_value(settings, "std"))) {
        return "--mean and --std need an --out-type of floats";
    }
    const bool has_twin = is(settings, "filter", "linear") || is(settings, "filter", "cubic");
    return pb_value(settings, "like") && !has_twin ? "only linear and cubic can be like OpenCV"
                                                   : NULL;
}

/* One level of the input on the result's scale, but no less than one of the result's own. */
static double tolerance(const pb_args *args) {
    const finishing f = finishing_of(args);
    if (is(args->params, "filter", "nearest") && !f.is_yuv && !pb_is_float(args->out.type) &&
        args->in.type == args->out.type) {
        return 0;
    }
    const double level = pb_sample_tolerance(args) / pb_types[args->in.type].full_scale *
                         pb_types[args->out.type].full_scale;
    return fmax(level / fmin(f.std[0], fmin(f.std[1], f.std[2])),
                pb_sample_tolerance(&(pb_args){.in = args->out}));
}

static int margin(const pb_args *args) {
    double most = 1; /* results to a pixel of the input */
    for (int box = 0; box < args->out.batch / args->in.batch; box++) {
        most = fmax(most, (double)args->out.width / side_of(args, box, false).count);
        most = fmax(most, (double)args->out.height / side_of(args, box, true).count);
    }
    return (int)ceil(lobes_of(args->params) * most);
}

/* The share of an image that its boxes cover. */
static double covered(const pb_args *args) {
    const int boxes = args->out.batch / args->in.batch;
    double pixels = 0;
    for (int y = 0; y < args->in.height; y++) {
        for (int x = 0; x < args->in.width;) {
            pb_span next = {args->in.width, 0}; /* the leftmost stretch from x on */
            for (int box = 0; box < boxes; box++) {
                const pb_span across = side_of(args, box, false);
                const pb_span down = side_of(args, box, true);
                const int first = across.first > x ? across.first : x;
                const int count = across.first + across.count - first;
                if (y >= down.first && y < down.first + down.count && count > 0 &&
                    first < next.first) {
                    next = (pb_span){first, count};
                }
            }
            pixels += next.count;
            x = next.first + next.count;
        }
    }
    return pixels / args->in.width / args->in.height;
}

/* Without antialiasing, a reduction passes over whole rows, and over some of a row's sectors. */
static void cost(const pb_args *args, pb_cost *cost) {
    const bool nearest = is(args->params, "filter", "nearest");
    double share = covered(args);
    if (nearest || pb_value(args->params, "like")) {
        const double taps = nearest ? 1 : 2 * lobes_of(args->params);
        const double pixel_bytes = (double)pb_row_bytes(args->in) / args->in.width;
        share *= fmin(taps * args->out.height / args->in.height, 1) *
                 fmin(fmax(taps, SECTOR_BYTES / pixel_bytes) * args->out.width / args->in.width, 1);
    }
    cost->read = (size_t)((double)cost->read * share);
    cost->bytes = cost->read + cost->written;
}

static const char *refuses_std(const char *std) {
    const double least =
        fmin(pb_nth_number(std, 0), fmin(pb_nth_number(std, 1), pb_nth_number(std, 2)));
    return least > 0 ? NULL : "is not positive";
}

#define FILTERS "linear,cubic,lanczos,area,nearest"

static const pb_param params[] = {
    {"to", "the result's size; by default a quarter each way", PB_KIND_SIZE,
     .checked = "1x1,7x5,37x41,150x23,224x17,611x19"},
    {"filter", "the first three have Pillow's weights", .values = FILTERS, .usual = "linear",
     .at_edges = true, .suspects = FILTERS},
    PB_LIKE_PARAM(true),
    {"out_type", "by default the input's", .values = PB_ALL_TYPES,
     .checked = "f16,u8,f32,u16,bf16"},
    {"out_order", "by default the input's, or hwc after nv12", .values = "hwc,chw",
     .checked = "chw,hwc"},
    {"mean", "is taken from a result in floats", .kind = PB_KIND_TRIPLE},
    {"std", "then divides it", PB_KIND_TRIPLE, .refuses = refuses_std},
    {"yuv", "the colours of nv12; by default 709", .values = "601,709,601full,709full"},
    {"boxes", "so many crops of each image, each resized", PB_KIND_WHOLE, .least = 1,
     .most = MOST_BOXES, .checked = "3"},
    {0}};

#define FRAMES "size=1080p batch=32 to=224x224 "
#define NORMALISED "out_type=f16 out_order=chw mean=0.485,0.456,0.406 std=0.229,0.224,0.225"

static const char *const more_cases[] = {"filter=cubic,lanczos,area,nearest",
                                         "size=1080p to=4k filter=" FILTERS,
                                         FRAMES "filter=linear,cubic,lanczos,area",
                                         FRAMES NORMALISED " order=hwc,nv12",
                                         FRAMES "boxes=8",
                                         NULL};

PB_OPERATION_NAMED(
    pb_op_resize, .name = "resize",
    .summary = "resize to a quarter each way, with Pillow's antialiased linear filter",
    .types = PB_ALL_TYPES, .orders = "hwc,chw,nv12", .channels = "3,1,4", .batches = true,
    .params = params, .formats = formats, .reference = reference, .tolerance = tolerance,
    .margin = margin, .cost = cost, .rank = 65, .swept_channels = "3", .more_cases = more_cases,
    .headline = "0", .last_resort = true)
