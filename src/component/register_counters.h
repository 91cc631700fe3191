/*
 * Groups for the backends that program event-select registers. Such a backend supplies banks of
 * registers through its own interface, and this does the rest.
 */
#ifndef TALLY_COMPONENT_REGISTER_COUNTERS_H
#define TALLY_COMPONENT_REGISTER_COUNTERS_H

#include "component/component.h"

enum { BANK_SIZE = 16 };

struct bank_program {
    uint64_t selects[BANK_SIZE]; /* in the Linux model of legacy/event_select.h */
    int count;
    bool keeps_time;
    uint64_t
        period; /* if set, the only counter sends INTERRUPT_SIGNAL and waits to be started again */
};

/* Apart from read, these return 0, or -1 with errno. All but open and close are signal-safe. */
struct bank_interface {
    const char *name;
    /* Opens a stopped bank. */
    int (*open)(const struct target *target, const struct bank_program *program, void **bank);
    int (*start)(void *bank);
    int (*stop)(void *bank);
    /* Begins the counts or the period anew, in a stopped bank. */
    int (*rewind)(void *bank);
    void (*close)(void *bank, bool in_forked_child);
    /* As in counters_ops, for a group that begins with struct banked. */
    int (*read)(struct counters *counters, struct reading *reading);
};

struct banked {
    struct counters base;
    void *bank;
};

/* For a read that failed with errno. Restores errno to the value given. */
COLD int register_read_failed(struct counters *counters, int saved_errno);

/* The parts of a component. */
int register_probe(const struct bank_interface *interface);
void register_describe(const struct bank_interface *interface, PAPI_component_info_t *info);
void register_list(const struct bank_interface *interface, const char *parent, name_visitor *visit,
                   void *context);
int register_open(const struct bank_interface *interface, const struct request *request,
                  const struct target *target, struct counters **counters);

#endif
