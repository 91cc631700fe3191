/* A context's message queue, which is the socket that the program holds. */
#ifndef TALLY_PERFMON2_LIB_MESSAGES_H
#define TALLY_PERFMON2_LIB_MESSAGES_H

#include "context.h"

/* Returns the program's end. */
int pfm2_open_queue(struct pfm_context *context);

/* Queues the message if the context wants that, and raises the signal that its owner chose. */
void pfm2_notify(struct pfm_context *context, const pfarg_msg_t *message);

void pfm2_empty_queue(struct pfm_context *context, int fd);

/* At a restart, which is when the library has the program's end to look at. */
void pfm2_review_queue(struct pfm_context *context, int fd);

/* Whether the program has closed all copies of its end. */
bool pfm2_is_abandoned(const struct pfm_context *context);

#endif
