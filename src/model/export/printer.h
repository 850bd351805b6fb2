/* Writing a formula as expressions. A part that is used again gets a name, so the text grows only
 * as the program does. */
#pragma once

#include "base/number.h"
#include "model/model.h"

/* How tightly an expression binds. */
enum { LEVEL_ANY, LEVEL_SUM, LEVEL_PRODUCT, LEVEL_POWER, LEVEL_ATOM };

/* In `text`, @a2 is the first operand, bracketed unless it binds at level 2 or more; likewise @b
 * to @d. @A is the first operand's magnitude. An operator that has no form is called by its name.
 */
typedef struct {
    const char *text;
    int level;
    const char *helper; /* NULL, or a definition that the text needs */
    /* NULL, or atoms for when the divisor or the argument can be 0: by cases, and without cases
     * for use within the condition of another. */
    const char *by_cases, *without_cases;
} Form;

typedef struct Printer Printer;

/* How people shorten a formula. Such a dialect also trusts a feature to keep its range. */
typedef struct {
    const char *whole_power; /* a format for a Form, with the base as @c and the exponent as %u */
    void (*fraction)(FILE *stream, Fraction fraction);
} Notation;

/* A call is `before`, the name, `open`, the operands with `comma` between them, and `close`. */
typedef struct {
    const char *before, *open, *comma, *close;
} Call;

typedef struct {
    Form forms[OPERATOR_COUNT];
    const char *open, *close; /* brackets */
    uint32_t most_repeated;   /* nodes in a part that is written out each time it is used */
    bool is_algebra;          /* it trusts a feature to keep the sign that it had in training */
    void (*constant)(const Printer *printer, const char *digits);
    void (*feature)(const Printer *printer, size_t feature);
    void (*part)(const Printer *printer, uint32_t number);
    Call call, own_call;      /* of a built-in function, and of the caller's own */
    bool full_names;          /* arcsin for asin */
    bool substitutes;         /* parts are put in afterwards, so those that use others come first */
    const Notation *notation; /* NULL unless it is only for people */
} Dialect;

#define PLAIN_CALL                                                                                 \
    { "", "(", ", ", ")" }

typedef struct {
    uint32_t uses, size, depth;
    uint32_t name; /* from 1; 0 if it is written in place */
    bool in_condition;
    uint32_t power; /* it is operand c to this power, if that is more than 1 */
    char form[48];  /* for that power */
} Facts;

enum { PREFIX_SIZE = 256 };

struct Printer {
    FILE *stream;
    const lineal_model *model;
    const Dialect *dialect;
    Equation equation;
    Node *nodes; /* its */
    NodeList order;
    Facts *facts;     /* by node */
    Interval *ranges; /* likewise, and then by feature, as far as the dialect trusts those */
    uint32_t parts;   /* that have names */
    char **names;     /* of the features, and then the target, all different */
    char calls[OPERATOR_COUNT][128];
    char prefix[PREFIX_SIZE]; /* for parts: no column's name starts with it and a digit */
};

/* Fills in the ranges, and the powers of a notation (notation.c). */
void printer_apply_notation(Printer *printer);

/* Whether a constant is written as a fraction. */
bool printer_has_fraction(const Printer *printer, double constant, Fraction *fraction);

/* False without memory. Call printer_clear in either case. */
bool printer_open(Printer *printer, const lineal_model *model, const Dialect *dialect,
                  FILE *stream);
void printer_clear(Printer *printer);

void print_output(const Printer *printer, uint32_t output);

/* Each named part in turn: `before`, its name, `between`, its definition and `after`. */
void print_parts(const Printer *printer, const char *before, const char *between,
                 const char *after);

/* Each class's score in turn: `before`, its label unless `label` is NULL, `between`, its expression
 * and `after`. */
void print_scores(const Printer *printer, const char *before, void (*label)(FILE *, const char *),
                  const char *between, const char *after);

/* The helper of each operator that occurs, and for each of the caller's own `before`, its name
 * and the text for its number of operands. */
void print_helpers(const Printer *printer, const char *before, const char *unary,
                   const char *binary);

/* For dialects whose helpers are remarks on the guards against 0: those that can matter, if any. */
void print_guards(const Printer *printer, const char *lead, const char *end);

/* For each column of dates or times that the model reads or predicts: `before`, its name,
 * `between`, its unit and origin, and `after`. */
void print_times(const Printer *printer, const char *before, void (*name)(FILE *, const char *),
                 const char *between, const char *after);

/* A whole number times pi to a power, if that is positive. `pi_forms` has the sign for times, pi,
 * and pi squared. */
void print_fraction_side(FILE *stream, double whole, int pi_power, const char *const *pi_forms);

void print_plain_constant(const Printer *printer, const char *digits);
void print_real_constant(const Printer *printer, const char *digits); /* never as a whole number */
void print_plain_feature(const Printer *printer, size_t feature);
void print_plain_part(const Printer *printer, uint32_t number);

/* A string literal that C and Python both read back as `text`. */
void print_quoted(FILE *stream, const char *text);

/* clang-format off */
#define COMMON_FORMS                                                                               \
    [LINEAL_ADD] = {"@a1 + @b2", LEVEL_SUM}, [LINEAL_SUB] = {"@a1 - @b2", LEVEL_SUM},              \
    [LINEAL_NEG] = {"-@a3", LEVEL_PRODUCT}

/* A choice is `before`, its comparison, and `after`. */
#define CHOICE_FORMS(before, less, greater, after, level)                                          \
    [LINEAL_IF_LESS] = {before "@a1" less "@b1" after, level},                                     \
    [LINEAL_IF_GREATER] = {before "@a1" greater "@b1" after, level}

/* The logical operators as words, each between `before` and `after`. */
#define LOGICAL_FORMS(before, after)                                                               \
    [LINEAL_AND] = {"@a2 " before "and" after " @b2", LEVEL_ANY},                                  \
    [LINEAL_OR] = {"@a2 " before "or" after " @b2", LEVEL_ANY},                                    \
    [LINEAL_XOR] = {"@a2 " before "xor" after " @b2", LEVEL_ANY},                                  \
    [LINEAL_NAND] = {"@a2 " before "nand" after " @b2", LEVEL_ANY},                                \
    [LINEAL_NOR] = {"@a2 " before "nor" after " @b2", LEVEL_ANY},                                  \
    [LINEAL_NOT] = {before "not" after " @a2", LEVEL_ANY}
/* clang-format on */
