/* Unwinding rules from .eh_frame, which a file keeps when it is stripped and has no frame pointers.
 */
#include "rules.h"

#include <dwarf.h>
#include <fcntl.h>
#include <unistd.h>

/* DWARF's numbers. */
#ifdef __x86_64__
enum { FRAME_REGISTER = 6, STACK_REGISTER = 7 };
#else
enum { FRAME_REGISTER = 29, STACK_REGISTER = 31 };
#endif

enum { UNDEFINED = INT32_MIN, GAP_STEP = 4 };

static Dwarf_CFI *tables_of(Rules *rules, const Shared *shared, size_t module) {
    if (!module || module > MOST_MODULES)
        return NULL;
    __typeof__(*rules->files) *file = &rules->files[module - 1];
    const Module *known = &shared->modules[module - 1];
    if (file->opened || !known->named)
        return file->tables;
    file->opened = true;
    const int descriptor = open(known->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    file->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (file->elf && !elf_cntl(file->elf, ELF_C_FDREAD))
        file->tables = dwarf_getcfi_elf(file->elf);
    close(descriptor);
    return file->tables;
}

/* From the frame's address; 0 if the register is unchanged. */
static int32_t saved_at(Dwarf_Frame *frame, int number) {
    Dwarf_Op room[3], *steps;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &steps, &count) || !count)
        return steps ? UNDEFINED : 0;
    return count == 2 && steps[0].atom == DW_OP_call_frame_cfa && steps[1].atom == DW_OP_plus_uconst
               ? (int32_t)steps[1].number
               : 0;
}

/* Of the frames whose address takes an expression, those of the procedure linkage table have only
 * the return address, and those that align the stack keep a frame pointer. */
static UnwindRule rule_of(Dwarf_Frame *frame, int return_register, bool is_signal) {
    Dwarf_Op *steps;
    size_t count;
    const int32_t caller = saved_at(frame, return_register),
                  pointer = saved_at(frame, FRAME_REGISTER);
    if (is_signal || caller == UNDEFINED || dwarf_frame_cfa(frame, &steps, &count) || !count)
        return (UnwindRule){OUTERMOST};
    if (steps->atom == DW_OP_breg0 + STACK_REGISTER)
        return (UnwindRule){FROM_STACK_POINTER, 0, (int32_t)steps->number, caller};
    if (count > 1 || steps->atom != DW_OP_bregx ||
        (steps->number != STACK_REGISTER && steps->number != FRAME_REGISTER))
        return (UnwindRule){UNKNOWN_FRAME};
    return (UnwindRule){steps->number == STACK_REGISTER ? FROM_STACK_POINTER : FROM_FRAME_POINTER,
                        0, (int32_t)steps->number2, caller, pointer == UNDEFINED ? 0 : pointer};
}

/* Sets `end` to where the rule stops holding. */
static UnwindRule rule_at(Dwarf_CFI *tables, uint64_t address, Dwarf_Addr *end) {
    Dwarf_Frame *frame;
    *end = tables ? address - address % GAP_STEP + GAP_STEP : UINT64_MAX;
    if (!tables || dwarf_cfi_addrframe(tables, address, &frame))
        return (UnwindRule){UNKNOWN_FRAME};
    bool is_signal;
    const int return_register = dwarf_frame_info(frame, NULL, end, &is_signal);
    const UnwindRule rule = rule_of(frame, return_register, is_signal);
    free(frame);
    *end = *end > address ? *end : address + 1;
    return rule;
}

static bool are_alike(UnwindRule a, UnwindRule b) {
    return a.base == b.base && a.offset == b.offset && a.return_address == b.return_address &&
           a.frame_pointer == b.frame_pointer;
}

void rules_make(Rules *rules, Shared *shared, Address page_end) {
    RulePage *page = FIND_ENTRY(shared->pages, page_end, &(bool){false});
    if (!page || page->count)
        return;
    Dwarf_CFI *tables = tables_of(rules, shared, module_of(page_end));
    const uint32_t first = rules->count;
    const uint64_t last = offset_of(page_end);
    for (Dwarf_Addr at = last - (PAGE_BYTES - 1), end; at <= last && rules->count < MOST_RULES;
         at = end) {
        UnwindRule rule = rule_at(tables, at, &end);
        rule.start = at % PAGE_BYTES;
        if (rules->count == first || !are_alike(rule, shared->rules[rules->count - 1]))
            shared->rules[rules->count++] = rule;
    }
    page->first = first;
    page->count = rules->count - first;
}

void rules_close(Rules *rules) {
    for (size_t index = 0; index < MOST_MODULES; index++) {
        dwarf_cfi_end(rules->files[index].tables);
        elf_end(rules->files[index].elf);
    }
}
