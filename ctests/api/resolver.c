#include "api/abi/pins.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { PAGES = 1000, PASSES = 1000000, MAX_FIGURES = 16 };

#define SECOND 1000000000LL
#define OPTIONS(...)                                                                               \
    (&(struct tally_resolve_options){sizeof(struct tally_resolve_options), __VA_ARGS__})
#define FIGURE(label, text)                                                                        \
    (&(struct tally_figure){sizeof(struct tally_figure), .name = (label), .formula = (text)})
#define FIGURES(...) ((const struct tally_figure *const[]){__VA_ARGS__, NULL})

static double figures[MAX_FIGURES];
static enum tally_quality qualities[MAX_FIGURES];

static struct tally_selection *resolved(const char *list,
                                        const struct tally_resolve_options *options)
{
    static struct tally_selection *selection;

    init_library();
    tally_selection_free(selection);
    CHECK_OK(tally_resolve(list, options, &selection));
    return selection;
}

static int figure_named(const struct tally_selection *selection, const char *name)
{
    int index = 0;

    while (index < selection->figure_count && strcmp(selection->figures[index]->name, name) != 0)
        index++;
    CHECK(index < selection->figure_count);
    return index;
}

static int filled_set(const struct tally_selection *selection)
{
    int set = empty_set();

    CHECK_OK(tally_selection_fill(selection, set, NULL));
    return set;
}

/* As though the work had taken one second. */
static void measure(const struct tally_selection *selection, int set, void (*work)(long long),
                    long long amount)
{
    CHECK_OK(PAPI_start(set));
    work(amount);
    CHECK_OK(tally_selection_read(selection, set, SECOND, figures, qualities));
    CHECK_OK(PAPI_stop(set, NULL));
}

TEST(a_metric_counts_known_faults)
{
    struct tally_selection *selection = resolved("os", NULL);
    int rate = figure_named(selection, "Faults/s");

    measure(selection, filled_set(selection), touch_pages, PAGES);
    CHECK_FAULTS((long long)figures[rate], PAGES);
    CHECK_EQ(qualities[rate], TALLY_EXACT);
    CHECK_TEXT(selection->metrics[0]->name, "OS");
    CHECK_TEXT(selection->figures[rate]->unit, "1/s");
}

TEST(ipc_is_that_of_a_known_loop)
{
    need_emulated_pmu();
    struct tally_selection *selection = resolved("ipc", NULL);

    measure(selection, filled_set(selection), run_loop, 10LL * PASSES);
    CHECK_RANGE((long long)(1000 * figures[figure_named(selection, "IPC")]) *
                    emulated_cycles_per_instruction(),
                990, 1000);
}

static void note_position(void *positions, int event, int position, const char *cause)
{
    ((int *)positions)[event] = position;
    CHECK_EQ(*cause != '\0', position < 0);
}

