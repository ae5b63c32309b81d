/* The table that ends a run of streams. */
#include "bench/report/terminal.h"

#include "bench/plan/case.h"

static void print_stream(FILE *to, const pb_result *result) {
    const pb_timing *timing = &result->timing;
    fprintf(to, "  %-11s", result->item.variant->name);
    if (result->status != PB_OK) {
        fprintf(to, " %s: %s\n", pb_status_name(result->status), result->reason);
        return;
    }
    fprintf(to, " %9.0f %10.1f %11.1f %9.1f", 1e6 / timing->stats.median, timing->stats.median,
            timing->latency_us, timing->latency_p99_us);
    if (timing->joules > 0) {
        fprintf(to, " %6.0f %11.2f", timing->watts, 1e3 * timing->joules);
    } else {
        fprintf(to, " %6s %11s", "-", "-");
    }
    if (result->floor.us > 0) {
        fprintf(to, " %8.1f%% %s", 100 * result->floor.us / timing->stats.median,
                result->floor.kind);
    }
    fputs(pb_contended(result) ? " !\n" : "\n", to);
}

void pb_print_frames(FILE *to, const pb_inputs *inputs, const pb_result *results, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const pb_problem *problem = &results[i].item.problem;
        if (i == 0 || !pb_same_problem(&results[i - 1].item.problem, problem)) {
            fprintf(to, "\nframes, %s, %s\n  %-11s %9s %10s %11s %9s %6s %11s %9s\n",
                    pb_label_problem(problem).text, pb_image_name(inputs, problem), "variant",
                    "frames/s", "median us", "latency us", "99th", "watts", "mJ a frame",
                    "of floor");
        }
        print_stream(to, &results[i]);
    }
}

void pb_print_energy(FILE *to, const pb_result *results, size_t count) {
    bool first = true;
    for (const pb_result *result = results; result < results + count; result++) {
        if (result->timing.joules > 0) {
            if (first) {
                fprintf(to, "Energy of the whole card:\n  %6s %11s\n", "watts", "mJ a frame");
            }
            first = false;
            fprintf(to, "  %6.0f %11.2f  %s\n", result->timing.watts, 1e3 * result->timing.joules,
                    pb_label_case(&result->item).text);
        }
    }
}
