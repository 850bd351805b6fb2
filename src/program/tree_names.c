/* Trees as text, and what their names stand for. */
#include "program/tree.h"

#include "base/common.h"
#include "base/error.h"
#include "base/number.h"
#include <ctype.h>
#include <stdlib.h>

/* As Python, NumPy and DEAP's examples call them. */
static const char *const synonyms[][2] = {
    {"subtract", "sub"},     {"multiply", "mul"},  {"negative", "neg"},    {"absolute", "abs"},
    {"protectedDiv", "div"}, {"and_", "and"},      {"or_", "or"},          {"not_", "not"},
    {"logical_and", "and"},  {"logical_or", "or"}, {"logical_xor", "xor"}, {"logical_not", "not"},
    {"True", "1"},           {"False", "0"}};

/* Before an operator's name, it means the built-in one, whatever else has that name. */
static const char operator_prefix[] = "lineal_";

/* Each is followed by a feature's number, which the first counts from 1 and the others from 0. */
static const char *const feature_prefixes[] = {"f", "ARG", "IN", "X"};

static bool is_word(const char *name, size_t length, const char *word) {
    return !strncmp(name, word, length) && !word[length];
}

static bool name_feature(const char *name, size_t length, lineal_node *node) {
    for (size_t i = 0; i < COUNT_OF(feature_prefixes); i++) {
        const size_t start = strlen(feature_prefixes[i]);
        char *end;
        if (strncmp(name, feature_prefixes[i], start) != 0 || !isdigit((unsigned char)name[start]))
            continue;
        const unsigned long long index = strtoull(name + start, &end, 10) - !i;
        *node = (lineal_node){LINEAL_NODE_FEATURE, {(uint32_t)index}};
        return end == name + length && index < UINT32_MAX;
    }
    return false;
}

/* The caller's own come first, then the composites, then the built-in operators. -1 for none. */
static int function_named(const char *name, size_t length, const Extensions *own) {
    const size_t start = strlen(operator_prefix);
    if (length > start && !strncmp(name, operator_prefix, start))
        return operator_named(name + start, length - start, NULL);
    const int op = operator_named(name, length, own);
    for (int i = 0; (op < 0 || !is_own(op)) && i < COMPOSITE_COUNT; i++)
        if (is_word(name, length, composites[i].name))
            return FIRST_COMPOSITE + i;
    return op;
}

static bool name_node(const char *name, size_t length, const Extensions *own, lineal_node *node) {
    if (name_feature(name, length, node))
        return true;
    char *end = NULL;
    *node = (lineal_node){
        LINEAL_NODE_CONSTANT,
        {.constant = isalpha((unsigned char)*name) ? 0 : number_scan_float(name, &end)}};
    if (end)
        return length && end == name + length;
    *node = (lineal_node){LINEAL_NODE_FUNCTION, {(uint32_t)function_named(name, length, own)}};
    if (function_arity(node->value.index))
        return true;
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        if (is_word(name, length, synonyms[i][0]))
            return name_node(synonyms[i][1], strlen(synonyms[i][1]), NULL, node);
    return false;
}

lineal_status node_named(const char *name, size_t length, const Extensions *own, lineal_node *node,
                         lineal_error *error) {
    return name_node(name, length, own, node)
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_DATA,
                      "'%.*s' is no function, feature or number that Lineal knows",
                      (int)MIN(length, 60), name);
}

/* `lacking` has, for each open bracket, the operands that are still to come. */
typedef struct {
    const char *at;
    lineal_node *next;
    uint8_t *lacking;
    const Extensions *own;
} Reader;

static bool accept(Reader *reader, char symbol) {
    reader->at += strspn(reader->at, " \t\r");
    const bool found = *reader->at == symbol;
    reader->at += found && symbol;
    return found;
}

static lineal_status expect(Reader *reader, char symbol, lineal_error *error) {
    return accept(reader, symbol) ? LINEAL_OK
                                  : FAIL(error, LINEAL_BAD_DATA, "expected '%c' at '%.*s'", symbol,
                                         (int)MIN(strcspn(reader->at, "\n"), 40), reader->at);
}

static lineal_status read_tree(Reader *reader, lineal_error *error) {
    size_t depth = 0;
    do {
        reader->at += strspn(reader->at, " \t");
        const size_t length = strcspn(reader->at, "(), \t\r\n");
        lineal_node node;
        TRY(node_named(reader->at, length, reader->own, &node, error));
        *reader->next++ = node;
        reader->at += length;
        if (node.kind == LINEAL_NODE_FUNCTION) {
            reader->lacking[depth++] = function_arity(node.value.index);
            TRY(expect(reader, '(', error));
            continue;
        }
        for (; depth && !--reader->lacking[depth - 1]; depth--)
            TRY(expect(reader, ')', error));
        if (depth)
            TRY(expect(reader, ',', error));
    } while (depth);
    return LINEAL_OK;
}

static lineal_status read_line(Reader *reader, lineal_error *error) {
    do
        TRY(read_tree(reader, error));
    while (accept(reader, ','));
    *reader->next++ = (lineal_node){LINEAL_NODE_END};
    return accept(reader, 0) || accept(reader, '\n')
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_DATA, "expected the end at '%.*s'",
                      (int)MIN(strcspn(reader->at, "\n"), 40), reader->at);
}

lineal_status trees_parse(const char *text, const Extensions *own, lineal_node *nodes,
                          size_t *count, lineal_error *error) {
    Reader reader = {text, nodes, malloc(strlen(text) + 1), own};
    lineal_status status = reader.lacking ? LINEAL_OK : OUT_OF_MEMORY(error);
    for (size_t line = 1; !status && *reader.at; line++)
        if ((status = read_line(&reader, error)))
            error_prefix(error, "program %zu: ", line);
    free(reader.lacking);
    *count = status ? 0 : (size_t)(reader.next - nodes);
    return status;
}
