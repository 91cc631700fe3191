#include "events/natives.h"

#include "base/text.h"
#include "base/thread_id.h"
#include "core/registry/components.h"
#include "core/registry/sums.h"
#include "platform/files.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    struct native **by_code;
    int count, capacity;
    void *by_name;
    struct {
        bool is_listed;
        struct native *first;
    } listings[MAX_COMPONENTS];
} natives;

/* The one letter whose case matters: the modifier h is the hypervisor, and H the host. */
static bool names_the_host(const char *name)
{
    const char *modifiers = name + strlen(name);

    while (modifiers > name && strchr("ukhpUKHPGDW", modifiers[-1]))
        modifiers--;
    return modifiers > name && strchr(":/", modifiers[-1]) && strchr(modifiers, 'H');
}

static int compare_names(const void *left_native, const void *right_native)
{
    const char *left = ((const struct native *)left_native)->event.name;
    const char *right = ((const struct native *)right_native)->event.name;

    /* Such a component's events may differ in nothing but case, so it says which are the same. */
    bool left_has_prefix = strstr(left, ":::"), right_has_prefix = strstr(right, ":::");
    if (left_has_prefix || right_has_prefix)
        return left_has_prefix == right_has_prefix ? text_compare_unspaced(left, right, false)
                                                   : left_has_prefix - right_has_prefix;
    int order = text_compare(left, right);
    return order ? order : names_the_host(left) - names_the_host(right);
}

static void free_native(void *pointer)
{
    struct native *native = pointer;

    free(native->event.encoding);
    free(native->event.terms);
    free(native);
}

/* Under the name that resolve gave it, the event may turn out to be known. */
static int enroll(struct native *native, struct native **found)
{
    if (natives.count == natives.capacity) {
        int capacity = 2 * natives.capacity + 16;
        struct native **grown =
            realloc(natives.by_code, (size_t)capacity * sizeof(struct native *));
        if (!grown)
            return FAIL_NO_MEMORY();
        natives.by_code = grown;
        natives.capacity = capacity;
    }
    struct native **place = tsearch(native, &natives.by_name, compare_names);
    if (!place)
        return FAIL_NO_MEMORY();
    *found = *place;
    if (*found != native)
        return PAPI_OK;
    native->code = PAPI_NATIVE_MASK | natives.count;
    natives.by_code[natives.count++] = native;
    return PAPI_OK;
}

/* A term that is a sum itself could lead round in a circle. */
static int find_terms(const struct tally_sum *sum, struct sum_terms *terms)
{
    static bool is_busy;
    char name[PAPI_MAX_STR_LEN];
    struct native *term = NULL;
    int status = PAPI_OK;

    if (is_busy || sum->shift > 32)
        return FAIL(PAPI_ECMP, "a sum's term is a sum, or its shift is too large");
    is_busy = true;
    *terms = (struct sum_terms){.sum = sum};
    for (const char *at = sum->names; status == PAPI_OK && *(at += strspn(at, " "));
         at += strcspn(at, " ")) {
        text_copy(name, sizeof name, at);
        name[strcspn(name, " ")] = '\0';
        status = terms->count < MAX_SUM_TERMS ? native_find(name, &term)
                                              : FAIL(PAPI_ECOUNT, "a sum has too many terms");
        if (status != PAPI_OK || (status = native_try(term)) != PAPI_OK)
            break;
        terms->each[terms->count].owner = term->owner;
        terms->each[terms->count++].event = &term->event;
    }
    is_busy = false;
    return status;
}

static int choose_sum(struct tally_native_event *event)
{
    int status = FAIL(PAPI_ENOEVNT, "nothing here gives this event");

    if (!(event->terms = malloc(sizeof(struct sum_terms))))
        return FAIL_NO_MEMORY();
    for (const struct tally_sum *sum = event->sums; sum->names && status != PAPI_OK; sum++)
        status = find_terms(sum, event->terms);
    return status;
}

static int find_in_component(const char *name, int component, struct native **found)
{
    struct native key = {.event.name = (char *)name};
    struct native **known = tfind(&key, &natives.by_name, compare_names);

    if (known) {
        *found = *known;
        return PAPI_OK;
    }
    size_t size = strlen(name) + 1;
    struct native *native = calloc(1, sizeof *native + size);
    if (!native)
        return FAIL_NO_MEMORY();
    native->event.size = sizeof native->event;
    native->event.name = memcpy(native + 1, name, size);
    native->component = component;
    native->owner = component_at(component);
    int status = native->owner->resolve(&native->event);
    if (status == PAPI_OK && native->event.sums)
        status = choose_sum(&native->event);
    if (status == PAPI_OK)
        status = enroll(native, found);
    if (status != PAPI_OK || *found != native)
        free_native(native);
    return status;
}

