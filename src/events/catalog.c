#include "events/catalog.h"

#include "base/text.h"
#include "events/event.h"
#include "events/preset_catalog.h"
#include "events/presets.h"
#include "events/user_expansion.h"
#include "perf/table_events.h"

#include <string.h>

#define ESTIMATE_NOTE "Estimated: CPU time, user and kernel, by the nominal frequency"

static void describe_kind(unsigned kind, PAPI_event_info_t *info)
{
    info->data_type = kind & TALLY_VALUE_IS_POINTER ? PAPI_DATATYPE_BIT64
                      : kind & TALLY_VALUE_IS_REAL  ? PAPI_DATATYPE_FP64
                                                    : PAPI_DATATYPE_INT64;
    if (kind & TALLY_VALUE_IS_GAUGE) {
        info->value_type = PAPI_VALUETYPE_ABSOLUTE;
        info->timescope = PAPI_TIMESCOPE_POINT;
    }
}

static void describe_native(const struct native *native, PAPI_event_info_t *info)
{
    const struct tally_native_event *event = &native->event;

    native_refresh(native);
    describe_kind(event->kind, info);
    TEXT_COPY(info->long_descr, event->description ? event->description : "");
    /* Only now, since starting libpfm4 would make every program's first reading dearer. */
    if (event->description == table_event_description)
        table_event_describe(event->name, info);
    TEXT_COPY(info->short_descr, info->long_descr);
    TEXT_COPY(info->units, event->units ? event->units : "");
    info->component_index = native->component;
    info->location = event->location;
}

static const char *kind_of_derivation(const struct definition *definition)
{
    bool adds = !definition->formula && definition->weights[0] == 1, subtracts = adds;

    for (int i = 1; i < definition->term_count; i++) {
        adds &= definition->weights[i] == 1;
        subtracts &= definition->weights[i] == -1;
    }
    return adds ? "DERIVED_ADD" : subtracts ? "DERIVED_SUB" : "DERIVED_POSTFIX";
}

static void describe_postfix(const struct definition *definition, PAPI_event_info_t *info)
{
    struct formula formula;

    definition_to_formula(definition, &formula);
    formula_print_postfix(&formula, info->postfix, sizeof info->postfix);
}

static void describe_formula(const struct definition *definition, PAPI_event_info_t *info)
{
    info->count = (unsigned)definition->term_count;
    for (int i = 0; i < definition->term_count; i++) {
        info->code[i] = (unsigned)definition->terms[i]->code;
        TEXT_COPY(info->name[i], definition->terms[i]->event.name);
    }
    /* An estimate stays NOT_DERIVED, since tools take that to mean that it can be sampled. */
    if (definition_is_derived(definition))
        TEXT_COPY(info->derived, kind_of_derivation(definition));
    if (definition->is_estimate || text_equal(info->derived, "DERIVED_POSTFIX"))
        describe_postfix(definition, info);
}

/* The line's kind is kept where it still holds for the native terms. */
static void describe_user_event(const struct user_event *event, PAPI_event_info_t *info)
{
    const char *const *texts = event->line.texts;
    const char *brief = texts[USER_SHORT_DESCRIPTION], *full = texts[USER_LONG_DESCRIPTION];
    struct definition definition;

    if (brief || full) {
        TEXT_COPY(info->short_descr, brief ? brief : full);
        TEXT_COPY(info->long_descr, full ? full : brief);
    }
    if (event_find_countable(event->code, &definition) != PAPI_OK) {
        TEXT_COPY(info->note, error_noted());
        return;
    }
    describe_formula(&definition, info);
    if (event->expansion->is_as_written) {
        TEXT_COPY(info->derived,
                  user_kind_name(event->line.formula ? USER_POSTFIX : event->line.kind));
        if (event->line.formula)
            describe_postfix(&definition, info);
    }
    info->component_index = definition.terms[0]->component;
    describe_kind(definition_kind(&definition), info);
    info->location = definition_location(&definition);
    TEXT_COPY(info->units, definition_units(&definition));
    TEXT_COPY(info->note, definition.is_estimate ? ESTIMATE_NOTE
                          : texts[USER_NOTE]     ? texts[USER_NOTE]
                                                 : "");
}

static void describe_preset(int code, PAPI_event_info_t *info)
{
    const struct preset *preset = &preset_catalog[code & PAPI_PRESET_AND_MASK];
    struct definition definition;
    struct preset_recipe recipe;

    TEXT_COPY(info->short_descr, preset->short_description);
    TEXT_COPY(info->long_descr, preset->description);
    info->event_type = preset->classes;
    if (user_event_of(code)) {
        describe_user_event(user_event_of(code), info);
        return;
    }
    if (event_find_countable(code, &definition) != PAPI_OK) {
        TEXT_COPY(info->note, error_noted());
        return;
    }
    describe_formula(&definition, info);
    preset_recipe(code, &recipe);
    TEXT_COPY(info->note, definition.is_estimate ? ESTIMATE_NOTE : recipe.note ? recipe.note : "");
}

