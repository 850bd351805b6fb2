/* Units to and from text. A unit is read as a formula whose parameters are its symbols. */
#include "expression/units.h"

#include "base/error.h"
#include <ctype.h>

enum { LONGEST_UNIT = 64, UNIT_NODES = 16 * LONGEST_UNIT };

typedef struct {
    const char *names;             /* with a space before and after each */
    int8_t powers[DIMENSIONS - 1]; /* of m, kg, s, A, K, mol and cd */
    double scale;
} KnownUnit;

/* From the SI brochure and NIST's Special Publication 811. A temperature counts by its degrees. */
/* clang-format off */
static const KnownUnit prefixed_units[] = {
    {" m ", {1}, 1}, {" g ", {0, 1}, 1e-3}, {" s ", {0, 0, 1}, 1}, {" A ", {0, 0, 0, 1}, 1},
    {" K ", {0, 0, 0, 0, 1}, 1}, {" mol ", {0, 0, 0, 0, 0, 1}, 1}, {" cd lm ", {[6] = 1}, 1},
    {" rad sr ", {0}, 1}, {" Hz Bq ", {0, 0, -1}, 1}, {" N ", {1, 1, -2}, 1},
    {" Pa ", {-1, 1, -2}, 1}, {" J ", {2, 1, -2}, 1}, {" W ", {2, 1, -3}, 1},
    {" C ", {0, 0, 1, 1}, 1}, {" V ", {2, 1, -3, -1}, 1}, {" F ", {-2, -1, 4, 2}, 1},
    {" ohm Ohm \u03a9 \u2126 ", {2, 1, -3, -2}, 1}, {" S ", {-2, -1, 3, 2}, 1},
    {" Wb ", {2, 1, -2, -1}, 1}, {" T ", {0, 1, -2, -1}, 1}, {" H ", {2, 1, -2, -2}, 1},
    {" lx ", {-2, [6] = 1}, 1}, {" Gy Sv ", {2, 0, -2}, 1}, {" kat ", {0, 0, -1, 0, 0, 1}, 1},
    {" L l ", {3}, 1e-3}, {" M ", {-3, 0, 0, 0, 0, 1}, 1e3}, {" bar ", {-1, 1, -2}, 1e5},
    {" eV ", {2, 1, -2}, 1.602176634e-19}, {" cal ", {2, 1, -2}, 4.184}, {" Wh ", {2, 1, -2}, 3600},
    {" Ah ", {0, 0, 1, 1}, 3600}, {" Da ", {0, 1}, 1.66053907e-27}, {" pc ", {1}, 3.08567758e16},
    {" yr ", {0, 0, 1}, 31557600}};

static const KnownUnit plain_units[] = {
    {" sec second ", {0, 0, 1}, 1}, {" min minute ", {0, 0, 1}, 60}, {" h hr hour ", {0, 0, 1}, 3600},
    {" d day ", {0, 0, 1}, 86400}, {" year ", {0, 0, 1}, 31557600}, {" rpm ", {0, 0, -1}, 1.0 / 60},
    {" metre meter ", {1}, 1}, {" in inch ", {1}, 0.0254}, {" ft ", {1}, 0.3048},
    {" mi ", {1}, 1609.344}, {" au AU ", {1}, 1.495978707e11}, {" ly ", {1}, 9.4607304726e15},
    {" angstrom \u00c5 \u212b ", {1}, 1e-10}, {" ha ", {2}, 1e4}, {" t ", {0, 1}, 1e3},
    {" lb ", {0, 1}, 0.45359237}, {" lbf ", {1, 1, -2}, 4.448221615}, {" mph ", {1, 0, -1}, 0.44704},
    {" atm ", {-1, 1, -2}, 101325}, {" psi ", {-1, 1, -2}, 6894.757},
    {" Torr mmHg ", {-1, 1, -2}, 133.3224}, {" erg ", {2, 1, -2}, 1e-7},
    {" degC \u00b0C ", {0, 0, 0, 0, 1}, 1}, {" degF \u00b0F ", {0, 0, 0, 0, 1}, 5.0 / 9},
    {" deg degree \u00b0 ", {0}, M_PI / 180}, {" percent ", {0}, 0.01}, {" ppm ", {0}, 1e-6}};

static const struct {
    const char *text;
    int power;
} prefixes[] = {{"", 0}, {"E", 18}, {"P", 15}, {"T", 12}, {"G", 9}, {"M", 6}, {"k", 3}, {"h", 2},
                {"da", 1}, {"d", -1}, {"c", -2}, {"m", -3}, {"u", -6}, {"\u00b5", -6},
                {"\u03bc", -6}, {"n", -9}, {"p", -12}, {"f", -15}, {"a", -18}};
/* clang-format on */

static bool look_up(const KnownUnit *units, size_t count, const char *name, int power,
                    float *dimensions) {
    for (const KnownUnit *unit = units; unit < units + count; unit++) {
        if (!strstr(unit->names, PHRASE(" %s ", name).text))
            continue;
        for (size_t i = 0; i < DIMENSIONS - 1; i++)
            dimensions[i] = unit->powers[i];
        dimensions[DIMENSIONS - 1] = (float)(log10(unit->scale) + power);
        return true;
    }
    return false;
}