static int claimant(const char *name)
{
    for (int i = 1; i < BUILT_COMPONENT_COUNT; i++)
        if (component_at(i)->claims && component_at(i)->claims(name))
            return i;
    return 0;
}

int native_find(const char *name, struct native **native)
{
    const char *separator = strstr(name, ":::");
    int component = separator ? 0 : claimant(name);

    if (separator) {
        char prefix[MAX_EVENT_NAME + 1];
        text_copy(prefix, (size_t)(separator - name) + 1, name);
        component = component_find(prefix);
        if (component < 0)
            return FAILF(PAPI_ENOEVNT, "%s", error_noted());
        /* All backends know the same names, and whichever is in use stands in for the rest. */
        if (component_at(component)->backend_rank)
            component = 0;
        /* Other names keep their prefix, since it is all that tells whose they are. */
        const char *plain = separator + strlen(":::");
        if (claimant(plain) == component || component_at(component)->claims)
            name = plain;
        else if (component == 0)
            return FAILF(PAPI_ENOEVNT, "the component %s has no event \"%s\"", prefix, plain);
    }
    int status = component_check_enabled(component);
    if (status == PAPI_OK)
        status = find_in_component(name, component, native);
    for (int i = 1; status == EVENT_OF_ANOTHER && i < BUILT_COMPONENT_COUNT; i++)
        if (component_at(i)->claims && component_check_enabled(i) == PAPI_OK)
            status = find_in_component(name, i, native);
    return status;
}

struct native *native_of(int code)
{
    int index = code & ~PAPI_UE_MASK;

    return IS_NATIVE(code) && index < natives.count ? natives.by_code[index] : NULL;
}

int native_refresh(const struct native *native)
{
    return native->owner->refresh ? native->owner->refresh(&native_of(native->code)->event)
                                  : PAPI_OK;
}

int native_try(const struct native *native)
{
    struct tally_target target = {TARGET_HEAD, .tid = current_tid(), .cpu = -1,
                                  .domain = component_default_domain(native->component)};
    struct tally_counters *counters;

    if (native->event.needs_mask)
        return FAIL(PAPI_EATTR,
                    "it needs a unit mask, as in NAME:MASK; papi_native_avail lists them");
    int status = native_refresh(native);
    for (; target.core_type < MAX_CORE_TYPES && status == PAPI_OK; target.core_type++) {
        if (!native_has_core_type(native, target.core_type))
            continue;
        status = counters_open(native->owner->open,
                               &(struct tally_request){REQUEST_HEAD, .event = &native->event},
                               &target, &counters);
        if (status == PAPI_OK)
            counters->ops->close(counters, false);
    }
    return status;
}

struct listing {
    int component;
    struct native *parent;
    struct native **end;
    bool is_partial; /* for lack of descriptors or memory */
};

static bool succeeds(struct listing *listing, int status)
{
    listing->is_partial |= is_shortage(status);
    return status == PAPI_OK;
}

static void list_if_it_opens(const char *name, void *context)
{
    struct listing *listing = context;
    struct native *native;

    if (!succeeds(listing, find_in_component(name, listing->component, &native)) ||
        native->is_listed)
        return;
    bool heads_family = native->event.needs_mask && !listing->parent;
    bool opens =
        heads_family ? native_first_mask(native) != NULL : succeeds(listing, native_try(native));
    listing->is_partial |= heads_family && !native->masks_are_listed;
    if (!opens)
        return;
    native->is_listed = true;
    native->parent = listing->parent;
    *listing->end = native;
    listing->end = &native->next;
}

/* Returns whether the list is whole, and so may be kept. */
static bool list_anew(int component, struct native *parent, struct native **first)
{
    struct listing listing = {component, parent, first, false};

    for (struct native *native; (native = *first); native->next = NULL) {
        native->is_listed = false;
        *first = native->next;
    }
    if (component_at(component)->list)
        succeeds(&listing, component_at(component)->list(parent ? parent->event.name : NULL,
                                                         list_if_it_opens, &listing));
    return !listing.is_partial;
}

struct native *native_first_listed(int component)
{
    struct native **first = &natives.listings[component].first;

    if (!natives.listings[component].is_listed || component != 0)
        natives.listings[component].is_listed = list_anew(component, NULL, first);
    return *first;
}

void native_list_once(int component)
{
    if (!natives.listings[component].is_listed)
        native_first_listed(component);
}

struct native *native_first_mask(struct native *parent)
{
    if (!parent->masks_are_listed)
        parent->masks_are_listed = list_anew(parent->component, parent, &parent->first_mask);
    return parent->first_mask;
}

void natives_forget(void)
{
    tdestroy(natives.by_name, free_native);
    free(natives.by_code);
    memset(&natives, 0, sizeof natives);
}
