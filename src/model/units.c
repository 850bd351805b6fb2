/* The units of a table's columns, and those that follow for a model's constants. */
#include "model/units.h"

#include "base/error.h"
#include "base/text.h"

static lineal_status read_pairs(ColumnUnits *units, const lineal_table *table, const char *text,
                                bool *named, lineal_error *error) {
    char copy[SETTING_TEXT_SIZE], *rest = copy, *name, *value;
    snprintf(copy, sizeof copy, "%s", text);
    while (next_pair(&rest, &name, &value)) {
        size_t column = 0;
        if (!value)
            return FAIL(error, LINEAL_BAD_SETTING,
                        "--units: cannot use '%s'; it takes COLUMN=UNIT, with commas between",
                        name);
        TRY(table_find_column(table, "--units", name, &column, error));
        if (named[column])
            return FAIL(error, LINEAL_BAD_SETTING, "--units: '%s' is named twice", name);
        named[column] = true;
        TRY_WITHIN(unit_parse(&units->system, value, &units->columns[column], error), error,
                   "--units %s=%s: ", name, value);
    }
    return LINEAL_OK;
}

lineal_status column_units_read(ColumnUnits *units, const lineal_table *table, const char *text,
                                lineal_error *error) {
    *units = (ColumnUnits){0};
    if (!*text)
        return LINEAL_OK;
    bool *named = calloc(table->features + 1, sizeof *named);
    units->columns = calloc(table->features + 1, sizeof *units->columns);
    const lineal_status status = named && units->columns
                                     ? read_pairs(units, table, text, named, error)
                                     : OUT_OF_MEMORY(error);
    for (size_t column = 0; !status && column <= table->features; column++)
        if (!named[column] && table->info[column].least < table->info[column].most)
            phrase_add(&units->unnamed, "%s%s", *units->unnamed.text ? ", " : "",
                       table->names[column]);
    free(named);
    return status;
}

static bool infer_units(const ColumnUnits *units, const Estimates *estimates, uint32_t features,
                        Phrase *names) {
    const uint32_t nodes = estimates->formula.expression.count;
    Equation equation;
    Unit found[MOST_NAMED_PARAMETERS] = {0};
    Measure *measures = calloc(2 * (size_t)nodes + 1, sizeof *measures);
    const bool made = equation_copy(&equation, &estimates->formula, nodes) && measures;
    if (made) {
        Expression *expression = &equation.expression;
        expression_rewrite(expression, equation.outputs, 1, feature_to_parameter, &features);
        const UnitCheck check = {&units->system, units->columns,    expression->nodes,
                                 measures,       estimates->values, found};
        const bool agree = units_agree(&check, expression_order(expression, equation.outputs, 1),
                                       &units->columns[features]);
        for (uint32_t i = 0; agree && i < estimates->names.count; i++)
            names[i] = unit_format(&units->system, &found[i]);
    }
    equation_clear(&equation);
    free(measures);
    return made;
}

lineal_status model_parameter_units(const lineal_model *model, const char *text, Phrase *names,
                                    lineal_error *error) {
    const Estimates *estimates = &model->estimates;
    ColumnUnits units;
    memset(names, 0, estimates->names.count * sizeof *names);
    lineal_status status = column_units_read(&units, model->columns, text, error);
    Unit *const columns = units.columns;
    if (!status && columns && estimates->groups &&
        !infer_units(&units, estimates, model->columns->features, names))
        status = OUT_OF_MEMORY(error);
    free(columns);
    return status;
}
