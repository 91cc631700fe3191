/* The threads of a process and the CPUs of the machine, just now. Results are PAPI codes. */
#ifndef TALLY_PLATFORM_TASKS_H
#define TALLY_PLATFORM_TASKS_H

#include "base/compiler.h"
#include <stdbool.h>
#include <sys/types.h>

/* Begins as zeros. The caller frees `each`, after a failure too. */
struct number_list {
    int *each;
    int count, capacity;
};

int number_list_append(struct number_list *list, int number);
bool number_list_has(const struct number_list *list, int number);

/* All threads of the process that has this one. */
int tasks_list_threads(pid_t tid, struct number_list *tids);

/* The processes that this thread started. None if the kernel does not tell. */
int tasks_list_children(pid_t tid, struct number_list *pids);

/* Also true before its parent has waited for it. It needs no pidfd, which came with Linux 5.3. */
bool tasks_process_has_ended(pid_t pid);

int tasks_list_cpus(struct number_list *cpus);

/* A file under the replaceable root, with a list such as "0-3,8". */
int tasks_read_cpu_list(const char *path, struct number_list *cpus);

int tasks_check_thread(unsigned long tid);
int tasks_check_cpu(unsigned cpu);

/*
 * For a thread of the library's own. The program cannot know when such a thread has a file open: if
 * it closed all descriptors just then, the thread would go on with the program's next file. So the
 * caller gets an empty table of its own, without even stderr.
 */
void tasks_leave_descriptor_table(void);

/* The threads that save region reports, or 0. No list of threads has them, so no set counts them.
 */
enum { HIDDEN_THREADS = 2 };
extern HIDDEN _Atomic pid_t tasks_hidden_threads[HIDDEN_THREADS];

#endif
