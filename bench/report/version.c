/* Rebuilt with every commit, so it holds nothing else. */
#include "bench/report/rows.h"

const char pb_commit[] = PB_COMMIT;
const char pb_build[] = PB_BUILD;
