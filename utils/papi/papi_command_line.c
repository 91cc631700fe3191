/* Counts the named events over a built-in workload, to show whether they work. */
#include "utils/common/heap.h"
#include "utils/common/layout.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tally.h>
#include <unistd.h>

static struct {
    bool as_unsigned, as_hex;
} asked;

static const struct utility_option options[] = {
    {'u', "unsigned", "print values as unsigned integers", .flag = &asked.as_unsigned},
    {'x', "hex", "print values in hexadecimal", .flag = &asked.as_hex},
    {0},
};

static const struct utility utility = {
    .purpose = "Counts preset or native events over a built-in workload, which touches 1000 fresh\n"
               "pages and does a million floating-point multiplications and additions.",
    .operands = "EVENT...",
    .options = options};

enum { WORKLOAD_PAGES = 1000, WORKLOAD_STEPS = 1000000 };

static void run_workload(volatile char *memory, size_t page_size)
{
    volatile double result = 1;

    for (size_t page = 0; page < WORKLOAD_PAGES; page++)
        memory[page * page_size] = 1;
    for (int step = 0; step < WORKLOAD_STEPS; step++)
        result = result * 0.75 + 1;
}

static void count_workload(int set)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE), size = WORKLOAD_PAGES * page_size;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "cannot map the workload's memory");
    madvise(memory, size, MADV_NOHUGEPAGE); /* so that each page faults */
    require(PAPI_start(set), "cannot start counting");
    run_workload(memory, page_size);
    int status = PAPI_stop(set, NULL);
    if (status != PAPI_ECLOST) /* the qualities tell which event got no counter */
        require(status, "cannot stop counting");
    munmap(memory, size);
}

static void print_number(long long value, int data_type)
{
    if (asked.as_hex) {
        printf("%#llX", (unsigned long long)value);
    } else if (asked.as_unsigned || data_type == PAPI_DATATYPE_UINT64) {
        printf("%llu", (unsigned long long)value);
    } else if (data_type == PAPI_DATATYPE_FP64) {
        double real;
        memcpy(&real, &value, sizeof real);
        printf("%f", real);
    } else {
        printf("%lld", value);
    }
}

static void print_value(const char *name, long long value, enum tally_quality quality,
                        double coverage)
{
    PAPI_event_info_t info;
    int code;

    require(PAPI_event_name_to_code(name, &code), name);
    require(PAPI_get_event_info(code, &info), name);
    if (quality == TALLY_NOT_COUNTED) {
        print_remark("(%s was not counted: it got no counter, or has no source just now)", name);
        return;
    }
    printf("%s : \t", name);
    print_number(value, info.data_type);
    /* PAPI knows no units for the kernel's events, and scripts take the line's last word. */
    const char *component = PAPI_get_component_info(info.component_index)->name;
    printf(" %s\n",
           info.component_index && strcmp(component, "perf_event_uncore") != 0 ? info.units : "");
    if (quality == TALLY_SCALED)
        print_remark("(scaled: counted %.1f%% of the time)", 100 * coverage);
    else if (quality == TALLY_ESTIMATED)
        print_remark("(estimated)");
}

static void print_values(int set, char **names, size_t count)
{
    long long *values = allocate(count, sizeof *values);
    enum tally_quality *qualities = allocate(count, sizeof *qualities);
    double *coverage = allocate(count, sizeof *coverage);

    require(tally_read(set, values, qualities, coverage), "cannot read the counts");
    for (size_t i = 0; i < count; i++)
        print_value(names[i], values[i], qualities[i], coverage[i]);
    free(values);
    free(qualities);
    free(coverage);
}

/* Moves the names that were added to the front, and returns how many they are. */
static size_t add_events(int set, char **names)
{
    size_t added = 0;

    for (char **name = names; *name; name++) {
        int status = PAPI_add_named_event(set, *name);
        if (status == PAPI_OK) {
            printf("Successfully added: %s\n", *name);
            names[added++] = *name;
        } else {
            printf("Failed adding: %s\nbecause: %s\n", *name, PAPI_strerror(status));
            print_remark("(%s)", failure_cause(status));
        }
    }
    return added;
}

int main(int argc, char **argv)
{
    char **names = argv + parse_options(&utility, argc, argv);

    if (!*names)
        usage_error("name at least one event; papi_avail and papi_native_avail list them");
    start_library();
    int set = create_set();
    size_t count = add_events(set, names);
    putchar('\n');
    if (count > 0) {
        count_workload(set);
        print_values(set, names, count);
    } else {
        puts("No event could be added, so nothing was counted.");
    }
    return finish_program();
}
