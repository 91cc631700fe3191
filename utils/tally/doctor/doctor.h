/* The parts of tally doctor, which command.c puts together. */
#ifndef TALLY_DOCTOR_DOCTOR_H
#define TALLY_DOCTOR_DOCTOR_H

#include "utils/tally/proc.h"

#include <jansson.h>
#include <limits.h>
#include <papi.h>
#include <stdbool.h>

/* system.c */
#define UNKNOWN_SETTING LONG_MIN

long read_setting(const char *path);

/* A number in /proc/self/status; 0 if it is missing. */
unsigned long long read_own_status(const char *key, int base);

/* 0 if this user may look into the folder, or else the errno value. */
int folder_error(const char *path);

long count_online_cpus(void);

/* Counts the PMUs that each serve one type of core, and writes "name (CPUs list), ...". */
int describe_core_types(char *text, size_t size);

struct hypervisor {
    const char *name, *remedy; /* the remedy turns on its virtual PMU */
};

/* NULL if there is no sign of one. */
const struct hypervisor *find_hypervisor(void);

/* trials.c */
enum trial_reach { TRY_OWN_THREAD, TRY_KERNEL_MODE, TRY_WHOLE_CPU };

struct trial {
    int status;
    bool has_counted;              /* the event rose above 0 */
    char cause[PAPI_HUGE_STR_LEN]; /* "" if status is PAPI_OK */
};

struct trial try_counting(const char *event, enum trial_reach reach);

/* findings.c */

/* Starts the library if it can. Returns an array of {topic, status, finding, remedy}, where status
 * is "ok", "note" (nothing to do), "limit" (some uses are barred) or "problem" (most are). */
json_t *examine_machine(void);

#endif
