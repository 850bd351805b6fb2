/* Showing users' text. */
#include "base/text.h"

#include "base/number.h"
#include <jansson.h>
#include <string.h>

/* A sign on its own, which is a common label, is text to a spreadsheet already. */
static bool reads_as_formula(const char *text) {
    double number;
    const char *start = text + strspn(text, " \n");
    return *start && strchr("=+-@\t\r", *start) && strcmp(text, "+") != 0 &&
           strcmp(text, "-") != 0 && !number_parse_real(text, &number);
}

void write_cell(FILE *stream, const char *text) {
    /* Where the comma is the decimal mark, spreadsheets split cells at semicolons. */
    const bool quoted = !*text || strpbrk(text, ",;\t\"\r\n");
    fputs(quoted ? "\"" : "", stream);
    fputs(reads_as_formula(text) ? "'" : "", stream);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(quoted ? "\"" : "", stream);
}

void make_utf8(char *text) {
    json_t *valid = json_string(text);
    for (; !valid && *text; text++)
        *text = (unsigned char)*text < 0x80 ? *text : '?';
    json_decref(valid);
}

static char *trimmed(char *text) {
    for (size_t end = strlen(text); end && text[end - 1] == ' ';)
        text[--end] = 0;
    return text + strspn(text, " ");
}

bool next_pair(char **rest, char **name, char **value) {
    do
        *name = strsep(rest, ",");
    while (*name && !*trimmed(*name));
    if (!*name)
        return false;
    if ((*value = strrchr(*name, '='))) {
        **value = 0;
        *value = trimmed(*value + 1);
    }
    *name = trimmed(*name);
    return true;
}
