/* Labelling the sampled addresses of one ELF file. */
#pragma once

#include "labels.h"
#include <elfutils/libdwfl.h>

/* As a programmer wrote it. */
void demangle(const char *linked, char name[NAME_SIZE]);
/* Whether a function is part of its language's own library, though compiled into the program. */
bool is_library_name(const char *name);

/* Adds inlined functions and lines, from the file's debug information (debug.c). */
void label_debug(Labels *labels, size_t module, Dwfl_Module *file);
