#include "support/test.h"

#include <string.h>

int stray_instructions;

__attribute__((constructor)) static void allow_for_the_backend(void)
{
    stray_instructions = is_hybrid() ? 1500 : uses_emulation() ? 400 : 250;
}

void init_library(void)
{
    CHECK_EQ(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
}

int code_of(const char *name)
{
    int code = 0;

    check_equal(CHECK_SITE(name), PAPI_event_name_to_code(name, &code), PAPI_OK);
    return code;
}

int empty_set(void)
{
    int set = PAPI_NULL;

    if (!PAPI_is_initialized())
        init_library();
    CHECK_OK(PAPI_create_eventset(&set));
    return set;
}

int new_set(const char *const names[])
{
    int set = empty_set();

    for (; *names; names++)
        check_equal(CHECK_SITE(*names), PAPI_add_named_event(set, *names), PAPI_OK);
    return set;
}

const char *instruction_spelling(int index)
{
    static const char *const spellings[INSTRUCTION_SPELLINGS] = {
        "perf::INSTRUCTIONS",
        "perf::INSTRUCTIONS:u",
        "perf::INSTRUCTIONS:u=1",
        "perf::INSTRUCTIONS:u:k=0",
        "perf::INSTRUCTIONS:u=1:k=0",
        "perf::INSTRUCTIONS:k=0:u",
        "perf::PERF_COUNT_HW_INSTRUCTIONS",
        "perf::PERF_COUNT_HW_INSTRUCTIONS:u",
        "perf::PERF_COUNT_HW_INSTRUCTIONS:u=1",
        "perf::PERF_COUNT_HW_INSTRUCTIONS:u:k=0",
        "perf::PERF_COUNT_HW_INSTRUCTIONS:u=1:k=0",
        "perf::PERF_COUNT_HW_INSTRUCTIONS:k=0:u",
    };

    CHECK(index >= 0 && index < INSTRUCTION_SPELLINGS);
    return spellings[index];
}

int instruction_set(int size)
{
    int set = empty_set();

    for (int i = 0; i < size; i++)
        CHECK_OK(PAPI_add_named_event(set, instruction_spelling(i)));
    return set;
}

void count_work(int set, void (*work)(long long), long long amount, long long *values)
{
    int started = PAPI_start(set);
    work(amount);
    int stopped = started == PAPI_OK ? PAPI_stop(set, values) : PAPI_OK;

    CHECK_OK(started);
    CHECK_OK(stopped);
}

long long least_count(int set, void (*work)(long long), long long amount)
{
    long long values[MAX_TEST_EVENTS] = {0}, least = LLONG_MAX;

    for (int trial = 0; trial < 5; trial++) {
        count_work(set, work, amount, values);
        least = values[0] < least ? values[0] : least;
    }
    return least;
}

long long count_added_by_doubling(int set, void (*work)(long long), long long amount)
{
    restart_often(set);
    long long once = least_count(set, work, amount);
    return least_count(set, work, 2 * amount) - once;
}

long long read_first(int set)
{
    long long values[MAX_TEST_EVENTS];

    CHECK_OK(PAPI_read(set, values));
    return values[0];
}

int state_of(int set)
{
    int state = 0;

    CHECK_OK(PAPI_state(set, &state));
    return state;
}

void restart_often(int set)
{
    for (int round = 0; round < 20; round++)
        count_work(set, run_loop, 1, NULL);
}

int need_component(const char *name)
{
    if (PAPI_is_initialized() == PAPI_NOT_INITED)
        init_library();
    int index = PAPI_get_component_index(name);
    if (index < 0)
        SKIP("the component was left out of this build");
    return index;
}

const char *reason_of_component(const char *name)
{
    const PAPI_component_info_t *info = PAPI_get_component_info(need_component(name));

    CHECK(info && !info->disabled == !*info->disabled_reason);
    return info->disabled_reason;
}

int count_listed(const char *component, const char *name, int *matches)
{
    int index = need_component(component), code = PAPI_NATIVE_MASK, count = 0;
    PAPI_event_info_t info;

    *matches = 0;
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_cmp_event(&code, step, index) == PAPI_OK; count++) {
        step = PAPI_ENUM_EVENTS;
        CHECK_OK(PAPI_get_event_info(code, &info));
        *matches += strcmp(info.symbol, name) == 0;
    }
    return count;
}

double real_of(long long bits)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    return real;
}

long long bits_of(double real)
{
    long long bits;

    memcpy(&bits, &real, sizeof bits);
    return bits;
}
