/*
 * The kernel's perf_event interface, the same whichever kernel's headers are installed, from Linux
 * 4.18 on. Include this instead of <linux/perf_event.h>.
 *
 * The two structures that have grown since then are declared here as Linux 5.13 has them. So a
 * binary that was built on an old system uses what a new kernel offers, and every build writes the
 * same perf.data. An old kernel takes the longer attributes as long as the part that it does not
 * know is zero, and leaves the page's newer fields zero.
 */
#ifndef TALLY_PLATFORM_PERF_ABI_H
#define TALLY_PLATFORM_PERF_ABI_H

/* The system's declarations get other names, under which a test compares them with these. */
#define perf_event_attr system_perf_event_attr
#define perf_event_mmap_page system_perf_event_mmap_page
#include <linux/perf_event.h>
#undef perf_event_attr
#undef perf_event_mmap_page

/* Macros, because they must hide the enumerators of headers that have them. */
#define PERF_SAMPLE_AUX (1U << 20)       /* Linux 5.5 */
#define PERF_COUNT_SW_CGROUP_SWITCHES 11 /* Linux 5.13 */

#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID (1 << 14) /* Linux 5.12 */
#endif

struct perf_event_attr {
    __u32 type, size;
    __u64 config;
    union {
        __u64 sample_period, sample_freq;
    };
    __u64 sample_type, read_format;
    __extension__ __u64 disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1,
        exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1, mmap : 1, comm : 1, freq : 1,
        inherit_stat : 1, enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2,
        mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1,
        exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1,
        use_clockid : 1, context_switch : 1, write_backward : 1, namespaces : 1;
    /* Linux 4.18 refuses each of these flags with EINVAL. */
    __extension__ __u64 ksymbol : 1, bpf_event : 1, aux_output : 1, cgroup : 1, text_poke : 1,
        build_id : 1, inherit_thread : 1, remove_on_exec : 1, sigtrap : 1, unused_flags : 26;
    union {
        __u32 wakeup_events, wakeup_watermark;
    };
    __u32 bp_type;
    union {
        __u64 config1, bp_addr;
    };
    union {
        __u64 config2, bp_len;
    };
    __u64 branch_sample_type, sample_regs_user;
    __u32 sample_stack_user;
    __s32 clockid;
    __u64 sample_regs_intr;
    __u32 aux_watermark;
    __u16 sample_max_stack, unused_after_stack;
    /* Linux 4.18's structure ends here. It refuses anything but zero in the rest with E2BIG. */
    __u32 aux_sample_size, unused_after_aux;
    __u64 sig_data;
};

struct perf_event_mmap_page {
    __u32 version, compat_version, lock, index;
    __s64 offset;
    __u64 time_enabled, time_running;
    union {
        __u64 capabilities;
        struct {
            __extension__ __u64 cap_bit0 : 1, cap_bit0_is_deprecated : 1, cap_user_rdpmc : 1,
                cap_user_time : 1, cap_user_time_zero : 1, cap_user_time_short : 1,
                unused_capabilities : 58;
        };
    };
    __u16 pmc_width, time_shift;
    __u32 time_mult;
    __u64 time_offset, time_zero;
    __u32 size, unused_after_size;
    __u64 time_cycles, time_mask; /* with cap_user_time_short, from Linux 5.9 on */
    __u8 unused[928];             /* the ring's fields begin at 1 KiB */
    __u64 data_head, data_tail, data_offset, data_size;
    __u64 aux_head, aux_tail, aux_offset, aux_size;
};

#endif
