/* Cases in words. */
#include "bench/plan/case.h"

#include "bench/plan/request.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

pb_label pb_label_choices(const pb_problem *problem) {
    pb_label label = {""};
    for (int axis = PB_CHOICES; axis < PB_AXES; axis++) {
        const size_t used = strlen(label.text);
        if (pb_is_chosen(axis, problem)) {
            snprintf(label.text + used, sizeof label.text - used, ", %s %.48s",
                     pb_axis(problem->op, axis).name, pb_problem_value(axis, problem));
        }
    }
    if (problem->op->stages) {
        snprintf(label.text, sizeof label.text, ", chain %.128s", pb_chain_item(problem->op));
    }
    return label;
}

pb_label pb_label_definition(const pb_problem *problem) {
    const pb_label choices = pb_label_choices(problem);
    pb_label label;
    snprintf(label.text, sizeof label.text, "%.116s%s%.128s",
             problem->op->summary ? problem->op->summary : problem->op->name,
             *choices.text ? "; but here" : "", choices.text);
    return label;
}

pb_label pb_label_problem(const pb_problem *problem) {
    char radius[32] = "";
    if (problem->op->radius.most) {
        snprintf(radius, sizeof radius, ", radius %d", problem->radius);
    }
    pb_label label;
    snprintf(label.text, sizeof label.text, "%.24s, %d channel%s%s%.128s",
             pb_size_item(problem->size), problem->channels, problem->channels == 1 ? "" : "s",
             radius, pb_label_choices(problem).text);
    return label;
}

pb_label pb_label_case(const pb_case *item) {
    pb_label label;
    snprintf(label.text, sizeof label.text, "%.24s %.48s%s%.12s, %.160s", item->problem.op->name,
             item->variant->name, item->block.x ? " " : "",
             item->block.x ? pb_block_item(item->block) : "",
             pb_label_problem(&item->problem).text);
    return label;
}

pb_label pb_label_deviation(const pb_variant *variant) {
    const pb_deviation *differs = &variant->differs;
    char within[48] = "";
    if (differs->min_psnr > 0) {
        snprintf(within, sizeof within, "; approximate, to %g dB", differs->min_psnr);
    } else if (differs->tolerance > 0) {
        snprintf(within, sizeof within, "; may be off by %g", differs->tolerance);
    }
    char ours[128] = {0};
    snprintf(ours, sizeof ours, "%s%s%s", differs->border ? "; has another border rule" : "",
             differs->unclamped ? "; does not clamp" : "", within);
    pb_label label;
    snprintf(label.text, sizeof label.text, "%s",
             differs->note && *differs->note ? differs->note : ours + strlen("; "));
    return label;
}

/* ncu's filters give a meaning to most punctuation, so -0.5 becomes m0p5. */
pb_label pb_label_range(const pb_case *item) {
    const pb_problem *problem = &item->problem;
    const bool drawn = problem->pattern != PB_PATTERN_noise && problem->pattern != PB_FROM_FILE;
    char words[2 * sizeof(pb_label)];
    snprintf(words, sizeof words, "%.48s %.64s %.24s r%d %dx%d c%d%s %.24s%s", problem->op->name,
             item->variant->name, pb_block_item(item->block), problem->radius, problem->size.x,
             problem->size.y, problem->channels, pb_label_choices(problem).text,
             drawn ? pb_problem_value(PB_PATTERN, problem) : "", item->warm ? " warm" : "");
    pb_label label = {""};
    size_t used = 0;
    for (const char *at = words; *at && used + 1 < sizeof label.text; at++) {
        const int letter = *at == '.' ? 'p' : *at == '-' ? 'm' : tolower((unsigned char)*at);
        if (isalnum(letter) || *at == '_') {
            label.text[used++] = (char)letter;
        } else if (at[1] && !strchr(" ,", at[1])) {
            label.text[used++] = '_';
        }
    }
    return label;
}

const char *pb_role_name(pb_role role) {
    static const char *const names[] = {
        [PB_USER] = "user", [PB_LADDER] = "ladder", [PB_TUNED] = "tuned",  [PB_PEER] = "peer",
        [PB_CPU] = "cpu",   [PB_PROBE] = "probe",   [PB_FRAMES] = "frames"};
    return names[role];
}
