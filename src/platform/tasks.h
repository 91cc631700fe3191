/* The threads of a process and the CPUs of the machine, just now. Results are PAPI codes. */
#ifndef TALLY_PLATFORM_TASKS_H
#define TALLY_PLATFORM_TASKS_H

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

int tasks_list_cpus(struct number_list *cpus);

/* A file under the replaceable root, with a list such as "0-3,8". */
int tasks_read_cpu_list(const char *path, struct number_list *cpus);

int tasks_check_thread(unsigned long tid);
int tasks_check_cpu(unsigned cpu);

#endif
