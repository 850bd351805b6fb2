/* Functions by the symbol tables, also those of separate debug files, or else by the table of
 * unwinding information, which a stripped file keeps. */
#include "symbols.h"

#include <elfutils/libdwfl.h>
#include <gelf.h>
#include <libiberty/demangle.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct SymbolFile {
    Dwfl *session;
    Dwfl_Module *module;
    const int32_t *frames; /* pairs, each starting with a function's address less `frames_base` */
    size_t frame_count;
    uint64_t frames_base;
};

/* Linkers write .eh_frame_hdr in this one encoding. */
static void find_frames(SymbolFile *file, Elf *elf) {
    static const unsigned char encoding[] = {1, 0x1b, 0x03, 0x3b};
    enum { HEADER_WORDS = 3 };
    GElf_Phdr header;
    for (int index = 0; gelf_getphdr(elf, index, &header); index++) {
        const Elf_Data *data =
            header.p_type == PT_GNU_EH_FRAME && header.p_filesz > HEADER_WORDS * sizeof(int32_t)
                ? elf_getdata_rawchunk(elf, (int64_t)header.p_offset, header.p_filesz, ELF_T_WORD)
                : NULL;
        if (!data || memcmp(data->d_buf, encoding, sizeof encoding) != 0)
            continue;
        file->frames = (const int32_t *)data->d_buf + HEADER_WORDS;
        const size_t room = (data->d_size / sizeof(int32_t) - HEADER_WORDS) / 2,
                     count = (uint32_t)file->frames[-1];
        file->frame_count = count < room ? count : room;
        file->frames_base = header.p_vaddr;
    }
}

SymbolFile *symbols_open(const char *path) {
    static const Dwfl_Callbacks callbacks = {dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                             dwfl_offline_section_address};
    SymbolFile *file = calloc(1, sizeof *file);
    Elf *elf = NULL;
    if (file && (file->session = dwfl_begin(&callbacks)) &&
        (file->module = dwfl_report_elf(file->session, path, path, -1, 0, true)) &&
        !dwfl_report_end(file->session, NULL, NULL))
        elf = dwfl_module_getelf(file->module, &(GElf_Addr){0});
    if (!elf) {
        symbols_close(file);
        return NULL;
    }
    find_frames(file, elf);
    return file;
}

void symbols_close(SymbolFile *file) {
    if (file)
        dwfl_end(file->session);
    free(file);
}

/* The compiler's copies of a function, such as f.cold and f.constprop.0, take its name. Those that
 * hold OpenMP's parallel regions keep their own. */
static void write_name(Symbol *symbol, const char *linked) {
    char *plain = rust_demangle(linked, DMGL_NO_OPTS);
    plain = plain ? plain : cplus_demangle_v3(linked, DMGL_NO_OPTS);
    const char *region = strstr(linked, "._omp_fn.");
    snprintf(symbol->name, NAME_SIZE, "%.*s%s",
             (int)(plain ? strlen(plain) : strcspn(linked, ".@")), plain ? plain : linked,
             region ? region : "");
    free(plain);
}

static void bound_by_frames(const SymbolFile *file, uint64_t address, Symbol *symbol) {
    for (size_t low = 0, high = file->frame_count; low < high;) {
        const size_t middle = (low + high) / 2;
        const uint64_t start = file->frames_base + (uint64_t)(int64_t)file->frames[2 * middle];
        if (start <= address) {
            symbol->start = start;
            low = middle + 1;
        } else {
            symbol->end = start;
            high = middle;
        }
    }
}

Symbol symbol_at(SymbolFile *file, const char *path, uint64_t address) {
    Symbol symbol = {0, UINT64_MAX};
    GElf_Off offset;
    GElf_Sym entry;
    const char *linked =
        file ? dwfl_module_addrinfo(file->module, address, &offset, &entry, NULL, NULL, NULL)
             : NULL;
    if (linked && offset < entry.st_size) {
        symbol = (Symbol){address - offset, address - offset + entry.st_size};
        write_name(&symbol, linked);
        return symbol;
    }
    if (file)
        bound_by_frames(file, address, &symbol);
    symbol.unnamed = file;
    const char *slash = strrchr(path, '/');
    snprintf(symbol.name, NAME_SIZE, symbol.start ? "%.150s+0x%llx" : "%.150s",
             slash ? slash + 1 : path, (unsigned long long)symbol.start);
    return symbol;
}
