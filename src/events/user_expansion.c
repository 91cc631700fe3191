#include "events/user_expansion.h"

#include "events/event.h"
#include "platform/frequency.h"

#include <stdlib.h>

static int keep(const struct definition *definition, void *kept)
{
    *(struct definition *)kept = *definition;
    return PAPI_OK;
}

static int define_term(struct user_event *event, const char *name, struct definition *term)
{
    int code, status = event_find(name, &code);
    bool is_known = status == PAPI_OK;

    /* Only opening a preset tells which of its definitions holds here. */
    if (is_known)
        status = IS_PRESET(code) ? event_find_countable(code, term)
                                 : event_offer_definitions(code, keep, term);
    /* Such a cause has its own line, and the names on the way would crowd it out. */
    if (status == PAPI_OK || (is_known && user_event_of(code)))
        return status;
    user_event_blame(event, FAILF(status, "%.100s: %s", name, error_noted()));
    if (!is_known)
        user_event_announce(event);
    return status;
}

static int append_term(struct user_expansion *expansion, const struct definition *term)
{
    struct formula formula;
    int status = PAPI_OK;

    definition_to_formula(term, &formula);
    for (int i = 0; i < formula.length && status == PAPI_OK; i++) {
        struct formula_step step = formula.steps[i];
        if (step.kind == STEP_TERM)
            step.term = definition_term(&expansion->definition, term->terms[step.term]);
        status = formula_append(&expansion->formula, step);
    }
    return status;
}

/* All terms are counted, in the line's order, even those that the formula leaves out. */
static int gather_natives(struct user_expansion *expansion, const struct definition *terms,
                          int count)
{
    expansion->is_as_written = true;
    for (int i = 0; i < count; i++) {
        expansion->definition.is_estimate |= terms[i].is_estimate;
        expansion->is_as_written &= !definition_is_derived(&terms[i]) && !terms[i].is_estimate;
        for (int j = 0; j < terms[i].term_count; j++) {
            int position = definition_term(&expansion->definition, terms[i].terms[j]);
            if (position < 0)
                return position;
            expansion->is_as_written &= position == i;
        }
    }
    return PAPI_OK;
}

static int combine(const struct user_line *line, const struct definition *terms,
                   struct user_expansion *expansion)
{
    struct definition *definition = &expansion->definition;
    struct formula written;

    if (line->kind == USER_NOT_DERIVED) {
        *definition = terms[0];
        return PAPI_OK;
    }
    bool is_rate = line->kind == USER_PS || line->kind == USER_ADD_PS;
    int status = user_line_formula(
        line, real_of_whole(is_rate ? frequency_nominal_mhz() * 1000000LL : 0), &written);
    definition->multiplier = definition->divisor = 1;
    if (status == PAPI_OK)
        status = gather_natives(expansion, terms, line->term_count);
    for (int i = 0; status == PAPI_OK && i < written.length; i++)
        status = written.steps[i].kind == STEP_TERM
                     ? append_term(expansion, &terms[written.steps[i].term])
                     : formula_append(&expansion->formula, written.steps[i]);
    if (status == PAPI_OK &&
        !formula_is_weighted_sum(&expansion->formula, definition->term_count, definition->weights))
        definition->formula = &expansion->formula;
    if (definition->formula && formula_as_fraction(definition->formula, &expansion->fraction))
        definition->fraction = &expansion->fraction;
    return status;
}

static int expand(struct user_event *event, struct definition *terms,
                  struct user_expansion *expansion)
{
    for (int i = 0; i < event->line.term_count; i++) {
        int status = define_term(event, event->line.terms[i], &terms[i]);
        if (status != PAPI_OK)
            return status;
    }
    int status = combine(&event->line, terms, expansion);
    if (status != PAPI_OK) {
        user_event_blame(event, FAILF(status, "with its terms written out, %s", error_noted()));
        user_event_announce(event);
    }
    expansion->definition.code = event->code;
    expansion->definition.may_be_negative = IS_USER_DEFINED(event->code);
    return status;
}

/* A failure is not kept, since it may pass, as a lack of descriptors does. */
int user_event_expand(struct user_event *event)
{
    if (event->expansion)
        return PAPI_OK;
    if (event->has_mistake) {
        error_note_formatted("%s",
                             event->mistake ? event->mistake : "its definition has a mistake");
        user_event_announce(event);
        return PAPI_ENOEVNT;
    }
    /* On the heap, since this recurses on the caller's stack. */
    struct definition *terms = calloc(MAX_TERMS, sizeof *terms);
    struct user_expansion *expansion = calloc(1, sizeof *expansion);
    int status = terms && expansion ? expand(event, terms, expansion) : FAIL_NO_MEMORY();
    free(terms);
    if (status == PAPI_OK)
        event->expansion = expansion;
    else
        free(expansion);
    return status;
}
