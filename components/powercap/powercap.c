/* The energy of each RAPL zone in /sys/class/powercap. It only reads. A group is one zone. */
#include "../common/waiting.h"
#include "meters.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tally_component.h>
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
    struct tally_counters base;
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
        text = number == &zone->number ? tally_host->text_after(text + length, separator) : NULL;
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

static int read_zone_file(const struct zone *zone, const char *file, char *text, size_t size)
{
    char path[ZONE_PATH_SIZE], rooted[TALLY_PATH_SIZE];

    tally_host->system_path(rooted, path_in(path, zone, file));
    return tally_host->read_file(rooted, text, size);
}

static void spell(char *name, size_t size, const struct zone *zone)
{
    if (zone->subzone == NO_SUBZONE)
        snprintf(name, size, EVENT "%d", zone->number);
    else
        snprintf(name, size, EVENT "%d" SUBZONE "%d", zone->number, zone->subzone);
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    char folder[TALLY_PATH_SIZE], name[PAPI_MIN_STR_LEN];
    struct dirent **entries = NULL;
    struct zone zone;

    tally_host->system_path(folder, FOLDER);
    int count = parent ? 0 : scandir(folder, &entries, NULL, versionsort);
    if (count < 0 && errno != ENOENT && errno != EACCES)
        return TALLY_FAILF(errno == ENOMEM ? PAPI_ENOMEM : PAPI_ECOUNT, FOLDER ": %s",
                           strerror(errno));
    for (int i = 0; i < count; i++) {
        if (parse_zone(tally_host->text_after(entries[i]->d_name, ZONE), ":", 16, &zone)) {
            spell(name, sizeof name, &zone);
            visit(name, context);
        }
        free(entries[i]);
    }
    free(entries);
    return PAPI_OK;
}

static int check_readable(const struct zone *zone)
{
    char path[ZONE_PATH_SIZE], rooted[TALLY_PATH_SIZE];

    tally_host->system_path(rooted, path_in(path, zone, "energy_uj"));
    if (eaccess(rooted, R_OK) == 0)
        return PAPI_OK;
    if (errno == EACCES)
        return TALLY_FAILF(PAPI_EPERM, "only root may read %s; as root, run: chmod a+r %s", path,
                           FOLDER "/" ZONE "*/energy_uj");
    return TALLY_FAILF(PAPI_ENOEVNT, "%s: %s", path, strerror(errno));
}

static void probe_zone(const char *name, void *status)
{
    struct zone zone;

    if (*(int *)status != PAPI_OK &&
        parse_zone(tally_host->text_after(name, EVENT), SUBZONE, 10, &zone))
        *(int *)status = check_readable(&zone);
}

static int probe(void)
{
    int status =
        TALLY_FAIL(PAPI_ENOCNTR, FOLDER " has no RAPL zone; VMs have none, and other machines "
                                        "need the module intel_rapl_msr");

    int listed = list(NULL, probe_zone, &status);
    return listed == PAPI_OK ? status : listed;
}

static int resolve(struct tally_native_event *event)
{
    char title[PAPI_MIN_STR_LEN] = "the zone";
    struct zone *zone = event->encoding = malloc(sizeof *zone);

    if (!zone)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    if (!parse_zone(tally_host->text_after(event->name, EVENT), SUBZONE, 10, zone))
        return TALLY_FAILF(PAPI_ENOEVNT, "there is no event \"%s\"; the form is " EVENT "0",
                           event->name);
    int status = check_readable(zone);
    if (status == PAPI_OK)
        status = read_zone_file(zone, "name", title, sizeof title);
    if (status != PAPI_OK && status != TALLY_FILE_ABSENT)
        return status;
    snprintf(zone->description, sizeof zone->description, "Energy used by %.*s",
             (int)strcspn(title, "\r\n"), title);
    spell(event->name, strlen(event->name) + 1, zone);
    event->description = zone->description;
    event->units = "uJ";
    event->location = PAPI_LOCATION_PACKAGE;
    return PAPI_OK;
}

static int read_zone(struct tally_counters *counters, struct tally_reading *reading)
{
    struct zone_group *group = (struct zone_group *)counters;

    if (!meter_read(group->meter, reading->values))
        return TALLY_FAIL(PAPI_ESYS, "a powercap zone's energy_uj can no longer be read");
    if (meter_had_gap(group->meter, group->started_ns))
        return TALLY_FAIL(PAPI_ECLOST,
                          "an energy meter began anew, or went unread for so long that it may have "
                          "wrapped unseen; it has no value until the next start");
    return PAPI_OK;
}

static void recover(struct tally_counters *counters)
{
    ((struct zone_group *)counters)->started_ns = monotonic_ns();
}

static void close_zone(struct tally_counters *counters, bool in_forked_child)
{
    meter_release(((struct zone_group *)counters)->meter, in_forked_child);
    free(counters);
}

static int open_zone(const struct tally_request *request, const struct tally_target *target,
                     struct tally_counters **counters)
{
    static const struct tally_counters_ops ops = {
        .size = sizeof ops, .read = read_zone, .close = close_zone, .recover = recover};
    const struct zone *zone = request->event->encoding;
    char path[ZONE_PATH_SIZE], rooted[TALLY_PATH_SIZE], range[32] = "";
    const char *digits = range;

    (void)target;
    int status = read_zone_file(zone, "max_energy_range_uj", range, sizeof range);
    if (status != PAPI_OK && status != TALLY_FILE_ABSENT)
        return status;
    uint64_t highest = tally_host->text_to_count(&digits);
    if (highest == 0 || highest >= INT64_MAX)
        return TALLY_FAILF(PAPI_ESYS, "%s does not say where the meter wraps",
                           path_in(path, zone, "max_energy_range_uj"));
    struct zone_group *group = calloc(1, sizeof *group);
    if (!group)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    tally_host->system_path(rooted, path_in(path, zone, "energy_uj"));
    status = meter_acquire(rooted, highest, &group->meter);
    if (status != PAPI_OK) {
        free(group);
        return status;
    }
    group->base.ops = &ops;
    *counters = &group->base;
    return PAPI_OK;
}

const struct tally_component powercap_component = {
    TALLY_COMPONENT_HEAD,
    .name = "powercap",
    .description = "The energy of each package and its parts",
    .ignores_targets = true,
    .starts_thread = true,
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .open = open_zone,
};
