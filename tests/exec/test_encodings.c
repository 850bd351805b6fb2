/* The encoder against an independent disassembler, GNU objdump. */
#include "support.h"

#include "exec/jit/fragment.h"
#include "exec/jit/operations.h"
#include <unistd.h>

enum { MOST_LINES = 20000, LINE_SIZE = 96 };

static uint8_t code[MOST_LINES * 16];
static char expected[MOST_LINES][LINE_SIZE], found[MOST_LINES][LINE_SIZE];
static size_t expected_count;

#define EXPECT(...) snprintf(expected[expected_count++], LINE_SIZE, __VA_ARGS__)

/* Fills in `found`, with one space after each mnemonic, and returns the number of lines. */
static size_t disassemble(const uint8_t *start, const uint8_t *end) {
    char path[] = "/tmp/lineal-code-XXXXXX", command[128], line[256], mnemonic[32], operands[64];
    int file = mkstemp(path);
    assert_int_equal(write(file, start, (size_t)(end - start)), end - start);
    close(file);
    snprintf(command, sizeof command, "objdump -D -b binary -m i386:x86-64 --no-show-raw-insn %s",
             path);
    FILE *listing = popen(command, "r");
    size_t count = 0;
    while (fgets(line, sizeof line, listing) && count < MOST_LINES) {
        const char *text = strstr(line, ":\t");
        operands[0] = 0;
        if (text && sscanf(text + 2, "%31s %62s", mnemonic, operands) > 0)
            snprintf(found[count++], LINE_SIZE, "%s%s%s", mnemonic, *operands ? " " : "", operands);
    }
    assert_int_equal(pclose(listing), 0);
    unlink(path);
    return count;
}

static void assert_listing(const Assembler *assembler) {
    assert_int_equal(disassemble(code, assembler->at), expected_count);
    for (size_t i = 0; i < expected_count; i++)
        assert_string_equal(found[i], expected[i]);
    expected_count = 0;
}

static const char *const general_names[] = {
    [RAX] = "rax", [RCX] = "rcx", [RDX] = "rdx", [RSI] = "rsi", [RDI] = "rdi",
    [R8] = "r8",   [R9] = "r9",   [R10] = "r10", [R11] = "r11"};
static const General generals[] = {RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11};

typedef struct {
    unsigned to, a;
    Source b;
    char to_text[16], a_text[16], b_text[32];
} Drawn;

static Drawn draw(bool wide, bool in_memory, Random *random) {
    unsigned registers = wide ? 32 : 16;
    Drawn drawn = {random_below(random, registers), random_below(random, registers),
                   x86_register(random_below(random, registers))};
    const char *kind = wide ? "zmm" : "ymm";
    sprintf(drawn.to_text, "%%%s%u", kind, drawn.to);
    sprintf(drawn.a_text, "%%%s%u", kind, drawn.a);
    sprintf(drawn.b_text, "%%%s%u", kind, drawn.b.number);
    if (in_memory) {
        drawn.b = x86_memory(generals[random_below(random, COUNT_OF(generals))],
                             (int32_t)random_below(random, INT32_MAX));
        sprintf(drawn.b_text, "0x%x(%%%s)", drawn.b.offset, general_names[drawn.b.number]);
    }
    return drawn;
}

static void write_vector_instructions(Assembler *assembler, Drawn d) {
    static const struct {
        Opcode opcode;
        const char *name;
    } binary[] = {{X86_ADD, "vaddps"},
                  {X86_SUB, "vsubps"},
                  {X86_MUL, "vmulps"},
                  {X86_DIV, "vdivps"},
                  {X86_MIN, "vminps"},
                  {X86_MAX, "vmaxps"},
                  {X86_AND, "vpand"},
                  {X86_OR, "vpor"},
                  {X86_XOR, "vpxor"},
                  {X86_ADD_DOUBLES, "vaddpd"},
                  {X86_SUB_DOUBLES, "vsubpd"},
                  {X86_ADD_INTEGERS, "vpaddd"},
                  {X86_MULTIPLY_THEN_ADD, "vfmadd213ps"},
                  {X86_ADD_PRODUCT, "vfmadd231ps"},
                  {X86_MUL_DOUBLES, "vmulpd"}},
      unary[] = {{X86_LOAD, "vmovups"},
                 {X86_SQRT, "vsqrtps"},
                 {X86_WIDEN, "vcvtps2pd"},
                 {X86_BROADCAST, "vbroadcastss"}};
    for (size_t i = 0; i < COUNT_OF(binary); i++) {
        x86_vector(assembler, binary[i].opcode, d.to, d.a, d.b);
        EXPECT("%s%s %s,%s,%s", binary[i].name,
               assembler->wide && binary[i].name[1] == 'p' && binary[i].opcode != X86_ADD_INTEGERS
                   ? "d"
                   : "",
               d.b_text, d.a_text, d.to_text);
    }
    for (size_t i = 0; i < (d.b.in_memory ? COUNT_OF(unary) : 2); i++) {
        x86_vector(assembler, unary[i].opcode, d.to, 0, d.b);
        EXPECT("%s %s,%s", unary[i].name, d.b_text, d.to_text);
    }
    x86_vector(assembler, X86_STORE, d.to, 0, d.b);
    EXPECT("vmovups %s,%s", d.to_text, d.b_text);
    x86_shift(assembler, X86_SHIFT_LEFT, d.to, d.a, 23);
    EXPECT("vpslld $0x17,%s,%s", d.a_text, d.to_text);
    x86_shift(assembler, X86_SHIFT_RIGHT, d.to, d.a, 31);
    EXPECT("vpsrld $0x1f,%s,%s", d.a_text, d.to_text);
}

