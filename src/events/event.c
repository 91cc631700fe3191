#include "events/event.h"

#include "base/text.h"
#include "core/components.h"
#include "core/settings.h"
#include "events/preset_catalog.h"
#include "platform/clock.h"

#include <string.h>

int event_find(const char *name, int *code)
{
    char buffer[MAX_EVENT_NAME + 1];
    struct native *native;

    if (strnlen(name, sizeof buffer) == sizeof buffer)
        return FAILF(PAPI_EINVAL, "an event name may have at most %d characters", MAX_EVENT_NAME);
    TEXT_COPY(buffer, name);
    name = text_trim(buffer);
    if (!*name)
        return FAIL(PAPI_EINVAL, "the event name is empty");
    int preset = preset_find(name);
    int status = preset ? PAPI_OK : native_find(name, &native);
    if (status == PAPI_OK)
        *code = preset ? preset : native->code;
    return status;
}

int event_check_code(int code)
{
    if (IS_PRESET(code) && (code & PAPI_PRESET_AND_MASK) >= PRESET_COUNT)
        return FAILF(PAPI_ENOTPRESET, "no preset has the code %#x", (unsigned)code);
    if (IS_PRESET(code) || native_of(code))
        return PAPI_OK;
    return FAILF(
        code & PAPI_UE_MASK ? PAPI_ENOEVNT : PAPI_EINVAL,
        "no event has the code %#x; get codes from PAPI_event_name_to_code, anew after each init",
        (unsigned)code);
}

const char *event_name(int code)
{
    return IS_PRESET(code) ? preset_catalog[code & PAPI_PRESET_AND_MASK].name
                           : native_of(code)->event.name;
}

int event_component(int code)
{
    return IS_PRESET(code) ? 0 : native_of(code)->component;
}

/* A guess must not stand beside real counts, so only a machine with no cycle counter gets one. */
static bool may_estimate(void)
{
    struct native *cycles;

    return settings.allow_estimates &&
           (native_find("perf::CYCLES", &cycles) != PAPI_OK || native_try(cycles) == PAPI_ENOEVNT);
}

static int offer_recipe(const struct preset_recipe *recipe, definition_user *use, void *context)
{
    struct definition definition = {
        .code = recipe->code, .multiplier = 1, .divisor = 1, .note = recipe->note};

    if (recipe->estimates_cycles) {
        if (!may_estimate())
            return PAPI_ENOEVNT;
        definition.is_estimate = true;
        definition.multiplier = frequency_nominal_mhz();
        definition.divisor = NS_PER_US;
    }
    for (int i = 0; i < MAX_TERMS && recipe->terms[i]; i++) {
        struct native *term;
        definition.is_subtracted[i] = recipe->terms[i][0] == '-';
        int status = native_find(recipe->terms[i] + definition.is_subtracted[i], &term);
        if (status != PAPI_OK)
            return status;
        definition.terms[definition.term_count++] = term;
    }
    return use(&definition, context);
}

static int offer_preset(int code, definition_user *use, void *context)
{
    const struct preset_recipe *recipe = preset_next_recipe(code, NULL);
    char first_cause[CAUSE_SIZE];

    if (!recipe)
        return FAIL(
            PAPI_ENOEVNT,
            "the kernel has no generic event for it; look for a native one with papi_native_avail");
    int status = offer_recipe(recipe, use, context);
    if (status != PAPI_ENOEVNT)
        return status;
    TEXT_COPY(first_cause, error_noted());
    bool estimate_refused = false;
    while (status == PAPI_ENOEVNT && (recipe = preset_next_recipe(code, recipe))) {
        estimate_refused = recipe->estimates_cycles && !settings.allow_estimates;
        status = offer_recipe(recipe, use, context);
    }
    if (status != PAPI_ENOEVNT)
        return status;
    return FAILF(status, "%s%s", first_cause,
                 estimate_refused ? " (and TALLY_ESTIMATES=0 forbids an estimate)" : "");
}

int event_offer_definitions(int code, definition_user *use, void *context)
{
    int status = event_check_code(code);

    if (status == PAPI_OK)
        status = component_check_enabled(event_component(code));
    if (status != PAPI_OK)
        return status;
    if (IS_PRESET(code))
        return offer_preset(code, use, context);
    const struct native *native = native_of(code);
    if (native->event.needs_mask)
        return native_try(native);
    struct definition definition = {
        .code = code, .term_count = 1, .terms = {native}, .multiplier = 1, .divisor = 1};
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
