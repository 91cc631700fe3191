/* Structures of the PAPI 7.2 interface, in its binary layout. Include papi.h, not this file. */
#ifndef PAPI_TYPES_H
#define PAPI_TYPES_H

#include "papi_constants.h"

typedef void *vptr_t;
typedef unsigned long PAPI_thread_id_t;
typedef char *PAPI_user_defined_events_file_t;
typedef int (*PAPI_debug_handler_t)(int code);
typedef void (*PAPI_overflow_handler_t)(int set, void *pc, long long vector, void *ucontext);

typedef struct _papi_all_thr_spec {
    int num; /* capacity in, count out */
    PAPI_thread_id_t *id;
    void **data;
} PAPI_all_thr_spec_t;

typedef struct _papi_sprofil {
    void *pr_base;     /* the buckets */
    unsigned pr_size;  /* their size in bytes */
    vptr_t pr_off;     /* the lowest address covered */
    unsigned pr_scale; /* an address goes to bucket ((address - pr_off) * pr_scale) >> 17 */
} PAPI_sprofil_t;

typedef struct _papi_address_map {
    char name[PAPI_HUGE_STR_LEN];
    vptr_t text_start, text_end;
    vptr_t data_start, data_end;
    vptr_t bss_start, bss_end;
} PAPI_address_map_t;

typedef struct _papi_program_info {
    char fullname[PAPI_HUGE_STR_LEN];
    PAPI_address_map_t address_info;
} PAPI_exe_info_t;

typedef struct _papi_shared_lib_info {
    PAPI_address_map_t *map;
    int count;
} PAPI_shlib_info_t;

/* In KiB, except pagesize, which is in bytes. */
typedef struct _dmem_t {
    long long peak, size, resident, high_water_mark, shared, text;
    long long library, heap, locked, stack, pagesize, pte;
} PAPI_dmem_info_t;

typedef struct _papi_mh_tlb_info {
    int type, num_entries, page_size, associativity;
} PAPI_mh_tlb_info_t;

typedef struct _papi_mh_cache_info {
    int type, size, line_size, num_lines, associativity;
} PAPI_mh_cache_info_t;

typedef struct _papi_mh_level_info {
    PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
    PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

typedef struct _papi_mh_info {
    int levels;
    PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

typedef struct _papi_hw_info {
    int ncpu;    /* hardware threads per NUMA node */
    int threads; /* per core */
    int cores;   /* per socket */
    int sockets;
    int nnodes;
    int totalcpus;
    int vendor;
    char vendor_string[PAPI_MAX_STR_LEN];
    int model;
    char model_string[PAPI_MAX_STR_LEN];
    float revision;
    int cpuid_family, cpuid_model, cpuid_stepping;
    int cpu_max_mhz, cpu_min_mhz;
    PAPI_mh_info_t mem_hierarchy;
    int virtualized;
    char virtual_vendor_string[PAPI_MAX_STR_LEN];
    char virtual_vendor_version[PAPI_MAX_STR_LEN];
    float mhz; /* the nominal frequency, as is clock_mhz */
    int clock_mhz;
    int reserved[8];
} PAPI_hw_info_t;

typedef struct _papi_component_option {
    char name[PAPI_MAX_STR_LEN];
    char short_name[PAPI_MIN_STR_LEN];
    char description[PAPI_MAX_STR_LEN];
    char version[PAPI_MIN_STR_LEN];
    char support_version[PAPI_MIN_STR_LEN];
    char kernel_version[PAPI_MIN_STR_LEN];
    char disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled; /* 0, or the error code that explains it */
    char partially_disabled_reason[PAPI_HUGE_STR_LEN];
    int partially_disabled;
    int initialized;
    int CmpIdx;
    int num_cntrs;     /* events that can be counted at once */
    int num_mpx_cntrs; /* the same for a multiplexed set */
    int num_preset_events, num_native_events;
    int default_domain, available_domains;
    int default_granularity, available_granularities;
    int hardware_intr_sig;
    int component_type;
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[8];
    unsigned hardware_intr : 1;
    unsigned precise_intr : 1;
    unsigned posix1b_timers : 1;
    unsigned kernel_profile : 1;
    unsigned kernel_multiplex : 1;
    unsigned fast_counter_read : 1;
    unsigned fast_real_timer : 1;
    unsigned fast_virtual_timer : 1;
    unsigned attach : 1;
    unsigned attach_must_ptrace : 1;
    unsigned cntr_umasks : 1;
    unsigned cpu : 1;
    unsigned inherit : 1;
    unsigned reserved_bits : 19;
} PAPI_component_info_t;

typedef struct event_info {
    unsigned event_code;
    char symbol[PAPI_HUGE_STR_LEN];
    char short_descr[PAPI_MIN_STR_LEN];
    char long_descr[PAPI_HUGE_STR_LEN];
    int component_index;
    char units[PAPI_MIN_STR_LEN];
    int location, data_type, value_type, timescope, update_type, update_freq;
    unsigned count; /* a preset's native terms, in code and name; 0 if it is unavailable */
    unsigned event_type;
    char derived[PAPI_MIN_STR_LEN];
    char postfix[PAPI_2MAX_STR_LEN];
    unsigned code[PAPI_MAX_INFO_TERMS];
    char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
    char note[PAPI_HUGE_STR_LEN]; /* a caveat, or why the preset is unavailable */
    int num_quals;
    char quals[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
    char quals_descrs[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
} PAPI_event_info_t;

typedef struct _papi_preload_option {
    char lib_preload_env[PAPI_MAX_STR_LEN];
    char lib_preload_sep;
    char lib_dir_env[PAPI_MAX_STR_LEN];
    char lib_dir_sep;
} PAPI_preload_info_t;

typedef struct _papi_debug_option {
    int level;
    PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct _papi_inherit_option {
    int eventset, inherit;
} PAPI_inherit_option_t;

typedef struct _papi_granularity_option {
    int def_cidx, eventset, granularity;
} PAPI_granularity_option_t;

typedef struct _papi_domain_option {
    int def_cidx, eventset, domain;
} PAPI_domain_option_t;

typedef struct _papi_attach_option {
    int eventset;
    unsigned long tid;
} PAPI_attach_option_t;

typedef struct _papi_cpu_option {
    int eventset;
    unsigned cpu_num;
} PAPI_cpu_option_t;

typedef struct _papi_multiplex_option {
    int eventset, ns, flags;
} PAPI_multiplex_option_t;

typedef struct _papi_itimer_option {
    int itimer_num, itimer_sig, ns, flags;
} PAPI_itimer_option_t;

typedef struct _papi_mpx_info {
    int timer_sig, timer_num, timer_us;
} PAPI_mpx_info_t;

typedef struct _papi_addr_range_option {
    int eventset;
    vptr_t start, end;
    int start_off, end_off;
} PAPI_addr_range_option_t;

typedef union {
    PAPI_preload_info_t preload;
    PAPI_debug_option_t debug;
    PAPI_inherit_option_t inherit;
    PAPI_granularity_option_t granularity, defgranularity;
    PAPI_domain_option_t domain, defdomain;
    PAPI_attach_option_t attach;
    PAPI_cpu_option_t cpu;
    PAPI_multiplex_option_t multiplex;
    PAPI_itimer_option_t itimer;
    PAPI_hw_info_t *hw_info;
    PAPI_shlib_info_t *shlib_info;
    PAPI_exe_info_t *exe_info;
    PAPI_component_info_t *cmp_info;
    PAPI_addr_range_option_t addr;
    PAPI_user_defined_events_file_t events_file;
} PAPI_option_t;

#endif
