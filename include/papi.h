/*
 * The PAPI interface, as Tally implements it.
 *
 * By default a call returns PAPI_OK or a negative error code. After an error, tally_last_error
 * (tally.h) gives the cause, and an event set is as it was. Most calls need PAPI_library_init
 * first, and give PAPI_ENOINIT without it. A missing pointer gives PAPI_EINVAL. No call changes
 * errno.
 *
 * Calls may come from any thread, but two threads must not change one event set at once. Only those
 * that say so are safe in signal handlers. Records that come back by pointer belong to the library.
 */
#ifndef PAPI_H
#define PAPI_H

#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#include "papiStdEventDefs.h"
#include "papi_constants.h"
#include "papi_types.h"

#define long_long long long
#define u_long_long unsigned long long

#define IS_PRESET(code) (((code)&PAPI_UE_MASK) == PAPI_PRESET_MASK)
#define IS_NATIVE(code) (((code)&PAPI_UE_MASK) == PAPI_NATIVE_MASK)
#define IS_USER_DEFINED(code) (((code)&PAPI_UE_MASK) == PAPI_UE_MASK)
#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)
#define PAPI_descr_error(code) PAPI_strerror(code)

/* Binds a call at load time, so that the loader's symbol look-up is never counted. */
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__)
#define PAPI_HOT_CALL __attribute__((noplt))
#else
#define PAPI_HOT_CALL
#endif

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* Life cycle and errors */

/**
 * Starts the library. version is PAPI_VER_CURRENT, of any PAPI 7. Further calls do no harm. Returns
 * version, or a negative error code. PAPI_EINVAL: version is not that of PAPI 7.0 to 7.3.
 */
int PAPI_library_init(int version);
/** Tells if the library is started. Returns PAPI_NOT_INITED, or the PAPI_..._LEVEL_INITED bits. */
int PAPI_is_initialized(void);
/** Stops and frees the event sets of all threads. PAPI_library_init may follow. */
void PAPI_shutdown(void);
/** Returns the fixed text of a result code, or NULL for an unknown one. */
char *PAPI_strerror(int code);
/** Writes the calling thread's last error and its cause to stderr, after an optional prefix. */
void PAPI_perror(const char *prefix);
/**
 * Sets whether errors go to stderr. level is PAPI_QUIET for no, and PAPI_VERB_ECONT or
 * PAPI_VERB_ESTOP for yes. The library never exits. PAPI_EINVAL: level is none of these.
 */
int PAPI_set_debug(int level);

/*
 * Event sets. An event set holds up to 384 events that are counted together, and can be changed
 * only while it is stopped. PAPI_ENOEVST: set is no handle of a set of this process.
 */

/**
 * Creates an empty event set. *set must hold PAPI_NULL, and receives the handle. PAPI_EINVAL: *set
 * is not PAPI_NULL. PAPI_ECOUNT: the process has 262,144 sets already.
 */
int PAPI_create_eventset(int *set);
/**
 * Frees an empty event set, and stores PAPI_NULL in *set. PAPI_EINVAL: the set has events; call
 * PAPI_cleanup_eventset first. PAPI_EISRUN: the set is running.
 */
int PAPI_destroy_eventset(int *set);
/** Empties a set, unbinds its component and drops its options. PAPI_EISRUN: the set is running. */
int PAPI_cleanup_eventset(int set);
/**
 * Binds an empty set to the component of that index. The first event does this by itself.
 * PAPI_EINVAL: the set is bound already. PAPI_ENOCMP, PAPI_ECMP_DISABLED: the component is absent,
 * or off.
 */
int PAPI_assign_eventset_component(int set, int component);
/** Returns the index of the set's component. PAPI_ENOCMP: the set is unbound. */
int PAPI_get_eventset_component(int set);
/**
 * Appends an event to a set. code is a preset, such as PAPI_TOT_CYC, or comes from
 * PAPI_event_name_to_code. PAPI_ENOEVNT: this machine cannot count it. PAPI_ECNFLCT: no counter is
 * left, or it is in the set already. PAPI_ECOUNT: the set is full, or descriptors ran out.
 * PAPI_EPERM: the kernel forbids it. PAPI_EISRUN: the set is running.
 */
