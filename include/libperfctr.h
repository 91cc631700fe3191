/*
 * The library interface of perfctr 2.6, over perf_event.
 *
 * By default a call returns 0, or -1 with errno. A null pointer gives EFAULT, and a kernel without
 * perf_event ENOENT. Only calls that say so are safe in signal handlers.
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

/*
 * The calling thread's counters. A virtual perfctr counts one thread. Any thread may read it, but
 * no other may unlink it or change its events while the counted thread reads it.
 */

struct vperfctr;

/**
 * Creates the calling thread's perfctr, with nothing counting yet. Returns its handle, or NULL with
 * errno. EEXIST: the thread has one. EBUSY: global counters are running. EPERM: the kernel forbids
 * it.
 */
struct vperfctr *vperfctr_open(void);
/**
 * Creates or finds a perfctr of the calling thread. Returns its handle, or NULL with errno. EINVAL:
 * mode is unknown, or is 0 and the thread has none. Fails as vperfctr_open does. mode is one of:
 * - VPERFCTR_OPEN_CREAT_EXCL: Creates the thread's ordinary perfctr.
 * - VPERFCTR_OPEN_EXTRA: An extension. Creates one of any number of further ones.
 * - 0: Finds the ordinary one.
 */
struct vperfctr *vperfctr_open_mode(unsigned int mode);
/** Describes the CPU and the interface in *info, as perfctr_get_info does. */
int vperfctr_info(const struct vperfctr *self, struct perfctr_info *info);
/** Lists the CPUs that are online. Returns a record that the caller frees, or NULL with errno. */
struct perfctr_cpus_info *vperfctr_cpus_info(const struct vperfctr *self);
/**
 * Sets what a perfctr counts, and starts it. The sums begin at 0, except those in
 * control->preserve. A rejected control leaves the counters stopped. Safe in signal handlers if
 * control equals the last enabled one but for preserve. EINVAL: control is malformed, or this
 * machine cannot count an event. ENOSPC: the events do not fit the PMU together. EPERM: the kernel
 * forbids it. ESRCH: the thread has ended, or the perfctr was unlinked.
 */
int vperfctr_control(const struct vperfctr *self, struct vperfctr_control *control);
/**
 * Stops a perfctr. Its sums stay readable. Safe in signal handlers. ESRCH: the perfctr was
 * unlinked. EBUSY: it has stopped, but an overflow went unannounced, since the program took or
 * blocked the library's signal. EBADF: the program has closed the events' descriptors.
 */
int vperfctr_stop(const struct vperfctr *self);
/** Tells whether a perfctr is counting. Returns 1 or 0. Safe in signal handlers. */
int vperfctr_is_running(const struct vperfctr *self);
/**
 * Reads the thread's CPU time, in cycles at the nominal frequency. The control must have tsc_on.
 * Safe in signal handlers. Returns the sum, or all ones with errno.
 */
unsigned long long vperfctr_read_tsc(const struct vperfctr *self);
/**
 * Reads the counter in one slot of the control. Safe in signal handlers. Returns its sum, or all
 * ones with errno. EINVAL: slot is too large. Fails as vperfctr_read_ctrs does.
 */
unsigned long long vperfctr_read_pmc(const struct vperfctr *self, unsigned int slot);
/**
 * Reads all counters of a perfctr. It fills the slots in use, and the TSC if that is on; the rest
 * of *sum may be left untouched. Safe in signal handlers. EBUSY: a counter was without the PMU for
 * a while, or stood still at an unannounced overflow, which lasts until a control zeroes its sum.
 */
int vperfctr_read_ctrs(const struct vperfctr *self, struct perfctr_sum_ctrs *sum);
/**
 * Reads the sums and the control of a perfctr. control may be NULL. Safe in signal handlers. Fails
 * as vperfctr_read_ctrs does.
 */
