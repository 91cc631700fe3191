/* For builds with -fsanitize=address or -fsanitize=thread: see scripts/build. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_SANITIZERS_H
#define TALLY_CTESTS_HARNESS_SUPPORT_SANITIZERS_H

#include <stdbool.h>

#define UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))

bool has_address_sanitizer(void);
bool has_thread_sanitizer(void);
bool is_sanitized(void);

/* ThreadSanitizer holds each signal back until the thread next calls it, as this does. */
#ifdef __SANITIZE_THREAD__
int __tsan_atomic32_load(const volatile void *address, int order);
#define take_deferred_signals() ((void)__tsan_atomic32_load(&(int){0}, __ATOMIC_RELAXED))
#else
#define take_deferred_signals() ((void)0)
#endif

/* Skips the test, if there is that sanitizer. */
void need_no_thread_sanitizer(const char *reason);

/* ThreadSanitizer starts one thread at a fork, and one along with the first of the program's. */
void start_sanitizer_threads(void);
int sanitizer_threads(void);

/* Fails the test if memory was lost. Its process ends by _exit, where no sanitizer looks. */
void look_for_leaks(void);

#endif
