// The host's side of scan.cuh: the width of the blocks, the height of the strips, and the launches.
#include "scan.cuh"

#include "../algorithm.cuh"

namespace pix {

// The fewest threads with which as few blocks as possible span a row of so many shares.
static int scan_threads(int shares, int halo_threads, int most) {
    const int writers = ceil_div(shares, ceil_div(shares, most - 2 * halo_threads));
    return round_up(writers + 2 * halo_threads, WARP);
}

// Two blocks of 256 hide each other's barriers, but a wide halo needs more. 352 is the most whose
// scanned row fits in 48 KB.
constexpr int NARROW = 256, WIDE = 352;

template <typename S> class ScanAlgorithm : public Algorithm {
  public:
    explicit ScanAlgorithm(const Task &task) : halo_threads(ceil_div(task.radius + 1, S::PIXELS)) {
        constexpr int LEAST_RIVAL_RADIUS = 17;
        if ((S::THREADS == NARROW) != (halo_threads <= WARP)) {
            return;
        }
        threads = scan_threads(ceil_div(task.width, S::PIXELS), halo_threads, S::THREADS);
        name = "running sums and a scan, " + std::to_string(S::THREADS) + " threads at most";
        // A narrow image has smaller blocks, through no fault of the card's.
        block = {S::THREADS,
                 sizeof(uint32_t) * (S::BYTES * S::THREADS + S::CHANNELS * S::THREADS / WARP), 512};
        last_resort = task.radius < LEAST_RIVAL_RADIUS;
    }

    static Status load() {
        return load_kernels(blur_by_scan<S, true>, blur_by_scan<S, false>, total_bands<true>,
                            total_bands<false>);
    }

    Status prepare(const Task &task, Resources & /*tables*/) override {
        constexpr int LEAST_ROWS = 4;
        int blocks = 0;
        PIX_TRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, blur_by_scan<S, true>,
                                                              threads, 0));
        const int writers = threads - 2 * halo_threads;
        const int across = ceil_div(task.width, writers * S::PIXELS);
        const int wave = std::max(blocks * task.card.multiprocessors / across / task.batch, 1);
        const int window = 2 * task.radius + 1;
        // The totals span a window more than the image, so a low image gets fewer and taller bands.
        const int least_rows =
            std::clamp(LEAST_ROWS * window / task.height, LEAST_ROWS, MOST_BAND_ROWS);
        const int rows = std::max(ceil_div(task.height, wave), least_rows);
        const bool with_totals = window > rows && rows <= MOST_BAND_ROWS;
        grid = dim3(across, ceil_div(task.height, rows), task.batch);
        job = {{},          {},
               {},          task.radius,
               task.border, task.rounding == PIX_ROUND_NEAREST ? (uint32_t)PIX_HALF_LEVEL : 0U,
               rows,        halo_threads};
        halo = (with_totals ? 3 : 2 + (double)window / rows) * threads / writers - 1;
        if (!with_totals) {
            return {};
        }
        bands = (int)grid.y + window / rows;
        job.totals.pitch = 2 * round_up(task.width * S::CHANNELS, 2 * S::BYTES);
        job.totals.stride = (size_t)job.totals.pitch * 2 * bands;
        scratch_bytes = job.totals.stride * task.batch;
        return {};
    }

    Status enqueue(Image in, Image out, const Run &run) const override {
        ScanJob now = job;
        now.in = in;
        now.out = out;
        if (bands > 0) {
            now.totals.data = run.scratch;
            const bool plain = in.is_aligned() && in.row_bytes % VECTOR_BYTES == 0;
            const dim3 all(ceil_div(job.totals.pitch / 2, TOTAL_THREADS * VECTOR_BYTES), bands,
                           grid.z);
            PIX_TRY(launch(plain ? total_bands<true> : total_bands<false>,
                           {all, TOTAL_THREADS, run.stream}, now));
        }
        const bool plain = in.is_aligned() && out.is_aligned() && in.width % S::PIXELS == 0;
        return launch(plain ? blur_by_scan<S, true> : blur_by_scan<S, false>,
                      {grid, dim3(threads), run.stream}, now, Lookups<S>(job.radius));
    }

  private:
    ScanJob job = {};
    dim3 grid;
    int halo_threads, threads = 0, bands = 0;
};

template <int CHANNELS> using NarrowScan = ScanAlgorithm<ScanShape<CHANNELS, NARROW>>;
template <int CHANNELS> using WideScan = ScanAlgorithm<ScanShape<CHANNELS, WIDE>>;

void list_scanned_blur(const Task &task, Algorithms &algorithms) {
    add_algorithm<NarrowScan>(task, algorithms);
    add_algorithm<WideScan>(task, algorithms);
}

} // namespace pix