int vperfctr_read_state(const struct vperfctr *self, struct perfctr_sum_ctrs *sum,
                        struct vperfctr_control *control);
/**
 * Resumes counting after an overflow signal. Safe in signal handlers. EPERM: there was no overflow.
 * ESRCH: the thread has ended, or the perfctr was unlinked.
 */
int vperfctr_iresume(const struct vperfctr *self);
/** Stops a perfctr for good, and parts it from its thread, which may then create another. */
int vperfctr_unlink(const struct vperfctr *self);
/** Frees a handle. Counting goes on, unless the perfctr is an extra one. */
void vperfctr_close(struct vperfctr *self);

/*
 * Another thread's counters. A remote perfctr counts a thread of any process. Unless it is an extra
 * one, that thread must be stopped by ptrace for a control, stop or iresume, or they give ESRCH.
 */

struct rvperfctr;

/**
 * Creates a perfctr for the thread whose kernel id is pid. Returns its handle, or NULL with errno.
 * ESRCH: there is no such thread. Fails as vperfctr_open does.
 */
struct rvperfctr *rvperfctr_open(int pid);
/**
 * Creates an ordinary or an extra perfctr for another thread. It is an extension. mode is
 * VPERFCTR_OPEN_CREAT_EXCL or VPERFCTR_OPEN_EXTRA. Returns its handle, or NULL with errno. Fails as
 * rvperfctr_open does.
 */
struct rvperfctr *rvperfctr_open_mode(int pid, unsigned int mode);
/** Returns the id of the thread that a remote perfctr counts, or -1 with errno. */
int rvperfctr_pid(const struct rvperfctr *remote);
/** Describes the CPU and the interface in *info, as perfctr_get_info does. */
int rvperfctr_info(const struct rvperfctr *remote, struct perfctr_info *info);
/** Sets what a remote perfctr counts, and starts it. Fails as vperfctr_control does. */
int rvperfctr_control(const struct rvperfctr *remote, struct vperfctr_control *control);
/** Stops a remote perfctr. Its sums stay readable. */
int rvperfctr_stop(const struct rvperfctr *remote);
/** Reads all counters of a remote perfctr. Fails as vperfctr_read_ctrs does. */
int rvperfctr_read_ctrs(const struct rvperfctr *remote, struct perfctr_sum_ctrs *sum);
/** Reads a remote perfctr's sums, and its control unless NULL. Fails as vperfctr_read_ctrs does. */
int rvperfctr_read_state(const struct rvperfctr *remote, struct perfctr_sum_ctrs *sum,
                         struct vperfctr_control *control);
/** Resumes a remote perfctr after an overflow. Fails as vperfctr_iresume does. */
int rvperfctr_iresume(const struct rvperfctr *remote);
/** Stops a remote perfctr for good, and parts it from its thread. */
int rvperfctr_unlink(const struct rvperfctr *remote);
/** Frees the handle of a remote perfctr, and ends its counting. */
void rvperfctr_close(struct rvperfctr *remote);

/*
 * Counters for each CPU. Global counters count all that runs on a CPU, and their state is shared by
 * the whole process. They need kernel.perf_event_paranoid 0, or CAP_PERFMON.
 */

struct gperfctr;

/** Returns the handle of the global counters, or NULL with errno. EPERM: the kernel forbids it. */
struct gperfctr *gperfctr_open(void);
/** Gives up the handle of the global counters. Counting goes on until gperfctr_stop. */
void gperfctr_close(struct gperfctr *global);
/** Describes the CPU and the interface in *info, as perfctr_get_info does. */
int gperfctr_info(const struct gperfctr *global, struct perfctr_info *info);
/** Lists the CPUs that are online. Returns a record that the caller frees, or NULL with errno. */
struct perfctr_cpus_info *gperfctr_cpus_info(const struct gperfctr *global);
/**
 * Sets what one CPU is to count. Returns the number of CPUs that are set up, or -1 with errno.
 * EBUSY: the counters are running. EINVAL: the CPU or the control is bad. EPERM: the kernel forbids
 * it, or the control asks for interrupts.
 */