static void write_choices(Assembler *assembler, Drawn d) {
    const Predicate predicates[] = {IS_EQUAL, IS_LESS, IS_EQUAL ^ NEGATED, IS_LESS ^ NEGATED};
    const char *const names[] = {"vcmpeqps", "vcmplt_oqps", "vcmpneqps", "vcmpnlt_uqps"};
    for (size_t i = 0; i < COUNT_OF(predicates); i++) {
        x86_compare(assembler, predicates[i], d.a, d.b);
        EXPECT("%s %s,%s,%s", names[i], d.b_text, d.a_text, assembler->wide ? "%k1" : "%ymm3");
    }
    x86_test_outcome(assembler);
    EXPECT(assembler->wide ? "kortestw %%k1,%%k1" : "vtestps %%ymm3,%%ymm3");
    x86_choose(assembler, d.to, d.b, d.a);
    EXPECT(assembler->wide ? "vblendmps %s,%s,%s{%%k1}" : "vblendvps %%ymm3,%s,%s,%s", d.b_text,
           d.a_text, d.to_text);
    x86_choose_or_zero(assembler, d.to, d.b);
    EXPECT(assembler->wide ? "vmovups %s,%s{%%k1}{z}" : "vpand %s,%%ymm3,%s", d.b_text, d.to_text);
}

TEST(vector_instructions_read_back_for_any_registers) {
    Random random = {1};
    for (int wide = 0; wide < 2; wide++) {
        Assembler assembler = {code, wide};
        for (int i = 0; i < 500; i++) {
            write_vector_instructions(&assembler, draw(wide, i % 2, &random));
            write_choices(&assembler, draw(wide, i % 2, &random));
        }
        assert_listing(&assembler);
    }
}

TEST(general_instructions_read_back) {
    Assembler assembler = {code};
    x86_enter(&assembler);
    EXPECT("endbr64");
    for (size_t i = 0; i < COUNT_OF(generals); i++) {
        const General target = generals[i], base = generals[(i + 4) % COUNT_OF(generals)];
        x86_general(&assembler, X86_INCREASE, target, 256);
        x86_general(&assembler, X86_DECREASE, target, 64);
        x86_general(&assembler, X86_COMPARE_WITH, target, 64);
        x86_reach(&assembler, target, base, 0x123456789abc);
        EXPECT("add $0x100,%%%s", general_names[target]);
        EXPECT("sub $0x40,%%%s", general_names[target]);
        EXPECT("cmp $0x40,%%%s", general_names[target]);
        EXPECT("movabs $0x123456789abc,%%%s", general_names[target]);
        EXPECT("add %%%s,%%%s", general_names[base], general_names[target]);
        x86_stack(&assembler, X86_PUSH, target);
        x86_stack(&assembler, X86_POP, target);
        EXPECT("push %%%s", general_names[target]);
        EXPECT("pop %%%s", general_names[target]);
    }
    x86_call(&assembler, 0x123456789abc);
    EXPECT("movabs $0x123456789abc,%%rax");
    EXPECT("call *%%rax");
    x86_set_target(x86_jump(&assembler, ALWAYS), code + 8);
    x86_set_target(x86_jump(&assembler, IF_ZERO), code + 9);
    EXPECT("jmp 0x8");
    EXPECT("je 0x9");
    x86_set_target(x86_jump(&assembler, IF_GREATER), code + 4);
    x86_set_target(x86_jump(&assembler, IF_LESS), code + 0x1000);
    x86_return(&assembler);
    EXPECT("jg 0x4");
    EXPECT("jl 0x1000");
    EXPECT("ret");
    assert_listing(&assembler);
}

