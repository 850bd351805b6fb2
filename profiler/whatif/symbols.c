/* Functions by the symbol tables, also those of separate debug files, or else by the table of
 * unwinding information, which a stripped file keeps. */
#include "symbols.h"

#include <gelf.h>
#include <libiberty/demangle.h>
#include <stdio.h>
#include <string.h>

/* Addresses are those of the ELF file. */
typedef struct {
    uint64_t start, end;
    const char *name; /* NULL if it is known only from the unwinding information */
    bool global;
} Symbol;

typedef struct {
    Labels *labels;
    size_t module;
    const char *path;
    Owner owner;
    Elf *elf;
    LIST_OF(Symbol) symbols;
} File;

/* The compiler's copies of a function, such as f.cold and f.constprop.0, take its name. Those that
 * hold OpenMP's parallel regions keep their own. */
void demangle(const char *linked, char name[NAME_SIZE]) {
    static const char *const endings[] = {"@",         ".cold",  ".constprop",  ".isra", ".part.",
                                          ".lto_priv", ".llvm.", ".localalias", ".abi0"};
    char *plain = rust_demangle(linked, DMGL_NO_OPTS);
    plain = plain ? plain : cplus_demangle_v3(linked, DMGL_NO_OPTS);
    const char *region = plain ? strstr(linked, "._omp_fn.") : NULL;
    snprintf(name, NAME_SIZE, "%s%s", plain ? plain : linked, region ? region : "");
    for (size_t index = 0; !plain && index < COUNT_OF(endings); index++) {
        char *ending = strstr(name + 1, endings[index]);
        if (ending)
            *ending = 0;
    }
    free(plain);
}

bool is_library_name(const char *name) {
    static const char *const starts[] = {
        "std::", "__gnu_cxx::", "core::", "alloc::", "runtime.", "__rust_"};
    for (size_t index = 0; index < COUNT_OF(starts); index++)
        if (!strncmp(name + (*name == '<'), starts[index], strlen(starts[index])))
            return true;
    return !strcmp(name, "_start");
}

/* Linkers write .eh_frame_hdr in this one encoding: pairs of words, each starting with a function's
 * address less the table's. */
static void add_unnamed(File *file, const GElf_Phdr *header) {
    static const unsigned char encoding[] = {1, 0x1b, 0x03, 0x3b};
    enum { HEADER_WORDS = 3 };
    const Elf_Data *data = header->p_filesz > HEADER_WORDS * sizeof(int32_t)
                               ? elf_getdata_rawchunk(file->elf, (int64_t)header->p_offset,
                                                      header->p_filesz, ELF_T_WORD)
                               : NULL;
    if (!data || memcmp(data->d_buf, encoding, sizeof encoding) != 0)
        return;
    const int32_t *words = (const int32_t *)data->d_buf + HEADER_WORDS;
    const size_t room = (data->d_size / sizeof *words - HEADER_WORDS) / 2;
    for (size_t index = 0; index < room && index < (uint32_t)words[-1]; index++)
        APPEND(file->symbols, (Symbol){header->p_vaddr + (uint64_t)(int64_t)words[2 * index]});
}

/* Of several names for one address, the plainest comes first. */
static int by_start(const void *a, const void *b) {
    const Symbol *left = a, *right = b;
    if (left->start != right->start || !left->name || !right->name)
        return left->start != right->start ? ORDER(left->start, right->start)
                                           : ORDER(!left->name, !right->name);
    const int order[] = {ORDER(strspn(left->name, "_"), strspn(right->name, "_")),
                         ORDER(right->global, left->global),
                         ORDER(strlen(left->name), strlen(right->name))};
    return order[0] ? order[0] : order[1] ? order[1] : order[2];
}

/* Leaves them in order, and disjoint. One with no name reaches to the next. */
static void read_symbols(File *file, Dwfl_Module *module) {
    GElf_Sym entry;
    GElf_Addr address;
    GElf_Phdr header;
    for (int index = 1, count = dwfl_module_getsymtab(module); index < count; index++) {
        const char *name =
            dwfl_module_getsym_info(module, index, &entry, &address, NULL, NULL, NULL);
        if (name && *name && entry.st_size && entry.st_shndx != SHN_UNDEF &&
            GELF_ST_TYPE(entry.st_info) == STT_FUNC)
            APPEND(file->symbols, (Symbol){address, address + entry.st_size, name,
                                           GELF_ST_BIND(entry.st_info) != STB_LOCAL});
    }
    for (int index = 0; gelf_getphdr(file->elf, index, &header); index++)
        if (header.p_type == PT_GNU_EH_FRAME)
            add_unnamed(file, &header);
    SORT(file->symbols, by_start);
    Symbol *last = file->symbols.items;
    for (const Symbol *next = last + 1; next < file->symbols.items + file->symbols.count; next++)
        if (next->start > last->start && next->start >= last->end) {
            last->end = last->name ? last->end : next->start;
            *++last = *next;
        }
    file->symbols.count = (size_t)(last - file->symbols.items) + 1;
    last->end = last->name ? last->end : offset_of(UINT64_MAX);
}

