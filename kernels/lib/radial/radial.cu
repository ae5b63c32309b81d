// The host's side of kernel.cuh: whether the texture unit takes part, and how the rows are read.
#include "../core/pointwise.cuh"
#include "../method.cuh"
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

template <int CHANNELS> class SummedMethod : public Method {
    static constexpr Rows UNALIGNED = CHANNELS == 3 ? SKEWED : ANY;

  public:
    explicit SummedMethod(const Task &task) : samples(2 * task.radius + 1), batch(task.batch) {
        name = "columns of pixels by integer dot products";
        block = RADIAL_BLOCK;
    }

    Status prepare(const Task & /*task*/) override {
        PIX_TRY(load_kernel(radial_blur<CHANNELS, ALIGNED, false>));
        PIX_TRY(load_kernel(radial_blur<CHANNELS, UNALIGNED, false>));
        return load_kernel(radial_blur<CHANNELS, ANY, false>);
    }

    Status enqueue(Image in, Image out, cudaStream_t stream) const override {
        const RadialJob job = {in, out, nullptr, samples, samples};
        if (in.width == 1 || in.height < COLUMN_ROWS) {
            return launch_radial<CHANNELS, ANY, false>(job, batch, stream);
        }
        const bool aligned = CHANNELS == 1 || (in.is_aligned(4) && in.row_bytes % 4 == 0 &&
                                               (CHANNELS == 3 || out.is_aligned(4)));
        return aligned ? launch_radial<CHANNELS, ALIGNED, false>(job, batch, stream)
                       : launch_radial<CHANNELS, UNALIGNED, false>(job, batch, stream);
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

// A texture is made for one buffer, which a run has no leave to do, and has no format of 3
// channels. So each run first copies its input to texels of the plan's own.
template <int CHANNELS> class FilteredMethod : public Method {
    static constexpr int LEAST_RADIUS = 6; // a shorter ray does not repay the copy
    static constexpr int TEXTURE_ALIGN = 512;

  public:
    ~FilteredMethod() override {
        for (const cudaTextureObject_t texture : textures) {
            (void)Status(cudaDestroyTextureObject(texture));
        }
    }

    explicit FilteredMethod(const Task &task) {
        if (task.radius < LEAST_RADIUS || task.width == 1 || task.height < COLUMN_ROWS ||
            std::max(task.width, task.height) > MOST_FILTERED_SIDE) {
            return;
        }
        job.samples = 2 * task.radius + 1;
        job.summed = task.radius + 1;
        name = "integer dot products beside the texture unit";
        block = RADIAL_BLOCK;
    }

    Status prepare(const Task &task) override {
        const int pitch = round_up(4 * task.width, TEXTURE_ALIGN);
        job.in = {nullptr,       (size_t)pitch * task.height, pitch, task.width, task.height,
                  4 * task.width};
        PIX_TRY(reserve(&job.in.data, job.in.stride * task.batch));
        for (int i = 0; i < task.batch; i++) {
            PIX_TRY(add_texture(job.in[i]));
        }
        PIX_TRY(upload(&job.textures, textures.data(), textures.size()));
        PIX_TRY(load_pointwise<ToTexels<CHANNELS>>());
        return load_kernel(radial_blur<CHANNELS, ALIGNED, true>);
    }

    Status enqueue(Image in, Image out, cudaStream_t stream) const override {
        RadialJob now = job;
        now.out = out;
        PIX_TRY(launch_pointwise(ToTexels<CHANNELS>(), in, job.in, (int)textures.size(), stream));
        return launch_radial<CHANNELS, ALIGNED, true>(now, (int)textures.size(), stream);
    }

  private:
    Status add_texture(Image texels) {
        cudaResourceDesc resource = {};
        resource.resType = cudaResourceTypePitch2D;
        resource.res.pitch2D = {texels.data, cudaCreateChannelDesc<uchar4>(), (size_t)texels.width,
                                (size_t)texels.height, (size_t)texels.pitch};
        cudaTextureDesc sampler = {};
        sampler.addressMode[0] = cudaAddressModeClamp;
        sampler.addressMode[1] = cudaAddressModeClamp;
        sampler.filterMode = cudaFilterModeLinear;
        sampler.readMode = cudaReadModeNormalizedFloat;
        return cudaCreateTextureObject(&textures.emplace_back(), &resource, &sampler, nullptr);
    }

    RadialJob job = {};
    std::vector<cudaTextureObject_t> textures;
};

// One channel is limited by its loads, which the texture unit would not relieve.
void offer_radial(const Task &task, Offers &offers) {
    if (task.channels > 1) {
        (task.channels == 3 ? offer<FilteredMethod<3>> : offer<FilteredMethod<4>>)(task, offers);
    }
    offer<SummedMethod>(task, offers);
}

} // namespace pix
