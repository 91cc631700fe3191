#include "record_kernel.h"

#include "../common/program.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

enum { CAUSE_SIZE = PAPI_HUGE_STR_LEN };

/* Not by PAPI_get_component_info, which takes the time to try every event. */
bool kernel_can_sample(void)
{
    return PAPI_get_component_index("perf_event") == 0;
}

static int visible_levels(int set)
{
    PAPI_option_t option = {.domain = {.eventset = set, .domain = PAPI_DOM_ALL}};

    if (PAPI_set_opt(PAPI_DOMAIN, &option) != PAPI_OK ||
        PAPI_get_opt(PAPI_DOMAIN, &option) != PAPI_OK)
        return PAPI_DOM_USER;
    return option.domain.domain & (PAPI_DOM_USER | PAPI_DOM_KERNEL);
}

static int choose_scope(int set, const struct record_plan *plan)
{
    PAPI_option_t granularity = {
        .granularity = {.eventset = set,
                        .granularity = plan->wants_all_cpus ? PAPI_GRN_SYS_CPU : PAPI_GRN_PROC}};
    PAPI_option_t inherit = {.inherit = {.eventset = set, .inherit = PAPI_INHERIT_ALL}};
    int status = plan->wants_all_cpus ? PAPI_OK : PAPI_attach(set, (unsigned long)plan->pid);

    if (status == PAPI_OK && !plan->wants_all_cpus)
        status = PAPI_set_opt(PAPI_INHERIT, &inherit);
    if (status == PAPI_OK && !plan->awaits_exec)
        status = PAPI_set_opt(PAPI_GRANUL, &granularity);
    return status;
}

/* The first event's levels are the set's, since a preset takes no modifier. */
static int add_events(int set, const struct record_plan *plan)
{
    int usual = visible_levels(set);
    int shared = plan->events[0].domain ? plan->events[0].domain : usual;
    int status =
        PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = set, .domain = shared}});

    for (int i = 0; i < plan->event_count && status == PAPI_OK; i++) {
        const struct planned_event *event = &plan->events[i];
        int domain = event->domain ? event->domain : usual;
        char name[sizeof event->name + sizeof ":uk"];
        snprintf(name, sizeof name, "%s%s", event->name,
                 domain == shared            ? ""
                 : domain == PAPI_DOM_USER   ? ":u"
                 : domain == PAPI_DOM_KERNEL ? ":k"
                                             : ":uk");
        status = PAPI_add_named_event(set, name);
    }
    return status;
}

static int try_plan(const struct record_plan *plan, const struct tally_sampler_options *options,
                    struct tally_sampler **sampler, char *cause)
{
    int set = create_set(), status = PAPI_assign_eventset_component(set, 0);

    if (status == PAPI_OK)
        status = choose_scope(set, plan);
    if (status == PAPI_OK)
        status = add_events(set, plan);
    if (status == PAPI_OK)
        status = tally_sampler_open(set, options, sampler);
    if (status != PAPI_OK)
        snprintf(cause, CAUSE_SIZE, "%s", failure_cause(status));
    discard_set(&set);
    return status;
}

static bool replace_cycles(struct record_plan *plan)
{
    for (int i = 0; i < plan->event_count; i++) {
        struct planned_event *event = &plan->events[i];
        if (!is_cycles_event(event))
            continue;
        const char *colon = strrchr(event->name, ':');
        if (colon && (strcmp(colon, ":u") == 0 || strcmp(colon, ":k") == 0))
            event->domain = colon[1] == 'u' ? PAPI_DOM_USER : PAPI_DOM_KERNEL;
        snprintf(event->name, sizeof event->name,
                 plan->wants_all_cpus ? "cpu-clock" : "task-clock");
        return true;
    }
    return false;
}

/* Each event takes a descriptor for each thread on each CPU. The command keeps the old limit. */
static void allow_more_descriptors(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

struct tally_sampler *open_kernel_sampler(struct record_plan *plan, tally_format *format,
                                          void *context)
{
    unsigned long long periods[MAX_RECORDED_EVENTS];
    struct tally_sampler_options options = {
        .size = sizeof options,
        .flags = TALLY_SAMPLE_TASKS | (plan->wants_chains ? TALLY_SAMPLE_CALL_CHAINS : 0U) |
                 (plan->awaits_exec ? TALLY_SAMPLE_FROM_EXEC : 0U),
        .format = format,
        .context = context,
        .periods = periods,
        .frequency = plan->frequency,
        .buffer_pages = plan->buffer_pages};
    struct tally_sampler *sampler = NULL;
    char cause[CAUSE_SIZE], later_cause[CAUSE_SIZE];

    allow_more_descriptors();
    for (int i = 0; i < plan->event_count; i++)
        periods[i] = plan->events[i].period;
    int status = try_plan(plan, &options, &sampler, cause);
    if (status == PAPI_OK)
        return sampler;
    if ((status != PAPI_ENOEVNT && status != PAPI_ENOSUPP) || !replace_cycles(plan))
        warnx("cannot sample: %s", cause);
    else if (try_plan(plan, &options, &sampler, later_cause) != PAPI_OK)
        warnx("cannot sample: %s", later_cause);
    else
        warnx("falling back to the kernel's clock (%s)", cause);
    return sampler;
}
