#include "core/registry/components.h"

#include "base/text.h"
#include "core/registry/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define DECLARE(name) extern const struct tally_component name##_component;
#define ADDRESS(name) &name##_component,
#define NAME(name) " " #name
BUILT_COMPONENTS(DECLARE)

static const struct tally_component *const built[BUILT_COMPONENT_COUNT] = {
    BUILT_COMPONENTS(ADDRESS)};

static struct slot {
    const struct tally_component *component;
    bool is_probed, is_described;
    int disabled;
    int number;
    bool has_reason; /* a backend that was merely not chosen has none */
} slots[MAX_COMPONENTS];

/* By a component's number. Init leaves these pages untouched, unless a backend fails. */
static BULKY char reasons[MAX_COMPONENTS][CAUSE_SIZE];

/* Callers keep pointers to these, even past a shutdown. Init leaves their pages untouched. */
static BULKY PAPI_component_info_t records[MAX_COMPONENTS];

static int slot_count;

/* By a component's number. Loading looks at these without the lock. */
static atomic_bool is_unwanted[MAX_COMPONENTS];

static enum { UNPREPARED, PREPARED, BACKEND_REFUSED } progress;
static char requested_backend[PAPI_MIN_STR_LEN];

static void turn_off(struct slot *slot, int code, const char *reason)
{
    is_unwanted[slot->number] = true;
    slot->is_probed = true;
    slot->is_described = false;
    slot->disabled = code;
    slot->has_reason = reason;
    if (reason)
        TEXT_COPY(reasons[slot->number], reason);
}

static const char *reason_of(const struct slot *slot)
{
    if (!slot->has_reason)
        snprintf(reasons[slot->number], CAUSE_SIZE,
                 "the backend in use is %s; TALLY_BACKEND=%s chooses this one",
                 slots[0].component->name, slot->component->name);
    return reasons[slot->number];
}

static int probe(struct slot *slot)
{
    int plugin = slot->number - BUILT_COMPONENT_COUNT;

    if (plugin >= 0 && plugin_check(plugin) != PAPI_OK)
        return plugin_check(plugin);
    if (plugin >= 0)
        slot->component = plugin_component(plugin);
    return slot->component->probe ? slot->component->probe() : PAPI_OK;
}

/* What failed a probe may pass, as a lack of descriptors does. Only a backend gets no second one.
 */
static bool works(struct slot *slot)
{
    if (slot->is_probed)
        return !slot->disabled;
    int status = probe(slot);
    if (status != slot->disabled)
        slot->is_described = false;
    slot->disabled = status;
    slot->has_reason = status != PAPI_OK;
    if (status != PAPI_OK)
        TEXT_COPY(reasons[slot->number], error_noted());
    slot->is_probed = status == PAPI_OK || slot->component->backend_rank;
    return status == PAPI_OK;
}

/* Choosing a backend moves only backends, so this is the index of any other component. */
static int place_by_rank(int number)
{
    int place = 0;

    for (int k = 0; k < BUILT_COMPONENT_COUNT; k++)
        place += built[k]->backend_rank > built[number]->backend_rank ||
                 (built[k]->backend_rank == built[number]->backend_rank && k < number);
    return place;
}

static void fill_by_rank(void)
{
    for (int i = 0; i < BUILT_COMPONENT_COUNT; i++)
        slots[place_by_rank(i)] = (struct slot){.component = built[i], .number = i};
    slot_count = BUILT_COMPONENT_COUNT;
}

/* Blanks in a name do not matter. */
static bool mentions(const char *text, const char *word)
{
    for (const char *start = text; start && *start; start++) {
        const char *at = start, *wanted = word;
        if (start > text && !strchr(EVENT_SEPARATORS "{", start[-1]))
            continue;
        while (*wanted && (*at | ' ') == (*wanted | ' ')) {
            wanted++;
            at += 1 + strspn(at + 1, BLANKS);
        }
        if (!*wanted && *at == ':')
            return true;
    }
    return false;
}

/* Whether a name has a component's prefix, as against the unit masks of a CPU's event. */
static bool mentions_any(const char *text)
{
    int colons = 0;

    for (; text && *text && colons < 3; text++)
        colons = *text == ':' ? colons + 1 : *text <= ' ' ? colons : 0;
    return colons == 3;
}

static bool is_on_disable_list(const char *name)
{
    char list[PAPI_HUGE_STR_LEN], *rest = list;

    if (!environment_text("PAPI_DISABLE_COMPONENTS", list, sizeof list))
        return false;
    while (rest)
        if (text_equal(strsep(&rest, ",:" BLANKS), name))
            return true;
    return false;
}

static bool is_built_in(const char *name)
{
    for (int i = 0; i < BUILT_COMPONENT_COUNT; i++)
        if (text_equal(built[i]->name, name))
            return true;
    return false;
}

