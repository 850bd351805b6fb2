/* The frames of a thread of CPython 3.11 to 3.15, read from the interpreter's own structures. */
#include "sampler.h"

extern const unsigned long Py_Version __attribute__((weak));
extern const char _PyRuntime[] __attribute__((weak));

/* Offsets of members. Without its lock, Python gives each thread a copy of the bytecode. */
/* clang-format off */
enum {
    FIRST_INTERPRETER, FIRST_THREAD, NEXT_THREAD, THREAD_ID, THREAD_FRAME,
    FRAME_CODE, FRAME_CALLER, FRAME_INSTRUCTION, FRAME_OWNER,
    CODE_PATH, CODE_NAME, CODE_LINES, CODE_FIRST_LINE, CODE_INSTRUCTIONS,
    BYTES_SIZE, BYTES_START, TEXT_STATE, TEXT_LENGTH, TEXT_START,
    FRAME_COPY, CODE_COPIES,
    OFFSET_COUNT
};

enum { OLDEST = 11, FIRST_TO_TELL = 13, NEWEST = 15, FREE_THREADED_AT = 16 };

/* For each version. From 3.13 on, these are where _PyRuntime tells each offset. */
static const uint16_t versions[][OFFSET_COUNT] = {
    {40, 16, 8, 160, 56,      32, 48, 56, 69,      112, 128, 136, 72, 184,   16, 32, 32, 16, 48},
    {40, 72, 8, 144, 56,      0, 8, 56, 70,        112, 128, 136, 68, 192,   16, 32, 32, 16, 40},
    {40, 72, 168, 200, 184,   240, 232, 248, 264,  280, 296, 304, 312, 344,  520, 528, 544, 552, 560},
    {40, 72, 192, 224, 208,   264, 256, 272, 288,  320, 336, 344, 352, 384,  600, 608, 624, 632, 640,
     304, 392},
    {40, 72, 192, 248, 208,   328, 320, 336, 352,  384, 400, 408, 416, 448,  696, 704, 720, 728, 736,
     368, 456}};
/* clang-format on */

static int version; /* the minor one; 0 in any other program */
static uintptr_t offsets[OFFSET_COUNT];
static bool free_threaded;

void python_start(void) {
    enum { FINAL_RELEASE = 0xf0 };
    if (!&Py_Version || !_PyRuntime)
        return;
    const int minor = (int)(Py_Version >> 16 & 0xff);
    if (minor < OLDEST || minor > NEWEST || (Py_Version & 0xff) != FINAL_RELEASE) {
        shared->unknown_python = minor;
        return;
    }
    version = minor;
    const uint16_t *known = versions[minor - OLDEST];
    for (int index = 0; index < OFFSET_COUNT; index++)
        offsets[index] =
            minor < FIRST_TO_TELL ? known[index] : *(const uint64_t *)(_PyRuntime + known[index]);
    free_threaded = minor > FIRST_TO_TELL && _PyRuntime[FREE_THREADED_AT];
}

static uintptr_t member(Thread *thread, uintptr_t object, int which) {
    return object ? read_word(thread, object + offsets[which]) : 0;
}

static uintptr_t find_state(Thread *thread) {
    uintptr_t state = thread->python_state;
    if (member(thread, state, THREAD_ID) == (uintptr_t)thread->id)
        return state;
    state = member(thread, member(thread, (uintptr_t)_PyRuntime, FIRST_INTERPRETER), FIRST_THREAD);
    for (int left = MOST_THREADS; state && left; left--, state = member(thread, state, NEXT_THREAD))
        if (member(thread, state, THREAD_ID) == (uintptr_t)thread->id)
            return thread->python_state = state;
    return thread->python_state = 0;
}

