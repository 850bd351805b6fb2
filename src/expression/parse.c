/* Reading a formula that a user wrote, by recursive descent. */
#include "expression/expression.h"

#include "base/error.h"
#include "base/number.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NESTING = 64, LONGEST_NUMBER = 64 };

typedef struct {
    Expression *expression;
    const Vocabulary *vocabulary;
    const char *at, *end;
    int nesting;
    lineal_status status;
    lineal_error *error;
} Parser;

static ItemId expected(Parser *parser, const char *what) {
    const int left = (int)MIN(parser->end - parser->at, 20);
    if (!parser->status && left)
        parser->status = FAIL(parser->error, LINEAL_BAD_SETTING, "expected %s at '%.*s'", what,
                              left, parser->at);
    else if (!parser->status)
        parser->status = FAIL(parser->error, LINEAL_BAD_SETTING, "expected %s at its end", what);
    parser->at = parser->end;
    return sum_of_constant(parser->expression, 0);
}

static bool accept(Parser *parser, const char *token) {
    while (parser->at < parser->end && isspace((unsigned char)*parser->at))
        parser->at++;
    const size_t length = strlen(token);
    if ((size_t)(parser->end - parser->at) < length || strncmp(parser->at, token, length) != 0)
        return false;
    parser->at += length;
    return true;
}

static ItemId close_with(Parser *parser, const char *token, ItemId sum) {
    return accept(parser, token) ? sum : expected(parser, *token == ')' ? "')'" : "'|'");
}

static bool is_name_part(char character) {
    return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

static ItemId read_sum(Parser *parser);

/* The longest column name that stands here, bare or in square brackets. */
static ItemId read_column(Parser *parser) {
    const Vocabulary *vocabulary = parser->vocabulary;
    const bool bracketed = *parser->at == '[';
    const char *start = parser->at + bracketed;
    size_t found = 0, longest = 0;
    for (size_t feature = 0; feature < vocabulary->count; feature++) {
        const size_t length = strlen(vocabulary->names[feature]);
        if (length <= longest || length > (size_t)(parser->end - start) ||
            strncmp(start, vocabulary->names[feature], length) != 0)
            continue;
        const char after = start + length < parser->end ? start[length] : ' ';
        if (bracketed ? after == ']' : !is_name_part(after) && after != '(') {
            found = feature;
            longest = length;
        }
    }
    if (!longest)
        return 0;
    parser->at = start + longest + bracketed;
    Expression *expression = parser->expression;
    return sum_apply(expression, LINEAL_ADD, sum_of_feature(expression, found),
                     sum_of_constant(expression, vocabulary->offsets[found]));
}

static ItemId read_number(Parser *parser) {
    char digits[LONGEST_NUMBER], *end;
    snprintf(digits, sizeof digits, "%.*s", (int)(parser->end - parser->at), parser->at);
    number_scan_float(digits, &end);
    *end = 0;
    double value;
    if (!number_parse_real(digits, &value) || !isfinite(value))
        return expected(parser, "a number");
    parser->at += end - digits;
    return sum_of_constant(parser->expression, value);
}

static ItemId read_call(Parser *parser) {
    const char *name = parser->at;
    while (parser->at < parser->end && is_name_part(*parser->at))
        parser->at++;
    const int length = (int)(parser->at - name);
    if (!length)
        return expected(parser, "a column, a number or a function");
    const bool called = accept(parser, "(");
    if (!called && length == 2 && !strncmp(name, "pi", 2))
        return sum_of_constant(parser->expression, M_PI);
    const int op = length == 2 && !strncmp(name, "ln", 2)
                       ? LINEAL_LOG
                       : operator_named(name, length, parser->vocabulary->own);
    if (!called || op < 0 || is_condition(op) || operator_has(op, OPERATOR_LOGICAL)) {
        parser->status = FAIL(parser->error, LINEAL_BAD_SETTING,
                              called ? "there is no function called '%.*s'"
                                     : "there is no feature called '%.*s'; for a constant that is "
                                       "to be fitted, write a number to start from",
                              length, name);
        return expected(parser, "");
    }
    const ItemId a = read_sum(parser);
    const ItemId b = operator_table[op].operands == 1 ? 0
                     : accept(parser, ",")            ? read_sum(parser)
                                                      : expected(parser, "',' and an operand");
    return close_with(parser, ")", sum_apply(parser->expression, op, a, b));
}

static ItemId read_atom(Parser *parser) {
    if (accept(parser, "("))
        return close_with(parser, ")", read_sum(parser));
    if (accept(parser, "|"))
        return close_with(parser, "|",
                          sum_apply(parser->expression, LINEAL_ABS, read_sum(parser), 0));
    if (parser->at == parser->end)
        return expected(parser, "a column, a number or a function");
    if (isdigit((unsigned char)*parser->at) || *parser->at == '.')
        return read_number(parser);
    const ItemId column = read_column(parser);
    return column ? column : read_call(parser);
}

/* Unlike pow, an odd exponent keeps the sign. */
static ItemId raise_to(Expression *expression, ItemId base, ItemId exponent) {
    const ItemId first = expression->items[exponent].child;
    if (expression->items[first].child)
        return sum_apply(expression, LINEAL_POW, base, exponent);
    return sum_power(expression, base, first ? expression->items[first].number : 0);
}

static ItemId read_factor(Parser *parser) {
    if (++parser->nesting > MOST_NESTING)
        return expected(parser, "less nesting");
    ItemId sum;
    if (accept(parser, "-")) {
        sum = sum_times(parser->expression, read_factor(parser), -1);
    } else if (accept(parser, "+")) {
        sum = read_factor(parser);
    } else {
        sum = read_atom(parser);
        if (accept(parser, "^") || accept(parser, "**"))
            sum = raise_to(parser->expression, sum, read_factor(parser));
    }
    parser->nesting--;
    return sum;
}

static ItemId read_product(Parser *parser) {
    ItemId sum = read_factor(parser);
    for (bool divides; (divides = accept(parser, "/")) || accept(parser, "*");)
        sum = sum_apply(parser->expression, divides ? LINEAL_DIV : LINEAL_MUL, sum,
                        read_factor(parser));
    return sum;
}

static ItemId read_sum(Parser *parser) {
    ItemId sum = read_product(parser);
    for (bool subtracts; (subtracts = accept(parser, "-")) || accept(parser, "+");)
        sum = sum_apply(parser->expression, subtracts ? LINEAL_SUB : LINEAL_ADD, sum,
                        read_product(parser));
    return sum;
}

lineal_status expression_parse(Expression *expression, const char *text, size_t length,
                               const Vocabulary *vocabulary, lineal_error *error) {
    Parser parser = {expression, vocabulary, text, text + length, .error = error};
    expression->root = read_sum(&parser);
    if (parser.at != parser.end)
        expected(&parser, "an operator");
    return expression->full ? FAIL(error, LINEAL_BAD_SETTING, "it is too long") : parser.status;
}
