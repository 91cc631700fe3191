#include "core/members.h"

#include "base/notice.h"
#include "core/groups.h"
#include "core/overflow/overflow.h"
#include "core/scope.h"

#include <stdlib.h>
#include <string.h>

int members_find(const struct eventset *set, int code)
{
    for (int i = 0; i < set->entry_count; i++)
        if (set->entries[i].definition.code == code)
            return i;
    return -1;
}

int members_bind(struct eventset *set, int component)
{
    int status = component_check_index(component);

    if (status == PAPI_OK && set->component != UNBOUND)
        return FAIL(PAPI_EINVAL,
                    "the event set has a component already; PAPI_cleanup_eventset unbinds it");
    if (status == PAPI_OK)
        status = component_check_enabled(component);
    if (status != PAPI_OK)
        return status;
    struct set_options options = set->options;
    if (!options.domain)
        options.domain = component_default_domain(component);
    if (!options.granularity)
        options.granularity = options.attached_tid || options.has_cpu
                                  ? PAPI_GRN_THR
                                  : component_default_granularity(component);
    status = scope_check(&options, component);
    if (status == PAPI_OK) {
        set->component = component;
        set->options = options;
    }
    return status;
}

static int try_definition(const struct definition *definition, void *context)
{
    static atomic_flag announced = ATOMIC_FLAG_INIT;
    struct eventset *set = context;

    set->entries[set->entry_count] =
        (struct entry){.definition = *definition, .is_count = !definition_kind(definition)};
    int status = groups_take_entry(set);
    if (status == PAPI_OK && definition->is_estimate)
        notice_once(&announced, "there is no cycle counter here, so cycles are estimated from CPU "
                                "time; TALLY_ESTIMATES=0 refuses that");
    return status;
}

static int append(struct eventset *set, int code)
{
    if (members_find(set, code) >= 0)
        return FAIL(PAPI_ECNFLCT, "it is in the set already");
    if (set->entry_count == MAX_SET_EVENTS)
        return FAILF(PAPI_ECOUNT, "a set holds at most %d events", MAX_SET_EVENTS);
    struct entry *entries = realloc(set->entries, (size_t)(set->entry_count + 1) * sizeof *entries);
    if (!entries)
        return FAIL_NO_MEMORY();
    set->entries = entries;
    return event_offer_definitions(code, try_definition, set);
}

int members_add(struct eventset *set, int code)
{
    int component = set->component;
    struct set_options options = set->options;
    int status = event_check_code(code);

    if (status != PAPI_OK)
        return status;
    if (component == UNBOUND)
        status = members_bind(set, event_component(code));
    if (status == PAPI_OK)
        status = append(set, code);
    if (status == PAPI_OK)
        return PAPI_OK;
    set->component = component;
    set->options = options;
    return FAILF(status, "%s: %s", event_name(code), error_noted());
}

static int refuse_outsider(int code)
{
    int status = event_check_code(code);

    return status != PAPI_OK ? status
                             : FAILF(PAPI_EINVAL, "%s is not in the set", event_name(code));
}

int members_remove(struct eventset *set, int code)
{
    int position = members_find(set, code);

    if (position < 0)
        return refuse_outsider(code);
    groups_close(set);
    set->entry_count--;
    memmove(&set->entries[position], &set->entries[position + 1],
            (size_t)(set->entry_count - position) * sizeof *set->entries);
    /* The next start opens what remains, but that is too late for children born before it. */
    if (set->options.inherits && set->entry_count)
        groups_open(set);
    set->family.was_let_go &= set->entry_count > 0;
    return PAPI_OK;
}

int members_keep_together(struct eventset *set, const int *codes, int count)
{
    const int size = set->entry_count;
    int before[size + 1], bundle = 0;
    bool has_changed = false;

    for (int i = 0; i < count; i++)
        if (members_find(set, codes[i]) < 0)
            return refuse_outsider(codes[i]);
    for (int i = 0; i < size; i++)
        before[i] = set->entries[i].bundle;
    for (int i = 0; i < count; i++) {
        struct entry *entry = &set->entries[members_find(set, codes[i])];
        int old = entry->bundle;
        bundle = bundle ? bundle : old ? old : codes[i];
        for (struct entry *other = set->entries; other < set->entries + set->entry_count; other++)
            if (other == entry || (old && other->bundle == old))
                other->bundle = bundle;
        has_changed |= old != bundle;
    }
    if (!has_changed || !set->options.multiplexes)
        return PAPI_OK;
    groups_close(set);
    int status = groups_open(set);
    if (status == PAPI_OK)
        return PAPI_OK;
    for (int i = 0; i < size; i++)
        set->entries[i].bundle = before[i];
    return groups_restore(set, status);
}

void members_clear(struct eventset *set)
{
    groups_close(set);
    free(set->entries);
    set->entries = NULL;
    set->entry_count = 0;
    set->component = UNBOUND;
    set->options = (struct set_options){0};
    set->overflow_handler = NULL;
    set->family.was_let_go = false;
}

int members_change_options(struct eventset *set, struct set_options options)
{
    struct set_options before = set->options;
    int status = scope_check(&options, eventset_likely_component(set));

    if (status != PAPI_OK)
        return status;
    if (overflow_state(set) && !scope_is_caller(&options))
        return FAIL(PAPI_EINVAL, "a set that is sampled can count only the calling thread");
    groups_close(set);
    set->options = options;
    status = set->entry_count ? groups_open(set) : PAPI_OK;
    if (status == PAPI_OK)
        return PAPI_OK;
    set->options = before;
    return groups_restore(set, status);
}
