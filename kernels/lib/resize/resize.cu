// Resizing, with a change of colours, type and order on the way:
//
//   axis.cuh    positions and weights
//   tables.cuh  which writes them down for the tensor and plain kernels
//   tensor.cuh  bytes, on the tensor cores
//   words.cuh   bytes to bytes, with one or two taps each way
//   plain.cuh   any type and any card, and windows of a few pixels
#include "../algorithm.cuh"
#include "plain.cuh"
#include "tables.cuh"
#include "tensor.cuh"
#include "words.cuh"

namespace pix {

static void set_colours(pix_yuv yuv, float (&colours)[3][4]) {
    const bool is_709 = yuv == PIX_YUV_709 || yuv == PIX_YUV_709_FULL;
    const bool limited = yuv == PIX_YUV_601 || yuv == PIX_YUV_709;
    const double red = is_709 ? 0.2126 : 0.299;
    const double blue = is_709 ? 0.0722 : 0.114;
    const double green = 1 - red - blue;
    const double of_u[] = {0, -2 * blue * (1 - blue) / green, 2 * (1 - blue)};
    const double of_v[] = {2 * (1 - red), -2 * red * (1 - red) / green, 0};
    const double luma = limited ? 255.0 / 219 : 1;
    const double chroma = limited ? 255.0 / 224 : 1;
    for (int c = 0; c < 3; c++) {
        const double black = (limited ? 16 * luma : 0) + 128 * chroma * (of_u[c] + of_v[c]);
        colours[c][0] = (float)luma;
        colours[c][1] = (float)(chroma * of_u[c]);
        colours[c][2] = (float)(chroma * of_v[c]);
        colours[c][3] = (float)(-black / 255);
    }
}

// Enlarged a whole number of times by `area`, each result lies within one pixel.
static Filter1d filter_of(const Task &task) {
    const bool repeats = task.filter == PIX_FILTER_AREA && task.boxes == 0 &&
                         task.order != PIX_NV12 && task.out_width % task.width == 0 &&
                         task.out_height % task.height == 0;
    return {repeats ? PIX_FILTER_NEAREST : task.filter, task.like == PIX_LIKE_OPENCV};
}

class ResizeAlgorithm : public Algorithm {
  protected:
    explicit ResizeAlgorithm(const Task &task)
        : across((float)task.width / (float)task.out_width),
          down((float)task.height / (float)task.out_height), width(task.out_width),
          height(task.out_height) {
        job.images = task.batch;
        job.filter = filter_of(task);
        job.channels = task.channels == 3 || task.channels == 4 ? task.channels : 1;
        job.groups = task.channels / job.channels;
        job.is_nv12 = task.order == PIX_NV12;
        job.planes = job.is_nv12 ? 2 : task.order == PIX_CHW ? job.channels : 1;
        job.out_planar = task.out_order == PIX_CHW;
        job.out_type = task.out_type;
        set_colours(task.yuv, job.colours);
        for (int c = 0; c < MOST_CHANNELS; c++) {
            job.gains[c] = c < 3 && task.std[c] != 0 ? 1 / task.std[c] : 1;
            job.biases[c] = c < 3 ? -task.mean[c] * job.gains[c] : 0;
        }
        results = (task.boxes > 0 ? task.boxes : task.batch) * job.groups;
        boxes = task.boxes;
        job.in.width = task.width;
        job.in.height = task.height;
    }

    // The pixels of the input that so many results in a line take, at most.
    float span(int count, float scale) const {
        return (float)(count - 1) * scale + 2 * job.filter.reach(scale) + 2;
    }

    // A large reduction has few results, each a great deal of work. Smaller tiles spread them over
    // the card.
    void spread(const Card &card, int least_rows, int whole_tile) {
        constexpr float MUCH_WORK = 1 << 17; // samples
        int &pixels = job.tile_pixels;
        int &rows = job.tile_rows;
        while ((double)grid().x * grid().y * results < 2 * card.multiprocessors &&
               (rows > least_rows || pixels > 1) &&
               span(pixels, across) * span(rows, down) * (float)job.channels > MUCH_WORK) {
            if (rows > least_rows && rows >= pixels) {
                rows /= 2;
            } else {
                pixels = pixels > whole_tile ? whole_tile : ceil_div(pixels, 2);
            }
        }
        const auto overlap = [&](int count, float scale) {
            return std::max((span(count, scale) - 2) / ((float)count * scale), 1.0F);
        };
        halo = overlap(pixels, across) * overlap(rows, down) - 1;
    }

