#include "events/event.h"

#include "base/text.h"
#include "events/preset_catalog.h"
#include "events/presets.h"
#include "events/suggestion.h"
#include "events/user_expansion.h"
#include "platform/clock.h"
#include "platform/shortage.h"
#include "setup/components.h"
#include "setup/settings.h"

#include <string.h>

int event_find(const char *name, int *code)
{
    char buffer[MAX_EVENT_NAME + 1];
    struct native *native;

    if (strnlen(name, sizeof buffer) == sizeof buffer)
        return FAILF(PAPI_EINVAL, "an event name may have at most %d characters", MAX_EVENT_NAME);
    TEXT_COPY(buffer, name);
    name = text_drop_blanks(buffer);
    if (!*name)
        return FAIL(PAPI_EINVAL, "the event name is empty");
    const struct user_event *user_event = user_event_find(name);
    int defined = user_event ? user_event->code : preset_find(name);
    int status = defined ? PAPI_OK : native_find(name, &native);
    if (status == PAPI_OK)
        *code = defined ? defined : native->code;
    else if (user_events_failure())
        return FAILF(status, "%s; %s", error_noted(), user_events_failure());
    return suggest_event(status, name);
}

int event_check_code(int code)
{
    if (IS_PRESET(code) && (code & PAPI_PRESET_AND_MASK) >= PRESET_COUNT)
        return FAILF(PAPI_ENOTPRESET, "no preset has the code %#x", (unsigned)code);
    if (IS_PRESET(code) || native_of(code) || user_event_of(code))
        return PAPI_OK;
    return FAILF(
        code & PAPI_UE_MASK ? PAPI_ENOEVNT : PAPI_EINVAL,
        "no event has the code %#x; get codes from PAPI_event_name_to_code, anew after each init",
        (unsigned)code);
}

const char *event_name(int code)
{
    if (IS_USER_DEFINED(code))
        return user_event_of(code)->line.name;
    return IS_PRESET(code) ? preset_catalog[code & PAPI_PRESET_AND_MASK].name
                           : native_of(code)->event.name;
}

int event_component(int code)
{
    struct user_event *user_event = user_event_of(code);

    if (user_event && user_event_expand(user_event) == PAPI_OK)
        return user_event->expansion->definition.terms[0]->component;
    return IS_NATIVE(code) ? native_of(code)->component : 0;
}

/* A guess must not stand beside real counts, so only a machine with no cycle counter gets one. */
static bool may_estimate(void)
{
    struct native *cycles;

    return settings.allow_estimates &&
           (native_find("perf::CYCLES", &cycles) != PAPI_OK || native_try(cycles) == PAPI_ENOEVNT);
}

static int name_term(const char *name, size_t length, void *definition)
{
    char terminated[MAX_EVENT_NAME + 1];
    struct native *native;

    text_copy(terminated, length < MAX_EVENT_NAME ? length + 1 : sizeof terminated, name);
    int status = native_find(terminated, &native);
    return status == PAPI_OK ? definition_term(definition, native) : status;
}

static int offer_formula(struct definition definition, const char *text, definition_user *use,
                         void *context)
{
    struct formula formula;
    int status = formula_parse_infix(text, name_term, &definition, &formula);

    if (status == PAPI_OK &&
        !formula_is_weighted_sum(&formula, definition.term_count, definition.weights))
        return FAIL(PAPI_EBUG, "its formula is no sum of whole multiples");
    return status == PAPI_OK ? use(&definition, context) : status;
}

static int offer_estimate(int code, definition_user *use, void *context)
{
    char cause[CAUSE_SIZE];

    TEXT_COPY(cause, error_noted());
    if (!may_estimate())
        return FAILF(PAPI_ENOEVNT, "%s%s", cause,
                     settings.allow_estimates ? ""
                                              : " (and TALLY_ESTIMATES=0 forbids an estimate)");
    struct definition estimate = {.code = code,
                                  .is_estimate = true,
                                  .multiplier = frequency_nominal_mhz(),
                                  .divisor = NS_PER_US};
    return offer_formula(estimate, "{perf::TASK-CLOCK}", use, context);
}

static int offer_preset(int code, definition_user *use, void *context)
{
    struct preset_recipe recipe;
    unsigned shortages = shortage_count();

    preset_recipe(code, &recipe);
    int status = shortage_overrule(shortages, PAPI_OK);
    if (status != PAPI_OK)
        return status;
    if (recipe.formula)
        status = offer_formula((struct definition){.code = code, .multiplier = 1, .divisor = 1},
                               recipe.formula, use, context);
    else
        status = FAILF(PAPI_ENOEVNT, "%s",
                       recipe.note ? recipe.note
                                   : "no event is known for it on this CPU; look for a native one "
                                     "with papi_native_avail");
    bool is_cycles = code == PAPI_TOT_CYC || code == PAPI_REF_CYC;
    return status == PAPI_ENOEVNT && is_cycles ? offer_estimate(code, use, context) : status;
}

static int offer_user_event(struct user_event *event, definition_user *use, void *context)
{
    int status = user_event_expand(event);

    return status == PAPI_OK ? use(&event->expansion->definition, context) : status;
}

int event_offer_definitions(int code, definition_user *use, void *context)
{
    struct user_event *user_event = user_event_of(code);
    int status = event_check_code(code);

    if (user_event)
        return offer_user_event(user_event, use, context);
    if (status == PAPI_OK)
        status = component_check_enabled(event_component(code));
    if (status != PAPI_OK)
        return status;
    if (IS_PRESET(code))
        return offer_preset(code, use, context);
    const struct native *native = native_of(code);
    if (native->event.needs_mask)
        return native_try(native);
    struct definition definition = {.code = code,
                                    .term_count = 1,
                                    .terms = {native},
                                    .weights = {1},
                                    .multiplier = 1,
                                    .divisor = 1};
    return use(&definition, context);
}

static int keep_if_it_opens(const struct definition *definition, void *kept)
{
    for (int i = 0; i < definition->term_count; i++) {
        int status = native_try(definition->terms[i]);
        if (status != PAPI_OK)
            return status;
    }
    if (kept)
        *(struct definition *)kept = *definition;
    return PAPI_OK;
}

int event_find_countable(int code, struct definition *definition)
{
    return event_offer_definitions(code, keep_if_it_opens, definition);
}
