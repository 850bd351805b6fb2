/* What sampled addresses stand for: functions, inlined or not, and source lines. */
#pragma once

#include "common.h"
#include <jansson.h>

enum { NAME_SIZE = 200, KERNEL_LABEL = 0 };

/* All that have one name count as one. */
typedef struct {
    const char *name;
    bool is_line, unnamed; /* the latter goes by its file and address, for want of a symbol */
    char *path;            /* of its source, or NULL */
    int line;
} Label;

/* Whose code it is. The interpreter's is Python's, and the C library's includes the loader and the
 * sampler. */
typedef enum { OWN_CODE, LIBRARY_CODE, INTERPRETER_CODE, C_LIBRARY_CODE } Owner;

/* Deeper spans lie within shallower ones. An inlined function is two deeper than its caller, with
 * the line of the call between them. */
enum { LINE_DEPTH = 1 << 20, CALLEE_DEPTH };

typedef struct {
    Address start, end;
    size_t label;
    int depth;
    Owner owner;
} Span;

/* A sampled address lies in a span. */
typedef struct {
    Address address;
    int depth;
    size_t span;
} Hit;

/* Start from zero. */
typedef struct {
    LIST_OF(Address) addresses; /* in order, and distinct */
    LIST_OF(Label) labels;
    LIST_OF(Span) spans;
    LIST_OF(Hit) hits; /* by address, innermost first */
    json_t *numbers;   /* of the labels, by name */
    bool starved;
} Labels;

/* For `addresses`, which may be in any order. False without memory. */
bool labels_resolve(Labels *labels, const Shared *shared);
void labels_close(Labels *labels);

/* Sets `end` past the last. */
const Hit *hits_at(const Labels *labels, Address address, const Hit **end);
/* The number of the label of this name, or SIZE_MAX. */
size_t label_named(const Labels *labels, const char *name);

/* ---- For symbols.c, debug.c and python.c, which add the spans of one module ---- */

/* The first sampled address from `start` on, or past the last. */
const Address *sampled_from(const Labels *labels, Address start);
bool is_sampled(const Labels *labels, Address start, Address end);

/* `path` may be NULL. */
size_t function_label(Labels *labels, const char *name, const char *path, int line);
size_t line_label(Labels *labels, const char *path, int line);

/* Whether a file belongs to the system or to a package. */
bool is_library_path(const char *path);
/* Replaces what JSON or a table could not hold. */
void make_printable(char *text);

void label_file(Labels *labels, size_t module, const char *path, bool is_program);
void label_python(Labels *labels, const Shared *shared);
