#include "platform/tasks.h"

#include "base/error.h"
#include "base/text.h"
#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <papi.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* For older headers. Where the number is another, as on MIPS, this one fails. */
#ifndef SYS_close_range
#define SYS_close_range 436
#endif

int number_list_append(struct number_list *list, int number)
{
    if (list->count == list->capacity) {
        int capacity = 2 * list->capacity + 4;
        int *grown = realloc(list->each, (size_t)capacity * sizeof *grown);
        if (!grown)
            return FAIL_NO_MEMORY();
        list->each = grown;
        list->capacity = capacity;
    }
    list->each[list->count++] = number;
    return PAPI_OK;
}

bool number_list_has(const struct number_list *list, int number)
{
    for (int i = 0; i < list->count; i++)
        if (list->each[i] == number)
            return true;
    return false;
}

_Atomic pid_t tasks_hidden_threads[HIDDEN_THREADS];

static bool is_shown(long tid)
{
    for (int i = 0; i < HIDDEN_THREADS; i++)
        if (tasks_hidden_threads[i] == tid)
            return false;
    return true;
}

int tasks_list_threads(pid_t tid, struct number_list *tids)
{
    char path[32];
    int status = PAPI_OK;

    snprintf(path, sizeof path, "/proc/%d/task", (int)tid);
    DIR *folder = opendir(path);
    if (!folder)
        return FAILF(errno == EMFILE ? PAPI_ECOUNT : PAPI_ESYS,
                     "the threads in %s cannot be listed: %s", path, strerror(errno));
    for (const struct dirent *entry; status == PAPI_OK && (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && is_shown(strtol(entry->d_name, NULL, 10)))
            status = number_list_append(tids, (int)strtol(entry->d_name, NULL, 10));
    closedir(folder);
    return status == PAPI_OK && !tids->count ? FAIL(PAPI_EINVAL, "the process has ended") : status;
}

int tasks_list_children(pid_t tid, struct number_list *pids)
{
    char path[64], word[16];
    int status = PAPI_OK;

    snprintf(path, sizeof path, "/proc/%d/task/%d/children", (int)tid, (int)tid);
    FILE *file = fopen(path, "re");
    while (file && status == PAPI_OK && fscanf(file, "%15s", word) == 1)
        status = number_list_append(pids, (int)strtol(word, NULL, 10));
    if (file)
        fclose(file);
    return status;
}

bool tasks_process_has_ended(pid_t pid)
{
    enum { FIELDS_FROM_NAME_TO_THREADS = 18 };
    char path[32], text[512];

    if (kill(pid, 0) != 0 && errno == ESRCH)
        return true;
    snprintf(path, sizeof path, "/proc/%d/stat", (int)pid);
    const char *field = file_read(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!field || !text_after(field, ") Z "))
        return false;
    /* The state is that of the first thread, which the others may outlive. */
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_THREADS; i++)
        field = strchr(field + 1, ' ');
    return field && text_after(field, " 1 ");
}

/* Takes a CPU's number off the text, or returns -1. */
static int take_cpu(const char **text)
{
    enum { MAX_DIGITS = 5 };
    size_t digits = strspn(*text, "0123456789");

    return digits && digits <= MAX_DIGITS ? (int)text_to_count(text) : -1;
}

int tasks_read_cpu_list(const char *path, struct number_list *cpus)
{
    char text[4096];
    int status = system_file_load(path, text, sizeof text);

    if (status != PAPI_OK)
        return status < 0 ? status : FAILF(PAPI_ESYS, "%s cannot be read", path);
    const char *rest = text_trim(text);
    for (int least = 0; status == PAPI_OK; rest++) {
        int first = take_cpu(&rest), last = first;
        if (*rest == '-') {
            rest++;
            last = take_cpu(&rest);
        }
        if (first < least || last < first || (*rest && *rest != ','))
            return FAILF(PAPI_ESYS, "%s holds no rising list of CPUs, such as 0-3,8", path);
        for (least = first; status == PAPI_OK && least <= last; least++)
            status = number_list_append(cpus, least);
        if (!*rest)
            break;
    }
    return status;
}

int tasks_list_cpus(struct number_list *cpus)
{
    return tasks_read_cpu_list("/sys/devices/system/cpu/online", cpus);
}

int tasks_check_thread(unsigned long tid)
{
    if (tid == 0 || tid > INT_MAX || (sched_getscheduler((pid_t)tid) < 0 && errno == ESRCH))
        return FAILF(PAPI_EINVAL,
                     "there is no thread or process %lu; pass an id from gettid or fork", tid);
    return PAPI_OK;
}

int tasks_check_cpu(unsigned cpu)
{
    struct number_list cpus = {0};
    int status = tasks_list_cpus(&cpus);
    bool is_online = number_list_has(&cpus, (int)cpu);

    free(cpus.each);
    return status != PAPI_OK || is_online ? status
                                          : FAILF(PAPI_EINVAL, "there is no CPU %u online", cpu);
}

void tasks_leave_descriptor_table(void)
{
    enum { UNSHARE_FIRST = 2 };
    char status[1024] = "";

    if (syscall(SYS_close_range, 0, INT_MAX, UNSHARE_FIRST) == 0 || unshare(CLONE_FILES) != 0)
        return;
    /* That makes room for the file that tells the table's size. */
    syscall(SYS_close, 0);
    file_read("/proc/thread-self/status", status, sizeof status);
    long size = file_field_number(status, "FDSize");
    for (long fd = size > 0 ? size : sysconf(_SC_OPEN_MAX); fd-- > 0;)
        syscall(SYS_close, fd);
}
