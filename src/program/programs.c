/* The memory of a list of programs. */
#include "program/instruction.h"

#include <stdlib.h>

lineal_programs *programs_new(size_t count, size_t instructions) {
    lineal_programs *programs = calloc(1, sizeof *programs);
    if (programs &&
        (programs->instructions = calloc(instructions + 1, sizeof *programs->instructions)) &&
        (programs->offsets = calloc(count + 1, sizeof *programs->offsets)))
        return programs;
    lineal_programs_destroy(programs);
    return NULL;
}

void lineal_programs_destroy(lineal_programs *programs) {
    if (!programs)
        return;
    free(programs->instructions);
    free(programs->offsets);
    free(programs);
}
