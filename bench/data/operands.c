#include "bench/data/operands.h"

#include "bench/data/input.h"
#include "bench/plan/case.h"
#include "ref/noise.h"

void pb_operands_distrust(pb_operands *operands) {
    operands->has.device_input = false;
    operands->has.device_poison = false;
}

void pb_operands_free(pb_operands *operands) {
    pb_buffer *buffers[] = {&operands->host.image,
                            &operands->host.in,
                            &operands->host.aux,
                            &operands->host.other_in,
                            &operands->host.other_aux,
                            &operands->host.reference,
                            &operands->host.result,
                            &operands->host.staging,
                            &operands->card.in.buffer,
                            &operands->card.aux.buffer,
                            &operands->card.mask.buffer,
                            &operands->card.out.buffer,
                            &operands->card.poison.buffer,
                            &operands->card.real_in.buffer,
                            &operands->card.real_aux.buffer,
                            &operands->card.snapshot.buffer};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++) {
        pb_buffer_free(buffers[i]);
    }
    *operands = (pb_operands){.inputs = operands->inputs, .device = operands->device};
}

static const char *turn_to(pb_operands *operands, const pb_problem *problem) {
    const bool same_input =
        pb_same_input(&operands->problem, problem) &&
        (problem->pattern != PB_PATTERN_noise ||
         pb_noise_cell(operands->problem.radius) == pb_noise_cell(problem->radius));
    const bool same_guards = operands->problem.unguarded == problem->unguarded &&
                             operands->problem.layout == problem->layout;
    operands->problem.layout = problem->layout; /* The host's images have none. */
    const bool same_problem = pb_same_problem(&operands->problem, problem);
    operands->has.input &= same_input;
    operands->has.reference &= same_problem;
    operands->has.device_input &= same_input && same_guards;
    operands->has.device_poison &= same_problem && same_guards;
    operands->problem = *problem;
    PB_TRY(pb_problem_args(problem, &operands->args));
    if (problem->op->mask) {
        if (!same_problem) {
            pb_choose_mask(operands->inputs, problem, &operands->mask);
        }
        operands->args.mask = operands->mask.weights;
    }
    return NULL;
}

/* The weights as one row, so that they are guarded like any input. */
static pb_image mask_image(pb_operands *operands) {
    const int side = operands->args.mask ? 2 * operands->args.radius + 1 : 0;
    pb_image image = pb_shape(PB_F32, side * side, side > 0, 1);
    image.data = operands->mask.weights;
    return image;
}

static const char *reserve_device(pb_operands *operands) {
    const bool guarded = !operands->problem.unguarded;
    const pb_layout layout = operands->problem.layout;
    PB_TRY(pb_device_image_reserve(&operands->card.in, operands->args.in, layout, guarded));
    PB_TRY(pb_device_image_reserve(&operands->card.aux, operands->args.aux, layout, guarded));
    PB_TRY(pb_device_image_reserve(&operands->card.real_in, operands->args.in, layout, guarded));
    PB_TRY(pb_device_image_reserve(&operands->card.real_aux, operands->args.aux, layout, guarded));
    PB_TRY(
        pb_device_image_reserve(&operands->card.mask, mask_image(operands), PB_PITCHED, guarded));
    PB_TRY(pb_device_image_reserve(&operands->card.out, operands->args.out, layout, true));
    PB_TRY(pb_device_image_reserve(&operands->card.snapshot, operands->args.out, layout, true));
    return pb_device_image_reserve(&operands->card.poison, operands->args.out, layout, true);
}

static const char *place(pb_image *image, pb_buffer *buffer) {
    PB_TRY(pb_buffer_reserve(buffer, PB_HOST, pb_image_bytes(*image), false));
    image->data = buffer->memory;
    image->pitch = pb_row_bytes(*image);
    return NULL;
}

/* The image that the problem starts from, as it is drawn. A file's keeps its depth. */
static pb_image as_drawn(const pb_problem *problem) {
    pb_image image = pb_problem_image(problem);
    image.type = problem->pattern == PB_FROM_FILE && !problem->op->derive ? image.type : PB_U8;
    image.order = PB_HWC;
    return pb_packed(image);
}

