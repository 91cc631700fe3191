/*
 * The perfmon2 interface, emulated over perf_event.
 *
 * By default a call returns 0, or -1 with errno. Only calls that say so are safe in signal
 * handlers.
 */
#ifndef TALLY_PERFMON2_PERFMON_H
#define TALLY_PERFMON2_PERFMON_H

#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

#define PFM_ARCH_MAX_PMCS 320
#define PFM_ARCH_MAX_PMDS 320
#define PFM_MAX_PMCS PFM_ARCH_MAX_PMCS
#define PFM_MAX_PMDS PFM_ARCH_MAX_PMDS
#define PFM_BPL 64
#define PFM_BVSIZE(bits) (((bits) + PFM_BPL - 1) / PFM_BPL)
#define PFM_PMC_BV PFM_BVSIZE(PFM_MAX_PMCS)
#define PFM_PMD_BV PFM_BVSIZE(PFM_MAX_PMDS)

#define PFM_FL_NOTIFY_BLOCK 0x1
#define PFM_FL_SYSTEM_WIDE 0x2
#define PFM_FL_SMPL_FMT 0x4
#define PFM_FL_OVFL_NO_MSG 0x80
/* Extension: the context shares its thread or CPU with others, and closes on exec. */
#define PFM_FL_SHARED 0x8000

#define PFM_REGFL_OVFL_NOTIFY 0x1
#define PFM_REGFL_RANDOM 0x2
#define PFM_REGFL_NO_EMUL64 0x4

#define PFM_SETFL_OVFL_SWITCH 0x1
#define PFM_SETFL_TIME_SWITCH 0x2

#define PFM_MSG_OVFL 1
#define PFM_MSG_END 2

#define PFM_VERSION_MAJOR(version) (((version) >> 16) & 0xffff)
#define PFM_VERSION_MINOR(version) (0xffff & (version))

/* Extension: PMCs and PMDs, paired by number, that count a perf_event type and config. */
#define PFM_LINUX_FIRST 256
#define PFM_LINUX_COUNT 32
#define PFM_LINUX_SELECT(type, config)                                                             \
    ((uint64_t)(type) << 24 | (0xffff & (uint64_t)(config)) | (uint64_t)(config) >> 16 << 32)
#define PFM_SELECT_USER 0x10000ULL
#define PFM_SELECT_KERNEL 0x20000ULL
#define PFM_SELECT_ENABLE 0x400000ULL

typedef int os_err_t;

typedef struct {
    uint32_t ctx_flags;
    uint32_t ctx_reserved1;
    uint64_t ctx_reserved3[7];
} pfarg_ctx_t;

typedef struct {
    uint16_t reg_num;
    uint16_t reg_set;
    uint32_t reg_flags;
    uint64_t reg_value;
    uint64_t reg_reserved2[4];
} pfarg_pmc_t;

typedef struct {
    uint16_t reg_num;
    uint16_t reg_set;
    uint32_t reg_flags;
    uint64_t reg_value;
    uint64_t reg_long_reset;
    uint64_t reg_short_reset;
    uint64_t reg_last_reset_val;
    uint64_t reg_ovfl_switch_cnt;
    uint64_t reg_reset_pmds[PFM_PMD_BV];
    uint64_t reg_smpl_pmds[PFM_PMD_BV];
    uint64_t reg_smpl_eventid;
    uint64_t reg_random_mask;
    uint32_t reg_random_seed; /* ignored */
    uint32_t reg_reserved2[7];
} pfarg_pmd_t;

typedef struct {
    uint16_t start_set;
    uint16_t start_reserved1;
    uint32_t start_reserved2;
    uint64_t reserved3[3];
} pfarg_start_t;

typedef struct {
    uint32_t load_pid; /* a thread, or a CPU */
    uint16_t load_set;
    uint16_t load_reserved1;
    uint64_t load_reserved2[3];
} pfarg_load_t;

typedef struct {
    uint16_t set_id;
    uint16_t set_reserved1;
    uint32_t set_flags;
    uint64_t set_timeout; /* nanoseconds */
    uint64_t reserved[6];
} pfarg_setdesc_t;

