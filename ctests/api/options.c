/* Domains, and the other options. */
#include "support/test.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

static int set_domain_of(int set, int domain)
{
    return PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {0, set, domain}});
}

static int domain_of(int set)
{
    PAPI_option_t option = {.domain.eventset = set};

    CHECK_OK(PAPI_get_opt(PAPI_DOMAIN, &option));
    return option.domain.domain;
}

static void need_kernel_mode(void)
{
    need_perf_event();
    if (!may_count_kernel())
        SKIP("this user may not count kernel mode");
}

static void fault_in_kernel(long long pages)
{
    size_t page = sysconf(_SC_PAGESIZE), size = pages * page;
    char *memory = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int zeros = open("/dev/zero", O_RDONLY);

    madvise(memory, size, MADV_NOHUGEPAGE);
    mprotect(memory, size, PROT_READ | PROT_WRITE); /* touch_pages says why only now */
    CHECK_EQ(read(zeros, memory, size), size);
    close(zeros);
    munmap(memory, size);
}

TEST(default_domain_is_user_mode)
{
    int set = new_set(EVENTS(FAULTS));

    CHECK_EQ(PAPI_get_opt(PAPI_DEFDOM, NULL), PAPI_DOM_USER);
    CHECK_EQ(domain_of(set), PAPI_DOM_USER);
}

TEST(all_domains_means_those_offered)
{
    int earlier = new_set(EVENTS(FAULTS));
    int offered = PAPI_get_component_info(0)->available_domains;

    CHECK_OK(PAPI_set_cmp_domain(PAPI_DOM_ALL, 0));
    CHECK_EQ(PAPI_get_cmp_opt(PAPI_DEFDOM, NULL, 0), offered);
    int later = new_set(EVENTS(FAULTS));
    CHECK_EQ(domain_of(later), offered);
    CHECK_EQ(domain_of(earlier), PAPI_DOM_USER);
    CHECK_EQ(least_count(later, touch_pages, 20), 20);
}

TEST(bad_domains_are_refused)
{
    int set = new_set(EVENTS(FAULTS));

    CHECK_ERROR(PAPI_set_domain(0), PAPI_EINVAL);
    CHECK_ERROR(PAPI_set_domain(PAPI_DOM_MAX + 1), PAPI_EINVAL);
    CHECK_ERROR(PAPI_set_domain(PAPI_DOM_OTHER), PAPI_ENOSUPP);
    CHECK(PAPI_set_cmp_domain(PAPI_DOM_USER, 99) < 0);
    CHECK_ERROR(set_domain_of(set, PAPI_DOM_OTHER), PAPI_EINVAL_DOM);
    CHECK_EQ(PAPI_get_opt(PAPI_DEFDOM, NULL), PAPI_DOM_USER);
    CHECK_EQ(domain_of(set), PAPI_DOM_USER);
}

TEST(domain_needs_a_stopped_set)
{
    int set = empty_set();

    CHECK_ERROR(set_domain_of(set + 1, PAPI_DOM_USER), PAPI_ENOEVST);
    CHECK_OK(set_domain_of(set, PAPI_DOM_ALL));
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_EQ(domain_of(set), PAPI_get_component_info(0)->available_domains);
    CHECK_OK(PAPI_start(set));
    CHECK_ERROR(set_domain_of(set, PAPI_DOM_USER), PAPI_EISRUN);
}

TEST(domain_applies_to_events_already_in_the_set)
{
    need_no_thread_sanitizer("ThreadSanitizer faults in user mode on whatever the kernel writes");
    need_kernel_mode();
    int set = new_set(EVENTS(FAULTS));
    CHECK_EQ(least_count(set, fault_in_kernel, 50), 0);
    CHECK_OK(set_domain_of(set, PAPI_DOM_KERNEL));
    CHECK_EQ(least_count(set, fault_in_kernel, 50), 50);
    CHECK_EQ(least_count(set, touch_pages, 50), 0);
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_EQ(domain_of(set), PAPI_DOM_USER);
}

TEST(qualifier_overrides_the_domain)
{
    long long values[2];

    need_kernel_mode();
    count_work(new_set(EVENTS(FAULTS ":k", FAULTS)), fault_in_kernel, 200, values);
    CHECK_FAULTS(values[0], 200);
    CHECK_FAULTS(values[1], 0);
}

TEST(kernel_instructions_are_counted_on_request)
{
    need_pmu();
    need_kernel_mode();
    int set = new_set(EVENTS("PAPI_TOT_INS"));
    long long user = least_count(set, touch_pages, 100);
    CHECK_OK(set_domain_of(set, PAPI_DOM_USER | PAPI_DOM_KERNEL));
    CHECK_AT_LEAST(least_count(set, touch_pages, 100), user + 100 * 100);
}

TEST(unknown_options_are_refused)
{
    PAPI_option_t option = {0};

    init_library();
    CHECK_ERROR(PAPI_set_opt(999, &option), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_opt(999, &option), PAPI_EINVAL);
    CHECK_ERROR(PAPI_get_cmp_opt(999, &option, 0), PAPI_EINVAL);
}

TEST(options_give_the_librarys_records)
{
    PAPI_option_t option = {0};

    init_library();
    CHECK_OK(PAPI_get_opt(PAPI_HWINFO, &option));
    CHECK(option.hw_info == PAPI_get_hardware_info());
    CHECK_EQ(PAPI_get_opt(PAPI_CLOCKRATE, NULL), option.hw_info->cpu_max_mhz);
    CHECK_EQ(PAPI_get_opt(PAPI_MAX_CPUS, NULL), option.hw_info->ncpu);
    CHECK_OK(PAPI_get_cmp_opt(PAPI_COMPONENTINFO, &option, 1));
    CHECK(option.cmp_info == PAPI_get_component_info(1));
}
