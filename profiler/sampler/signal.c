/* The handler of the sampler's signal, which brings both ticks and the ends of waits, and the
 * stack that it runs on. */
#include "waits.h"

typedef void Handler(int number, siginfo_t *info, void *context);

/* As the kernel has it. The C library's sigaction refuses this signal. */
typedef struct {
    Handler *handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
} Action;

#ifdef __x86_64__
enum { HAS_RESTORER = 0x04000000 };
void return_from_signal(void);
__asm__(".pushsection .text\n"
        ".hidden return_from_signal\n"
        "nop\n"
        "return_from_signal: movq $15, %rax\n"
        "syscall\n"
        ".popsection");

static Registers registers_of(const mcontext_t *machine) {
    return (Registers){machine->gregs[REG_RIP], machine->gregs[REG_RSP], machine->gregs[REG_RBP]};
}
#else
enum { HAS_RESTORER = 0 };
#define return_from_signal NULL

static Registers registers_of(const mcontext_t *machine) {
    return (Registers){machine->pc, machine->sp, machine->regs[29], machine->regs[30]};
}
#endif

static Handler *_Atomic library_handler;

static void on_signal(int number, siginfo_t *info, void *context) {
    if (info->si_code == SI_TKILL) {
        if (library_handler)
            library_handler(number, info, context);
        return;
    }
    Thread *thread = this_thread();
    if (!thread)
        return;
    const Registers registers = registers_of(&((ucontext_t *)context)->uc_mcontext);
    for (int index = 0; info->si_code != SI_TIMER && index < MOST_BREAKPOINTS; index++)
        if (info->si_fd == thread->slot->breakpoint_files[index]) {
            catch_wait(thread, registers, shared->between_threads[index]);
            return;
        }
    take_tick(thread, registers, info->si_code == SI_TIMER);
}

/* With all signals blocked, none of the program's handlers finds itself inside ours. */
void signal_take(void) {
    static const Action ours = {on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK | HAS_RESTORER,
                                return_from_signal, UINT64_MAX};
    Action found = {0};
    KERNEL(rt_sigaction, SAMPLE_SIGNAL, 0, (long)&found, sizeof found.mask);
    if (found.handler == on_signal)
        return;
    if (found.flags & SA_SIGINFO)
        library_handler = found.handler;
    KERNEL(rt_sigaction, SAMPLE_SIGNAL, (long)&ours, 0, sizeof ours.mask);
}

/* The kernel keeps one alternate stack for a thread. Where the program's has no room for a sample,
 * the sampler's stands in for it. */
void choose_stack(Thread *thread) {
    enum { LEAST_GIVEN_STACK = 1 << 15 };
    stack_t given = {0};
    KERNEL(sigaltstack, 0, (long)&given);
    thread->given_stack = given;
    if (given.ss_flags & SS_DISABLE || given.ss_size < LEAST_GIVEN_STACK)
        KERNEL(sigaltstack, (long)&thread->own_stack);
}

CAUSAL_API int sigaltstack(const stack_t *wanted, stack_t *old) {
    Thread *thread = this_thread();
    if (!thread)
        return NEXT(sigaltstack)(wanted, old);
    const uint64_t mask = exchange_signal_mask(UINT64_MAX);
    const stack_t given = thread->given_stack;
    const int failure = NEXT(sigaltstack)(wanted, old);
    if (!failure && wanted)
        choose_stack(thread);
    if (!failure && old && old->ss_sp == thread->own_stack.ss_sp) {
        const int in_use = given.ss_flags & SS_DISABLE ? 0 : old->ss_flags & SS_ONSTACK;
        *old = (stack_t){given.ss_sp, given.ss_flags | in_use, given.ss_size};
    }
    exchange_signal_mask(mask);
    return failure;
}
