/* Energy by PAPI's names. Each event is a sum of the power PMU's, or else of powercap's zones. */
#include "../common/file_events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PREFIX "rapl:::"
#define PMU "/sys/bus/event_source/devices/power"
#define ZONES "/sys/class/powercap"

enum { ALL_PACKAGES = -1, MOST_PACKAGES = 64, NAMES_SIZE = 2048 };
enum { PMU_WAY, POWERCAP_WAY, WAY_COUNT };

static const struct domain {
    const char *name, *pmu_event, *zone, *description;
} domains[] = {{"PACKAGE_ENERGY", "energy-pkg", "package-", "Energy used by the package"},
               {"DRAM_ENERGY", "energy-ram", "dram", "Energy used by the memory"},
               {"PP0_ENERGY", "energy-cores", "core", "Energy used by the cores"},
               {"PP1_ENERGY", "energy-gpu", "uncore", "Energy used by the built-in graphics"},
               {"PSYS_ENERGY", "energy-psys", "psys", "Energy used by the whole platform"}};
enum { PLATFORM = 4, DOMAIN_COUNT };

/* An event's encoding. */
struct meters {
    int domain, package;
    uint64_t packages; /* that have the domain */
    char names[WAY_COUNT][NAMES_SIZE];
    struct tally_sum sums[WAY_COUNT + 1];
};

/* The text is empty if the file is absent. */
static int read_text(const char *path, char *text, size_t size)
{
    char rooted[TALLY_PATH_SIZE];

    tally_host->system_path(rooted, path);
    int status = tally_host->read_file(rooted, text, size);
    if (status != PAPI_OK)
        *text = '\0';
    return status == TALLY_FILE_ABSENT ? PAPI_OK : status;
}

/* A package with several dies has a meter for each. The platform has one, which all show. */
static void add_meter(struct meters *meters, int way, uint64_t package, const char *name)
{
    char *names = meters->names[way];

    if (package >= MOST_PACKAGES || (meters->domain == PLATFORM && (package || *names)))
        return;
    meters->packages |= UINT64_C(1) << package;
    if (meters->package == ALL_PACKAGES || (uint64_t)meters->package == package)
        snprintf(names + strlen(names), NAMES_SIZE - strlen(names), "%s ", name);
}

static int add_pmus(struct meters *meters)
{
    const char *event = domains[meters->domain].pmu_event;
    char path[PAPI_MAX_STR_LEN], cpus[PAPI_HUGE_STR_LEN], text[PAPI_MIN_STR_LEN];

    snprintf(path, sizeof path, PMU "/events/%s", event);
    int status = read_text(path, text, sizeof text);
    if (!*text || (status = read_text(PMU "/cpumask", cpus, sizeof cpus)) != PAPI_OK)
        return status;
    for (const char *at = cpus; *at >= '0' && *at <= '9'; at += *at == ',') {
        unsigned cpu = (uint16_t)tally_host->text_to_count(&at), last = cpu;
        if (*at == '-') {
            at++;
            last = (uint16_t)tally_host->text_to_count(&at);
        }
        for (; cpu <= last && status == PAPI_OK; cpu++) {
            snprintf(path, sizeof path,
                     "/sys/devices/system/cpu/cpu%u/topology/physical_package_id", cpu);
            status = read_text(path, text, sizeof text);
            snprintf(path, sizeof path, "power/%s/:cpu=%u", event, cpu);
            add_meter(meters, PMU_WAY, tally_host->text_to_count(&(const char *){text}), path);
        }
    }
    return status;
}

/* intel-rapl:1 is called "package-1" or "psys", and its intel-rapl:1:0 is a part, such as "dram".
 */
static int add_zone(const char *folder, const char *entry, void *context)
{
    struct meters *meters = context;
    const char *numbers = tally_host->text_after(entry, "intel-rapl:");
    char path[PAPI_MAX_STR_LEN], title[PAPI_MIN_STR_LEN], parent[PAPI_MIN_STR_LEN], *end;

    if (!numbers)
        return PAPI_OK;
    const unsigned long zone = strtoul(numbers, &end, 16);
    snprintf(path, sizeof path, "%.40s/%.40s/name", folder, entry);
    int status = read_text(path, title, sizeof title);
    snprintf(path, sizeof path, "%.40s/intel-rapl:%lx/name", folder, zone);
    if (!tally_host->text_after(title, domains[meters->domain].zone) ||
        (status = read_text(path, parent, sizeof parent)) != PAPI_OK)
        return status;
    const char *package = tally_host->text_after(parent, "package-");
    if (*end == ':')
        snprintf(path, sizeof path, "powercap:::ENERGY_UJ:ZONE%lu_SUBZONE%lu", zone,
                 strtoul(end + 1, NULL, 16));
    else
        snprintf(path, sizeof path, "powercap:::ENERGY_UJ:ZONE%lu", zone);
    add_meter(meters, POWERCAP_WAY, package ? tally_host->text_to_count(&package) : 0, path);
    return PAPI_OK;
}