int PAPI_add_event(int set, int code);
/** Appends an event by name, such as "PAPI_TOT_CYC" or "cycles:u". Fails as PAPI_add_event does. */
int PAPI_add_named_event(int set, const char *name);
/**
 * Appends count events to a set, in order. Returns PAPI_OK; an error code if the first fails; or,
 * if a later one does, how many were added. Fails as PAPI_add_event does.
 */
int PAPI_add_events(int set, int *codes, int count);
/**
 * Takes an event out of a set. PAPI_EINVAL: the event is not in the set. PAPI_EISRUN: the set is
 * running.
 */
int PAPI_remove_event(int set, int code);
/** Takes an event out of a set by name. Fails as PAPI_remove_event does. */
int PAPI_remove_named_event(int set, const char *name);
/**
 * Takes count events out of a set, in order. Returns PAPI_OK; an error code if the first fails; or,
 * if a later one does, how many were removed. Fails as PAPI_remove_event does.
 */
int PAPI_remove_events(int set, int *codes, int count);
/** Returns the number of events in a set. */
int PAPI_num_events(int set);
/** Copies up to *count of a set's codes, and stores how many. With *count 0, stores the total. */
int PAPI_list_events(int set, int *codes, int *count);
/**
 * Stores the state of a set. *status is PAPI_STOPPED or PAPI_RUNNING, plus those that apply of
 * PAPI_OVERFLOWING, PAPI_PROFILING, PAPI_MULTIPLEXING, PAPI_ATTACHED and PAPI_CPU_ATTACHED.
 */
int PAPI_state(int set, int *status);

/*
 * Counting. An array of values has an entry for each event, in order of addition. PAPI_ENOEVST: set
 * is no handle of a set of this process. PAPI_ENOCMP: the set has had no event.
 */

/**
 * Starts counting from zero. A set counts the calling thread, unless its options say otherwise.
 * Safe in signal handlers, on the thread that last changed or started the set. PAPI_EISRUN: the set
 * is running, or the thread runs another of that component. PAPI_EINVAL: the set is empty.
 */
PAPI_HOT_CALL int PAPI_start(int set);
/**
 * Stops counting and stores the totals. values may be NULL. Safe in signal handlers, on the thread
 * that started the set. PAPI_ENOTRUN: the set is not running. Fails as PAPI_read does; and with
 * PAPI_ECLOST, after storing the totals, if the program's use of a signal kept samples from the
 * set.
 */
PAPI_HOT_CALL int PAPI_stop(int set, long long *values);
/**
 * Stores a set's totals since its start or reset. Counting goes on. A stopped set gives the totals
 * of its stop. tally_read also says how good each value is. Safe in signal handlers and from other
 * threads. PAPI_ECLOST: some event never got a counter; its value is 0, and the others are stored.
 * PAPI_ESYS: the source of some event failed; the others are stored. A software-defined event that
 * is not published reads -1.
 */
PAPI_HOT_CALL int PAPI_read(int set, long long *values);
/** Reads a set, and stores PAPI_get_real_cyc's time in *cycles. Fails as PAPI_read does. */
PAPI_HOT_CALL int PAPI_read_ts(int set, long long *values, long long *cycles);
/** Adds the totals onto values and resets them, losing no event. Fails as PAPI_read does. */
PAPI_HOT_CALL int PAPI_accum(int set, long long *values);
/** Sets the totals of a running or stopped set to zero. */
PAPI_HOT_CALL int PAPI_reset(int set);
/** Sets the totals of a running or stopped set to values. */
int PAPI_write(int set, long long *values);

/*
 * Names and enumeration. The codes of presets are constants. Those of native events are given out
 * in order of first use, and end with PAPI_shutdown.
 */

/**
 * Finds the code of a preset, user-defined or native event. Letter case and blanks around the name
 * do not matter. PAPI_ENOEVNT: there is no such event. PAPI_EINVAL: name is empty or too long.
 */
int PAPI_event_name_to_code(const char *name, int *code);
/**
 * Writes an event's name, which takes at most PAPI_MAX_STR_LEN bytes. PAPI_ENOTPRESET,
 * PAPI_ENOEVNT: no preset, or no other event, has that code.
 */
int PAPI_event_code_to_name(int code, char *name);
/**
 * Tells whether this machine counts an event. It is opened to find out. Returns PAPI_OK if so.
 * PAPI_ENOEVNT: the event is unknown, or cannot be counted here. PAPI_EPERM: the kernel forbids it.
 */
