/*
 * The PAPI interface, as Tally implements it.
 *
 * Unless its comment says otherwise, a call returns PAPI_OK or a negative error code, after which
 * tally_last_error (tally.h) gives the cause. A call that fails leaves its event set as it was. No
 * call changes errno. Calls may come from any thread, but two threads must not change one event
 * set at once. Records that come back by pointer belong to the library.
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

/** Starts the library. Pass PAPI_VER_CURRENT, of any PAPI 7; on success that value is returned. */
int PAPI_library_init(int version);
/** Returns PAPI_NOT_INITED, or the PAPI_..._LEVEL_INITED bits. */
int PAPI_is_initialized(void);
/** Stops and frees every event set. PAPI_library_init may follow. */
void PAPI_shutdown(void);
/** Returns the fixed text of a result code, or NULL for an unknown one. */
char *PAPI_strerror(int code);
/** Writes the calling thread's last error and its cause to stderr, after an optional prefix. */
void PAPI_perror(const char *prefix);
/** With PAPI_VERB_ECONT or PAPI_VERB_ESTOP, each error goes to stderr. The library never exits. */
int PAPI_set_debug(int level);

/* Event sets */

/** Creates an empty event set. *set must hold PAPI_NULL and receives the handle. */
int PAPI_create_eventset(int *set);
/** Frees an empty, stopped set and stores PAPI_NULL. */
int PAPI_destroy_eventset(int *set);
/** Empties a stopped set, unbinds it from its component and drops its options. */
int PAPI_cleanup_eventset(int set);
/** Binds an empty set to a component. The first event does this by itself. */
int PAPI_assign_eventset_component(int set, int component);
/** Returns the index of the set's component, or PAPI_ENOCMP if it is unbound. */
int PAPI_get_eventset_component(int set);
/** Appends an event. PAPI_ENOEVNT: not countable here. PAPI_ECNFLCT: no room, or a duplicate. */
int PAPI_add_event(int set, int code);
/** Appends an event by name. */
int PAPI_add_named_event(int set, const char *name);
/** Appends events in order. If one after the first fails, returns how many were added. */
int PAPI_add_events(int set, int *codes, int count);
/** Takes an event out of a stopped set. */
int PAPI_remove_event(int set, int code);
/** Takes an event out by name. */
int PAPI_remove_named_event(int set, const char *name);
/** Takes events out in order. If one after the first fails, returns how many were removed. */
int PAPI_remove_events(int set, int *codes, int count);
/** Returns the number of events in the set. */
int PAPI_num_events(int set);
/** Copies up to *count codes and stores how many. With *count 0, stores the total. */
int PAPI_list_events(int set, int *codes, int *count);
/** Stores PAPI_STOPPED or PAPI_RUNNING, with the other state bits that apply. */
int PAPI_state(int set, int *status);

/* Counting. values has one entry for each event, in order of addition. */

/** Counts the calling thread from zero. A thread runs one set of a component at a time. */
PAPI_HOT_CALL int PAPI_start(int set);
/** Stops counting and stores the totals, unless values is NULL. */
PAPI_HOT_CALL int PAPI_stop(int set, long long *values);
/**
 * Stores the totals since the start or reset; for a stopped set, those of the stop. Safe in signal
 * handlers and from other threads. PAPI_ECLOST: some event never got a counter, and its value is 0.
 */
PAPI_HOT_CALL int PAPI_read(int set, long long *values);
/** PAPI_read, with a PAPI_get_real_cyc time stamp. */
PAPI_HOT_CALL int PAPI_read_ts(int set, long long *values, long long *cycles);
/** Adds the totals onto values and resets them, losing no event in between. */
PAPI_HOT_CALL int PAPI_accum(int set, long long *values);
/** Sets the totals to zero. */
PAPI_HOT_CALL int PAPI_reset(int set);
/** Sets the totals to values. */
int PAPI_write(int set, long long *values);

/* Names and enumeration */

/** Finds a preset or native event. Letter case and blanks around the name do not matter. */
int PAPI_event_name_to_code(const char *name, int *code);
/** Writes an event's name, at most PAPI_MAX_STR_LEN bytes. */
int PAPI_event_code_to_name(int code, char *name);
/** Succeeds only if the event can be counted here: it is opened to find out. */
int PAPI_query_event(int code);
/** PAPI_query_event by name. */
int PAPI_query_named_event(const char *name);
/** Describes an event. */
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
/**
 * Advances *code through the presets or component 0's native events. Begin with PAPI_PRESET_MASK or
 * PAPI_NATIVE_MASK and PAPI_ENUM_FIRST. Any other result than PAPI_OK ends the list.
 */
