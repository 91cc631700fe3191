#include "perf/spellings.h"

#include "base/error.h"
#include "base/text.h"
#include "perf/core_types.h"
#include "perf/cpu_table.h"
#include "perf/generic_events.h"
#include "perf/libpfm.h"
#include "perf/modifiers.h"
#include "perf/precise.h"
#include "perf/sysfs_events.h"
#include "perf/table_events.h"
#include "perf/vendor_events.h"
#include "platform/files.h"

#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A spelling returns this for a name that is not of its kind. */
enum { OTHER_KIND = 1 };

enum { MAX_LIBPFM_CORE_PMUS = 8 };

/* A name, cut at its first colon or slash. */
struct parts {
    char *whole;
    char head[PAPI_HUGE_STR_LEN];
    const char *tail; /* from the colon or slash on */
};

static void cut(char *name, struct parts *parts)
{
    parts->whole = name;
    for (parts->tail = name; *parts->tail && *parts->tail != ':' && *parts->tail != '/';)
        parts->tail++;
    size_t size = (size_t)(parts->tail - name) + 1;
    text_copy(parts->head, size < sizeof parts->head ? size : sizeof parts->head, name);
}

static int apply_modifiers(const char *text, struct perf_encoding *encoding)
{
    if (perf_parse_modifiers(text, encoding))
        return PAPI_OK;
    return FAILF(
        PAPI_EATTR,
        "\"%s\" holds an unknown modifier; u, k, h, p, G and H exist, and qualifiers such as cpu=0",
        text);
}

static int as_raw_code(const struct parts *parts, struct perf_encoding *encoding)
{
    uint64_t code;

    if (!text_is_raw_code(parts->head, &code))
        return OTHER_KIND;
    *encoding = (struct perf_encoding){.attr = {.type = PERF_TYPE_RAW, .config = code},
                                       .description = "The CPU's event with this code"};
    return apply_modifiers(parts->tail, encoding);
}

/* Between the slashes of a core PMU, perf also takes the generic names and the vendor's. */
static int encode_on_core(int core_type, const char *terms, struct perf_encoding *encoding)
{
    int status = sysfs_event_encode(&core_pmus()->each[core_type], terms, encoding);
    char name[PAPI_HUGE_STR_LEN];

    if (status != PAPI_ENOEVNT)
        return status;
    TEXT_COPY(name, terms);
    if (generic_event_encode(name, encoding) && !perf_is_software(&encoding->attr))
        return PAPI_OK;
    snprintf(name, sizeof name, "%s::%s", core_pmus()->each[core_type].name, terms);
    for (char *comma = name; (comma = strchr(comma, ','));)
        *comma = ':';
    int in_tables = table_event_encode(name, encoding);
    return in_tables == NOT_IN_TABLES ? status : in_tables;
}

/* Each kind of core among those bits has its own code, or lacks the event. */
static int encode_on_cores(unsigned wanted, const char *terms, struct perf_encoding *encoding)
{
    struct perf_encoding one;
    bool is_found = false;

    for (int i = 0; i < core_pmus()->count; i++) {
        int status = wanted & 1U << i ? encode_on_core(i, terms, &one) : PAPI_ENOEVNT;
        if (status == PAPI_ENOEVNT)
            continue;
        if (status != PAPI_OK)
            return status;
        if (!is_found) {
            *encoding = one;
            encoding->core_types = 0;
        }
        is_found = true;
        encoding_add_core_type(encoding, i, &one.attr);
    }
    return is_found ? PAPI_OK : PAPI_ENOEVNT;
}

static int as_pmu_event(const struct parts *parts, struct perf_encoding *encoding)
{
    char terms[PAPI_HUGE_STR_LEN], *modifiers = terms;
    unsigned cores = 0;

    if (*parts->tail != '/')
        return OTHER_KIND;
    TEXT_COPY(terms, parts->tail + 1);
    strsep(&modifiers, "/");
    if (!modifiers || !terms[strspn(terms, ",")])
        return FAILF(PAPI_EATTR, "\"%s\" lacks its event or its closing slash", parts->whole);
    /* On a hybrid CPU or on Arm, "cpu" means the cores, as it does elsewhere. */
    for (int i = 0; i < core_pmus()->count; i++)
        if (text_equal(parts->head, "cpu") ||
            pmu_is_in_family(core_pmus()->each[i].name, parts->head))
            cores |= 1U << i;
    int status = cores ? encode_on_cores(cores, terms, encoding)
                       : sysfs_family_encode(parts->head, terms, encoding);
    encoding->chooses_core_type = cores && cores != all_core_types();
    return status == PAPI_OK ? apply_modifiers(modifiers, encoding) : status;
}

