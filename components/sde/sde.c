/*
 * The events that the process's libraries publish through libsde. A group is one event. It may be
 * added before it is published, so it is looked for again until it turns up.
 */
#include "lib/provider.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <tally_component.h>
#include <unistd.h>

#define LIBRARY "libsde.so.1"

/* It is there if libsde was linked into the program. */
#pragma weak tally_sde_provider_2

static _Atomic(const struct sde_provider *) sde;
static atomic_bool is_foreign;

struct sde_group {
    struct tally_counters base;
    struct tally_native_event *event;
    struct sde_baselines *baselines; /* NULL unless it is a group, or may yet be one */
    long long period;
    pid_t tid;
    int signal;
    bool has_alarm;
    /* What the event was at the baseline. One that had no value counts from 0, whatever it becomes.
     */
    atomic_uint base_kind, base_era;
    atomic_bool had_value;
};

static void load(void)
{
    if (sde || &tally_sde_provider_2)
        return;
    void *library = dlopen(LIBRARY, RTLD_NOW);
    const struct sde_provider *found = library ? dlsym(library, PROVIDER_NAME) : NULL;
    is_foreign = library && !found;
    if (found)
        sde = found;
    else if (library)
        dlclose(library);
}

static int probe(void)
{
    if (&tally_sde_provider_2)
        sde = &tally_sde_provider_2;
    if (sde)
        return PAPI_OK;
    return TALLY_FAIL(PAPI_ENOSUPP,
                      is_foreign ? "the process has another " LIBRARY
                                   ", such as PAPI's; put Tally's first in LD_LIBRARY_PATH"
                                 : LIBRARY " cannot be loaded; add its folder to LD_LIBRARY_PATH");
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    if (!parent)
        sde->list(visit, context);
    return PAPI_OK;
}

/* Safe in signal handlers. */
static struct sde_event *source_of(const struct tally_native_event *event)
{
    _Atomic(struct sde_event *) *known = event->encoding;

    if (!*known)
        *known = sde->find(event->name);
    return *known;
}

static int refresh(struct tally_native_event *event)
{
    struct sde_facts facts = source_of(event) ? sde->inspect(source_of(event))
                                              : (struct sde_facts){.kind = TALLY_VALUE_MAY_FALL};

    __atomic_store_n(&event->kind, facts.kind, __ATOMIC_RELAXED);
    event->description = facts.description;
    return facts.is_published ? PAPI_OK
                              : TALLY_FAIL(PAPI_ENOEVNT, "no library publishes it just now");
}

static int resolve(struct tally_native_event *event)
{
    const char *library = tally_host->text_after(event->name, SDE_PREFIX),
               *separator = strstr(library, "::");

    if (!separator || separator == library || !separator[2])
        return TALLY_FAILF(PAPI_ENOEVNT,
                           "there is no event \"%s\"; the form is " SDE_PREFIX "LIBRARY::EVENT",
                           event->name);
    if (!(event->encoding = calloc(1, sizeof(struct sde_event *))))
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    if (source_of(event))
        event->name = (char *)sde->inspect(source_of(event)).name;
    event->location = TALLY_LOCATION_PROCESS;
    refresh(event);
    return PAPI_OK;
}

/* A difference between two kinds of value, or across a total that was lost, means nothing. */
static bool fits_baseline(const struct sde_group *group, struct sde_facts now)
{
    if (now.kind & TALLY_VALUE_IS_GAUGE && !now.is_group)
        return true;
    return group->had_value ? now.kind == group->base_kind && now.era == group->base_era
                            : now.era - group->base_era <= 1;
}

