/* Walking a thread's stack, by rules that the study makes from each file's unwinding tables. Code
 * that has none, such as a just-in-time compiler's, is taken to keep a frame pointer. */
#include "sampler.h"

#include <link.h>

enum { MOST_STEPS = 2048, RECENT_FRAMES = 8, WORD = sizeof(uintptr_t) };

static const UnwindRule by_frame_pointer = {FROM_FRAME_POINTER, 0, 2 * WORD, -WORD, -2 * WORD};

__attribute__((noinline)) Registers registers_here(void) {
    return (Registers){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),
                       *(uintptr_t *)__builtin_frame_address(0)};
}

static size_t number_of(Thread *thread, const char *loaded_as) {
    char *path = thread->module.path, *end = path + sizeof thread->module.path - 1, first = 0;
    read_memory(thread, (uintptr_t)loaded_as, &first, 1);
    const long folder = first && first != '/' ? KERNEL(getcwd, (long)path, (end - path) / 2) : 0;
    char *next = path + (folder > 0 ? folder : 0);
    if (folder > 0)
        next[-1] = '/';
    while (next < end && read_memory(thread, (uintptr_t)loaded_as++, next, 1) && *next)
        next++;
    *next = 0;
    bool is_new = false;
    Module *module = FIND_ENTRY(shared->modules, text_key(first ? path : executable), &is_new);
    if (is_new) {
        copy_text(module->path, first ? path : executable, sizeof module->path);
        module->is_program = !first;
        module->named = true;
    }
    return module ? (size_t)(module - shared->modules) + 1 : 0;
}

/* Another thread may be unloading the file, so even the loader's record is only copied. */
static Mapping mapping_at(Thread *thread, uintptr_t program_counter) {
    struct dl_find_object object;
    struct link_map map;
    if (_dl_find_object((void *)program_counter, &object))
        return (Mapping){0};
    const uintptr_t start = (uintptr_t)object.dlfo_map_start, end = (uintptr_t)object.dlfo_map_end;
    const uint64_t key =
        mix(mix(mix(start, end), (uintptr_t)object.dlfo_link_map), (uintptr_t)object.dlfo_eh_frame);
    Mapping *mapping = &thread->mappings[key % KNOWN_MAPPINGS];
    if (mapping->key != key)
        *mapping = copy_memory(thread, (uintptr_t)object.dlfo_link_map, &map, sizeof map)
                       ? (Mapping){key, start, end, map.l_addr, number_of(thread, map.l_name)}
                       : (Mapping){0};
    return *mapping;
}

static UnwindRule rule_at(Thread *thread, Address address) {
    const Address key = address | (PAGE_BYTES - 1);
    const RulePage *page = FIND_ENTRY(shared->pages, key, NULL);
    if (!page || !page->count) {
        thread->slot->wanted = key;
        page = ask_study(thread, SLOT_ASKS_FOR_RULES) ? FIND_ENTRY(shared->pages, key, NULL) : NULL;
    }
    if (!page || !page->count)
        return by_frame_pointer;
    const UnwindRule *rule = &shared->rules[page->first];
    for (uint32_t count = page->count; count > 1; count -= count / 2)
        if (rule[count / 2].start <= address % PAGE_BYTES)
            rule += count / 2;
    return rule->base == UNKNOWN_FRAME ? by_frame_pointer : *rule;
}

static bool step_out(Thread *thread, UnwindRule rule, Registers *registers) {
    const uintptr_t frame =
        (rule.base == FROM_STACK_POINTER ? registers->stack_pointer : registers->frame_pointer) +
        (uintptr_t)(intptr_t)rule.offset;
    if (rule.base == OUTERMOST || frame < registers->stack_pointer)
        return false;
    const uintptr_t caller =
        rule.return_address ? read_word(thread, frame + (uintptr_t)(intptr_t)rule.return_address)
                            : registers->link;
    *registers = (Registers){
        offset_of(caller), /* the top bits may hold a signature */
        frame,
        rule.frame_pointer ? read_word(thread, frame + (uintptr_t)(intptr_t)rule.frame_pointer)
                           : registers->frame_pointer};
    return registers->program_counter >= PAGE_BYTES;
}

void stack_add(Stack *stack, Address frame, size_t room) {
    for (size_t back = 1; back <= RECENT_FRAMES && back <= stack->count; back++)
        if (stack->frames[stack->count - back] == frame)
            return;
    if (stack->count < room)
        stack->frames[stack->count++] = frame;
}

void walk_stack(Thread *thread, Registers registers) {
    Stack *stack = &thread->stack;
    Mapping mapping = {0};
    forget_pages(thread);
    stack->frames[0] = IN_KERNEL;
    stack->count = 1;
    for (int step = 0; step < MOST_STEPS; step++) {
        const uintptr_t at = registers.program_counter - (step > 0);
        if (at < mapping.start || at >= mapping.end)
            mapping = mapping_at(thread, at);
        const Address address =
            mapping.module ? address_in(mapping.module, at - mapping.bias) : GENERATED_CODE;
        stack_add(stack, address, MOST_FRAMES / 2);
        if (!step_out(thread, mapping.module ? rule_at(thread, address) : by_frame_pointer,
                      &registers))
            break;
    }
    stack->python_start = stack->count;
    python_walk(thread);
}
