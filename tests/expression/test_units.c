/* Units as people write them, and formulas that keep or break them. */
#include "support.h"

#include "expression/units.h"

static bool are_alike(const char *first, const char *second) {
    UnitSystem system = {0};
    Unit unit;
    assert_ok(unit_parse(&system, first, &unit, &test_error));
    Unit other;
    assert_ok(unit_parse(&system, second, &other, &test_error));
    for (size_t i = 0; i < MOST_UNIT_SYMBOLS; i++)
        unit.powers[i] -= other.powers[i];
    return unit_is_pure(&system, &unit);
}

TEST(a_unit_has_many_spellings_but_one_scale) {
    const char *const alike[][2] = {{"N", "kg*m/s^2"}, {"J", "N m"},      {"m/s\u00b2", "m.s-2"},
                                    {"mL", "cm3"},     {"V/A", "\u03a9"}, {"kPa", "N/(m*mm)"},
                                    {"1", "rad"}};
    for (size_t i = 0; i < COUNT_OF(alike); i++)
        assert_true(are_alike(alike[i][0], alike[i][1]));
    assert_false(are_alike("km", "m"));
    assert_false(are_alike("min", "m"));
    assert_refused(unit_parse(&(UnitSystem){0}, "m/blink", &(Unit){0}, &test_error),
                   LINEAL_BAD_SETTING, "no unit 'blink'");
}

/* Of a speed, in a length x and a time t. */
static bool agrees(const char *text) {
    _Alignas(Node) char memory[EXPRESSION_BYTES(64)];
    Expression expression = expression_open(memory, 64, true);
    UnitSystem system = {0};
    Unit units[3];
    const char *const texts[] = {"m", "s", "m/s"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_ok(unit_parse(&system, texts[i], &units[i], &test_error));
    NodeId root;
    assert_ok(expression_parse(&expression, text, strlen(text),
                               &(Vocabulary){(const char *const[]){"x", "t"}, 2}, &root,
                               &test_error));
    Measure measures[64];
    return units_agree(&(UnitCheck){&system, units, expression.nodes, measures},
                       expression_order(&expression, &root, 1), &units[2]);
}

TEST(only_like_is_added_and_a_constant_may_carry_a_unit) {
    const char *const right[] = {"x/t", "sqrt(x^2/t^2)", "3*x + 2*t", "x/t*exp(-0.4*t)",
                                 "x/(t + 5)"};
    const char *const wrong[] = {"x*t", "3*(x + t)", "3*sin(t)", "2*max(x, t)", "x/t + x"};
    for (size_t i = 0; i < COUNT_OF(right); i++) {
        assert_true(agrees(right[i]));
        assert_false(agrees(wrong[i]));
    }
}

RUN_TESTS(CASE(a_unit_has_many_spellings_but_one_scale),
          CASE(only_like_is_added_and_a_constant_may_carry_a_unit))