int PAPI_enum_event(int *code, int modifier);
/** PAPI_enum_event within one component. */
int PAPI_enum_cmp_event(int *code, int modifier, int component);
/** Returns the index of the component that counts the event. */
int PAPI_get_event_component(int code);

/* Components. Index 0 is the CPU backend. These calls work before PAPI_library_init too. */

/** Returns the number of components built in, disabled ones included. */
int PAPI_num_components(void);
/** Describes a component, or returns NULL for a bad index. */
const PAPI_component_info_t *PAPI_get_component_info(int component);
/** Returns the index of the named component, or PAPI_ENOCMP. */
int PAPI_get_component_index(const char *name);
/** Turns a component off until the next shutdown. Only before PAPI_library_init. */
int PAPI_disable_component(int component);
/** PAPI_disable_component by name. */
int PAPI_disable_component_by_name(const char *name);
/** Returns how many events a component counts at once. */
int PAPI_num_cmp_hwctrs(int component);
/** PAPI_num_cmp_hwctrs for component 0. */
int PAPI_num_hwctrs(void);

/* Options */

/** Sets an option of the library, a component or a stopped event set. */
int PAPI_set_opt(int option, PAPI_option_t *argument);
/** Gets an option, in *argument or as the result, depending on the option. */
int PAPI_get_opt(int option, PAPI_option_t *argument);
/** Gets an option of one component. */
int PAPI_get_cmp_opt(int option, PAPI_option_t *argument, int component);
/** Sets the privilege levels that later sets count. PAPI_DOM_ALL means all that are offered. */
int PAPI_set_domain(int domain);
/** PAPI_set_domain for any component. */
int PAPI_set_cmp_domain(int domain, int component);
/**
 * Sets whose events later sets count: the thread's (PAPI_GRN_THR), those of all threads of its
 * process (PROC), everybody's on the caller's CPU (SYS), or the sum over all CPUs (SYS_CPU).
 */
int PAPI_set_granularity(int granularity);
/** PAPI_set_granularity for any component. */
int PAPI_set_cmp_granularity(int granularity, int component);
/** Does nothing: multiplexing needs no preparation. */
int PAPI_multiplex_init(void);
/** Lets a stopped set hold more events than there are counters. Its values are then scaled. */
int PAPI_set_multiplex(int set);
/** Returns 1 if the set is multiplexed, and otherwise 0, for a bad handle too. */
int PAPI_get_multiplex(int set);
/** Makes a stopped set count the thread with that kernel id, which may be in another process. */
int PAPI_attach(int set, unsigned long tid);
/** Undoes PAPI_attach. */
int PAPI_detach(int set);

/* Sampling. Each call needs a stopped set that holds the event. A threshold of 0 disarms. */

/**
 * Calls the handler, from a signal handler, once for every `threshold` events. Counting pauses
 * meanwhile. A set has one handler, so NULL keeps the one it has. PAPI_OVERFLOW_FORCE_SW polls on a
 * timer instead of using the counter's interrupt.
 */
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
/** Turns a handler's vector into positions in the set. *count is the capacity, then the number. */
int PAPI_get_overflow_event_index(int set, long long vector, int *positions, int *count);
/** Adds each sample to bucket ((pc - base) * scale) >> 17 of the buffer. */
int PAPI_profil(void *buffer, unsigned bytes, vptr_t base, unsigned scale, int set, int code,
                int threshold, int flags);
/** PAPI_profil over several regions. The array must last for as long as the event is armed. */
int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code, int threshold, int flags);

/* Threads. Counting works in any thread without these calls. */

/** Installs the function that gives threads their ids. Later calls change nothing. */
int PAPI_thread_init(unsigned long (*id_function)(void));
/** Returns the caller's id, or (unsigned long)PAPI_EMISC before PAPI_thread_init. */
unsigned long PAPI_thread_id(void);
/** Makes the caller known to PAPI_list_threads. Using an event set does this too. */
int PAPI_register_thread(void);
/** Releases what the caller holds, as its exit would. */
int PAPI_unregister_thread(void);
/** Copies up to *count thread ids and stores how many. With NULL ids, stores the total. */
int PAPI_list_threads(unsigned long *ids, int *count);
/** Keeps a pointer for the caller in PAPI_USR1_TLS or PAPI_USR2_TLS. */
int PAPI_set_thr_specific(int tag, void *pointer);
/** Fetches it. With PAPI_TLS_ALL_THREADS in tag, pointer is a PAPI_all_thr_spec_t to fill. */
int PAPI_get_thr_specific(int tag, void **pointer);
/** Takes PAPI_USR1_LOCK or PAPI_USR2_LOCK. */
int PAPI_lock(int lock);
/** Releases it. */
int PAPI_unlock(int lock);

