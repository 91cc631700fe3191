/* Overflows with no sampling format. */
#include "steps.h"

#include "base/thread_id.h"
#include "platform/arch.h"
#include "support/sampling.h"

#include <fcntl.h>

static volatile int context_fd, signals, signals_in_loop;
static bool has_messages;

static void on_overflow(int number, siginfo_t *info, void *interrupted)
{
    char *pc = arch_program_counter(interrupted);

    (void)number;
    CHECK_EQ(info->si_fd, context_fd);
    CHECK_EQ(info->si_code, POLL_IN);
    CHECK_EQ(has_message(context_fd), has_messages);
    if (has_messages)
        CHECK_EQ(next_message(context_fd).type, PFM_MSG_OVFL);
    signals++;
    signals_in_loop += pc >= busy_loop_start() && pc < busy_loop_end();
    value_of(context_fd, 0, FIRST);
    CHECK_OK(pfm_restart(context_fd));
}

static void start_signals(uint32_t flags, uint64_t select, uint64_t period)
{
    struct sigaction action = {.sa_sigaction = on_overflow, .sa_flags = SA_SIGINFO};
    pfarg_pmd_t pmd = periodic(FIRST, period, PFM_REGFL_OVFL_NOTIFY);
    int fd = context_fd = new_context(flags);

    has_messages = !(flags & PFM_FL_OVFL_NO_MSG);
    CHECK_OK(sigaction(SIGURG, &action, NULL));
    program(fd, 0, FIRST, select);
    CHECK_OK(load_onto(fd, current_tid()));
    CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    CHECK_OK(fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, current_tid()}));
    CHECK_OK(fcntl(fd, F_SETSIG, SIGURG));
    CHECK_OK(fcntl(fd, F_SETFL, O_ASYNC));
    CHECK_OK(pfm_start(fd, NULL));
}

TEST(a_handler_reads_and_restarts)
{
    start_signals(0, FAULT_SELECT, 100);
    touch_pages(2010);
    CHECK_EQ(signals, 20);
    CHECK_EQ(count_threads(), 1 + sanitizer_threads());
    CHECK_OK(pfm_close(context_fd));
    CHECK_EQ(signals, 20);
}

TEST(the_signal_comes_where_the_time_went)
{
    need_no_thread_sanitizer(
        "ThreadSanitizer moves a signal that a handler raises to another place");
    start_signals(PFM_FL_SHARED | PFM_FL_OVFL_NO_MSG, CLOCK_SELECT, MILLISECOND);
    while (signals < 40)
        busy_loop(1000000);
    CHECK_OK(pfm_stop(context_fd));
    CHECK_AT_LEAST(signals_in_loop, 30);
}

TEST(cycles_overflow_once_a_period)
{
    need_emulated_pmu();
    start_signals(PFM_FL_SHARED | PFM_FL_OVFL_NO_MSG, CYCLE_SELECT,
                  200000 * emulated_cycles_per_instruction());
    int total = new_context(PFM_FL_SHARED);
    program(total, 0, FIRST, INSTRUCTION_SELECT);
    start_on_self(total);
    busy_loop(2050000);
    /* The instructions of the handlers count only in the total. */
    long long periods = value_of(total, 0, FIRST) / 200000;
    CHECK_AT_LEAST(periods, 20);
    CHECK_RANGE(signals, periods - 1, periods);
    CHECK_EQ(signals_in_loop, signals);
}

TEST(reads_stay_whole_under_overflows)
{
    int counter = count_own_faults(PFM_FL_SHARED);

    start_signals(PFM_FL_SHARED | PFM_FL_OVFL_NO_MSG, CLOCK_SELECT, MILLISECOND / 5);
    for (long long before = 0, now; signals < 50; before = now) {
        value_of(context_fd, 0, FIRST);
        touch_pages(1);
        busy_loop(2000);
        now = value_of(counter, 0, FIRST);
        CHECK_FAULTS(now - before, 1);
    }
}

static int overflow_after_100_faults(uint32_t flags)
{
    int fd = new_context(0);
    pfarg_pmd_t pmd = periodic(FIRST, 100, flags);

    pmd.reg_long_reset = -5000ULL;
    pmd.reg_reset_pmds[SECOND / PFM_BPL] = 1 << SECOND % PFM_BPL;
    program(fd, 0, FIRST, FAULT_SELECT);
    program(fd, 0, SECOND, FAULT_SELECT);
    CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    start_on_self(fd);
    touch_pages(1000);
    return fd;
}

static void check_masking_and_restart(void)
{
    int fd = overflow_after_100_faults(PFM_REGFL_OVFL_NOTIFY);
    pfarg_ovfl_msg_t message = next_message(fd).pfm_ovfl_msg;

    CHECK_EQ(message.msg_ovfl_pid, current_tid());
    CHECK_EQ(message.msg_ovfl_pmds[FIRST / PFM_BPL], 1);
    CHECK_EQ(value_of(fd, 0, FIRST), 0);
    CHECK_RANGE(value_of(fd, 0, SECOND), 99, 100);
    CHECK_OK(pfm_restart(fd));
    CHECK_ERRNO(pfm_restart(fd), EBUSY);
    touch_pages(1000);
    CHECK_FAULTS(value_of(fd, 0, FIRST) + 5000, 1000);
    CHECK_FAULTS(value_of(fd, 0, SECOND), 1000);
    CHECK(!has_message(fd));
}

