/* A program as a row of terms. */
#include "fit/terms.h"

static bool ends_block(uint32_t width, const lineal_instruction *instruction) {
    return (instruction->destination < width) & !is_condition(instruction->op);
}

void terms_split(Terms *terms, uint32_t width, Program program) {
    memset(terms->blocks, 0, width * sizeof *terms->blocks);
    terms->count = terms->length = 0;
    for (uint32_t start = 0, end = 1; end <= program.length; end++) {
        if (!ends_block(width, &program.code[end - 1]))
            continue;
        uint32_t term = program.code[end - 1].destination;
        if (end - start <= LONGEST_TERM && !terms->blocks[term].length) {
            terms->blocks[term] = (Program){program.code + start, end - start};
            terms->present[terms->count++] = term;
            terms->length += end - start;
        }
        start = end;
    }
}

uint32_t terms_size(uint32_t width, Program program) {
    uint32_t size = 0, settled = 0;
    for (const lineal_instruction *at = program.code; at < program.code + program.length; at++) {
        bool ends = ends_block(width, at);
        size += (at->op != LINEAL_COPY) + 2 * ends;
        settled = ends ? size : settled;
    }
    return settled;
}
