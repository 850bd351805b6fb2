/* Each kind of setting, to and from text. */
#include "base/common.h"
#include "base/error.h"
#include "base/number.h"
#include "settings/table.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Finds the word in row->info.values that is `text`, or else, for NULL, the one numbered *value.
 * Words count from 0, after a leading "auto" or "unlimited"; capitals are placeholders. */
static const char *find_word(const SettingRow *row, const char *text, int64_t *value) {
    const char *word = row->info.values;
    int64_t number = !strncmp(word, "auto|", 5) || !strncmp(word, "unlimited|", 10) ? AUTO : 0;
    for (; islower((unsigned char)*word); number++) {
        size_t length = strcspn(word, "|");
        if (text ? strlen(text) == length && !strncmp(word, text, length) : number == *value) {
            *value = number;
            return word;
        }
        word += length + (word[length] == '|');
    }
    return NULL;
}

static bool parse_count(const SettingRow *row, const char *text, int64_t *value) {
    int64_t count;
    if (!number_parse_count(text, &count) || count < row->least || count > row->most)
        return false;
    *value = count;
    return true;
}

static const char size_letters[] = "KMGT";

static bool parse_bytes(const char *text, int64_t *value) {
    char digits[32];
    size_t length = strspn(text, "0123456789.");
    snprintf(digits, sizeof digits, "%.*s", (int)length, text);
    double bytes;
    if (length >= sizeof digits || !number_parse_real(digits, &bytes))
        return false;
    const char *unit = text + length;
    const char *letter = *unit ? strchr(size_letters, toupper((unsigned char)*unit)) : NULL;
    if (letter) {
        bytes *= (double)(KIB << 10 * (letter - size_letters));
        unit += 1 + (unit[1] == 'i');
    }
    if ((*unit && strcasecmp(unit, "b") != 0) || bytes > 0x1p60)
        return false;
    *value = (int64_t)bytes;
    return true;
}

static int format_bytes(int64_t bytes, char *text, size_t size) {
    int unit = 0;
    for (; bytes && bytes % 1024 == 0 && size_letters[unit]; unit++)
        bytes /= 1024;
    return snprintf(text, size, "%" PRId64 "%.*s", bytes, unit > 0,
                    size_letters + MAX(unit - 1, 0));
}

static bool parse_length(const SettingRow *row, const char *text, LengthRange *value) {
    char least[32];
    size_t split = strcspn(text, ":");
    snprintf(least, sizeof least, "%.*s", (int)split, text);
    LengthRange range;
    if (!parse_count(row, least, &range.least) ||
        !parse_count(row, text[split] ? text + split + 1 : text, &range.most) ||
        range.least > range.most)
        return false;
    *value = range;
    return true;
}

static lineal_status parse_operators(const char *text, uint32_t *value, lineal_error *error) {
    uint32_t set = 0;
    for (const char *name = text; *(name += strspn(name, ", "));) {
        size_t length = strcspn(name, ", ");
        uint32_t named = operators_named(name, length);
        if (!named) {
            char known[256];
            operators_format((1U << BUILT_IN_OPERATORS) - 1, known, sizeof known);
            return FAIL(error, LINEAL_BAD_SETTING, "--ops: unknown operator '%.*s'; there are %s",
                        (int)length, name, known);
        }
        set |= named;
        name += length;
    }
    if (!(set & ~operators_named("if", 2)))
        return FAIL(error, LINEAL_BAD_SETTING, "--ops: name at least one operator besides 'if'");
    *value = set;
    return LINEAL_OK;
}

/* Words count down from AUTO, below all the numbers. */
static bool parse_real(const SettingRow *row, const char *text, double *value) {
    int64_t word;
    if (find_word(row, text, &word)) {
        *value = (double)(-2 - word);
        return true;
    }
    double real;
    if (!number_parse_real(text, &real) ||
        !(real >= (double)row->least &&
          (real <= (double)row->most || (row->most == INT64_MAX && real < INFINITY))))
        return false;
    *value = real;
    return true;
}

static lineal_status refuse(const SettingRow *row, const char *text, lineal_error *error) {
    char range[96] = "";
    if (row->kind == KIND_REAL && row->most == INT64_MAX)
        snprintf(range, sizeof range, ", a number from %" PRId64, row->least);
    else if (row->most)
        snprintf(range, sizeof range, ", %s from %" PRId64 " to %" PRId64,
                 row->kind == KIND_REAL ? "a number" : "in whole numbers", row->least, row->most);
    return FAIL(error, LINEAL_BAD_SETTING, "--%s: cannot use '%.80s'; it takes %s%s%s",
                row->info.name, text, row->info.values, range,
                row->kind == KIND_BYTES ? ", such as 64K, 256M or 2G" : "");
}

lineal_status setting_parse(const SettingRow *row, const char *text, void *field,
                            lineal_error *error) {
    bool parsed = false;
    switch (row->kind) {
    case KIND_TEXT:
        if (strlen(text) >= SETTING_TEXT_SIZE)
            return FAIL(error, LINEAL_BAD_SETTING, "--%s: longer than the limit of %d bytes",
                        row->info.name, SETTING_TEXT_SIZE - 1);
        snprintf(field, SETTING_TEXT_SIZE, "%s", text);
        return LINEAL_OK;
    case KIND_OPERATORS:
        return parse_operators(text, field, error);
    case KIND_CHOICE:
        parsed = find_word(row, text, field);
        break;
    case KIND_COUNT:
        parsed = find_word(row, text, field) || parse_count(row, text, field);
        break;
    case KIND_BYTES:
        parsed = find_word(row, text, field) || parse_bytes(text, field);
        break;
    case KIND_REAL:
        parsed = parse_real(row, text, field);
        break;
    case KIND_LENGTH:
        parsed = find_word(row, text, field) || parse_length(row, text, field);
        break;
    }
    return parsed ? LINEAL_OK : refuse(row, text, error);
}

int setting_format(const SettingRow *row, const void *field, char *text, size_t size) {
    if (row->kind == KIND_TEXT)
        return snprintf(text, size, "%s", (const char *)field);
    if (row->kind == KIND_OPERATORS)
        return operators_format(*(const uint32_t *)field, text, size);
    const double *real = field;
    if (row->kind == KIND_REAL && *real >= 0)
        return snprintf(text, size, "%s", number_format_real(*real).text);

    const LengthRange *range = field;
    if (row->kind == KIND_LENGTH && range->least != AUTO && range->least != range->most)
        return snprintf(text, size, "%" PRId64 ":%" PRId64, range->least, range->most);

    int64_t value = row->kind == KIND_REAL ? -2 - (int64_t)*real : *(const int64_t *)field;
    const char *word = find_word(row, NULL, &value);
    if (word)
        return snprintf(text, size, "%.*s", (int)strcspn(word, "|"), word);
    if (row->kind == KIND_BYTES)
        return format_bytes(value, text, size);
    return snprintf(text, size, "%" PRId64, value);
}
