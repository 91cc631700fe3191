/*
 * The library interface of perfctr 2.6, over perf_event. Link with -lperfctr.
 * Unless noted, an int result is 0, or -1 with errno, and a pointer is NULL on failure.
 */
#ifndef TALLY_LIBPERFCTR_H
#define TALLY_LIBPERFCTR_H

#ifndef CONFIG_KPERFCTR
#define CONFIG_KPERFCTR
#endif

#include "perfctr_types.h"

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* The calling thread's counters. */
struct vperfctr;

struct vperfctr *vperfctr_open(void);
/* VPERFCTR_OPEN_CREAT_EXCL, VPERFCTR_OPEN_EXTRA, or 0 for the one that the thread has. */
struct vperfctr *vperfctr_open_mode(unsigned int mode);
int vperfctr_info(const struct vperfctr *self, struct perfctr_info *info);
/* The caller frees the result. */
struct perfctr_cpus_info *vperfctr_cpus_info(const struct vperfctr *self);
/* A rejected control leaves the counters stopped. */
int vperfctr_control(const struct vperfctr *self, struct vperfctr_control *control);
int vperfctr_stop(const struct vperfctr *self);
/* 1 or 0. */
int vperfctr_is_running(const struct vperfctr *self);
/* These two give all ones, with errno, on failure. */
unsigned long long vperfctr_read_tsc(const struct vperfctr *self);
unsigned long long vperfctr_read_pmc(const struct vperfctr *self, unsigned int slot);
/* Fills the slots in use, and the TSC if it is on; the rest may be left untouched. */
int vperfctr_read_ctrs(const struct vperfctr *self, struct perfctr_sum_ctrs *sum);
/* control may be NULL. */
int vperfctr_read_state(const struct vperfctr *self, struct perfctr_sum_ctrs *sum,
                        struct vperfctr_control *control);
int vperfctr_iresume(const struct vperfctr *self);
int vperfctr_unlink(const struct vperfctr *self);
/* Counting goes on, unless the perfctr is an extra one. */
void vperfctr_close(struct vperfctr *self);

/* Another thread's counters. */
struct rvperfctr;

struct rvperfctr *rvperfctr_open(int pid);
/* An extension: VPERFCTR_OPEN_CREAT_EXCL or VPERFCTR_OPEN_EXTRA. */
struct rvperfctr *rvperfctr_open_mode(int pid, unsigned int mode);
int rvperfctr_pid(const struct rvperfctr *remote);
int rvperfctr_info(const struct rvperfctr *remote, struct perfctr_info *info);
int rvperfctr_control(const struct rvperfctr *remote, struct vperfctr_control *control);
int rvperfctr_stop(const struct rvperfctr *remote);
int rvperfctr_read_ctrs(const struct rvperfctr *remote, struct perfctr_sum_ctrs *sum);
int rvperfctr_read_state(const struct rvperfctr *remote, struct perfctr_sum_ctrs *sum,
                         struct vperfctr_control *control);
int rvperfctr_iresume(const struct rvperfctr *remote);
int rvperfctr_unlink(const struct rvperfctr *remote);
void rvperfctr_close(struct rvperfctr *remote);

/* Counters for each CPU. */
struct gperfctr;

struct gperfctr *gperfctr_open(void);
void gperfctr_close(struct gperfctr *global);
int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info);
struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global);
/* These two return the number of CPUs that are set up. */
int gperfctr_control(const struct gperfctr *global, struct gperfctr_cpu_control *control);
int gperfctr_start(const struct gperfctr *global, unsigned int interval_usec);
int gperfctr_read(const struct gperfctr *global, struct gperfctr_cpu_state *state);
int gperfctr_stop(const struct gperfctr *global);

/* The calling thread's counters by a descriptor, which another process may be sent. */
int _vperfctr_open(int create);
int _vperfctr_control(int fd, const struct vperfctr_control *control);
int _vperfctr_read_control(int fd, struct vperfctr_control *control);
int _vperfctr_read_sum(int fd, struct perfctr_sum_ctrs *sum);
int _perfctr_abi_check_fd(int fd, unsigned int abi_version);

/* The machine. */
int perfctr_info(int fd, struct perfctr_info *info);
int perfctr_get_info(struct perfctr_info *info);
struct perfctr_cpus_info *perfctr_cpus_info(int fd);
unsigned int perfctr_info_nrctrs(const struct perfctr_info *info);
const char *perfctr_info_cpu_name(const struct perfctr_info *info);
const struct perfctr_event_set *perfctr_cpu_event_set(unsigned int cpu_type);

/* These write to stdout. */
void perfctr_info_print(const struct perfctr_info *info);
void perfctr_cpus_info_print(const struct perfctr_cpus_info *info);
void perfctr_cpu_control_print(const struct perfctr_cpu_control *control);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

static __inline__ int perfctr_abi_check_fd(int fd)
{
    return _perfctr_abi_check_fd(fd, PERFCTR_ABI_VERSION);
}

#ifdef __cplusplus
}
#endif

/* Overflow handlers of that time name `struct ucontext`, which glibc has since renamed. */
#if !defined(ucontext) && !defined(PERFCTR_NO_UCONTEXT_MACRO)
#define ucontext ucontext_t
#endif

#endif
