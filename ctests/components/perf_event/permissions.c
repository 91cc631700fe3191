#include "support/test.h"

#include <errno.h>
#include <stdlib.h>

#define MIGRATIONS "perf::CPU-MIGRATIONS"

static void keep_to_user_mode(void)
{
    become_unprivileged();
    need_perf_event();
    if (may_count_kernel())
        SKIP("every user may count kernel mode");
    init_library();
}

TEST(kernel_mode_is_refused_with_the_remedy)
{
    keep_to_user_mode();
    CHECK_EQ(PAPI_get_component_info(0)->available_domains, PAPI_DOM_USER);
    CHECK_ERROR(PAPI_set_domain(PAPI_DOM_KERNEL), PAPI_ENOSUPP);
    CHECK_ERROR(PAPI_add_named_event(empty_set(), FAULTS ":k"), PAPI_EPERM);
    CHECK_CONTAINS(tally_last_error(), "perf_event_paranoid");
}

/* In user mode the kernel's event would open, and stay at 0. */
TEST(migrations_are_unavailable_without_kernel_mode)
{
    keep_to_user_mode();
    CHECK_ERROR(PAPI_query_named_event(MIGRATIONS), PAPI_EPERM);
    CHECK_ERROR(PAPI_add_named_event(empty_set(), MIGRATIONS), PAPI_EPERM);
}

TEST(missing_event_is_not_blamed_on_permissions)
{
    keep_to_user_mode();
    need_no_pmu();
    CHECK_OK(PAPI_set_domain(PAPI_DOM_ALL));
    CHECK_ERROR(PAPI_query_event(PAPI_TOT_INS), PAPI_ENOEVNT);
}

TEST(paranoid_level_is_named_when_it_forbids_everything)
{
    become_unprivileged();
    if (may_open_events() || errno != EACCES)
        SKIP("perf_event_paranoid does not forbid everything");
    setenv("TALLY_BACKEND", "perf_event", 1);
    CHECK_ERROR(PAPI_library_init(PAPI_VER_CURRENT), PAPI_EPERM);
    CHECK_CONTAINS(tally_last_error(), "perf_event_paranoid");
}