typedef struct {
    uint16_t set_id;
    uint16_t set_reserved1;
    uint32_t set_flags;
    uint64_t set_ovfl_pmds[PFM_PMD_BV];
    uint64_t set_runs;
    uint64_t set_timeout;
    uint64_t set_act_duration;
    uint64_t set_avail_pmcs[PFM_PMC_BV];
    uint64_t set_avail_pmds[PFM_PMD_BV];
    uint64_t set_reserved3[6];
} pfarg_setinfo_t;

/* Extension: the nanoseconds for which the target ran while its events were being exchanged. */
#define PFM_SETINFO_GAP(info) ((info)->set_reserved3[0])

typedef struct {
    uint32_t msg_type;
    uint32_t msg_ovfl_pid; /* the thread, as in the original */
    uint16_t msg_active_set;
    uint16_t msg_ovfl_cpu;
    uint32_t msg_ovfl_tid; /* the process */
    uint64_t msg_ovfl_ip;
    uint64_t msg_ovfl_pmds[PFM_PMD_BV];
} pfarg_ovfl_msg_t;

typedef union {
    uint32_t type;
    pfarg_ovfl_msg_t pfm_ovfl_msg;
} pfarg_msg_t;

/*
 * Contexts. A context holds the registers that count one thread or CPU: PMCs choose the events, and
 * PMDs count them. Calls name it by its descriptor. They give EBADF for any other descriptor and in
 * a forked child, EFAULT for a null pointer, and E2BIG for an array of over 4096 bytes.
 */

/**
 * Creates a context, with event set 0. format_name is NULL, or names a sampling format, which gets
 * format_argument. Returns the context's descriptor, or -1 with errno. EINVAL: a flag, the format
 * or its argument is refused. ENOMEM: the buffer exceeds the limit on locked memory.
 */
os_err_t pfm_create_context(pfarg_ctx_t *request, char *format_name, void *format_argument,
                            size_t argument_size);
/**
 * Writes count PMCs, which choose the events. On a loaded context it opens them, and can fail as
 * pfm_load_context does. EINVAL: a register or set does not exist, or reg_flags is not 0.
 */
os_err_t pfm_write_pmcs(int fd, pfarg_pmc_t *pmcs, int count);
/**
 * Writes count PMDs, with their values and their resets after an overflow. A value of -N overflows
 * after N events. Safe in signal handlers, except for the write that gives a loaded context its
 * first period. EINVAL: a register, set or flag is unknown, or the event cannot interrupt.
 */
os_err_t pfm_write_pmds(int fd, pfarg_pmd_t *pmds, int count);
/**
 * Reads count PMDs into their reg_value. It takes no lock, and must not race with an unload or a
 * close. Safe in signal handlers and from any thread. EINVAL: the set has no such PMD in use.
 * EBUSY: other users of the PMU displaced the set, which lasts until the PMD is written again.
 */
os_err_t pfm_read_pmds(int fd, pfarg_pmd_t *pmds, int count);
/**
 * Attaches a context to the thread or CPU load->load_pid, and opens its events. EINVAL: this
 * machine cannot count an event, or cannot interrupt on it. ENOSPC: a set's events do not fit the
 * PMU together. EPERM: the target or the kernel level is forbidden. ESRCH: there is no such thread.
 * EEXIST: the thread has a context. EBUSY: this one is loaded already, or another excludes it.
 */
os_err_t pfm_load_context(int fd, pfarg_load_t *load);
/**
 * Starts counting. start names the first event set; NULL keeps the active one. Safe in signal
 * handlers. EINVAL: the context is not loaded, or has no such set.
 */
os_err_t pfm_start(int fd, pfarg_start_t *start);
/**
 * Stops counting. The PMDs keep their values. Safe in signal handlers. EINVAL: the context is not
 * loaded. EBUSY: it has stopped, but overflows went unannounced, since the program took or blocked
 * the library's signal or closed its descriptors. EBADF: the program has closed the events.
 */
os_err_t pfm_stop(int fd);
/**
 * Resumes counting after an overflow message. The PMDs that overflowed get their long resets. Safe
 * in signal handlers. EBUSY: the context is not loaded, or no overflow awaits a restart.
 */
