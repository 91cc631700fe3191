/* What /proc and /sys say. TALLY_FS_ROOT moves the files about the machine, as for the library. */
#ifndef TALLY_PROC_H
#define TALLY_PROC_H

#include <stdbool.h>
#include <sys/types.h>

#define PMU_FOLDER "/sys/bus/event_source/devices"

enum { HIGHEST_CPU = 65535 };

/* Thread ids or CPUs, each once, in the order of arrival. It begins as zeros. */
struct id_list {
    int *each, highest;
    size_t count;
};

bool id_list_has(const struct id_list *list, int id);

/* Adds those of a list such as "0-3,8". False if it has another form, or exceeds the limits. */
bool id_list_parse(struct id_list *list, const char *text, int lowest, int highest);

/* These return new strings. A file's text has no last line end, and is NULL if it cannot be read.
 */
char *machine_path(const char *path);
char *machine_file(const char *path);
char *task_file(pid_t tid, const char *name);

/* The value in a line of the form "key: value", or NULL. The text may be NULL. */
const char *status_field(const char *text, const char *key);

/* Empty if the file cannot be read, or holds no list of CPUs. */
struct id_list machine_cpu_list(const char *path);
struct id_list online_cpus(void);

/* The numbered entries of /proc or of a process's task folder. If there are none, errno says why.
 */
struct id_list all_processes(void);
struct id_list threads_of(pid_t pid);

/* Both are true before the parent has waited, too. They need no pidfd, which came with Linux 5.3.
 */
bool thread_has_ended(pid_t tid);
bool process_has_ended(pid_t pid);

#endif
