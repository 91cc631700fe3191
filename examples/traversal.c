/*
 * Three passes over one matrix do the same work at very different costs. The first pays for
 * fresh pages, and the last for walking against the order of memory.
 *
 *     cc -O2 -D_GNU_SOURCE traversal.c -lpapi
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <tally.h>

enum { SIDE = 2048, MAX_EVENTS = 6 };
enum { FIRST_TOUCH, BY_ROWS, BY_COLUMNS, PASSES };

/* Every machine has the first, so the passes can always be compared by it. */
static const char *const wanted[MAX_EVENTS] = {"perf::TASK-CLOCK", "perf::PAGE-FAULTS",
                                               "PAPI_TOT_CYC",     "PAPI_TOT_INS",
                                               "PAPI_L1_DCM",      "PAPI_TLB_DM"};

struct reading {
    long long values[MAX_EVENTS];
    enum tally_quality qualities[MAX_EVENTS];
};

static void check(int status)
{
    if (status < 0) {
        PAPI_perror("traversal");
        exit(EXIT_FAILURE);
    }
}

/* volatile keeps the compiler from putting the loops in the better order. */
static void fill(volatile double *matrix, bool by_columns)
{
    size_t outer_step = by_columns ? 1 : SIDE, inner_step = by_columns ? SIDE : 1;

    for (size_t outer = 0; outer < SIDE; outer++)
        for (size_t inner = 0; inner < SIDE; inner++)
            matrix[outer * outer_step + inner * inner_step] = 1;
}

static void measure_passes(int set, struct reading *readings)
{
    size_t size = sizeof(double) * SIDE * SIDE;
    double *matrix = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (matrix == MAP_FAILED) {
        perror("traversal");
        exit(EXIT_FAILURE);
    }
    madvise(matrix, size, MADV_NOHUGEPAGE); /* so that each page faults */
    check(PAPI_start(set));
    for (int pass = 0; pass < PASSES; pass++) {
        check(PAPI_reset(set));
        fill(matrix, pass == BY_COLUMNS);
        check(tally_read(set, readings[pass].values, readings[pass].qualities, NULL));
    }
    check(PAPI_stop(set, NULL));
    munmap(matrix, size);
}

static void print_event(const char *name, int event, const struct reading *readings)
{
    static const char *const quality_names[] = {"exact", "scaled", "estimated", "not counted"};
    enum tally_quality worst = TALLY_EXACT;

    printf("%-18s", name);
    for (int pass = 0; pass < PASSES; pass++) {
        printf("%14lld", readings[pass].values[event]);
        if (readings[pass].qualities[event] > worst)
            worst = readings[pass].qualities[event];
    }
    printf("  %s\n", quality_names[worst]);
}

int main(void)
{
    const char *names[MAX_EVENTS];
    struct reading readings[PASSES] = {0};
    int set = PAPI_NULL, count = 0;

    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_create_eventset(&set));
    for (int i = 0; i < MAX_EVENTS; i++) {
        int status = PAPI_add_named_event(set, wanted[i]);
        if (status == PAPI_OK)
            names[count++] = wanted[i];
        else if (i == 0)
            check(status);
        else
            printf("Left out: %s\n", tally_last_error());
    }
    measure_passes(set, readings);

    printf("\nFilling a %d x %d matrix of doubles, three times:\n\n", SIDE, SIDE);
    printf("%-18s%14s%14s%14s  %s\n", "", "first touch", "by rows", "by columns", "quality");
    for (int event = 0; event < count; event++)
        print_event(names[event], event, readings);
    double by_rows = (double)readings[BY_ROWS].values[0];
    printf(
        "\nAgainst rows, the first touch takes %.1f times the CPU time and columns %.1f times.\n",
        (double)readings[FIRST_TOUCH].values[0] / by_rows,
        (double)readings[BY_COLUMNS].values[0] / by_rows);
    PAPI_shutdown();
    return EXIT_SUCCESS;
}