os_err_t pfm_restart(int fd);
/**
 * Creates or renews count event sets, which take turns on the PMU. A set ends its turn by
 * PFM_SETFL_TIME_SWITCH or PFM_SETFL_OVFL_SWITCH. EBUSY: the context is loaded. EINVAL: the flags
 * or the timeout are bad.
 */
os_err_t pfm_create_evtsets(int fd, pfarg_setdesc_t *sets, int count);
/** Describes count event sets, each named by its set_id. EINVAL: one does not exist. */
os_err_t pfm_getinfo_evtsets(int fd, pfarg_setinfo_t *sets, int count);
/** Deletes count event sets. EBUSY: the context is loaded. EINVAL: one does not exist. */
os_err_t pfm_delete_evtsets(int fd, pfarg_setdesc_t *sets, int count);
/** Stops a context and parts it from its thread or CPU. The PMDs keep their values. */
os_err_t pfm_unload_context(int fd);

/**
 * Closes a context's descriptor, and frees the context at once. It is an extension: after a plain
 * close, the context is freed later. A forked child frees only its copy.
 */
os_err_t pfm_close(int fd);

/**
 * Maps a context's sampling buffer, or else does what mmap does. The header makes mmap a macro for
 * it. Returns the address, or MAP_FAILED with errno. EINVAL: the context has no buffer, or the
 * mapping is writable, too large or not from offset 0.
 */
void *pfm_mmap(void *address, size_t size, int protection, int flags, int fd, int64_t offset);
#undef mmap
#undef mmap64
#define mmap(address, size, protection, flags, fd, offset)                                         \
    pfm_mmap(address, size, protection, flags, fd, offset)
#define mmap64(address, size, protection, flags, fd, offset)                                       \
    pfm_mmap(address, size, protection, flags, fd, offset)

/* Sampling formats, once kernel modules, are callbacks of the program. */
#define PFM_OVFL_CTRL_NOTIFY 0x1
#define PFM_OVFL_CTRL_RESET 0x2
#define PFM_OVFL_CTRL_MASK 0x4

struct pfm_ovfl_arg {
    uint16_t ovfl_pmd;
    uint16_t active_set;
    uint32_t ovfl_ctrl; /* the handler's answer */
    uint64_t pmd_last_reset;
    uint64_t smpl_pmds_values[PFM_MAX_PMDS];
    uint64_t pmd_eventid;
    uint16_t num_smpl_pmds;
};

/* What a handler's regs points to. */
struct pfm_ovfl_regs {
    uint32_t tgid, tid, cpu;
};

struct pfm_context;

/* Callbacks return 0 or a negative errno value. Only the handler is required. */
struct pfm_smpl_fmt {
    const char *fmt_name;
    size_t fmt_arg_size;
    uint32_t fmt_flags;
    uint32_t fmt_version;
    int (*fmt_validate)(uint32_t ctx_flags, uint16_t npmds, void *arg);
    int (*fmt_getsize)(uint32_t ctx_flags, void *arg, size_t *size);
    int (*fmt_init)(struct pfm_context *context, void *buf, uint32_t ctx_flags, uint16_t npmds,
                    void *arg);
    int (*fmt_handler)(void *buf, struct pfm_ovfl_arg *arg, unsigned long ip, uint64_t time,
                       void *regs);
    int (*fmt_restart)(int is_active, uint32_t *ovfl_ctrl, void *buf);
    int (*fmt_exit)(void *buf);
};

/**
 * Adds a sampling format, for pfm_create_context. It must stay in place. Its handler and restart
 * may run in a signal handler, and must make no perfmon2 call. Returns 0; -EINVAL if it has no name
 * or no handler; -EBUSY if the name is taken; -ENOMEM if there are 32 formats.
 */
int pfm_fmt_register(struct pfm_smpl_fmt *format);
/** Takes a sampling format away. Returns 0, or -EINVAL if it is not registered. */
int pfm_fmt_unregister(struct pfm_smpl_fmt *format);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

/* Old programs name this tag, which glibc has dropped, to reach si_fd. */
#if defined(__GLIBC__) && defined(__USE_POSIX199309) && !defined(__cplusplus)
#include <signal.h>
struct siginfo {
    int si_signo, si_errno, si_code;
    __typeof__(((siginfo_t *)0)->_sifields) _sifields;
};
#endif

#endif
