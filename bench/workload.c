#include "bench/workload.h"

#include <unistd.h>

void pb_workload_distrust(pb_workload *work) {
    work->has.device_input = false;
    work->has.device_poison = false;
}

void pb_workload_free(pb_workload *work) {
    pb_buffer *buffers[] = {&work->host.picture,
                            &work->host.in,
                            &work->host.aux,
                            &work->host.reference,
                            &work->host.result,
                            &work->host.staging,
                            &work->card.in.buffer,
                            &work->card.aux.buffer,
                            &work->card.mask.buffer,
                            &work->card.out.buffer,
                            &work->card.poison.buffer,
                            &work->card.real_in.buffer,
                            &work->card.real_aux.buffer,
                            &work->card.snapshot.buffer};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        pb_buffer_free(buffers[i]);
    }
    *work = (pb_workload){.inputs = work->inputs, .device = work->device};
}

static void turn_to(pb_workload *work, const pb_problem *problem) {
    const bool same_input = pb_same_input(&work->problem, problem);
    const bool same_problem = pb_same_problem(&work->problem, problem);
    const bool same_guards = work->problem.unguarded == problem->unguarded;
    work->has.input &= same_input;
    work->has.reference &= same_problem;
    work->has.device_input &= same_input && same_guards;
    work->has.device_poison &= same_problem && same_guards;
    work->problem = *problem;
    work->args = pb_problem_shapes(problem);
    if (problem->op->has_mask) {
        if (!same_problem) {
            pb_choose_mask(work->inputs, problem->radius, &work->mask);
        }
        work->args.mask = work->mask.weights;
    }
}

/* The weights as one row, so that they are guarded like any input. */
static pb_image mask_image(pb_workload *work) {
    const int side = work->args.mask ? 2 * work->args.radius + 1 : 0;
    pb_image image = pb_shape(PB_F32, side * side, side > 0, 1);
    image.data = work->mask.weights;
    return image;
}

static const char *reserve_device(pb_workload *work) {
    const bool guarded = !work->problem.unguarded;
    PB_TRY(pb_frame_reserve(&work->card.in, work->args.in, guarded));
    PB_TRY(pb_frame_reserve(&work->card.aux, work->args.aux, guarded));
    PB_TRY(pb_frame_reserve(&work->card.real_in, work->args.in, guarded));
    PB_TRY(pb_frame_reserve(&work->card.real_aux, work->args.aux, guarded));
    PB_TRY(pb_frame_reserve(&work->card.mask, mask_image(work), guarded));
    PB_TRY(pb_frame_reserve(&work->card.out, work->args.out, true));
    PB_TRY(pb_frame_reserve(&work->card.snapshot, work->args.out, true));
    return pb_frame_reserve(&work->card.poison, work->args.out, true);
}

static const char *place(pb_image *image, pb_buffer *buffer) {
    PB_TRY(pb_buffer_reserve(buffer, PB_HOST, pb_image_bytes(*image), false));
    image->data = buffer->memory;
    image->pitch = pb_row_bytes(*image);
    return NULL;
}

