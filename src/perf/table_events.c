#include "perf/table_events.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/text.h"
#include "perf/core_types.h"
#include "perf/libpfm.h"
#include "perf/modifiers.h"
#include "perf/sysfs_events.h"
#include "perf/vendor_events.h"
#include "platform/cpu_identity.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = PAPI_HUGE_STR_LEN };

const char table_event_description[] = "The vendor's event of this name";

/* An event of the tables, and how a name spelt it. */
struct match {
    unsigned core_types; /* a bit for each core PMU that has it */
    struct vendor_event each[MAX_CORE_TYPES];
    char line[TABLE_LINE_SIZE];        /* begins with the tables' name */
    char qualifiers[NAME_SIZE];        /* each after a colon */
    size_t prefix_length, name_length; /* in the name; the second is 0 unless it is in one piece */
};

static bool is_small_core(int core_type)
{
    return core_type < core_pmus()->count &&
           strcmp(core_pmus()->each[core_type].name, "cpu_atom") == 0;
}

static unsigned every_core_type(void)
{
    return all_core_types() | 1;
}

/* Takes the line for those of the wanted kinds of core that have no event yet. */
static void take_line(const char *words, bool is_vendors, unsigned wanted, struct match *match)
{
    for (int i = 0; words && i < MAX_CORE_TYPES; i++) {
        struct vendor_event *event = &match->each[i];
        /* An Arm list is for one kind of core, and the CPU's identity is only the first CPU's. */
        if ((wanted & ~match->core_types) >> i & 1 &&
            vendor_event_read(words, is_small_core(i), event) == VENDOR_HAS_IT &&
            (!is_vendors || event->names_core_type || event->controller || !perf_is_hybrid()))
            match->core_types |= 1U << i;
    }
}

/*
 * EVENT.A.B counts EVENT.A and EVENT.B on one counter. A table must allow it, since the masks of
 * some events are numbers rather than bits.
 */
static NOINLINE void join_masks(struct match *match)
{
    const char *name = match->line;
    size_t stem = strcspn(name, ".");
    char one[TABLE_LINE_SIZE], line[TABLE_LINE_SIZE];
    struct vendor_event part;

    match->each[0] = (struct vendor_event){0};
    for (const char *mask = name + stem; *mask; mask += 1 + strcspn(mask + 1, ".")) {
        text_copy(mempcpy(one, name, stem), 2 + strcspn(mask + 1, "."), mask);
        const char *words = vendor_event_find(one, line);
        if (!words || vendor_event_read(words, false, &part) != VENDOR_HAS_IT || part.controller)
            return;
        match->each[0].config |= part.config;
    }
    match->core_types = name[stem] && !perf_is_hybrid();
}

static NOINLINE void take_alias(const char *name, int core_type, struct match *match)
{
    char alias[TABLE_LINE_SIZE], line[TABLE_LINE_SIZE];
    const char *other = cpu_table_find("alias", name, alias);

    if (!other)
        return;
    take_line(vendor_event_find(other, line), true, 1U << core_type, match);
    match->each[core_type].counters = NULL;
}

/* The rare cases are not inlined: their buffers would cost every program a page of stack. */
static bool find_exactly(const char *name, unsigned wanted, struct match *match)
{
    match->core_types = 0;
    take_line(cpu_table_find_sites("event", name, match->line), false, wanted, match);
    if (match->core_types)
        return true;
    const char *words = vendor_event_find(name, match->line);
    take_line(words, true, wanted, match);
    if (!words && cpu_table_find("join", name, match->line))
        join_masks(match);
    else if (!match->core_types)
        take_line(cpu_table_find("event", name, match->line), false, wanted, match);
    for (int i = 0; words && i < core_pmus()->count; i++)
        if (is_small_core(i) && (wanted & ~match->core_types) >> i & 1)
            take_alias(name, i, match);
    return match->core_types;
}

