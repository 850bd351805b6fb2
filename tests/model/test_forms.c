/* No operator can be added to the table and left out of an export. */
#include "support.h"

#include "model/export/export.h"

/* A copy is never a node of a formula. */
TEST(every_dialect_has_a_form_for_every_operator) {
    const struct {
        const char *name;
        const Dialect *dialect;
    } exports[] = {{"c", &c_dialect},
                   {"python", &python_dialect},
                   {"sympy", &sympy_dialect},
                   {"latex", &latex_dialect},
                   {"text", &text_dialect}};
    for (size_t i = 0; i < COUNT_OF(exports); i++)
        for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
            if (op != LINEAL_COPY && !exports[i].dialect->forms[op].text)
                fail_msg("%s has no form in src/model/export/%s.c", operator_name(op, NULL),
                         exports[i].name);
}

RUN_TESTS(CASE(every_dialect_has_a_form_for_every_operator))