TEST(events_that_do_not_fit_take_turns_unless_forbidden)
{
    char list[1024] = "", formula[256];
    int positions[INSTRUCTION_SPELLINGS] = {0};
    struct tally_fill_options fill = {sizeof fill, TALLY_FILL_NO_MULTIPLEX, .placed = note_position,
                                      .context = positions};

    need_emulated_pmu();
    for (int i = 0; i < INSTRUCTION_SPELLINGS; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s,", instruction_spelling(i));
    snprintf(formula, sizeof formula, "1000 * {%s} / {%s}", instruction_spelling(0),
             instruction_spelling(INSTRUCTION_SPELLINGS - 1));
    struct tally_selection *selection =
        resolved(list, OPTIONS(.figures = FIGURES(FIGURE("Ratio", formula))));
    int set = empty_set();
    CHECK_OK(tally_selection_fill(selection, set, &fill));
    CHECK_EQ(positions[INSTRUCTION_SPELLINGS - 1], PAPI_ECNFLCT);
    measure(selection, set, run_loop, PASSES);
    CHECK_EQ(qualities[0], TALLY_NOT_COUNTED);

    CHECK_OK(tally_selection_fill(selection, set, NULL));
    measure(selection, set, run_loop, 100LL * PASSES);
    CHECK_EQ(qualities[0], TALLY_SCALED);
    CHECK_RANGE((long long)figures[0], 999, 1000);
}

TEST(an_event_is_counted_once_however_it_is_spelt)
{
    struct tally_selection *selection =
        resolved(" faults ;\"FAULTS\",\r\nOs,os,task-clock,,", NULL);
    const struct tally_metric *os = selection->metrics[0];

    CHECK_EQ(selection->metric_count, 1);
    CHECK_EQ(selection->event_count, os->event_count);
    CHECK_TEXT(selection->events[0]->name, "faults");
    CHECK_TEXT(selection->events[0]->plain_name, "page-faults");
    CHECK_TEXT(os->event_names[1], FAULTS);
    CHECK_EQ(os->events[1], 0);
    CHECK_TEXT(selection->events[os->events[0]]->unit, "ns");
    CHECK_EQ(PAPI_num_events(filled_set(selection)), os->event_count);
}

TEST(what_cannot_be_counted_has_a_reason)
{
    int positions[3] = {0};
    struct tally_fill_options fill = {sizeof fill, .placed = note_position, .context = positions};

    need_no_pmu();
    errno = EDOM;
    struct tally_selection *selection = resolved("page-fautls,ipc," FAULTS, NULL);
    CHECK_TEXT(tally_last_error(), "");
    CHECK_EQ(errno, EDOM);
    CHECK_EQ(selection->event_count, 3);
    CHECK_CONTAINS(selection->events[0]->reason, "page-fautls");
    CHECK_CONTAINS(selection->metrics[0]->reason, "PAPI_TOT_INS");
    CHECK_TEXT(selection->events[1]->reason, selection->metrics[0]->reason);
    CHECK_ERROR(tally_selection_fill(selection, empty_set(), NULL), PAPI_ENOEVNT);
    CHECK_OK(tally_selection_fill(selection, empty_set(), &fill));
    CHECK(positions[0] == PAPI_ENOEVNT && positions[1] == PAPI_ENOEVNT && positions[2] == 0);
}

TEST(usual_figures_come_only_on_request)
{
    CHECK_EQ(resolved(CPU_TIME, NULL)->figure_count, 0);
    struct tally_selection *selection = resolved(CPU_TIME, OPTIONS(.flags = TALLY_RESOLVE_USUAL));
    CHECK_EQ(selection->figure_count, 1);
    CHECK(selection->figures[figure_named(selection, "CPUs busy")]->is_usual);
    CHECK_AT_LEAST(resolved(NULL, OPTIONS(.flags = TALLY_RESOLVE_ALL_METRICS))->metric_count, 9);
}

TEST(stored_events_need_no_library)
{
    struct tally_selection *selection;
    double terms[2];

    CHECK_OK(tally_resolve(NULL,
                           OPTIONS(TALLY_RESOLVE_USUAL,
                                   .stored_events = EVENTS("cycles", "a,b", "instructions"),
                                   .figures = FIGURES(FIGURE("Lacking", "c / time"),
                                                      FIGURE("Mine", "(time - {A,B}) / cycles"))),
                           &selection));
    CHECK_EQ(PAPI_is_initialized(), PAPI_NOT_INITED);
    CHECK_EQ(selection->figure_count, 2);
    const struct tally_figure *mine = selection->figures[0], *ipc = selection->figures[1];
    CHECK(mine->event_count == 2 && mine->events[0] == 1 && mine->events[1] == 0);
    CHECK(tally_figure_evaluate(mine, (double[]){4, 3}, 10, terms) == 2);
    CHECK(terms[0] == 6 && terms[1] == 3);
    CHECK_TEXT(ipc->name, "IPC");
    CHECK(isnan(tally_figure_evaluate(ipc, (double[]){5, 0}, 0, NULL)));
    tally_selection_free(selection);
}

static const char *translate(void *context, const char *name)
{
    return strcmp(name, "mine") == 0 ? context : NULL;
}

TEST(a_translated_name_outlasts_a_shutdown)
{
    char meaning[] = FAULTS;
    struct tally_selection *selection =
        resolved("other,mine", OPTIONS(.figures = FIGURES(FIGURE("Twice", "2 * faults")),
                                       .translate = translate, .context = meaning));

    *meaning = '\0';
    PAPI_shutdown();
    measure(selection, filled_set(selection), touch_pages, PAGES);
    CHECK_EQ(selection->event_count, 1);
    CHECK_TEXT(selection->events[0]->name, "mine");
    CHECK_FAULTS((long long)figures[0] / 2, PAGES);
}

TEST(options_may_be_older_or_newer)
{
    struct {
        struct tally_resolve_options known;
        long later;
    } options = {.known.metrics = "os"};
    struct tally_selection *selection;

    options.known.size = offsetof(struct tally_resolve_options, metrics);
    CHECK_EQ(resolved(NULL, &options.known)->metric_count, 0);
    options.known.size = sizeof options;
    CHECK_EQ(resolved(NULL, &options.known)->metric_count, 1);
    options.later = 1;
    CHECK_ERROR(tally_resolve(NULL, &options.known, &selection), PAPI_ENOSUPP);
    options.known.size = 0;
    CHECK_ERROR(tally_resolve(NULL, &options.known, &selection), PAPI_EINVAL);
    CHECK_ERROR(tally_resolve(NULL, OPTIONS(.flags = 1 << 20), &selection), PAPI_ENOSUPP);
    CHECK_OK(tally_selection_fill(resolved(FAULTS, NULL), empty_set(),
                                  &(struct tally_fill_options){sizeof(unsigned), .flags = ~0U}));
}

TEST(mistakes_are_refused)
{
    struct tally_selection *selection;

    CHECK_ERROR(tally_resolve("os", NULL, &selection), PAPI_ENOINIT);
    init_library();
    CHECK_ERROR(tally_resolve("os", NULL, NULL), PAPI_EINVAL);
    CHECK_ERROR(tally_resolve(NULL, OPTIONS(.metrics = FAULTS), &selection), PAPI_ENOEVNT);
    CHECK_ERROR(tally_resolve(NULL, OPTIONS(.figures = FIGURES(FIGURE("Odd", "(1"))), &selection),
                PAPI_EINVAL);
    CHECK_CONTAINS(tally_last_error(), "'Odd'");
    CHECK(!selection);
    CHECK_ERROR(tally_selection_fill(NULL, empty_set(), NULL), PAPI_EINVAL);
    CHECK_ERROR(tally_selection_fill(resolved("os", NULL), 12345, NULL), PAPI_ENOEVST);
    CHECK_ERROR(tally_selection_read(resolved("os", NULL), 12345, 1, figures, NULL), PAPI_ENOEVST);
    CHECK(!tally_component_summary(-1) && tally_component_summary(0)->CmpIdx == 0);
}

/* A field may be added only at the end. */
TEST(the_layouts_are_pinned)
{
    if (sizeof(void *) != 8)
        SKIP("the layouts are known for LP64 only");
    PIN_FIELD(struct tally_event, metric, 60, 4);
    PIN_FIELD(struct tally_figure, events, 40, 8);
    PIN_FIELD(struct tally_metric, event_names, 56, 8);
    PIN_FIELD(struct tally_selection, metric_count, 8, 4);
    PIN_FIELD(struct tally_resolve_options, context, 40, 8);
    PIN_FIELD(struct tally_fill_options, context, 24, 8);
}
