#include "bench/plan/request.h"

#include <string.h>

static const pb_op *op_at(const pb_request *request, int index) {
    int chain = 0;
    while (pb_op_at(chain) && !pb_op_at(chain)->probe) {
        chain++;
    }
    return index == chain ? &request->chain.op : pb_op_at(index - (index > chain));
}

const pb_op *pb_next_op(const pb_request *request, const pb_op *last) {
    const pb_op *op = NULL;
    for (int index = 0; (op = op_at(request, index)); index++) {
        if (!last && (!request->command || strcmp(pb_command(op), request->command) == 0)) {
            break;
        }
        last = op == last ? NULL : last;
    }
    return op;
}

pb_list pb_selected(const pb_selection *selection, int axis) {
    return selection->values[axis].count ? selection->values[axis]
                                         : pb_swept_values(selection->op, axis);
}
