/* The default sampling buffer, and a format of the program's own. */
#include "steps.h"

#include "support/sampling.h"

#include <fcntl.h>

static char default_name[] = PFM_DFL_SMPL_NAME;

static int create_with_buffer(size_t size)
{
    pfm_dfl_smpl_arg_t argument = {.buf_size = size};

    need_events();
    return pfm_create_context(&(pfarg_ctx_t){0}, default_name, &argument, sizeof argument);
}

/* Each entry has one value: the events since the one before. */
struct entry {
    pfm_dfl_smpl_entry_t head;
    uint64_t events;
};

static const pfm_dfl_smpl_hdr_t *sample_into(int fd, size_t size, uint64_t select, pfarg_pmd_t pmd)
{
    pmd.reg_smpl_pmds[SECOND / PFM_BPL] = pmd.reg_reset_pmds[SECOND / PFM_BPL] =
        1 << SECOND % PFM_BPL;
    program(fd, 0, FIRST, select);
    program(fd, 0, SECOND, select == CYCLE_SELECT ? INSTRUCTION_SELECT : select);
    CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    void *buffer = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    CHECK(buffer != MAP_FAILED);
    return buffer;
}

TEST(a_full_buffer_notifies_and_restarts)
{
    int resources = count_resources(), fd = create_with_buffer(2000);
    const pfm_dfl_smpl_hdr_t *header =
        sample_into(fd, 2000, FAULT_SELECT, periodic(FIRST, 20, PFM_REGFL_OVFL_NOTIFY));

    start_on_self(fd);
    touch_pages(2000);
    CHECK_EQ(next_message(fd).type, PFM_MSG_OVFL);
    CHECK_EQ(header->hdr_overflows, 1);
    CHECK_EQ(header->hdr_count,
             (2000 - sizeof *header - header->hdr_min_buf_space) / sizeof(struct entry) + 1);
    CHECK_OK(pfm_restart(fd));
    CHECK_EQ(header->hdr_cur_offs, sizeof *header);
    touch_pages(105);
    CHECK_OK(pfm_close(fd));
    CHECK_EQ(header->hdr_count, 5);
    munmap((void *)header, 2000);
    CHECK_EQ(count_resources(), resources);
}

TEST(random_periods_are_those_recorded)
{
    int fd = create_with_buffer(8192), changes = 0;
    pfarg_pmd_t pmd = periodic(FIRST, 50, PFM_REGFL_RANDOM);

    pmd.reg_random_mask = 31;
    const pfm_dfl_smpl_hdr_t *header = sample_into(fd, 8192, FAULT_SELECT, pmd);
    const struct entry *entries = (const void *)(header + 1);
    start_on_self(fd);
    touch_pages(3000);
    CHECK_OK(pfm_stop(fd));
    CHECK_RANGE(header->hdr_count, 3000 / 81, 3000 / 50);
    for (unsigned i = 1; i < header->hdr_count; i++) {
        long long period = -entries[i].head.last_reset_val;
        CHECK_RANGE(period, 50, 81);
        CHECK_RANGE(entries[i].events, period - 1, period + 3);
        changes += entries[i].head.last_reset_val != entries[i - 1].head.last_reset_val;
    }
    CHECK_AT_LEAST(changes, 10);
}

static void sample_child(uint64_t select, void (*work)(long long), long long amount,
                         long long period)
{
    int fd = create_with_buffer(8192);
    const pfm_dfl_smpl_hdr_t *header = sample_into(fd, 8192, select, periodic(FIRST, period, 0));
    const struct entry *entries = (const void *)(header + 1);
    long long between =
        select == CYCLE_SELECT ? period / emulated_cycles_per_instruction() : period;
    pid_t child = stopped_child(work, amount);

    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    kill(child, SIGCONT);
    CHECK_EQ(next_message(fd).type, PFM_MSG_END);
    reap(child);
    CHECK_EQ(header->hdr_count, 40);
    for (unsigned i = 1; i < header->hdr_count; i++) {
        CHECK_EQ(entries[i].head.pid, child);
        CHECK_EQ(entries[i].head.ovfl_pmd, FIRST);
        CHECK_EQ(entries[i].head.last_reset_val, -period);
        CHECK(entries[i].head.tstamp > entries[i - 1].head.tstamp);
        CHECK_RANGE(entries[i].events, between * 9 / 10, between * 11 / 10);
    }
}