TEST(an_overflow_masks_until_the_long_reset)
{
    check_masking_and_restart();
}

TEST(a_thread_that_blocks_signals_is_served_too)
{
    block_signal(SIGWINCH, true);
    block_signal(SIGURG, true);
    check_masking_and_restart();
}

TEST(without_notify_it_stays_masked)
{
    int fd = overflow_after_100_faults(0);

    CHECK(!has_message(fd));
    CHECK_ERRNO(pfm_restart(fd), EBUSY);
    CHECK_RANGE(value_of(fd, 0, SECOND), 99, 100);
}

TEST(the_queue_holds_eight_messages)
{
    int fd = count_own_faults(0), messages = 0;
    pfarg_pmd_t pmd = periodic(FIRST, 10, PFM_REGFL_OVFL_NOTIFY);

    CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    for (int i = 0; i < 12; i++) {
        touch_pages(20);
        CHECK_OK(pfm_restart(fd));
    }
    CHECK_OK(pfm_stop(fd));
    for (; has_message(fd); messages++)
        next_message(fd);
    CHECK_EQ(messages, 8);
}

TEST(a_program_survives_exec_with_an_overflow_pending)
{
    CHECK_OK(pfm_close(new_context(0)));
    pid_t child = fork();

    if (child == 0) {
        start_signals(0, FAULT_SELECT, 100);
        CHECK_OK(fcntl(context_fd, F_SETSIG, 0));
        block_signal(SIGWINCH, true);
        touch_pages(200);
        execl("/bin/sh", "sh", "-c", ":", NULL);
        _exit(1);
    }
    reap(child);
}

static volatile int own_signals;

static void count_signal(int number)
{
    (void)number;
    own_signals++;
}

TEST(the_program_keeps_its_window_signal)
{
    struct sigaction action;

    signal(SIGWINCH, count_signal);
    check_masking_and_restart();
    CHECK_EQ(count_threads(), 1 + sanitizer_threads());
    CHECK_OK(sigaction(SIGWINCH, NULL, &action));
    CHECK(action.sa_handler == count_signal);
    CHECK_EQ(own_signals, 0);
}

TEST(the_program_keeps_both_signals)
{
    signal(SIGWINCH, count_signal);
    signal(SIGURG, count_signal);
    check_masking_and_restart();
    raise(SIGWINCH);
    raise(SIGURG);
    CHECK_EQ(own_signals, 2);
}

static void take_signal(int number)
{
    signal(number, count_signal);
}

static void block(int number)
{
    block_signal(number, true);
}

static int load_with_period(void)
{
    int fd = new_context(PFM_FL_SHARED);
    pfarg_pmd_t pmd = periodic(FIRST, 100, PFM_REGFL_OVFL_NOTIFY);

    program(fd, 0, FIRST, FAULT_SELECT);
    CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    CHECK_OK(load_onto(fd, current_tid()));
    return fd;
}

static void check_one_overflow(int fd)
{
    CHECK_OK(pfm_start(fd, NULL));
    touch_pages(150);
    CHECK_EQ(next_message(fd).type, PFM_MSG_OVFL);
    CHECK_EQ(value_of(fd, 0, FIRST), 0);
    CHECK_OK(pfm_stop(fd));
    CHECK_OK(pfm_restart(fd));
}

static void check_starts_give_way(void (*claim)(int))
{
    int fd = load_with_period();

    claim(SIGWINCH);
    check_one_overflow(fd);
    CHECK_EQ(count_threads(), 1 + sanitizer_threads());
    claim(SIGURG);
    check_one_overflow(fd);
    CHECK_EQ(own_signals, 0);
}

TEST(a_start_gives_way_to_a_later_handler)
{
    check_starts_give_way(take_signal);
}

TEST(a_start_gives_way_to_a_later_mask)
{
    sigset_t pending;

    check_starts_give_way(block);
    CHECK_OK(sigpending(&pending));
    CHECK(!sigismember(&pending, SIGWINCH) && !sigismember(&pending, SIGURG));
}

static void check_stop_tells(void (*claim)(int))
{
    int fd = load_with_period();

    CHECK_OK(pfm_start(fd, NULL));
    claim(SIGWINCH);
    touch_pages(150);
    CHECK_ERRNO(pfm_stop(fd), EBUSY);
    CHECK_EQ(next_message(fd).type, PFM_MSG_OVFL);
    CHECK_OK(pfm_restart(fd));
    check_one_overflow(fd);
}

TEST(a_stop_tells_of_a_handler_that_hid_an_overflow)
{
    check_stop_tells(take_signal);
}

TEST(a_stop_tells_of_a_mask_that_hid_an_overflow)
{
    check_stop_tells(block);
}
