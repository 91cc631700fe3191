/* The traffic of each network interface in the process's namespace. A group is one interface. */
#include "base/text.h"
#include "component/component.h"
#include "interfaces.h"
#include "platform/files.h"

#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PREFIX "net:::"
#define TABLE "/proc/net/dev"

/* In the order of the table's columns. */
static const struct {
    const char *name, *description;
} fields[INTERFACE_FIELDS] = {
    {"rx:bytes", "Bytes received"},
    {"rx:packets", "Packets received"},
    {"rx:errors", "Bad packets received"},
    {"rx:dropped", "Packets that arrived and were dropped or missed"},
    {"rx:fifo", "Overruns of the receiving queue"},
    {"rx:frame", "Packets received with a wrong length, checksum or framing"},
    {"rx:compressed", "Compressed packets received"},
    {"rx:multicast", "Multicast packets received"},
    {"tx:bytes", "Bytes sent"},
    {"tx:packets", "Packets sent"},
    {"tx:errors", "Failures to send"},
    {"tx:dropped", "Packets dropped on their way out"},
    {"tx:fifo", "Underruns of the sending queue"},
    {"tx:colls", "Collisions while sending"},
    {"tx:carrier", "Sends that the link broke off"},
    {"tx:compressed", "Compressed packets sent"},
};

struct column {
    char interface[IF_NAMESIZE];
    int field;
};

struct net_group {
    struct counters base;
    char interface[IF_NAMESIZE];
    _Atomic uint64_t last_sum; /* of all its fields, which falls only if they began anew */
    atomic_bool was_interrupted;
    int size;
    int members[INTERFACE_FIELDS];
    char path[];
};

struct search {
    const char *wanted;
    int matches; /* in any letter case; 1 after an exact one */
    char found[IF_NAMESIZE];
    uint64_t values[INTERFACE_FIELDS];
};

static bool match(const char *name, const uint64_t *values, void *context)
{
    struct search *search = context;
    bool is_exact = strcmp(name, search->wanted) == 0;

    if (text_equal(name, search->wanted)) {
        search->matches = is_exact ? 1 : search->matches + 1;
        TEXT_COPY(search->found, name);
        memcpy(search->values, values, sizeof search->values);
    }
    return !is_exact;
}

static int visit_table(interface_visitor *visit, void *context)
{
    char path[PATH_MAX];

    system_path(path, TABLE);
    int result = interfaces_visit(path, visit, context);
    return result == 0 ? PAPI_OK : FAILF(PAPI_ESYS, "%s: %s", TABLE, strerror(-result));
}

static int probe(void)
{
    return visit_table(match, &(struct search){.wanted = "lo"});
}

/* A host may have thousands of interfaces, and a listing would read the table for each event. */
static bool surely_exists(const char *interface)
{
    char path[64], rooted[PATH_MAX];

    snprintf(path, sizeof path, "/proc/sys/net/ipv4/neigh/%s/mcast_solicit", interface);
    system_path(rooted, path);
    return !strchr(interface, '/') && strcmp(interface, "default") != 0 &&
           access(rooted, F_OK) == 0;
}

/* Corrects the letter case. */
static int find_interface(char interface[IF_NAMESIZE])
{
    struct search search = {.wanted = interface};

    if (surely_exists(interface))
        return PAPI_OK;
    int status = visit_table(match, &search);
    if (status == PAPI_OK && search.matches != 1)
        return FAILF(PAPI_ENOEVNT,
                     search.matches
                         ? "several network interfaces are spelt like \"%s\"; mind the case"
                         : "there is no network interface \"%s\"",
                     interface);
    if (status == PAPI_OK)
        text_copy(interface, IF_NAMESIZE, search.found);
    return status;
}

struct listing {
    name_visitor *visit;
    void *context;
};

static bool list_interface(const char *interface, const uint64_t *values, void *context)
{
    const struct listing *listing = context;
    char name[PAPI_MIN_STR_LEN];

    (void)values;
    for (int i = 0; i < INTERFACE_FIELDS; i++) {
        snprintf(name, sizeof name, PREFIX "%s:%s", interface, fields[i].name);
        listing->visit(name, listing->context);
    }
    return true;
}

