/* The entry points of samplers. Only opening takes the library's lock. */
#include "api/api.h"
#include "base/sized.h"
#include "core/parking.h"
#include "core/registry/components.h"
#include "core/scope.h"
#include "events/event.h"
#include "platform/user_registers.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KNOWN_FLAGS = TALLY_SAMPLE_CALL_CHAINS | TALLY_SAMPLE_TASKS | TALLY_SAMPLE_FROM_EXEC |
                  TALLY_SAMPLE_USER_STACKS,
    DEFAULT_STACK_BYTES = 8192,
    MOST_STACK_BYTES = 65528,
    DEFAULT_FREQUENCY = 1000,
    DEFAULT_BUFFER_BYTES = 512 * 1024 /* what every user may lock for each CPU */
};

struct tally_sampler {
    struct tally_sampler_options options;
    const struct tally_sampling_ops *ops;
    void *session;
    pid_t process;
    bool is_delivering;
};

static int take_options(struct tally_sampler_options *options,
                        const struct tally_sampler_options *given)
{
    if (given->size < offsetof(struct tally_sampler_options, context))
        return FAIL(PAPI_EINVAL, "set the options' size to sizeof(struct tally_sampler_options)");
    if (!sized_copy(options, sizeof *options, given))
        return FAIL(PAPI_ENOSUPP, "an option is newer than this library");
    if (options->flags & ~(unsigned)KNOWN_FLAGS)
        return FAIL(PAPI_ENOSUPP, "a flag is newer than this library");
    if (!options->format)
        return FAIL(PAPI_EINVAL, "the options name no format");
    if (options->buffer_pages & (options->buffer_pages - 1))
        return FAIL(PAPI_EINVAL, "the buffer's pages are not a power of two");
    if (options->stack_size % sizeof(uint64_t) || options->stack_size > MOST_STACK_BYTES)
        return FAIL(PAPI_EINVAL, "a stack's size must be a multiple of 8, up to 65,528");
    if (options->flags & TALLY_SAMPLE_USER_STACKS && !USER_REGISTER_MASK)
        return FAIL(PAPI_ENOSUPP, "user stacks are sampled only on x86-64 and arm64");
    if (!options->stack_size)
        options->stack_size = DEFAULT_STACK_BYTES;
    if (!options->frequency)
        options->frequency = DEFAULT_FREQUENCY;
    if (!options->buffer_pages)
        options->buffer_pages = DEFAULT_BUFFER_BYTES / (unsigned)sysconf(_SC_PAGESIZE);
    return PAPI_OK;
}

static int check_set(const struct eventset *set, const struct tally_sampler_options *options)
{
    if (!set->entry_count)
        return FAIL(PAPI_EINVAL, "the event set has no event to sample");
    if (options->flags & TALLY_SAMPLE_FROM_EXEC && !set->options.attached_tid)
        return FAIL(PAPI_EINVAL, "TALLY_SAMPLE_FROM_EXEC needs a set that is attached to a thread");
    for (int i = 0; i < set->entry_count; i++) {
        const struct definition *definition = &set->entries[i].definition;
        const struct native *native = definition->terms[0];
        if (!native->owner->sampling)
            return component_blame_displacement(
                native->component,
                FAILF(PAPI_ENOSUPP, "the component %s has no samplers", native->owner->name),
                false);
        if (native->owner != set->entries[0].definition.terms[0]->owner)
            return FAIL(PAPI_ENOSUPP, "a sampler takes the events of only one component");
        if (definition_is_derived(definition) || definition->is_estimate)
            return FAILF(PAPI_ENOSUPP,
                         "%s is worked out from other events here; sample one of them",
                         event_name(definition->code));
        if (options->periods && options->periods[i] > INT64_MAX)
            return FAIL(PAPI_EINVAL, "a period must be below 2^63");
    }
    return PAPI_OK;
}

/* Stands between the component and the user's format, to refuse calls that the format makes. */
static void deliver(void *context, const struct tally_record *const *records, int count)
{
    struct tally_sampler *sampler = context;

    sampler->is_delivering = true;
    sampler->options.format(sampler->options.context, records, count);
    sampler->is_delivering = false;
}

