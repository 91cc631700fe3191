/* The structures that a program compiled for PAPI 7.0 or 7.1 has built in. */
#ifndef TALLY_CTESTS_API_ABI_OLD_LAYOUTS_H
#define TALLY_CTESTS_API_ABI_OLD_LAYOUTS_H

struct old_component_info {
    char name[128];
    char short_name[64];
    char description[128];
    char version[64];
    char support_version[64];
    char kernel_version[64];
    char disabled_reason[1024];
    int disabled;
    int initialized;
    int CmpIdx;
    int num_cntrs;
    int num_mpx_cntrs;
    int num_preset_events;
    int num_native_events;
    int default_domain;
    int available_domains;
    int default_granularity;
    int available_granularities;
    int hardware_intr_sig;
    int component_type;
    char *pmu_names[80];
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
};

struct old_event_info {
    unsigned event_code;
    char symbol[1024];
    char short_descr[64];
    char long_descr[1024];
    int component_index;
    char units[64];
    int location;
    int data_type;
    int value_type;
    int timescope;
    int update_type;
    int update_freq;
    unsigned count;
    unsigned event_type;
    char derived[64];
    char postfix[256];
    unsigned code[12];
    char name[12][256];
    char note[1024];
};

#endif
