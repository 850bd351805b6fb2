/* Users' text as Unicode, through utf8proc. */
#include "data/unicode.h"

#include "base/error.h"
#include <string.h>
#include <utf8proc.h>

static const char *const no_break_space = "\xc2\xa0";

lineal_status check_utf8(const char *text, lineal_error *error) {
    if (utf8proc_decompose((const utf8proc_uint8_t *)text, 0, NULL, 0, UTF8PROC_NULLTERM) < 0)
        return FAIL(error, LINEAL_BAD_DATA, "the text is not UTF-8; save the table as UTF-8");
    return LINEAL_OK;
}

bool text_is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

char *text_trimmed(const char *text, size_t size) {
    for (size_t before = 0; before != size;) {
        before = size;
        size_t lead = size && *text == ' '                           ? 1
                      : size > 1 && !memcmp(text, no_break_space, 2) ? 2
                                                                     : 0;
        text += lead;
        size -= lead;
        size -= size && text[size - 1] == ' ';
        size -= size > 1 && !memcmp(text + size - 2, no_break_space, 2) ? 2 : 0;
    }
    return strndup(text, size);
}

static char *mapped(const char *text, utf8proc_option_t options) {
    utf8proc_uint8_t *result;
    const utf8proc_ssize_t length =
        utf8proc_map((const utf8proc_uint8_t *)text, 0, &result,
                     options | UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE);
    return length == UTF8PROC_ERROR_INVALIDUTF8 ? strdup(text) : (char *)result;
}

char *text_composed(const char *text) {
    return mapped(text, 0);
}

char *text_folded(const char *text) {
    return mapped(text, UTF8PROC_CASEFOLD);
}

char *text_skeleton(const char *text) {
    char *skeleton =
        mapped(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK | UTF8PROC_IGNORE);
    char *to = skeleton;
    for (const char *from = skeleton; from && (*to = *from); from++)
        to += *from != ' ' && *from != '_' && (*from != '.' || from[1]);
    return skeleton;
}

Excerpt excerpt_of(const char *text) {
    Excerpt excerpt = {{0}};
    size_t length = strnlen(text, sizeof excerpt.text - 4);
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    for (size_t i = 0; i < length; i++)
        excerpt.text[i] = (char)((unsigned char)text[i] < ' ' ? '?' : text[i]);
    if (text[length])
        memcpy(excerpt.text + length, "...", 4);
    return excerpt;
}
