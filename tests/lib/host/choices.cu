// Prints what plans would choose on a card that need not be there. tests/lib/test_choices.py reads
// it. Usage: choices NAME LIMITS CODE MULTIPROCESSORS THREADS, where LIMITS is as PIX_CARD's.
#include "kernels/lib/plan/select.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_choices(pix_desc desc, const char *op, const pix::Card &card) {
    static const std::vector<float> mask((size_t)63 * 63, 0.5F);
    desc.weights = desc.op == PIX_CONV ? mask.data() : nullptr;
    pix::Task task = {{}, card};
    for (int last = -1; pix_define(&desc, &task) == nullptr; desc.radius++) {
        last = desc.radius > last ? pix_last_radius(&desc) : last;
        const pix::Selection selection = pix::select_for(task);
        const auto print = [&](const char *rows, const pix::Algorithm &algorithm) {
            printf("%s\t%d\t%d\t%s\t%s\t%d\t%zu\t%d\t%d\t%s\n", op, desc.channels, desc.radius,
                   rows, algorithm.name.c_str(), algorithm.block.threads,
                   algorithm.block.shared_bytes, algorithm.block.most_threads, last,
                   selection.remark.c_str());
        };
        for (const auto &algorithm : selection.aligned) {
            print("aligned", *algorithm);
        }
        if (selection.unaligned) {
            print("unaligned", *selection.unaligned);
        }
    }
}

int main(int argc, char **argv) {
    if (argc != 6) {
        return 2;
    }
    const auto number = [argv](int index) { return (int)strtol(argv[index], nullptr, 10); };
    pix::Card card = {999,     number(3), strcmp(argv[3], "90a") == 0, true, number(4), number(5),
                      1 << 30, 6 << 20};
    const pix::Status limited = pix::limit_card(&card, argv[2]);
    if (limited.code != PIX_OK) {
        fputs(limited.message, stderr);
        return 2;
    }
    card.is_geforce = strstr(argv[1], "GeForce") != nullptr;
    card.has_tensor_cores = pix::has_tensor_cores(card.capability, argv[1]);
    for (int op = PIX_BLUR; op <= PIX_HSV2RGB; op++) {
        for (const int channels : {1, 3, 4}) {
            print_choices({sizeof(pix_desc), (pix_op)op, 3840, 2160, channels},
                          pix_name_of((pix_op)op, "op", op), card);
        }
    }
    // The other formats, as operations of their own.
    for (const pix_type type : {PIX_U8, PIX_U16, PIX_F16, PIX_BF16, PIX_F32}) {
        for (const int channels : {1, 3, 4}) {
            pix_desc desc = {sizeof desc, PIX_GAUSS, 3840, 2160, channels, 1, type};
            desc.per_image = 1;
            print_choices(desc, pix_name_of(PIX_GAUSS, "type", type), card);
            for (const int side : {1, 224, 7680}) {
                desc = {sizeof desc, PIX_RESIZE, 3840, 2160, channels, 1, type};
                desc.out_width = desc.out_height = side;
                desc.out_type = PIX_F32;
                const auto name =
                    "resize of type " + std::to_string(type) + " to " + std::to_string(side);
                print_choices(desc, name.c_str(), card);
            }
        }
    }
    return 0;
}
