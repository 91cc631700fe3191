/* Ways to look at the test's own process, and to restrict it. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_PROCESS_H
#define TALLY_CTESTS_HARNESS_SUPPORT_PROCESS_H

#include <pthread.h>
#include <sys/types.h>

/* Returns how many perf_event descriptors are open, and stores up to capacity of them. */
int list_event_descriptors(int *fds, int capacity);
int count_event_descriptors(void);
int count_event_mappings(void);

/* Lowers RLIMIT_NOFILE until only this many more descriptors can be opened. */
void leave_descriptors(int count);
void restore_descriptor_limit(void);

/* Gives up root, if the test has it. */
void become_unprivileged(void);

/* Makes a system call fail with an errno value, by a seccomp filter, as containers do. */
void deny_system_call(int number, int error);

/* Collects stderr from now on. The text is valid until the next call. */
void capture_stderr(void);
const char *captured_stderr(void);
int count_occurrences(const char *text, const char *part);

pthread_t start_thread(void (*body)(void *), void *argument);
void join_thread(pthread_t thread);
/* Both of the above. */
void run_in_thread(void (*body)(void *), void *argument);

/* Forks, and checks that the child gets to the end of body. */
void run_in_fork(void (*body)(void *), void *argument);

#endif