/* The PMU counts in 2^-32 joules, and powercap in microjoules. */
static int find_meters(struct meters *meters, int domain, int package)
{
    memset(meters, 0, sizeof *meters);
    meters->domain = domain;
    meters->package = package;
    int status = add_pmus(meters), count = 0;
    if (status == PAPI_OK)
        status = folder_visit(ZONES, add_zone, meters);
    if (*meters->names[PMU_WAY])
        meters->sums[count++] = (struct tally_sum){meters->names[PMU_WAY], 1000000000, 32};
    if (*meters->names[POWERCAP_WAY])
        meters->sums[count] = (struct tally_sum){meters->names[POWERCAP_WAY], 1000, 0};
    return status;
}

static void spell(char *name, size_t size, int domain, int package)
{
    if (package == ALL_PACKAGES)
        snprintf(name, size, PREFIX "%s", domains[domain].name);
    else
        snprintf(name, size, PREFIX "%s:PACKAGE%d", domains[domain].name, package);
}

static int list(const char *parent, tally_name_visitor *visit, void *context)
{
    char name[PAPI_MIN_STR_LEN];
    struct meters meters;
    int status = PAPI_OK;

    for (int domain = 0; !parent && domain < DOMAIN_COUNT && status == PAPI_OK; domain++) {
        status = find_meters(&meters, domain, ALL_PACKAGES);
        for (int package = ALL_PACKAGES; meters.packages && package < MOST_PACKAGES; package++)
            if (package == ALL_PACKAGES || meters.packages >> package & 1) {
                spell(name, sizeof name, domain, package);
                visit(name, context);
            }
    }
    return status;
}

/* A zone's folder may be there, and its meter only for root. */
static int check_zone(const char *folder, const char *entry, void *is_readable)
{
    char path[PAPI_MAX_STR_LEN], text[PAPI_MIN_STR_LEN];

    snprintf(path, sizeof path, "%.40s/%.40s/energy_uj", folder, entry);
    int status = read_text(path, text, sizeof text);
    *(bool *)is_readable |= *text != '\0';
    return status;
}

/* The kernel asks the same right for each event that counts a whole CPU, so any will tell. */
static bool may_count_cpus(void)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .config = PERF_COUNT_SW_DUMMY};
    long fd = syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);

    return fd >= 0 ? close((int)fd) == 0 : errno != EACCES && errno != EPERM;
}

static int probe(void)
{
    struct meters meters;
    bool has_pmu = false, has_zone = false, is_readable = false;

    for (int domain = 0; domain < DOMAIN_COUNT; domain++) {
        int status = find_meters(&meters, domain, ALL_PACKAGES);
        if (status != PAPI_OK)
            return status;
        has_pmu |= *meters.names[PMU_WAY] != '\0';
        has_zone |= *meters.names[POWERCAP_WAY] != '\0';
    }
    if (!has_pmu && !has_zone)
        return TALLY_FAIL(
            PAPI_ENOCNTR,
            "there is no power PMU with energy events, and no RAPL zone; VMs have none, and other "
            "machines need the module rapl or intel_rapl_msr");
    if (has_pmu && may_count_cpus())
        return PAPI_OK;
    int status = folder_visit(ZONES, check_zone, &is_readable);
    if (is_readable || status != PAPI_OK)
        return status;
    return TALLY_FAILF(PAPI_EPERM, "only root may read the meters; as root, run: %s",
                       has_zone ? "chmod a+r " ZONES "/intel-rapl:*/energy_uj"
                                : "sysctl kernel.perf_event_paranoid=0");
}

static int resolve(struct tally_native_event *event)
{
    const char *name = tally_host->text_after(event->name, PREFIX), *rest = NULL;
    int domain = DOMAIN_COUNT;

    while (domain > 0 && !rest)
        rest = tally_host->text_after(name, domains[--domain].name);
    const char *digits = rest ? tally_host->text_after(rest, ":PACKAGE") : NULL, *end = digits;
    const uint64_t number = digits ? tally_host->text_to_count(&end) : 0;
    if (!rest || (*rest && (end == digits || *end || end - digits > 9 || number >= MOST_PACKAGES)))
        return TALLY_FAILF(
            PAPI_ENOEVNT, "there is no event \"%s\"; the form is " PREFIX "PACKAGE_ENERGY:PACKAGE0",
            event->name);
    struct meters *meters = event->encoding = malloc(sizeof *meters);
    if (!meters)
        return TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    int status = find_meters(meters, domain, digits ? (int)number : ALL_PACKAGES);
    if (status == PAPI_OK && !meters->sums->names)
        return TALLY_FAILF(PAPI_ENOEVNT, "this machine has no meter for %s", event->name);
    spell(event->name, strlen(event->name) + 1, domain, meters->package);
    event->sums = meters->sums;
    event->description = domains[domain].description;
    event->units = digits ? "nJ" : "1e-9 Joules";
    event->location = PAPI_LOCATION_PACKAGE;
    return status;
}

static int open_meters(const struct tally_request *request, const struct tally_target *target,
                       struct tally_counters **counters)
{
    return tally_host->open_sum(request, target, counters);
}

const struct tally_component rapl_component = {
    TALLY_COMPONENT_HEAD,
    .name = "rapl",
    .description = "The energy of each package and its parts, by PAPI's names",
    .ignores_targets = true,
    .starts_thread = true, /* powercap's */
    .probe = probe,
    .list = list,
    .resolve = resolve,
    .open = open_meters,
};
