/* Event sets that take turns. */
#include "steps.h"

enum { LATER = 700 };

static int two_sets(uint32_t flags, uint64_t select)
{
    int fd = new_context(0);
    pfarg_setdesc_t sets[] = {{.set_id = LATER, .set_flags = flags, .set_timeout = MILLISECOND},
                              {.set_id = 0, .set_flags = flags, .set_timeout = MILLISECOND}};

    CHECK_OK(pfm_create_evtsets(fd, sets, LENGTH(sets)));
    program(fd, 0, FIRST, select);
    program(fd, LATER, FIRST, select);
    return fd;
}

TEST(only_the_started_set_counts)
{
    int fd = two_sets(0, FAULT_SELECT);

    start_on_self(fd);
    touch_pages(300);
    CHECK_OK(pfm_start(fd, &(pfarg_start_t){.start_set = LATER}));
    touch_pages(600);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 300);
    CHECK_FAULTS(value_of(fd, LATER, FIRST), 600);
    CHECK_OK(pfm_unload_context(fd));
    CHECK_OK(pfm_delete_evtsets(fd, &(pfarg_setdesc_t){.set_id = LATER}, 1));
    CHECK_ERRNO(pfm_getinfo_evtsets(fd, &(pfarg_setinfo_t){.set_id = LATER}, 1), EINVAL);
}

TEST(overflows_switch_sets)
{
    int fd = two_sets(PFM_SETFL_OVFL_SWITCH, FAULT_SELECT);

    for (int set = 0; set <= LATER; set += LATER) {
        pfarg_pmd_t pmd = periodic(SECOND, set ? 300 : 100, 0);
        pmd.reg_set = set;
        pmd.reg_ovfl_switch_cnt = 1;
        program(fd, set, SECOND, FAULT_SELECT);
        CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    }
    start_on_self(fd);
    touch_pages(2020);
    CHECK_OK(pfm_stop(fd));
    CHECK_EQ(info_of(fd, 0).set_runs, 6);
    CHECK_EQ(info_of(fd, LATER).set_runs, 5);
    CHECK_FAULTS(value_of(fd, 0, FIRST), 520);
    CHECK_FAULTS(value_of(fd, LATER, FIRST), 1500);
}

TEST(time_switches_sets)
{
    int fd = two_sets(PFM_SETFL_TIME_SWITCH, CLOCK_SELECT);

    start_on_self(fd);
    while (info_of(fd, LATER).set_runs < 6)
        run_loop(200000);
    CHECK_OK(pfm_stop(fd));
    for (int set = 0; set <= LATER; set += LATER) {
        long long duration = info_of(fd, set).set_act_duration;
        CHECK_AT_LEAST(duration, 4 * MILLISECOND);
        CHECK_RANGE(value_of(fd, set, FIRST), duration * 8 / 10, duration * 12 / 10);
    }
}

TEST(switched_instructions_add_up)
{
    enum { TOTAL = 40000000 };
    need_emulated_pmu();
    int fd = two_sets(PFM_SETFL_TIME_SWITCH, INSTRUCTION_SELECT);

    start_on_self(fd);
    run_loop(TOTAL / 2);
    CHECK_OK(pfm_stop(fd));
    long long first = value_of(fd, 0, FIRST);
    CHECK_RANGE(first, TOTAL * 4LL / 10, TOTAL * 6LL / 10);
    CHECK_RANGE(first + value_of(fd, LATER, FIRST), TOTAL, TOTAL + TOTAL / 100);
}

TEST(switches_lose_none_of_a_child_s_faults)
{
    enum { PAGES = 30000 };
    int fd = two_sets(PFM_SETFL_TIME_SWITCH, FAULT_SELECT);

    measure_child(fd, stopped_child(touch_pages, PAGES));
    CHECK_FAULTS(value_of(fd, 0, FIRST) + value_of(fd, LATER, FIRST), PAGES);
    pfarg_setinfo_t info = info_of(fd, LATER);
    CHECK_EQ(PFM_SETINFO_GAP(&info), 0);
}

TEST(overflows_switch_a_child_s_sets_and_lose_nothing)
{
    enum { PAGES = 30000 };
    int fd = two_sets(PFM_SETFL_OVFL_SWITCH, FAULT_SELECT);

    for (int set = 0; set <= LATER; set += LATER) {
        pfarg_pmd_t pmd = periodic(SECOND, 200, 0);
        pmd.reg_set = set;
        pmd.reg_ovfl_switch_cnt = 1;
        program(fd, set, SECOND, FAULT_SELECT);
        CHECK_OK(pfm_write_pmds(fd, &pmd, 1));
    }
    measure_child(fd, stopped_child(touch_pages, PAGES));
    CHECK_FAULTS(value_of(fd, 0, FIRST) + value_of(fd, LATER, FIRST), PAGES);
    CHECK_RANGE(info_of(fd, LATER).set_runs, 1, PAGES / 400 + 1);
}

