/*
 * A plug-in component: the memory of the process, from /proc/self/statm.
 *
 *     cc -shared -fPIC $(pkg-config --cflags papi) statm.c -o statm.so
 *     TALLY_COMPONENT_PATH=. papi_command_line statm:::resident
 */
#include <stdlib.h>
#include <tally_component.h>
#include <unistd.h>

#define TABLE "/proc/self/statm"

enum { FIELDS = 3 };

/* In the order of the file's columns. */
static const struct {
    const char *name, *description;
} fields[FIELDS] = {
    {"statm:::size", "Virtual memory of the process"},
    {"statm:::resident", "The part of it that is in RAM"},
    {"statm:::shared", "The part of that which belongs to files or shared memory"},
};

struct group {
    struct tally_counters base;
    int field;
    uint64_t page_size;
};

static int probe(void)
{
    return access(TABLE, R_OK) == 0
               ? PAPI_OK
               : TALLY_FAIL(PAPI_ENOSUPP, TABLE " cannot be read; mount /proc");
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    for (int i = 0; i < FIELDS && !parent; i++)
        visit(fields[i].name, context);
    return PAPI_OK;
}

static int field_of(const struct tally_native_event *event)
{
    for (int i = 0; i < FIELDS; i++) {
        const char *rest = tally_host->text_after(event->name, fields[i].name);
        if (rest && !*rest)
            return i;
    }
    return -1;
}

static int resolve(struct tally_native_event *event)
{
    int field = field_of(event);

    if (field < 0)
        return TALLY_FAILF(PAPI_ENOEVNT, "there is no event \"%s\"", event->name);
    event->name = (char *)fields[field].name;
    event->description = fields[field].description;
    event->units = "bytes";
    event->kind = TALLY_VALUE_IS_GAUGE;
    event->location = TALLY_LOCATION_PROCESS;
    return PAPI_OK;
}

static int read_group(struct tally_counters *counters, struct tally_reading *reading)
{
    const struct group *group = (struct group *)counters;
    char text[128];
    const char *rest = text;

    if (tally_host->read_file(TABLE, text, sizeof text) != PAPI_OK)
        return TALLY_FAIL(PAPI_ESYS, TABLE " can no longer be read");
    for (int i = 0; i <= group->field; i++) {
        rest += *rest == ' ';
        reading->values[0] = tally_host->text_to_count(&rest) * group->page_size;
    }
    return PAPI_OK;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    (void)in_forked_child;
    free(counters);
}

static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {
        .size = sizeof ops, .read = read_group, .close = close_group};

    /* A set may be attached to another process, as under tally stat. */
    if (target->tid >= 0 && !tally_host->is_own_thread(target->tid))
        return TALLY_FAIL(PAPI_ECMP, "statm measures only its own process");
    struct group *group = malloc(sizeof *group);
    if (!group)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    *group = (struct group){.base.ops = &ops,
                            .field = field_of(request->event),
                            .page_size = (uint64_t)sysconf(_SC_PAGESIZE)};
    *counters = &group->base;
    return PAPI_OK;
}

static const struct tally_component statm = {
    TALLY_COMPONENT_HEAD,    .name = "statm",    .description = "The memory of the process",
    .ignores_targets = true, .probe = probe,     .list = list,
    .resolve = resolve,      .open = open_group,
};

TALLY_PLUGIN(statm);
