/* A derived preset has no counter to interrupt, so its terms are sampled. */
#include "record.h"

#include "utils/common/options.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The formula's value if that term is `value`, and the others 0. NaN if it is none of + - * /. */
static double evaluate(const PAPI_event_info_t *info, long term, double value)
{
    double stack[sizeof info->postfix / 2];
    int depth = 0;

    if (strcmp(info->derived, "DERIVED_ADD") == 0 || strcmp(info->derived, "DERIVED_SUB") == 0)
        return term > 0 && strcmp(info->derived, "DERIVED_SUB") == 0 ? -value : value;
    for (const char *at = info->postfix; strchr(at, '|'); at = strchr(at, '|') + 1) {
        if (*at == 'N' || (*at >= '0' && *at <= '9') || (*at == '-' && at[1] != '|')) {
            stack[depth++] = *at != 'N'                         ? strtod(at, NULL)
                             : strtol(at + 1, NULL, 10) == term ? value
                                                                : 0;
            continue;
        }
        if (depth < 2 || !strchr("+-*/", *at))
            return NAN;
        const double right = stack[--depth], left = stack[depth - 1];
        stack[depth - 1] = *at == '+'   ? left + right
                           : *at == '-' ? left - right
                           : *at == '*' ? left * right
                                        : left / right;
    }
    return depth == 1 ? *stack : NAN;
}

static bool is_weighted_sum(const PAPI_event_info_t *info)
{
    for (long i = 0; i < (long)info->count; i++) {
        const double factor = evaluate(info, i, 1);
        if (!(factor >= 1 && factor <= UINT16_MAX) || factor != floor(factor) ||
            evaluate(info, i, 3) != 3 * factor)
            return false;
    }
    return true;
}

static void put_terms(struct record_plan *plan, int index, const PAPI_event_info_t *info)
{
    const struct planned_event whole = plan->events[index];
    const int count = (int)info->count;
    const bool is_summed = is_weighted_sum(info);

    if (plan->event_count + count - 1 > MAX_RECORDED_EVENTS)
        usage_error("with the terms of %s, there are more than %d events to sample", whole.name,
                    MAX_RECORDED_EVENTS);
    if (!is_summed)
        warnx("%s is no sum of its terms, so the report shows them side by side", whole.name);
    memmove(&plan->events[index + count], &plan->events[index + 1],
            (size_t)(plan->event_count - index - 1) * sizeof whole);
    plan->event_count += count - 1;
    for (int i = 0; i < count; i++) {
        struct planned_event *term = &plan->events[index + i];
        *term = (struct planned_event){.period = whole.period, .domain = whole.domain};
        snprintf(term->name, sizeof term->name, "%.*s", (int)sizeof *info->name, info->name[i]);
        if (!is_summed)
            continue;
        snprintf(term->preset, sizeof term->preset, "%.*s", (int)sizeof term->preset - 1,
                 *whole.label ? whole.label : info->symbol);
        term->factor = (unsigned)evaluate(info, i, 1);
    }
}

void plan_terms(struct record_plan *plan)
{
    static PAPI_event_info_t info;
    int code;

    for (int i = plan->event_count; i-- > 0;)
        if (!is_cycles_event(&plan->events[i]) &&
            PAPI_event_name_to_code(plan->events[i].name, &code) == PAPI_OK &&
            (IS_PRESET(code) || IS_USER_DEFINED(code)) &&
            PAPI_get_event_info(code, &info) == PAPI_OK && info.count &&
            strncmp(info.derived, "DERIVED_", strlen("DERIVED_")) == 0)
            put_terms(plan, i, &info);
}