static int read_event(struct tally_counters *counters, struct tally_reading *reading)
{
    const struct sde_group *group = (struct sde_group *)counters;
    struct sde_event *source = source_of(group->event);
    int saved_errno = errno;
    long long value = 0;
    enum sde_outcome outcome = source ? sde->read(source, group->baselines, &value) : SDE_ABSENT;

    errno = saved_errno;
    reading->values[0] = (uint64_t)value;
    if (outcome == SDE_ABSENT)
        return TALLY_FAIL(TALLY_COUNTERS_NOT_YET,
                          "no library publishes one of the software-defined events; "
                          "check its name, and that the library has begun");
    if (outcome == SDE_TOO_LARGE)
        return TALLY_FAIL(PAPI_ECOUNT,
                          "a group's greatest or least can cover at most 4,096 counters");
    struct sde_facts facts = sde->inspect(source);
    __atomic_store_n(&group->event->kind, facts.kind, __ATOMIC_RELAXED);
    if (!fits_baseline(group, facts))
        return TALLY_FAIL(PAPI_ECLOST,
                          "a software-defined event changed its kind; it has no value until "
                          "the next start or reset");
    return PAPI_OK;
}

static void rebase(struct tally_counters *counters)
{
    struct sde_group *group = (struct sde_group *)counters;
    struct sde_event *source = source_of(group->event);
    int saved_errno = errno;

    if (!source)
        return;
    struct sde_facts facts = sde->inspect(source);
    group->base_kind = facts.kind;
    group->base_era = facts.era;
    group->had_value = facts.has_value;
    if (group->baselines)
        sde->rebase(source, group->baselines);
    errno = saved_errno;
}

static int resume_period(struct tally_counters *counters, int member, uint64_t done)
{
    struct sde_group *group = (struct sde_group *)counters;
    struct sde_event *source = source_of(group->event);

    (void)member;
    if (!source || !sde->set_alarm(source, group, group->period, group->period - (long long)done,
                                   tally_host->interrupt))
        return PAPI_ENOSUPP;
    group->has_alarm = true;
    return PAPI_OK;
}

static int aim_alarm(const struct sde_group *group, pid_t tid)
{
    if (group->has_alarm)
        sde->aim_alarm(source_of(group->event), tid, group->signal);
    return PAPI_OK;
}

static int enable(struct tally_counters *counters)
{
    return aim_alarm((struct sde_group *)counters, ((struct sde_group *)counters)->tid);
}

static int disable(struct tally_counters *counters)
{
    return aim_alarm((struct sde_group *)counters, 0);
}

static void close_event(struct tally_counters *counters, bool in_forked_child)
{
    struct sde_group *group = (struct sde_group *)counters;

    (void)in_forked_child;
    if (group->has_alarm)
        sde->set_alarm(source_of(group->event), group, 0, 0, tally_host->interrupt);
    sde->count_clients(-1);
    free(group->baselines);
    free(group);
}

static int open_event(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {.size = sizeof ops,
                                                  .read = read_event,
                                                  .close = close_event,
                                                  .enable = enable,
                                                  .disable = disable,
                                                  .rebase = rebase,
                                                  .resume_period = resume_period};
    struct sde_event *source = source_of(request->event);

    if (target->tid >= 0 && !tally_host->is_own_thread(target->tid))
        return TALLY_FAIL(PAPI_ECMP,
                          "software-defined events can be read only within their own process");
    struct sde_group *group = malloc(sizeof *group);
    if (!group)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    *group = (struct sde_group){.base.ops = &ops,
                                .event = (struct tally_native_event *)request->event,
                                .period = (long long)request->period,
                                .tid = target->tid,
                                .signal = request->signal};
    struct sde_facts facts = source ? sde->inspect(source) : (struct sde_facts){0};
    if ((facts.is_group || !facts.is_published) &&
        !(group->baselines = calloc(1, sizeof *group->baselines))) {
        free(group);
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    }
    group->base_era = facts.era;
    refresh(group->event);
    sde->count_clients(1);
    *counters = &group->base;
    return PAPI_OK;
}

static void write_event(const struct tally_native_event *event, long long value)
{
    if (source_of(event))
        sde->write(source_of(event), value);
}

static void *copy_out(const struct tally_native_event *event)
{
    return source_of(event) ? sde->copy_out(source_of(event)) : NULL;
}

const struct tally_component sde_component = {
    TALLY_COMPONENT_HEAD,
    .name = "sde",
    .description = "Software-defined events of the process's libraries",
    .ignores_targets = true,
    .load = load,
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .refresh = refresh,
    .open = open_event,
    .write = write_event,
    .copy_out = copy_out,
};