static int open_on(struct tally_sampler *sampler, const struct eventset *set,
                   const struct targets *targets)
{
    const struct tally_native_event *events[MAX_SET_EVENTS];
    const struct tally_target **each =
        calloc((size_t)targets->count, sizeof(struct tally_target *));
    struct tally_sampler_options options = sampler->options;

    if (!each)
        return FAIL_NO_MEMORY();
    options.format = deliver;
    options.context = sampler;
    for (int i = 0; i < set->entry_count; i++)
        events[i] = &set->entries[i].definition.terms[0]->event;
    for (int i = 0; i < targets->count; i++)
        each[i] = &targets->each[i];
    struct tally_sampling_request request = {.size = sizeof request,
                                             .event_count = set->entry_count,
                                             .target_count = targets->count,
                                             .events = events,
                                             .targets = each,
                                             .options = &options};
    int status = sampler->ops->open(&request, &sampler->session);
    free(each);
    return status;
}

static int open_session(struct tally_sampler *sampler, const struct eventset *set)
{
    struct attachment attachment = {0};

    for (;;) {
        struct eventset listed = {.options = set->options};
        int status = scope_list_targets(&listed, &listed.targets);
        if (status == PAPI_OK)
            status = open_on(sampler, set, &listed.targets);
        bool must_retry = status == PAPI_OK && scope_must_retry(&listed, &attachment);
        free(listed.targets.each);
        if (!must_retry)
            return status;
        sampler->ops->close(sampler->session, false);
    }
}

static int create(const struct eventset *set, const struct tally_sampler_options *options,
                  struct tally_sampler **created)
{
    struct tally_sampler *sampler = malloc(sizeof *sampler);

    if (!sampler)
        return FAIL_NO_MEMORY();
    *sampler = (struct tally_sampler){.options = *options,
                                      .ops = set->entries[0].definition.terms[0]->owner->sampling,
                                      .process = getpid()};
    parking_veto();
    int status = open_session(sampler, set);
    if (status == PAPI_OK && !(options->flags & TALLY_SAMPLE_FROM_EXEC) &&
        (status = sampler->ops->start(sampler->session)) != PAPI_OK)
        sampler->ops->close(sampler->session, false);
    if (status != PAPI_OK) {
        parking_lift_veto();
        free(sampler);
        return status;
    }
    *created = sampler;
    return PAPI_OK;
}

int tally_sampler_open(int set, const struct tally_sampler_options *options,
                       struct tally_sampler **sampler)
{
    struct tally_sampler_options taken;
    struct eventset *found;

    if (!sampler)
        return api_result(NULL_ARGUMENT("sampler"));
    *sampler = NULL;
    if (!options)
        return api_result(NULL_ARGUMENT("options"));
    int status = api_write_lock(set, &found);
    if (status == PAPI_OK)
        status = take_options(&taken, options);
    if (status == PAPI_OK)
        status = check_set(found, &taken);
    if (status == PAPI_OK)
        status = thread_register();
    if (status == PAPI_OK)
        status = create(found, &taken, sampler);
    return api_write_unlock(found, status);
}

static int check_idle(const struct tally_sampler *sampler)
{
    if (!sampler)
        return NULL_ARGUMENT("sampler");
    if (sampler->is_delivering)
        return FAIL(PAPI_EISRUN, "a format cannot drain or close its own sampler");
    return PAPI_OK;
}

int tally_sampler_drain(struct tally_sampler *sampler, int timeout_ms)
{
    int caller_errno = errno, result = check_idle(sampler);

    if (result == PAPI_OK && sampler->process != getpid())
        result = FAIL(PAPI_EINVAL, "the sampler belongs to the parent process");
    if (result == PAPI_OK)
        result = sampler->ops->drain(sampler->session, timeout_ms);
    errno = caller_errno;
    return api_result(result);
}

int tally_sampler_close(struct tally_sampler *sampler)
{
    int caller_errno = errno, status = check_idle(sampler);

    if (status != PAPI_OK)
        return api_result(status);
    /* A forked child shares the events with its parent, and begins with no vetoes. */
    bool in_forked_child = sampler->process != getpid();
    if (!in_forked_child)
        status = sampler->ops->stop(sampler->session);
    sampler->ops->close(sampler->session, in_forked_child);
    if (!in_forked_child)
        parking_lift_veto();
    free(sampler);
    errno = caller_errno;
    return api_result(status);
}
