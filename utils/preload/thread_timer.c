#include "thread_timer.h"

#include "base/thread_id.h"
#include "mappings.h"
#include "platform/arch.h"
#include "platform/clock.h"
#include "sender.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The program's own handlers may come to run on the signal stack too. */
enum { NAME_SIZE = 16, SIGNAL_STACK_SIZE = 2 << 20, ROOMY_STACK_SIZE = 32 << 10 };

/* A timer's signal carries its address. */
static char mark;

static _Thread_local struct {
    struct channel *channel; /* NULL while there is no timer */
    timer_t timer;
    uintptr_t stack_start, stack_end;
    void *signal_stack;
    stack_t programs_stack; /* as it believes it to be, while ours stands in */
    char name[NAME_SIZE];
} self __attribute__((tls_model("initial-exec")));

struct frame {
    const struct frame *caller;
    uintptr_t return_address;
};

/* In the order of USER_REGISTER_MASK. */
static void take_registers(const ucontext_t *context, unsigned long long *registers)
{
#if defined(__x86_64__)
    static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                                REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
                                REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        registers[i] = (unsigned long long)context->uc_mcontext.gregs[order[i]];
#elif defined(__aarch64__)
    memcpy(registers, context->uc_mcontext.regs, sizeof context->uc_mcontext.regs);
    registers[USER_SP] = context->uc_mcontext.sp;
    registers[USER_PC] = context->uc_mcontext.pc;
#else
    (void)context;
    registers[USER_SP] = 0;
#endif
}

/* With no limit on its size, the main thread's range takes in the heap too, and so the stacks of
 * coroutines. But there is a gap above those, which msync finds. */
static bool is_on_own_stack(uintptr_t pointer)
{
    const uintptr_t page = pointer - pointer % (uintptr_t)getpagesize();

    return pointer >= self.stack_start && pointer < self.stack_end &&
           syscall(SYS_msync, page, self.stack_end - page, MS_ASYNC) == 0;
}

/* Reads only the live part of the stack, since the register may hold anything. */
__attribute__((no_sanitize_address)) static int add_callers(const unsigned long long *registers,
                                                            unsigned long long *chain)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const struct frame *frame = (const void *)(uintptr_t)registers[USER_FP];
    uintptr_t floor = (uintptr_t)registers[USER_SP];
    int depth = 1;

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

static void take_sample(const siginfo_t *info, void *context)
{
    int program_errno = errno, cancel_state;
    unsigned long long chain[MAX_CHAIN], registers[MOST_USER_REGISTERS] = {0};

    take_registers(context, registers);
    const uintptr_t pointer = (uintptr_t)registers[USER_SP];
    const bool has_stack = self.channel->wants_chains && is_on_own_stack(pointer);
    chain[0] = (uintptr_t)arch_program_counter(context);
    int depth = has_stack ? add_callers(registers, chain) : 1;
    /* Reading the mappings passes cancellation points, which the interrupted code may not have. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    mappings_cover(chain, depth, self.channel->wants_stacks);
    send_name_if_changed();

    struct tally_record record = sender_record(TALLY_RECORD_SAMPLE);
    record.as.sample.ip = chain[0];
    /* The kernel looks at CPU timers only at its tick, so several periods may have passed. */
    record.as.sample.period = self.channel->period_ns * (1 + (unsigned long long)info->si_overrun);
    record.as.sample.depth = depth;
    record.as.sample.domain = PAPI_DOM_USER;
    if (has_stack && self.channel->wants_stacks) {
        const uintptr_t size = self.stack_end - pointer;
        record.as.sample.registers = registers;
        record.as.sample.stack = (const void *)pointer; /* NOLINT(performance-no-int-to-ptr) */
        record.as.sample.stack_size = size < MAX_TIMER_STACK ? (int)size : MAX_TIMER_STACK;
    }
    sender_send(&record, chain, (size_t)depth * sizeof *chain);
    pthread_setcancelstate(cancel_state, NULL);
    errno = program_errno;
}

bool thread_timer_handle(const siginfo_t *info, void *context)
{
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &mark)
        return false;
    if (self.channel && !atomic_load(&self.channel->is_closed))
        take_sample(info, context);
    return true;
}

/* A coroutine's stack may be too small for even the kernel's part of a signal's frame. */
static void provide_signal_stack(void)
{
    stack_t stack;

    if (self.signal_stack || syscall(SYS_sigaltstack, NULL, &stack) != 0)
        return;
    void *memory = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return;
    self.signal_stack = memory;
    thread_timer_swap_stack(&stack, NULL);
}

int thread_timer_swap_stack(const stack_t *wanted, stack_t *former)
{
    const stack_t own = {.ss_sp = self.signal_stack, .ss_size = SIGNAL_STACK_SIZE};
    const bool stands_in = wanted && own.ss_sp &&
                           (wanted->ss_flags & SS_DISABLE || wanted->ss_size < ROOMY_STACK_SIZE);
    stack_t before;

    if (syscall(SYS_sigaltstack, stands_in ? &own : wanted, &before) != 0)
        return -1;
    if (own.ss_sp && before.ss_sp == own.ss_sp) {
        const int in_use = before.ss_flags & SS_ONSTACK;
        before = self.programs_stack;
        before.ss_flags |= before.ss_flags & SS_DISABLE ? 0 : in_use;
    }
    if (stands_in)
        self.programs_stack = *wanted;
    if (former)
        *former = before;
    return 0;
}

void thread_timer_free_stack(void)
{
    stack_t stack;

    if (!self.signal_stack || syscall(SYS_sigaltstack, NULL, &stack) != 0 ||
        (stack.ss_sp == self.signal_stack &&
         syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0))
        return;
    munmap(self.signal_stack, SIGNAL_STACK_SIZE);
    self.signal_stack = NULL;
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
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_ptr = &mark};
    struct timespec period = {(time_t)(channel->period_ns / NS_PER_SECOND),
                              (long)(channel->period_ns % NS_PER_SECOND)};
    sigset_t only;

    self.channel = NULL;
    if (channel->wants_chains)
        find_stack();
    provide_signal_stack();
    event._sigev_un._tid = current_tid();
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
