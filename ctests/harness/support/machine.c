#include "build_config.h"
#include "support/test.h"

#include <errno.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Set once a test stays on the small core of the emulated Alder Lake. */
static unsigned long long core_pmu;

struct perf_event_attr kernel_event(unsigned type, unsigned config)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = type,
                                    .config =
                                        config | (type == PERF_TYPE_HARDWARE ? core_pmu << 32 : 0),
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

bool lacks_permission(void)
{
    return !getenv("TALLY_BACKEND") && !may_open_events() && (errno == EACCES || errno == EPERM);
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
    int fd = uses_pmu() && strcmp(expected_backend(), "perfmon2") != 0 &&
                     !(uses_emulation() && is_hybrid())
                 ? open_kernel_event(attr, -1)
                 : -1;
    if (fd < 0)
        return false;
    struct perf_event_mmap_page *page = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (page != MAP_FAILED) {
        /*
         * arm64 sets the capability even with user access off, and only the index shows that. On a
         * hybrid CPU the index is also 0 whenever the thread is on the other kind of core.
         */
        offered = page->cap_user_rdpmc && (page->index || is_hybrid());
        munmap(page, size);
    }
    close(fd);
    return offered;
}

static long first_character(const char *path)
{
    FILE *file = fopen(path, "re");
    int character = file ? fgetc(file) : EOF;

    if (file)
        fclose(file);
    return character;
}

bool is_hybrid(void)
{
    return first_character("/sys/bus/event_source/devices/cpu_atom/cpus") >= '0';
}

bool has_watchdog(void)
{
    return first_character("/proc/sys/kernel/nmi_watchdog") == '1';
}

bool is_x86_guest(void)
{
#ifdef __x86_64__
    return getenv("PMU_VM");
#else
    return false;
#endif
}

int emulated_cycles_per_instruction(void)
{
    return is_x86_guest() ? 2 : 1;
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
    if (uses_emulation() && is_hybrid())
        SKIP("this backend knows only one kind of core");
    if (!uses_pmu())
        SKIP("there are no hardware counters");
}

void need_one_core_type(const char *reason)
{
    if (is_hybrid())
        SKIP(reason);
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

void move_to_cpu(int cpu)
{
    cpu_set_t cpus;

    CPU_ZERO(&cpus);
    CPU_SET(cpu, &cpus);
    CHECK_OK(sched_setaffinity(0, sizeof cpus, &cpus));
}

/* It has the fewer counters, and so decides what a set takes. */
static void stay_on_small_core(void)
{
    FILE *file = fopen("/sys/bus/event_source/devices/cpu_atom/type", "re");
    char type[16];

    CHECK(file && fgets(type, sizeof type, file));
    fclose(file);
    core_pmu = strtoull(type, NULL, 10);
    move_to_cpu(1);
}

void need_emulated_pmu(void)
{
    need_pmu();
    if (!getenv("PMU_VM"))
        SKIP("it needs the exact counts of the emulated PMU");
    if (is_hybrid())
        stay_on_small_core();
    else if (sysconf(_SC_NPROCESSORS_ONLN) > 1)
        SKIP("an emulated CPU also counts what the others run meanwhile");
}

static struct hog pin_all(struct perf_event_attr attr, int spared)
{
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

struct hog hog_counters(int spared)
{
    /* The emulations make no estimates: to them, a lost counter is an error. */
    need_direct_backend();
    return pin_all(instructions(), spared);
}

int free_counters(unsigned config)
{
    struct hog hog = pin_all(kernel_event(PERF_TYPE_HARDWARE, config), 0);
    int count = hog.count;

    release_counters(&hog);
    return count;
}

int instruction_counters(void)
{
    need_emulated_pmu();
    return free_counters(PERF_COUNT_HW_INSTRUCTIONS);
}

int instruction_counters_beside_cycles(void)
{
    need_emulated_pmu();
    struct perf_event_attr attr = kernel_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);

    attr.pinned = 1;
    int cycles = open_kernel_event(attr, -1), count = instruction_counters();
    close(cycles);
    return count;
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
