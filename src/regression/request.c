/* What a user says of a formula's parameters, and whether those are what was meant. */
#include "regression/regression.h"

#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include <ctype.h>
#include <strings.h>

typedef enum { START, FIX, BOUND, SHARED, KIND_COUNT } Kind;

static const char *const flags[KIND_COUNT] = {"--start", "--fix", "--bound", "--shared"},
                         *const forms[KIND_COUNT] = {"NAME=NUMBER", "NAME=NUMBER",
                                                     "NAME=LOW:HIGH, with one end or both",
                                                     "names"};

static Phrase list_names(const ParameterNames *names) {
    Phrase list = {""};
    for (uint32_t i = 0; i < names->count; i++)
        phrase_add(&list, "%s%s", i ? ", " : "", names->at[i]);
    return list;
}

static bool read_bounds(char *text, Interval *bounds) {
    const char *least = strsep(&text, ":");
    return text && (!*least || number_parse_real(least, &bounds->least)) &&
           (!*text || number_parse_real(text, &bounds->most)) && bounds->least < bounds->most;
}

static lineal_status read_list(Formula *formula, Kind kind, const char *list, ParameterSet *named,
                               lineal_error *error) {
    char copy[SETTING_TEXT_SIZE], *rest = copy, *name, *value;
    if (snprintf(copy, sizeof copy, "%s", list ? list : "") >= (int)sizeof copy)
        return FAIL(error, LINEAL_BAD_SETTING, "%s: the list is too long", flags[kind]);
    while (next_pair(&rest, &name, &value)) {
        uint32_t i = 0;
        while (i < formula->names.count && strcmp(formula->names.at[i], name) != 0)
            i++;
        if (i == formula->names.count)
            return FAIL(error, LINEAL_BAD_SETTING,
                        "%s: the formula has no parameter '%.80s'; it has %.399s", flags[kind],
                        name, list_names(&formula->names).text);
        const Phrase item = PHRASE(value ? "%s=%s" : "%s", name, value);
        const bool valid = kind == SHARED  ? !value
                           : !value        ? false
                           : kind == BOUND ? read_bounds(value, &formula->bounds[i])
                                           : number_parse_real(value, &formula->starts[i]) &&
                                                 isfinite(formula->starts[i]);
        if (!valid)
            return FAIL(error, LINEAL_BAD_SETTING, "%s: cannot use '%.99s'; it takes %s",
                        flags[kind], item.text, forms[kind]);
        *named |= (ParameterSet)1 << i;
    }
    return LINEAL_OK;
}

/* Whether one letter added, dropped or changed, or two swapped, makes one of the other. */
static bool differ_by_a_slip(const char *a, const char *b) {
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
        a++;
        b++;
    }
    return (*a && !strcasecmp(a + 1, b)) || (*b && !strcasecmp(a, b + 1)) ||
           (*a && *b && !strcasecmp(a + 1, b + 1)) ||
           (*a && a[0] == b[1] && a[1] == b[0] && !strcasecmp(a + 2, b + 2));
}

static bool reads(Formula *formula, size_t feature) {
    Expression *expression = &formula->equation.expression;
    const NodeList order = expression_order(expression, formula->equation.outputs, 1);
    bool found = false;
    EACH_NODE (id, order)
        found |= expression->nodes[id].op == NODE_FEATURE &&
                 (feature == SIZE_MAX || expression->nodes[id].index == feature);
    return found;
}

/* Short names are all alike, and people call a column's parameters after it, as t0 after t. */
static bool seems_meant_for(Formula *formula, const char *name, const lineal_table *table,
                            size_t feature) {
    enum { LEAST_TELLING = 3 };
    const char *column = table->names[feature];
    const size_t length = strlen(name), own = strlen(column);
    if (!strcasecmp(name, column))
        return own >= LEAST_TELLING || !reads(formula, feature);
    return MIN(length, own) >= LEAST_TELLING && differ_by_a_slip(name, column) &&
           !(length > own && isdigit((unsigned char)name[own]) && reads(formula, feature));
}