int PAPI_query_event(int code);
/** Tells whether this machine counts the event of that name. Fails as PAPI_query_event does. */
int PAPI_query_named_event(const char *name);
/** Describes an event in *info. Fails as PAPI_event_code_to_name does. */
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
/**
 * Advances *code through the presets or component 0's native events. Begin with PAPI_PRESET_MASK,
 * PAPI_NATIVE_MASK or, for user-defined events, PAPI_UE_MASK. Returns PAPI_OK; any other result
 * ends the list. modifier chooses the step:
 * - PAPI_ENUM_FIRST: To the first event of that kind.
 * - PAPI_ENUM_EVENTS: To the next one.
 * - PAPI_PRESET_ENUM_AVAIL: To the next preset that this machine counts.
 * - PAPI_PRESET_ENUM_BR, PAPI_PRESET_ENUM_L1 and so on: To the next preset of that class.
 * - PAPI_NTV_ENUM_UMASKS: To a native event's first or next unit mask.
 */
int PAPI_enum_event(int *code, int modifier);
/**
 * Advances *code as PAPI_enum_event does, in any component. PAPI_ENOCMP: the component is absent or
 * off.
 */
int PAPI_enum_cmp_event(int *code, int modifier, int component);
/** Returns the index of an event's component. Fails as PAPI_event_code_to_name does. */
int PAPI_get_event_component(int code);

/*
 * Components. A component is a source of events, and has an index; 0 is the CPU backend. These
 * calls work before PAPI_library_init too.
 */

/** Returns the number of components built in, disabled ones included. */
int PAPI_num_components(void);
/**
 * Describes a component, and says why if it is off. Returns the record, or NULL for a bad index.
 */
const PAPI_component_info_t *PAPI_get_component_info(int component);
/** Returns the index of the named component. PAPI_ENOCMP: none has exactly that name. */
int PAPI_get_component_index(const char *name);
/**
 * Turns a component off until the next shutdown. PAPI_ENOINIT: PAPI_library_init has been called
 * already. PAPI_ENOCMP: there is no such component.
 */
int PAPI_disable_component(int component);
/** Turns the named component off until the next shutdown. Fails as PAPI_disable_component does. */
int PAPI_disable_component_by_name(const char *name);
/** Returns how many events a component counts at once. PAPI_ECMP: there is no such component. */
int PAPI_num_cmp_hwctrs(int component);
/** Returns how many events the CPU backend counts at once. */
int PAPI_num_hwctrs(void);

/* Options */

/**
 * Sets an option of the library, a component or a stopped event set. Each option takes one member
 * of *argument, in which eventset names the set and def_cidx the component.
 * - PAPI_DOMAIN, PAPI_GRANUL: domain, granularity. What a set counts; see PAPI_set_domain and
 *   PAPI_set_granularity.
 * - PAPI_DEFDOM, PAPI_DEFGRN: defdomain, defgranularity. The same for a component's later sets.
 * - PAPI_ATTACH, PAPI_DETACH, PAPI_CPU_ATTACH: attach, cpu. Which thread or CPU a set counts.
 * - PAPI_INHERIT: inherit. With PAPI_INHERIT_ALL, a set counts later threads and children too.
 * - PAPI_MULTIPLEX, PAPI_DEF_MPX_NS: multiplex. Multiplexes a set, or sets the default time slice.
 * - PAPI_DEF_ITIMER, PAPI_DEF_ITIMER_NS: itimer. The polling timer's signal and interval.
 * - PAPI_DEBUG: debug. The level of PAPI_set_debug, and a handler to call in place of printing.
 *
 * Fortran has PAPIF_set_event_domain, and PAPIF_set_inherit for the set that the thread created
 * last. PAPI_EINVAL: the option is unknown, or its value bad. PAPI_EINVAL_DOM: the domain is not
 * offered. PAPI_ECMP: the component cannot do it. PAPI_ENOEVST, PAPI_EISRUN: the set is absent, or
 * running.
 */
