// The host's side of kernel.cuh: whether the texture unit takes part, and how the rows are read.
#include "../algorithm.cuh"
#include "../core/pointwise.cuh"
#include "kernel.cuh"

namespace pix {

constexpr Footprint RADIAL_BLOCK = {RADIAL_WARPS * WARP, 0,
                                    LEAST_RADIAL_BLOCKS * RADIAL_WARPS * WARP};

template <int CHANNELS, Rows ROWS_ARE, bool FILTERS>
static Status launch_radial(RadialJob job, int batch, cudaStream_t stream) {
    const int rows = RADIAL_WARPS * (ROWS_ARE == ANY ? 1 : COLUMN_ROWS);
    const dim3 grid(ceil_div(job.in.width, WARP), ceil_div(job.in.height, rows), batch);
    job.scale = 1 / (float)(job.samples * SAMPLE_WEIGHT);
    return launch_tall(radial_blur<CHANNELS, ROWS_ARE, FILTERS>,
                       {grid, dim3(WARP, RADIAL_WARPS), stream}, job);
}

template <int CHANNELS> class SummedAlgorithm : public Algorithm {
    static constexpr Rows OTHERWISE = CHANNELS == 3 ? UNALIGNED : ANY;

  public:
    explicit SummedAlgorithm(const Task &task) : samples(2 * task.radius + 1), batch(task.batch) {
        name = "columns of pixels by integer dot products";
        block = RADIAL_BLOCK;
    }

    static Status load() {
        return load_kernels(radial_blur<CHANNELS, ALIGNED, false>,
                            radial_blur<CHANNELS, OTHERWISE, false>,
                            radial_blur<CHANNELS, ANY, false>);
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        const RadialJob job = {in, out, nullptr, samples, samples};
        if (in.width == 1 || in.height < COLUMN_ROWS) {
            return launch_radial<CHANNELS, ANY, false>(job, batch, run.stream);
        }
        const bool aligned = CHANNELS == 1 || (in.is_aligned(4) && in.row_bytes % 4 == 0 &&
                                               (CHANNELS == 3 || out.is_aligned(4)));
        return aligned ? launch_radial<CHANNELS, ALIGNED, false>(job, batch, run.stream)
                       : launch_radial<CHANNELS, OTHERWISE, false>(job, batch, run.stream);
    }

  private:
    int samples, batch;
};

template <int CHANNELS> struct ToTexels {
    static constexpr int IN = CHANNELS, OUT = 4, DEPTH = 1;
    static constexpr bool BACKWARDS = true; // so that the blur finds its first rows in L2

    __device__ static void begin(unsigned /*image*/) {}

    __device__ static Words<RUN_PIXELS> convert(const Words<4 * IN> &run) {
        Words<RUN_PIXELS> texels;
#pragma unroll
        for (int i = 0; i < RUN_PIXELS; i++) {
            const int w = i * IN / 4;
            texels.words[i] =
                __funnelshift_r(run.words[w], run.words[min(w + 1, 4 * IN - 1)], 8 * (i * IN % 4));
        }
        return texels;
    }
};

// A texture is made for one buffer, and has no format of 3 channels. So each run first copies its
// input to texels in its scratch memory, whose textures are kept for the next run that has it.
template <int CHANNELS> class FilteredAlgorithm : public Algorithm {
    static constexpr int LEAST_RADIUS = 6;  // a shorter ray does not repay the copy
    static constexpr int MOST_IMAGES = 256; // each takes a texture, which is slow to make
    static constexpr size_t KEPT_PLACES = 8;

    struct Textures {
        const uint8_t *texels = nullptr;
        const cudaTextureObject_t *table = nullptr;
        std::shared_ptr<Resources> owner;
    };

  public:
    explicit FilteredAlgorithm(const Task &task) : batch(task.batch) {
        if (task.radius < LEAST_RADIUS || task.width == 1 || task.height < COLUMN_ROWS ||
            std::max(task.width, task.height) > MOST_FILTERED_SIDE || batch > MOST_IMAGES) {
            return;
        }
        job.samples = 2 * task.radius + 1;
        job.summed = task.radius + 1;
        name = "integer dot products beside the texture unit";
        block = RADIAL_BLOCK;
    }

    static Status load() {
        PIX_TRY(load_pointwise<ToTexels<CHANNELS>>());
        return load_kernels(radial_blur<CHANNELS, ALIGNED, true>);
    }

    Status prepare(const Task &task, Resources &tables) override {
        const int pitch = round_up(4 * task.width, TEXTURE_ALIGN);
        job.in = {nullptr,       (size_t)pitch * task.height, pitch, task.width, task.height,
                  4 * task.width};
        scratch_bytes = job.in.stride * batch;
        context = &tables.context;
        return {};
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        RadialJob now = job;
        Textures textures;
        now.in.data = run.scratch;
        now.out = out;
        PIX_TRY(find_textures(now.in, &textures));
        now.textures = textures.table;
        return textures.owner->use(run, [&] {
            PIX_TRY(launch_pointwise(ToTexels<CHANNELS>(), in, now.in, batch, run.stream));
            return launch_radial<CHANNELS, ALIGNED, true>(now, batch, run.stream);
        });
    }

  private:
    Status find_textures(Image texels, Textures *found) const {
        const std::lock_guard<std::mutex> lock(guard);
        for (const Textures &textures : kept) {
            if (textures.texels == texels.data) {
                *found = textures;
                return {};
            }
        }
        *found = {texels.data, nullptr, Resources::make(*context, Resources::READ)};
        std::vector<cudaTextureObject_t> handles(batch);
        for (int i = 0; i < batch; i++) {
            PIX_TRY(add_texture(*found->owner, texels[i], &handles[i]));
        }
        PIX_TRY(found->owner->upload(&found->table, handles.data(), handles.size()));
        if (kept.size() == KEPT_PLACES) {
            kept.erase(kept.begin());
        }
        kept.push_back(*found);
        return {};
    }

    static Status add_texture(Resources &owner, Image texels, cudaTextureObject_t *handle) {
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {texels.data, cudaCreateChannelDesc<uchar4>(), (size_t)texels.width,
                                (size_t)texels.height, (size_t)texels.pitch};
        cudaTextureDesc sampler = {};
        sampler.addressMode[0] = cudaAddressModeClamp;
        sampler.addressMode[1] = cudaAddressModeClamp;
        sampler.filterMode = cudaFilterModeLinear;
        sampler.readMode = cudaReadModeNormalizedFloat;
        return owner.add_texture(handle, resource, sampler);
    }

    RadialJob job = {};
    int batch;
    Context *context = nullptr;
    mutable std::mutex guard;
    mutable std::vector<Textures> kept;
};

// One channel is limited by its loads, which the texture unit would not relieve.
void list_radial(const Task &task, Algorithms &algorithms) {
    if (task.channels > 1) {
        (task.channels == 3 ? add_algorithm<FilteredAlgorithm<3>>
                            : add_algorithm<FilteredAlgorithm<4>>)(task, algorithms);
    }
    add_algorithm<SummedAlgorithm>(task, algorithms);
}

} // namespace pix