static int as_core_alias(const struct parts *parts, struct perf_encoding *encoding)
{
    unsigned cores = 0;

    for (int i = 0; i < core_pmus()->count; i++) {
        int found = sysfs_find_event(&core_pmus()->each[i], parts->head);
        if (found < 0)
            return found;
        cores |= (unsigned)(found == PAPI_OK) << i;
    }
    int status = cores ? encode_on_cores(cores, parts->head, encoding) : OTHER_KIND;
    return status == PAPI_OK && !perf_parse_modifiers(parts->tail, encoding) ? OTHER_KIND : status;
}

/* mem:ADDRESS[/LENGTH][:rwx] */
static int as_breakpoint(const struct parts *parts, struct perf_encoding *encoding)
{
    char *rest;

    if (!text_equal(parts->head, "mem") || !text_after(parts->tail, ":0x"))
        return OTHER_KIND;
    *encoding = (struct perf_encoding){.attr.type = PERF_TYPE_BREAKPOINT,
                                       .description = "Accesses to this address"};
    struct perf_event_attr *attr = &encoding->attr;
    attr->bp_addr = strtoull(parts->tail + 1, &rest, 16);
    attr->bp_len = *rest == '/' ? strtoull(rest + 1, &rest, 10) : 0;
    size_t kinds = *rest == ':' ? strspn(rest + 1, "rwx") : 0;
    for (size_t i = 1; i <= kinds; i++)
        attr->bp_type |= rest[i] == 'r'   ? HW_BREAKPOINT_R
                         : rest[i] == 'w' ? HW_BREAKPOINT_W
                                          : HW_BREAKPOINT_X;
    if (!attr->bp_type)
        attr->bp_type = HW_BREAKPOINT_RW;
    if (!attr->bp_len)
        attr->bp_len = attr->bp_type == HW_BREAKPOINT_X ? sizeof(long) : HW_BREAKPOINT_LEN_4;
    return apply_modifiers(rest + kinds + (kinds > 0), encoding);
}

static const char *const tracing_folders[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};

static int as_tracepoint(const struct parts *parts, struct perf_encoding *encoding)
{
    char path[PATH_MAX], id[32];
    const char *event = parts->tail + (*parts->tail == ':');
    int length = (int)strcspn(event, ":");

    if (!length || strpbrk(parts->whole, "/."))
        return OTHER_KIND;
    for (int i = 0; i < 2 * LENGTH_OF(tracing_folders); i++) {
        snprintf(path, sizeof path, "%s/events/%s/%.*s/id", tracing_folders[i / 2], parts->head,
                 length, event);
        if (i % 2)
            text_change_case(path, false);
        int status = system_file_load(path, id, sizeof id);
        if (status < 0)
            return status;
        if (status == FILE_ABSENT || *id < '0' || *id > '9')
            continue;
        *encoding = (struct perf_encoding){
            .attr = {.type = PERF_TYPE_TRACEPOINT, .config = strtoull(id, NULL, 10)},
            .description = "Hits of this tracepoint, whatever the domain"};
        return apply_modifiers(event + length, encoding);
    }
    return OTHER_KIND;
}

static bool can_list_tracepoints(void)
{
    char path[PATH_MAX], first[2];
    bool is_readable = false;

    for (int i = 0; i < LENGTH_OF(tracing_folders); i++) {
        snprintf(path, sizeof path, "%s/events/header_page", tracing_folders[i]);
        is_readable |= system_file_read(path, first, sizeof first);
    }
    return is_readable;
}

static int note_uncore_family(const struct pmu *pmu, void *context)
{
    struct perf_encoding *encoding = context;

    if (pmu->type == encoding->attr.type && pmu->is_uncore)
        TEXT_COPY(encoding->uncore_family, pmu->name);
    return PAPI_OK;
}

/*
 * libpfm4 has a table for each kind of core that it knows, and encodes a name by the first that has
 * it. The architectural events are the same on all kinds.
 */
static void extend_to_core_types(const char *name, int first, struct perf_encoding *encoding)
{
    char *pmus[MAX_LIBPFM_CORE_PMUS + 1] = {0}, prefixed[PAPI_HUGE_STR_LEN + PMU_NAME_SIZE];
    struct perf_encoding other;

    if (text_equal(encoding->libpfm_pmu, "ix86arch"))
        return;
    encoding_add_core_type(encoding, first, &encoding->attr);
    encoding->chooses_core_type = strstr(name, "::");
    if (!encoding->chooses_core_type)
        libpfm_pmu_names(pmus, MAX_LIBPFM_CORE_PMUS);
    for (char **pmu = pmus; *pmu; pmu++) {
        snprintf(prefixed, sizeof prefixed, "%s::%s", *pmu, name);
        if (libpfm_encode(prefixed, &other) != PAPI_OK || other.needs_mask)
            continue;
        bool is_architectural = text_equal(*pmu, "ix86arch");
        for (int i = 0; i < core_pmus()->count; i++)
            if (!encoding_counts_on(encoding, i) &&
                (is_architectural || core_pmus()->each[i].type == other.attr.type))
                encoding_add_core_type(encoding, i, &other.attr);
    }
}

