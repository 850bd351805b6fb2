/* Formatting phrases. */
#include "base/phrase.h"

#include <stdarg.h>

Phrase *phrase_add(Phrase *phrase, const char *format, ...) {
    const size_t used = strlen(phrase->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase->text + used, sizeof phrase->text - used, format, arguments);
    va_end(arguments);
    return phrase;
}