/* The fields of x86's event-select register, as libpfm4, perf and Intel's metrics name them. */
static bool take_x86_field(const char *word, size_t length, struct vendor_event *event)
{
    static const struct {
        char name[8];
        unsigned char shift, bits;
        bool is_intels;
    } fields[] = {{"cmask", 24, 8, false}, {"c", 24, 8, false},   {"edge", 18, 1, false},
                  {"e", 18, 1, false},     {"inv", 23, 1, false}, {"i", 23, 1, false},
                  {"any", 21, 1, true},    {"t", 21, 1, true},    {"intx", 32, 1, true},
                  {"intxcp", 33, 1, true}, {"ldlat", 0, 16, true}};
    bool is_intel = cpu_identity()->kind == CPU_INTEL;

    for (int i = 0; (is_intel || cpu_identity()->kind == CPU_AMD) && i < LENGTH_OF(fields); i++) {
        const char *rest = text_after(word, fields[i].name), *end = word + length;
        uint64_t value = 1, most = (UINT64_C(1) << fields[i].bits) - 1;
        if (!rest || (fields[i].is_intels && !is_intel) || (rest == end && most > 1))
            continue;
        bool has_equals = *rest == '=';
        rest += has_equals;
        if (*rest >= '0' && *rest <= '9')
            value = text_to_number(&rest);
        else if (has_equals && most == 1 && *rest && strchr("yYtTnNfF", *rest))
            value = strchr("yYtT", *rest++) != NULL;
        else if (has_equals)
            continue;
        if (rest != end || value > most)
            continue;
        uint64_t *target = fields[i].shift ? &event->config : &event->config1;
        *target = (*target & ~(most << fields[i].shift)) | value << fields[i].shift;
        /* A fixed counter's pseudo-code takes no field, and only load latency has a threshold. */
        return fields[i].shift ? (uint8_t)event->config || !is_intel : event->needs_pebs;
    }
    return false;
}

/* Applies the CPU's own qualifiers to each kind of core, and the others to the encoding. */
static NOINLINE bool take_qualifiers(struct match *match, struct perf_encoding *encoding)
{
    char others[NAME_SIZE], *end = others;

    for (const char *word = match->qualifiers; *word++;) {
        size_t length = strcspn(word, ":");
        const char *mask = strrchr(match->line, '.'),
                   *rest = mask ? text_after(word, mask + 1) : NULL;
        bool is_field = true;
        /* With its own mask said again, libpfm4 would be asked, and give another code. */
        if (rest == word + length) {
            word = rest;
            continue;
        }
        for (int i = 0; i < MAX_CORE_TYPES; i++)
            if (match->core_types >> i & 1)
                is_field &=
                    !match->each[i].controller && take_x86_field(word, length, &match->each[i]);
        if (!is_field)
            end = mempcpy(end, word - 1, length + 1);
        word += length;
    }
    *end = '\0';
    return perf_parse_modifiers(others, encoding);
}

static bool is_qualifier(const char *word)
{
    return perf_parse_modifiers(word, &(struct perf_encoding){0}) ||
           take_x86_field(word, strlen(word), &(struct vendor_event){.config = 1});
}

/* libpfm4 lets qualifiers stand before the mask too. */
static NOINLINE bool find_among_qualifiers(char *dotted, unsigned wanted, struct match *match)
{
    char name[NAME_SIZE];

    TEXT_COPY(name, strsep(&dotted, "."));
    *match->qualifiers = '\0';
    for (const char *word; (word = strsep(&dotted, "."));) {
        /* ANY is both a common mask and a qualifier. */
        bool is_mask = !is_qualifier(word) || (!strchr(name, '.') && text_equal(word, "any"));
        text_append(is_mask ? name : match->qualifiers, NAME_SIZE, is_mask ? "." : ":");
        text_append(is_mask ? name : match->qualifiers, NAME_SIZE, word);
    }
    match->name_length = 0;
    return *match->qualifiers && find_exactly(name, wanted, match);
}

/* The kinds of core that the prefix of PMU::EVENT means; none if it is another CPU's. */
static unsigned core_types_of_prefix(const char *name, size_t length)
{
    const char *kind = vendor_pmu_find(name, length);
    unsigned core_types = 0;

    for (int i = 0; i < MAX_CORE_TYPES && every_core_type() >> i & 1; i++) {
        bool is_named = text_after(name, "cpu::") ||
                        (i < core_pmus()->count &&
                         text_after(name, core_pmus()->each[i].name) == name + length);
        if (is_named ||
            (kind && (*kind != '=' || !text_after(kind, "=cpu_atom") != is_small_core(i))))
            core_types |= 1U << i;
    }
    return core_types;
}