int PAPI_set_opt(int option, PAPI_option_t *argument);
/**
 * Gets an option of the library, component 0 or an event set. Most come back in *argument, as
 * PAPI_set_opt takes them; PAPI_HWINFO, PAPI_EXEINFO, PAPI_SHLIBINFO, PAPI_COMPONENTINFO and
 * PAPI_PRELOAD do too. Returns the value itself for PAPI_DEFDOM, PAPI_DEFGRN, PAPI_CLOCKRATE (MHz),
 * PAPI_MAX_CPUS, PAPI_MAX_HWCTRS, PAPI_MAX_MPX_CTRS and PAPI_LIB_VERSION; 1 or 0 for
 * PAPI_MULTIPLEX, PAPI_ATTACH, PAPI_DETACH and PAPI_CPU_ATTACH; otherwise PAPI_OK or an error code.
 * Fortran has PAPIF_get_clockrate, PAPIF_get_domain, PAPIF_get_granularity and PAPIF_get_preload.
 * PAPI_EINVAL: the option is unknown. PAPI_ENOEVST: there is no such set.
 */
int PAPI_get_opt(int option, PAPI_option_t *argument);
/**
 * Gets an option of one component. PAPI_COMPONENTINFO fills argument->cmp_info. Returns the value
 * itself for PAPI_MAX_HWCTRS, PAPI_MAX_MPX_CTRS, PAPI_DEFDOM and PAPI_DEFGRN; otherwise PAPI_OK or
 * an error code. PAPI_ECMP: there is no such component. PAPI_EINVAL: the option is unknown.
 */
int PAPI_get_cmp_opt(int option, PAPI_option_t *argument, int component);
/**
 * Sets the privilege levels that later sets count. domain combines PAPI_DOM_USER, the default, with
 * PAPI_DOM_KERNEL and the other PAPI_DOM_ bits; PAPI_DOM_ALL means all that are offered.
 * PAPI_EINVAL: domain is no such combination. PAPI_ENOSUPP: a level is not offered to this user.
 */
int PAPI_set_domain(int domain);
/** Sets the privilege levels that a component's later sets count. Fails as PAPI_set_domain does. */
int PAPI_set_cmp_domain(int domain, int component);
/**
 * Sets whose events later sets count. PAPI_EINVAL: the component does not offer that granularity.
 * - PAPI_GRN_THR, PAPI_GRN_PROC: The thread's, by default; or those of all threads of its process.
 * - PAPI_GRN_SYS, PAPI_GRN_SYS_CPU: Everybody's on the caller's CPU; or the sum over all CPUs.
 */
int PAPI_set_granularity(int granularity);
/** Sets whose events a component's later sets count. Fails as PAPI_set_granularity does. */
int PAPI_set_cmp_granularity(int granularity, int component);
/** Does nothing: PAPI_set_multiplex needs no preparation. Returns PAPI_OK. */
int PAPI_multiplex_init(void);
/**
 * Lets a set hold more events than there are counters. They take turns, and their values are scaled
 * up. PAPI_EINVAL: the set is multiplexed already. PAPI_ENOEVST: there is no such set. PAPI_EISRUN:
 * the set is running.
 */
int PAPI_set_multiplex(int set);
/** Tells whether a set is multiplexed. Returns 1 if so, and otherwise 0, for a bad handle too. */
int PAPI_get_multiplex(int set);
/**
 * Makes a set count another thread. tid is its kernel id, and it may be in another process.
 * PAPI_EINVAL: there is no such thread, or the set is attached already. PAPI_ENOEVST: there is no
 * such set. PAPI_EPERM: the kernel forbids it. PAPI_EISRUN: the set is running.
 */
int PAPI_attach(int set, unsigned long tid);
/**
 * Undoes PAPI_attach. PAPI_EINVAL: the set is not attached. PAPI_ENOEVST: there is no such set.
 * PAPI_EISRUN: the set is running.
 */
int PAPI_detach(int set);

/*
 * Sampling. A stopped set that counts the calling thread is armed for one of its first 64 events,
 * and a threshold of 0 disarms it. Periods carry on from one run to the next. Blocking SIGRTMIN+2
 * holds samples back. PAPI_ENOEVST: there is no such set.
 */

/**
 * Calls a handler once for every threshold events. It runs in a signal handler, while counting
 * pauses, and may read, reset, stop and restart the set. A set has one handler, so NULL keeps the
 * one it has. flags is 0, or PAPI_OVERFLOW_FORCE_SW to poll on a timer, as a derived event needs.
 * PAPI_ENOEVNT: the event is not in the set. PAPI_EINVAL: an argument is bad, or the event cannot
 * be sampled so. PAPI_ECNFLCT: only some of the set's events would be polled. PAPI_EISRUN: the set
 * is running.
 */
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
/**
 * Turns an overflow handler's vector into positions in the set. *count is the capacity, and then
 * the number stored. It may be called in the handler. PAPI_EINVAL: vector or the set is empty.
 */
