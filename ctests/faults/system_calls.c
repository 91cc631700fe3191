/*
 * A seccomp filter hands system calls to another process of the test, which fails them or lets them
 * go on. So it sees those that the library makes by inline instruction, in the very build that is
 * shipped.
 */
#include "faults/injection.h"
#include "support/test.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(SECCOMP_FILTER_FLAG_TSYNC_ESRCH) && defined(SYS_clone3)

#ifdef SYS_mmap2
enum { MAP_CALL = SYS_mmap2 };
#else
enum { MAP_CALL = SYS_mmap };
#endif

static const struct call {
    const char *name;
    int number, error;
} calls[] = {
    {"open", SYS_openat, EMFILE},
    {"perf_event_open", SYS_perf_event_open, EMFILE},
    {"mmap", MAP_CALL, ENOMEM},
    {"ioctl", SYS_ioctl, EIO},
    {"read", SYS_read, ENOMEM},
    {"pread", SYS_pread64, ENOMEM},
    {"write", SYS_write, ENOSPC},
    {"timer_create", SYS_timer_create, EAGAIN},
    {"socketpair", SYS_socketpair, EMFILE},
    {"eventfd", SYS_eventfd2, EMFILE},
    {"memfd_create", SYS_memfd_create, EMFILE},
    {"the start of a thread", SYS_clone3, EAGAIN},
};

struct handover {
    sem_t is_done;
    int listener;
};

/*
 * Plain memory is failed in malloc, which would only find another way. Notices must get out. And
 * the kernel never fails to give an event's id: that would mean that the descriptor is no event.
 */
static bool is_spared(const struct seccomp_data *made)
{
    return (made->nr == MAP_CALL && (made->args[3] & MAP_ANONYMOUS)) ||
           (made->nr == SYS_ioctl && (unsigned)made->args[1] == (unsigned)PERF_EVENT_IOC_ID) ||
           (made->nr == SYS_write && made->args[0] == STDERR_FILENO);
}

static int error_for(const struct seccomp_data *made)
{
    const struct call *call = calls;

    while (call->number != made->nr)
        call++;
    return !is_spared(made) && step_fails(call->name) ? call->error : 0;
}

/* Either ioctl fails if a signal has interrupted the call, which then comes again. */
static int answer_calls(void *shared)
{
    struct handover *handover = shared;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sem_wait(&handover->is_done);
    for (int listener = handover->listener;;) {
        struct seccomp_notif request = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
            continue;
        int error = error_for(&request.data);
        struct seccomp_notif_resp answer = {.id = request.id,
                                            .error = -error,
                                            .flags = error ? 0 : SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
    return 0;
}

/* Linux 5.7 brought this flag, and has all that is needed here. Older kernels refuse it. */
static int install_filter(void)
{
    enum { COUNT = LENGTH(calls) };
    const unsigned flags = SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    struct sock_filter steps[COUNT + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [COUNT + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
    };

    for (int i = 0; i < COUNT; i++)
        steps[1 + i] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, COUNT - i, 0);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags,
                        &(struct sock_fprog){LENGTH(steps), steps});
}

/* The process that answers starts first, and so stays outside the filter. */
void intercept_system_calls(void)
{
    static _Alignas(16) char stack[1 << 16];
    struct handover *handover =
        mmap(NULL, sizeof *handover, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    CHECK(handover != MAP_FAILED);
    CHECK_OK(sem_init(&handover->is_done, true, 0));
    if (clone(answer_calls, stack + sizeof stack, CLONE_FILES | SIGCHLD, handover) < 0 ||
        (handover->listener = install_filter()) < 0)
        SKIP("system calls cannot be handed to a seccomp listener here");
    sem_post(&handover->is_done);
}

#else

void intercept_system_calls(void)
{
    SKIP("the system's headers are too old for a seccomp listener, which needs Linux 5.7");
}

#endif
