#include "core/model/sources.h"

#include "support/test.h"

#include <sde_lib.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

struct known_event known_events[MAX_KNOWN_EVENTS];
int known_event_count, uncountable_preset;

static long long done[SOURCE_COUNT];
static int instruction_counter = -1;

static void offer(const char *name, const char *component, enum source source)
{
    if (!component || PAPI_get_component_index(component) >= 0)
        known_events[known_event_count++] = (struct known_event){name, component, source};
}

void sources_prepare(void)
{
    papi_handle_t library = papi_sde_init("model");

    CHECK_OK(papi_sde_register_counter(library, "steps", PAPI_SDE_RO | PAPI_SDE_DELTA,
                                       PAPI_SDE_long_long, &done[STEPS]));
    CHECK_OK(papi_sde_register_counter(library, "level", PAPI_SDE_RO | PAPI_SDE_INSTANT,
                                       PAPI_SDE_long_long, &done[LEVEL]));
    init_library();
    offer(FAULTS, NULL, PAGES);
    offer(MINOR_FAULTS, NULL, PAGES);
    offer("sde:::model::steps", "sde", STEPS);
    offer("sde:::model::level", "sde", LEVEL);
    if (access("/proc/self/io", R_OK) == 0)
        offer("io:::wchar", "io", BYTES);
    if (uses_pmu() && getenv("PMU_VM") && sysconf(_SC_NPROCESSORS_ONLN) == 1) {
        struct perf_event_attr meter = kernel_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
        /* Or the emulated backends' pinned events could displace it, and the truth fall short. */
        meter.pinned = 1;
        instruction_counter = open_kernel_event(meter, -1);
        offer("PAPI_TOT_INS", NULL, INSTRUCTIONS);
        offer("perf::INSTRUCTIONS:u", NULL, INSTRUCTIONS);
    }
    if (PAPI_query_event(PAPI_BR_INS) == PAPI_ENOEVNT)
        uncountable_preset = PAPI_BR_INS;
    PAPI_shutdown();
}

void sources_work(int amount)
{
    touch_pages(amount);
    run_loop(amount * 1000LL);
    write_blocks(amount % 3);
    done[PAGES] += amount;
    done[BYTES] += amount % 3 * (long long)IO_BLOCK;
    done[STEPS] += amount * 7LL;
    done[LEVEL] = 10 - amount;
}

void sources_switch_events_off(void)
{
    CHECK_OK(prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0));
    if (instruction_counter >= 0)
        CHECK_OK(ioctl(instruction_counter, PERF_EVENT_IOC_ENABLE, 0));
}

struct moment sources_now(void)
{
    struct moment now;
    struct rusage usage;

    if (instruction_counter >= 0)
        CHECK_EQ(read(instruction_counter, &done[INSTRUCTIONS], sizeof *done), sizeof *done);
    for (int i = 0; i < SOURCE_COUNT; i++)
        now.least[i] = now.most[i] = done[i];
    CHECK_OK(getrusage(RUSAGE_THREAD, &usage));
    now.most[PAGES] = usage.ru_minflt + usage.ru_majflt;
    return now;
}
