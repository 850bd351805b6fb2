/* Programs and trees as text, under a caller's settings. A file of programs has one instruction a
 * line, and a blank line between programs. */
#include "base/common.h"
#include "base/error.h"
#include "base/input.h"
#include "program/tree.h"
#include "settings/settings.h"
#include <stdlib.h>

typedef struct {
    lineal_programs *programs;
    size_t features, registers;
    const Extensions *own;
    size_t instruction_count;
    bool inside_program;
} Reader;

static lineal_status read_line(Reader *reader, char *line, lineal_error *error) {
    lineal_programs *programs = reader->programs;
    line += strspn(line, " \t");
    if (!*line)
        reader->inside_program = false;
    line[strcspn(line, "#")] = 0;
    if (!*line)
        return LINEAL_OK;

    lineal_instruction *instruction = &programs->instructions[reader->instruction_count];
    TRY(instruction_parse(line, reader->own, instruction, error));
    TRY(instruction_check(instruction, reader->features, reader->registers, reader->own, error));
    programs->count += !reader->inside_program;
    reader->inside_program = true;
    programs->offsets[programs->count] = ++reader->instruction_count;
    if (reader->instruction_count - programs->offsets[programs->count - 1] > LINEAL_MAX_LENGTH)
        return FAIL(error, LINEAL_BAD_DATA, "a program may have at most %d instructions",
                    LINEAL_MAX_LENGTH);
    return LINEAL_OK;
}

static lineal_status read_lines(Reader *reader, char *text, const char *name, lineal_error *error) {
    for (size_t number = 1; *text; number++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != 0) + (end[0] == '\r' && end[1] == '\n');
        *end = 0;
        TRY_WITHIN(read_line(reader, text, error), error, "%s:%zu: ", name, number);
        text = next;
    }
    if (!reader->programs->count)
        return FAIL(error, LINEAL_BAD_DATA, "%s: there is no program in it", name);
    return LINEAL_OK;
}

static lineal_status parse_named(const char *text, const char *name, size_t features,
                                 const lineal_settings *settings, lineal_programs **result,
                                 lineal_error *error) {
    size_t most_lines = 1;
    for (const char *at = text; *at; at++)
        most_lines += *at == '\n' || *at == '\r';

    char *lines = strdup(skip_byte_order_mark(text));
    lineal_programs *programs = programs_new(most_lines, most_lines);
    Reader reader = {programs, features,
                     settings && settings->registers != AUTO ? (size_t)settings->registers
                                                             : LINEAL_MAX_REGISTERS,
                     settings ? &settings->own : NULL};
    lineal_status status =
        lines && programs ? read_lines(&reader, lines, name, error) : OUT_OF_MEMORY(error);
    free(lines);
    if (status)
        lineal_programs_destroy(programs);
    *result = status ? NULL : programs;
    return status;
}

lineal_status lineal_programs_parse(const char *text, size_t features,
                                    const lineal_settings *settings, lineal_programs **programs,
                                    lineal_error *error) {
    if (programs)
        *programs = NULL;
    REQUIRE(text, error);
    REQUIRE(programs, error);
    return parse_named(text, "program text", features, settings, programs, error);
}

lineal_status lineal_programs_read(const char *path, size_t features,
                                   const lineal_settings *settings, lineal_programs **programs,
                                   lineal_error *error) {
    if (programs)
        *programs = NULL;
    REQUIRE(path, error);
    REQUIRE(programs, error);
    char *text;
    TRY(input_read_text(path, &text, error));
    const lineal_status status =
        parse_named(text, input_name(path), features, settings, programs, error);
    free(text);
    return status;
}

lineal_status lineal_node_named(const char *name, const lineal_settings *settings,
                                lineal_node *node, size_t *arity, lineal_error *error) {
    REQUIRE(name, error);
    REQUIRE(node, error);
    TRY(node_named(name, strlen(name), settings ? &settings->own : NULL, node, error));
    if (arity)
        *arity = node->kind == LINEAL_NODE_FUNCTION ? function_arity(node->value.index) : 0;
    return LINEAL_OK;
}

lineal_status lineal_trees_parse(const char *text, const lineal_settings *settings,
                                 lineal_node *nodes, size_t *count, lineal_error *error) {
    REQUIRE(text, error);
    REQUIRE(nodes, error);
    REQUIRE(count, error);
    return trees_parse(text, settings ? &settings->own : NULL, nodes, count, error);
}

int lineal_instruction_format(const lineal_instruction *instruction,
                              const lineal_settings *settings, char *text, size_t size) {
    if (!instruction || (!text && size))
        return -1;
    return instruction_format(instruction, settings ? &settings->own : NULL, text, size);
}
