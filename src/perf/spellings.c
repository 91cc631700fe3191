#include "perf/spellings.h"

#include "base/error.h"
#include "base/text.h"
#include "perf/cpu_table.h"
#include "perf/generic_events.h"
#include "perf/libpfm.h"
#include "perf/sysfs_events.h"
#include "platform/files.h"

#include <linux/hw_breakpoint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A spelling returns this for a name that is not of its kind. */
enum { OTHER_KIND = 1 };

/* A name, cut at its first colon or slash. */
struct parts {
    char *whole;
    char head[PAPI_HUGE_STR_LEN];
    const char *tail; /* from the colon or slash on */
};

static void cut(char *name, struct parts *parts)
{
    parts->whole = name;
    parts->tail = name + strcspn(name, ":/");
    size_t size = (size_t)(parts->tail - name) + 1;
    text_copy(parts->head, size < sizeof parts->head ? size : sizeof parts->head, name);
}

static int apply_modifiers(const char *text, struct perf_encoding *encoding)
{
    if (perf_parse_modifiers(text, encoding))
        return PAPI_OK;
    return FAILF(PAPI_EATTR, "\"%s\" holds an unknown modifier; u, k, h, p, G and H exist", text);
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

/* "cpu_core=NAME:CONFIG cpu_atom=NAME:CONFIG". With one kind of core switched off, its PMU is
 * "cpu". */
static void read_hybrid_line(const char *line, struct perf_encoding *encoding)
{
    char key[PMU_NAME_SIZE + 1];

    encoding->attr.config = strtoull(strchr(line, ':') + 1, NULL, 0);
    for (int i = 0; i < core_pmus()->count; i++) {
        snprintf(key, sizeof key, "%s=", core_pmus()->each[i].name);
        const char *part = strstr(line, key);
        if (!part || !(part = strchr(part, ':')))
            continue;
        encoding->configs[i] = strtoull(part + 1, NULL, 0);
        encoding->core_types |= 1U << i;
        encoding->has_configs = true;
    }
}

static int as_table_event(const struct parts *parts, struct perf_encoding *encoding)
{
    char line[TABLE_LINE_SIZE], *rest = cpu_table_find("event", parts->head, line);

    if (!rest)
        return OTHER_KIND;
    *encoding = (struct perf_encoding){.attr.type = PERF_TYPE_RAW,
                                       .description = "The vendor's event of this name"};
    if (!perf_parse_modifiers(parts->tail, encoding))
        return OTHER_KIND;
    memcpy(parts->whole, line, strlen(parts->head));
    if (strchr(rest, ':')) {
        read_hybrid_line(rest, encoding);
    } else {
        encoding->attr.config = strtoull(rest, &rest, 0);
        encoding->attr.config1 = strtoull(rest, NULL, 0);
    }
    return PAPI_OK;
}

/* Between the slashes of a core PMU, perf also takes the generic names and the vendor's. */
static int encode_on_core(int core_type, const char *terms, struct perf_encoding *encoding)
{
    int status = sysfs_event_encode(&core_pmus()->each[core_type], terms, encoding);
    char name[PAPI_HUGE_STR_LEN];
    struct parts parts;

    if (status != PAPI_ENOEVNT)
        return status;
    TEXT_COPY(name, terms);
    if (generic_event_encode(name, encoding) && !perf_is_software(&encoding->attr))
        return PAPI_OK;
    cut(name, &parts);
    if (as_table_event(&parts, encoding) != PAPI_OK || !encoding_counts_on(encoding, core_type))
        return status;
    encoding->attr.config = encoding_config_on(encoding, core_type);
    return PAPI_OK;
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
        is_found = encoding->has_configs = true;
        encoding->configs[i] = one.attr.config;
        encoding->core_types |= 1U << i;
    }
    return is_found ? PAPI_OK : PAPI_ENOEVNT;
}

static int as_pmu_event(const struct parts *parts, struct perf_encoding *encoding)
{
    char terms[PAPI_HUGE_STR_LEN], *modifiers = terms;
    unsigned cores = 0;
    struct pmu pmu;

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
    if (!cores && !pmu_find(parts->head, &pmu))
        return FAILF(PAPI_ENOEVNT, "this machine has no PMU \"%s\"", parts->head);
    int status =
        cores ? encode_on_cores(cores, terms, encoding) : sysfs_event_encode(&pmu, terms, encoding);
    if (!cores && pmu_is_uncore(&pmu))
        TEXT_COPY(encoding->uncore_family, parts->head);
    return status == PAPI_OK ? apply_modifiers(modifiers, encoding) : status;
}

