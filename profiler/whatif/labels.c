/* The table of labels, and of the spans of code that each has. */
#include "labels.h"

#include <stdio.h>
#include <string.h>

bool is_library_path(const char *path) {
    static const char *const starts[] = {"/lib/",          "/lib64/",        "/usr/lib",
                                         "/usr/include/",  "/usr/local/lib", "/usr/local/include/",
                                         "/usr/local/go/", "/rustc/",        "<frozen "},
                             *const parts[] = {"/lib/python3", "-packages/", "/.cargo/registry/",
                                               "/pkg/mod/", "/include/c++/"};
    for (size_t index = 0; index < COUNT_OF(starts); index++)
        if (!strncmp(path, starts[index], strlen(starts[index])))
            return true;
    for (size_t index = 0; index < COUNT_OF(parts); index++)
        if (strstr(path, parts[index]))
            return true;
    return false;
}

void make_printable(char *text) {
    json_t *valid = json_string(text);
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || (!valid && (unsigned char)*text > '~'))
            *text = '?';
    json_decref(valid);
}

size_t label_named(const Labels *labels, const char *name) {
    const json_t *number = json_object_get(labels->numbers, name);
    return number ? (size_t)json_integer_value(number) : SIZE_MAX;
}

/* Without memory, the first label stands in until labels_resolve fails. */
size_t function_label(Labels *labels, const char *given, const char *path, int line) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%s", given);
    make_printable(name);
    size_t number = label_named(labels, name);
    if (number == SIZE_MAX) {
        number = labels->labels.count;
        if (!json_object_set_new(labels->numbers, name, json_integer((json_int_t)number)))
            APPEND(labels->labels,
                   (Label){json_object_iter_key(json_object_iter_at(labels->numbers, name))});
    }
    if (number >= labels->labels.count) {
        labels->starved = true;
        return 0;
    }
    Label *label = &labels->labels.items[number];
    if (path && !label->path) {
        label->path = strdup(path);
        label->line = line;
    }
    return number;
}

size_t line_label(Labels *labels, const char *path, int line) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.180s:%d", basename(path), line);
    const size_t number = function_label(labels, name, path, line);
    labels->labels.items[number].is_line = true;
    return number;
}

static int by_value(const void *a, const void *b) {
    return ORDER(*(const Address *)a, *(const Address *)b);
}

/* Of items in order that start with an address. */
static size_t count_below(const void *items, size_t count, size_t size, Address address) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (*(const Address *)((const char *)items + middle * size) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

const Address *sampled_from(const Labels *labels, Address start) {
    return labels->addresses.items +
           count_below(labels->addresses.items, labels->addresses.count, sizeof start, start);
}

bool is_sampled(const Labels *labels, Address start, Address end) {
    return sampled_from(labels, start) < sampled_from(labels, end);
}

const Hit *hits_at(const Labels *labels, Address address, const Hit **end) {
    const Hit *hits = labels->hits.items;
    *end = hits + count_below(hits, labels->hits.count, sizeof *hits, address + 1);
    return hits + count_below(hits, labels->hits.count, sizeof *hits, address);
}

static int innermost_first(const void *a, const void *b) {
    const Hit *left = a, *right = b;
    return left->address != right->address ? ORDER(left->address, right->address)
                                           : ORDER(right->depth, left->depth);
}

bool labels_resolve(Labels *labels, const Shared *shared) {
    SORT(labels->addresses, by_value);
    size_t distinct = 0;
    EACH_ITEM (address, labels->addresses)
        if (!distinct || *address != labels->addresses.items[distinct - 1])
            labels->addresses.items[distinct++] = *address;
    labels->addresses.count = distinct;
    labels->numbers = json_object();
    APPEND(labels->spans, (Span){IN_KERNEL, IN_KERNEL + 1,
                                 function_label(labels, "[kernel]", NULL, 0), 0, C_LIBRARY_CODE});
    APPEND(labels->spans, (Span){GENERATED_CODE, GENERATED_CODE + 1,
                                 function_label(labels, "[generated code]", NULL, 0), 0, OWN_CODE});
    if (labels->starved)
        return false;
    for (size_t module = 1; module <= MOST_MODULES; module++)
        if (is_sampled(labels, address_in(module, 0), address_in(module + 1, 0)))
            label_file(labels, module, shared->modules[module - 1].path,
                       shared->modules[module - 1].is_program);
    label_python(labels, shared);
    EACH_ITEM (span, labels->spans)
        for (const Address *at = sampled_from(labels, span->start),
                           *end = sampled_from(labels, span->end);
             at < end; at++)
            APPEND(labels->hits, (Hit){*at, span->depth, (size_t)(span - labels->spans.items)});
    SORT(labels->hits, innermost_first);
    return !labels->starved && !labels->addresses.starved && !labels->spans.starved &&
           !labels->hits.starved;
}

void labels_close(Labels *labels) {
    EACH_ITEM (label, labels->labels)
        free(label->path);
    free(labels->addresses.items);
    free(labels->labels.items);
    free(labels->spans.items);
    free(labels->hits.items);
    json_decref(labels->numbers);
}
