/* From sampled addresses to the functions that a study is about. Those of one name count as one. */
#include "functions.h"

#include <stdlib.h>
#include <string.h>

/* A function whose CPU time is a smaller share of the wall clock's could not save a point. */
static const double least_share = 0.01;

static const Address within_module = ((Address)1 << MODULE_SHIFT) - 1;

/* A sampled address, and then all that lie in its symbol. */
typedef struct {
    Symbol symbol;
    Address address;
    double own, total; /* nanoseconds; the second of all with this name */
} Entry;

static int by_address(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const Entry *)a)->symbol.name, ((const Entry *)b)->symbol.name);
}

static int by_total(const void *a, const void *b) {
    const Entry *left = a, *right = b;
    return left->total != right->total ? (left->total < right->total ? 1 : -1) : by_name(a, b);
}

/* JSON holds only UTF-8, and a table no control characters. */
static void make_printable(char *name) {
    json_t *text = json_string(name);
    for (; *name; name++)
        if ((unsigned char)*name < ' ' || (!text && (unsigned char)*name > '~'))
            *name = '?';
    json_decref(text);
}

/* Merges neighbours in one symbol, and returns how many entries are left. */
static size_t resolve(const Shared *shared, Entry *entries, size_t count) {
    qsort(entries, count, sizeof *entries, by_address);
    SymbolFile *file = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const Address module = entries[i].address >> MODULE_SHIFT,
                      address = entries[i].address & within_module;
        Entry *last = kept ? &entries[kept - 1] : NULL;
        const bool same_module = last && last->address >> MODULE_SHIFT == module;
        if (module && same_module && address < last->symbol.end) {
            last->own += entries[i].own;
            continue;
        }
        const char *path = module                 ? shared->modules[module - 1].path
                           : address == IN_KERNEL ? "[kernel]"
                                                  : "[generated code]";
        if (!same_module) {
            symbols_close(file);
            file = module ? symbols_open(path) : NULL;
        }
        entries[i].symbol = symbol_at(file, path, address);
        if (!module) {
            entries[i].symbol.start = address;
            entries[i].symbol.end = address + 1;
        }
        make_printable(entries[i].symbol.name);
        entries[kept++] = entries[i];
    }
    symbols_close(file);
    return kept;
}

/* Leaves the busiest names first. */
static void add_up(Entry *entries, size_t count) {
    qsort(entries, count, sizeof *entries, by_name);
    for (size_t first = 0, end; first < count; first = end) {
        double total = 0;
        for (end = first; end < count && !by_name(&entries[first], &entries[end]); end++)
            total += entries[end].own;
        for (size_t i = first; i < end; i++)
            entries[i].total = total;
    }
    qsort(entries, count, sizeof *entries, by_total);
}

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

static void take(Functions *functions, Process *process, const Entry *entries, size_t count,
                 double seconds) {
    const char *const *wanted = process->request->functions;
    Shared *shared = process->shared;
    int ranges = 0;
    for (const Entry *entry = entries; entry < entries + count && ranges < MOST_RANGES; entry++) {
        const Symbol *symbol = &entry->symbol;
        const bool is_new = entry == entries || by_name(entry, entry - 1);
        if (*wanted ? !is_among(symbol->name, wanted)
                    : entry->total < least_share * seconds * 1e9 && entry->total < entries->total)
            continue;
        if (is_new && functions->count == WHATIF_MOST_FUNCTIONS)
            break;
        if (is_new) {
            functions->places[functions->count] =
                entry->address == IN_KERNEL ? KERNEL : functions->count;
            functions->seconds[functions->count] = entry->total * 1e-9;
            memcpy(functions->names[functions->count++], symbol->name, NAME_SIZE);
        }
        functions->unnamed |= symbol->unnamed && 10 * entry->total > entries->total;
        const Address module = entry->address & ~within_module;
        shared->ranges[ranges++] = (Range){
            module | symbol->start, module | (symbol->end & within_module), functions->count - 1};
    }
    shared->range_count = ranges;
}

static bool has_all_wanted(const Functions *functions, Process *process, const Entry *busiest) {
    const char *names[WHATIF_MOST_FUNCTIONS + 1] = {0};
    for (int i = 0; i < functions->count; i++)
        names[i] = functions->names[i];
    for (const char *const *wanted = process->request->functions; *wanted; wanted++)
        if (!is_among(*wanted, names))
            return process_fail(
                process,
                "--function %s: no sample fell in a function of that name. It may be "
                "inlined, or spend its time in others that it calls; the busiest is %s",
                *wanted, busiest->symbol.name);
    return true;
}

bool functions_choose(Functions *functions, Process *process, bool in_progress, double seconds) {
    const Shared *shared = process->shared;
    Entry *entries = calloc(1 << SITE_BITS, sizeof *entries);
    if (!entries)
        return process_fail(process, "out of memory");
    size_t count = 0;
    for (const Site *site = shared->sites; site < shared->sites + (1 << SITE_BITS); site++) {
        const uint64_t own = site->nanoseconds[1] + (in_progress ? 0 : site->nanoseconds[0]);
        if (own)
            entries[count++] = (Entry){.address = site->address, .own = (double)own};
    }
    count = resolve(shared, entries, count);
    add_up(entries, count);
    take(functions, process, entries, count, seconds);
    const bool chosen =
        count ? has_all_wanted(functions, process, entries)
              : process_fail(process, "no sample fell in %s: it is too brief, or only waits",
                             *process->request->arguments);
    free(entries);
    return chosen;
}
