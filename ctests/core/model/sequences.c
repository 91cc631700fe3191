/*
 * Random calls, each made on the library and on the model. MODEL_SEED gives the first seed, and
 * MODEL_SEEDS how many are tried.
 */
#include "base/thread_id.h"
#include "core/model/model.h"
#include "support/sampling.h"
#include "support/test.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { JOURNAL_LINES = 500, UNTOUCHED = -12345 };

/* Shared with the parent process, which can then print it after a crash too. */
static struct journal {
    long seed, values_checked, values_exact;
    int length;
    char calls[JOURNAL_LINES][80];
} * journal;

static unsigned short random_state[3];
static int handles[MAX_MODEL_SETS]; /* they stay when their sets go */
static int last_handle = PAPI_NULL;
static struct call_time call_time;

static int pick(int count)
{
    return (int)(nrand48(random_state) % count);
}

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(journal->calls[journal->length++], sizeof *journal->calls, format, arguments);
    va_end(arguments);
}

static int end_call(int result)
{
    call_time.after = sources_now();
    return result;
}

static bool agree(const struct check_site *site, int result, int expected)
{
    if (expected < 0)
        check_error(site, result, expected);
    else
        check_equal(site, result, expected);
    return result >= 0;
}

static int last_result;

/* The call comes first, since the model needs its time. Gives whether it succeeded. */
#define AGREE(call, expected)                                                                      \
    (call_time.before = sources_now(), last_result = end_call(call),                               \
     agree(CHECK_SITE(#call), last_result, expected))

static int component_of(const struct known_event *event)
{
    return event->component ? PAPI_get_component_index(event->component) : 0;
}

static int or_no_init(int expected)
{
    return model.is_initialized ? expected : PAPI_ENOINIT;
}

/* Beyond this many, the emulated PMU would take turns, and nothing would be exact. */
static bool has_counters_for(const struct model_set *starting)
{
    int needed = 0;

    for (const struct model_set *set = model.sets; set < model.sets + MAX_MODEL_SETS; set++)
        for (int i = 0; set->exists && (set->is_running || set == starting) && i < set->size; i++)
            needed += set->entries[i].event->source == INSTRUCTIONS;
    return needed <= 3;
}

static void check_value(struct model_set *set, int position, long long value)
{
    struct bounds bounds = model_value(set, position, &call_time);

    check_range(CHECK_SITE(set->entries[position].event->name), value, bounds.low, bounds.high);
    journal->values_checked++;
    journal->values_exact += bounds.low == bounds.high;
    if (!set->is_running)
        set->entries[position].total = (struct bounds){value, value};
}

static long long *fresh_values(void)
{
    static long long values[MAX_KNOWN_EVENTS + 1];

    for (int i = 0; i < LENGTH(values); i++)
        values[i] = UNTOUCHED;
    return values;
}

static void check_values(struct model_set *set, const long long *values)
{
    for (int i = 0; i < set->size; i++)
        check_value(set, i, values[i]);
    CHECK_EQ(values[set->size], UNTOUCHED);
}

static void create(int handle, struct model_set *set)
{
    struct model_set *place = model.sets;

    (void)set;
    while (place < model.sets + MAX_MODEL_SETS && place->exists)
        place++;
    if (place == model.sets + MAX_MODEL_SETS)
        return;
    handle = PAPI_NULL;
    if (!AGREE(PAPI_create_eventset(&handle), or_no_init(PAPI_OK)))
        return;
    note("  it is %d", handle);
    CHECK(handle > last_handle);
    last_handle = handle;
    *place = (struct model_set){.exists = true, .handle = handle, .component = NO_COMPONENT};
    handles[place - model.sets] = handle;
}

static void destroy(int handle, struct model_set *set)
{
    int before = handle;
    bool is_gone = AGREE(PAPI_destroy_eventset(&handle), model_destroy(set));

    CHECK_EQ(handle, is_gone ? PAPI_NULL : before);
}

static void cleanup(int handle, struct model_set *set)
{
    if (AGREE(PAPI_cleanup_eventset(handle), model_cleanup(set)) && pick(2))
        destroy(handle, set);
}

static void assign(int handle, struct model_set *set)
{
    int component = set ? component_of(&known_events[pick(known_event_count)]) : 0;

    note("  to %d", component);
    AGREE(PAPI_assign_eventset_component(handle, component), model_bind(set, component));
}

static void add(int handle, struct model_set *set)
{
    const struct known_event *event = &known_events[pick(known_event_count)];

    note("  %s", event->name);
    if (!model.is_initialized || pick(2))
        AGREE(PAPI_add_named_event(handle, event->name),
              or_no_init(model_add(set, event, set ? component_of(event) : 0)));
    else
        AGREE(PAPI_add_event(handle, code_of(event->name)),
              model_add(set, event, component_of(event)));
}

/* These stop at the first failure, and then give how many were done. */
static void add_or_remove_two(int handle, struct model_set *set)
{
    bool adds = pick(3);
    int codes[2], expected = PAPI_OK;
    const struct known_event *events[2];

    if (!model.is_initialized)
        return;
    for (int i = 0; i < 2; i++) {
        events[i] = &known_events[pick(known_event_count)];
        codes[i] = code_of(events[i]->name);
        if (expected == PAPI_OK) {
            expected = adds ? model_add(set, events[i], component_of(events[i]))
                            : model_remove(set, events[i]);
            expected = expected && i ? i : expected;
        }
    }
    note("  %s %s, %s", adds ? "add" : "remove", events[0]->name, events[1]->name);
    AGREE((adds ? PAPI_add_events : PAPI_remove_events)(handle, codes, 2), expected);
}

static void add_nonsense(int handle, struct model_set *set)
{
    AGREE(PAPI_add_event(handle, PAPI_NATIVE_MASK | 99999),
          model_may_change(set) ? model_may_change(set) : PAPI_ENOEVNT);
}

/* It fails only when the set has been bound and changed, which must all be undone. */
static void add_uncountable(int handle, struct model_set *set)
{
    struct model_set trial = set ? *set : (struct model_set){0};
    int refusal = model_add(set ? &trial : NULL, &(struct known_event){0}, 0);

    /* With two reasons to refuse, the library may give either. */
    if (uncountable_preset && refusal != model_unsupported())
        AGREE(PAPI_add_event(handle, uncountable_preset), refusal ? refusal : PAPI_ENOEVNT);
}

static void take_out(int handle, struct model_set *set)
{
    const struct known_event *event = &known_events[pick(known_event_count)];

    note("  %s", event->name);
    AGREE(PAPI_remove_named_event(handle, event->name), or_no_init(model_remove(set, event)));
}

static void multiplex(int handle, struct model_set *set)
{
    PAPI_option_t option = {.multiplex = {.eventset = handle, .flags = PAPI_MULTIPLEX_FORCE_SW}};

    if (pick(2)) {
        AGREE(PAPI_set_multiplex(handle), model_multiplex(set));
        return;
    }
    note("  by rotation");
    AGREE(PAPI_set_opt(PAPI_MULTIPLEX, &option), or_no_init(model_multiplex(set)));
}

static void attach(int handle, struct model_set *set)
{
    AGREE(PAPI_attach(handle, current_tid()), model_attach(set, true));
}

static void detach(int handle, struct model_set *set)
{
    AGREE(PAPI_detach(handle), model_attach(set, false));
}

static void inherit(int handle, struct model_set *set)
{
    PAPI_option_t option = {.inherit = {handle, pick(2) ? PAPI_INHERIT_ALL : PAPI_INHERIT_NONE}};

    note("  %d", option.inherit.inherit);
    AGREE(PAPI_set_opt(PAPI_INHERIT, &option),
          or_no_init(model_inherit(set, option.inherit.inherit == PAPI_INHERIT_ALL)));
}

static void domain(int handle, struct model_set *set)
{
    PAPI_option_t option = {.domain = {.eventset = handle, .domain = pick(2) ? PAPI_DOM_USER : 0}};
    int expected = option.domain.domain ? PAPI_OK : PAPI_EINVAL;

    note("  %d", option.domain.domain);
    AGREE(PAPI_set_opt(PAPI_DOMAIN, &option),
          or_no_init(model_may_change(set) ? model_may_change(set) : expected));
}

static void start(int handle, struct model_set *set)
{
    if (has_counters_for(set))
        AGREE(PAPI_start(handle), model_start(set, &call_time));
    else
        note("  is left out");
}

static void stop(int handle, struct model_set *set)
{
    long long *values = pick(4) ? fresh_values() : NULL;

    if (AGREE(PAPI_stop(handle, values), model_stop(set, &call_time)) && values)
        check_values(set, values);
}

/* The short cuts begin with a set's third start. */
static void restart(int handle, struct model_set *set)
{
    for (int i = 0; i < 3 && has_counters_for(set); i++) {
        stop(handle, set);
        start(handle, set);
    }
}

static void read_values(int handle, struct model_set *set)
{
    long long *values = fresh_values();

    if (AGREE(PAPI_read(handle, values), model_may_read(set)))
        check_values(set, values);
}

static void read_qualities(int handle, struct model_set *set)
{
    enum tally_quality qualities[MAX_KNOWN_EVENTS];
    long long *values = fresh_values();

    if (!AGREE(tally_read(handle, values, qualities, NULL), model_may_read(set)))
        return;
    check_values(set, values);
    for (int i = 0; i < set->size; i++)
        CHECK_EQ(qualities[i], TALLY_EXACT);
}

static void accumulate(int handle, struct model_set *set)
{
    long long *values = fresh_values();

    if (!AGREE(PAPI_accum(handle, values), model_may_read(set)))
        return;
    for (int i = 0; i < set->size; i++)
        values[i] -= set->entries[i].event->source == LEVEL ? 0 : UNTOUCHED;
    check_values(set, values);
    model_reset(set, &call_time);
}

static void reset(int handle, struct model_set *set)
{
    AGREE(PAPI_reset(handle), model_reset(set, &call_time));
}

static void write_values(int handle, struct model_set *set)
{
    long long values[MAX_KNOWN_EVENTS], base = pick(2) ? 1LL << 40 : -50;

    note("  from %lld", base);
    for (int i = 0; i < LENGTH(values); i++)
        values[i] = base + 1000LL * i;
    AGREE(PAPI_write(handle, values), model_write(set, &call_time, values));
}

static void describe(int handle, struct model_set *set)
{
    int state, codes[MAX_KNOWN_EVENTS], count = LENGTH(codes);

    AGREE(PAPI_num_events(handle), set ? set->size : PAPI_ENOEVST);
    AGREE(PAPI_get_eventset_component(handle),
          set && !model_may_read(set) ? set->component : model_may_read(set));
    AGREE(PAPI_state(handle, &state), set ? PAPI_OK : PAPI_ENOEVST);
    AGREE(PAPI_list_events(handle, codes, &count), set ? PAPI_OK : PAPI_ENOEVST);
    CHECK_EQ(PAPI_get_multiplex(handle), set && set->multiplexes);
    if (!set)
        return;
    CHECK_EQ(state, model_state(set));
    CHECK_EQ(count, set->size);
    for (int i = 0; i < count; i++)
        CHECK_EQ(codes[i], code_of(set->entries[i].event->name));
}

static void work(int handle, struct model_set *set)
{
    int amount = 1 + pick(20);

    (void)handle, (void)set;
    note("  %d", amount);
    sources_work(amount);
}

/* What follows may rightly take events from a running set, but never from a later run. */
static bool nothing_runs(void)
{
    for (const struct model_set *set = model.sets; set < model.sets + MAX_MODEL_SETS; set++)
        if (set->exists && set->is_running) {
            note("  is left out");
            return false;
        }
    return may_open_events();
}

static void switch_off(int handle, struct model_set *set)
{
    (void)handle, (void)set;
    if (nothing_runs())
        sources_switch_events_off();
}

static void borrow_counters(int handle, struct model_set *set)
{
    (void)handle, (void)set;
    if (nothing_runs() && uses_pmu() && getenv("PMU_VM") && !is_hybrid())
        free_counters(PERF_COUNT_HW_INSTRUCTIONS);
}

static void query(int handle, struct model_set *set)
{
    (void)handle, (void)set;
    if (!model.is_initialized)
        return;
    CHECK_OK(PAPI_query_named_event(FAULTS));
    CHECK_OK(PAPI_query_event(PAPI_TOT_CYC));
    CHECK_AT_LEAST(PAPI_num_cmp_hwctrs(0), 1);
}

/* Most sets cannot be sampled. Those that can must count on as before, and so must the others. */
static void sample(int handle, struct model_set *set)
{
    struct tally_sampler_options options = {
        .size = sizeof options, .format = ignore_records, .buffer_pages = 1};
    struct tally_sampler *sampler;

    (void)set;
    if (nothing_runs() && tally_sampler_open(handle, &options, &sampler) == PAPI_OK)
        CHECK_OK(tally_sampler_close(sampler));
}

static void expect_no_signal(int number)
{
    CHECK_EQ(number, 0);
}

static void use_signal(int handle, struct model_set *set)
{
    int number = (int[]){SIGURG, SIGWINCH, SIGPROF}[pick(3)];

    (void)handle, (void)set;
    note("  %d", number);
    signal(number, pick(2) ? expect_no_signal : SIG_DFL);
}

static void init(int handle, struct model_set *set)
{
    (void)handle, (void)set;
    init_library();
    model.is_initialized = true;
}

static void shut_down(int handle, struct model_set *set)
{
    (void)handle, (void)set;
    PAPI_shutdown();
    model = (struct model){.backend_inherits = model.backend_inherits};
}

#define CALL(name, weight)                                                                         \
    {                                                                                              \
#name, name, weight                                                                        \
    }
static const struct call {
    const char *name;
    void (*make)(int handle, struct model_set *set);
    int weight;
} calls[] = {CALL(init, 20),
             CALL(shut_down, 1),
             CALL(create, 20),
             CALL(destroy, 3),
             CALL(cleanup, 4),
             CALL(assign, 3),
             CALL(add, 45),
             CALL(add_nonsense, 2),
             CALL(add_or_remove_two, 10),
             CALL(take_out, 15),
             CALL(multiplex, 4),
             CALL(attach, 3),
             CALL(detach, 4),
             CALL(inherit, 4),
             CALL(domain, 3),
             CALL(start, 35),
             CALL(stop, 30),
             CALL(restart, 8),
             CALL(read_values, 40),
             CALL(accumulate, 15),
             CALL(read_qualities, 10),
             CALL(reset, 10),
             CALL(write_values, 10),
             CALL(describe, 10),
             CALL(work, 60),
             CALL(add_uncountable, 4),
             CALL(switch_off, 15),
             CALL(borrow_counters, 10),
             CALL(query, 5),
             CALL(sample, 5),
             CALL(use_signal, 3)};

static const struct call *pick_call(void)
{
    const struct call *call = calls;
    int total = 0;

    for (int i = 0; i < LENGTH(calls); i++)
        total += calls[i].weight;
    for (int rest = pick(total); rest >= call->weight; call++)
        rest -= call->weight;
    return call;
}

static void run_sequence(long seed)
{
    static const int never_given[] = {PAPI_NULL, -7, 1 << 18, INT_MAX};
    int descriptors = count_event_descriptors();

    random_state[0] = 0x330e, random_state[1] = seed, random_state[2] = seed >> 16;
    journal->seed = seed;
    journal->length = 0;
    for (int i = 0; i < MAX_MODEL_SETS; i++)
        handles[i] = last_handle - i;
    /* Few sets make long lives, and many make them meet. */
    int handles_in_use = 1 + pick(MAX_MODEL_SETS);
    while (journal->length < JOURNAL_LINES - 10) {
        const struct call *call = pick_call();
        int handle = pick(30) ? handles[pick(handles_in_use)] : never_given[pick(4)];
        note("%s %d", call->name, handle);
        call->make(handle, model_find(handle));
        CHECK_EQ(PAPI_is_initialized() != PAPI_NOT_INITED, model.is_initialized);
    }
    shut_down(PAPI_NULL, NULL);
    CHECK_EQ(count_event_descriptors(), descriptors);
}

static long setting(const char *name, long fallback)
{
    const char *text = getenv(name);

    return text ? strtol(text, NULL, 10) : fallback;
}

static _Noreturn void run_sequences(void)
{
    long first = setting("MODEL_SEED", 1),
         count = setting("MODEL_SEEDS", getenv("PMU_VM") ? 4 : 150);

    /* The kernel takes milliseconds over the first event of a kind, and over the last. */
    open_kernel_event(kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS), -1);
    open_kernel_event(kernel_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN), -1);
    sources_prepare();
    model.backend_inherits = uses_perf_event() && !uses_emulation();
    for (long seed = first; seed < first + count; seed++)
        run_sequence(seed);
    _exit(EXIT_SUCCESS);
}

TEST(random_calls_agree_with_the_model)
{
    int status;

    journal =
        mmap(NULL, sizeof *journal, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(journal != MAP_FAILED);
    pid_t child = fork();
    if (child == 0)
        run_sequences();
    CHECK_EQ(waitpid(child, &status, 0), child);
    for (int i = 0; status && i < journal->length; i++)
        fprintf(stderr, "%s\n", journal->calls[i]);
    if (status)
        fprintf(stderr, "MODEL_SEED=%ld MODEL_SEEDS=1 repeats these calls\n", journal->seed);
    CHECK_EQ(status, 0);
    CHECK(journal->values_checked > 0);
    if (getenv("MODEL_SEEDS"))
        printf("%ld values were checked, %ld of them to the unit\n", journal->values_checked,
               journal->values_exact);
    fflush(stdout);
}