TEST(writes_lose_none_of_a_running_child_s_faults)
{
    enum { PAGES = 20000 };
    int fd = new_context(0);
    pid_t child = stopped_child(touch_pages, PAGES);

    program(fd, 0, FIRST, FAULT_SELECT);
    program(fd, 0, SECOND, FAULT_SELECT);
    run_apart(child);
    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    kill(child, SIGCONT);
    while (!has_message(fd))
        program(fd, 0, SECOND, FAULT_SELECT);
    reap(child);
    CHECK_FAULTS(value_of(fd, 0, FIRST), PAGES);
}

TEST(the_times_account_for_new_events_on_a_running_child)
{
    int fd = new_context(0), whole = new_context(PFM_FL_SHARED);
    pid_t child = stopped_child(burn_cpu, 100 * MILLISECOND);

    program(fd, 0, FIRST, FAULT_SELECT);
    program(whole, 0, FIRST, FAULT_SELECT);
    run_apart(child);
    CHECK_OK(load_onto(fd, child));
    CHECK_OK(load_onto(whole, child));
    CHECK_OK(pfm_start(fd, NULL));
    CHECK_OK(pfm_start(whole, NULL));
    kill(child, SIGCONT);
    /* It fails if the child ends in mid-call. */
    for (int round = 0; round < 50 && !has_message(fd); round++)
        pfm_write_pmcs(
            fd, &(pfarg_pmc_t){.reg_num = SECOND, .reg_value = round % 2 ? FAULT_SELECT : 0}, 1);
    reap(child);
    CHECK_EQ(next_message(fd).type, PFM_MSG_END);
    pfarg_setinfo_t info = info_of(fd, 0);
    long long missing = info_of(whole, 0).set_act_duration - info.set_act_duration;
    CHECK_RANGE(PFM_SETINFO_GAP(&info), missing / 2 - MILLISECOND, missing * 2 + MILLISECOND);
}

TEST(joint_sets_take_new_events_and_free_all)
{
    int resources = count_resources();
    pid_t child = stopped_child(touch_pages, 2000);
    int fd = two_sets(PFM_SETFL_TIME_SWITCH, CLOCK_SELECT);

    CHECK_OK(load_onto(fd, child));
    CHECK_OK(pfm_start(fd, NULL));
    program(fd, LATER, FIRST, FAULT_SELECT);
    program(fd, 0, FIRST, FAULT_SELECT);
    kill(child, SIGCONT);
    reap(child);
    CHECK_EQ(next_message(fd).type, PFM_MSG_END);
    CHECK_FAULTS(value_of(fd, 0, FIRST) + value_of(fd, LATER, FIRST), 2000);
    CHECK_OK(pfm_close(fd));
    await_resources(resources);
}

TEST(switches_lose_none_of_a_child_s_instructions)
{
    enum { TOTAL = 40000000 };
    need_emulated_pmu();
    int fd = two_sets(PFM_SETFL_TIME_SWITCH, INSTRUCTION_SELECT);

    measure_child(fd, stopped_child(run_loop, TOTAL / 2));
    CHECK_AT_LEAST(info_of(fd, LATER).set_runs, 2);
    CHECK_RANGE(value_of(fd, 0, FIRST) + value_of(fd, LATER, FIRST), TOTAL, TOTAL + OVERHEAD);
}

TEST(the_times_account_for_sets_that_do_not_fit_together)
{
    enum { TOTAL = 40000000 };
    need_emulated_pmu();
    int fd = two_sets(PFM_SETFL_TIME_SWITCH, INSTRUCTION_SELECT);

    /* The others differ between the sets, or they would be shared. */
    for (int i = 1; i < instruction_counters_beside_cycles(); i++) {
        program(fd, 0, FIRST + i, INSTRUCTION_SELECT);
        program(fd, LATER, FIRST + i, INSTRUCTION_SELECT | PFM_SELECT_KERNEL);
    }
    measure_child(fd, stopped_child(run_loop, TOTAL / 2));
    pfarg_setinfo_t first = info_of(fd, 0), later = info_of(fd, LATER);
    long long counted = value_of(fd, 0, FIRST) + value_of(fd, LATER, FIRST);
    long long active = first.set_act_duration + later.set_act_duration;
    CHECK_AT_LEAST(later.set_runs, 2);
    CHECK_AT_LEAST(count_event_descriptors(), 2 * instruction_counters_beside_cycles() + 3);
    CHECK_RANGE(counted * (active + (long long)PFM_SETINFO_GAP(&first)) / active,
                TOTAL - TOTAL / 50, TOTAL + TOTAL / 50);
}
