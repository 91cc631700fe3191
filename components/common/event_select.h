/*
 * Event-select registers, as perfmon2 and perfctr programs write them, in the kernel's terms.
 * docs/event-selects.md has the layouts.
 */
#ifndef TALLY_COMMON_EVENT_SELECT_H
#define TALLY_COMMON_EVENT_SELECT_H

#include "platform/perf_abi.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SELECT_USER = 1 << 16,
    SELECT_KERNEL = 1 << 17,
    SELECT_INTERRUPT = 1 << 20,
    SELECT_ENABLE = 1 << 22,
};

/* Whose event codes a register holds. */
enum select_model {
    MODEL_INTEL, /* the architectural events; others only on an Intel CPU, as that CPU's own */
    MODEL_AMD,   /* cycles, instructions and branches; others only on an AMD CPU */
    MODEL_ATOM,  /* the first Atom: the architectural events, and nothing else */
    MODEL_ARMV8, /* bits 0 to 15 are the event's number */
    MODEL_LINUX, /* a perf_event type and config */
};

/* The model that stands for this machine's CPU; MODEL_LINUX if none does. */
enum select_model select_native_model(void);

/* Whether the register counts anything: it is enabled, with at least one level. */
static inline bool select_is_on(uint64_t select)
{
    return (select & SELECT_ENABLE) && (select & (SELECT_USER | SELECT_KERNEL));
}

/* Fills in the event and its levels. False if the code cannot be honoured on this CPU. */
bool select_translate(enum select_model model, uint64_t select, struct perf_event_attr *attr);

/* The other way round, in the Linux model. False if the event needs more than one register holds.
 */
bool select_from_event(const struct perf_event_attr *event, uint64_t *select);

#endif