int PAPI_get_overflow_event_index(int set, long long vector, int *positions, int *count);
/**
 * Builds a histogram of where an event happens. Each threshold events add 1 to bucket ((pc - base)
 * * scale) >> 17 of buffer, which has that many bytes. scale is 2 to 65536, or 131072. Buckets have
 * 16 bits, unless flags has PAPI_PROFIL_BUCKET_32 or PAPI_PROFIL_BUCKET_64. PAPI_PROFIL_FORCE_SW
 * polls on a timer. Fails as PAPI_overflow does.
 */
int PAPI_profil(void *buffer, unsigned bytes, vptr_t base, unsigned scale, int set, int code,
                int threshold, int flags);
/**
 * Builds a histogram for each of count ranges of addresses, as PAPI_profil does for one. The array
 * must last for as long as the event is armed. Fails as PAPI_overflow does.
 */
int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code, int threshold, int flags);

/* Threads. Counting works in any thread without these calls. */

/** Installs a function that gives threads ids, such as pthread_self. Later calls change nothing. */
int PAPI_thread_init(unsigned long (*id_function)(void));
/** Returns the calling thread's id, or (unsigned long)PAPI_EMISC before PAPI_thread_init. */
unsigned long PAPI_thread_id(void);
/** Makes the calling thread known to PAPI_list_threads. Using an event set does this too. */
int PAPI_register_thread(void);
/**
 * Releases what the calling thread holds, as its exit would. Fortran also spells it
 * PAPIF_unregster_thread. PAPI_EMISC: the thread is not registered.
 */
int PAPI_unregister_thread(void);
/** Copies up to *count thread ids and stores how many. With NULL ids, stores the total. */
int PAPI_list_threads(unsigned long *ids, int *count);
/**
 * Keeps a pointer for the calling thread. tag is PAPI_USR1_TLS, PAPI_USR2_TLS or
 * PAPI_TLS_HIGH_LEVEL, which the library does not use itself.
 */
int PAPI_set_thr_specific(int tag, void *pointer);
/**
 * Fetches the pointer that PAPI_set_thr_specific kept under tag, or NULL. That is safe in signal
 * handlers. With PAPI_TLS_ALL_THREADS in tag it is not, and pointer is a PAPI_all_thr_spec_t to
 * fill.
 */
int PAPI_get_thr_specific(int tag, void **pointer);
/**
 * Waits for a mutex, and takes it. lock is PAPI_USR1_LOCK or PAPI_USR2_LOCK. They do not nest, but
 * before PAPI_thread_init the holder may ask again, to no effect.
 */
int PAPI_lock(int lock);
/** Releases the mutex that PAPI_lock took. PAPI_EINVAL: lock is neither of the two. */
int PAPI_unlock(int lock);

/* Clocks. They need no PAPI_library_init, and cannot fail. */

/** Returns wall-clock time in cycles of a fixed-rate clock, from an arbitrary origin. */
long long PAPI_get_real_cyc(void);
/** Returns nanoseconds since 1970. It never steps, even if the system clock is set. */
long long PAPI_get_real_nsec(void);
/** Returns microseconds since 1970, by the clock of PAPI_get_real_nsec. */
long long PAPI_get_real_usec(void);
/** Returns the calling thread's CPU time in cycles at the nominal frequency. */
long long PAPI_get_virt_cyc(void);
/** Returns the calling thread's CPU time in nanoseconds. */
long long PAPI_get_virt_nsec(void);
/** Returns the calling thread's CPU time in microseconds. */
long long PAPI_get_virt_usec(void);

/* The machine and the process */

/** Describes the CPUs, their topology and their caches. Returns the record, or NULL on an error. */
const PAPI_hw_info_t *PAPI_get_hardware_info(void);
/**
 * Gives the program's path and the bounds of its segments. Returns the record, or NULL on an error.
 * Fortran has PAPIF_get_exe_info.
 */
const PAPI_exe_info_t *PAPI_get_executable_info(void);
/**
 * Lists the shared libraries loaded just now. A later call that finds others ends the old list.
 * Returns the list, or NULL on an error.
 */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
