#include "perf/sysfs_events.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_SIZE = 1024 };

struct encoder {
    const struct pmu *pmu;
    struct perf_encoding *encoding;
    bool skips_events;
    char awaited[PMU_NAME_SIZE]; /* a field that an event file leaves to the user */
};

/* As typed, then in lower case like most of these files, then in upper case like POWER's. */
static int read_in_any_case(const struct pmu *pmu, const char *folder, const char *name,
                            const char *suffix, char *text, size_t size)
{
    char file[NAME_MAX + 1];

    for (int attempt = 0; attempt < 3; attempt++) {
        text_copy(file, sizeof file - strlen(suffix), name);
        if (attempt > 0)
            text_change_case(file, attempt == 2);
        if (attempt > 0 && strcmp(file, name) == 0)
            continue;
        stpcpy(strchr(file, '\0'), suffix);
        int status = pmu_read(pmu, folder, file, text, size);
        if (status != FILE_ABSENT)
            return status;
    }
    return FILE_ABSENT;
}

int sysfs_find_event(const struct pmu *pmu, const char *name)
{
    char first[2];

    return *name && !strchr(name, '.')
               ? read_in_any_case(pmu, "events", name, "", first, sizeof first)
               : FILE_ABSENT;
}

static __u64 *config_word(struct perf_event_attr *attr, const char *name)
{
    return text_equal(name, "config")    ? &attr->config
           : text_equal(name, "config1") ? &attr->config1
           : text_equal(name, "config2") ? &attr->config2
                                         : NULL;
}

/* A format such as "config:0-7,32-35" spreads a value's bits over the ranges, lowest first. */
static int set_field(struct perf_event_attr *attr, const char *name, char *format, uint64_t value)
{
    char *ranges = format;
    __u64 *word = config_word(attr, strsep(&ranges, ":"));

    for (char *range; word && (range = strsep(&ranges, ","));) {
        char *end;
        unsigned long first = strtoul(range, &end, 10),
                      last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        if (end == range || first > last || last > 63)
            word = NULL;
        for (unsigned long bit = first; word && bit <= last; bit++, value >>= 1)
            *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
    }
    if (!word)
        return FAILF(PAPI_ENOSUPP, "the kernel describes the field \"%s\" in an unknown way", name);
    return value ? FAILF(PAPI_EATTR, "the value of \"%s\" is too large for its field", name)
                 : PAPI_OK;
}

static int parse_value(const char *name, const char *text, uint64_t *value)
{
    char *end;

    errno = 0;
    *value = text ? strtoull(text, &end, text_after(text, "0x") ? 16 : 10) : 1;
    if (text && (*text < '0' || *text > '9' || *end || errno))
        return FAILF(PAPI_EATTR,
                     "the value of \"%s\" must be a decimal number, or a hexadecimal one with 0x",
                     name);
    return PAPI_OK;
}

static int apply_terms(struct encoder *encoder, char *terms, bool may_name_events);

static int apply_event(struct encoder *encoder, const char *name)
{
    char terms[TEXT_SIZE] = "", scale[40] = "", unit[20] = "";
    struct perf_encoding *encoding = encoder->encoding;

    int status = read_in_any_case(encoder->pmu, "events", name, ".snapshot", scale, sizeof scale);
    if (status == PAPI_OK)
        return FAILF(PAPI_ENOSUPP, "\"%s\" is a gauge, not a count", name);
    if (status >= 0)
        status = read_in_any_case(encoder->pmu, "events", name, "", terms, sizeof terms);
    if (status >= 0)
        status = read_in_any_case(encoder->pmu, "events", name, ".scale", scale, sizeof scale);
    if (status >= 0)
        status = read_in_any_case(encoder->pmu, "events", name, ".unit", unit, sizeof unit);
    if (status < 0)
        return status;
    snprintf(encoding->units, sizeof encoding->units, "%s%s%s", scale, *scale && *unit ? " " : "",
             unit);
    return apply_terms(encoder, terms, false);
}

static int apply_term(struct encoder *encoder, const char *name, const char *text,
                      bool may_name_events)
{
    struct perf_event_attr *attr = &encoder->encoding->attr;
    char format[TEXT_SIZE];
    uint64_t value;

    if (text && strcmp(text, "?") == 0) {
        TEXT_COPY(encoder->awaited, name);
        return PAPI_OK;
    }
    /* These say how perf should show or sample an event, not what to count. */
    if (text_equal(name, "name") || text_equal(name, "period") || text_equal(name, "freq"))
        return PAPI_OK;
    int status = *name == '.'
                     ? FILE_ABSENT
                     : read_in_any_case(encoder->pmu, "format", name, "", format, sizeof format);
    bool is_field = status == PAPI_OK;
    if (status == FILE_ABSENT && !text && may_name_events &&
        (status = sysfs_find_event(encoder->pmu, name)) == PAPI_OK)
        return encoder->skips_events ? PAPI_OK : apply_event(encoder, name);
    if (status < 0)
        return status;
    if (!is_field && !text && text_is_raw_code(name, &value)) {
        attr->config = value;
        return PAPI_OK;
    }
    if (!is_field && !config_word(attr, name))
        return FAILF(text ? PAPI_EATTR : PAPI_ENOEVNT, "the PMU %s has no %s \"%s\"",
                     encoder->pmu->name, text ? "field" : "event", name);
    if (text_equal(name, encoder->awaited))
        *encoder->awaited = '\0';
    /* This field is the threshold of PEBS's load-latency facility. */
    encoder->encoding->needs_pebs |= text_equal(name, "ldlat");
    status = parse_value(name, text, &value);
    if (status != PAPI_OK || is_field)
        return status == PAPI_OK ? set_field(attr, name, format, value) : status;
    *config_word(attr, name) = value;
    return PAPI_OK;
}