static bool is_drawn_in_place(const pb_problem *problem) {
    return !problem->op->derive && problem->type == PB_U8 && problem->order == PB_HWC;
}

static bool fits_in_host(const pb_operands *operands, bool with_result) {
    const pb_problem *problem = &operands->problem;
    const pb_cost cost = pb_problem_cost(problem);
    const double image = is_drawn_in_place(problem) ? 0 : (double)pb_image_bytes(as_drawn(problem));
    return (double)problem->size.y * problem->batch *
                   (problem->order == PB_CHW ? problem->channels : 1) <
               INT32_MAX / 2.0 &&
           pb_host_holds(image + (double)(cost.footprint + (with_result ? cost.written : 0)));
}

static const char *reserve_host(pb_operands *operands) {
    PB_TRY(place(&operands->args.in, &operands->host.in));
    PB_TRY(place(&operands->args.aux, &operands->host.aux));
    return place(&operands->args.out, &operands->host.reference);
}

static const char *make_input(pb_operands *operands, const pb_problem *problem,
                              const pb_args *args) {
    pb_image image = is_drawn_in_place(problem) ? args->in : as_drawn(problem);
    if (!problem->op->probe) {
        PB_TRY(image.data ? NULL : place(&image, &operands->host.image));
        pb_draw_image(operands->inputs, problem, image);
    }
    if (problem->op->derive) {
        problem->op->derive(image, args);
    } else if (!is_drawn_in_place(problem)) {
        pb_convert(image, args->in);
        if (args->noise) {
            pb_jitter_levels(args->in);
        }
    }
    return NULL;
}

static const char *compute(pb_operands *operands) {
    const char *cause = NULL;
    if (!operands->has.input) {
        PB_TRY(make_input(operands, &operands->problem, &operands->args));
        operands->has.input = true;
    }
    if (!operands->has.reference) {
        pb_range_push("reference");
        cause = pb_compute(&operands->args);
        operands->has.reference = !cause;
        pb_range_pop();
    }
    return cause;
}

static const char *sum_inputs(const pb_device_image *in, const pb_device_image *aux,
                              uint64_t *sum) {
    uint64_t other = 0;
    PB_TRY(pb_device_image_checksum(in, sum));
    PB_TRY(pb_device_image_checksum(aux, &other));
    *sum += other;
    return NULL;
}

static const char *upload(pb_operands *operands) {
    pb_buffer *staging = &operands->host.staging;
    if (!operands->has.device_input) {
        PB_TRY(pb_device_image_upload(&operands->card.real_in, operands->args.in, PB_INPUT_GUARD,
                                      staging));
        PB_TRY(pb_device_image_upload(&operands->card.real_aux, operands->args.aux, PB_INPUT_GUARD,
                                      staging));
        PB_TRY(sum_inputs(&operands->card.real_in, &operands->card.real_aux,
                          &operands->card.input_sum));
        operands->has.device_input = true;
    }
    if (!operands->has.device_poison) {
        PB_TRY(pb_device_image_upload(&operands->card.mask, mask_image(operands), PB_INPUT_GUARD,
                                      staging));
        PB_TRY(pb_device_image_checksum(&operands->card.mask, &operands->card.mask_sum));
        PB_TRY(pb_device_image_upload_poison(&operands->card.poison, operands->args.out, staging));
        operands->has.device_poison = true;
    }
    return NULL;
}

/* All memory is reserved before any is filled, so a problem that is too large fails at once. */
static const char *load(pb_operands *operands, bool on_device) {
    if (!operands->has.input && !fits_in_host(operands, !on_device)) {
        return PB_OUT_OF_MEMORY;
    }
    PB_TRY(on_device ? reserve_device(operands) : NULL);
    PB_TRY(reserve_host(operands));
    PB_TRY(compute(operands));
    return on_device ? upload(operands) : NULL;
}

