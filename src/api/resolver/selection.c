/* Counting a selection: filling a set with its events, and computing its figures. */
#include "api/resolver/selection.h"

#include "api/api.h"
#include "base/sized.h"
#include "base/text.h"
#include "base/value.h"
#include "core/members.h"
#include "events/event.h"

#include <math.h>

int take_sized(void *own, unsigned own_size, const void *callers)
{
    if (callers && *(const unsigned *)callers < sizeof(unsigned))
        return FAIL(PAPI_EINVAL, "set the structure's size to its sizeof");
    if (callers && !sized_copy(own, own_size, callers))
        return FAIL(PAPI_ENOSUPP, "an option is newer than this library");
    return PAPI_OK;
}

/* These two need the library's lock. They return the event's position in the set, or < 0. */
static int find_in_set(const struct eventset *set, const struct selected_event *event)
{
    int code;

    return event->public.reason || event_find(event->lookup, &code) != PAPI_OK
               ? -1
               : members_find(set, code);
}

static int add_to_set(struct eventset *set, const struct selected_event *event)
{
    int code, status = event_find(event->lookup, &code);

    if (status == PAPI_OK && members_find(set, code) < 0)
        status = members_add(set, code);
    return status == PAPI_OK ? members_find(set, code) : status;
}

static int place(int handle, const struct selected_event *event, bool may_multiplex)
{
    struct eventset *set;

    if (event->public.reason)
        return FAILF(event->status, "%s", event->public.reason);
    library_load_for_events(event->lookup);
    int status = api_write_lock(handle, &set);
    int position = status == PAPI_OK ? add_to_set(set, event) : status;
    bool lacks_counters =
        (position == PAPI_ECNFLCT || position == PAPI_ECOUNT) && set && !set->options.multiplexes;

    api_write_unlock(set, PAPI_OK);
    if (!lacks_counters || !may_multiplex)
        return position;
    PAPI_set_multiplex(handle);
    return place(handle, event, false);
}

/* A figure whose events do not fit the counters at once is left to take separate turns. */
static int keep_figures_together(const struct tally_selection *selection, int handle)
{
    struct eventset *set;
    int status = api_write_lock(handle, &set);

    for (int i = 0; set && set->options.multiplexes && i < selection->figure_count; i++) {
        const struct tally_figure *figure = selection->figures[i];
        int codes[MAX_FIGURE_OPERANDS], count = 0;

        for (int k = 0; k < figure->event_count; k++) {
            int position = find_in_set(set, selected_event(selection, figure->events[k]));
            if (position >= 0)
                codes[count++] = set->entries[position].definition.code;
        }
        if (count > 1)
            members_keep_together(set, codes, count);
    }
    return api_write_unlock(set, status);
}

int tally_selection_fill(const struct tally_selection *selection, int set,
                         const struct tally_fill_options *options)
{
    struct tally_fill_options own = {0};
    int status = selection ? take_sized(&own, sizeof own, options) : NULL_ARGUMENT("selection");

    if (status != PAPI_OK)
        return api_fail(status);
    if (own.flags & ~(unsigned)TALLY_FILL_NO_MULTIPLEX)
        return api_fail(FAIL(PAPI_ENOSUPP, "a flag is newer than this library"));
    for (int i = 0; i < selection->event_count; i++) {
        if (own.wants && !own.wants(own.context, i))
            continue;
        int position =
            place(set, selected_event(selection, i), !(own.flags & TALLY_FILL_NO_MULTIPLEX));
        char cause[CAUSE_SIZE]; /* a copy, since the caller's function may note another */

        if (!own.placed && position < 0)
            return api_fail(position);
        TEXT_COPY(cause, position < 0 ? error_noted() : "");
        if (own.placed)
            own.placed(own.context, i, position, cause);
    }
    return keep_figures_together(selection, set);
}

double tally_figure_evaluate(const struct tally_figure *figure, const double *values,
                             double elapsed_ns, double *terms)
{
    const struct selected_figure *own = (const struct selected_figure *)figure;
    double operands[MAX_FIGURE_OPERANDS];
    struct quotient quotient;

    if (!figure || (!values && figure->event_count))
        return NAN;
    for (int term = 0, event = 0; event < figure->event_count || term <= own->time_term; term++)
        operands[term] = term == own->time_term ? elapsed_ns : values[event++];
    if (!figure_evaluate(&own->formula, operands, &quotient))
        return NAN;
    if (terms) {
        terms[0] = quotient.above;
        terms[1] = quotient.below;
    }
    return real_quotient(quotient.above, quotient.below);
}

struct set_reading {
    const struct eventset *set;
    const long long *counts;
    const enum tally_quality *qualities;
};

/* Stores the figure's events in their units, and returns the worst of their qualities. */
static enum tally_quality gather_operands(const struct tally_selection *selection,
                                          const struct tally_figure *figure,
                                          struct set_reading reading, double *values)
{
    enum tally_quality worst = figure->is_estimate ? TALLY_ESTIMATED : TALLY_EXACT;

    for (int i = 0; i < figure->event_count; i++) {
        const struct selected_event *event = selected_event(selection, figure->events[i]);
        int position = find_in_set(reading.set, event);
        if (position < 0)
            return TALLY_NOT_COUNTED;
        unsigned kind = definition_kind(&reading.set->entries[position].definition);
        values[i] =
            real_product(value_as_real(kind, reading.counts[position]), event->public.scale);
        worst = reading.qualities[position] > worst ? reading.qualities[position] : worst;
    }
    return worst;
}

int tally_selection_read(const struct tally_selection *selection, int set, long long elapsed_ns,
                         double *figures, enum tally_quality *qualities)
{
    long long counts[MAX_SET_EVENTS];
    enum tally_quality count_qualities[MAX_SET_EVENTS];
    struct eventset *found = NULL;

    if (!selection || !figures)
        return api_fail(selection ? NULL_ARGUMENT("figures") : NULL_ARGUMENT("selection"));
    int status = tally_read(set, counts, count_qualities, NULL);
    if (status != PAPI_OK)
        return status;
    library_lock();
    status = api_read_ref(set, &found);
    for (int i = 0; found && i < selection->figure_count; i++) {
        double values[MAX_FIGURE_OPERANDS] = {0};
        enum tally_quality quality =
            gather_operands(selection, selection->figures[i],
                            (struct set_reading){found, counts, count_qualities}, values);
        double value = quality == TALLY_NOT_COUNTED
                           ? NAN
                           : tally_figure_evaluate(selection->figures[i], values,
                                                   real_of_whole(elapsed_ns), NULL);

        figures[i] = real_is_nan(value) ? 0 : value;
        if (qualities)
            qualities[i] = real_is_nan(value) ? TALLY_NOT_COUNTED : quality;
    }
    api_read_unref(found, PAPI_OK);
    return api_leave(status);
}
