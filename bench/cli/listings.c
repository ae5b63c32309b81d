/* The modes that only print for people, to standard output. */
#include "bench/cli/cli.h"

#include "bench/device/device.h"
#include "bench/plan/plan.h"
#include "bench/report/terminal.h"

static void print_operation(const pb_op *op) {
    printf("  %-9s %s\n", op->name, op->summary ? op->summary : "");
    for (int axis = PB_CHANNELS; axis < PB_BATCH && !op->probe; axis++) {
        const pb_param a = pb_axis(op, axis);
        if (axis == PB_RADIUS && op->radius.most) {
            printf("; radii %s, and any up to %d", a.swept, op->radius.most);
        } else if (axis == PB_CHANNELS) {
            printf("  %-9s channels %s", "", a.values);
        } else if (axis >= PB_CHOICES && a.name) {
            printf("; %s%s%s", a.name, axis < PB_PARAMS ? " " : "",
                   axis < PB_PARAMS ? a.values : "");
        }
    }
    fputs(op->probe ? "" : "\n", stdout);
}

void pb_print_help(const char *name, const pb_request *request) {
    printf("Usage: %s [FLAG]...\n"
           "Verifies each case against the reference, then times it. With no flags it runs the\n"
           "default sweep. A LIST takes commas.\n\nOperations:\n",
           name);
    PB_FOR_EACH_OP(op, request) {
        print_operation(op);
    }
    puts("\nFlags:");
    pb_print_flags(stdout);
    puts("\nExit status: 0 success, 1 a wrong result or a failure, 2 bad usage or bad input.");
}

void pb_print_variants(const pb_request *request) {
    PB_FOR_EACH_OP(op, request) {
        const pb_variants variants = pb_all_variants(op);
        for (int i = 0; i < variants.count; i++) {
            const pb_variant *variant = variants.items[i];
            printf("%-9s %-11s %-6s %s\n", op->name, variant->name, pb_role_name(variant->role),
                   variant->idea ? variant->idea : "");
        }
    }
}

static void print_grid(pb_extent size, pb_extent block) {
    const pb_extent grid = {(size.x + block.x - 1) / block.x, (size.y + block.y - 1) / block.y};
    const double threads = pb_area(grid) * pb_area(block);
    printf("%-12s %-8s %-12s %10.0f %12.0f %10.0f\n", pb_size_item(size), pb_block_item(block),
           pb_block_item(grid), pb_area(grid), threads, threads - pb_area(size));
}

static pb_list grid_values(const pb_request *request, int axis) {
    const pb_image file = request->input_shape;
    if (pb_is_named(request, axis)) {
        return request->named[pb_find_item(&request->axes, pb_axis(NULL, axis).name)];
    }
    return axis == PB_SIZE && request->input
               ? pb_one_item(pb_size_item((pb_extent){file.width, file.height}))
               : pb_swept_values(NULL, axis);
}

void pb_print_grids(const pb_request *request) {
    const pb_list sizes = grid_values(request, PB_SIZE);
    const pb_list blocks = grid_values(request, PB_BLOCK);
    if (pb_next_op(request, NULL)->probe) {
        return;
    }
    printf("%-12s %-8s %-12s %10s %12s %10s\n", "size", "block", "grid", "blocks", "threads",
           "idle");
    for (int s = 0; s < sizes.count; s++) {
        for (int b = 0; b < blocks.count; b++) {
            print_grid(pb_extent_of(sizes.items[s]), pb_extent_of(blocks.items[b]));
        }
    }
}

int pb_print_cards(void) {
    int count = 0;
    pb_error why;
    const pb_gpu_state state = pb_device_count(&count, &why);
    if (state != PB_GPU_PRESENT) {
        pb_say("%s", why.text);
        return state == PB_GPU_ABSENT ? PB_EXIT_OK : PB_EXIT_FAILED;
    }
    for (int index = 0; index < count; index++) {
        char name[PB_CARD_NAME_BYTES];
        const char *cause = pb_device_name(index, name);
        if (cause) {
            pb_say("cannot ask GPU %d its name: %s", index, cause);
            return PB_EXIT_FAILED;
        }
        printf("%d\t%s\n", index, name);
    }
    return PB_EXIT_OK;
}