const char *pb_operands_load(pb_operands *operands, const pb_problem *problem, bool on_device) {
    const char *cause = turn_to(operands, problem);
    cause = cause ? cause : load(operands, on_device);
    if (cause) {
        pb_operands_free(operands);
    }
    return cause;
}

bool pb_operands_has_decoy(const pb_operands *operands) {
    return pb_image_bytes(operands->args.in) > 0 && !operands->problem.op->starts_on_host;
}

const char *pb_operands_show_decoy(pb_operands *operands) {
    if (!pb_operands_has_decoy(operands)) {
        return pb_device_image_copy(&operands->card.in, &operands->card.real_in);
    }
    PB_TRY(pb_device_image_decoy(&operands->card.in));
    return pb_device_image_decoy(&operands->card.aux);
}

const char *pb_operands_show_input(pb_operands *operands) {
    PB_TRY(pb_device_image_copy(&operands->card.out, &operands->card.poison));
    PB_TRY(pb_device_image_copy(&operands->card.aux, &operands->card.real_aux));
    return pb_device_image_copy(&operands->card.in, &operands->card.real_in);
}

pb_handover pb_operands_handover(const pb_operands *operands) {
    return (pb_handover){
        .before = {pb_device_image_copier(&operands->card.out, &operands->card.poison),
                   pb_device_image_copier(&operands->card.aux, &operands->card.real_aux),
                   pb_device_image_copier(&operands->card.in, &operands->card.real_in)},
        .after = pb_device_image_copier(&operands->card.snapshot, &operands->card.out)};
}

const char *pb_operands_is_intact(const pb_operands *operands, bool *intact) {
    uint64_t input_sum = 0;
    uint64_t mask_sum = 0;
    PB_TRY(sum_inputs(&operands->card.in, &operands->card.aux, &input_sum));
    PB_TRY(pb_device_image_checksum(&operands->card.mask, &mask_sum));
    *intact = input_sum == operands->card.input_sum && mask_sum == operands->card.mask_sum;
    return NULL;
}

/* Host memory for the same problem on another input. */
static const char *place_other(pb_operands *operands, pb_args *args) {
    *args = operands->args;
    PB_TRY(place(&args->in, &operands->host.other_in));
    PB_TRY(place(&args->aux, &operands->host.other_aux));
    return pb_operands_spare(operands, &args->out);
}

const char *pb_operands_decoy_reference(pb_operands *operands, pb_args *args) {
    PB_TRY(place_other(operands, args));
    PB_TRY(pb_operands_show_decoy(operands));
    PB_TRY(pb_device_image_download(&operands->card.in, args->in, &operands->host.staging));
    PB_TRY(pb_device_image_download(&operands->card.aux, args->aux, &operands->host.staging));
    args->noise = false;
    return pb_compute(args);
}

const char *pb_operands_show_new_noise(pb_operands *operands, pb_args *args) {
    static unsigned seeds;
    pb_problem problem = operands->problem;
    problem.pattern = PB_PATTERN_noise;
    problem.seed = ++seeds;
    PB_TRY(place_other(operands, args));
    args->noise = true;
    PB_TRY(make_input(operands, &problem, args));
    PB_TRY(pb_compute(args));
    pb_buffer *staging = &operands->host.staging;
    PB_TRY(pb_device_image_upload(&operands->card.in, args->in, PB_INPUT_GUARD, staging));
    PB_TRY(pb_device_image_upload(&operands->card.aux, args->aux, PB_INPUT_GUARD, staging));
    return pb_device_image_upload_poison(&operands->card.out, args->out, staging);
}

const char *pb_operands_spare(pb_operands *operands, pb_image *image) {
    *image = operands->args.out;
    return place(image, &operands->host.result);
}

const char *pb_operands_result(pb_operands *operands, const pb_variant *variant, pb_image *result) {
    PB_TRY(pb_operands_spare(operands, result));
    return variant->role == PB_CPU ? NULL
                                   : pb_device_image_download(&operands->card.snapshot, *result,
                                                              &operands->host.staging);
}
