#include "setup/components.h"

#include "base/text.h"
#include "setup/settings.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#define DECLARE(name) extern const struct component name##_component;
#define ADDRESS(name) &name##_component,
#define NAME(name) " " #name
BUILT_COMPONENTS(DECLARE)

static const struct component *const built[COMPONENT_COUNT] = {BUILT_COMPONENTS(ADDRESS)};

static struct slot {
    const struct component *component;
    bool is_probed, is_described;
    int disabled;
    int number;
    bool has_reason; /* a backend that was merely not chosen has none */
} slots[COMPONENT_COUNT];

/* By a component's number. Init leaves these pages untouched, unless a backend fails. */
static BULKY char reasons[COMPONENT_COUNT][CAUSE_SIZE];

/* Callers keep pointers to these, even past a shutdown. Init leaves their pages untouched. */
static BULKY PAPI_component_info_t records[COMPONENT_COUNT];

static enum { UNPREPARED, PREPARED, BACKEND_REFUSED } progress;
static char requested_backend[PAPI_MIN_STR_LEN];

static void turn_off(struct slot *slot, int code, const char *reason)
{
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

/* What failed a probe may pass, as a lack of descriptors does. Only a backend gets no second one.
 */
static bool works(struct slot *slot)
{
    if (slot->is_probed || !slot->component->probe)
        return !slot->disabled;
    int status = slot->component->probe();
    if (status != slot->disabled)
        slot->is_described = false;
    slot->disabled = status;
    slot->has_reason = status != PAPI_OK;
    if (status != PAPI_OK)
        TEXT_COPY(reasons[slot->number], error_noted());
    slot->is_probed = status == PAPI_OK || slot->component->backend_rank;
    return status == PAPI_OK;
}

static void fill_by_rank(void)
{
    for (int i = 0; i < COMPONENT_COUNT; i++) {
        int place = 0;
        for (int k = 0; k < COMPONENT_COUNT; k++)
            place += built[k]->backend_rank > built[i]->backend_rank ||
                     (built[k]->backend_rank == built[i]->backend_rank && k < i);
        slots[place] = (struct slot){.component = built[i], .number = i};
    }
}

static int find_backend(void)
{
    for (int i = 0; i < COMPONENT_COUNT && slots[i].component->backend_rank; i++)
        if (*requested_backend ? text_equal(requested_backend, slots[i].component->name)
                               : works(&slots[i]))
            return i;
    return -1;
}

static void move_to_front(int index)
{
    for (; index > 0 && index < COMPONENT_COUNT; index--) {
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
    for (int i = 1; i < COMPONENT_COUNT; i++)
        if (slots[i].component->backend_rank && !slots[i].disabled)
            turn_off(&slots[i], PAPI_ECMP_DISABLED, NULL);
}

static void obey_disable_list(void)
{
    char list[PAPI_HUGE_STR_LEN], *rest;

    if (!environment_text("PAPI_DISABLE_COMPONENTS", list, sizeof list))
        return;
    for (char *name = strtok_r(list, ",:" BLANKS, &rest); name;
         name = strtok_r(NULL, ",:" BLANKS, &rest)) {
        int index = component_find(name);
        if (index >= 0)
            turn_off(&slots[index], PAPI_ECMP_DISABLED, "PAPI_DISABLE_COMPONENTS names it");
    }
}

int components_prepare(void)
{
    if (progress == UNPREPARED) {
        settings_load();
        fill_by_rank();
        choose_backend();
        obey_disable_list();
    }
    if (progress == PREPARED)
        return PAPI_OK;
    return FAILF(slots[0].disabled, "TALLY_BACKEND=%s: %s", requested_backend,
                 reason_of(&slots[0]));
}

void components_forget(void)
{
    progress = UNPREPARED;
}

int component_check_index(int index)
{
    if (index >= 0 && index < COMPONENT_COUNT)
        return PAPI_OK;
    return FAILF(PAPI_ENOCMP, "there is no component %d; the indices run from 0 to %d", index,
                 COMPONENT_COUNT - 1);
}

int component_check_enabled(int index)
{
    if (works(&slots[index]))
        return PAPI_OK;
    return FAILF(PAPI_ECMP_DISABLED, "the component %s is off: %s", slots[index].component->name,
                 reason_of(&slots[index]));
}

const struct component *component_at(int index)
{
    return slots[index].component;
}

int component_find(const char *name)
{
    for (int i = 0; i < COMPONENT_COUNT; i++)
        if (text_equal(slots[i].component->name, name))
            return i;
    return FAILF(PAPI_ENOCMP, "there is no component \"%s\"; this build has:%s", name,
                 BUILT_COMPONENTS(NAME));
}

void component_disable(int index)
{
    turn_off(&slots[index], PAPI_ECMP_DISABLED, "the program disabled it");
    /* The program may be holding its record. */
    component_info(index);
}

/* Its events ignore a set's scope and domain, so that they can share any set. */
static void offer_any_scope(PAPI_component_info_t *info)
{
    info->num_cntrs = MAX_GROUP_SIZE;
    info->available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR;
    info->available_granularities = PAPI_GRN_THR | PAPI_GRN_PROC | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU;
    info->attach = info->cpu = info->inherit = info->kernel_multiplex = 1;
}

static void describe(struct slot *slot)
{
    PAPI_component_info_t *info = &records[slot - slots];
    struct utsname system;

    *info = (PAPI_component_info_t){.default_domain = PAPI_DOM_USER,
                                    .default_granularity = PAPI_GRN_THR};
    TEXT_COPY(info->name, slot->component->name);
    TEXT_COPY(info->short_name, slot->component->name);
    TEXT_COPY(info->description, slot->component->description);
    TEXT_COPY(info->version, TALLY_RELEASE);
    if (uname(&system) == 0)
        TEXT_COPY(info->kernel_version, system.release);
    info->CmpIdx = (int)(slot - slots);
    if (!works(slot)) {
        info->disabled = slot->disabled;
        TEXT_COPY(info->disabled_reason, reason_of(slot));
        return;
    }
    info->initialized = 1;
    info->available_granularities = PAPI_GRN_THR;
    info->fast_real_timer = 1;
    if (slot->component->ignores_targets)
        offer_any_scope(info);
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
        return FAILF(refusal, "the component %s offers only the domain bits %#x",
                     slots[index].component->name, (unsigned)offered);
    return domain;
}

int component_check_granularity(int index, int granularity)
{
    int offered = component_info(index)->available_granularities;

    if (granularity > 0 && !(granularity & (granularity - 1)) && (granularity & offered))
        return PAPI_OK;
    return FAILF(
        PAPI_EINVAL,
        "the granularity must be one of the PAPI_GRN_ bits in %#x, which the component %s offers",
        (unsigned)offered, slots[index].component->name);
}

int component_default_granularity(int index)
{
    int own = slots[index].is_described ? records[index].default_granularity : PAPI_GRN_THR;

    return index && own == PAPI_GRN_THR ? component_default_granularity(0) : own;
}
