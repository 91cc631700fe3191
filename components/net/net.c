/* The traffic of each network interface in the process's namespace. A group is one interface. */
#include "interfaces.h"

#include <net/if.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally_component.h>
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
    struct tally_counters base;
    char interface[IF_NAMESIZE];
    _Atomic uint64_t last_sum; /* of all its fields, which falls only if they began anew */
    atomic_int index;          /* at the first read since the start, or 0 */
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

static bool text_equal(const char *left, const char *right)
{
    const char *rest = tally_host->text_after(left, right);

    return rest && !*rest;
}

static bool match(const char *name, const uint64_t *values, void *context)
{
    struct search *search = context;
    bool is_exact = strcmp(name, search->wanted) == 0;

    if (text_equal(name, search->wanted)) {
        search->matches = is_exact ? 1 : search->matches + 1;
        memccpy(search->found, name, '\0', sizeof search->found - 1);
        memcpy(search->values, values, sizeof search->values);
    }
    return !is_exact;
}

static int visit_table(interface_visitor *visit, void *context)
{
    char path[TALLY_PATH_SIZE];

    tally_host->system_path(path, TABLE);
    int result = interfaces_visit(path, visit, context);
    return result == TALLY_FILE_ABSENT ? TALLY_FAIL(PAPI_ESYS, TABLE " cannot be read") : result;
}

static int probe(void)
{
    return visit_table(match, &(struct search){.wanted = "lo"});
}

/* A host may have thousands of interfaces, and a listing would read the table for each event. */
static bool surely_exists(const char *interface)
{
    char path[64], rooted[TALLY_PATH_SIZE];

    snprintf(path, sizeof path, "/proc/sys/net/ipv4/neigh/%s/mcast_solicit", interface);
    tally_host->system_path(rooted, path);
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
        return TALLY_FAILF(PAPI_ENOEVNT,
                           search.matches
                               ? "several network interfaces are spelt like \"%s\"; mind the case"
                               : "there is no network interface \"%s\"",
                           interface);
    if (status == PAPI_OK)
        memcpy(interface, search.found, IF_NAMESIZE);
    return status;
}

struct listing {
    tally_name_visitor *visit;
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

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    return parent ? PAPI_OK : visit_table(list_interface, &(struct listing){visit, context});
}

static int resolve(struct tally_native_event *event)
{
    const char *interface = tally_host->text_after(event->name, PREFIX),
               *colon = strchr(interface, ':');
    struct column column = {.field = INTERFACE_FIELDS - 1};

    while (colon && column.field >= 0 && !text_equal(colon + 1, fields[column.field].name))
        column.field--;
    if (!colon || column.field < 0 || colon - interface >= IF_NAMESIZE)
        return TALLY_FAILF(PAPI_ENOEVNT,
                           "there is no event \"%s\"; the form is " PREFIX "lo:rx:bytes",
                           event->name);
    memcpy(column.interface, interface, (size_t)(colon - interface));
    int status = find_interface(column.interface);
    if (status != PAPI_OK)
        return status;
    if (!(event->encoding = malloc(sizeof column)))
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    *(struct column *)event->encoding = column;
    snprintf(event->name, strlen(event->name) + 1, PREFIX "%s:%s", column.interface,
             fields[column.field].name);
    event->description = fields[column.field].description;
    event->units = strstr(fields[column.field].name, "bytes");
    event->location = PAPI_LOCATION_UNCORE;
    return PAPI_OK;
}

/* A new interface under the same name may have passed the old one's totals by now. */
static bool was_replaced(struct net_group *group)
{
    /* A recorded machine's interfaces are not the kernel's. */
    int now = strcmp(group->path, TABLE) == 0 ? interfaces_index(group->interface) : 0, first = 0;

    return now && !atomic_compare_exchange_strong(&group->index, &first, now) && first != now;
}

static int read_group(struct tally_counters *counters, struct tally_reading *reading)
{
    struct net_group *group = (struct net_group *)counters;
    struct search search = {.wanted = group->interface};
    uint64_t last_sum = group->last_sum, sum = 0;

    if (interfaces_visit(group->path, match, &search) != PAPI_OK)
        return TALLY_FAIL(PAPI_ESYS, TABLE " can no longer be read");
    for (int i = 0; i < INTERFACE_FIELDS; i++)
        sum += search.values[i];
    if (strcmp(search.found, group->interface) != 0 || sum < last_sum || was_replaced(group))
        group->was_interrupted = true;
    if (group->was_interrupted)
        return TALLY_FAIL(PAPI_ECLOST,
                          "a network interface is gone, or its counters began anew; its "
                          "events have no value until the next start");
    group->last_sum = sum;
    for (int i = 0; i < group->size; i++)
        reading->values[i] = search.values[group->members[i]];
    return PAPI_OK;
}

static void recover(struct tally_counters *counters)
{
    struct net_group *group = (struct net_group *)counters;

    group->last_sum = 0;
    group->index = 0;
    group->was_interrupted = false;
}

static int join(struct tally_counters *counters, const struct tally_request *request)
{
    struct net_group *group = (struct net_group *)counters;
    const struct column *column = request->event->encoding;

    if (strcmp(column->interface, group->interface) != 0 || group->size == INTERFACE_FIELDS)
        return TALLY_COUNTERS_FOREIGN;
    group->members[group->size++] = column->field;
    return PAPI_OK;
}

static void close_group(struct tally_counters *counters, bool in_forked_child)
{
    (void)in_forked_child;
    free(counters);
}

static int refresh(struct tally_native_event *event)
{
    struct column column = *(const struct column *)event->encoding;

    return find_interface(column.interface);
}

/* It opens even if the interface is gone by now, so that the set's other events still do. */
static int open_group(const struct tally_request *request, const struct tally_target *target,
                      struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {.size = sizeof ops,
                                                  .read = read_group,
                                                  .close = close_group,
                                                  .join = join,
                                                  .recover = recover};
    const struct column *column = request->event->encoding;
    char path[TALLY_PATH_SIZE];

    (void)target;
    tally_host->system_path(path, TABLE);
    struct net_group *group = calloc(1, sizeof *group + strlen(path) + 1);
    if (!group)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    group->base.ops = &ops;
    memcpy(group->interface, column->interface, IF_NAMESIZE);
    memcpy(group->path, path, strlen(path) + 1);
    *counters = &group->base;
    return join(*counters, request);
}

const struct tally_component net_component = {
    TALLY_COMPONENT_HEAD,
    .name = "net",
    .description = "The traffic of each network interface",
    .ignores_targets = true,
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .refresh = refresh,
    .open = open_group,
};