static int holds(const void *address, const void *item) {
    const Symbol *symbol = item;
    return *(const uint64_t *)address < symbol->start ? -1
                                                      : *(const uint64_t *)address >= symbol->end;
}

static const Symbol *symbol_at(const File *file, uint64_t address) {
    return bsearch(&address, file->symbols.items, file->symbols.count, sizeof(Symbol), holds);
}

static void add_span(const File *file, const Symbol *symbol, uint64_t start, uint64_t end,
                     int depth) {
    char name[NAME_SIZE];
    if (symbol->name)
        demangle(symbol->name, name);
    else
        snprintf(name, sizeof name, symbol->start ? "%.150s+0x%llx" : "%.150s",
                 basename(file->path), (unsigned long long)symbol->start);
    const size_t label = function_label(file->labels, name, NULL, 0);
    file->labels->labels.items[label].unnamed = !symbol->name;
    const bool foreign = file->owner == OWN_CODE && (!symbol->name || is_library_name(name));
    APPEND(file->labels->spans,
           (Span){address_in(file->module, start), address_in(file->module, end), label, depth,
                  foreign ? LIBRARY_CODE : file->owner});
}

/* Where the call that ends at this address leads, if it is a direct one; otherwise 0. */
static uint64_t callee_of(const File *file, uint64_t last_byte) {
    size_t size;
    const unsigned char *image = (const unsigned char *)elf_rawfile(file->elf, &size);
    GElf_Phdr header;
    for (int index = 0; image && gelf_getphdr(file->elf, index, &header); index++) {
        const uint64_t within = last_byte - header.p_vaddr, at = header.p_offset + within;
        int32_t word;
        if (header.p_type != PT_LOAD || within < sizeof word || within >= header.p_filesz ||
            at >= size)
            continue;
        memcpy(&word, image + at + 1 - sizeof word, sizeof word);
#ifdef __x86_64__
        return image[at - sizeof word] == 0xe8 ? last_byte + 1 + (uint64_t)(int64_t)word : 0;
#else
        return (uint32_t)word >> 26 == 0x25
                   ? last_byte - 3 + (uint64_t)(int64_t)((int32_t)((uint32_t)word << 6) >> 4)
                   : 0;
#endif
    }
    return 0;
}

/* A function that ends by jumping to another leaves no frame, so the call of it stands for it. */
static void label_functions(const File *file) {
    const Symbol *last = NULL;
    const Address *end = sampled_from(file->labels, address_in(file->module + 1, 0));
    for (const Address *at = sampled_from(file->labels, address_in(file->module, 0)); at < end;
         at++) {
        const uint64_t address = offset_of(*at), target = file->elf ? callee_of(file, address) : 0;
        const Symbol *symbol = symbol_at(file, address), *callee = symbol_at(file, target);
        if (symbol && symbol != last)
            add_span(file, symbol, symbol->start, symbol->end, 0);
        if (callee && callee->name && callee->start == target)
            add_span(file, callee, address, address + 1, CALLEE_DEPTH);
        last = symbol;
    }
}

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

/* The sampler is loaded through /proc. */
static Owner owner_of(const Labels *labels, const char *path, bool is_program) {
    const char *name = basename(path);
    if (starts_with(name, "libc.so") || starts_with(name, "ld-linux") ||
        starts_with(name, "linux-vdso") || starts_with(path, "/proc/"))
        return C_LIBRARY_CODE;
    if ((starts_with(name, "python") || starts_with(name, "libpython")) &&
        is_sampled(labels, address_in(PYTHON_MODULE, 0), address_in(PYTHON_MODULE + 1, 0)))
        return INTERPRETER_CODE;
    return is_program || !is_library_path(path) ? OWN_CODE : LIBRARY_CODE;
}

/* Where nothing is known of a file, all of it counts as one function. */
void label_file(Labels *labels, size_t module, const char *path, bool is_program) {
    static const Dwfl_Callbacks callbacks = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                             dwfl_offline_section_address};
    File file = {labels, module, path, owner_of(labels, path, is_program)};
    Dwfl *session = dwfl_begin(&callbacks);
    Dwfl_Module *opened = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
    if (opened && !dwfl_report_end(session, NULL, NULL))
        file.elf = dwfl_module_getelf(opened, &(GElf_Addr){0});
    APPEND(file.symbols, (Symbol){0, file.elf ? 0 : offset_of(UINT64_MAX)});
    if (file.elf && file.symbols.count)
        read_symbols(&file, opened);
    labels->starved |= file.symbols.starved;
    if (file.symbols.count)
        label_functions(&file);
    if (file.elf && file.owner == OWN_CODE)
        label_debug(labels, module, opened);
    free(file.symbols.items);
    dwfl_end(session);
}
