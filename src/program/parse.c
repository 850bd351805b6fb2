/* One line of program text:
 *
 *   if A < B        r[N] = A + B        r[N] = name(A)        r[N] = name(A, B)
 *   if (A > B)      r[N] = A            r[N] = -A
 */
#include "program/instruction.h"

#include "base/error.h"
#include "base/number.h"
#include <ctype.h>
#include <stdlib.h>

typedef struct {
    const char *at;
    lineal_instruction *instruction;
    lineal_error *error;
    const Extensions *own;
} Parser;

static char peek(Parser *parser) {
    parser->at += strspn(parser->at, " \t");
    return *parser->at;
}

static bool accept(Parser *parser, char symbol) {
    bool found = peek(parser) == symbol;
    parser->at += found;
    return found;
}

/* Like every step of the parser, returns whether parsing can go on. */
static bool expected(Parser *parser, const char *what) {
    if (peek(parser))
        error_describe(parser->error, LINEAL_BAD_DATA, "expected %s at '%.40s'", what, parser->at);
    else
        error_describe(parser->error, LINEAL_BAD_DATA, "expected %s, but the line ends", what);
    return false;
}

static bool expect(Parser *parser, char symbol) {
    return accept(parser, symbol) || expected(parser, (char[]){'\'', symbol, '\'', 0});
}

static bool parse_index(Parser *parser, uint32_t limit, uint32_t *index) {
    char *end;
    unsigned long long number = strtoull(parser->at, &end, 10);
    if (!isdigit((unsigned char)peek(parser)) || !number || number > limit)
        return expected(parser, limit == LINEAL_MAX_REGISTERS ? "a register number from 1 to 256"
                                                              : "a feature number from 1");
    parser->at = end;
    *index = (uint32_t)number - 1;
    return true;
}

static bool parse_register(Parser *parser, uint32_t *index) {
    return expect(parser, '[') && parse_index(parser, LINEAL_MAX_REGISTERS, index) &&
           expect(parser, ']');
}

static bool parse_operand(Parser *parser, int which) {
    lineal_operand *operand = &parser->instruction->operands[which];
    uint8_t *kind = &parser->instruction->kinds[which];
    if (accept(parser, 'r')) {
        *kind = LINEAL_REGISTER;
        return parse_register(parser, &operand->index);
    }
    if (accept(parser, 'f')) {
        *kind = LINEAL_FEATURE;
        return parse_index(parser, UINT32_MAX, &operand->index);
    }
    char *end;
    *kind = LINEAL_CONSTANT;
    operand->constant = number_scan_float(parser->at, &end);
    if (end == parser->at)
        return expected(parser, "a register such as r[1], a feature such as f1, or a number");
    parser->at = end;
    return true;
}

static bool accept_symbol(Parser *parser, bool condition) {
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
        if (is_condition(op) == condition && operator_table[op].symbol &&
            accept(parser, operator_table[op].symbol)) {
            parser->instruction->op = op;
            return true;
        }
    return false;
}

static bool parse_condition(Parser *parser) {
    bool bracketed = accept(parser, '(');
    return parse_operand(parser, 0) &&
           (accept_symbol(parser, true) || expected(parser, "'<' or '>'")) &&
           parse_operand(parser, 1) && (!bracketed || expect(parser, ')'));
}

static bool parse_call(Parser *parser, size_t name_length) {
    int named = operator_named(parser->at, name_length, parser->own);
    if (named < 0 || is_condition(named)) {
        char names[256];
        operators_format(operators_with(OPERATOR_ASSIGNS) & ~(1U << LINEAL_COPY), names,
                         sizeof names);
        error_describe(parser->error, LINEAL_BAD_DATA, "unknown function '%.*s'; there are %s",
                       (int)name_length, parser->at, names);
        return false;
    }
    parser->instruction->op = named;
    parser->at += name_length;
    return expect(parser, '(') && parse_operand(parser, 0) &&
           (operator_table[parser->instruction->op].operands == 1 ||
            (expect(parser, ',') && parse_operand(parser, 1))) &&
           expect(parser, ')');
}

static bool parse_expression(Parser *parser) {
    peek(parser);
    size_t word = 0;
    while (isalnum((unsigned char)parser->at[word]))
        word++;
    if (word && parser->at[word + strspn(parser->at + word, " \t")] == '(')
        return parse_call(parser, word);
    if (parser->at[0] == '-' && (parser->at[1] == 'r' || parser->at[1] == 'f')) {
        parser->at++;
        parser->instruction->op = LINEAL_NEG;
        return parse_operand(parser, 0);
    }
    parser->instruction->op = LINEAL_COPY;
    return parse_operand(parser, 0) && (!accept_symbol(parser, false) || parse_operand(parser, 1));
}

static bool parse_statement(Parser *parser) {
    if (peek(parser) == 'i' && parser->at[1] == 'f') {
        parser->at += 2;
        return parse_condition(parser);
    }
    uint32_t destination = 0;
    if (!accept(parser, 'r'))
        return expected(parser, "'r[N] = ...' or 'if'");
    if (!parse_register(parser, &destination))
        return false;
    parser->instruction->destination = destination;
    return expect(parser, '=') && parse_expression(parser);
}

lineal_status instruction_parse(const char *line, const Extensions *own,
                                lineal_instruction *instruction, lineal_error *error) {
    *instruction = (lineal_instruction){.kinds = {LINEAL_CONSTANT, LINEAL_CONSTANT}};
    Parser parser = {line, instruction, error, own};
    if (!parse_statement(&parser))
        return LINEAL_BAD_DATA;
    accept(&parser, ';');
    if (peek(&parser) && !expected(&parser, "the end of the line (one operation a line)"))
        return LINEAL_BAD_DATA;
    return LINEAL_OK;
}
