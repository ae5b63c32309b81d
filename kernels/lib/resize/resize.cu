// Resizing, with a change of colours, type and order on the way:
//
//   axis.cuh    positions and weights
//   tensor.cuh  bytes, on the tensor cores
//   plain.cuh   any type and any card, and windows of a few pixels
#include "../algorithm.cuh"
#include "plain.cuh"
#include "tensor.cuh"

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

class ResizeAlgorithm : public Algorithm {
  protected:
    explicit ResizeAlgorithm(const Task &task)
        : across((float)task.width / (float)task.out_width),
          down((float)task.height / (float)task.out_height), width(task.out_width),
          height(task.out_height) {
        job.images = task.batch;
        job.kernel = {task.filter, task.like == PIX_LIKE_OPENCV};
        job.per_column = 1.0 / width;
        job.per_row = 1.0 / height;
        job.channels = task.channels == 3 || task.channels == 4 ? task.channels : 1;
        job.groups = task.channels / job.channels;
        job.is_nv12 = task.order == PIX_NV12;
        job.planes = job.is_nv12 ? 2 : task.order == PIX_CHW ? job.channels : 1;
        job.out_planar = task.out_order == PIX_CHW;
        job.out_type = task.out_type;
        job.per_level = task.type == PIX_U8 ? 1.0F / 255 : task.type == PIX_U16 ? 1.0F / 65535 : 1;
        set_colours(task.yuv, job.colours);
        for (int c = 0; c < MOST_CHANNELS; c++) {
            job.gains[c] = c < 3 && task.std[c] != 0 ? 1 / task.std[c] : 1;
            job.biases[c] = c < 3 ? -task.mean[c] * job.gains[c] : 0;
        }
        results = (task.boxes > 0 ? task.boxes : task.batch) * job.groups;
    }

    // The pixels of the input that so many results in a line take, at most.
    float span(int count, float scale) const {
        return (float)(count - 1) * scale + 2 * job.kernel.reach(scale) + 2;
    }

    // A large reduction has few results, each a great deal of work. Smaller tiles spread them over
    // the card.
    void spread(const Card &card, int least_rows) {
        constexpr int MUCH_WORK = 1 << 17; // samples
        while ((double)grid().x * grid().y * results < 2 * card.multiprocessors &&
               (job.tile_rows > least_rows || job.tile_pixels > 1) &&
               span(job.tile_pixels, across) * span(job.tile_rows, down) * (float)job.channels >
                   MUCH_WORK) {
            int &side = job.tile_rows > least_rows && job.tile_rows >= job.tile_pixels
                            ? job.tile_rows
                            : job.tile_pixels;
            side = ceil_div(side, 2);
        }
        const auto overlap = [&](int count, float scale) {
            return std::max((span(count, scale) - 2) / ((float)count * scale), 1.0F);
        };
        halo = overlap(job.tile_pixels, across) * overlap(job.tile_rows, down) - 1;
    }

    dim3 grid() const {
        return dim3(ceil_div(width, job.tile_pixels), ceil_div(height, job.tile_rows), results);
    }

    ResizeJob job_on(Image in, Image out, const Run &run) const {
        ResizeJob now = job;
        now.in = in;
        now.uv = run.uv;
        now.out = out;
        now.boxes = (const int *)run.each;
        return now;
    }

    ResizeJob job = {};
    float across, down; // pixels of the input to one of the result; with boxes, the most
    int width, height, results;
};

