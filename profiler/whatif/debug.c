/* Inlined functions and source lines, from DWARF. Only functions that have a sample are read. */
#include "symbols.h"

#include <dwarf.h>
#include <limits.h>
#include <stdio.h>

typedef struct {
    Dwarf_Addr start, end;
} Extent;

/* A unit of compilation. */
typedef struct {
    Labels *labels;
    Address base; /* of its addresses */
    Dwarf_Die *root;
    LIST_OF(Extent) functions;
} Unit;

#define EACH_EXTENT(extent, entry)                                                                 \
    for (struct {                                                                                  \
             Dwarf_Addr start, end, base;                                                          \
             ptrdiff_t next;                                                                       \
         } extent = {0};                                                                           \
         (extent.next =                                                                            \
              dwarf_ranges(entry, extent.next, &extent.base, &extent.start, &extent.end)) > 0;)

static bool has_sample(const Unit *unit, Dwarf_Die *entry) {
    EACH_EXTENT (extent, entry)
        if (extent.start &&
            is_sampled(unit->labels, unit->base + extent.start, unit->base + extent.end))
            return true;
    return false;
}

static const char *text_of(Dwarf_Die *entry, unsigned attribute) {
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute, &(Dwarf_Attribute){0}));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned attribute) {
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(entry, attribute, &(Dwarf_Attribute){0}), &number);
    return number;
}

static const char *whole_path(const Unit *unit, const char *path, char whole[PATH_MAX]) {
    const char *folder = text_of(unit->root, DW_AT_comp_dir);
    if (!path || *path == '/' || !folder)
        return path;
    snprintf(whole, PATH_MAX, "%s/%s", folder, path);
    return whole;
}

static Owner owner_of(const char *path) {
    return is_library_path(path) ? LIBRARY_CODE : OWN_CODE;
}

static void add_line(const Unit *unit, Extent extent, const char *given, int line, int depth) {
    char room[PATH_MAX];
    const char *path = whole_path(unit, given, room);
    if (path && line > 0 && extent.start < extent.end)
        APPEND(unit->labels->spans,
               (Span){unit->base + extent.start, unit->base + extent.end,
                      line_label(unit->labels, path, line), depth, owner_of(path)});
}

/* A function that is not inlined has its span from its symbol, and gets only its source here. */
static void add_function(Unit *unit, Dwarf_Die *entry, int depth) {
    const char *linked = text_of(entry, DW_AT_linkage_name);
    char name[NAME_SIZE], room[PATH_MAX];
    if (!linked && !(linked = text_of(entry, DW_AT_name)))
        return;
    demangle(linked, name);
    const char *path = whole_path(unit, dwarf_decl_file(entry), room);
    const size_t label =
        function_label(unit->labels, name, path, (int)number_of(entry, DW_AT_decl_line));
    const Owner owner = is_library_name(name) ? LIBRARY_CODE : owner_of(path ? path : "");
    Dwarf_Files *files;
    const char *caller = dwarf_getsrcfiles(unit->root, &files, NULL)
                             ? NULL
                             : dwarf_filesrc(files, number_of(entry, DW_AT_call_file), NULL, NULL);
    EACH_EXTENT (extent, entry) {
        if (!depth) {
            APPEND(unit->functions, (Extent){extent.start, extent.end});
            continue;
        }
        APPEND(unit->labels->spans,
               (Span){unit->base + extent.start, unit->base + extent.end, label, depth, owner});
        add_line(unit, (Extent){extent.start, extent.end}, caller,
                 (int)number_of(entry, DW_AT_call_line), depth - 1);
    }
}

/* OpenMP's regions lie within their function's entry, but outside its code. */
static void add_children(Unit *unit, Dwarf_Die *parent, int depth, bool sampled) {
    Dwarf_Die entry;
    for (int done = dwarf_child(parent, &entry); !done; done = dwarf_siblingof(&entry, &entry)) {
        const int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_subprogram) {
            const bool found = has_sample(unit, &entry);
            if (found)
                add_function(unit, &entry, 0);
            add_children(unit, &entry, 0, found);
        } else if (tag == DW_TAG_inlined_subroutine && sampled) {
            add_function(unit, &entry, depth + 2);
            add_children(unit, &entry, depth + 2, true);
        } else if (tag != DW_TAG_inlined_subroutine) {
            add_children(unit, &entry, depth, sampled);
        }
    }
}

static void add_lines(const Unit *unit) {
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit->root, &lines, &count))
        return;
    for (size_t index = 0; index + 1 < count; index++) {
        Dwarf_Line *row = dwarf_onesrcline(lines, index);
        Extent extent;
        bool is_end;
        int line;
        if (dwarf_lineaddr(row, &extent.start) || dwarf_lineendsequence(row, &is_end) || is_end ||
            dwarf_lineaddr(dwarf_onesrcline(lines, index + 1), &extent.end) ||
            dwarf_lineno(row, &line))
            continue;
        EACH_ITEM (function, unit->functions)
            if (extent.start >= function->start && extent.start < function->end)
                add_line(unit, extent, dwarf_linesrc(row, NULL, NULL), line, LINE_DEPTH);
    }
}

void label_debug(Labels *labels, size_t module, Dwfl_Module *file) {
    Dwarf_Addr bias;
    for (Dwarf_Die *root = NULL; (root = dwfl_module_nextcu(file, root, &bias));) {
        Unit unit = {labels, address_in(module, 0) + bias, root};
        if (!has_sample(&unit, root))
            continue;
        add_children(&unit, root, 0, false);
        add_lines(&unit);
        labels->starved |= unit.functions.starved;
        free(unit.functions.items);
    }
}