/* malloc grants more than there is, and the process is killed when it comes to use it. */
static bool fits_in_host(const pb_workload *work, bool with_result) {
    const pb_problem *problem = &work->problem;
    const pb_cost cost = pb_problem_cost(problem);
    const double picture = problem->op->derive ? pb_area(problem->size) * problem->channels : 0;
    return picture + (double)(cost.held + (with_result ? cost.written : 0)) <
           (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

static const char *reserve_host(pb_workload *work) {
    PB_TRY(place(&work->args.in, &work->host.in));
    PB_TRY(place(&work->args.aux, &work->host.aux));
    return place(&work->args.out, &work->host.reference);
}

static const char *make_input(pb_workload *work) {
    const pb_problem *problem = &work->problem;
    if (!problem->op->derive) {
        pb_draw_picture(work->inputs, problem, work->args.in);
        return NULL;
    }
    pb_image picture = pb_shape(PB_U8, problem->size.x, problem->size.y, problem->channels);
    if (!problem->op->ignores_pixels) {
        PB_TRY(place(&picture, &work->host.picture));
        pb_draw_picture(work->inputs, problem, picture);
    }
    return problem->op->derive(picture, &work->args) ? NULL : PB_OUT_OF_MEMORY;
}

static const char *compute(pb_workload *work) {
    if (!work->has.input) {
        PB_TRY(make_input(work));
        work->has.input = true;
    }
    if (!work->has.reference) {
        pb_range_push("reference");
        work->has.reference = work->problem.op->reference(&work->args);
        pb_range_pop();
    }
    return work->has.reference ? NULL : PB_OUT_OF_MEMORY;
}

static const char *sum_inputs(const pb_frame *in, const pb_frame *aux, uint64_t *sum) {
    uint64_t other = 0;
    PB_TRY(pb_frame_checksum(in, sum));
    PB_TRY(pb_frame_checksum(aux, &other));
    *sum += other;
    return NULL;
}

static const char *upload(pb_workload *work) {
    pb_buffer *staging = &work->host.staging;
    if (!work->has.device_input) {
        PB_TRY(pb_frame_upload(&work->card.real_in, work->args.in, PB_INPUT_GUARD, staging));
        PB_TRY(pb_frame_upload(&work->card.real_aux, work->args.aux, PB_INPUT_GUARD, staging));
        PB_TRY(sum_inputs(&work->card.real_in, &work->card.real_aux, &work->card.input_sum));
        work->has.device_input = true;
    }
    if (!work->has.device_poison) {
        PB_TRY(pb_frame_upload(&work->card.mask, mask_image(work), PB_INPUT_GUARD, staging));
        PB_TRY(pb_frame_checksum(&work->card.mask, &work->card.mask_sum));
        PB_TRY(pb_frame_upload_poison(&work->card.poison, work->args.out, staging));
        work->has.device_poison = true;
    }
    return NULL;
}

/* All memory is reserved before any is filled, so a problem that is too large fails at once. */
static const char *load(pb_workload *work, bool on_device) {
    if (!work->has.input && !fits_in_host(work, !on_device)) {
        return PB_OUT_OF_MEMORY;
    }
    PB_TRY(on_device ? reserve_device(work) : NULL);
    PB_TRY(reserve_host(work));
    PB_TRY(compute(work));
    return on_device ? upload(work) : NULL;
}

const char *pb_workload_load(pb_workload *work, const pb_problem *problem, bool on_device) {
    turn_to(work, problem);
    const char *cause = load(work, on_device);
    if (cause) {
        pb_workload_free(work);
    }
    return cause;
}

bool pb_workload_has_decoy(const pb_workload *work) {
    return pb_image_bytes(work->args.in) > 0 && !work->problem.op->starts_on_host;
}

const char *pb_workload_show_decoy(pb_workload *work) {
    if (!pb_workload_has_decoy(work)) {
        return pb_frame_copy(&work->card.in, &work->card.real_in);
    }
    PB_TRY(pb_frame_decoy(&work->card.in));
    return pb_frame_decoy(&work->card.aux);
}

const char *pb_workload_show_input(pb_workload *work) {
    PB_TRY(pb_frame_copy(&work->card.out, &work->card.poison));
    PB_TRY(pb_frame_copy(&work->card.aux, &work->card.real_aux));
    return pb_frame_copy(&work->card.in, &work->card.real_in);
}

pb_handover pb_workload_handover(const pb_workload *work) {
    return (pb_handover){.before = {pb_frame_to_frame(&work->card.out, &work->card.poison),
                                    pb_frame_to_frame(&work->card.aux, &work->card.real_aux),
                                    pb_frame_to_frame(&work->card.in, &work->card.real_in)},
                         .after = pb_frame_to_frame(&work->card.snapshot, &work->card.out)};
}

const char *pb_workload_is_intact(const pb_workload *work, bool *intact) {
    uint64_t input_sum = 0;
    uint64_t mask_sum = 0;
    PB_TRY(sum_inputs(&work->card.in, &work->card.aux, &input_sum));
    PB_TRY(pb_frame_checksum(&work->card.mask, &mask_sum));
    *intact = input_sum == work->card.input_sum && mask_sum == work->card.mask_sum;
    return NULL;
}

static const char *compute_on_decoy(pb_workload *work, pb_args *args) {
    if (!pb_image_alloc(&args->in) || !pb_image_alloc(&args->aux)) {
        return PB_OUT_OF_MEMORY;
    }
    PB_TRY(pb_workload_spare(work, &args->out));
    PB_TRY(pb_workload_show_decoy(work));
    PB_TRY(pb_frame_download(&work->card.in, args->in, &work->host.staging));
    PB_TRY(pb_frame_download(&work->card.aux, args->aux, &work->host.staging));
    return work->problem.op->reference(args) ? NULL : PB_OUT_OF_MEMORY;
}

const char *pb_workload_decoy_reference(pb_workload *work, pb_image *expected) {
    pb_args args = pb_problem_shapes(&work->problem);
    args.mask = work->args.mask;
    const char *cause = compute_on_decoy(work, &args);
    pb_image_free(&args.in);
    pb_image_free(&args.aux);
    *expected = args.out;
    return cause;
}

const char *pb_workload_spare(pb_workload *work, pb_image *image) {
    *image = work->args.out;
    return place(image, &work->host.result);
}

const char *pb_workload_result(pb_workload *work, const pb_variant *variant, pb_image *result) {
    PB_TRY(pb_workload_spare(work, result));
    return variant->role == PB_CPU
               ? NULL
               : pb_frame_download(&work->card.snapshot, *result, &work->host.staging);
}