/* The longest name that fits wins, since a mask such as .E may look like a qualifier. */
static bool find(const char *name, struct match *match, unsigned *wanted)
{
    const char *prefix_end = strchr(name, ':') ? strstr(name, "::") : NULL;
    char dotted[NAME_SIZE];

    *wanted =
        prefix_end ? core_types_of_prefix(name, (size_t)(prefix_end - name)) : every_core_type();
    match->prefix_length = prefix_end ? (size_t)(prefix_end - name) + 2 : 0;
    TEXT_COPY(dotted, name + match->prefix_length);
    for (char *colon = dotted; (colon = strchr(colon, ':'));)
        *colon = '.';
    for (char *end = strchr(dotted, '\0'); *wanted && end;
         end = memrchr(dotted, '.', (size_t)(end - dotted))) {
        char kept = *end;
        *end = '\0';
        bool is_found = find_exactly(dotted, *wanted, match);
        *end = kept;
        if (!is_found)
            continue;
        match->name_length = (size_t)(end - dotted);
        TEXT_COPY(match->qualifiers, end);
        for (char *dot = match->qualifiers; (dot = strchr(dot, '.'));)
            *dot = ':';
        return true;
    }
    return *wanted && find_among_qualifiers(dotted, *wanted, match);
}

static NOINLINE int encode_controller(const char *spelling, struct perf_encoding *encoding)
{
    char copy[TABLE_LINE_SIZE], *rest = copy;

    TEXT_COPY(copy, spelling);
    const char *family = strsep(&rest, "/");
    int status = sysfs_family_encode(family, strsep(&rest, "/"), encoding);
    return status == PAPI_EATTR ? FAILF(PAPI_ENOEVNT, "%s", error_noted()) : status;
}

static void take_codes(const struct match *match, struct perf_encoding *encoding)
{
    for (int i = MAX_CORE_TYPES; i-- > 0;) {
        const struct vendor_event *event = &match->each[i];
        if (!(match->core_types >> i & 1))
            continue;
        encoding->attr.config = event->config;
        encoding->attr.config1 = event->config1;
        encoding->needs_pebs |= event->needs_pebs;
        if (event->names_core_type && core_pmus()->need_aiming)
            encoding_add_core_type(encoding, i, &encoding->attr);
    }
    if (encoding->needs_pebs && !encoding->attr.precise_ip)
        encoding->attr.precise_ip = 1;
}

int table_event_encode(char *name, struct perf_encoding *encoding)
{
    struct match match;
    unsigned wanted;

    if (!find(name, &match, &wanted))
        return NOT_IN_TABLES;
    const char *controller = match.each[__builtin_ctz(match.core_types)].controller;
    *encoding = (struct perf_encoding){.attr.type = PERF_TYPE_RAW};
    int status = controller ? encode_controller(controller, encoding) : PAPI_OK;
    if (status != PAPI_OK)
        return status;
    if (*match.qualifiers && !take_qualifiers(&match, encoding))
        return FAILF(PAPI_EATTR,
                     "%s has no mask or qualifier \"%.100s\" that can be added to it; "
                     "papi_native_avail lists them",
                     match.line, match.qualifiers + 1);
    if (!controller)
        take_codes(&match, encoding);
    encoding->description = table_event_description;
    encoding->chooses_core_type = wanted != every_core_type();
    for (size_t i = 0; i < match.name_length; i++)
        if (match.line[i] != '.')
            name[match.prefix_length + i] = match.line[i];
    return PAPI_OK;
}

void table_event_describe(const char *name, PAPI_event_info_t *info)
{
    struct match match;
    struct perf_encoding theirs;
    unsigned wanted;

    if (!find(name, &match, &wanted))
        return;
    int core_type = __builtin_ctz(match.core_types);
    const struct vendor_event *event = &match.each[core_type];
    const char *counters = event->counters;
    for (const char *at = cpu_table_of_vendor()->head;
         !counters && !event->controller && (at = cpu_table_next_in_head(at, "counters"));)
        if (!text_after(at, is_small_core(core_type) ? "cpu_core" : "cpu_atom"))
            counters = text_after(at, "cpu_") ? strpbrk(at, " \n") + 1 : at;
    if (counters)
        snprintf(info->note, sizeof info->note, "Counters: %.*s%s", (int)strcspn(counters, " \n"),
                 counters,
                 event->needs_pebs    ? "; counts only with PEBS"
                 : event->allows_pebs ? "; can be sampled with PEBS (:p)"
                                      : "");
    for (char *dot = match.line; (dot = strchr(dot, '.'));)
        *dot = ':';
    if (libpfm_encode(match.line, &theirs) == PAPI_OK && theirs.description)
        TEXT_COPY(info->long_descr, theirs.description);
}