static int apply_terms(struct encoder *encoder, char *terms, bool may_name_events)
{
    int status = PAPI_OK;

    for (char *value; status == PAPI_OK && (value = strsep(&terms, ","));) {
        const char *name = text_trim(strsep(&value, "="));
        if (*name)
            status = apply_term(encoder, name, value ? text_trim(value) : NULL, may_name_events);
    }
    return status;
}

int sysfs_event_encode(const struct pmu *pmu, const char *terms, struct perf_encoding *encoding)
{
    struct encoder encoder = {pmu, encoding, false, ""};
    char copy[TEXT_SIZE];

    *encoding = (struct perf_encoding){
        .attr.type = pmu->type, .description = "An event that the kernel defines for this PMU"};
    TEXT_COPY(copy, terms);
    int status = apply_terms(&encoder, copy, true);
    /* Once more without the events, since the user's fields win wherever they stand. */
    encoder.skips_events = true;
    TEXT_COPY(copy, terms);
    if (status == PAPI_OK)
        status = apply_terms(&encoder, copy, true);
    if (status == PAPI_OK && *encoder.awaited)
        return FAILF(PAPI_EATTR, "the event needs a value after it, as in %s/%s,%s=1/", pmu->name,
                     terms, encoder.awaited);
    return status;
}

int sysfs_family_encode(const char *family, const char *terms, struct perf_encoding *encoding)
{
    struct pmu pmu;
    char cpus[2];
    int status = pmu_find(family, &pmu);

    if (status == FILE_ABSENT)
        return FAILF(PAPI_ENOEVNT, "this machine has no PMU \"%s\"", family);
    if (status == PAPI_OK && (status = pmu_read(&pmu, ".", "cpus", cpus, sizeof cpus)) == PAPI_OK &&
        !*cpus)
        return FAILF(PAPI_ENOEVNT, "the cores of the PMU \"%s\" are switched off", family);
    if (status >= 0)
        status = sysfs_event_encode(&pmu, terms, encoding);
    if (status == PAPI_OK && pmu.is_uncore)
        TEXT_COPY(encoding->uncore_family, family);
    return status;
}

/* The two ranges of numbers for which an Arm CPU says what it implements. */
enum { COMMON_RANGE = 0x40, EXTENDED = 0x4000 };

static struct common_events {
    const struct pmu *pmu; /* NULL until its folder has been read */
    int listed, status;
    uint64_t bits[2];
} common_events[MAX_CORE_TYPES];

static bool is_common(uint64_t number)
{
    return (number & ~(uint64_t)EXTENDED) < COMMON_RANGE;
}

static void note_common_event(const char *name, void *context)
{
    struct common_events *events = context;
    char text[32];
    int status = pmu_read(events->pmu, "events", name, text, sizeof text);
    const char *value = status == PAPI_OK ? text_after(text, "event=") : NULL;
    uint64_t number = value ? strtoull(value, NULL, 0) : COMMON_RANGE;

    events->status = status < 0 ? status : events->status;
    events->listed++;
    if (is_common(number))
        events->bits[number >= EXTENDED] |= 1ULL << number % COMMON_RANGE;
}

int sysfs_find_common_event(int core_type, uint64_t number, const char *name)
{
    const struct pmu *pmu = &core_pmus()->each[core_type];
    struct common_events *events = &common_events[core_type];

    if (!is_common(number) || !text_after(pmu->name, "armv"))
        return PAPI_OK;
    if (!events->pmu) {
        struct common_events draft = {.pmu = pmu};
        /* Finding the name spares reading every file. */
        int status = sysfs_find_event(pmu, name);
        if (status != FILE_ABSENT)
            return status;
        status = pmu_list_events(pmu, note_common_event, &draft);
        if (status < 0 || draft.status < 0)
            return status < 0 ? status : draft.status;
        *events = draft;
    }
    bool is_there = events->bits[number >= EXTENDED] >> number % COMMON_RANGE & 1;
    return is_there || !events->listed ? PAPI_OK : FILE_ABSENT;
}

struct listing {
    bool uncore;
    tally_name_visitor *visit;
    void *context;
    char family[PMU_NAME_SIZE];
};

static void list_event(const char *event, void *context)
{
    const struct listing *listing = context;
    char name[PMU_NAME_SIZE + NAME_MAX + 2];

    snprintf(name, sizeof name, "%s/%s/", listing->family, event);
    listing->visit(name, listing->context);
}

/* The units of an uncore family are summed, and so go by one name. */
static int list_pmu(const struct pmu *pmu, void *context)
{
    struct listing *listing = context;

    if (pmu->is_uncore != listing->uncore)
        return PAPI_OK;
    TEXT_COPY(listing->family, pmu->name);
    char *number = strrchr(listing->family, '_');
    if (listing->uncore && number && !number[1 + strspn(number + 1, "0123456789")])
        *number = '\0';
    int status = pmu_list_events(pmu, list_event, listing);
    return status < 0 ? status : PAPI_OK;
}

int sysfs_events_list(bool uncore, tally_name_visitor *visit, void *context)
{
    struct listing listing = {uncore, visit, context, ""};

    return pmus_visit(NULL, list_pmu, &listing);
}