TEST(a_child_s_faults_are_sampled_to_its_end)
{
    sample_child(FAULT_SELECT, touch_pages, 4010, 100);
}

TEST(a_child_s_cycles_are_sampled)
{
    need_emulated_pmu();
    sample_child(CYCLE_SELECT, run_loop, 2020000, 100000 * emulated_cycles_per_instruction());
}

/* The periods that the entries state. Each is at least the one that was asked for. */
static long long sum_of_periods(const pfm_dfl_smpl_hdr_t *header, long long period)
{
    const struct entry *entries = (const void *)(header + 1);
    long long sum = 0;

    for (unsigned i = 0; i < header->hdr_count; i++) {
        CHECK_AT_LEAST(-entries[i].head.last_reset_val, period);
        sum += -entries[i].head.last_reset_val;
    }
    return sum;
}

/* FIRST samples with a random period, and a third PMD counts the same event. */
static void sample_child_randomly(uint64_t select, void (*work)(long long), long long amount,
                                  long long period, long long events)
{
    enum { SIZE = 1 << 15, THIRD = SECOND + 1 };
    int fd = create_with_buffer(SIZE);
    pfarg_pmd_t pmd = periodic(FIRST, period, PFM_REGFL_RANDOM);

    pmd.reg_random_mask = period > 10000 ? 0xFFF : 0xF;
    const pfm_dfl_smpl_hdr_t *header = sample_into(fd, SIZE, select, pmd);
    program(fd, 0, THIRD, select);
    measure_child(fd, stopped_child(work, amount));
    long long total = value_of(fd, 0, THIRD), mean = period + pmd.reg_random_mask / 2;
    CHECK_RANGE(total, events, events + events / 100);
    CHECK_RANGE(sum_of_periods(header, period), total - 3 * mean, total);
    CHECK_RANGE(header->hdr_count, total / mean * 95 / 100, total / period);
}

TEST(random_periods_lose_none_of_a_child_s_faults)
{
    sample_child_randomly(FAULT_SELECT, touch_pages, 20000, 100, 20000);
}

TEST(random_periods_lose_none_of_a_child_s_cycles)
{
    need_emulated_pmu();
    int pace = emulated_cycles_per_instruction();
    sample_child_randomly(CYCLE_SELECT, run_loop, 10000000, 100000LL * pace, 20000000LL * pace);
}

TEST(a_short_period_follows_a_long_first_one)
{
    enum { SIZE = 1 << 15 };
    int fd = create_with_buffer(SIZE);
    pfarg_pmd_t pmd = periodic(FIRST, 100, 0);
    int gate[2];

    pmd.reg_value = -5000ULL;
    const pfm_dfl_smpl_hdr_t *header = sample_into(fd, SIZE, FAULT_SELECT, pmd);
    CHECK_OK(pipe2(gate, O_NONBLOCK));
    pid_t child = fork();
    if (child == 0) {
        while (read(gate[0], &(char){0}, 1) != 1)
            touch_pages(100);
        _exit(0);
    }
    run_apart(child);
    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    while (*(const volatile uint64_t *)&header->hdr_count < 100)
        usleep(1000);
    CHECK_EQ(write(gate[1], "", 1), 1);
    reap(child);
    CHECK_EQ(((const struct entry *)(header + 1))[99].head.last_reset_val, -100);
}

