/* Steps that most tests take with the library. Each checks its own calls. */
#ifndef TALLY_CTESTS_HARNESS_SUPPORT_LIBRARY_H
#define TALLY_CTESTS_HARNESS_SUPPORT_LIBRARY_H

#define EVENTS(...) ((const char *const[]){__VA_ARGS__, 0})

/* Every backend counts these. */
#define FAULTS "perf::PAGE-FAULTS"
#define MINOR_FAULTS "perf::MINOR-FAULTS"
#define MAJOR_FAULTS "perf::MAJOR-FAULTS"
#define CPU_TIME "perf::TASK-CLOCK"
#define SWITCHES "perf::CONTEXT-SWITCHES"

enum { MAX_TEST_EVENTS = 64, INSTRUCTION_SPELLINGS = 12 };

/*
 * Faults that code and stack may add on first use. Workloads are much larger. A sanitizer's runtime
 * adds its own, for each new thread above all, and so does qemu-user as it translates.
 */
#if defined(__SANITIZE_THREAD__)
enum { STRAY_FAULTS = 2000 };
#elif defined(__SANITIZE_ADDRESS__)
enum { STRAY_FAULTS = 300 };
#elif defined(UNDER_QEMU_USER)
enum { STRAY_FAULTS = 500 };
#else
enum { STRAY_FAULTS = 60 };
#endif

/*
 * Instructions that the library and the calls around a workload may add: more through an emulation,
 * and more again for the several groups of a hybrid CPU.
 */
extern int stray_instructions;
#define STRAY_INSTRUCTIONS stray_instructions

#define CHECK_FAULTS(value, pages) CHECK_RANGE(value, pages, (pages) + STRAY_FAULTS)

void init_library(void);
int code_of(const char *name);

/* These initialise the library if need be. */
int empty_set(void);
int new_set(const char *const names[]);
/* A set of distinct events that all count instructions in user mode. */
int instruction_set(int size);
const char *instruction_spelling(int index);

/* Starts the set, does the work and stops it. */
void count_work(int set, void (*work)(long long), long long amount, long long *values);
/* The first event's least count in a few measurements, which leaves out first-use effects. */
long long least_count(int set, void (*work)(long long), long long amount);

/*
 * The count of the work alone, since the library's own instructions cancel out. They differ between
 * a set's first runs and those after it is parked, so only the latter are compared.
 */
long long count_added_by_doubling(int set, void (*work)(long long), long long amount);
/* The first event's value by PAPI_read. */
long long read_first(int set);
int state_of(int set);

/* These skip the test if the component was not built. The first returns its index. */
int need_component(const char *name);
/* Empty if it is on. */
const char *reason_of_component(const char *name);
/* How many events it lists, and whether that one is among them. */
int count_listed(const char *component, const char *name, int *matches);

/* A double and the value that stands for it. */
double real_of(long long bits);
long long bits_of(double real);

/* Restarts the set until the library would leave it counting after a stop. */
void restart_often(int set);

#endif
