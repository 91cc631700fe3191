#include "platform/tasks.h"

#include "base/error.h"
#include "base/text.h"
#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <hwloc.h>
#include <papi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
        if (entry->d_name[0] != '.')
            status = number_list_append(tids, (int)strtol(entry->d_name, NULL, 10));
    closedir(folder);
    return status == PAPI_OK && !tids->count ? FAIL(PAPI_EINVAL, "the process has ended") : status;
}

int tasks_read_cpu_list(const char *path, struct number_list *cpus)
{
    char text[4096];
    hwloc_bitmap_t online = hwloc_bitmap_alloc();
    int status = online ? PAPI_OK : FAIL_NO_MEMORY();

    if (online && (!system_file_read(path, text, sizeof text) ||
                   hwloc_bitmap_list_sscanf(online, text_trim(text)) != 0 ||
                   hwloc_bitmap_weight(online) <= 0))
        status = FAILF(PAPI_ESYS, "%s cannot be read", path);
    for (int cpu = -1; status == PAPI_OK && (cpu = hwloc_bitmap_next(online, cpu)) >= 0;)
        status = number_list_append(cpus, cpu);
    hwloc_bitmap_free(online);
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
    bool is_online = false;

    for (int i = 0; i < cpus.count; i++)
        is_online |= (unsigned)cpus.each[i] == cpu;
    free(cpus.each);
    return status != PAPI_OK || is_online ? status
                                          : FAILF(PAPI_EINVAL, "there is no CPU %u online", cpu);
}
