/*
 * Groups for the backends that program event-select registers. Such a backend supplies banks of
 * registers through its own interface, and this does the rest.
 */
#ifndef TALLY_COMMON_REGISTER_COUNTERS_H
#define TALLY_COMMON_REGISTER_COUNTERS_H

#include "core/registry/component.h"

enum { BANK_SIZE = 16 };

struct bank_program {
    uint64_t selects[BANK_SIZE]; /* in the Linux model of components/common/event_select.h */
    int count;
    bool keeps_time;
    uint64_t period; /* if set, the only counter sends the signal and waits to be started again */
    int signal;
};

/* Apart from read, these return 0, or -1 with errno. All but open and close are signal-safe. */
struct bank_interface {
    const char *name;
    bool signals_late; /* a thread may relay the interrupt, after the program has gone on */
    /* Opens a stopped bank. */
    int (*open)(const struct tally_target *target, const struct bank_program *program, void **bank);
    int (*start)(void *bank);
    int (*stop)(void *bank);
    /* Begins the counts anew, in a stopped bank. */
    int (*rewind)(void *bank);
    void (*close)(void *bank, bool in_forked_child);
    /* As in counters_ops, for a group that begins with struct banked. */
    int (*read)(struct tally_counters *counters, struct tally_reading *reading);
};

struct banked {
    struct tally_counters base;
    void *bank;
};

/* For a read that failed with errno. Restores errno to the value given. */
COLD int register_read_failed(struct tally_counters *counters, int saved_errno);

/* The parts of a component. */
int register_probe(const struct bank_interface *interface);
void register_describe(const struct bank_interface *interface, PAPI_component_info_t *info);
int register_list(const struct bank_interface *interface, const char *parent,
                  tally_name_visitor *visit, void *context);
int register_open(const struct bank_interface *interface, const struct tally_request *request,
                  const struct tally_target *target, struct tally_counters **counters);

#endif
