#include "events/event.h"

#include "base/text.h"
#include "core/registry/components.h"
#include "core/registry/settings.h"
#include "events/preset_catalog.h"
#include "events/presets.h"
#include "events/suggestion.h"
#include "events/user_expansion.h"
#include "perf/pmus.h"
#include "perf/spellings.h"
#include "perf/sysfs_pmus.h"
#include "platform/clock.h"

#include <string.h>

/* On a machine with no PMU, no permission would bring a hardware event. */
static bool kernel_may_count(const struct perf_event_attr *attr)
{
    return !perf_is_on_core(attr) || core_pmus()->count;
}

/* A backend that stands in for perf_event knows fewer names. */
static int blame_unknown_name(int status, const char *name)
{
    char cause[CAUSE_SIZE], copy[MAX_EVENT_NAME + 1];
    struct perf_encoding encoding;

    if (!component_is_stand_in() || (status != PAPI_ENOEVNT && status != PAPI_EATTR))
        return status;
    TEXT_COPY(cause, error_noted());
    TEXT_COPY(copy, name);
    bool exists = perf_encode_name(copy, &encoding) == PAPI_OK;
    error_note_formatted("%s", cause);
    return exists ? component_blame_displacement(0, status, kernel_may_count(&encoding.attr))
                  : status;
}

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
    int status = defined ? PAPI_OK : blame_unknown_name(native_find(name, &native), name);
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

static NOINLINE int parse_terms(struct definition *definition, const char *text)
{
    struct formula formula;
    int status = formula_parse_infix(text, name_term, definition, &formula);

    if (status == PAPI_OK &&
        !formula_is_weighted_sum(&formula, definition->term_count, definition->weights))
        return FAIL(PAPI_EBUG, "its formula is no sum of whole multiples");
    return status;
}

/* Most presets are one event, and need neither the parser nor its room on the stack. */
static int take_terms(struct definition *definition, const char *text)
{
    const bool is_braced = *text == '{';
    const char *name = text + is_braced, *end = name;

    while (is_braced ? *end && *end != '}' : *end >= '.' && *end != '/')
        end++;
    if (end[is_braced && *end])
        return parse_terms(definition, text);
    int term = name_term(name, (size_t)(end - name), definition);
    definition->weights[0] = 1;
    return term < 0 ? term : PAPI_OK;
}

static int offer_formula(struct definition definition, const char *text, definition_user *use,
                         void *context)
{
    int status = take_terms(&definition, text);

    for (int i = 0; i < definition.term_count && status == PAPI_OK; i++)
        if (definition.terms[i]->event.lacking_core_types)
            status = FAIL(PAPI_ENOEVNT, "one kind of core has no such event, so a count would "
                                        "miss the time spent there");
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

    if (user_events_replace_presets())
        return FAIL(PAPI_ENOEVNT, "PAPI_CSV_EVENT_FILE does not define it for this CPU");
    int status = core_pmus_find();
    if (status != PAPI_OK || (status = preset_recipe(code, &recipe)) != PAPI_OK)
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
    if (status == PAPI_ENOEVNT && is_cycles)
        status = offer_estimate(code, use, context);
    return status == PAPI_ENOEVNT && recipe.formula && component_is_stand_in()
               ? component_blame_displacement(0, status, core_pmus()->count)
               : status;
}

static int offer_user_event(struct user_event *event, definition_user *use, void *context)
{
    int status = user_event_expand(event);

    if (status != PAPI_OK || (status = use(&event->expansion->definition, context)) != PAPI_ENOEVNT)
        return status;
    return component_blame_displacement(event_component(event->code), status,
                                        component_is_stand_in() && core_pmus()->count);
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
    status = use(&definition, context);
    return status == PAPI_ENOEVNT && native->component == 0 && component_is_stand_in()
               ? component_blame_displacement(
                     0, status, kernel_may_count(&perf_encoding_of(&native->event)->attr))
               : status;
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
