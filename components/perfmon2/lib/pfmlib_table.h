/* The events that libpfm-3 offers on this machine. */
#ifndef TALLY_PERFMON2_LIB_PFMLIB_TABLE_H
#define TALLY_PERFMON2_LIB_PFMLIB_TABLE_H

#include "registers.h"

#include <perfmon/pfmlib.h>

struct table_event {
    const char *name, *description;
    uint64_t code;     /* the event bits of a PMC */
    uint64_t counters; /* the registers that can count it */
};

enum { MAX_TABLE_EVENTS = 24 };

struct event_table {
    struct register_file registers;
    int pmu_type;
    unsigned size, cycles, instructions;
    struct table_event events[MAX_TABLE_EVENTS];
};

/* NULL before pfm_initialize. */
const struct event_table *pfm2_event_table(void);

/* What this machine's PMU type is, even before that. */
int pfm2_pmu_type(const struct register_file *registers);

void pfm2_fill_regmask(uint64_t registers, pfmlib_regmask_t *mask);

/* The result of a call that needs the table, and whose arguments are valid or not. */
static inline pfm_err_t check_request(bool is_valid)
{
    if (!pfm2_event_table())
        return PFMLIB_ERR_NOINIT;
    return is_valid ? PFMLIB_SUCCESS : PFMLIB_ERR_INVAL;
}

#endif