void components_load(int index, const char *names)
{
    for (int i = 0; i < BUILT_COMPONENT_COUNT; i++)
        if (built[i]->load &&
            (mentions(names, built[i]->name) || (index >= 0 && place_by_rank(i) == index)))
            built[i]->load();
    if (index < BUILT_COMPONENT_COUNT && !mentions_any(names))
        return;
    plugins_find();
    for (int i = 0, number = BUILT_COMPONENT_COUNT; i < plugins_count(); i++, number++) {
        const char *name = plugin_component(i)->name;
        if ((index != number && !mentions(names, name)) || is_unwanted[number] ||
            is_on_disable_list(name) || is_built_in(name))
            continue;
        plugin_load(i);
        if (plugin_component(i)->load)
            plugin_component(i)->load();
    }
}

static int find_backend(void)
{
    for (int i = 0; i < BUILT_COMPONENT_COUNT && slots[i].component->backend_rank; i++)
        if (*requested_backend ? text_equal(requested_backend, slots[i].component->name)
                               : works(&slots[i]))
            return i;
    return -1;
}

static void move_to_front(int index)
{
    for (; index > 0 && index < BUILT_COMPONENT_COUNT; index--) {
        struct slot chosen = slots[index];
        slots[index] = slots[index - 1];
        slots[index - 1] = chosen;
    }
}

static void choose_backend(void)
{
    char name[sizeof requested_backend], reason[PAPI_2MAX_STR_LEN];
    const char *requested = environment_text("TALLY_BACKEND", name, sizeof name);

    TEXT_COPY(requested_backend, requested ? requested : "");
    int chosen = find_backend();
    move_to_front(chosen);
    if (requested && chosen < 0) {
        snprintf(reason, sizeof reason, "there is no such backend; this build has:%s",
                 BUILT_COMPONENTS(NAME));
        turn_off(&slots[0], PAPI_ENOCMP, reason);
    }
    progress = works(&slots[0]) || !requested ? PREPARED : BACKEND_REFUSED;
    for (int i = 1; i < BUILT_COMPONENT_COUNT; i++)
        if (slots[i].component->backend_rank && !slots[i].disabled)
            turn_off(&slots[i], PAPI_ECMP_DISABLED, NULL);
}

static void obey_disable_list(struct slot *slot)
{
    if (is_on_disable_list(slot->component->name))
        turn_off(slot, PAPI_ECMP_DISABLED, "PAPI_DISABLE_COMPONENTS names it");
}

/* Plug-ins get their slots here, since any thread may have found them meanwhile. */
int component_count(void)
{
    for (; slot_count < BUILT_COMPONENT_COUNT + plugins_count(); slot_count++) {
        struct slot *slot = &slots[slot_count];
        *slot = (struct slot){.component = plugin_component(slot_count - BUILT_COMPONENT_COUNT),
                              .number = slot_count};
        obey_disable_list(slot);
        if (is_built_in(slot->component->name))
            turn_off(slot, PAPI_ECMP_DISABLED, "a built-in component has the same name");
    }
    return slot_count;
}

int components_prepare(void)
{
    if (progress == UNPREPARED) {
        settings_load();
        fill_by_rank();
        choose_backend();
        for (int i = 0; i < BUILT_COMPONENT_COUNT && getenv("PAPI_DISABLE_COMPONENTS"); i++)
            obey_disable_list(&slots[i]);
    }
    if (progress == PREPARED)
        return PAPI_OK;
    return FAILF(slots[0].disabled, "TALLY_BACKEND=%s: %s", requested_backend,
                 reason_of(&slots[0]));
}

void components_forget(void)
{
    progress = UNPREPARED;
    for (int i = 0; i < slot_count; i++)
        is_unwanted[i] = false;
}

int component_check_index(int index)
{
    if (index >= 0 && index < component_count())
        return PAPI_OK;
    return FAILF(PAPI_ENOCMP, "there is no component %d; the indices run from 0 to %d", index,
                 component_count() - 1);
}

int component_check_enabled(int index)
{
    if (works(&slots[index]))
        return PAPI_OK;
    return FAILF(PAPI_ECMP_DISABLED, "the component %s is off: %s", slots[index].component->name,
                 reason_of(&slots[index]));
}

/* The best backend, if its probe failed and another took its place. */
static const struct slot *displaced_backend(void)
{
    for (int i = 1; i < BUILT_COMPONENT_COUNT && !*requested_backend; i++)
        if (slots[i].component->backend_rank > slots[0].component->backend_rank &&
            slots[i].has_reason && slots[i].disabled != PAPI_ECMP_DISABLED)
            return &slots[i];
    return NULL;
}

bool component_is_stand_in(void)
{
    return displaced_backend();
}

int component_blame_displacement(int index, int status, bool best_could)
{
    const struct slot *best = index == 0 ? displaced_backend() : NULL;

    if (!best)
        return status;
    return FAILF(best_could && best->disabled == PAPI_EPERM ? PAPI_EPERM : status,
                 "%s (%s is off: %s)", error_noted(), best->component->name, reason_of(best));
}

