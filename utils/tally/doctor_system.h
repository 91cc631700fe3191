/* What /proc and /sys say, under TALLY_FS_ROOT if that is set. */
#ifndef TALLY_COMMAND_DOCTOR_SYSTEM_H
#define TALLY_COMMAND_DOCTOR_SYSTEM_H

#include <limits.h>
#include <stddef.h>

#define UNKNOWN_SETTING LONG_MIN
#define PMU_FOLDER "/sys/bus/event_source/devices"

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

#endif
