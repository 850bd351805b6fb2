/* Python's functions and lines, from what the sampler has copied of its code objects. */
#include "labels.h"

#include <stdio.h>
#include <string.h>

/* The kinds of entry in a table of lines, which CPython's Objects/locations.md describes. */
enum { SAME_LINE = 10, TWO_LINES_ON = 12, NO_LINE = 15, UNIT_BYTES = 2, ENTRY_FLAG = 0x80 };

/* Six bits a byte, least first, with the sign in the lowest. */
static int signed_number(const unsigned char *bytes, const unsigned char *end) {
    unsigned number = 0;
    for (int shift = 0; bytes < end && shift < 30; shift += 6) {
        number |= (*bytes & 63U) << shift;
        if (!(*bytes++ & 64))
            break;
    }
    return number & 1 ? -(int)(number >> 1) : (int)(number >> 1);
}

static void add_lines(Labels *labels, const Shared *shared, const PythonCode *code, Span span) {
    const unsigned char *next = shared->line_bytes + code->lines_start,
                        *end = next + code->lines_size;
    span.depth = LINE_DEPTH;
    for (int line = code->first_line; next < end; next++) {
        if (!(*next & ENTRY_FLAG))
            continue;
        const int kind = *next >> 3 & 15;
        span.end = span.start + UNIT_BYTES * ((*next & 7U) + 1);
        if (kind >= SAME_LINE && kind < NO_LINE)
            line += kind <= TWO_LINES_ON ? kind - SAME_LINE : signed_number(next + 1, end);
        span.label = line_label(labels, code->path, line);
        APPEND(labels->spans, span);
        span.start = span.end;
    }
}

/* Names such as <module> and <lambda> are in every file, so those take their file's. */
void label_python(Labels *labels, const Shared *shared) {
    for (size_t number = 1; number <= MOST_CODES; number++) {
        const Address start = address_in(PYTHON_MODULE, number << CODE_SHIFT),
                      end = start + (1 << CODE_SHIFT);
        if (!is_sampled(labels, start, end))
            continue;
        const PythonCode *code = &shared->codes[number - 1];
        char name[NAME_SIZE];
        snprintf(name, sizeof name, *code->name == '<' ? "%.90s in %.100s" : "%s", code->name,
                 basename(code->path));
        const Span span = {start, end, function_label(labels, name, code->path, code->first_line),
                           0, is_library_path(code->path) ? LIBRARY_CODE : OWN_CODE};
        APPEND(labels->spans, span);
        add_lines(labels, shared, code, span);
    }
}
