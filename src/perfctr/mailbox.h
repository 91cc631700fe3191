/*
 * A perfctr's descriptor is a datagram socket with one message in its queue: the control and the
 * ledger, with the events attached. That keeps them alive past close, exec and exit, and lets any
 * holder peek at them. Failures are -errno. All of it is async-signal-safe.
 */
#ifndef TALLY_PERFCTR_MAILBOX_H
#define TALLY_PERFCTR_MAILBOX_H

#include "perfctr/ledger.h"

#include <sys/types.h>

struct pctr_mailbox {
    int receiver, sender;
    ino_t identity;
};

#define PCTR_NO_MAILBOX ((struct pctr_mailbox){.receiver = -1, .sender = -1})

struct pctr_letter {
    uint64_t format;
    uint64_t identity;  /* of the mailbox */
    unsigned has_state; /* else the descriptor serves the information calls only */
    unsigned has_tsc;
    struct vperfctr_control control;
    struct pctr_ledger ledger;
};

static inline bool pctr_mailbox_is_open(const struct pctr_mailbox *mailbox)
{
    return mailbox->receiver >= 0;
}

/* It begins with a letter that has no state. */
int pctr_mailbox_open(struct pctr_mailbox *mailbox);
void pctr_mailbox_close(struct pctr_mailbox *mailbox);

/* Returns a new descriptor for the program. */
int pctr_mailbox_descriptor(const struct pctr_mailbox *mailbox);

/* Replaces the letter. */
int pctr_mailbox_post(const struct pctr_mailbox *mailbox, const struct vperfctr_control *control,
                      const struct pctr_ledger *ledger, const struct pctr_descriptors *fds);

/* Fetches the letter, and the sums unless that is NULL. -ENOTTY for another kind of descriptor. */
int pctr_mailbox_peek(int fd, struct pctr_letter *letter, struct perfctr_sum_ctrs *sum);

#endif
