/* From a sampled address to its function. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { NAME_SIZE = 200 };

/* Addresses are those of the ELF file. */
typedef struct {
    uint64_t start, end;
    char name[NAME_SIZE];
    bool unnamed; /* the file lacks its symbol, so it goes by the file and its start */
} Symbol;

typedef struct SymbolFile SymbolFile;

/* NULL if it is no ELF file that can be read. */
SymbolFile *symbols_open(const char *path);
void symbols_close(SymbolFile *file);

/* Without a file, all that is at `path` counts as one function. */
Symbol symbol_at(SymbolFile *file, const char *path, uint64_t address);
