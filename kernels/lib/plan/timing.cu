// Choosing by the clock, for PIX_PLAN_MEASURE. Runs are timed with L2 cold, as most real ones are.
#include "scratch.h"
#include "select.h"

#include <math.h>

namespace pix {

constexpr size_t RUNS = 5;
constexpr float FAR_BEHIND = 1.5F;  // times the best so far: one such run settles it
constexpr float CLEAR_LEAD = 0.99F; // of the best so far, which the estimate is at first
constexpr int SWEEP_THREADS = 256;

// Fills L2 with clean lines of a buffer that holds zeros. A memset would leave dirty ones, for the
// timed run to write back.
static __global__ void sweep_cache(uint4 *zeros) {
    uint4 *mine = zeros + (size_t)blockIdx.x * SWEEP_THREADS + threadIdx.x;
    if (__ldcg(mine).x != 0) {
        *mine = {};
    }
}

class Stopwatch {
  public:
    Stopwatch() = default;
    Stopwatch(const Stopwatch &) = delete;
    Stopwatch &operator=(const Stopwatch &) = delete;

    ~Stopwatch() {
        for (void *memory :
             {(void *)in.data, (void *)uv.data, (void *)out.data, (void *)zeros, (void *)boxes}) {
            (void)Status(cudaFree(memory));
        }
        for (cudaEvent_t event : {start, stop}) {
            (void)(event != nullptr ? Status(cudaEventDestroy(event)) : Status());
        }
        (void)(stream != nullptr ? Status(cudaStreamDestroy(stream)) : Status());
    }

    cudaStream_t stream =
        nullptr; // of its own, since a green context has no stream for each thread

    Status prepare(const Task &task) {
        PIX_TRY(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        sweep_blocks = ceil_div(2 * task.card.l2_bytes, SWEEP_THREADS * VECTOR_BYTES);
        const size_t bytes = (size_t)sweep_blocks * SWEEP_THREADS * VECTOR_BYTES;
        PIX_TRY(cudaMalloc(&zeros, bytes));
        PIX_TRY(cudaMemsetAsync(zeros, 0, bytes, stream));
        each = task.per_image != 0 ? zeros : nullptr;
        PIX_TRY(task.boxes > 0 ? make_boxes(task) : Status());
        PIX_TRY(make_image(pix_input_of(&task), &in));
        PIX_TRY(task.order == PIX_NV12 ? make_image(pix_uv_of(&task), &uv) : Status());
        PIX_TRY(make_image(pix_output_of(&task), &out));
        PIX_TRY(cudaEventCreate(&start));
        return cudaEventCreate(&stop);
    }

    // The sweep also keeps the card busy while the run is queued.
    Status time(const Algorithm &algorithm, Run run, float *ms) const {
        run.each = each;
        run.uv = uv;
        PIX_TRY(launch(sweep_cache, {dim3(sweep_blocks), SWEEP_THREADS, stream}, zeros));
        PIX_TRY(cudaEventRecord(start, stream));
        PIX_TRY(algorithm.enqueue(in, out, run));
        PIX_TRY(cudaEventRecord(stop, stream));
        PIX_TRY(cudaEventSynchronize(stop));
        return cudaEventElapsedTime(ms, start, stop);
    }

  private:
    Status make_image(const pix_format &shape, Image *image) const {
        constexpr int ORDINARY = 0x3e; // as a byte, and two or four of them as a float
        const int row_bytes = (int)pix_row_bytes(&shape);
        const int pitch = round_up(row_bytes, TEXTURE_ALIGN);
        *image = {nullptr,  (size_t)pitch * shape.height, pitch, shape.width, shape.height,
                  row_bytes};
        PIX_TRY(cudaMalloc(&image->data, image->stride * shape.images));
        return cudaMemsetAsync(image->data, ORDINARY, image->stride * shape.images, stream);
    }

    // A third of an image each way, from each image in turn.
    Status make_boxes(const Task &task) {
        std::vector<int> fields;
        for (int i = 0; i < task.boxes; i++) {
            fields.insert(fields.end(), {i % task.batch, 0, 0, task.width / 3, task.height / 3});
        }
        PIX_TRY(cudaMalloc(&boxes, sizeof(int) * fields.size()));
        each = boxes;
        return cudaMemcpyAsync(boxes, fields.data(), sizeof(int) * fields.size(),
                               cudaMemcpyHostToDevice, stream);
    }

    Image in = {}, uv = {}, out = {};
    const void *each = nullptr;
    int *boxes = nullptr;
    uint4 *zeros = nullptr;
    int sweep_blocks = 0;
    cudaEvent_t start = nullptr, stop = nullptr;
};

Status time_algorithms(const Task &task, Context &context, size_t *fastest) {
    const Algorithms algorithms = select_for(task).aligned;
    Stopwatch stopwatch;
    float best = INFINITY;
    *fastest = 0;
    PIX_TRY(stopwatch.prepare(task));
    for (size_t i = 0; i < algorithms.size(); i++) {
        Algorithm &algorithm = *algorithms[i];
        const auto tables = Resources::make(context, Resources::READ);
        Scratch scratch;
        PIX_TRY(algorithm.prepare(task, *tables));
        PIX_TRY(scratch.prepare(context, algorithm.scratch_bytes, PIX_SCRATCH_PER_RUN));
        const Queue queue = {stopwatch.stream};
        std::vector<float> times;
        const auto sample = [&](uint8_t *memory) -> Status {
            float first = 0; // it fetches the code
            PIX_TRY(stopwatch.time(algorithm, {queue, memory}, &first));
            do {
                PIX_TRY(stopwatch.time(algorithm, {queue, memory}, &times.emplace_back()));
            } while (times.size() < RUNS && times[0] < FAR_BEHIND * best);
            return {};
        };
        PIX_TRY(tables->use(queue, [&] { return scratch.use(queue, nullptr, sample); }));
        std::sort(times.begin(), times.end());
        if (times[times.size() / 2] < CLEAR_LEAD * best) {
            best = times[times.size() / 2];
            *fastest = i;
        }
    }
    return {};
}

} // namespace pix