static void list(const char *parent, name_visitor *visit, void *context)
{
    if (!parent)
        visit_table(list_interface, &(struct listing){visit, context});
}

static int resolve(struct native_event *event)
{
    const char *interface = text_after(event->name, PREFIX), *colon = strchr(interface, ':');
    struct column column = {.field = INTERFACE_FIELDS - 1};

    while (colon && column.field >= 0 && !text_equal(colon + 1, fields[column.field].name))
        column.field--;
    if (!colon || column.field < 0 || colon - interface >= IF_NAMESIZE)
        return FAILF(PAPI_ENOEVNT, "there is no event \"%s\"; the form is " PREFIX "lo:rx:bytes",
                     event->name);
    memcpy(column.interface, interface, (size_t)(colon - interface));
    int status = find_interface(column.interface);
    if (status != PAPI_OK)
        return status;
    if (!(event->encoding = malloc(sizeof column)))
        return FAIL_NO_MEMORY();
    *(struct column *)event->encoding = column;
    snprintf(event->name, strlen(event->name) + 1, PREFIX "%s:%s", column.interface,
             fields[column.field].name);
    event->description = fields[column.field].description;
    event->units = strstr(fields[column.field].name, "bytes");
    event->location = PAPI_LOCATION_UNCORE;
    return PAPI_OK;
}

static int read_group(struct counters *counters, struct reading *reading)
{
    struct net_group *group = (struct net_group *)counters;
    struct search search = {.wanted = group->interface};
    uint64_t last_sum = group->last_sum, sum = 0;

    if (interfaces_visit(group->path, match, &search) != 0)
        return FAIL(PAPI_ESYS, TABLE " can no longer be read");
    for (int i = 0; i < INTERFACE_FIELDS; i++)
        sum += search.values[i];
    if (strcmp(search.found, group->interface) != 0 || sum < last_sum)
        group->was_interrupted = true;
    if (group->was_interrupted)
        return FAIL(PAPI_ECLOST, "a network interface is gone, or its counters began anew; its "
                                 "events have no value until the next start");
    group->last_sum = sum;
    reading->enabled = reading->running = 0;
    for (int i = 0; i < group->size; i++)
        reading->values[i] = search.values[group->members[i]];
    return PAPI_OK;
}

static void recover(struct counters *counters)
{
    struct net_group *group = (struct net_group *)counters;

    group->last_sum = 0;
    group->was_interrupted = false;
}

static int join(struct counters *counters, const struct request *request)
{
    struct net_group *group = (struct net_group *)counters;
    const struct column *column = request->event->encoding;

    if (strcmp(column->interface, group->interface) != 0 || group->size == INTERFACE_FIELDS)
        return COUNTERS_FOREIGN;
    group->members[group->size++] = column->field;
    return PAPI_OK;
}

static void close_group(struct counters *counters, bool in_forked_child)
{
    (void)in_forked_child;
    free(counters);
}

static int refresh(struct native_event *event)
{
    struct column column = *(const struct column *)event->encoding;

    return find_interface(column.interface);
}

/* It opens even if the interface is gone by now, so that the set's other events still do. */
static int open_group(const struct request *request, const struct target *target,
                      struct counters **counters)
{
    static const struct counters_ops ops = {
        .read = read_group, .close = close_group, .join = join, .recover = recover};
    const struct column *column = request->event->encoding;
    char path[PATH_MAX];

    (void)target;
    system_path(path, TABLE);
    struct net_group *group = calloc(1, sizeof *group + strlen(path) + 1);
    if (!group)
        return FAIL_NO_MEMORY();
    group->base.ops = &ops;
    TEXT_COPY(group->interface, column->interface);
    memcpy(group->path, path, strlen(path) + 1);
    *counters = &group->base;
    return join(*counters, request);
}

const struct component net_component = {
    .name = "net",
    .description = "The traffic of each network interface",
    .ignores_targets = true,
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .refresh = refresh,
    .open = open_group,
};