/* As UTF-8. */
static void read_text(Thread *thread, uintptr_t text, char *to, size_t size) {
    enum { ASCII_FLAG = 16, WIDTH_BITS = 7, LONGEST_CHARACTER = 4 };
    const uintptr_t state = member(thread, text, TEXT_STATE) >> (free_threaded ? 8 : 2),
                    width = state & WIDTH_BITS, more_header = version == OLDEST ? 24 : 16;
    uintptr_t from = text + offsets[TEXT_START] + (state & ASCII_FLAG ? 0 : more_header);
    const char *end = to + size - LONGEST_CHARACTER - 1;
    for (uintptr_t left = member(thread, text, TEXT_LENGTH); left-- && to < end; from += width) {
        uint32_t point = 0;
        if (width > sizeof point || !read_memory(thread, from, &point, width))
            break;
        int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        *to++ = (char)(more ? (0xff80 >> more | point >> 6 * more) : point);
        while (more--)
            *to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    *to = 0;
}

static void copy_lines(Thread *thread, uintptr_t lines, PythonCode *code) {
    const uintptr_t size = member(thread, lines, BYTES_SIZE);
    if (size > MOST_LINE_BYTES / 64)
        return;
    code->lines_start = atomic_fetch_add(&shared->line_byte_count, (uint32_t)size);
    if (code->lines_start + size <= MOST_LINE_BYTES &&
        read_memory(thread, lines + offsets[BYTES_START], shared->line_bytes + code->lines_start,
                    size))
        code->lines_size = (uint32_t)size;
}

/* From 1, and the same in every run; 0 if there is no room. An object that takes the place of one
 * that was freed differs in its members. */
static uint64_t number_of(Thread *thread, uintptr_t object) {
    const uintptr_t name = member(thread, object, CODE_NAME),
                    lines = member(thread, object, CODE_LINES);
    const int first_line = (int)member(thread, object, CODE_FIRST_LINE);
    const uint64_t key = mix(mix(mix(object, name), lines), (uint64_t)first_line);
    __typeof__(*thread->known_codes) *known = &thread->known_codes[key % KNOWN_CODES];
    if (known->key == key)
        return known->number;
    PythonCode *found = &thread->code;
    read_text(thread, name, found->name, sizeof found->name);
    read_text(thread, member(thread, object, CODE_PATH), found->path, sizeof found->path);
    bool is_new = false;
    PythonCode *code = FIND_ENTRY(
        shared->codes, mix(text_key(found->name) + (uint64_t)first_line, text_key(found->path)) | 1,
        &is_new);
    if (is_new) {
        copy_text(code->name, found->name, sizeof code->name);
        copy_text(code->path, found->path, sizeof code->path);
        code->first_line = first_line;
        copy_lines(thread, lines, code);
    }
    known->key = key;
    return known->number = code ? (uint64_t)(code - shared->codes) + 1 : 0;
}

/* In bytes; the last that an address can hold if the frame has not started. */
static uintptr_t place_in(Thread *thread, uintptr_t frame, uintptr_t code) {
    const uintptr_t start =
        free_threaded
            ? read_word(thread, member(thread, code, CODE_COPIES) +
                                    sizeof code * (1 + (uint32_t)member(thread, frame, FRAME_COPY)))
            : code + offsets[CODE_INSTRUCTIONS];
    const uintptr_t place = member(thread, frame, FRAME_INSTRUCTION) - start;
    return place >> CODE_SHIFT ? (1 << CODE_SHIFT) - 1 : place;
}

void python_walk(Thread *thread) {
    enum { FIRST_SHIM_OWNER = 3, TAG_BITS = 7, MOST_STEPS = 2048 };
    if (!version)
        return;
    uintptr_t frame = member(thread, find_state(thread), THREAD_FRAME);
    if (frame && version < FIRST_TO_TELL)
        frame = read_word(thread, frame + (version == OLDEST ? sizeof frame : 0));
    for (int left = MOST_STEPS; frame && left;
         left--, frame = member(thread, frame, FRAME_CALLER)) {
        if ((member(thread, frame, FRAME_OWNER) & 0xff) >= FIRST_SHIM_OWNER)
            continue;
        const uintptr_t code = member(thread, frame, FRAME_CODE) & ~(uintptr_t)TAG_BITS;
        const uint64_t number = code ? number_of(thread, code) : 0;
        if (number)
            stack_add(
                &thread->stack,
                address_in(PYTHON_MODULE, number << CODE_SHIFT | place_in(thread, frame, code)),
                MOST_FRAMES);
    }
}