int gperfctr_control(const struct gperfctr *global, struct gperfctr_cpu_control *control);
/**
 * Starts the CPUs that are set up. interval_usec has no effect, since every read is fresh. Returns
 * their number, or -1 with errno. EINVAL: interval_usec is between 1 and 9999. EBUSY: ordinary
 * virtual perfctrs are in use.
 */
int gperfctr_start(const struct gperfctr *global, unsigned int interval_usec);
/** Reads the sums and the control of the CPU state->cpu. EINVAL: there is no such CPU. */
int gperfctr_read(const struct gperfctr *global, struct gperfctr_cpu_state *state);
/** Stops the counters of all CPUs. Their sums stay readable. */
int gperfctr_stop(const struct gperfctr *global);

/*
 * Descriptors. A descriptor stands for a thread's perfctr, and another process may be sent it.
 * Given one that is closed, a call fails with EBADF; given one of another kind, with ENOTTY.
 */

/**
 * Opens a descriptor for the calling thread's perfctr. If create is not 0, it creates the perfctr;
 * otherwise, if there is none, the descriptor serves only for information. Returns the descriptor,
 * or -1 with errno. Fails as vperfctr_open does.
 */
int _vperfctr_open(int create);
/** Sets what a descriptor's perfctr counts, and starts it. Fails as vperfctr_control does. */
int _vperfctr_control(int fd, const struct vperfctr_control *control);
/** Reads the control of a descriptor's perfctr. EINVAL: the descriptor has no perfctr. */
int _vperfctr_read_control(int fd, struct vperfctr_control *control);
/** Reads the sums of a descriptor's perfctr. Fails as vperfctr_read_ctrs does. */
int _vperfctr_read_sum(int fd, struct perfctr_sum_ctrs *sum);
/**
 * Checks that the library serves that version of the interface. EPROTO: the version is not served.
 */
int _perfctr_abi_check_fd(int fd, unsigned int abi_version);

/* The machine */

/** Describes the CPU and the interface in *info. fd comes from _vperfctr_open. */
int perfctr_info(int fd, struct perfctr_info *info);
/**
 * Describes the CPU and the interface in *info. cpu_type is PERFCTR_X86_INTEL_ATOM with any PMU,
 * since old programs then choose architectural events, and PERFCTR_X86_GENERIC with none.
 */
int perfctr_get_info(struct perfctr_info *info);
/**
 * Lists the CPUs that are online. fd comes from _vperfctr_open. Returns a record that the caller
 * frees, or NULL with errno.
 */
struct perfctr_cpus_info *perfctr_cpus_info(int fd);
/** Returns the number of hardware counters of the CPU that info describes; 0 if it is unknown. */
unsigned int perfctr_info_nrctrs(const struct perfctr_info *info);
/** Returns the name of the CPU type in info, as a constant text; "?" if it is unknown. */
const char *perfctr_info_cpu_name(const struct perfctr_info *info);
/**
 * Returns the constant list of a CPU type's events, or NULL. Only the types that perfctr_get_info
 * gives have one.
 */
const struct perfctr_event_set *perfctr_cpu_event_set(unsigned int cpu_type);

/* Printing. Each line has a label and a value. A null pointer prints nothing. */

/** Prints a description of the CPU and the interface to stdout. */
void perfctr_info_print(const struct perfctr_info *info);
/** Prints a list of CPUs to stdout. */
void perfctr_cpus_info_print(const struct perfctr_cpus_info *info);
/** Prints a control to stdout. */
void perfctr_cpu_control_print(const struct perfctr_cpu_control *control);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

/* Versions */

/**
 * Checks that the library serves this header's version. fd comes from _vperfctr_open. Fails as
 * _perfctr_abi_check_fd does.
 */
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
