/* What one cell of a table holds. */
#include "data/cell.h"

#include "base/common.h"
#include "base/number.h"
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NUMBER = 128 };

static const char digits[] = "0123456789";
static const char *const currencies[] = {"$", "€", "£", "¥", NULL};
static const char *const minus_signs[] = {"-", "\u2212", NULL};
static const char *const spaces[] = {" ", "\u00a0", "\u202f", NULL};

static bool among(const char *cell, const char *const *words) {
    while (*words && strcasecmp(cell, *words) != 0)
        words++;
    return *words;
}

bool cell_is_blank(const char *cell) {
    return among(cell, (const char *const[]){"", "NA", "N/A", "#N/A", "NaN", "NULL", "?", NULL});
}

static bool skip(const char **at, const char *const *symbols) {
    for (; *symbols; symbols++)
        if (!strncmp(*at, *symbols, strlen(*symbols))) {
            *at += strlen(*symbols);
            return true;
        }
    return false;
}

static void copy_run(const char **at, char **to, const char *allowed) {
    size_t length = strspn(*at, allowed);
    memcpy(*to, *at, length);
    *at += length;
    *to += length;
}

/* One to three digits may be followed by groups of exactly three. */
static void copy_whole_part(const char **at, char **to, char mark) {
    bool grouped = **at != '0' && strspn(*at, digits) - 1 < 3;
    copy_run(at, to, digits);
    const char *const marks[] = {mark == '.' ? "," : ".", "'", NULL};
    for (const char *next = *at;
         grouped && (skip(&next, marks) || skip(&next, spaces)) && strspn(next, digits) == 3;
         next = *at) {
        *at = next;
        copy_run(at, to, digits);
    }
}

/* A number as a spreadsheet shows it. Accounts write a negative one as (5) or 5-. */
static bool read_formatted(const char *at, char mark, double *value) {
    char plain[LONGEST_NUMBER], *to = plain;
    const bool bracketed = *at == '(';
    at += bracketed;
    bool negative = bracketed || skip(&at, minus_signs);
    at += !negative && *at == '+';
    if (skip(&at, currencies)) {
        skip(&at, spaces);
        negative = negative || skip(&at, minus_signs);
    }
    copy_whole_part(&at, &to, mark);
    if (*at == mark) {
        *to++ = '.';
        at++;
        copy_run(&at, &to, digits);
    }
    if (tolower((unsigned char)*at) == 'e')
        copy_run(&at, &to, "eE+-0123456789");
    *to = 0;
    skip(&at, spaces);
    bool percent = *at == '%';
    if (!percent)
        skip(&at, currencies);
    at += percent;
    if (!negative && *at == '-') {
        negative = true;
        at++;
    }
    if (strcmp(at, bracketed ? ")" : "") != 0 || !number_parse_real(plain, value))
        return false;
    *value = (negative ? -*value : *value) / (percent ? 100 : 1);
    return true;
}

CellKind cell_read(const char *cell, char mark, double *value) {
    /* strtod would also take a hexadecimal code for a number. */
    if (!strpbrk(cell, mark == ',' ? ".xX" : "xX") && number_parse_real(cell, value))
        return isnan(*value) ? CELL_MISSING : CELL_NUMBER;
    if (strlen(cell) < LONGEST_NUMBER && ((mark != ',' && read_formatted(cell, '.', value)) ||
                                          (mark != '.' && read_formatted(cell, ',', value))))
        return CELL_NUMBER;
    static const char *const gaps[] = {".", "none", "missing", "<NA>", NULL};
    return cell_is_blank(cell) || cell_is_dash(cell) || among(cell, gaps) ? CELL_MISSING
                                                                          : CELL_TEXT;
}

static bool is_letter(char symbol) {
    return isalpha((unsigned char)symbol) || symbol & 0x80;
}

/* The words are in lower-case ASCII, and match in any case. */
static bool has_word(const char *cell, const char *const *words) {
    while (*cell) {
        size_t length = 0;
        while (is_letter(cell[length]))
            length++;
        for (const char *const *word = words; length && *word; word++)
            if (**word == (*cell | ('a' - 'A')) && !strncasecmp(cell, *word, length) &&
                !(*word)[length])
                return true;
        cell += length ? length : 1;
    }
    return false;
}

bool cell_names_totals(const char *cell) {
    static const char *const words[] = {
        "total",      "totals",       "subtotal",      "sum",     "average",   "avg",
        "mean",       "summe",        "zwischensumme", "gesamt",  "insgesamt", "gesamtergebnis",
        "mittelwert", "durchschnitt", "somme",         "moyenne", "suma",      "soma",
        "summa",      "totale",       "totaal",        NULL};
    return has_word(cell, words);
}

/* #### is what a spreadsheet shows of a number that does not fit. */
bool cell_is_error(const char *cell) {
    if (*cell != '#')
        return !strncmp(cell, "Err:", 4) && strspn(cell + 4, digits) == 3 && !cell[7];
    static const char *const plain[] = {"#N/A", "#NV", "#N/D", "#N/B", "#GETTING_DATA", NULL};
    const size_t length = strlen(cell);
    return among(cell, plain) || (length > 2 && strspn(cell, "#") == length) ||
           (length > 3 && strchr("!?", cell[length - 1]) &&
            !strpbrk(cell, " abcdefghijklmnopqrstuvwxyz"));
}

bool cell_is_dash(const char *cell) {
    return among(cell, (const char *const[]){"-", "--", "–", "—", NULL});
}

bool cell_read_boolean(const char *cell, double *value) {
    *value = !strcasecmp(cell, "true");
    return *value != 0 || !strcasecmp(cell, "false");
}

Spellings category_spellings(const char *text) {
    static const Spellings truths[] = {{3, {"true", "True", "TRUE"}},
                                       {3, {"false", "False", "FALSE"}}};
    for (const Spellings *truth = truths; truth < truths + COUNT_OF(truths); truth++)
        for (size_t i = 0; i < truth->count; i++)
            if (!strcmp(text, truth->texts[i]))
                return *truth;
    const size_t whole = strspn(text, "-0123456789");
    Spellings others = {0};
    if (whole && whole < sizeof *others.texts - 2 && (!text[whole] || !strcmp(text + whole, ".0")))
        snprintf(others.texts[others.count++], sizeof *others.texts, "%.*s%s", (int)whole, text,
                 text[whole] ? "" : ".0");
    return others;
}
