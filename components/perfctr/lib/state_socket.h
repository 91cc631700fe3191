/*
 * A perfctr's descriptor is a datagram socket with one message in its queue: the control and the
 * offsets, with the events attached. That keeps them alive past close, exec and exit, and lets any
 * holder peek at them. Failures are -errno. All of it is async-signal-safe.
 */
#ifndef TALLY_PERFCTR_LIB_STATE_SOCKET_H
#define TALLY_PERFCTR_LIB_STATE_SOCKET_H

#include "offsets.h"
#include "platform/own_file.h"

#include <sys/types.h>

struct pctr_socket {
    struct own_file receiver, sender;
};

#define PCTR_NO_SOCKET ((struct pctr_socket){.receiver.fd = -1, .sender.fd = -1})

enum { PCTR_MAX_ATTACHED = PERFCTR_MAX_COUNTERS + 1 };

struct pctr_message {
    uint64_t format;
    uint64_t identity;  /* of the socket */
    unsigned has_state; /* else the descriptor serves the information calls only */
    unsigned has_tsc;
    struct vperfctr_control control;
    struct pctr_offsets offsets;
    uint64_t ids[PCTR_MAX_ATTACHED]; /* of the attached events: the group's, and then the clock */
};

static inline bool pctr_socket_is_open(const struct pctr_socket *state_socket)
{
    return state_socket->receiver.fd >= 0;
}

static inline uint64_t pctr_socket_identity(const struct pctr_socket *state_socket)
{
    return state_socket->receiver.inode;
}

/* It begins with a message that has no state. */
int pctr_socket_open(struct pctr_socket *state_socket);
void pctr_socket_close(struct pctr_socket *state_socket);

/* Returns a new descriptor for the program. */
int pctr_socket_descriptor(const struct pctr_socket *state_socket);

/* Replaces the message. -EBADF if the program has closed the socket or one of the events. */
int pctr_socket_post(const struct pctr_socket *state_socket, const struct vperfctr_control *control,
                     const struct pctr_offsets *offsets, const struct pctr_events *events);

/* Fetches the message, and the sums unless that is NULL. -ENOTTY for another kind of descriptor. */
int pctr_socket_peek(int fd, struct pctr_message *message, struct perfctr_sum_ctrs *sum);

#endif
