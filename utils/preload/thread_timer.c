#include "thread_timer.h"

#include "mappings.h"
#include "platform/arch.h"
#include "platform/clock.h"
#include "sender.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { NAME_SIZE = 16 };

static _Thread_local struct {
    struct channel *channel; /* NULL while there is no timer */
    timer_t timer;
    uintptr_t stack_start, stack_end;
    char name[NAME_SIZE];
} self __attribute__((tls_model("initial-exec")));

struct frame {
    const struct frame *caller;
    uintptr_t return_address;
};

/* Reads only the live part of the thread's own stack, since the register may hold anything. */
static int add_callers(const ucontext_t *context, unsigned long long *chain)
{
#if defined(__x86_64__)
    const struct frame *frame = (const void *)context->uc_mcontext.gregs[REG_RBP];
    uintptr_t floor = (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
    const struct frame *frame = (const void *)context->uc_mcontext.regs[29];
    uintptr_t floor = context->uc_mcontext.sp;
#else
    const struct frame *frame = NULL;
    uintptr_t floor = 0;
    (void)context;
#endif
    int depth = 1;

    if (!self.stack_end || floor < self.stack_start)
        return depth;
    while (depth < MAX_CHAIN && frame && (uintptr_t)frame >= floor &&
           (uintptr_t)frame <= self.stack_end - sizeof *frame &&
           (uintptr_t)frame % sizeof(void *) == 0 && frame->return_address) {
        chain[depth++] = frame->return_address;
        floor = (uintptr_t)(frame + 1);
        frame = frame->caller;
    }
    return depth;
}

static void send_name_if_changed(void)
{
    char name[NAME_SIZE] = "";

    if (prctl(PR_GET_NAME, name) != 0 || strcmp(name, self.name) == 0)
        return;
    struct tally_record record = sender_record(TALLY_RECORD_NAME);
    if (sender_send(&record, name, sizeof name))
        memcpy(self.name, name, sizeof name);
}

void thread_timer_handle(int number, siginfo_t *info, void *context)
{
    int program_errno = errno, cancel_state;
    unsigned long long chain[MAX_CHAIN];

    (void)number;
    if (info->si_code != SI_TIMER || !self.channel || atomic_load(&self.channel->is_closed))
        return;
    chain[0] = (uintptr_t)arch_program_counter(context);
    int depth = self.channel->wants_chains ? add_callers(context, chain) : 1;
    /* Reading the mappings passes cancellation points, which the interrupted code may not have. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    mappings_cover(chain, depth);
    send_name_if_changed();

    struct tally_record record = sender_record(TALLY_RECORD_SAMPLE);
    record.as.sample.ip = chain[0];
    /* The kernel looks at CPU timers only at its tick, so several periods may have passed. */
    record.as.sample.period = self.channel->period_ns * (1 + (unsigned long long)info->si_overrun);
    record.as.sample.depth = depth;
    record.as.sample.domain = PAPI_DOM_USER;
    sender_send(&record, chain, (size_t)depth * sizeof *chain);
    pthread_setcancelstate(cancel_state, NULL);
    errno = program_errno;
}

static void find_stack(void)
{
    pthread_attr_t attributes;
    void *start;
    size_t size;

    if (self.stack_end || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &start, &size) == 0) {
        self.stack_start = (uintptr_t)start;
        self.stack_end = self.stack_start + size;
    }
    pthread_attr_destroy(&attributes);
}

void thread_timer_start(struct channel *channel)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TIMER_SIGNAL};
    struct timespec period = {(time_t)(channel->period_ns / NS_PER_SECOND),
                              (long)(channel->period_ns % NS_PER_SECOND)};
    sigset_t only;

    self.channel = NULL;
    if (channel->wants_chains)
        find_stack();
    event._sigev_un._tid = gettid();
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &self.timer) != 0) {
        atomic_fetch_add(&channel->untimed_threads, 1);
        return;
    }
    self.channel = channel;
    /* Thread pools often start their workers with every signal blocked. */
    sigemptyset(&only);
    sigaddset(&only, TIMER_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    timer_settime(self.timer, 0, &(struct itimerspec){period, period}, NULL);
}

void thread_timer_stop(void)
{
    if (self.channel)
        timer_delete(self.timer);
    self.channel = NULL;
}
