/* One line of program text. */
#pragma once

#include "program/operators.h"

/* `line` holds one instruction and no comment. Bounds are left to instruction_check. */
lineal_status instruction_parse(const char *line, const Extensions *own,
                                lineal_instruction *instruction, lineal_error *error);
