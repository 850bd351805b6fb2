/* Making the rules by which the sampler walks a stack. */
#pragma once

#include "common.h"
#include <elfutils/libdw.h>

/* Start from zero. */
typedef struct {
    uint32_t count;
    struct {
        bool opened;
        Elf *elf;
        Dwarf_CFI *tables;
    } files[MOST_MODULES];
} Rules;

/* For the page that ends at this address. */
void rules_make(Rules *rules, Shared *shared, Address page);
void rules_close(Rules *rules);
