#include "platform/task_usage.h"

#include "base/text.h"
#include "platform/clock.h"
#include "platform/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>

enum {
    CPU_TIME_BIT = 1U << USAGE_CPU_NS,
    SWITCH_BIT = 1U << USAGE_SWITCHES,
    FAULT_BITS = 1U << USAGE_FAULTS | 1U << USAGE_MINOR_FAULTS | 1U << USAGE_MAJOR_FAULTS,
};

void task_init(struct task *task, pid_t tid)
{
    task->tid = tid;
    /* /proc/TID alone would sum the whole process. */
    snprintf(task->folder, sizeof task->folder, "/proc/%d/task/%d/", (int)tid, (int)tid);
}

bool task_is_gone(const struct task *task)
{
    return arch_syscall(SYS_sched_getscheduler, task->tid, 0, 0) == -ESRCH;
}

static void store_faults(uint64_t minor, uint64_t major, uint64_t usage[USAGE_KINDS])
{
    usage[USAGE_MINOR_FAULTS] = minor;
    usage[USAGE_MAJOR_FAULTS] = major;
    usage[USAGE_FAULTS] = minor + major;
}

void usage_of_caller(bool whole_process, unsigned wanted, uint64_t usage[USAGE_KINDS])
{
    struct rusage counts = {0};

    /* The times in rusage may advance only by scheduler ticks. */
    if (wanted & CPU_TIME_BIT)
        usage[USAGE_CPU_NS] =
            (uint64_t)clock_ns(whole_process ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID);
    if (wanted == CPU_TIME_BIT)
        return;
    getrusage(whole_process ? RUSAGE_SELF : RUSAGE_THREAD, &counts);
    store_faults((uint64_t)counts.ru_minflt, (uint64_t)counts.ru_majflt, usage);
    usage[USAGE_SWITCHES] = (uint64_t)(counts.ru_nvcsw + counts.ru_nivcsw);
}

static bool read_task_file(const struct task *task, const char *name, char *text, size_t size)
{
    char path[sizeof task->folder + 16];

    stpcpy(stpcpy(path, task->folder), name);
    return file_read(path, text, size);
}

/* strtoull is not safe in signal handlers. */
static uint64_t number_at(const char *text)
{
    return text ? text_to_count(&text) : 0;
}

static bool read_cpu_time(const struct task *task, uint64_t usage[USAGE_KINDS])
{
    /* The id that pthread_getcpuclockid would give. It is exact, but only within one process. */
    clockid_t thread_clock = (clockid_t)(~(unsigned)task->tid << 3 | 6);
    syscall_timespec time = {0};
    char text[96];

    if (arch_syscall(SYS_clock_gettime, thread_clock, (long)&time, 0) == 0)
        usage[USAGE_CPU_NS] = (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
    else if (read_task_file(task, "schedstat", text, sizeof text))
        usage[USAGE_CPU_NS] = number_at(text);
    else
        return false;
    return true;
}

/* Fields are numbered as in proc(5). The second, the command's name, may hold anything. */
static const char *stat_field(const char *text, int field)
{
    const char *at = strrchr(text, ')');

    for (int i = 2; at && i < field; i++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : NULL;
}

bool task_read_stat(const struct task *task, struct task_stat *stat)
{
    enum { FLAG_EXITING = 4 };
    char text[512];

    if (!read_task_file(task, "stat", text, sizeof text) || !stat_field(text, 3))
        return false;
    *stat = (struct task_stat){.state = *stat_field(text, 3),
                               .is_exiting = number_at(stat_field(text, 9)) & FLAG_EXITING,
                               .minor_faults = number_at(stat_field(text, 10)),
                               .major_faults = number_at(stat_field(text, 12)),
                               .birth = number_at(stat_field(text, 22))};
    return true;
}

static bool read_faults(const struct task *task, uint64_t usage[USAGE_KINDS])
{
    struct task_stat stat;

    if (!task_read_stat(task, &stat))
        return false;
    store_faults(stat.minor_faults, stat.major_faults, usage);
    return true;
}

static bool read_switches(const struct task *task, uint64_t usage[USAGE_KINDS])
{
    char text[8192];

    if (!read_task_file(task, "status", text, sizeof text))
        return false;
    const char *voluntary = file_field(text, "voluntary_ctxt_switches");
    const char *forced = file_field(text, "nonvoluntary_ctxt_switches");
    usage[USAGE_SWITCHES] = number_at(voluntary) + number_at(forced);
    return voluntary && forced;
}

bool usage_of_task(const struct task *task, unsigned wanted, uint64_t usage[USAGE_KINDS])
{
    return (!(wanted & CPU_TIME_BIT) || read_cpu_time(task, usage)) &&
           (!(wanted & FAULT_BITS) || read_faults(task, usage)) &&
           (!(wanted & SWITCH_BIT) || read_switches(task, usage));
}
