#include "bench/cli/listings.h"

#include "bench/cli/flags.h"
#include "bench/device/device.h"
#include "bench/plan/frames.h"
#include "bench/report/messages.h"

void pb_print_help(const char *name, const char *command) {
    printf("Usage: %s [FLAG]...\n"
           "Verifies each case against the reference, then times it. With no flags it runs the\n"
           "default sweep. A LIST takes commas.\n\nOperations:\n",
           name);
    PB_FOR_EACH_OPERATION(each, command) {
        printf("  %-9s %s\n", each->op->name, each->op->summary);
        if (each->radii) {
            printf("  %-9s channels %s; radii %s, and any up to %d\n", "", each->op->channels,
                   each->radii, pb_largest_radius(each->op));
        } else if (!each->probe) {
            printf("  %-9s channels %s\n", "", each->op->channels);
        }
        if (each->op->more_channels) {
            printf("  %-9s on request, channels %s\n", "", each->op->more_channels);
        }
    }
    puts("\nFlags:");
    pb_print_flags(stdout);
    puts("\nExit status: 0 success, 1 a wrong result or a failure, 2 bad usage or bad input.");
}

void pb_print_variants(const char *command) {
    PB_FOR_EACH_OPERATION(each, command) {
        const pb_variants variants = pb_all_variants(each);
        for (int i = 0; i < variants.count; i++) {
            const pb_variant *variant = variants.items[i];
            printf("%-9s %-11s %-6s %s\n", each->op->name, variant->name,
                   pb_role_name(variant->role), variant->idea ? variant->idea : "");
        }
    }
}

static void print_grid(pb_extent size, pb_extent block) {
    const pb_extent grid = {(size.x + block.x - 1) / block.x, (size.y + block.y - 1) / block.y};
    const double threads = pb_area(grid) * pb_area(block);
    printf("%-12s %-8s %-12s %10.0f %12.0f %10.0f\n", pb_label_size(size).text,
           pb_label_block(block).text, pb_label_block(grid).text, pb_area(grid), threads,
           threads - pb_area(size));
}

static pb_values grid_values(const pb_request *request, int axis) {
    static const pb_operation any;
    pb_values values = request->named[axis];
    if (pb_axes[axis].override) {
        pb_axes[axis].override(request, &any, &values);
    }
    return values.count ? values : pb_swept_values(axis, &any);
}

void pb_print_grids(const pb_request *request) {
    const pb_values sizes = grid_values(request, PB_SIZE);
    const pb_values blocks = grid_values(request, PB_BLOCK);
    if (pb_next_operation(request->command, NULL)->probe) {
        return;
    }
    printf("%-12s %-8s %-12s %10s %12s %10s\n", "size", "block", "grid", "blocks", "threads",
           "idle");
    for (int s = 0; s < sizes.count; s++) {
        for (int b = 0; b < blocks.count; b++) {
            print_grid(sizes.items[s], blocks.items[b]);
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
