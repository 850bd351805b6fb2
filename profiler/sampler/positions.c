/* From a stack to the rows that it is in, and to its record in the survey. */
#include "sampler.h"

static RowSet rows_at(Address address) {
    const Range *range = shared->ranges;
    uint32_t count = shared->range_count;
    if (!count)
        return 0;
    for (; count > 1; count -= count / 2)
        if (range[count / 2].start <= address)
            range += count / 2;
    return address >= range->start && address < range->end ? range->rows : 0;
}

/* To a function of Python's, the interpreter is its own code. */
Position position_of(const Stack *stack) {
    Position position = {.place = NO_ROW};
    for (size_t index = 1; index < stack->count; index++) {
        const RowSet rows = rows_at(stack->frames[index]), work = rows & ~shared->wait_rows;
        if (work && position.place == NO_ROW)
            position.place = __builtin_ctz(work);
        if (index == 1 || index == stack->python_start)
            position.self |= rows;
        position.within |= rows;
    }
    return position;
}

uint64_t stack_key(const Stack *stack, size_t first) {
    uint64_t key = 0;
    for (size_t index = first; index < stack->count; index++)
        key = mix(key, stack->frames[index]);
    return key | 1;
}

uint64_t text_key(const char *text) {
    uint64_t key = 0;
    for (; *text; text++)
        key = mix(key, (unsigned char)*text);
    return key | 1;
}

/* `to` holds zeros. */
void copy_text(char *to, const char *from, size_t size) {
    while (--size && *from)
        *to++ = *from++;
}

void record_stack(const Stack *stack, size_t first, Activity activity, const char *call,
                  int64_t nanoseconds) {
    if (!shared->recording || nanoseconds <= 0)
        return;
    bool is_new = false;
    RecordedStack *record =
        FIND_ENTRY(shared->stacks, mix(stack_key(stack, first), activity) | 1, &is_new);
    const uint32_t count = (uint32_t)(stack->count - first);
    if (is_new && (record->first = atomic_fetch_add(&shared->frame_count, count)) <=
                      MOST_STACK_FRAMES - count) {
        for (uint32_t index = 0; index < count; index++)
            shared->frames[record->first + index] = stack->frames[first + index];
        record->activity = activity;
        copy_text(record->call, call ? call : "", CALL_SIZE);
        record->count = count;
    }
    if (record)
        record->nanoseconds[shared->visits > 0] += (uint64_t)nanoseconds;
}
