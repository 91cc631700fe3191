#include "build_config.h"
#include "support/test.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct perf_event_attr kernel_event(unsigned type, unsigned config)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = type,
                                    .config = config,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
}

int open_kernel_event(struct perf_event_attr attr, int leader)
{
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}

static struct perf_event_attr instructions(void)
{
    return kernel_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}

static bool opens(struct perf_event_attr attr)
{
    int fd = open_kernel_event(attr, -1);

    return fd >= 0 && close(fd) == 0;
}

bool may_open_events(void)
{
    return opens(kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK));
}

bool may_count_kernel(void)
{
    struct perf_event_attr attr = kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);

    attr.exclude_kernel = 0;
    return opens(attr);
}

const char *expected_backend(void)
{
    const char *backend = getenv("TALLY_BACKEND");

    return backend && *backend ? backend : may_open_events() ? "perf_event" : "timer";
}

bool uses_perf_event(void)
{
    return strcmp(expected_backend(), "timer") != 0 && may_open_events();
}

bool uses_emulation(void)
{
    const char *backend = getenv("TALLY_BACKEND");

    return backend && (strcmp(backend, "perfmon2") == 0 || strcmp(backend, "perfctr") == 0);
}

void need_direct_backend(void)
{
    need_perf_event();
    if (uses_emulation())
        SKIP("only the perf_event backend does this");
}

bool uses_pmu(void)
{
    return uses_perf_event() && opens(instructions());
}

bool uses_user_reads(void)
{
    struct perf_event_attr attr = instructions();
    size_t size = sysconf(_SC_PAGESIZE);
    bool offered = false;

#ifdef __aarch64__
    attr.config1 = 2;
#endif
    int fd = uses_pmu() && strcmp(expected_backend(), "perfmon2") != 0 ? open_kernel_event(attr, -1)
                                                                       : -1;
    if (fd < 0)
        return false;
    struct perf_event_mmap_page *page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (page != MAP_FAILED) {
        offered = page->cap_user_rdpmc && page->index;
        munmap(page, size);
    }
    close(fd);
    /* The library keeps to read(2) where there are two kinds of core. */
    return offered && access("/sys/bus/event_source/devices/cpu_atom", F_OK) != 0;
}

void need_events(void)
{
    if (!may_open_events())
        SKIP(errno == ENOSYS ? "there is no perf_event_open" : "perf_event_open is forbidden");
}

void need_perf_event(void)
{
    need_events();
    if (!uses_perf_event())
        SKIP("TALLY_BACKEND turns perf_event off");
}

void need_pmu(void)
{
    need_perf_event();
    if (!uses_pmu())
        SKIP("there are no hardware counters");
}

void need_no_pmu(void)
{
    if (uses_pmu())
        SKIP("it needs a machine without hardware counters");
}

void need_user_reads(void)
{
    need_pmu();
    if (!uses_user_reads())
        SKIP("the kernel offers no user-space reads");
}

void need_emulated_pmu(void)
{
    need_pmu();
    if (!getenv("PMU_VM"))
        SKIP("it needs the exact counts of the emulated PMU");
    if (sysconf(_SC_NPROCESSORS_ONLN) > 1)
        SKIP("an emulated CPU also counts what the others run meanwhile");
}

struct hog hog_counters(int spared)
{
    /* The emulations pin their own events, as the originals never shared a counter. */
    need_direct_backend();
    struct perf_event_attr attr = instructions();
    struct hog hog = {0};
    uint64_t count;

    attr.pinned = 1;
    /* A pinned event that finds no counter reads as empty. */
    for (bool has_counter = true; has_counter; hog.count++) {
        CHECK(hog.count < LENGTH(hog.fds));
        hog.fds[hog.count] = open_kernel_event(attr, -1);
        CHECK_AT_LEAST(hog.fds[hog.count], 0);
        has_counter = read(hog.fds[hog.count], &count, sizeof count) > 0;
    }
    for (int i = 0; i <= spared && hog.count > 0; i++)
        close(hog.fds[--hog.count]);
    return hog;
}

void release_counters(struct hog *hog)
{
    while (hog->count > 0)
        close(hog->fds[--hog->count]);
}

void skip_under_qemu_user(const char *reason)
{
#ifdef UNDER_QEMU_USER
    SKIP(reason);
#else
    (void)reason;
#endif
}

void need_libpfm(void)
{
    if (!BUILT_WITH_LIBPFM)
        SKIP(LACKS_LIBPFM);
}

void need_hwloc(void)
{
    if (!BUILT_WITH_HWLOC)
        SKIP(LACKS_HWLOC);
}

void need_io_accounting(void)
{
    if (access("/proc/self/io", R_OK) != 0)
        SKIP("the kernel keeps no I/O statistics");
}
