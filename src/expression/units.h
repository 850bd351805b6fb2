/* Physical units, and whether those of a formula agree. */
#pragma once

#include "base/phrase.h"
#include "expression/expression.h"

/* The seven of the SI, and the logarithm of the scale, so that km and m do not add. */
enum { DIMENSIONS = 8, MOST_UNIT_SYMBOLS = 16, UNIT_SYMBOL_SIZE = 16 };

/* The symbols that a user has written, in which constants get their units too. Start from zero. */
typedef struct {
    uint32_t count;
    char symbols[MOST_UNIT_SYMBOLS][UNIT_SYMBOL_SIZE];
    float dimensions[MOST_UNIT_SYMBOLS][DIMENSIONS];
} UnitSystem;

/* The power of each symbol. All are 0 for a pure number. */
typedef struct {
    float powers[MOST_UNIT_SYMBOLS];
} Unit;

/* ---- Text (unit_names.c) ---- */

/* Reads text such as "kg*m/s^2", and adds its symbols. Fails with LINEAL_BAD_SETTING. */
lineal_status unit_parse(UnitSystem *system, const char *text, Unit *unit, lineal_error *error);

/* Empty for a pure number. */
Phrase unit_format(const UnitSystem *system, const Unit *unit);

/* ---- Formulas (units.c) ---- */

void unit_dimensions(const UnitSystem *system, const Unit *unit, float *dimensions);
bool unit_is_pure(const UnitSystem *system, const Unit *unit);

/* What is known of a node. A `free` one has a constant as a factor, which can take any unit. */
typedef struct {
    Unit unit;
    bool free, assigned;
} Measure;

typedef struct {
    const UnitSystem *system;
    const Unit *features;
    const Node *nodes;
    Measure *measures; /* scratch by node */
    /* NULL if the formula has no parameters, and then any constant but 1 and -1 may have a unit.
     * Otherwise only the parameters may, which have these values, and `units` receives theirs. */
    const double *parameters;
    Unit *units;
} UnitCheck;

/* Whether only like is added to like, and only pure numbers are given to functions. With a
 * `target`, the last node of the order must have that unit too. */
bool units_agree(const UnitCheck *check, NodeList order, const Unit *target);