/* With the carrier blocked, nobody empties the ring. */
TEST(an_entry_stands_for_the_records_that_were_dropped)
{
    enum { SIZE = 1 << 20, PERIOD = 2, PAGES = 10000, THIRD = SECOND + 1 };
    int fd = create_with_buffer(SIZE);

    if (sysconf(_SC_PAGESIZE) > 4096)
        SKIP("with larger pages the ring has room for all records");
    const pfm_dfl_smpl_hdr_t *header =
        sample_into(fd, SIZE, FAULT_SELECT, periodic(FIRST, PERIOD, 0));
    program(fd, 0, THIRD, FAULT_SELECT);
    start_on_self(fd);
    block_signal(SIGWINCH, true);
    touch_pages(PAGES);
    block_signal(SIGWINCH, false);
    touch_pages(100);
    CHECK_OK(pfm_stop(fd));
    long long total = value_of(fd, 0, THIRD);
    CHECK_RANGE(header->hdr_count, 100, PAGES / PERIOD);
    CHECK_RANGE(sum_of_periods(header, PERIOD), total - total / 100, total);
}

TEST(a_throttled_count_is_not_read)
{
    enum { SIZE = 1 << 22, PASSES = 1000000, THIRD = SECOND + 1 };
    pfarg_pmd_t cycles = {.reg_num = THIRD};

    need_emulated_pmu();
    if (!is_x86_guest())
        SKIP("it needs a PMU that interrupts at once");
    int fd = create_with_buffer(SIZE);
    sample_into(fd, SIZE, CYCLE_SELECT, periodic(FIRST, 200, 0));
    program(fd, 0, THIRD, CYCLE_SELECT);
    measure_child(fd, stopped_child(run_loop, PASSES));
    CHECK_ERRNO(pfm_read_pmds(fd, &cycles, 1), EBUSY);
}

TEST(bad_buffers_and_mappings_are_refused)
{
    int fd = create_with_buffer(4096);
    char unknown[] = "pebs";

    CHECK_ERRNO(create_with_buffer(130), EINVAL);
    CHECK_ERRNO(create_with_buffer(SIZE_MAX), ENOMEM);
    CHECK_ERRNO(pfm_create_context(&(pfarg_ctx_t){0}, unknown, NULL, 0), EINVAL);
    CHECK_ERRNO(pfm_create_context(&(pfarg_ctx_t){0}, default_name, unknown, sizeof unknown),
                EINVAL);
    CHECK_ERRNO((long)mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0), EINVAL);
    CHECK_ERRNO((long)mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE, fd, 0), EINVAL);
    CHECK_ERRNO((long)mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, new_context(0), 0), EINVAL);
}

static int exits;

static int size_of_total(uint32_t flags, void *argument, size_t *size)
{
    (void)flags, (void)argument;
    *size = sizeof(uint64_t);
    return 0;
}

static int add_event_id(void *total, struct pfm_ovfl_arg *overflow, unsigned long ip, uint64_t time,
                        void *regs)
{
    (void)ip, (void)time, (void)regs;
    *(uint64_t *)total += overflow->pmd_eventid;
    overflow->ovfl_ctrl = PFM_OVFL_CTRL_RESET;
    return 0;
}

static int count_exit(void *total)
{
    (void)total;
    exits++;
    return 0;
}

TEST(a_custom_format_gets_each_overflow)
{
    static char name[] = "total";
    static struct pfm_smpl_fmt format = {.fmt_name = name,
                                         .fmt_getsize = size_of_total,
                                         .fmt_handler = add_event_id,
                                         .fmt_exit = count_exit};
    pfarg_pmd_t pmd = periodic(FIRST, 100, 0);

    CHECK_OK(pfm_close(new_context(0)));
    CHECK_OK(pfm_fmt_register(&format));
    CHECK_EQ(pfm_fmt_register(&format), -EBUSY);
    int fd = pfm_create_context(&(pfarg_ctx_t){0}, name, NULL, 0);
    pmd.reg_smpl_eventid = 3;
    const uint64_t *total = (const void *)sample_into(fd, sizeof *total, FAULT_SELECT, pmd);
    start_on_self(fd);
    touch_pages(1010);
    CHECK_OK(pfm_close(fd));
    CHECK_EQ(*total, 30);
    CHECK_EQ(exits, 1);
    CHECK_OK(pfm_fmt_unregister(&format));
    CHECK_ERRNO(pfm_create_context(&(pfarg_ctx_t){0}, name, NULL, 0), EINVAL);
}
