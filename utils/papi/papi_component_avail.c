/* Lists the components that are built in, and says why any is off. */
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <papi.h>
#include <stdio.h>

static struct {
    bool detail, json;
} asked;

static const struct utility_option options[] = {
    {'d', "detail", "show more about each component", .flag = &asked.detail},
    JSON_OPTION(&asked.json),
    {0},
};

static const struct utility utility = {
    .purpose = "Lists the components that are built in, and says why any is disabled.",
    .options = options};

#define INDENT "                                "

static int count_pmus(const PAPI_component_info_t *component)
{
    int count = 0;

    while (count < PAPI_PMU_MAX && component->pmu_names[count])
        count++;
    return count;
}

static void print_name(const PAPI_component_info_t *component)
{
    printf("Name:   %-23s %s\n", component->name, component->description);
}

static void print_compiled_in(const PAPI_component_info_t *component)
{
    print_name(component);
    if (component->disabled)
        printf("   \\-> Disabled: %s\n", component->disabled_reason);
    else if (component->partially_disabled)
        printf("   \\-> Partially disabled: %s\n", component->partially_disabled_reason);
    if (!asked.detail)
        return;
    printf(INDENT "Version:\t\t\t%s\n", component->version);
    printf(INDENT "Number of native events:\t%d\n", component->num_native_events);
    printf(INDENT "Number of preset events:\t%d\n\n", component->num_preset_events);
}

static void print_active(const PAPI_component_info_t *component)
{
    int pmus = count_pmus(component);

    print_name(component);
    printf(INDENT "Native: %d, Preset: %d, Counters: %d\n", component->num_native_events,
           component->num_preset_events, component->num_cntrs);
    for (int i = 0; i < pmus; i++)
        printf("%s%s%s", i == 0 ? INDENT "PMUs supported: " : "", component->pmu_names[i],
               i + 1 < pmus ? ", " : "\n");
    putchar('\n');
    if (!asked.detail)
        return;
    printf(INDENT "Version:\t\t\t%s\n", component->version);
    printf(INDENT "Fast counter read:\t\t%d\n\n", component->fast_counter_read);
}

static void print_components(void)
{
    print_machine_header("Components, and the machine that they run on.");
    puts("Compiled-in components:");
    for (int i = 0; i < PAPI_num_components(); i++)
        print_compiled_in(PAPI_get_component_info(i));
    puts("\nActive components:");
    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *component = PAPI_get_component_info(i);
        if (!component->disabled)
            print_active(component);
    }
    print_rule('-');
}

static json_t *component_json(const PAPI_component_info_t *component)
{
    json_t *pmus = json_array();

    for (int i = 0; i < count_pmus(component); i++)
        json_push(pmus, json_text(component->pmu_names[i]));
    return JSON_MEMBERS(
        {"name", json_text(component->name)}, {"description", json_text(component->description)},
        {"version", json_text(component->version)}, {"active", json_boolean(!component->disabled)},
        {"reason", json_text_or_null(component->disabled ? component->disabled_reason
                                                         : component->partially_disabled_reason)},
        {"native_events", json_integer(component->num_native_events)},
        {"preset_events", json_integer(component->num_preset_events)},
        {"counters", json_integer(component->num_cntrs)},
        {"fast_counter_read", json_boolean(component->fast_counter_read)}, {"pmus", pmus});
}

static json_t *components_json(void)
{
    json_t *components = json_array();

    for (int i = 0; i < PAPI_num_components(); i++)
        json_push(components, component_json(PAPI_get_component_info(i)));
    return components;
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    start_library();
    if (asked.json)
        print_machine_json("components", components_json());
    else
        print_components();
    return finish_program();
}
