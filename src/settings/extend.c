/* Adding the caller's own operators, loss and ranks to settings. */
#include "settings/settings.h"

#include "base/error.h"
#include <stdio.h>
#include <string.h>

lineal_status lineal_settings_add_operator(lineal_settings *settings, const char *name, int arity,
                                           lineal_operator_function *function, void *context,
                                           uint8_t *op, lineal_error *error) {
    REQUIRE(settings, error);
    REQUIRE(name, error);
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (name[length] || length < 3 || length >= OWN_NAME_SIZE)
        return FAIL(error, LINEAL_BAD_SETTING, "an operator's name must be 3 to %d letters",
                    OWN_NAME_SIZE - 1);
    /* Scripts bring their own asin, and, xor and so on, which then hide the built-in ones. */
    const int taken = operator_named(name, length, &settings->own);
    if (taken >= 0 && (taken < LINEAL_ASIN || is_own(taken)))
        return FAIL(error, LINEAL_BAD_SETTING, "there already is an operator called '%s'", name);
    if ((arity != 1 && arity != 2) || !function)
        return FAIL(error, LINEAL_BAD_SETTING, "an operator needs a function, and 1 or 2 operands");
    const unsigned first = arity == 1 ? FIRST_OWN_UNARY : FIRST_OWN_BINARY;
    unsigned code = first;
    while (code < first + OWN_PER_ARITY && operator_name(code, &settings->own))
        code++;
    if (code == first + OWN_PER_ARITY)
        return FAIL(error, LINEAL_BAD_SETTING, "the limit is %d operators of each arity",
                    OWN_PER_ARITY);
    OwnOperator *own = &settings->own.operators[code - FIRST_OWN_UNARY];
    *own = (OwnOperator){.function = function, .context = context};
    snprintf(own->name, sizeof own->name, "%s", name);
    if (op)
        *op = code;
    return LINEAL_OK;
}

void lineal_settings_set_loss(lineal_settings *settings, lineal_loss_function *function,
                              void *context) {
    if (!settings)
        return;
    settings->own.loss = function;
    settings->own.loss_context = context;
    lineal_settings_set(settings, "loss", "own", NULL);
}

lineal_status lineal_settings_set_ranks(lineal_settings *settings, uint32_t rank, uint32_t count,
                                        lineal_gather_function *gather, void *context,
                                        lineal_error *error) {
    REQUIRE(settings, error);
    if (rank >= count || !gather)
        return FAIL(error, LINEAL_BAD_SETTING,
                    "ranks need a function, and a number below their count");
    if (count > MAX_ISLANDS)
        return FAIL(error, LINEAL_BAD_SETTING, "each rank needs an island, and the limit is %d",
                    MAX_ISLANDS);
    settings->ranks = (Ranks){rank, count, gather, context};
    return LINEAL_OK;
}
