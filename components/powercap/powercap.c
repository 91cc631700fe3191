/* The energy of each RAPL zone in /sys/class/powercap. It only reads. A group is one zone. */
#include "base/text.h"
#include "component/component.h"
#include "meters.h"
#include "platform/clock.h"
#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EVENT "powercap:::ENERGY_UJ:ZONE"
#define SUBZONE "_SUBZONE"
#define FOLDER "/sys/class/powercap"
/* AMD's zones go by this name too. Their numbers are hexadecimal. */
#define ZONE "intel-rapl:"

enum { NO_SUBZONE = -1, ZONE_PATH_SIZE = 96 };

struct zone {
    int number, subzone;
    char description[PAPI_MAX_STR_LEN];
};

struct zone_group {
    struct counters base;
    struct meter *meter;
    _Atomic int64_t started_ns;
};

/* Parses "N", or "N" SEPARATOR "N". */
static bool parse_zone(const char *text, const char *separator, int base, struct zone *zone)
{
    enum { MOST_DIGITS = 4 };
    const char *digits = base == 10 ? "0123456789" : "0123456789abcdef";

    zone->subzone = NO_SUBZONE;
    for (int *number = &zone->number; text; number = &zone->subzone) {
        size_t length = strspn(text, digits);
        if (!length || length > MOST_DIGITS)
            return false;
        *number = (int)strtol(text, NULL, base);
        if (!text[length])
            return true;
        text = number == &zone->number ? text_after(text + length, separator) : NULL;
    }
    return false;
}

static const char *path_in(char path[ZONE_PATH_SIZE], const struct zone *zone, const char *file)
{
    if (zone->subzone == NO_SUBZONE)
        snprintf(path, ZONE_PATH_SIZE, FOLDER "/" ZONE "%x/%s", zone->number, file);
    else
        snprintf(path, ZONE_PATH_SIZE, FOLDER "/" ZONE "%x:%x/%s", zone->number, zone->subzone,
                 file);
    return path;
}

static void spell(char *name, size_t size, const struct zone *zone)
{
    if (zone->subzone == NO_SUBZONE)
        snprintf(name, size, EVENT "%d", zone->number);
    else
        snprintf(name, size, EVENT "%d" SUBZONE "%d", zone->number, zone->subzone);
}

static void list(const char *parent, name_visitor *visit, void *context)
{
    char folder[PATH_MAX], name[PAPI_MIN_STR_LEN];
    struct dirent **entries = NULL;
    struct zone zone;

    system_path(folder, FOLDER);
    int count = parent ? 0 : scandir(folder, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (parse_zone(text_after(entries[i]->d_name, ZONE), ":", 16, &zone)) {
            spell(name, sizeof name, &zone);
            visit(name, context);
        }
        free(entries[i]);
    }
    free(entries);
}

static int check_readable(const struct zone *zone)
{
    char path[ZONE_PATH_SIZE], rooted[PATH_MAX];

    system_path(rooted, path_in(path, zone, "energy_uj"));
    if (eaccess(rooted, R_OK) == 0)
        return PAPI_OK;
    if (errno == EACCES)
        return FAILF(PAPI_EPERM, "only root may read %s; as root, run: chmod a+r %s", path,
                     FOLDER "/" ZONE "*/energy_uj");
    return FAILF(PAPI_ENOEVNT, "%s: %s", path, strerror(errno));
}

static void probe_zone(const char *name, void *status)
{
    struct zone zone;

    if (*(int *)status != PAPI_OK && parse_zone(text_after(name, EVENT), SUBZONE, 10, &zone))
        *(int *)status = check_readable(&zone);
}

static int probe(void)
{
    int status = FAIL(PAPI_ENOCNTR, FOLDER " has no RAPL zone; VMs have none, and other machines "
                                           "need the module intel_rapl_msr");

    list(NULL, probe_zone, &status);
    return status;
}

static int resolve(struct native_event *event)
{
    char path[ZONE_PATH_SIZE], title[PAPI_MIN_STR_LEN];
    struct zone *zone = event->encoding = malloc(sizeof *zone);

    if (!zone)
        return FAIL_NO_MEMORY();
    if (!parse_zone(text_after(event->name, EVENT), SUBZONE, 10, zone))
        return FAILF(PAPI_ENOEVNT, "there is no event \"%s\"; the form is " EVENT "0", event->name);
    int status = check_readable(zone);
    if (status != PAPI_OK)
        return status;
    bool has_title = system_file_read(path_in(path, zone, "name"), title, sizeof title);
    snprintf(zone->description, sizeof zone->description, "Energy used by %s",
             has_title ? text_trim(title) : "the zone");
    spell(event->name, strlen(event->name) + 1, zone);
    event->description = zone->description;
    event->units = "uJ";
    event->location = PAPI_LOCATION_PACKAGE;
    return PAPI_OK;
}

static int read_zone(struct counters *counters, struct reading *reading)
{
    struct zone_group *group = (struct zone_group *)counters;

    reading->enabled = reading->running = 0;
    if (!meter_read(group->meter, reading->values))
        return FAIL(PAPI_ESYS, "a powercap zone's energy_uj can no longer be read");
    if (meter_had_gap(group->meter, group->started_ns))
        return FAIL(PAPI_ECLOST, "an energy meter went unread for so long that it may have wrapped "
                                 "unseen; it has no value until the next start");
    return PAPI_OK;
}

static void recover(struct counters *counters)
{
    ((struct zone_group *)counters)->started_ns = clock_ns(CLOCK_MONOTONIC);
}

static void close_zone(struct counters *counters, bool in_forked_child)
{
    meter_release(((struct zone_group *)counters)->meter, in_forked_child);
    free(counters);
}

static int open_zone(const struct request *request, const struct target *target,
                     struct counters **counters)
{
    static const struct counters_ops ops = {
        .read = read_zone, .close = close_zone, .recover = recover};
    const struct zone *zone = request->event->encoding;
    char path[ZONE_PATH_SIZE], rooted[PATH_MAX], range[32] = "";
    const char *digits = range;

    (void)target;
    system_file_read(path_in(path, zone, "max_energy_range_uj"), range, sizeof range);
    uint64_t highest = text_to_count(&digits);
    if (highest == 0 || highest >= INT64_MAX)
        return FAILF(PAPI_ESYS, "%s does not say where the meter wraps", path);
    struct zone_group *group = calloc(1, sizeof *group);
    if (!group)
        return FAIL_NO_MEMORY();
    system_path(rooted, path_in(path, zone, "energy_uj"));
    int status = meter_acquire(rooted, highest, &group->meter);
    if (status != PAPI_OK) {
        free(group);
        return status;
    }
    group->base.ops = &ops;
    *counters = &group->base;
    return PAPI_OK;
}

const struct component powercap_component = {
    .name = "powercap",
    .description = "The energy of each package and its parts",
    .ignores_targets = true,
    .starts_thread = true,
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .open = open_zone,
};