const struct tally_component *component_at(int index)
{
    return slots[index].component;
}

int component_find(const char *name)
{
    char names[CAUSE_SIZE] = "";

    for (int i = 0; i < component_count(); i++)
        if (text_equal(slots[i].component->name, name))
            return i;
    for (int i = 0; i < slot_count; i++) {
        text_append(names, sizeof names, " ");
        text_append(names, sizeof names, slots[i].component->name);
    }
    return FAILF(PAPI_ENOCMP, "there is no component \"%s\"; this build has:%s", name, names);
}

void component_disable(int index)
{
    turn_off(&slots[index], PAPI_ECMP_DISABLED, "the program disabled it");
    /* The program may be holding its record. */
    component_info(index);
}

/* Events that ignore a set's scope can share any set. Others might miss the threads that it gains.
 */
static void offer_defaults(PAPI_component_info_t *info, bool ignores_targets)
{
    info->num_cntrs = TALLY_MAX_GROUP_SIZE;
    info->available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR;
    info->attach = info->kernel_multiplex = 1;
    info->cpu = info->inherit = ignores_targets;
    if (ignores_targets)
        info->available_granularities |= PAPI_GRN_PROC | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU;
}

static void describe(struct slot *slot)
{
    PAPI_component_info_t *info = &records[slot - slots];
    struct utsname system;
    bool is_working = works(slot); /* first, since a plug-in brings its description */

    *info = (PAPI_component_info_t){.default_domain = PAPI_DOM_USER,
                                    .default_granularity = PAPI_GRN_THR};
    TEXT_COPY(info->name, slot->component->name);
    TEXT_COPY(info->short_name, slot->component->name);
    TEXT_COPY(info->description, slot->component->description);
    TEXT_COPY(info->version, TALLY_RELEASE);
    if (uname(&system) == 0)
        TEXT_COPY(info->kernel_version, system.release);
    info->CmpIdx = (int)(slot - slots);
    if (!is_working) {
        info->disabled = slot->disabled;
        TEXT_COPY(info->disabled_reason, reason_of(slot));
        return;
    }
    info->initialized = 1;
    info->available_granularities = PAPI_GRN_THR;
    info->fast_real_timer = 1;
    if (slot->component->ignores_targets || !slot->component->describe)
        offer_defaults(info, slot->component->ignores_targets);
    if (slot->component->describe)
        slot->component->describe(info);
    info->num_mpx_cntrs = info->num_cntrs ? MAX_SET_EVENTS : 0;
    info->hardware_intr_sig = OVERFLOW_SIGNAL;
    info->posix1b_timers = 1;
    /* Attaching takes the right to trace. Programs also resume a traced child only if this is set.
     */
    info->attach_must_ptrace = info->attach;
}

PAPI_component_info_t *component_info(int index)
{
    if (!slots[index].is_described)
        describe(&slots[index]);
    slots[index].is_described = true;
    return &records[index];
}

int component_default_domain(int index)
{
    int own = slots[index].is_described ? records[index].default_domain : PAPI_DOM_USER;

    return index && own == PAPI_DOM_USER ? component_default_domain(0) : own;
}

int component_resolve_domain(int index, int domain, int refusal)
{
    if (domain < PAPI_DOM_MIN || domain > PAPI_DOM_MAX)
        return FAILF(PAPI_EINVAL, "%#x is no combination of PAPI_DOM_ bits", (unsigned)domain);
    int status = component_check_enabled(index);
    if (status != PAPI_OK)
        return status;
    int offered = component_info(index)->available_domains;
    if (domain == PAPI_DOM_ALL)
        return offered;
    if (domain & ~offered & PAPI_DOM_KERNEL)
        return FAIL(refusal, "this user may not count kernel mode; as root, run: sysctl "
                             "kernel.perf_event_paranoid=1");
    if (domain & ~offered)
        return component_blame_displacement(
            index,
            FAILF(refusal, "the component %s offers only the domain bits %#x",
                  slots[index].component->name, (unsigned)offered),
            false);
    return domain;
}

int component_check_granularity(int index, int granularity)
{
    int offered = component_info(index)->available_granularities;

    if (granularity > 0 && !(granularity & (granularity - 1)) && (granularity & offered))
        return PAPI_OK;
    int status = FAILF(
        PAPI_EINVAL,
        "the granularity must be one of the PAPI_GRN_ bits in %#x, which the component %s offers",
        (unsigned)offered, slots[index].component->name);
    bool is_of_cpus = granularity == PAPI_GRN_SYS || granularity == PAPI_GRN_SYS_CPU;
    return is_of_cpus ? component_blame_displacement(index, status, true) : status;
}

int component_default_granularity(int index)
{
    int own = slots[index].is_described ? records[index].default_granularity : PAPI_GRN_THR;

    return index && own == PAPI_GRN_THR ? component_default_granularity(0) : own;
}
