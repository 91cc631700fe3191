/* Sampling by perf_event: on counter overflow, or else by the kernel's clock. */
#include "record.h"

#include "utils/common/program.h"
#include "utils/tally/target.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CAUSE_SIZE = PAPI_HUGE_STR_LEN };

/* Not by PAPI_get_component_info, which takes the time to try every event. */
bool kernel_can_sample(void)
{
    return PAPI_get_component_index("perf_event") == 0;
}

static int permitted_domain(int set)
{
    PAPI_option_t option = {.domain = {.eventset = set, .domain = PAPI_DOM_ALL}};

    if (PAPI_set_opt(PAPI_DOMAIN, &option) != PAPI_OK ||
        PAPI_get_opt(PAPI_DOMAIN, &option) != PAPI_OK)
        return PAPI_DOM_USER;
    return option.domain.domain & (PAPI_DOM_USER | PAPI_DOM_KERNEL);
}

/* The set gets the first event's privilege levels, since a preset takes no modifier. */
static int add_events(int set, const struct record_plan *plan)
{
    int usual = permitted_domain(set);
    int shared = plan->events[0].domain ? plan->events[0].domain : usual;
    int status = choose_domain(set, shared);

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

    /* A sampler's events take turns if they must, so the set must not refuse them. */
    if (status == PAPI_OK)
        status = PAPI_set_multiplex(set);
    if (status == PAPI_OK)
        status = aim_set(set,
                         plan->wants_all_cpus  ? ON_ALL_CPUS
                         : plan->awaits_exec   ? ON_COMMAND
                         : plan->is_one_thread ? ON_THREAD
                                               : ON_PROCESS,
                         plan->pid);
    if (status == PAPI_OK)
        status = add_events(set, plan);
    if (status == PAPI_OK)
        status = tally_sampler_open(set, options, sampler);
    if (status != PAPI_OK)
        snprintf(cause, CAUSE_SIZE, "%s", failure_cause(status));
    discard_set(&set);
    return status;
}

/* A sample with a stack takes up all the room for one, so the buffers are as large as is allowed.
 * A machine with many CPUs, and perhaps a recorder for each, keeps the usual size. */
static int try_buffers(struct record_plan *plan, struct tally_sampler_options options,
                       struct tally_sampler **sampler, char *cause)
{
    enum {
        USUAL_BYTES = 512 << 10,
        MOST_BYTES = 8 << 20,
        MOST_BYTES_IN_ALL = 64 << 20,
        LEAST_STACKS = 32,
        LEAST_STACK = 8192
    };
    const long page = sysconf(_SC_PAGESIZE), cpus = sysconf(_SC_NPROCESSORS_ONLN);
    long bytes = plan->buffer_pages ? (long)plan->buffer_pages * page : MOST_BYTES;

    if (!plan->stack_size)
        return try_plan(plan, &options, sampler, cause);
    while (!plan->buffer_pages && bytes > USUAL_BYTES && bytes > MOST_BYTES_IN_ALL / cpus)
        bytes /= 2;
    for (options.flags |= TALLY_SAMPLE_USER_STACKS;; bytes /= 2) {
        while (!plan->is_stack_size_given && plan->stack_size > LEAST_STACK &&
               (long)plan->stack_size > bytes / LEAST_STACKS)
            plan->stack_size /= 2;
        options.stack_size = plan->stack_size;
        options.buffer_pages = (unsigned)(bytes / page);
        int status = try_plan(plan, &options, sampler, cause);
        if (status != PAPI_ENOMEM || plan->buffer_pages || bytes <= USUAL_BYTES)
            return status;
    }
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
    plan_terms(plan);
    for (int i = 0; i < plan->event_count; i++)
        periods[i] = plan->events[i].period;
    int status = try_buffers(plan, options, &sampler, cause);
    if (status == PAPI_OK)
        return sampler;
    if ((status != PAPI_ENOEVNT && status != PAPI_ENOSUPP) || !replace_cycles(plan))
        warnx("cannot sample: %s", cause);
    else if (try_buffers(plan, options, &sampler, later_cause) != PAPI_OK)
        warnx("cannot sample: %s", later_cause);
    else
        warnx("falling back to the kernel's clock (%s)", cause);
    return sampler;
}
