/*
 * The events that the process's libraries publish through libsde. A group is one event. It may be
 * added before it is published, so it is looked for again until it turns up.
 */
#include "base/text.h"
#include "component/component.h"
#include "sde/provider.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY "libsde.so.1"

/* It is there if libsde was linked into the program. */
#pragma weak tally_sde_provider_1

static const struct sde_provider *sde;

struct sde_group {
    struct counters base;
    struct native_event *event;
    struct sde_baselines *baselines; /* NULL unless it is a group, or may yet be one */
    long long period;
    pid_t tid;
    bool has_alarm;
};

static int probe(void)
{
    if (sde || (sde = &tally_sde_provider_1))
        return PAPI_OK;
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (!library)
        return FAILF(PAPI_ENOSUPP, "%s", dlerror());
    if ((sde = dlsym(library, PROVIDER_NAME)))
        return PAPI_OK;
    dlclose(library);
    return FAIL(PAPI_ENOSUPP,
                "the process has PAPI's " LIBRARY "; put Tally's first in LD_LIBRARY_PATH");
}

static void list(const char *parent, name_visitor *visit, void *context)
{
    if (!parent)
        sde->list(visit, context);
}

/* Safe in signal handlers. */
static struct sde_event *source_of(const struct native_event *event)
{
    _Atomic(struct sde_event *) *known = event->encoding;

    if (!*known)
        *known = sde->find(event->name);
    return *known;
}

static int refresh(struct native_event *event)
{
    struct sde_facts facts = source_of(event) ? sde->inspect(source_of(event))
                                              : (struct sde_facts){.kind = VALUE_MAY_FALL};

    event->kind = facts.kind;
    event->description = facts.description;
    return facts.is_published ? PAPI_OK : FAIL(PAPI_ENOEVNT, "no library publishes it just now");
}

static int resolve(struct native_event *event)
{
    const char *library = text_after(event->name, SDE_PREFIX), *separator = strstr(library, "::");

    if (!separator || separator == library || !separator[2])
        return FAILF(PAPI_ENOEVNT,
                     "there is no event \"%s\"; the form is " SDE_PREFIX "LIBRARY::EVENT",
                     event->name);
    if (!(event->encoding = calloc(1, sizeof(struct sde_event *))))
        return FAIL_NO_MEMORY();
    if (source_of(event))
        event->name = (char *)sde->inspect(source_of(event)).name;
    event->location = LOCATION_PROCESS;
    refresh(event);
    return PAPI_OK;
}

static int read_event(struct counters *counters, struct reading *reading)
{
    const struct sde_group *group = (struct sde_group *)counters;
    struct sde_event *source = source_of(group->event);
    int saved_errno = errno;
    long long value = 0;
    enum sde_outcome outcome = source ? sde->read(source, group->baselines, &value) : SDE_ABSENT;

    errno = saved_errno;
    reading->enabled = reading->running = 0;
    reading->values[0] = (uint64_t)value;
    if (outcome == SDE_ABSENT)
        return FAIL(COUNTERS_NOT_YET, "no library publishes one of the software-defined events; "
                                      "check its name, and that the library has begun");
    if (outcome == SDE_TOO_LARGE)
        return FAIL(PAPI_ECOUNT, "a group's greatest or least can cover at most 4,096 counters");
    STORE_RELAXED(group->event->kind, sde->inspect(source).kind);
    return PAPI_OK;
}

static void rebase(struct counters *counters)
{
    const struct sde_group *group = (struct sde_group *)counters;
    int saved_errno = errno;

    if (group->baselines && source_of(group->event))
        sde->rebase(source_of(group->event), group->baselines);
    errno = saved_errno;
}

static int restart_period(struct counters *counters, int member)
{
    struct sde_group *group = (struct sde_group *)counters;
    struct sde_event *source = source_of(group->event);

    (void)member;
    if (!source || !sde->set_alarm(source, group, group->period, interrupt_thread))
        return PAPI_ENOSUPP;
    group->has_alarm = true;
    return PAPI_OK;
}

static int aim_alarm(const struct sde_group *group, pid_t tid)
{
    if (group->has_alarm)
        sde->aim_alarm(source_of(group->event), tid);
    return PAPI_OK;
}

static int enable(struct counters *counters)
{
    return aim_alarm((struct sde_group *)counters, ((struct sde_group *)counters)->tid);
}

static int disable(struct counters *counters)
{
    return aim_alarm((struct sde_group *)counters, 0);
}

static void close_event(struct counters *counters, bool in_forked_child)
{
    struct sde_group *group = (struct sde_group *)counters;

    (void)in_forked_child;
    if (group->has_alarm)
        sde->set_alarm(source_of(group->event), group, 0, interrupt_thread);
    sde->count_clients(-1);
    free(group->baselines);
    free(group);
}

static int open_event(const struct request *request, const struct target *target,
                      struct counters **counters)
{
    static const struct counters_ops ops = {.read = read_event,
                                            .close = close_event,
                                            .enable = enable,
                                            .disable = disable,
                                            .rebase = rebase,
                                            .restart_period = restart_period};
    struct sde_event *source = source_of(request->event);

    if (target->tid >= 0 && tgkill(getpid(), target->tid, 0) != 0)
        return FAIL(PAPI_ECMP, "software-defined events can be read only within their own process");
    struct sde_group *group = malloc(sizeof *group);
    if (!group)
        return FAIL_NO_MEMORY();
    *group = (struct sde_group){.base.ops = &ops,
                                .event = (struct native_event *)request->event,
                                .period = (long long)request->period,
                                .tid = target->tid};
    struct sde_facts facts = source ? sde->inspect(source) : (struct sde_facts){0};
    if ((facts.is_group || !facts.is_published) &&
        !(group->baselines = calloc(1, sizeof *group->baselines))) {
        free(group);
        return FAIL_NO_MEMORY();
    }
    refresh(group->event);
    sde->count_clients(1);
    *counters = &group->base;
    return PAPI_OK;
}

static void write_event(const struct native_event *event, long long value)
{
    if (source_of(event))
        sde->write(source_of(event), value);
}

static void *copy_out(const struct native_event *event)
{
    return source_of(event) ? sde->copy_out(source_of(event)) : NULL;
}

const struct component sde_component = {
    .name = "sde",
    .description = "Software-defined events of the process's libraries",
    .ignores_targets = true,
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .refresh = refresh,
    .open = open_event,
    .write = write_event,
    .copy_out = copy_out,
};
