/* The libpfm-3 calls, used as the classic programs use them. */
#include "steps.h"

#include <stdlib.h>
#include <string.h>

static pfmlib_input_param_t input = {.pfp_dfl_plm = PFM_PLM3};
static pfmlib_output_param_t output;

static int start_dispatched(void)
{
    int fd = new_context(0);
    pfarg_setinfo_t info = info_of(fd, 0);

    for (unsigned i = 0; i < PFM_MAX_PMCS; i++)
        if (!(info.set_avail_pmcs[i / PFM_BPL] >> i % PFM_BPL & 1))
            pfm_regmask_set(&input.pfp_unavail_pmcs, i);
    CHECK_OK(pfm_dispatch_events(&input, NULL, &output, NULL));
    for (unsigned i = 0; i < output.pfp_pmc_count; i++) {
        pfarg_pmc_t pmc = {.reg_num = output.pfp_pmcs[i].reg_num,
                           .reg_value = output.pfp_pmcs[i].reg_value};
        CHECK_OK(pfm_write_pmcs(fd, &pmc, 1));
    }
    for (unsigned i = 0; i < output.pfp_pmd_count; i++)
        CHECK_OK(pfm_write_pmds(fd, &(pfarg_pmd_t){.reg_num = output.pfp_pmds[i].reg_num}, 1));
    start_on_self(fd);
    return fd;
}

TEST(the_classic_self_program_runs_anywhere)
{
    unsigned counters;

    CHECK_OK(pfm_set_options(&(pfmlib_options_t){0}));
    CHECK_OK(pfm_initialize());
    CHECK_OK(pfm_get_cycle_event(&input.pfp_events[0]));
    CHECK_OK(pfm_get_inst_retired_event(&input.pfp_events[1]));
    CHECK_OK(pfm_get_num_counters(&counters));
    input.pfp_event_count = counters < 2 ? counters : 2;
    int fd = start_dispatched();
    run_loop(1000000);
    CHECK_OK(pfm_self_stop(fd));
    CHECK_AT_LEAST(value_of(fd, 0, output.pfp_pmds[0].reg_num), 50000);
    if (counters > 1)
        CHECK_AT_LEAST(value_of(fd, 0, output.pfp_pmds[1].reg_num), 2000000);
}

TEST(dispatched_instructions_are_exact)
{
    need_emulated_pmu();
    CHECK_OK(pfm_initialize());
    CHECK_OK(pfm_get_inst_retired_event(&input.pfp_events[0]));
    input.pfp_event_count = 1;
    int fd = start_dispatched();
    run_loop(1000000);
    CHECK_RANGE(value_of(fd, 0, output.pfp_pmds[0].reg_num), 2000000, 2000000 + OVERHEAD);
}

TEST(software_events_have_names)
{
    CHECK_OK(pfm_initialize());
    CHECK_OK(pfm_find_full_event("page_faults", &input.pfp_events[0]));
    input.pfp_event_count = 1;
    pfm_regmask_set(&input.pfp_unavail_pmcs, FIRST);
    int fd = start_dispatched();
    touch_pages(800);
    CHECK_EQ(output.pfp_pmds[0].reg_num, SECOND);
    CHECK_FAULTS(value_of(fd, 0, SECOND), 800);
}

TEST(every_event_is_found_by_name_and_code)
{
    unsigned count, found, weight = 0;
    size_t longest;
    pfmlib_regmask_t counters;
    char name[64], *description;
    int code;

    CHECK_OK(pfm_initialize());
    CHECK_OK(pfm_get_num_events(&count));
    CHECK_OK(pfm_get_max_event_name_len(&longest));
    for (unsigned i = 0; i < count; i++) {
        CHECK_OK(pfm_get_full_event_name(&(pfmlib_event_t){.event = i}, name, longest + 1));
        CHECK_OK(pfm_find_event(name, &found));
        CHECK_EQ(found, i);
        CHECK_OK(pfm_get_event_code(i, &code));
        CHECK_OK(pfm_find_event_bycode(code, &found));
        CHECK_EQ(found, i);
        CHECK_EQ(pfm_find_event_bycode_next(code, i, &found), PFMLIB_ERR_NOTFOUND);
        CHECK_OK(pfm_get_event_counters(i, &counters));
        CHECK_OK(pfm_regmask_weight(&counters, &weight));
        CHECK_AT_LEAST(weight, 1);
        CHECK_OK(pfm_get_event_description(i, &description));
        free(description);
    }
    CHECK_EQ(pfm_get_event_name(count, name, sizeof name), PFMLIB_ERR_INVAL);
}

TEST(bad_requests_have_their_own_codes)
{
    pfmlib_event_t event;
    char name[4];

    CHECK_EQ(pfm_get_cycle_event(&event), PFMLIB_ERR_NOINIT);
    CHECK_OK(pfm_initialize());
    CHECK_EQ(pfm_find_full_event("PAGE", &event), PFMLIB_ERR_NOTFOUND);
    CHECK_EQ(pfm_find_full_event("PAGE_FAULTS:ALL", &event), PFMLIB_ERR_UMASK);
    CHECK_OK(pfm_find_full_event("PAGE_FAULTS", &event));
    CHECK_EQ(pfm_get_full_event_name(&event, name, sizeof name), PFMLIB_ERR_FULL);
    CHECK_EQ(pfm_force_pmu(PFMLIB_PENTIUM4_PMU), PFMLIB_ERR_NOTSUPP);
    while (input.pfp_event_count <= PFM_LINUX_COUNT)
        input.pfp_events[input.pfp_event_count++] = event;
    CHECK_EQ(pfm_dispatch_events(&input, NULL, &output, NULL), PFMLIB_ERR_NOASSIGN);
    input.pfp_dfl_plm = 0;
    CHECK_EQ(pfm_dispatch_events(&input, NULL, &output, NULL), PFMLIB_ERR_INVAL);
    CHECK_CONTAINS(pfm_strerror(PFMLIB_ERR_NOASSIGN), "assigned");
    CHECK_CONTAINS(pfm_strerror(-15), "unknown");
}