static lineal_status find_symbol(UnitSystem *system, const char *name, uint32_t *symbol,
                                 lineal_error *error) {
    for (*symbol = 0; *symbol < system->count; ++*symbol)
        if (!strcmp(system->symbols[*symbol], name))
            return LINEAL_OK;
    if (system->count == MOST_UNIT_SYMBOLS)
        return FAIL(error, LINEAL_BAD_SETTING, "at most %d different units", MOST_UNIT_SYMBOLS);
    float *dimensions = system->dimensions[*symbol];
    bool known = look_up(plain_units, COUNT_OF(plain_units), name, 0, dimensions);
    for (size_t i = 0; !known && i < COUNT_OF(prefixes); i++)
        known = !strncmp(name, prefixes[i].text, strlen(prefixes[i].text)) &&
                look_up(prefixed_units, COUNT_OF(prefixed_units), name + strlen(prefixes[i].text),
                        prefixes[i].power, dimensions);
    if (!known)
        return FAIL(
            error, LINEAL_BAD_SETTING,
            "there is no unit '%s'; write symbols of the SI, as in kg*m/s^2, or 1 for a pure "
            "number",
            name);
    snprintf(system->symbols[system->count++], UNIT_SYMBOL_SIZE, "%.*s", UNIT_SYMBOL_SIZE - 1,
             name);
    return LINEAL_OK;
}

static bool is_letter(char character) {
    return isalpha((unsigned char)character) || character & 0x80;
}

/* People also write N m, N.m, m2, s-1 and %, and the raised signs of a keyboard. */
static Phrase as_formula(const char *text) {
    static const char *const signs[][2] = {{"\u00b2", "^2"},        {"\u00b3", "^3"},
                                           {"\u00b7", "*"},         {"\u22c5", "*"},
                                           {"%", "percent"},        {"\u207b\u00b9", "^-1"},
                                           {"\u207b\u00b2", "^-2"}, {"\u207b\u00b3", "^-3"}};
    Phrase formula = {""};
    for (char last = '('; *text; last = formula.text[strlen(formula.text) - 1]) {
        size_t sign = 0;
        while (sign < COUNT_OF(signs) && strncmp(text, signs[sign][0], strlen(signs[sign][0])) != 0)
            sign++;
        const bool joins = (*text == ' ' || *text == '.') && is_letter(text[1]) &&
                           !strchr("(*/ ", last),
                   raises = is_letter(last) && (isdigit((unsigned char)*text) || *text == '-');
        if (sign < COUNT_OF(signs))
            phrase_add(&formula, "%s", signs[sign][1]);
        else
            phrase_add(&formula, "%s%c", raises ? "^" : "", joins ? '*' : *text);
        text += sign < COUNT_OF(signs) ? strlen(signs[sign][0]) : 1;
    }
    return formula;
}

/* Adds `power` times the node's unit. False if it is no product of powers. */
static bool collect(const Node *nodes, NodeId id, double power, const uint32_t *symbols,
                    Unit *unit) {
    const Node *node = &nodes[id];
    if (node->op == NODE_PARAMETER)
        unit->powers[symbols[node->index]] += (float)power;
    if (!node_arity(node->op))
        return node->op == NODE_PARAMETER || node->value == 1;
    if (node->op == LINEAL_MUL || node->op == LINEAL_DIV)
        return collect(nodes, node->operands[0], power, symbols, unit) &&
               collect(nodes, node->operands[1], node->op == LINEAL_MUL ? power : -power, symbols,
                       unit);
    const Node *exponent = &nodes[node->operands[1]];
    const double raised = node->op == LINEAL_SQUARE ? 2
                          : node->op == LINEAL_SQRT ? 0.5
                          : node->op == LINEAL_POW && exponent->op == NODE_CONSTANT
                              ? exponent->value
                              : NAN;
    return !isnan(raised) && collect(nodes, node->operands[0], power * raised, symbols, unit);
}

lineal_status unit_parse(UnitSystem *system, const char *text, Unit *unit, lineal_error *error) {
    _Alignas(Node) char memory[EXPRESSION_BYTES(UNIT_NODES)];
    Expression expression = expression_open(memory, UNIT_NODES, true);
    if (strlen(text) > LONGEST_UNIT)
        return FAIL(error, LINEAL_BAD_SETTING, "the unit is too long");
    const Phrase formula = as_formula(*text && strcmp(text, "-") != 0 ? text : "1");
    ParameterNames names = {0};
    uint32_t symbols[MOST_NAMED_PARAMETERS];
    NodeId root;
    TRY(expression_parse(&expression, formula.text, strlen(formula.text),
                         &(Vocabulary){.parameters = &names}, &root, error));
    for (uint32_t i = 0; i < names.count; i++)
        TRY(find_symbol(system, names.at[i], &symbols[i], error));
    *unit = (Unit){0};
    return collect(expression.nodes, root, 1, symbols, unit)
               ? LINEAL_OK
               : FAIL(error, LINEAL_BAD_SETTING, "a unit is a product of powers, such as kg*m/s^2");
}

static Phrase format_side(const UnitSystem *system, const Unit *unit, float sign) {
    Phrase side = {""};
    for (uint32_t symbol = 0; symbol < system->count; symbol++) {
        const double power = round(1e4 * sign * unit->powers[symbol]) / 1e4;
        if (power > 0)
            phrase_add(&side, power == 1 ? "%s%s" : "%s%s^%g", *side.text ? "*" : "",
                       system->symbols[symbol], power);
    }
    return side;
}

Phrase unit_format(const UnitSystem *system, const Unit *unit) {
    if (unit_is_pure(system, unit))
        return (Phrase){""};
    const Phrase above = format_side(system, unit, 1), below = format_side(system, unit, -1);
    return PHRASE(!*below.text              ? "%s"
                  : strchr(below.text, '*') ? "%s/(%s)"
                                            : "%s/%s",
                  *above.text ? above.text : "1", below.text);
}
