#include "base/text.h"
#include "events/metrics.h"
#include "support/test.h"

#include <math.h>
#include <string.h>

static struct recipe recipe;

/* With a different count for each event, and a second of time, all multiplied by a factor. */
static double value_of(const struct metric_figure *figure, double factor, bool *is_used)
{
    struct figure_formula parsed;
    double values[MAX_FIGURE_OPERANDS];
    struct quotient quotient;

    CHECK_OK(figure_parse(figure->formula, &parsed));
    for (int i = 0; i < parsed.operand_count; i++) {
        values[i] = factor * 1e9;
        for (int event = 0; event < recipe.event_count; event++)
            if (text_equal(parsed.operands[i], recipe.events[event])) {
                values[i] = factor * 1000 * (event + 2);
                is_used[event] = true;
            }
    }
    CHECK(figure_evaluate(&parsed.formula, values, &quotient));
    return quotient.above / quotient.below;
}

/* A figure that grew with the run would be summed wrongly over ranks. */
TEST(every_alternative_gives_ratios_of_all_its_events)
{
    for (const struct data_file *file = metrics_files; file->name; file++) {
        const struct metric_source metric = {.text = file->text};
        int count = 0, status;
        for (; (status = metric_read(metric, count, &recipe)) == PAPI_OK; count++) {
            bool is_used[MAX_METRIC_EVENTS] = {false};
            CHECK(metric_built_in(recipe.name).text == metric.text && *recipe.description);
            for (int i = 0; i < recipe.figure_count; i++)
                CHECK(value_of(&recipe.figures[i], 1, is_used) ==
                      value_of(&recipe.figures[i], 2, is_used));
            for (int i = 0; i < recipe.event_count; i++)
                CHECK_TEXT(is_used[i] ? "" : recipe.events[i], "");
        }
        CHECK_EQ(status, PAPI_ENOEVNT);
        CHECK_AT_LEAST(count, 1);
        CHECK_OK(metric_check(metric, &recipe));
    }
}

/* Arm's, AMD's and Sierra Forest's parts come from independent events, so only real counts make
 * them add up. */
TEST(intels_top_down_parts_add_up_to_all_slots)
{
    bool is_used[MAX_METRIC_EVENTS];

    for (int i = 0; metric_read(metric_built_in("topdown"), i, &recipe) == PAPI_OK; i++) {
        double sum = 0;
        for (int figure = 0; figure < recipe.figure_count; figure++)
            sum += value_of(&recipe.figures[figure], 1, is_used);
        if (text_after(recipe.cpu, "intel") && strcmp(recipe.cpu, "intel 6 0xaf") != 0)
            CHECK(fabs(sum - 100) < 1e-9);
    }
}

TEST(each_share_of_top_down_is_split_whole_at_level_2)
{
    bool is_used[MAX_METRIC_EVENTS];
    int checked = 0;

    for (int i = 0; metric_read(metric_built_in("topdown2"), i, &recipe) == PAPI_OK; i++)
        for (int whole = 0; recipe.figure_count == 12 && whole < 12; whole += 3) {
            double all = value_of(&recipe.figures[whole], 1, is_used);
            double first = value_of(&recipe.figures[whole + 1], 1, is_used);
            double second = value_of(&recipe.figures[whole + 2], 1, is_used);
            /* The vendors cut a rest off at 0. */
            CHECK(first == 0 || second == 0 || fabs(first + second - all) < 1e-6);
            checked += first != 0 && second != 0;
        }
    CHECK_AT_LEAST(checked, 8);
}

static const char *lacks_level_3(const char *name)
{
    return strstr(name, "L3") ? "no L3" : NULL;
}

TEST(the_first_alternative_that_can_be_counted_is_chosen)
{
    CHECK_OK(metric_choose(metric_built_in("Cache"), lacks_level_3, &recipe));
    CHECK_EQ(recipe.figure_count, 2);
    CHECK_TEXT(recipe.figures[1].name, "L2 MPKI");
    CHECK(!metric_built_in("Cach").text && !metric_built_in("").text);
}

TEST(units_hold_a_scale_or_none)
{
    const char *unit = "";
    double scale = 0;

    CHECK(units_split("6.103515625e-5 MiB", &scale, &unit));
    CHECK(scale * (1 << 20) == 64);
    CHECK_TEXT(unit, "MiB");
    CHECK(!units_split("ns", &scale, &unit) && !units_split("", &scale, &unit));
}
