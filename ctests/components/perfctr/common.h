/* What the tests of the perfctr library share. Each step checks its own calls. */
#ifndef TALLY_CTESTS_COMPONENTS_PERFCTR_COMMON_H
#define TALLY_CTESTS_COMPONENTS_PERFCTR_COMMON_H

#include "support/test.h"

#include <errno.h>
#include <libperfctr.h>
#include <limits.h>

enum {
    PAGES = 1000,
    PASSES = 1000000,
    /* What the library adds between a start and a stop. */
    LIBRARY_INSTRUCTIONS = 1000,
    USER_LEVEL = PERFCTR_EVNTSEL_USER | PERFCTR_EVNTSEL_ENABLE,
    ATOM_CYCLES = 0x3C,
    ATOM_INSTRUCTIONS = 0xC0,
    FIXED_INSTRUCTIONS = 0x40000000,
    FIXED_CYCLES = 0x40000001,
};

#define CHECK_FAILS(call, error) (errno = 0, CHECK_EQ(call, -1), CHECK_EQ(errno, error))
#define CHECK_NULL(call, error) (errno = 0, CHECK((call) == NULL), CHECK_EQ(errno, error))
#define CHECK_LOOP(value, passes)                                                                  \
    CHECK_RANGE(value, 2LL * (passes), 2LL * (passes) + LIBRARY_INSTRUCTIONS)

/* These skip the test if the need is not met. */
struct vperfctr *open_own(void);
struct vperfctr *open_extra(void);

/* These append a slot that counts user mode: in i-mode if it has a period. */
void add_counter(struct vperfctr_control *control, unsigned counter, unsigned code, int period);
void add_software(struct vperfctr_control *control, unsigned config, int period);

/* The TSC, and page faults in slot 0. */
struct vperfctr_control fault_control(void);

struct perfctr_sum_ctrs sums_of(const struct vperfctr *self);
long long ticks_to_ns(unsigned long long ticks);
int count_descriptors(void);
void check_exits_cleanly(pid_t child);

#endif
