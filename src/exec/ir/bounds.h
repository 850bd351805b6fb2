/* Choosing the kernels of operators/shortcuts.h, from bounds on a program's values. */
#pragma once

#include "exec/ir/plan.h"

/* Writes the kind of step for each instruction. Returns false instead, if the job has too few
 * functions or rows to repay that. Padding rows may then get other values than the operator's. */
bool choose_shortcuts(const Batch *batch, const Job *job, uint8_t *kinds);