template <typename T> class PlainResize : public ResizeAlgorithm {
  public:
    PlainResize(const Task &task, bool gathers_, int rows)
        : ResizeAlgorithm(task), gathers(gathers_) {
        name = gathers ? "a thread gathers its window" : "multiply-adds, down and then across";
        name += "; " + std::to_string(rows) + " rows";
        block = {PLAIN_WARPS * WARP, sizeof(float) * PLAIN_WARPS * (LINE_SAMPLES + 16),
                 2 * PLAIN_WARPS * WARP};
        job.tile_pixels = WARP;
        job.tile_rows = rows;
        spread(task.card, PLAIN_WARPS);
    }

    static Status load() {
        return load_kernels(resize_plainly<T, false>, resize_plainly<T, true>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        return launch_tall(gathers ? resize_plainly<T, true> : resize_plainly<T, false>,
                           {grid(), PLAIN_WARPS * WARP, run.stream}, job_on(in, out, run));
    }

  private:
    bool gathers;
};

template <int CHANNELS, bool NV12> class TensorResize : public ResizeAlgorithm {
  public:
    TensorResize(const Task &task, int most_warps, int runs_) : ResizeAlgorithm(task), runs(runs_) {
        constexpr float LONGEST_SUM = 4096; // the tensor cores round each addition toward zero
        const int warps = most_warps / job.planes * job.planes;
        const int tile = 8 * runs;
        const int out_planes = job.out_planar ? CHANNELS : 1;
        const int pixel_bytes = pix_sample_of(task.out_type).bytes * CHANNELS / out_planes;
        const auto fits = [&](int pixels) {
            const int each = warps / job.planes;
            return span(pixels, across) <=
                       (float)pass_pixels(each, job.planes == 1 ? CHANNELS : 1) &&
                   (!NV12 || span(pixels, across / 2 + 0.5F / (float)width) <=
                                 (float)pass_pixels(each, 2)) &&
                   pixels * pixel_bytes * out_planes <= 2 * warps * WARP_BYTES;
        };
        int pixels = 0;
        while (pixels < width && fits(pixels + tile)) {
            pixels += tile;
        }
        // Several passes cost less than the overlap of narrow strips.
        const int least = tile * (task.boxes > 0 ? warps : std::min(warps, runs == 1 ? 3 : 1));
        const bool has_passes = pixels < std::min(least, width);
        pixels = std::max(pixels, least);
        if (warps == 0 || std::max(across, down) > LONGEST_SUM) {
            return;
        }
        job.tile_pixels = round_up(ceil_div(width, ceil_div(width, pixels)), tile);
        job.tile_rows = CHUNK;
        spread(task.card, 1);
        const int out_pitch =
            ((ceil_div(round_up(job.tile_pixels, tile) * pixel_bytes, VECTOR_BYTES) + 1) | 1) *
            VECTOR_BYTES;
        const int stages = std::min(ceil_div((int)span(CHUNK, down), CHUNK), RESIZE_STAGES);
        bytes = std::max(stages * warps * STAGE_BYTES,
                         SUMS_STAGES * warps * STAGE_BYTES + out_planes * CHUNK * out_pitch);
        shape = {warps, warps / job.planes, out_pitch, pixel_bytes, (int)bytes};
        const size_t kept =
            runs == 1 ? sizeof(Tile<CHANNELS, NV12, 1>) : sizeof(Tile<CHANNELS, NV12, 2>);
        bytes += has_passes ? kept * WARP * ceil_div(job.tile_pixels, tile) : 0;
        block = {warps * WARP, bytes + sizeof(Source) * MOST_CHANNELS,
                 2 * MOST_RESIZE_WARPS * WARP};
        name = "banded products, down and then across; " + std::to_string(warps) +
               " warps, tiles of " + std::to_string(tile) + " pixels";
        on_tensor_cores = true;
    }

    static Status load() {
        return load_kernels(resize_by_products<CHANNELS, NV12, 1>,
                            resize_by_products<CHANNELS, NV12, 2>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        return launch_tall(runs == 1 ? resize_by_products<CHANNELS, NV12, 1>
                                     : resize_by_products<CHANNELS, NV12, 2>,
                           {grid(), dim3(block.threads), run.stream, bytes}, job_on(in, out, run),
                           shape);
    }

  private:
    int runs;
    TensorShape shape = {};
    size_t bytes = 0;
};

void list_resize(const Task &task, Algorithms &algorithms) {
    for (const int runs : {1, 2}) {
        for (const int warps : {4, 8, 6, 3, 2}) {
            if (task.type == PIX_U8) {
                (task.order == PIX_NV12 ? add_algorithm<TensorResize<3, true>, int, int>
                 : task.channels == 3   ? add_algorithm<TensorResize<3, false>, int, int>
                 : task.channels == 4
                     ? add_algorithm<TensorResize<4, false>, int, int>
                     : add_algorithm<TensorResize<1, false>, int, int>)(task, algorithms, warps,
                                                                        runs);
            }
        }
    }
    with_type(task.type, [&](auto sample) {
        for (const int rows : {8, 32}) {
            add_algorithm<PlainResize<decltype(sample)>>(task, algorithms, false, rows);
            add_algorithm<PlainResize<decltype(sample)>>(task, algorithms, true, rows);
        }
    });
}

} // namespace pix