int catalog_describe(int code, PAPI_event_info_t *info)
{
    int status = event_check_code(code);

    if (status != PAPI_OK)
        return status;
    memset(info, 0, sizeof *info);
    info->event_code = (unsigned)code;
    TEXT_COPY(info->symbol, event_name(code));
    TEXT_COPY(info->derived, "NOT_DERIVED");
    if (IS_PRESET(code))
        describe_preset(code, info);
    else if (IS_USER_DEFINED(code))
        describe_user_event(user_event_of(code), info);
    else
        describe_native(native_of(code), info);
    return PAPI_OK;
}

static int end_of_list(void)
{
    return FAIL(PAPI_EINVAL, "the list has no further event");
}

static bool preset_matches(int index, int modifier)
{
    if (modifier == PAPI_PRESET_ENUM_AVAIL || modifier == PAPI_PRESET_ENUM_CPU_AVAIL)
        return event_find_countable(PAPI_PRESET_MASK | index, NULL) == PAPI_OK;
    if (modifier >= PAPI_PRESET_ENUM_MSC && modifier <= PAPI_PRESET_ENUM_FP)
        return preset_catalog[index].classes & 1U << modifier;
    return modifier == PAPI_ENUM_EVENTS || modifier == PAPI_ENUM_FIRST ||
           modifier == PAPI_PRESET_ENUM_CPU;
}

static int advance_preset(int *code, int modifier)
{
    unsigned next = modifier == PAPI_ENUM_FIRST ? 0 : (unsigned)(*code & PAPI_PRESET_AND_MASK) + 1;

    for (; next < PRESET_COUNT; next++)
        if (preset_matches((int)next, modifier)) {
            *code = PAPI_PRESET_MASK | (int)next;
            return PAPI_OK;
        }
    return end_of_list();
}

static int advance_user_event(int *code, int modifier)
{
    bool only_available = modifier == PAPI_PRESET_ENUM_AVAIL;
    int next = modifier == PAPI_ENUM_FIRST ? 0 : (*code & PAPI_UE_AND_MASK) + 1;

    if (!user_event_of(PAPI_UE_MASK))
        return FAIL(PAPI_ENOEVNT, "there are no user-defined events");
    if (!only_available && modifier != PAPI_ENUM_FIRST && modifier != PAPI_ENUM_EVENTS)
        return end_of_list();
    for (; next <= PAPI_UE_AND_MASK && user_event_of(PAPI_UE_MASK | next); next++)
        if (!only_available || event_find_countable(PAPI_UE_MASK | next, NULL) == PAPI_OK) {
            *code = PAPI_UE_MASK | next;
            return PAPI_OK;
        }
    return end_of_list();
}

static const struct native *next_native(int code, int modifier, int component)
{
    struct native *native = native_of(code);

    if (modifier == PAPI_ENUM_FIRST)
        return native_first_listed(component);
    native_list_once(component);
    if (native && modifier == PAPI_ENUM_EVENTS)
        return native->parent ? native->parent->next : native->next;
    if (native && modifier == PAPI_NTV_ENUM_UMASKS)
        return native->parent ? native->next : native_first_mask(native);
    return NULL;
}

int catalog_advance(int *code, int modifier, int component)
{
    if (IS_PRESET(*code))
        return component == 0 ? advance_preset(code, modifier) : end_of_list();
    if (IS_USER_DEFINED(*code))
        return component == 0 ? advance_user_event(code, modifier) : end_of_list();
    if (!IS_NATIVE(*code))
        return FAIL(PAPI_EINVAL, "begin with the code PAPI_PRESET_MASK or PAPI_NATIVE_MASK");
    const struct native *next = next_native(*code, modifier, component);
    if (!next)
        return end_of_list();
    *code = next->code;
    return PAPI_OK;
}

void catalog_count(PAPI_component_info_t *info)
{
    info->num_native_events = info->num_preset_events = 0;
    for (const struct native *at = native_first_listed(info->CmpIdx); at; at = at->next)
        info->num_native_events++;
    for (int index = 0; info->CmpIdx == 0 && index < PAPI_END_idx; index++)
        info->num_preset_events += preset_matches(index, PAPI_PRESET_ENUM_AVAIL);
}
