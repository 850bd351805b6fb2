/* System calls without the C library. They are safe in a signal handler, leave errno alone, are no
 * cancellation points, and pass by whatever else wraps the library's functions. */
#pragma once

#include <stdint.h>
#include <sys/syscall.h>

/* Returns a negative errno on failure. */
static inline long kernel_call(long number, const long arguments[6]) {
#ifdef __x86_64__
    register long fourth __asm__("r10") = arguments[3], fifth __asm__("r8") = arguments[4],
                         sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long which __asm__("x8") = number, first __asm__("x0") = arguments[0],
                        second __asm__("x1") = arguments[1], third __asm__("x2") = arguments[2],
                        fourth __asm__("x3") = arguments[3], fifth __asm__("x4") = arguments[4],
                        sixth __asm__("x5") = arguments[5];
    __asm__ volatile("svc 0"
                     : "+r"(first)
                     : "r"(which), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "memory");
    return first;
#endif
}

#define KERNEL(name, ...) kernel_call(SYS_##name, (const long[6]){__VA_ARGS__})

/* Sets the calling thread's mask, and returns the old one. */
static inline uint64_t exchange_signal_mask(uint64_t mask) {
    enum { SET_MASK = 2 };
    uint64_t old = 0;
    KERNEL(rt_sigprocmask, SET_MASK, (long)&mask, (long)&old, sizeof mask);
    return old;
}
