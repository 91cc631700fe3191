/* Measures how long each clock takes to read, and how fine its steps are. */
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/common/samples.h"

#include <stdio.h>
#include <stdlib.h>

enum { READINGS = 20000 };

static bool as_json;

static const struct utility_option options[] = {JSON_OPTION(&as_json), {0}};

static const struct utility utility = {
    .purpose = "Reads each clock many times in a row, and shows in the clock's own unit what a\n"
               "reading costs and how large its steps are.",
    .options = options};

static const struct named_clock {
    const char *name;
    long long (*read)(void);
} clocks[] = {
    {"PAPI_get_real_cyc", PAPI_get_real_cyc},   {"PAPI_get_real_usec", PAPI_get_real_usec},
    {"PAPI_get_virt_cyc", PAPI_get_virt_cyc},   {"PAPI_get_virt_usec", PAPI_get_virt_usec},
    {"PAPI_get_real_nsec", PAPI_get_real_nsec}, {"PAPI_get_virt_nsec", PAPI_get_virt_nsec},
};

struct clock_behaviour {
    struct sample_summary gaps; /* between one reading and the next */
    double step;                /* the mean of the gaps that are not 0; 0 if there are none */
    bool is_finer;              /* it moved at every reading, so step is only an upper bound */
};

static struct clock_behaviour observe(const struct named_clock *clock)
{
    struct samples gaps = allocate_samples(READINGS);
    int steps = 0;

    /* Fresh pages would fault between the readings. */
    for (int i = 0; i < gaps.count; i++)
        gaps.values[i] = clock->read();
    long long last = clock->read();
    for (int i = 0; i < gaps.count; i++) {
        long long now = clock->read();
        gaps.values[i] = now - last;
        steps += now != last;
        last = now;
    }
    struct sample_summary summary = summarize_samples(&gaps);
    free(gaps.values);
    return (struct clock_behaviour){summary, steps ? summary.mean * READINGS / steps : 0,
                                    steps == READINGS};
}

static void print_clocks(void)
{
    puts("Each clock's last line has the cost of a reading, then the resolution.");
    print_rule('-');
    for (const struct named_clock *clock = clocks; clock < clocks + LENGTH_OF(clocks); clock++) {
        struct clock_behaviour seen = observe(clock);
        printf("%s: min %.3f  max %.3f\n", clock->name, (double)seen.gaps.min,
               (double)seen.gaps.max);
        printf("%19saverage %.3f std %.3f\n", "", seen.gaps.mean, seen.gaps.deviation);
        printf("%s : %7.3f    %.3f\n", clock->name, seen.gaps.mean, seen.step);
    }
}

static json_t *clocks_json(void)
{
    json_t *list = json_array();

    for (const struct named_clock *clock = clocks; clock < clocks + LENGTH_OF(clocks); clock++) {
        struct clock_behaviour seen = observe(clock);
        json_push(list, JSON_MEMBERS({"name", json_text(clock->name)},
                                     {"cost", sample_summary_json(&seen.gaps)},
                                     {"resolution", json_real(seen.step)},
                                     {"resolution_is_upper_bound", json_boolean(seen.is_finer)}));
    }
    return list;
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    start_library();
    if (as_json)
        print_machine_json("clocks", clocks_json());
    else
        print_clocks();
    return finish_program();
}
