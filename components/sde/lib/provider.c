#include "containers.h"
#include "counters.h"
#include "publishing.h"
#include "reading.h"

static struct sde_facts inspect(const struct sde_event *event)
{
    return (struct sde_facts){.name = event->name,
                              .description = event->description,
                              .kind = event_kind(event),
                              .era = event->era,
                              .has_value = event->source != WITHDRAWN || event->has_final,
                              .is_published = event->source != WITHDRAWN,
                              .is_group = event->source == GROUP};
}

static void list(void (*visit)(const char *name, void *context), void *context)
{
    for (const struct sde_event *event = registry_first(); event; event = event->next)
        if (event->source != WITHDRAWN)
            visit(event->name, context);
}

static void count_clients(int change)
{
    sde_clients += change;
}

static void *copy_out(struct sde_event *event)
{
    enum source source = event_hold(event);
    void *copy = NULL;

    if (source == RECORDER || source == QUANTILE)
        copy = recorder_copy_out(event);
    else if (source == COUNTING_SET)
        copy = counting_set_copy_out(event);
    if (source != WITHDRAWN)
        event_release(event);
    return copy;
}

const struct sde_provider tally_sde_provider_2 = {
    .find = registry_find,
    .inspect = inspect,
    .list = list,
    .count_clients = count_clients,
    .read = event_read,
    .rebase = event_rebase,
    .write = event_write,
    .copy_out = copy_out,
    .set_alarm = counter_set_alarm,
    .aim_alarm = counter_aim_alarm,
};
