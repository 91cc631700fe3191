/* Describes the machine and the events that it counts, as XML. */
#include "utils/common/companions.h"
#include "utils/common/json_output.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/common/quoting.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    bool presets, natives, json;
    const char *component_text;
    int first_component, last_component;
    struct given_events given;
} asked;

static const struct utility_option options[] = {
    {'p', "presets", "list only presets", .flag = &asked.presets},
    {'n', "natives", "list only native events", .flag = &asked.natives},
    {'c', "component", "list only this component", .argument = "INDEX",
     .text = &asked.component_text},
    JSON_OPTION(&asked.json),
    {0},
};

static const struct utility utility = {
    .purpose = "Describes the machine and the events that it counts, as XML. If events are given,\n"
               "it lists only those that can be counted together with them.",
    .operands = "[EVENT...]",
    .options = options};

struct listing {
    struct event_walk walk;
    bool is_empty;
    int index; /* counts the events that are left out too, so that it does not depend on them */
    struct event event;
};

static struct listing list_natives(int component)
{
    return (struct listing){.walk = walk_natives(component), .index = -1};
}

static struct listing list_presets(int component)
{
    return (struct listing){.walk = walk_presets(), .is_empty = component != 0, .index = -1};
}

static bool next_listed(struct listing *listing)
{
    while (!listing->is_empty && walk_on(&listing->walk)) {
        listing->index++;
        inspect_event(listing->walk.code, TEST_BY_OPENING, &listing->event);
        if (can_join_in_some_form(&asked.given, &listing->event))
            return true;
    }
    return false;
}

static void print_text_element(const char *name, const char *text)
{
    printf("  <%s", name);
    print_xml_attribute("string", text);
    puts("/>");
}

static void print_number_element(int indent, const char *name, int value)
{
    printf("%*s<%s value=\"%d\"/>\n", indent, "", name, value);
}

static void print_hardware(const PAPI_hw_info_t *cpu)
{
    puts("<hardware>");
    print_text_element("vendor", cpu->vendor_string);
    print_number_element(2, "vendorCode", cpu->vendor);
    print_text_element("model", cpu->model_string);
    print_number_element(2, "modelCode", cpu->model);
    printf("  <cpuRevision value=\"%f\"/>\n  <cpuID>\n", cpu->revision);
    print_number_element(4, "family", cpu->cpuid_family);
    print_number_element(4, "model", cpu->cpuid_model);
    print_number_element(4, "stepping", cpu->cpuid_stepping);
    puts("  </cpuID>");
    print_number_element(2, "cpuMaxMegahertz", cpu->cpu_max_mhz);
    print_number_element(2, "cpuMinMegahertz", cpu->cpu_min_mhz);
    print_number_element(2, "threads", cpu->threads);
    print_number_element(2, "cores", cpu->cores);
    print_number_element(2, "sockets", cpu->sockets);
    print_number_element(2, "nodes", cpu->nnodes);
    print_number_element(2, "cpuPerNode", cpu->ncpu);
    print_number_element(2, "totalCPUs", cpu->totalcpus);
    puts("</hardware>");
}

static void print_name_and_description(const struct event *event)
{
    print_xml_attribute("name", event->info.symbol);
    print_xml_attribute("desc", event->info.long_descr);
}

static void print_modifiers(const struct event *native)
{
    struct event mask;

    for (struct event_walk walk = walk_masks(native);
         next_joining_mask(&asked.given, &walk, &mask);) {
        fputs("        <modifier", stdout);
        print_name_and_description(&mask);
        puts("> </modifier>");
    }
}

static void print_events(const char *type, struct listing listing)
{
    printf("  <eventset type=\"%s\">\n", type);
    while (next_listed(&listing)) {
        printf("    <event index=\"%d\"", listing.index);
        print_name_and_description(&listing.event);
        puts(">");
        print_modifiers(&listing.event);
        puts("    </event>");
    }
    puts("  </eventset>");
}

static void print_document(void)
{
    const PAPI_hw_info_t *hardware = require_hardware();

    puts("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<eventinfo>");
    print_hardware(hardware);
    for (int index = asked.first_component; index <= asked.last_component; index++) {
        printf("<component index=\"%d\" type=\"%s\"", index, index == 0 ? "CPU" : "Unknown");
        print_xml_attribute("id", PAPI_get_component_info(index)->name);
        puts(">");
        if (asked.natives)
            print_events("NATIVE", list_natives(index));
        if (asked.presets)
            print_events("PRESET", list_presets(index));
        puts("</component>");
    }
    puts("</eventinfo>");
}

static json_t *events_json(struct listing listing)
{
    json_t *events = json_array();

    while (next_listed(&listing))
        json_push(events, companion_json(&asked.given, &listing.event));
    return events;
}

static json_t *components_json(void)
{
    json_t *components = json_array();

    for (int index = asked.first_component; index <= asked.last_component; index++) {
        json_t *component = json_object();
        json_put(component, "index", json_integer(index));
        json_put(component, "name", json_text(PAPI_get_component_info(index)->name));
        if (asked.natives)
            json_put(component, "natives", events_json(list_natives(index)));
        if (asked.presets)
            json_put(component, "presets", events_json(list_presets(index)));
        json_push(components, component);
    }
    return components;
}

int main(int argc, char **argv)
{
    char **names = argv + parse_options(&utility, argc, argv);

    if (!asked.presets && !asked.natives)
        asked.presets = asked.natives = true;
    start_library();
    int last = PAPI_num_components() - 1;
    asked.first_component = number_argument("-c", asked.component_text, 0, last, 0);
    asked.last_component = asked.component_text ? asked.first_component : last;
    asked.given = resolve_given_events(names);
    if (asked.json)
        print_machine_json("components", components_json());
    else
        print_document();
    free(asked.given.codes);
    return finish_program();
}
