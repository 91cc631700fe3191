/* The private side of a selection. Each structure begins with its public part. */
#ifndef TALLY_API_RESOLVER_SELECTION_H
#define TALLY_API_RESOLVER_SELECTION_H

#include "events/figure.h"

#include <tally.h>

struct selected_event {
    struct tally_event public;
    const char *lookup; /* the name after translation; unlike the code, it outlasts a shutdown */
    int status;         /* the error code that goes with the reason */
};

struct selected_figure {
    struct tally_figure public;
    int events[MAX_FIGURE_OPERANDS];
    int time_term; /* the formula's term for the elapsed time, or -1 */
    struct formula formula;
};

static inline const struct selected_event *selected_event(const struct tally_selection *selection,
                                                          int position)
{
    return (const struct selected_event *)selection->events[position];
}

/* Loads what tally_resolve would for the list, for a caller that will then hold the lock. */
void selection_load_components(const char *list);

/* sized_copy with a PAPI code. If the caller's structure is NULL, it leaves ours alone. */
int take_sized(void *own, unsigned own_size, const void *callers);

#endif