TEST(a_repeat_moves_groups_and_columns_but_not_scratch_or_constants) {
    uint8_t changes[2 * LONGEST_REPEAT];
    Assembler assembler = {code, true, NULL, changes, 4};
    x86_open_repeat(&assembler);
    x86_compare(&assembler, IS_EQUAL, 28, x86_memory(RDX, 64));
    x86_vector(&assembler, X86_DIV, 2, 12, (Source){RSI, true, 64, 0x1100});
    x86_vector(&assembler, X86_ADD, 16, 2, x86_register(4));
    x86_shift(&assembler, X86_SHIFT_LEFT, 20, 28, 23);
    x86_repeat(&assembler);
    for (int k = 0; k < 4; k++) {
        EXPECT("vcmpeqps 0x40(%%rdx),%%zmm%d,%%k1", 28 + k);
        EXPECT("vdivps 0x%x(%%rsi),%%zmm%d,%%zmm2", 0x1100 + 64 * k, 12 + k);
        EXPECT("vaddps %%zmm%d,%%zmm2,%%zmm%d", 4 + k, 16 + k);
        EXPECT("vpslld $0x17,%%zmm%d,%%zmm%d", 28 + k, 20 + k);
    }
    assert_listing(&assembler);
}

/* The right results alone would not show that any code was written. Of the text in `order`, which
 * ends with NULL, each starts a later line than the last. Returns how many lines start with
 * `counted`.
 */
static size_t assert_one_loop(const char *text, const Backend *backend, const char *const *order,
                              const char *counted) {
    static const Scoring scoring = {LOSS_SQUARED, 3, .width = 1};
    static _Alignas(64) float values[3 * ROW_GRAIN];
    lineal_programs *programs = programs_of(text);
    const Job job = {programs->instructions, programs->offsets[1]};
    Region region = {0};
    Compiler *native = backend->open((BatchLimits){1, job.length, 3, 1}, &region, ANY_NODE);
    backend->compile(native, &(Batch){&scoring, &(Columns){values, ROW_GRAIN, 2, ROW_GRAIN}, &job,
                                      NULL, 1, ROW_GRAIN});
    assert_int_equal(native->plan->count, 2);
    size_t count = disassemble(native->pages.writable, native->at), matches = 0;
    for (size_t i = 0; i < count; i++) {
        assert_null(strstr(found[i], "bad"));
        order += *order && !strncmp(found[i], *order, strlen(*order));
        matches += !strncmp(found[i], counted, strlen(counted));
    }
    assert_null(*order);
    lineal_programs_destroy(programs);
    region_release(&region);
    return matches;
}

TEST(a_program_becomes_one_loop_with_its_loss) {
    const char *const order[] = {"endbr64", "vmulps", "vmulps",    "vbroadcastss",
                                 "vsubps",  "vsubps", "vcvtps2pd", "vaddpd",
                                 "jg",      "ret",    NULL};
    assert_int_equal(assert_one_loop("r[2] = f1 * f2\nr[1] = r[2] - 3", &native_avx2, order, "jg"),
                     1);
}

/* With AVX-512, only the four vectors of the output go to a tile. */
TEST(functions_are_inlined_and_leave_other_values_in_their_registers) {
    const char *const order[] = {"vmulps", "vfmadd", "vpslld", "vaddps", "vaddps", "jg", NULL};
    const char *text = "r[2] = f1 * f2\nr[3] = f1 * f1\nr[1] = exp(f2)\nr[1] = r[1] + r[2]\n"
                       "r[1] = r[1] + r[3]";
    assert_int_equal(assert_one_loop(text, &native_avx2, order, "call"), 0);
    assert_int_equal(assert_one_loop(text, &native_avx512, order, "call"), 0);
    size_t to_tiles = 0;
    for (size_t i = 0; strcmp(found[i], "ret") != 0; i++)
        to_tiles += !strncmp(found[i], "vmovups %", 9) && strstr(found[i], "(%rdi)");
    assert_int_equal(to_tiles, 4);
}

static bool auto_writes_code(size_t rows) {
    lineal_table *table = generated_table(rows, 2);
    lineal_evaluator *evaluator = evaluator_for(table, "threads 1 cache off");
    lineal_programs *programs = programs_of("r[2] = f1 * f2\nr[1] = r[2] - 3");
    assert_ok(lineal_evaluate(evaluator, programs->instructions, programs->offsets, 1, NULL, NULL,
                              NULL, NULL, &test_error));
    const Compiler *native = evaluator->engine->locals[0].workspaces[BACKEND_NATIVE];
    const bool written = native->at;
    lineal_programs_destroy(programs);
    lineal_evaluator_destroy(evaluator);
    lineal_table_destroy(table);
    return written;
}

TEST(auto_writes_code_only_for_batches_that_repay_it) {
    if (widest_isa() < ISA_AVX2)
        skip();
    assert_false(auto_writes_code(8192));
    assert_true(auto_writes_code(1000000));
}

RUN_TESTS(CASE(vector_instructions_read_back_for_any_registers),
          CASE(general_instructions_read_back),
          CASE(a_repeat_moves_groups_and_columns_but_not_scratch_or_constants),
          CASE(a_program_becomes_one_loop_with_its_loss),
          CASE(functions_are_inlined_and_leave_other_values_in_their_registers),
          CASE(auto_writes_code_only_for_batches_that_repay_it))
