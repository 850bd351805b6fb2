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
    const NodeId *argument; /* within a definition, what its one name stands for */
} Parser;

static NodeId expected(Parser *parser, const char *what) {
    const int left = (int)MIN(parser->end - parser->at, 20);
    if (!parser->status && left)
        parser->status = FAIL(parser->error, LINEAL_BAD_SETTING, "expected %s at '%.*s'", what,
                              left, parser->at);
    else if (!parser->status)
        parser->status = FAIL(parser->error, LINEAL_BAD_SETTING, "expected %s at its end", what);
    parser->at = parser->end;
    return 0;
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

static NodeId close_with(Parser *parser, const char *token, NodeId sum) {
    return accept(parser, token) ? sum : expected(parser, *token == ')' ? "')'" : "'|'");
}

static bool is_name_part(char character) {
    return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

static NodeId read_formula(Parser *parser);
static NodeId read_factor(Parser *parser);

/* The longest column name that stands here, bare or in square brackets. */
static NodeId read_column(Parser *parser) {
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
    return parser->argument ? *parser->argument
                            : expression_leaf(parser->expression, NODE_FEATURE, found);
}

static NodeId read_number(Parser *parser) {
    char digits[LONGEST_NUMBER], *end;
    snprintf(digits, sizeof digits, "%.*s", (int)(parser->end - parser->at), parser->at);
    number_scan_float(digits, &end);
    *end = 0;
    double value;
    if (!number_parse_real(digits, &value) || !isfinite(value))
        return expected(parser, "a number");
    parser->at += end - digits;
    return expression_constant(parser->expression, value);
}

static bool is_word(const char *name, int length, const char *word) {
    return word && (int)strlen(word) == length && !strncmp(name, word, length);
}

static NodeId read_parameter(Parser *parser, const char *name, int length) {
    ParameterNames *known = parser->vocabulary->parameters;
    uint32_t index = 0;
    while (index < known->count && !is_word(name, length, known->at[index]))
        index++;
    if (index == MOST_NAMED_PARAMETERS || length >= PARAMETER_NAME_SIZE) {
        parser->status = FAIL(parser->error, LINEAL_BAD_SETTING,
                              "at '%.*s': it may have %d parameters, with names of %d bytes",
                              length, name, MOST_NAMED_PARAMETERS, PARAMETER_NAME_SIZE - 1);
        return expected(parser, "");
    }
    snprintf(known->at[index], PARAMETER_NAME_SIZE, "%.*s", length, name);
    known->count = MAX(known->count, index + 1);
    return expression_leaf(parser->expression, NODE_PARAMETER, index);
}

/* Functions that are written with the operators. */
static const char *const definitions[][2] = {
    {"ln", "log(a)"},           {"log10", "log(a)/log(10)"},      {"log2", "log(a)/log(2)"},
    {"tan", "sin(a)/cos(a)"},   {"sinh", "(exp(a) - exp(-a))/2"}, {"cosh", "(exp(a) + exp(-a))/2"},
    {"acos", "pi/2 - asin(a)"}, {"arccos", "pi/2 - asin(a)"},     {"arcsin", "asin(a)"},
    {"arctan", "atan(a)"}};

static NodeId read_defined(Parser *parser, const char *definition) {
    const NodeId argument = close_with(parser, ")", read_formula(parser));
    Parser inner = {parser->expression, &(Vocabulary){(const char *const[]){"a"}, 1}, definition,
                    definition + strlen(definition), .argument = &argument};
    return read_formula(&inner);
}

static NodeId read_call(Parser *parser) {
    const char *name = parser->at;
    while (parser->at < parser->end && is_name_part(*parser->at))
        parser->at++;
    const int length = (int)(parser->at - name);
    if (!length)
        return expected(parser, *name == '[' ? "a column's name in the brackets"
                                             : "a column, a number or a function");
    const bool called = accept(parser, "(");
    if (!called && is_word(name, length, "pi"))
        return expression_constant(parser->expression, M_PI);
    if (!called && is_word(name, length, "e") && (accept(parser, "^") || accept(parser, "**")))
        return expression_apply(parser->expression, LINEAL_EXP, read_factor(parser), 0);
    if (!called && parser->vocabulary->parameters)
        return read_parameter(parser, name, length);
    const int op = operator_named(name, length, parser->vocabulary->own);
    for (size_t i = 0; called && op < 0 && i < COUNT_OF(definitions); i++)
        if (is_word(name, length, definitions[i][0]))
            return read_defined(parser, definitions[i][1]);
    if (!called || op < 0 || is_condition(op) || operator_has(op, OPERATOR_LOGICAL)) {
        parser->status = FAIL(parser->error, LINEAL_BAD_SETTING,
                              called ? "there is no function called '%.*s'"
                                     : "there is no feature called '%.*s'; for a constant that is "
                                       "to be fitted, write a number to start from",
                              length, name);
        return expected(parser, "");
    }
    const NodeId a = read_formula(parser);
    const NodeId b = operator_table[op].operands == 1 ? 0
                     : accept(parser, ",")            ? read_formula(parser)
                                                      : expected(parser, "',' and an operand");
    return close_with(parser, ")", expression_apply(parser->expression, op, a, b));
}

static NodeId read_atom(Parser *parser) {
    if (accept(parser, "("))
        return close_with(parser, ")", read_formula(parser));
    if (accept(parser, "|"))
        return close_with(
            parser, "|", expression_apply(parser->expression, LINEAL_ABS, read_formula(parser), 0));
    if (parser->at == parser->end)
        return expected(parser, "a column, a number or a function");
    if (isdigit((unsigned char)*parser->at) || *parser->at == '.')
        return read_number(parser);
    const char *start = parser->at;
    const NodeId column = read_column(parser);
    return parser->at > start ? column : read_call(parser);
}

static NodeId read_factor(Parser *parser) {
    if (++parser->nesting > MOST_NESTING)
        return expected(parser, "less nesting");
    NodeId sum;
    if (accept(parser, "-")) {
        sum = expression_apply(parser->expression, LINEAL_NEG, read_factor(parser), 0);
    } else if (accept(parser, "+")) {
        sum = read_factor(parser);
    } else {
        sum = read_atom(parser);
        if (accept(parser, "^") || accept(parser, "**"))
            sum = expression_settle(parser->expression,
                                    (Node){LINEAL_POW, .operands = {sum, read_factor(parser)}});
    }
    parser->nesting--;
    return sum;
}

static NodeId read_product(Parser *parser) {
    NodeId sum = read_factor(parser);
    for (bool divides; (divides = accept(parser, "/")) || accept(parser, "*");)
        sum = expression_apply(parser->expression, divides ? LINEAL_DIV : LINEAL_MUL, sum,
                               read_factor(parser));
    return sum;
}

static NodeId read_sum(Parser *parser) {
    NodeId sum = read_product(parser);
    for (bool subtracts; (subtracts = accept(parser, "-")) || accept(parser, "+");)
        sum = expression_apply(parser->expression, subtracts ? LINEAL_SUB : LINEAL_ADD, sum,
                               read_product(parser));
    return sum;
}

/* c if a < b else d */
static NodeId read_formula(Parser *parser) {
    const NodeId value = read_sum(parser);
    if (!accept(parser, "if "))
        return value;
    Node node = {.operands = {read_sum(parser), 0, value}};
    node.op = accept(parser, "<") ? LINEAL_IF_LESS : LINEAL_IF_GREATER;
    if (node.op == LINEAL_IF_GREATER && !accept(parser, ">"))
        return expected(parser, "'<' or '>'");
    node.operands[1] = read_sum(parser);
    node.operands[3] = accept(parser, "else ") ? read_formula(parser) : expected(parser, "'else'");
    return expression_make(parser->expression, node);
}

lineal_status expression_parse(Expression *expression, const char *text, size_t length,
                               const Vocabulary *vocabulary, NodeId *root, lineal_error *error) {
    Parser parser = {expression, vocabulary, text, text + length, .error = error};
    *root = read_formula(&parser);
    if (parser.at != parser.end)
        expected(&parser, "an operator");
    return expression->full ? FAIL(error, LINEAL_BAD_SETTING, "it is too long") : parser.status;
}

size_t length_of_target(const char *text, size_t length, const char *target) {
    size_t at = strspn(text, " [");
    if (strncmp(text + at, target, strlen(target)) != 0)
        return 0;
    at += strlen(target);
    at += strspn(text + at, " ]");
    return at < length && text[at] == '=' ? at + 1 : 0;
}
