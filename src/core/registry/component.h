/* What the core and the CPU backends add to the installed interface of components. */
#ifndef TALLY_CORE_REGISTRY_COMPONENT_H
#define TALLY_CORE_REGISTRY_COMPONENT_H

#include "base/error.h"
#include "base/value.h"
#include "perf/encoding.h"
#include "perf/user_read.h"

#include <tally_component.h>

struct targets {
    struct tally_target *each;
    int count;
};

/* The list begins as zeros, and its user frees `each`. */
int targets_append(struct targets *targets, struct tally_target target);

/* For counters that the kernel does not run: sends a signal to a thread of this process. */
void interrupt_thread(pid_t tid, int signal);
bool signal_is_from_interrupt_thread(const siginfo_t *info);

/* Initializers, as in (struct tally_target){TARGET_HEAD, .tid = -1}. */
#define TARGET_HEAD .size = sizeof(struct tally_target)
#define REQUEST_HEAD .size = sizeof(struct tally_request)

/* From resolve: a component that has `claims` may know the name. */
enum { EVENT_OF_ANOTHER = PAPI_ECMP };

typedef int counters_opener(const struct tally_request *request, const struct tally_target *target,
                            struct tally_counters **counters);

/* Calls a component's open. The group's table of operations then has today's size. */
int counters_open(counters_opener *open, const struct tally_request *request,
                  const struct tally_target *target, struct tally_counters **counters);

/* A bit for each kind of core on which it is opened. An event with no kinds goes by the first. */
static inline unsigned event_core_types(const struct tally_native_event *event)
{
    return event->core_types ? event->core_types : 1;
}

ALWAYS_INLINE int counters_read(struct tally_counters *counters, struct tally_reading *reading)
{
    reading->enabled = reading->running = 0;
    return counters->ops->read(counters, reading);
}

static inline int counters_enable(struct tally_counters *counters)
{
    return counters->ops->enable ? counters->ops->enable(counters) : PAPI_OK;
}

static inline int counters_disable(struct tally_counters *counters)
{
    return counters->ops->disable ? counters->ops->disable(counters) : PAPI_OK;
}

/* The rank of a backend that is used only if TALLY_BACKEND names it, or no other was built. */
enum { ONLY_ON_REQUEST = 1 };

/* For components whose events are the kernel's: keeps a copy of the encoding in the event. */
int native_event_keep_encoding(struct tally_native_event *event,
                               const struct perf_encoding *encoding);

static inline const struct perf_encoding *perf_encoding_of(const struct tally_native_event *event)
{
    return event->encoding;
}

#endif