static int as_libpfm_event(const struct parts *parts, struct perf_encoding *encoding)
{
    const char *name = parts->whole;

    /* libpfm4 would stop at a comma, and count the first event of what is meant as a list. */
    if (strchr(parts->whole, ','))
        return FAILF(PAPI_ENOEVNT, "\"%s\" is a list; add its events one by one", parts->whole);
    int status = libpfm_encode(name, encoding), core = core_pmu_of_type(encoding->attr.type);
    if (status == PAPI_ENOEVNT && *parts->tail == ':' && strlen(parts->tail) > 4 &&
        !strstr(name, "::") && !can_list_tracepoints())
        return FAILF(status,
                     "%s; if it is a tracepoint, /sys/kernel/tracing must be mounted and readable",
                     error_noted());
    if (status != PAPI_OK)
        return status;
    if (core >= 0 && perf_is_hybrid())
        extend_to_core_types(name, core, encoding);
    if (!perf_is_software(&encoding->attr) && !perf_is_on_core(&encoding->attr))
        return pmus_visit(NULL, note_uncore_family, encoding);
    return PAPI_OK;
}

static int as_table_event(const struct parts *parts, struct perf_encoding *encoding)
{
    char cause[CAUSE_SIZE];
    int status = table_event_encode(parts->whole, encoding);

    if (status != PAPI_EATTR)
        return status == NOT_IN_TABLES ? OTHER_KIND : status;
    /* libpfm4 knows further qualifiers, and which masks may be combined. */
    TEXT_COPY(cause, error_noted());
    status = as_libpfm_event(parts, encoding);
    return status == PAPI_ENOEVNT ? FAILF(PAPI_EATTR, "%s", cause) : status;
}

/* Arm's driver opens any number, and one that the CPU lacks just counts nothing. */
static int check_implemented(const struct parts *parts, const struct perf_encoding *encoding)
{
    const struct perf_event_attr *attr = &encoding->attr;

    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
        !perf_is_on_core(attr))
        return PAPI_OK;
    int status = PAPI_OK;
    for (int i = 0; i < core_pmus()->count && status == PAPI_OK; i++)
        if (encoding_counts_on(encoding, i))
            status = sysfs_find_common_event(i, encoding_config_on(encoding, i), parts->head);
    if (status == FILE_ABSENT)
        return FAILF(PAPI_ENOEVNT,
                     "this CPU does not implement %s, by the kernel's list of its events",
                     parts->whole);
    return status;
}

int perf_encode_name(char *name, struct perf_encoding *encoding)
{
    static int (*const spellings[])(const struct parts *, struct perf_encoding *) = {
        as_pmu_event,  as_raw_code,   as_breakpoint,  as_table_event,
        as_core_alias, as_tracepoint, as_libpfm_event};
    struct parts parts;
    int tried = 0;

    if (generic_event_encode(name, encoding))
        return perf_is_software(&encoding->attr) ? PAPI_OK : core_pmus_find();
    int status = perf_find_machine();
    if (status != PAPI_OK)
        return status;
    cut(name, &parts);
    do
        status = spellings[tried++](&parts, encoding);
    while (status == OTHER_KIND);
    if (status == PAPI_OK && encoding->description != table_event_description)
        precise_mark_if_needed(encoding);
    return status == PAPI_OK ? check_implemented(&parts, encoding) : status;
}

bool perf_name_is_uncore(const char *name)
{
    struct parts parts;
    struct pmu pmu;

    cut((char *)name, &parts);
    if (*parts.tail == '/')
        return pmu_find(parts.head, &pmu) == PAPI_OK && pmu.is_uncore;
    return text_after(parts.tail, "::") && !text_equal(parts.head, "perf") &&
           libpfm_is_uncore(parts.head);
}

int perf_list_names(bool has_pmu, tally_name_visitor *visit, void *context)
{
    int status = perf_find_machine();

    generic_event_list(visit, context);
    if (has_pmu) {
        cpu_table_list("event", visit, context);
        cpu_table_list("join", visit, context);
        vendor_events_list(false, visit, context);
    }
    return status == PAPI_OK ? sysfs_events_list(false, visit, context) : status;
}
