#include "stat_plan.h"

#include "../common/heap.h"
#include "../common/options.h"
#include "availability.h"
#include "base/compiler.h"
#include "base/error.h"
#include "base/text.h"
#include "metrics/metrics.h"
#include "printable.h"
#include "stat_names.h"
#include "stat_sde.h"

#include <string.h>

static const char *const default_events[] = {
    "task-clock",   "context-switches", "cpu-migrations", "page-faults",
    "PAPI_TOT_CYC", "PAPI_TOT_INS",     "PAPI_BR_INS",    "PAPI_BR_MSP",
};

/* The library gives each spelling a code of its own, so these are matched by name. */
static const struct {
    const char *name, *synonym;
    int usage_kind;
} known_events[] = {
    {"task-clock", "PERF_COUNT_SW_TASK_CLOCK", USAGE_CPU_NS},
    {"cpu-clock", "PERF_COUNT_SW_CPU_CLOCK", USAGE_CPU_NS},
    {"page-faults", "faults", USAGE_FAULTS},
    {"minor-faults", "PERF_COUNT_SW_PAGE_FAULTS_MIN", USAGE_MINOR_FAULTS},
    {"major-faults", "PERF_COUNT_SW_PAGE_FAULTS_MAJ", USAGE_MAJOR_FAULTS},
    {"context-switches", "cs", USAGE_SWITCHES},
    {"cpu-migrations", "migrations", NO_USAGE_KIND},
    {"cycles", "cpu-cycles", NO_USAGE_KIND},
};

static const char *without_prefix(const char *name)
{
    const char *rest = text_after(name, "perf::");

    return rest ? rest : name;
}

static int known_event_named(const char *name)
{
    name = without_prefix(name);
    for (int i = 0; i < LENGTH_OF(known_events); i++)
        if (text_equal(name, known_events[i].name) || text_equal(name, known_events[i].synonym))
            return i;
    return -1;
}

static int find_event(const struct stat_plan *plan, const char *name)
{
    int known = known_event_named(name);

    for (int i = 0; i < (int)plan->event_count; i++) {
        const char *other = plan->events[i].name;

        /* Other components' events may differ in nothing but case. */
        if (strstr(name, ":::") ? strcmp(other, name) == 0
                                : text_equal(without_prefix(other), without_prefix(name)) ||
                                      (known >= 0 && known == known_event_named(other)))
            return i;
    }
    return -1;
}

static void describe_event(struct stat_event *event)
{
    PAPI_event_info_t info;
    const char *unit = "";

    if (!event->reason && PAPI_get_event_info(event->code, &info) == PAPI_OK) {
        event->location = info.location;
        if (!units_split(info.units, &event->scale, &unit)) {
            event->scale = 1;
            unit = info.units;
        }
    }
    event->unit = formatted("%s", unit);
}

static struct stat_event *append_event(struct stat_plan *plan, const char *name)
{
    plan->events = room_for_next(plan->events, plan->event_count, sizeof *plan->events);
    struct stat_event *event = &plan->events[plan->event_count++];
    int known = known_event_named(name);

    *event = (struct stat_event){
        .name = formatted("%s", name),
        .code = PAPI_NULL,
        .scale = 1,
        .usage_kind = known < 0 ? NO_USAGE_KIND : known_events[known].usage_kind,
    };
    return event;
}

static void add_event(struct stat_plan *plan, const char *name)
{
    if (find_event(plan, name) >= 0)
        return;
    struct stat_event *event = append_event(plan, name);

    event->reason = stat_resolve_name(name, &event->code);
    stat_sde_claim(event);
    describe_event(event);
}

/* Leaves out a figure that is there already, or whose events are not. */
static void add_figure(struct stat_plan *plan, const struct metric_figure *source)
{
    struct stat_figure figure;

    for (size_t i = 0; i < plan->figure_count; i++)
        if (strcmp(plan->figures[i].name, source->name) == 0)
            return;
    if (figure_parse(source->formula, &figure.formula) != PAPI_OK)
        return;
    for (int i = 0; i < figure.formula.operand_count; i++) {
        const char *operand = figure.formula.operands[i];

        if (strcmp(operand, TIME_OPERAND) == 0)
            figure.events[i] = OPERAND_IS_TIME;
        else if ((figure.events[i] = find_event(plan, operand)) < 0)
            return;
    }
    figure.name = formatted("%s", source->name);
    figure.unit = formatted("%s", source->unit);
    plan->figures = room_for_next(plan->figures, plan->figure_count, sizeof figure);
    plan->figures[plan->figure_count++] = figure;
}

static void add_metric(struct stat_plan *plan, const struct data_file *metric)
{
    struct recipe recipe;

    if (metric_choose(metric, why_not_countable, &recipe) != PAPI_OK) {
        struct stat_event *missing = append_event(plan, recipe.name);

        missing->reason = formatted("%s", error_noted());
        describe_event(missing);
        return;
    }
    for (int i = 0; i < recipe.event_count; i++)
        add_event(plan, recipe.events[i]);
    for (int i = 0; i < recipe.figure_count; i++)
        add_figure(plan, &recipe.figures[i]);
    if (*recipe.note)
        stat_add_note(plan, recipe.note);
}

static void add_usual_figures(struct stat_plan *plan)
{
    struct recipe recipe;

    for (const struct data_file *metric = metrics_files; metric->name; metric++)
        if (metric_read(metric, SHARED_PART, &recipe) == PAPI_OK)
            for (int i = 0; i < recipe.figure_count; i++)
                if (recipe.figures[i].is_usual)
                    add_figure(plan, &recipe.figures[i]);
}

/* A CPU's clock events run while it is idle too, so it would always seem fully busy. */
static void drop_figures_of_cpu_time(struct stat_plan *plan)
{
    size_t kept = 0;

    for (size_t i = 0; i < plan->figure_count; i++) {
        const struct stat_figure *figure = &plan->figures[i];
        int first = figure->formula.operand_count ? figure->events[0] : OPERAND_IS_TIME;

        if (first == OPERAND_IS_TIME || plan->events[first].usage_kind != USAGE_CPU_NS)
            plan->figures[kept++] = *figure;
    }
    plan->figure_count = kept;
}

struct stat_plan stat_make_plan(struct stat_options *options)
{
    struct stat_plan plan = {0};

    for (const char *name; (name = text_next_event(&options->events));)
        if (metric_find(name))
            add_metric(&plan, metric_find(name));
        else
            add_event(&plan, name);
    for (const char *name; (name = text_next_event(&options->metrics));) {
        if (!metric_find(name))
            usage_error("there is no metric '%s'; 'tally list metrics' shows them",
                        printable(name));
        add_metric(&plan, metric_find(name));
    }
    if (!plan.event_count)
        for (int i = 0; i < LENGTH_OF(default_events); i++)
            add_event(&plan, default_events[i]);
    add_usual_figures(&plan);
    if (options->cpus.count)
        drop_figures_of_cpu_time(&plan);
    return plan;
}

void stat_reject_event(struct stat_event *event, const char *reason)
{
    /* The library's reasons begin with the event's name, which the row has already. */
    const char *rest = text_after(without_prefix(reason), without_prefix(event->name));

    event->reason = formatted("%s", rest && text_after(rest, ": ") ? rest + 2 : reason);
}

void stat_add_note(struct stat_plan *plan, const char *note)
{
    for (size_t i = 0; i < plan->note_count; i++)
        if (strcmp(plan->notes[i], note) == 0)
            return;
    plan->notes = room_for_next(plan->notes, plan->note_count, sizeof *plan->notes);
    plan->notes[plan->note_count++] = formatted("%s", note);
}
