/* What programs may be made of. */
#include "search/language.h"

Language language_for(const lineal_settings *resolved, size_t features, uint32_t outputs,
                      uint32_t undrawn) {
    Language language = {.registers = resolved->registers,
                         .outputs = outputs,
                         .features = features,
                         .plain = resolved->preset == PRESET_THESIS,
                         .boolean = resolved->loss == LOSS_HAMMING,
                         .shortest = resolved->length.least,
                         .longest = resolved->length.most,
                         .allowed = resolved->ops,
                         .undrawn = undrawn,
                         .own = &resolved->own};
    for (unsigned op = 0; op < BUILT_IN_OPERATORS; op++)
        if ((resolved->ops & ~undrawn) >> op & 1 && op != LINEAL_IF_GREATER)
            language.operators[language.operator_count++] = op;
    for (unsigned op = FIRST_OWN_UNARY; op < OPERATOR_COUNT; op++)
        if (operator_name(op, language.own))
            language.operators[language.operator_count++] = op;
    return language;
}

unsigned draw_operator(const Language *language, Random *random) {
    unsigned op = language->operators[random_below(random, language->operator_count)];
    return is_condition(op) && random_below(random, 2) ? LINEAL_IF_GREATER : op;
}

void nudge(Random *random, float *constant) {
    float step = (float)(2 * random_unit(random) - 1);
    step /= (float)(1U << random_below(random, 8));
    float moved = *constant + step * (fabsf(*constant) + 0.125F);
    if (isfinite(moved))
        *constant = moved;
}
