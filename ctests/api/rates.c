#include "support/test.h"

#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Most of a rate call is its three divisions, which it does bit by bit to count no FLOPs. */
enum { PASSES = 10000000, RATE_INSTRUCTIONS = 2500 };

TEST(ipc_covers_the_time_since_the_last_call)
{
    float real, cpu, ipc;
    long long instructions = -1;

    need_emulated_pmu();
    CHECK_OK(PAPI_ipc(&real, &cpu, &instructions, &ipc));
    CHECK(real == 0 && cpu == 0 && instructions == 0 && ipc == 0);
    for (int round = 1; round <= 2; round++) {
        run_loop(PASSES);
        CHECK_OK(PAPI_ipc(&real, &cpu, &instructions, &ipc));
        CHECK_RANGE(instructions, 2 * PASSES,
                    2 * PASSES + RATE_INSTRUCTIONS * (is_hybrid() ? 2 : 1));
        CHECK_RANGE(1000 * ipc * emulated_cycles_per_instruction(), 990, 1001);
        /* The guest runs an instruction a nanosecond. */
        CHECK_RANGE(1000 * cpu, 19, 22);
        CHECK_AT_LEAST(1000 * real, 19);
    }
    CHECK_OK(PAPI_rate_stop());
}

TEST(epc_counts_any_event_by_cycles)
{
    float real, cpu, epc;
    long long reference, core, faults;

    init_library();
    CHECK_OK(PAPI_epc(code_of(FAULTS), &real, &cpu, &reference, &core, &faults, &epc));
    touch_pages(1000);
    CHECK_OK(PAPI_epc(code_of(FAULTS), &real, &cpu, &reference, &core, &faults, &epc));
    CHECK_FAULTS(faults, 1000);
    CHECK_RANGE(epc * core, faults - 1, faults + 1);
    CHECK_EQ(reference > 0, PAPI_query_event(PAPI_REF_CYC) == PAPI_OK);
    CHECK_OK(PAPI_epc(PAPI_TOT_CYC, &real, &cpu, &reference, &core, &faults, &epc));
    CHECK_EQ(core, 0);
    run_loop(PASSES);
    CHECK_OK(PAPI_epc(PAPI_TOT_CYC, &real, &cpu, &reference, &core, &faults, &epc));
    CHECK(epc == 1);
}

static void start_cycle_rate(void *unused)
{
    float real, cpu, epc;
    long long reference, core, count;

    (void)unused;
    CHECK_OK(PAPI_epc(PAPI_TOT_CYC, &real, &cpu, &reference, &core, &count, &epc));
    CHECK_EQ(count, 0);
}

TEST(rate_counting_ends_with_stop_thread_fork_and_shutdown)
{
    CHECK_ERROR(PAPI_rate_stop(), PAPI_ENOEVNT);
    run_in_thread(start_cycle_rate, NULL);
    CHECK_EQ(count_event_descriptors(), 0);
    int set = new_set(EVENTS(FAULTS));
    CHECK_ERROR(PAPI_state(set - 1, &(int){0}), PAPI_ENOEVST);
    start_cycle_rate(NULL);
    CHECK_ERROR(PAPI_start(set), PAPI_EISRUN);
    run_in_fork(start_cycle_rate, NULL);
    CHECK_OK(PAPI_rate_stop());
    start_cycle_rate(NULL);
    PAPI_shutdown();
    start_cycle_rate(NULL);
}

TEST(rates_refuse_what_they_cannot_count)
{
    float real, cpu, rate;
    long long count;

    CHECK_ERROR(PAPI_flops_rate(PAPI_TOT_CYC, &real, &cpu, &count, &rate), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_flips_rate(PAPI_FP_OPS, &real, &cpu, &count, &rate), PAPI_ENOEVNT);
    CHECK_ERROR(PAPI_ipc(&real, NULL, &count, &rate), PAPI_EINVAL);
    init_library();
    int expected = PAPI_query_event(PAPI_FP_OPS);
    CHECK_EQ(PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, &count, &rate), expected);
    PAPI_rate_stop();
    CHECK_EQ(PAPI_flops(&real, &cpu, &count, &rate), expected);
    PAPI_rate_stop();
    CHECK_EQ(PAPI_flips(&real, &cpu, &count, &rate), PAPI_query_event(PAPI_FP_INS));
}

void papif_epc_(uintptr_t event, float *real_seconds, float *cpu_seconds,
                long long *reference_cycles, long long *core_cycles, long long *count, float *epc,
                int *status);

/* As under AddressSanitizer, or where a 32-bit program is loaded at 0x40000000. */
static bool is_mapped(uintptr_t address)
{
    unsigned char is_resident;

    return syscall(SYS_mincore, address & -(uintptr_t)getpagesize(), 1, &is_resident) == 0;
}

/* As Fortran's %val passes it, with either extension to 64 bits, and as a variable is passed. */
TEST(fortran_may_pass_the_event_by_value_or_by_reference)
{
    init_library();
    int faults = code_of(FAULTS), status;
    const uintptr_t events[] = {(uintptr_t)&faults, (uintptr_t)faults, (unsigned)PAPI_REF_CYC,
                                (uintptr_t)PAPI_REF_CYC};
    long long counts[3];
    float reals[3];

    if (is_mapped(events[1]) || is_mapped(events[2]) || is_mapped(events[3]))
        SKIP("there is memory at an address that looks like an event's code");
    for (int i = 0; i < LENGTH(events); i++) {
        int expected = PAPI_epc(i < 2 ? faults : PAPI_REF_CYC, reals, reals + 1, counts, counts + 1,
                                counts + 2, reals + 2);
        PAPI_rate_stop();
        papif_epc_(events[i], reals, reals + 1, counts, counts + 1, counts + 2, reals + 2, &status);
        CHECK_EQ(status, expected);
        PAPI_rate_stop();
    }
}