    // Those of UV get as much room as those of Y.
    void add_tables(Table (&tables)[2], Table table, float scale, int extent) {
        constexpr size_t LINE = 128;
        const int taps = (int)std::min(span(table.group, scale), (float)extent);
        table.groups = ceil_div(table.results, table.group);
        table.chunks = ceil_div(taps, CHUNK);
        table.per_result = 1.0 / table.results;
        const auto take = [&](size_t each) {
            return std::exchange(job.set_bytes,
                                 job.set_bytes + (each * table.groups / LINE + 1) * LINE);
        };
        for (int kind = 0; kind < (job.is_nv12 ? 2 : 1); kind++) {
            table.windows = take(sizeof(int2));
            table.weights = take(table.runs > 0 ? sizeof(uint2) * WARP * table.runs * table.chunks
                                                : sizeof(float) * taps);
            tables[kind] = table;
        }
        scratch_bytes = job.set_bytes * boxes;
    }

    dim3 grid() const {
        return dim3(ceil_div(width, job.tile_pixels), ceil_div(height, job.tile_rows), results);
    }

    Status prepare(const Task & /*task*/, Resources &tables) override {
        return boxes > 0 || job.set_bytes == 0
                   ? Status()
                   : tables.compute((void **)&job.tables, job.set_bytes,
                                    [this](cudaStream_t stream) { return weigh(job, stream); });
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        ResizeJob now = job;
        now.in = in;
        now.uv = run.uv;
        now.out = out;
        now.boxes = (const int *)run.each;
        now.tables = boxes > 0 ? run.scratch : job.tables;
        PIX_TRY(scratch_bytes > 0 ? weigh(now, run.stream) : Status());
        return resize(now, run.stream);
    }

    virtual Status resize(const ResizeJob &now, cudaStream_t stream) const = 0;

    ResizeJob job = {};
    float across, down; // pixels of the input to one of the result; with boxes, the most
    int width, height, results, boxes;

