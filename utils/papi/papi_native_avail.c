/* Lists each component's native events with their unit masks. */
#include "utils/common/events.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <dlfcn.h>
#include <err.h>
#include <sde_lib.h>
#include <stdio.h>
#include <string.h>

static struct {
    bool check, no_masks, json;
    const char *event, *include, *exclude, *producer;
} asked;

#define LEGACY_OPTION(name)                                                                        \
    {                                                                                              \
        0, name, .help = "accepted for old scripts; no effect"                                     \
    }

static const struct utility_option options[] = {
    {'c', "check", "try each in an event set, and mark failures <NA>", .flag = &asked.check},
    {'e', "event", "describe one event", .argument = "NAME", .text = &asked.event},
    {'i', "include", "list only names that contain TEXT", .argument = "TEXT",
     .text = &asked.include},
    {'x', "exclude", "leave out names that contain TEXT", .argument = "TEXT",
     .text = &asked.exclude},
    {0, "noqual", "leave out the qualifiers", .flag = &asked.no_masks},
    {0, "sde", "load a library, and list its software-defined events too", .argument = "FILE",
     .text = &asked.producer},
    JSON_OPTION(&asked.json),
    LEGACY_OPTION("darr"),
    LEGACY_OPTION("dear"),
    LEGACY_OPTION("iarr"),
    LEGACY_OPTION("iear"),
    LEGACY_OPTION("opcm"),
    LEGACY_OPTION("nogroups"),
    {0},
};

#define TITLE "Native events, and the machine that counts them."

static const struct utility utility = {
    .purpose = "Lists the native events that this machine counts, with their qualifiers.",
    .options = options};

#define DESCRIPTION_INDENT "            "

static enum event_test asked_test(void)
{
    return asked.check ? TEST_BY_ADDING : TEST_BY_OPENING;
}

static bool next_event(struct event_walk *walk, struct event *event)
{
    while (walk_on(walk)) {
        inspect_event(walk->code, asked_test(), event);
        const char *name = event->info.symbol;
        if ((!asked.include || strcasestr(name, asked.include)) &&
            (!asked.exclude || !strcasestr(name, asked.exclude)))
            return true;
    }
    return false;
}

static bool next_mask(struct event_walk *walk, struct event *mask)
{
    if (asked.no_masks || IS_PRESET(walk->code) || !walk_on(walk))
        return false;
    inspect_event(walk->code, asked_test(), mask);
    return true;
}

/* The last part of EVENT:MASK, with its colon. */
static const char *qualifier_of(const struct event *mask)
{
    const char *colon = strrchr(mask->info.symbol, ':');

    return colon ? colon : mask->info.symbol;
}

static void print_entry(const char *indent, const char *name, const struct event *event)
{
    const char *mark = asked.check && !event->is_available ? "<NA>" : "";
    int width = PAGE_WIDTH - (int)(strlen("||") + strlen(indent) + strlen(mark));

    printf("|%s%-*s%s|\n", indent, width, name, mark);
    if (*event->info.long_descr)
        print_boxed(DESCRIPTION_INDENT, event->info.long_descr);
    if (*event->info.units)
        print_boxed(DESCRIPTION_INDENT "Units: ", event->info.units);
    if (!event->is_available)
        print_boxed(DESCRIPTION_INDENT "Not countable as it is: ", event->why_missing);
}

static int print_component(const PAPI_component_info_t *component)
{
    struct event event, mask;
    int count = 0;

    print_banner(" Native Events in Component: %s", component->name);
    for (struct event_walk walk = walk_natives(component->CmpIdx); next_event(&walk, &event);) {
        print_entry(" ", event.info.symbol, &event);
        for (struct event_walk masks = walk_masks(&event); next_mask(&masks, &mask);)
            print_entry("     ", qualifier_of(&mask), &mask);
        print_rule('-');
        count++;
    }
    return count;
}

static void print_components(void)
{
    int total = 0;

    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *component = PAPI_get_component_info(i);
        if (!component->disabled)
            total += print_component(component);
        else if (i == 0)
            print_wrapped("The backend is disabled: ", component->disabled_reason);
    }
    printf("\nTotal events reported: %d\n", total);
}

static void print_event(const struct event *event)
{
    const char *title = "\nQualifiers:         Name -- Description\n";
    struct event mask;

    printf("%-16s%s\n", "Event name:", event->info.symbol);
    printf("%-16s%s\n", "Description:", event->info.long_descr);
    if (*event->info.units)
        printf("%-16s%s\n", "Units:", event->info.units);
    if (*event_caveat(event))
        printf("%-16s%s\n", "Note:", event_caveat(event));
    printf("%-16s%s%s\n", "Available:", event->is_available ? "Yes" : "No: ", event->why_missing);
    for (struct event_walk masks = walk_masks(event); next_mask(&masks, &mask); title = "")
        printf("%s      Info: %12s -- %s\n", title, qualifier_of(&mask), mask.info.long_descr);
}

static json_t *native_json(const struct event *event)
{
    json_t *object = event_json(event), *qualifiers = json_array();
    struct event mask;

    for (struct event_walk masks = walk_masks(event); next_mask(&masks, &mask);)
        json_push(qualifiers, event_json(&mask));
    json_put(object, "component",
             json_text(PAPI_get_component_info(event->info.component_index)->name));
    json_put(object, "qualifiers", qualifiers);
    return object;
}

static json_t *natives_json(void)
{
    json_t *events = json_array();
    struct event event;

    for (int i = 0; i < PAPI_num_components(); i++)
        for (struct event_walk walk = walk_natives(i); next_event(&walk, &event);)
            json_push(events, native_json(&event));
    return events;
}

static void show_one(const char *name)
{
    struct event event;

    inspect_named_event(name, asked_test(), &event);
    if (asked.json) {
        print_machine_json("event", native_json(&event));
    } else {
        print_machine_header(TITLE);
        print_event(&event);
    }
}

static void show_all(void)
{
    if (asked.json) {
        print_machine_json("events", natives_json());
    } else {
        print_machine_header(TITLE);
        print_components();
    }
}

static void run_listing_hook(const char *file)
{
    papi_handle_t (*hook)(papi_sde_fptr_struct_t *);
    papi_sde_fptr_struct_t functions;
    /* The loader looks for a bare name everywhere but in the working folder. */
    char *path = realpath(file, NULL);
    void *library = dlopen(path ? path : file, RTLD_LAZY);

    free(path);
    if (!library)
        errx(EXIT_FAILURE, "%s", dlerror());
    *(void **)&hook = dlsym(library, "papi_sde_hook_list_events");
    if (!hook)
        errx(EXIT_FAILURE, "%s does not define papi_sde_hook_list_events", file);
    POPULATE_SDE_FPTR_STRUCT(functions);
    hook(&functions);
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    if (asked.producer)
        run_listing_hook(asked.producer);
    start_library();
    if (asked.event)
        show_one(asked.event);
    else
        show_all();
    return finish_program();
}
