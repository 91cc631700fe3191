/* Lists the events that can still join the given ones in an event set. */
#include "utils/common/companions.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool as_json;

static const struct utility_option options[] = {JSON_OPTION(&as_json), {0}};

static const struct utility utility = {
    .purpose = "Lists the native events, or the presets, that can each be counted together with\n"
               "all the given events, without multiplexing.",
    .operands = "NATIVE|PRESET [EVENT...]",
    .options = options};

static bool next_companion(const struct given_events *given, struct event_walk *walk,
                           struct event *event)
{
    while (walk_on(walk)) {
        inspect_event(walk->code, TEST_BY_OPENING, event);
        if (can_join_in_some_form(given, event))
            return true;
    }
    return false;
}

static void print_preset(const struct event *preset)
{
    printf("%-13s%#x  %-5s%s", preset->info.symbol, preset->info.event_code,
           preset->is_derived ? "Yes" : "No", preset->info.long_descr);
    if (*event_caveat(preset))
        printf(" (%s)", event_caveat(preset));
    putchar('\n');
}

static void print_native(const struct given_events *given, const struct event *native)
{
    struct event mask;

    printf("%s\t%#x\n |%s|\n", native->info.symbol, native->info.event_code,
           native->info.long_descr);
    for (struct event_walk masks = walk_masks(native); next_joining_mask(given, &masks, &mask);)
        printf("    %#-12x%s  |%s|\n", mask.info.event_code, mask.info.symbol,
               mask.info.long_descr);
    print_rule('-');
}

static void print_companions(const struct given_events *given, struct event_walk walk)
{
    bool of_presets = IS_PRESET(walk.code);
    struct event event;
    int count = 0;

    print_machine_header("Events that can each be counted together with the given ones.");
    if (of_presets)
        puts("    Name        Code    Deriv Description (Note)");
    for (; next_companion(given, &walk, &event); count++)
        if (of_presets)
            print_preset(&event);
        else
            print_native(given, &event);
    if (of_presets)
        print_rule('-');
    printf("Total events reported: %d\n", count);
}

static json_t *companions_json(const struct given_events *given, struct event_walk walk)
{
    json_t *events = json_array();
    struct event event;

    while (next_companion(given, &walk, &event))
        json_push(events, companion_json(given, &event));
    return events;
}

int main(int argc, char **argv)
{
    char **operands = argv + parse_options(&utility, argc, argv);

    if (!*operands)
        usage_error("say NATIVE or PRESET, then name the events");
    bool of_presets = strcasecmp(*operands, "PRESET") == 0;
    if (!of_presets && strcasecmp(*operands, "NATIVE") != 0)
        usage_error("the first argument is NATIVE or PRESET, not '%s'", *operands);
    start_library();
    struct given_events given = resolve_given_events(operands + 1);
    /* A set holds the events of one component only. */
    int component = given.count ? PAPI_get_event_component(given.codes[0]) : 0;
    struct event_walk walk = of_presets ? walk_presets() : walk_natives(component);
    if (as_json)
        print_machine_json("events", companions_json(&given, walk));
    else
        print_companions(&given, walk);
    free(given.codes);
    return finish_program();
}