static bool is_listed(const char *name, const char *list) {
    char copy[SETTING_TEXT_SIZE], *rest = copy, *item, *value;
    snprintf(copy, sizeof copy, "%s", list);
    while (next_pair(&rest, &item, &value))
        if (!strcmp(item, name))
            return true;
    return false;
}

static lineal_status check_name(Formula *formula, const char *name, const lineal_table *table,
                                const lineal_settings *settings, lineal_error *error) {
    const char *role = !strcmp(name, table->names[table->features]) ? "the target; see --target"
                       : table->weighing && !strcmp(name, table->weighing) ? "the column of weights"
                       : is_listed(name, settings->ignore)                 ? "a column of --ignore"
                                                                           : NULL;
    for (size_t feature = 0; feature < table->features; feature++) {
        if (table->info[feature].category && !strcmp(name, table->info[feature].source))
            role = "a column of text; see --by";
        if (!role && seems_meant_for(formula, name, table, feature))
            return FAIL(error, LINEAL_BAD_SETTING,
                        "--formula: there is no column '%s'; is it '%.80s'? If it is a parameter, "
                        "give it a --start",
                        name, table->names[feature]);
    }
    return role ? FAIL(error, LINEAL_BAD_SETTING, "--formula: '%s' is %s", name, role) : LINEAL_OK;
}

static lineal_status check_names(Formula *formula, ParameterSet vouched, const lineal_table *table,
                                 const lineal_settings *settings, lineal_error *error) {
    for (uint32_t i = 0; i < formula->names.count; i++)
        if (!has_parameter(vouched, i))
            TRY(check_name(formula, formula->names.at[i], table, settings, error));
    if (table->groups && reads(formula, table->group_feature))
        return FAIL(error, LINEAL_BAD_SETTING, "--formula: '%s' names the groups, and is no number",
                    table->names[table->group_feature]);
    if (formula->names.count < 2 || reads(formula, SIZE_MAX))
        return LINEAL_OK;
    Phrase columns = {""};
    for (size_t feature = 0; feature < table->features; feature++)
        phrase_add(&columns, "%s%s", feature ? ", " : "", table->names[feature]);
    return FAIL(error, LINEAL_BAD_SETTING,
                "--formula: none of %.199s is a column; there are %.399s",
                list_names(&formula->names).text, columns.text);
}

lineal_status formula_apply_request(Formula *formula, const lineal_fit_request *request,
                                    const lineal_table *table, const lineal_settings *settings,
                                    lineal_error *error) {
    const char *const lists[KIND_COUNT] = {request->start, request->fix, request->bound,
                                           request->shared};
    ParameterSet named[KIND_COUNT] = {0};
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        TRY(read_list(formula, kind, lists[kind], &named[kind], error));
    if (named[SHARED] && !table->groups)
        return FAIL(error, LINEAL_BAD_SETTING, "--shared: it needs the groups of --by");
    const ParameterSet given = named[START] | named[FIX];
    formula->started |= given;
    formula->fixed = named[FIX];
    formula->shared = named[SHARED] & ~named[FIX];
    for (uint32_t i = 0; i < formula->names.count; i++) {
        Interval *bounds = &formula->bounds[i];
        const double start = has_parameter(formula->started, i) ? formula->starts[i] : 1;
        formula->starts[i] = fmin(fmax(start, bounds->least), bounds->most);
        if (has_parameter(given, i) && formula->starts[i] != start)
            return FAIL(error, LINEAL_BAD_SETTING, "%s: %s=%g lies outside its bounds, %g to %g",
                        flags[has_parameter(formula->fixed, i) ? FIX : START], formula->names.at[i],
                        start, bounds->least, bounds->most);
        *bounds = has_parameter(formula->fixed, i) ? (Interval){start, start} : *bounds;
    }
    return request->formula ? check_names(formula, given, table, settings, error) : LINEAL_OK;
}
