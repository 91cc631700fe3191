#include "perfctr/target.h"

#include "perfctr/machine.h"
#include "platform/files.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

THREAD_LOCAL uint64_t pctr_thread_token;
unsigned pctr_fork_depth;

/* Fields of /proc/TID/stat, numbered as in proc(5). */
enum { STATE_FIELD = 3, FLAGS_FIELD = 9, BIRTH_FIELD = 22, FLAG_EXITING = 4 };

struct status {
    char state;
    uint64_t flags, birth;
};

/* By hand, since snprintf and strtoull are not for signal handlers. */
static char *prepend_number(char *text, unsigned number)
{
    do
        *--text = (char)('0' + number % 10);
    while (number /= 10);
    return text;
}

static uint64_t number_in_field(const char *state, int field)
{
    const char *text = state;
    uint64_t number = 0;

    for (int at = STATE_FIELD; at < field && *text; text++)
        at += *text == ' ';
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (uint64_t)(*text - '0');
    return number;
}

static bool read_status(pid_t tid, struct status *status)
{
    static const char head[] = "/proc/", middle[] = "/task/", tail[] = "/stat";
    char buffer[48], text[512], *path = buffer + sizeof buffer - sizeof tail;

    memcpy(path, tail, sizeof tail);
    path = prepend_number(path, (unsigned)tid) - (sizeof middle - 1);
    memcpy(path, middle, sizeof middle - 1);
    path = prepend_number(path, (unsigned)tid) - (sizeof head - 1);
    memcpy(path, head, sizeof head - 1);

    const char *name_end = file_read(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!name_end || !name_end[1])
        return false;
    const char *state = name_end + 2;
    *status = (struct status){*state, number_in_field(state, FLAGS_FIELD),
                              number_in_field(state, BIRTH_FIELD)};
    return true;
}

int pctr_target_init(struct pctr_target *target, pid_t tid)
{
    static _Atomic uint64_t last_token;
    pid_t caller = (pid_t)syscall(SYS_gettid);
    struct status status;

    if (tid < 0)
        return -ESRCH;
    *target = (struct pctr_target){tid ? tid : caller, pctr_fork_depth, PCTR_NOBODY, 0};
    if (target->tid == caller) {
        if (!pctr_thread_token)
            pctr_thread_token = ++last_token;
        target->token = pctr_thread_token;
    }
    if (read_status(target->tid, &status))
        target->birth = status.birth;
    return pctr_machine_check_access(target->tid);
}

bool pctr_target_is_alive(const struct pctr_target *target)
{
    int saved_errno = errno;
    struct status status;
    bool is_alive;

    if (read_status(target->tid, &status))
        is_alive =
            !(status.flags & FLAG_EXITING) && (!target->birth || status.birth == target->birth);
    else
        is_alive = sched_getscheduler(target->tid) >= 0 || errno != ESRCH;
    errno = saved_errno;
    return is_alive;
}

bool pctr_target_is_ptrace_stopped(const struct pctr_target *target)
{
    struct status status;

    /* Counting needs no stop, so one that cannot be checked is taken on trust. */
    return !read_status(target->tid, &status) || status.state == 't';
}

void pctr_targets_forget(void)
{
    pctr_thread_token = 0;
    pctr_fork_depth++;
}
