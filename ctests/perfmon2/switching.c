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