static int as_core_alias(const struct parts *parts, struct perf_encoding *encoding)
{
    unsigned cores = 0;

    for (int i = 0; i < core_pmus()->count; i++)
        cores |= (unsigned)sysfs_has_event(&core_pmus()->each[i], parts->head) << i;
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
    char path[PATH_MAX];
    const char *event = parts->tail + (*parts->tail == ':');
    int length = (int)strcspn(event, ":");

    if (!length || strpbrk(parts->whole, "/."))
        return OTHER_KIND;
    for (int i = 0; i < 2 * LENGTH_OF(tracing_folders); i++) {
        snprintf(path, sizeof path, "%s/events/%s/%.*s/id", tracing_folders[i / 2], parts->head,
                 length, event);
        if (i % 2)
            text_change_case(path, false);
        long id = system_file_number(path, -1);
        if (id < 0)
            continue;
        *encoding =
            (struct perf_encoding){.attr = {.type = PERF_TYPE_TRACEPOINT, .config = (uint64_t)id},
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

static void note_uncore_family(const struct pmu *pmu, void *context)
{
    struct perf_encoding *encoding = context;

    if (pmu->type == encoding->attr.type && pmu_is_uncore(pmu))
        TEXT_COPY(encoding->uncore_family, pmu->name);
}

static int as_libpfm_event(const struct parts *parts, struct perf_encoding *encoding)
{
    char name[PAPI_HUGE_STR_LEN];

    /* libpfm4 would stop at a comma, and count the first event of what is meant as a list. */
    if (strchr(parts->whole, ','))
        return FAILF(PAPI_ENOEVNT, "\"%s\" is a list; add its events one by one", parts->whole);
    /* PAPI's users pick an uncore event's package this way. */
    TEXT_COPY(name, parts->whole);
    char *last = strrchr(name, ':');
    const char *cpu = last ? text_after(last, ":cpu=") : NULL;
    if (cpu)
        *last = '\0';
    int status = libpfm_encode(name, encoding), core = core_pmu_of_type(encoding->attr.type);
    if (status == PAPI_ENOEVNT && *parts->tail == ':' && strlen(parts->tail) > 4 &&
        !strstr(name, "::") && !can_list_tracepoints())
        return FAILF(status,
                     "%s; if it is a tracepoint, /sys/kernel/tracing must be mounted and readable",
                     error_noted());
    if (status != PAPI_OK)
        return status;
    /* On x86, the raw type is that of the performance cores. */
    if (core >= 0 && perf_is_hybrid())
        encoding->core_types = 1U << core;
    if (!perf_is_software(&encoding->attr) && !perf_is_on_core(&encoding->attr))
        pmus_visit(NULL, note_uncore_family, encoding);
    if (cpu && !*encoding->uncore_family)
        return FAIL(PAPI_EATTR, "cpu= is for uncore events; attach the set to a CPU instead");
    if (cpu && (!*cpu || cpu[strspn(cpu, "0123456789")] || strlen(cpu) > 6))
        return FAIL(PAPI_EATTR, "cpu= takes the number of a CPU");
    encoding->has_cpu = cpu;
    encoding->cpu = cpu ? (int)strtol(cpu, NULL, 10) : 0;
    return PAPI_OK;
}

/* Arm's driver opens any number, and one that the CPU lacks just counts nothing. */
static int check_implemented(const struct parts *parts, const struct perf_encoding *encoding)
{
    const struct perf_event_attr *attr = &encoding->attr;

    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
        !perf_is_on_core(attr))
        return PAPI_OK;
    for (int i = 0; i < core_pmus()->count; i++)
        if (encoding_counts_on(encoding, i) &&
            sysfs_lacks_common_event(i, encoding_config_on(encoding, i), parts->head))
            return FAILF(PAPI_ENOEVNT,
                         "this CPU does not implement %s, by the kernel's list of its events",
                         parts->whole);
    return PAPI_OK;
}

int perf_encode_name(char *name, struct perf_encoding *encoding)
{
    static int (*const spellings[])(const struct parts *, struct perf_encoding *) = {
        as_pmu_event,  as_raw_code,   as_breakpoint,  as_table_event,
        as_core_alias, as_tracepoint, as_libpfm_event};
    struct parts parts;
    int status = OTHER_KIND;

    if (generic_event_encode(name, encoding))
        return PAPI_OK;
    cut(name, &parts);
    for (int i = 0; status == OTHER_KIND; i++)
        status = spellings[i](&parts, encoding);
    return status == PAPI_OK ? check_implemented(&parts, encoding) : status;
}

bool perf_name_is_uncore(const char *name)
{
    struct parts parts;
    struct pmu pmu;

    cut((char *)name, &parts);
    if (*parts.tail == '/')
        return pmu_find(parts.head, &pmu) && pmu_is_uncore(&pmu);
    return text_after(parts.tail, "::") && !text_equal(parts.head, "perf") &&
           libpfm_is_uncore(parts.head);
}

void perf_list_names(bool has_pmu, name_visitor *visit, void *context)
{
    generic_event_list(visit, context);
    if (has_pmu)
        cpu_table_list("event", visit, context);
    sysfs_events_list(false, visit, context);
}
