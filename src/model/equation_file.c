/* An equation within a model file: a line for each operation, such as "mul 2.5 f1" or "sin t1",
 * where t1 is the value of the first line. Files of versions 1 and 2 hold a program instead. */
#include "model/file.h"

#include "base/error.h"
#include "base/number.h"
#include "base/phrase.h"

enum { MOST_LINES = 4 * LINEAL_MAX_LENGTH, NODES_PER_LINE = 5 };

static const char *name_of(unsigned op, const Extensions *own) {
    return is_own(op) ? operator_name(op, own) : lineal_operator_name((int)op);
}

/* An operation's image is the number of its line. */
static Phrase operand_text(const Expression *expression, NodeId id) {
    const Node *node = &expression->nodes[id];
    return node->op == NODE_CONSTANT  ? PHRASE("%s", number_format_real(node->value).text)
           : node->op == NODE_FEATURE ? PHRASE("f%u", node->index + 1)
                                      : PHRASE("t%u", expression->images[id]);
}

int json_add_equation(json_t *object, const Equation *given, const Extensions *own) {
    Equation equation;
    if (!equation_copy(&equation, given, 0))
        return -1;
    Expression *expression = &equation.expression;
    json_t *lines = json_array(), *outputs = json_array();
    int failed = 0;
    const NodeList order = expression_order(expression, equation.outputs, equation.width);
    EACH_NODE (id, order) {
        const Node *node = &expression->nodes[id];
        if (!node_arity(node->op))
            continue;
        Phrase line = PHRASE("%s", name_of(node->op, own));
        for (int i = 0; i < node_arity(node->op); i++)
            phrase_add(&line, " %s", operand_text(expression, node->operands[i]).text);
        failed |= json_array_append_new(lines, json_string(line.text));
        expression->images[id] = json_array_size(lines);
    }
    for (uint32_t output = 0; output < equation.width; output++)
        failed |= json_array_append_new(
            outputs, json_string(operand_text(expression, equation.outputs[output]).text));
    equation_clear(&equation);
    return failed | json_object_set_new(object, "expression", lines) |
           json_object_set_new(object, "outputs", outputs);
}

/* The node of line n is kept in images[n], and `lines` have been read. */
static bool read_operand(Expression *expression, const char *word, size_t lines, size_t features,
                         NodeId *id) {
    int64_t number = 0;
    double value;
    if (word && (*word == 't' || *word == 'f') && number_parse_count(word + 1, &number) && number &&
        (size_t)number <= (*word == 't' ? lines : features))
        *id = *word == 't' ? expression->images[number]
                           : expression_leaf(expression, NODE_FEATURE, number - 1);
    else if (word && number_parse_real(word, &value) && isfinite(value))
        *id = expression_constant(expression, value);
    else
        return false;
    return true;
}

static lineal_status read_line(Expression *expression, const char *text, size_t index,
                               const lineal_model *model, size_t features, lineal_error *error) {
    Phrase line = PHRASE("%s", text ? text : "");
    char *rest = line.text;
    const char *name = strsep(&rest, " ");
    Node node = {OPERATOR_COUNT}; /* the caller's own come first */
    while (node.op-- &&
           !(name_of(node.op, &model->own) && !strcmp(name_of(node.op, &model->own), name)))
        ;
    if (node.op >= OPERATOR_COUNT || node.op == LINEAL_COPY)
        return FAIL(error, LINEAL_BAD_DATA, "line %zu: unknown operator '%.40s'", index + 1, name);
    bool valid = true;
    for (int i = 0; i < node_arity(node.op); i++)
        valid &= read_operand(expression, strsep(&rest, " "), index, features, &node.operands[i]);
    if (!valid || rest)
        return FAIL(error, LINEAL_BAD_DATA,
                    "line %zu: '%s' takes %d of numbers, features and earlier lines", index + 1,
                    name, node_arity(node.op));
    expression->images[index + 1] = expression_add(expression, node);
    return LINEAL_OK;
}

lineal_status equation_from_lines(const json_t *object, const lineal_model *model, size_t features,
                                  Equation *equation, lineal_error *error) {
    const json_t *lines = json_object_get(object, "expression"),
                 *outputs = json_object_get(object, "outputs");
    const size_t count = json_array_size(lines);
    const uint32_t width = model_width(model);
    if (!json_is_array(lines) || count > MOST_LINES || json_array_size(outputs) != width)
        return FAIL(error, LINEAL_BAD_DATA,
                    "it needs an expression of up to %d lines, and %u outputs", MOST_LINES, width);
    if (!equation_open(equation, width, NODES_PER_LINE * count + width))
        return OUT_OF_MEMORY(error);
    for (size_t index = 0; index < count; index++)
        TRY(read_line(&equation->expression, json_string_value(json_array_get(lines, index)), index,
                      model, features, error));
    for (uint32_t output = 0; output < width; output++)
        if (!read_operand(&equation->expression, json_string_value(json_array_get(outputs, output)),
                          count, features, &equation->outputs[output]))
            return FAIL(error, LINEAL_BAD_DATA, "output %u is no number, feature or line",
                        output + 1);
    return LINEAL_OK;
}

static lineal_status read_program(const json_t *lines, const lineal_model *model,
                                  lineal_instruction *code, lineal_error *error) {
    const size_t length = json_array_size(lines);
    for (size_t i = 0; i < length; i++) {
        const char *line = json_string_value(json_array_get(lines, i));
        if (instruction_parse(line ? line : "", &model->own, &code[length + i], error)) {
            error_prefix(error, "instruction %zu: ", i + 1);
            return LINEAL_BAD_DATA;
        }
    }
    return program_import(code + length, length, model->columns->features, LINEAL_MAX_REGISTERS,
                          &model->own, code, &(size_t){0}, error);
}

/* The program read each feature less its offset, and the target's was added to its output. */
static lineal_status migrate_program(const json_t *object, const lineal_model *model,
                                     Equation *equation, lineal_error *error) {
    const lineal_table *columns = model->columns;
    const json_t *lines = json_object_get(object, "program"),
                 *own = json_object_get(object, "offset");
    const size_t length = json_array_size(lines);
    if (!json_is_array(lines) || length > LINEAL_MAX_LENGTH)
        return FAIL(error, LINEAL_BAD_DATA, "it needs a program of up to %d instructions",
                    LINEAL_MAX_LENGTH);
    lineal_instruction *code = calloc(2 * length + 1, sizeof *code);
    double *offsets = calloc(columns->features, sizeof *offsets);
    lineal_status status =
        code && offsets ? read_program(lines, model, code, error) : OUT_OF_MEMORY(error);
    for (size_t feature = 0; !status && feature < columns->features; feature++)
        offsets[feature] = columns->info[feature].offset;
    if (!status &&
        !equation_of_program(equation, (Program){code, length}, model_width(model), offsets))
        status = OUT_OF_MEMORY(error);
    const double offset = own ? json_number_value(own) : columns->info[columns->features].offset;
    if (!status)
        *equation->outputs = expression_apply(&equation->expression, LINEAL_ADD, *equation->outputs,
                                              expression_constant(&equation->expression, offset));
    free(code);
    free(offsets);
    return status;
}

lineal_status equation_from_json(const json_t *object, int version, const lineal_model *model,
                                 Equation *equation, lineal_error *error) {
    equation->expression.nodes = NULL;
    const size_t constants = model->columns->groups ? model->estimates.names.count : 0;
    return version < 3 ? migrate_program(object, model, equation, error)
                       : equation_from_lines(object, model, model->columns->features + constants,
                                             equation, error);
}