  private:
    Status weigh(const ResizeJob &now, cudaStream_t stream) const {
        const int warps = std::max(table_warps(job.across[0]), table_warps(job.down[0]));
        const dim3 blocks(ceil_div(warps, TABLE_WARPS), job.is_nv12 ? 4 : 2, std::max(boxes, 1));
        return launch(write_tables, {blocks, TABLE_WARPS * WARP, stream}, now);
    }
};

template <typename T> class PlainResize : public ResizeAlgorithm {
  public:
    PlainResize(const Task &task, bool gathers_) : ResizeAlgorithm(task), gathers(gathers_) {
        name = gathers ? "a thread gathers its windows" : "multiply-adds, down and then across";
        block = {PLAIN_WARPS * WARP, sizeof(float) * PLAIN_WARPS * LINE_SAMPLES,
                 3 * PLAIN_WARPS * WARP};
        const float piece = (float)LINE_SAMPLES / (float)(job.planes == 1 ? job.channels : 1);
        job.tile_pixels = WARP;
        while (!gathers && job.tile_pixels > 8 && span(job.tile_pixels, across) > piece) {
            job.tile_pixels--;
        }
        job.tile_rows = PLAIN_WARPS * (gathers ? GATHERED_ROWS : 1);
        spread(task.card, job.tile_rows, WARP);
        add_tables(job.across, {.results = width, .group = 1, .gain = 1}, across, task.width);
        add_tables(job.down, {.results = height, .group = 1, .gain = 1}, down, task.height);
    }

    static Status load() {
        return load_kernels(resize_plainly<T, 1>, resize_plainly<T, GATHERED_ROWS>, write_tables);
    }

  private:
    Status resize(const ResizeJob &now, cudaStream_t stream) const override {
        return launch_tall(gathers ? resize_plainly<T, GATHERED_ROWS> : resize_plainly<T, 1>,
                           {grid(), PLAIN_WARPS * WARP, stream}, now);
    }

    bool gathers;
};

template <int STEP> class WordResize : public ResizeAlgorithm {
    template <int TAPS> static auto *kernel(bool whole) {
        return whole ? resize_by_words<TAPS, STEP, true> : resize_by_words<TAPS, STEP, false>;
    }

  public:
    explicit WordResize(const Task &task) : ResizeAlgorithm(task) {
        is_nearest = job.filter.name == PIX_FILTER_NEAREST;
        const auto has_two_taps = [&](int from, int to) {
            return from >= 2 && (job.filter.reach((float)from / (float)to) <= 1 ||
                                 (task.filter == PIX_FILTER_AREA && from == 2 * to && boxes == 0));
        };
        const bool has_few_taps = is_nearest || (down <= 2 && has_two_taps(task.width, width) &&
                                                 has_two_taps(task.height, height));
        if (!has_few_taps ||
            std::max({task.width, task.height, width, height}) > LONGEST_WORD_SIDE) {
            return;
        }
        name = "a thread makes a word of several rows";
        block = {WORD_THREADS, 0, 8 * WORD_THREADS};
        constexpr float LAST_START = WINDOW_STARTS - 1.01F; // with room for rounding
        job.tile_rows =
            is_nearest ? WINDOW_STARTS : 1 + (int)std::min(LAST_START / down, WARP - 1.0F);
        halo = is_nearest ? 0 : 2.0F / (WINDOW_STARTS - 1);
    }

    static Status load() {
        return load_kernels(kernel<1>(false), kernel<1>(true), kernel<2>(false), kernel<2>(true));
    }

  private:
    Status resize(const ResizeJob &now, cudaStream_t stream) const override {
        const dim3 blocks(ceil_div(now.out.row_bytes, WORD_THREADS * WORD_BYTES) * job.planes,
                          ceil_div(height, job.tile_rows), results);
        const FixedAxes axes = {{job.filter, {0, now.in.width}, width},
                                {job.filter, {0, now.in.height}, height}};
        const bool whole = now.out.is_aligned(WORD_BYTES) && now.out.row_bytes % WORD_BYTES == 0;
        return launch_tall(is_nearest ? kernel<1>(whole) : kernel<2>(whole),
                           {blocks, WORD_THREADS, stream}, now, axes);
    }

    bool is_nearest;
};

template <int CHANNELS, bool NV12> class TensorResize : public ResizeAlgorithm {
  public:
    TensorResize(const Task &task, int most_warps, int runs_) : ResizeAlgorithm(task), runs(runs_) {
        constexpr float LONGEST_SUM = 4096; // the tensor cores round each addition toward zero
        if (std::max(across, down) > LONGEST_SUM) {
            return;
        }
        shape.plane_warps = most_warps / job.planes;
        shape.warps = shape.plane_warps * job.planes;
        const int pass_bytes = shape.plane_warps * WARP_BYTES - SECTOR_BYTES + 1;
        shape.pass_pixels[0] = pass_bytes / (job.planes == 1 ? CHANNELS : 1);
        shape.pass_pixels[1] = pass_bytes / 2;
        const int out_planes = job.out_planar ? CHANNELS : 1;
        shape.out_pixel_bytes = pix_sample_of(task.out_type).bytes * CHANNELS / out_planes;
        const bool has_passes = choose_strip(task.card);
        const int tile = 8 * runs;
        shape.tiles = ceil_div(job.tile_pixels, tile);
        shape.out_pitch =
            ((ceil_div(shape.tiles * tile * shape.out_pixel_bytes, VECTOR_BYTES) + 1) | 1) *
            VECTOR_BYTES;
        add_tables(job.across,
                   {.results = width,
                    .group = std::min(job.tile_pixels, tile),
                    .runs = runs,
                    .interleaves = runs == 2,
                    .gain = ACROSS_GAIN},
                   across, task.width);
        add_tables(job.down,
                   {.results = height, .group = job.tile_rows, .runs = 2, .gain = DOWN_GAIN}, down,
                   task.height);
        const int stage = shape.warps * STAGE_BYTES;
        shape.tiles_at = std::max(std::min(job.down[0].chunks, RESIZE_STAGES) * stage,
                                  SUMS_STAGES * stage + out_planes * CHUNK * shape.out_pitch);
        const size_t kept =
            runs == 1 ? sizeof(Tile<CHANNELS, NV12, 1>) : sizeof(Tile<CHANNELS, NV12, 2>);
        bytes = WARP_BYTES + shape.tiles_at + (has_passes ? kept * WARP * shape.tiles : 0);
        block = {shape.warps * WARP, bytes, 2 * MOST_RESIZE_WARPS * WARP};
        name = "banded products, down and then across; " + std::to_string(shape.warps) +
               " warps, tiles of " + std::to_string(tile) + " pixels";
        on_tensor_cores = true;
    }

    static Status load() {
        return load_kernels(resize_by_products<CHANNELS, NV12, 1>,
                            resize_by_products<CHANNELS, NV12, 2>, write_tables);
    }

  private:
    // As wide as one pass and the staging allow. Returns whether it takes several passes after all,
    // which cost less than the overlap of narrow strips.
    bool choose_strip(const Card &card) {
        const int tile = 8 * runs;
        const int pixel_bytes = shape.out_pixel_bytes * (job.out_planar ? CHANNELS : 1);
        const auto fits = [&](int pixels) {
            return span(pixels, across) <= (float)shape.pass_pixels[0] &&
                   (!NV12 || span(pixels, across / 2 + 0.5F / (float)width) <=
                                 (float)shape.pass_pixels[1]) &&
                   pixels * pixel_bytes <= 2 * shape.warps * WARP_BYTES;
        };
        int pixels = 0;
        while (pixels < width && fits(pixels + tile)) {
            pixels += tile;
        }
        const int least = tile * (boxes > 0 ? shape.warps : runs == 1 ? 3 : 1);
        job.tile_pixels = round_up(ceil_div(width, ceil_div(width, std::max(pixels, least))), tile);
        job.tile_rows = CHUNK;
        spread(card, 1, tile);
        return pixels < std::min(least, width);
    }

    Status resize(const ResizeJob &now, cudaStream_t stream) const override {
        const auto align_of = [](Image image) {
            const auto steps = (unsigned)image.pitch | (unsigned)image.stride;
            return steps % SECTOR_BYTES == 0   ? SECTOR_BYTES
                   : steps % VECTOR_BYTES == 0 ? VECTOR_BYTES
                                               : 1;
        };
        TensorShape own = shape;
        own.align[0] = align_of(now.in);
        own.align[1] = align_of(now.uv);
        own.out_vectors =
            now.out.is_aligned() &&
            (now.out.row_bytes | job.tile_pixels * shape.out_pixel_bytes) % VECTOR_BYTES == 0;
        return launch_tall(runs == 1 ? resize_by_products<CHANNELS, NV12, 1>
                                     : resize_by_products<CHANNELS, NV12, 2>,
                           {grid(), dim3(block.threads), stream, bytes}, now, own);
    }

    int runs;
    TensorShape shape = {};
    size_t bytes = 0;
};

static void list_tensor_resize(const Task &task, Algorithms &algorithms) {
    constexpr int FEW = 3; // pixels of the input to one of the result, for which wide tiles lead
    const int usual_runs = task.boxes > 0 || task.width < FEW * task.out_width ? 2 : 1;
    const auto add = task.order == PIX_NV12 ? add_algorithm<TensorResize<3, true>, int, int>
                     : task.channels == 3   ? add_algorithm<TensorResize<3, false>, int, int>
                     : task.channels == 4   ? add_algorithm<TensorResize<4, false>, int, int>
                                            : add_algorithm<TensorResize<1, false>, int, int>;
    for (const int runs : {usual_runs, 3 - usual_runs}) {
        for (const int warps : {8, 4}) {
            add(task, algorithms, warps, runs);
        }
    }
}

void list_resize(const Task &task, Algorithms &algorithms) {
    const Filter1d filter = filter_of(task);
    const float across = (float)task.width / (float)task.out_width;
    const float down = (float)task.height / (float)task.out_height;
    const float taps =
        filter.name == PIX_FILTER_NEAREST ? 1 : 4 * filter.reach(across) * filter.reach(down);
    const bool skips_most = taps * 2 < across * down;
    const auto add_plain = [&](bool gathers) {
        with_type(task.type, [&](auto sample) {
            add_algorithm<PlainResize<decltype(sample)>>(task, algorithms, gathers);
        });
    };
    if (task.type == PIX_U8 && task.out_type == PIX_U8 && task.order != PIX_NV12 &&
        (task.order == PIX_CHW) == (task.out_order == PIX_CHW)) {
        const int step = task.order == PIX_CHW ? 1 : task.channels;
        (step == 3   ? add_algorithm<WordResize<3>>
         : step == 4 ? add_algorithm<WordResize<4>>
                     : add_algorithm<WordResize<1>>)(task, algorithms);
    }
    if (skips_most) {
        add_plain(true);
    }
    if (task.type == PIX_U8) {
        list_tensor_resize(task, algorithms);
    }
    if (taps <= 16 && !skips_most) {
        add_plain(true);
    }
    add_plain(false);
}

} // namespace pix