/* Clocks. They need no PAPI_library_init. */

/** Returns wall-clock time in cycles of a fixed-rate clock, from an arbitrary origin. */
long long PAPI_get_real_cyc(void);
/** Returns nanoseconds since 1970. It never steps, even if the system clock is set. */
long long PAPI_get_real_nsec(void);
/** PAPI_get_real_nsec in microseconds. */
long long PAPI_get_real_usec(void);
/** Returns the calling thread's CPU time in cycles at the nominal frequency. */
long long PAPI_get_virt_cyc(void);
/** Returns the calling thread's CPU time in nanoseconds. */
long long PAPI_get_virt_nsec(void);
/** PAPI_get_virt_nsec in microseconds. */
long long PAPI_get_virt_usec(void);

/* The machine and the process */

/** Describes the CPUs, their topology and their caches. NULL before PAPI_library_init. */
const PAPI_hw_info_t *PAPI_get_hardware_info(void);
/** Gives the program's path and the bounds of its segments. NULL before PAPI_library_init. */
const PAPI_exe_info_t *PAPI_get_executable_info(void);
/** Lists the shared libraries loaded just now. A later call that finds others ends the old list. */
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
/** Stores the process's use of memory. */
int PAPI_get_dmem_info(PAPI_dmem_info_t *info);
/** Stores the next class of device in a mask of PAPI_DEV_TYPE_ENUM__ bits; fails after the last. */
int PAPI_enum_dev_type(int mask, void **handle);
/** Stores a property of a class. The attribute's name gives the type; CHAR is a const char *. */
int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value);
/** Stores a property of the socket, NUMA node or hardware thread `id`. Node memory is in MiB. */
int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value);

/*
 * Regions. They need no PAPI_library_init, and nest. PAPI_EVENTS names the events, and at exit the
 * report goes to papi_hl_output/. After an error, regions are still timed and reported.
 */

/** Opens a region on the calling thread, and ends its rate counting. */
PAPI_HOT_CALL int PAPI_hl_region_begin(const char *name);
/** Records the counts so far in the innermost open region. */
PAPI_HOT_CALL int PAPI_hl_read(const char *name);
/** Closes the innermost open region, which must have that name. */
PAPI_HOT_CALL int PAPI_hl_region_end(const char *name);
/** Stops the thread's region counters until its next region, so that an event set can start. */
int PAPI_hl_stop(void);

/*
 * Rates. They need no PAPI_library_init. A thread's first call starts counting and gives zeros, and
 * each later one covers the time since the call before.
 */

/** Counts PAPI_FP_OPS, PAPI_SP_OPS or PAPI_DP_OPS, in millions a second of CPU time. */
int PAPI_flops_rate(int code, float *real_seconds, float *cpu_seconds, long long *operations,
                    float *mflops);
/** The same for PAPI_FP_INS, PAPI_VEC_SP or PAPI_VEC_DP. */
int PAPI_flips_rate(int code, float *real_seconds, float *cpu_seconds, long long *instructions,
                    float *mflips);
/** Counts instructions per cycle. */
int PAPI_ipc(float *real_seconds, float *cpu_seconds, long long *instructions, float *ipc);
/** Counts any event per cycle; 0 means PAPI_TOT_INS. Without PAPI_REF_CYC, those cycles stay 0. */
int PAPI_epc(int code, float *real_seconds, float *cpu_seconds, long long *reference_cycles,
             long long *core_cycles, long long *count, float *epc);
/** Ends the thread's rate counting. */
int PAPI_rate_stop(void);

/* The calls of PAPI 5 that PAPI 6 removed. They need no PAPI_library_init. */

/** Returns the number of CPU counters. */
int PAPI_num_counters(void);
/** Starts counting these events in the calling thread. */
int PAPI_start_counters(int *codes, int count);
/** Stores the counts and resets them. */
int PAPI_read_counters(long long *values, int count);
/** Adds the counts onto values and resets them. */
int PAPI_accum_counters(long long *values, int count);
/** Stops counting and stores the counts. It also ends a rate call. */
int PAPI_stop_counters(long long *values, int count);
/** Counts PAPI_FP_OPS. Times and count run from the first call, the rate from the last one. */
int PAPI_flops(float *real_seconds, float *cpu_seconds, long long *operations, float *mflops);
/** The same for PAPI_FP_INS. */
int PAPI_flips(float *real_seconds, float *cpu_seconds, long long *instructions, float *mflips);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