/** Stores the process's use of memory in *info. It needs no PAPI_library_init. */
int PAPI_get_dmem_info(PAPI_dmem_info_t *info);
/**
 * Stores the next class of device in *handle. mask has PAPI_DEV_TYPE_ENUM__CPU or the like, or is
 * PAPI_DEV_TYPE_ENUM__ALL. Of GPUs, only NVIDIA's are found. PAPI_EINVAL: no class is left.
 */
int PAPI_enum_dev_type(int mask, void **handle);
/**
 * Stores a property of a class of device. handle comes from PAPI_enum_dev_type. The attribute's
 * name gives the type of *value; CHAR is a const char *. PAPI_ENOSUPP: there is no such attribute.
 */
int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value);
/**
 * Stores a property of a device. id is 0, or for the NUMA attributes a node or a hardware thread.
 * Node memory is in MiB. PAPI_EINVAL: there is no such id. Fails as PAPI_get_dev_type_attr does.
 */
int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value);

/*
 * Regions. They need no PAPI_library_init, and nest. The variable PAPI_EVENTS names the events, and
 * the report goes to papi_hl_output/, for "tally report": at exit, and in part while the program
 * runs. They count beside the program's own event sets. After an error, regions are still timed and
 * reported.
 */

/**
 * Opens a region on the calling thread. That ends its rate counting. PAPI_EINVAL: name is too long,
 * or no named event can be counted. PAPI_ECOUNT:
 * regions nest too deep. PAPI_EMISC: the report is written already.
 */
PAPI_HOT_CALL int PAPI_hl_region_begin(const char *name);
/** Records the counts so far in the innermost open region. PAPI_EMISC: no region is open. */
PAPI_HOT_CALL int PAPI_hl_read(const char *name);
/**
 * Closes the innermost open region. PAPI_EINVAL: that region has another name, or none is open.
 * PAPI_EMISC: the thread has begun no region.
 */
PAPI_HOT_CALL int PAPI_hl_region_end(const char *name);
/**
 * Stops the thread's region counters until its next region, which frees them for others.
 * PAPI_ENOEVNT: they are not running.
 */
int PAPI_hl_stop(void);

/*
 * Rates. They need no PAPI_library_init and no event set. A thread's first call starts counting and
 * gives zeros. Each later one stores the wall-clock time, CPU time, count and rate since the call
 * before. PAPI_ENOEVNT: the event cannot be counted, or there is nothing to stop.
 */

/** Counts millions of operations a CPU second. code is PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS. */
int PAPI_flops_rate(int code, float *real_seconds, float *cpu_seconds, long long *operations,
                    float *mflops);
/**
 * Counts millions of instructions a CPU second. code is PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP.
 */
int PAPI_flips_rate(int code, float *real_seconds, float *cpu_seconds, long long *instructions,
                    float *mflips);
/** Counts instructions per cycle. */
int PAPI_ipc(float *real_seconds, float *cpu_seconds, long long *instructions, float *ipc);
/** Counts any event per cycle. code 0 is PAPI_TOT_INS. reference_cycles needs PAPI_REF_CYC. */
int PAPI_epc(int code, float *real_seconds, float *cpu_seconds, long long *reference_cycles,
             long long *core_cycles, long long *count, float *epc);
/** Ends the thread's rate counting. */
int PAPI_rate_stop(void);

/*
 * The calls of PAPI 5. PAPI 6 removed them. They need no PAPI_library_init. The counters are those
 * of a hidden event set, which each thread has.
 */

/** Returns the number of CPU counters. */
int PAPI_num_counters(void);
/** Starts counting count events in the calling thread. PAPI_EINVAL: its counters are in use. */
int PAPI_start_counters(int *codes, int count);
/** Stores the counts and resets them. PAPI_EINVAL: count is too small, or they are not running. */
int PAPI_read_counters(long long *values, int count);
/** Adds the counts onto values and resets them. Fails as PAPI_read_counters does. */
int PAPI_accum_counters(long long *values, int count);
/** Stops counting and stores the counts. It also ends a rate call. PAPI_ENOTRUN: nothing runs. */
int PAPI_stop_counters(long long *values, int count);
/** Counts PAPI_FP_OPS. Times and count run from the first call, the rate from the last one. */
int PAPI_flops(float *real_seconds, float *cpu_seconds, long long *operations, float *mflops);
/** Counts PAPI_FP_INS. Times and count run from the first call, the rate from the last one. */
int PAPI_flips(float *real_seconds, float *cpu_seconds, long long *instructions, float *mflips);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
