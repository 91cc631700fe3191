/* Tally's declarations of the kernel's structures, against those of the installed headers. */
#include "platform/perf_abi.h"
#include "support/test.h"

#include <stddef.h>
#include <string.h>

/* Bit fields have no offset, so each side gets the value in an otherwise empty structure. */
#define CHECK_SAME(type, field, value)                                                             \
    do {                                                                                           \
        static struct type own;                                                                    \
        static struct system_##type theirs;                                                        \
        own.field = theirs.field = value;                                                          \
        check_same_bytes(#field, &own, sizeof own, &theirs, sizeof theirs);                        \
    } while (0)
#define ATTR_FLAG(name) CHECK_SAME(perf_event_attr, name, 1)
#define ATTR_FIELD(name) CHECK_SAME(perf_event_attr, name, -1)
#define PAGE_FLAG(name) CHECK_SAME(perf_event_mmap_page, name, 1)
#define PAGE_FIELD(name) CHECK_SAME(perf_event_mmap_page, name, -1)

static void check_same_bytes(const char *field, const void *own, size_t own_size,
                             const void *theirs, size_t their_size)
{
    if (memcmp(own, theirs, own_size < their_size ? own_size : their_size) != 0)
        test_fail(CHECK_SITE("the layout"), "differs from the system's at %s", field);
    test_count_assertion();
}

TEST(the_attributes_of_linux_4_18_lie_where_the_system_has_them)
{
    ATTR_FIELD(type);
    ATTR_FIELD(size);
    ATTR_FIELD(config);
    ATTR_FIELD(sample_period);
    ATTR_FIELD(sample_freq);
    ATTR_FIELD(sample_type);
    ATTR_FIELD(read_format);
    ATTR_FIELD(wakeup_events);
    ATTR_FIELD(wakeup_watermark);
    ATTR_FIELD(bp_type);
    ATTR_FIELD(config1);
    ATTR_FIELD(bp_addr);
    ATTR_FIELD(config2);
    ATTR_FIELD(bp_len);
    ATTR_FIELD(branch_sample_type);
    ATTR_FIELD(sample_regs_user);
    ATTR_FIELD(sample_stack_user);
    ATTR_FIELD(clockid);
    ATTR_FIELD(sample_regs_intr);
    ATTR_FIELD(aux_watermark);
    ATTR_FIELD(sample_max_stack);
    ATTR_FLAG(disabled);
    ATTR_FLAG(inherit);
    ATTR_FLAG(pinned);
    ATTR_FLAG(exclusive);
    ATTR_FLAG(exclude_user);
    ATTR_FLAG(exclude_kernel);
    ATTR_FLAG(exclude_hv);
    ATTR_FLAG(exclude_idle);
    ATTR_FLAG(mmap);
    ATTR_FLAG(comm);
    ATTR_FLAG(freq);
    ATTR_FLAG(inherit_stat);
    ATTR_FLAG(enable_on_exec);
    ATTR_FLAG(task);
    ATTR_FLAG(watermark);
    ATTR_FLAG(mmap_data);
    ATTR_FLAG(sample_id_all);
    ATTR_FLAG(exclude_host);
    ATTR_FLAG(exclude_guest);
    ATTR_FLAG(exclude_callchain_kernel);
    ATTR_FLAG(exclude_callchain_user);
    ATTR_FLAG(mmap2);
    ATTR_FLAG(comm_exec);
    ATTR_FLAG(use_clockid);
    ATTR_FLAG(context_switch);
    ATTR_FLAG(write_backward);
    ATTR_FLAG(namespaces);
    CHECK_SAME(perf_event_attr, precise_ip, 3);
}

TEST(the_page_of_linux_4_18_lies_as_the_system_has_it)
{
    PAGE_FIELD(version);
    PAGE_FIELD(compat_version);
    PAGE_FIELD(lock);
    PAGE_FIELD(index);
    PAGE_FIELD(offset);
    PAGE_FIELD(time_enabled);
    PAGE_FIELD(time_running);
    PAGE_FIELD(capabilities);
    PAGE_FIELD(pmc_width);
    PAGE_FIELD(time_shift);
    PAGE_FIELD(time_mult);
    PAGE_FIELD(time_offset);
    PAGE_FIELD(time_zero);
    PAGE_FIELD(size);
    PAGE_FIELD(data_head);
    PAGE_FIELD(data_tail);
    PAGE_FIELD(data_offset);
    PAGE_FIELD(data_size);
    PAGE_FIELD(aux_head);
    PAGE_FIELD(aux_tail);
    PAGE_FIELD(aux_offset);
    PAGE_FIELD(aux_size);
    PAGE_FLAG(cap_bit0);
    PAGE_FLAG(cap_bit0_is_deprecated);
    PAGE_FLAG(cap_user_rdpmc);
    PAGE_FLAG(cap_user_time);
    PAGE_FLAG(cap_user_time_zero);
}

/* Released recordings have attributes of this size, and the timer's mark at this place. */
TEST(the_attributes_have_one_size_in_every_build)
{
    CHECK_EQ(sizeof(struct perf_event_attr), 128);
    CHECK_EQ(offsetof(struct perf_event_attr, sig_data), 120);
}

enum { OWN_SAMPLE_AUX = PERF_SAMPLE_AUX, OWN_CGROUP_SWITCHES = PERF_COUNT_SW_CGROUP_SWITCHES };
#undef PERF_SAMPLE_AUX
#undef PERF_COUNT_SW_CGROUP_SWITCHES

TEST(what_came_later_agrees_with_headers_that_have_it)
{
#ifdef PERF_ATTR_SIZE_VER7
    ATTR_FLAG(ksymbol);
    ATTR_FLAG(bpf_event);
    ATTR_FLAG(aux_output);
    ATTR_FLAG(cgroup);
    ATTR_FLAG(text_poke);
    ATTR_FLAG(build_id);
    ATTR_FLAG(inherit_thread);
    ATTR_FLAG(remove_on_exec);
    ATTR_FLAG(sigtrap);
    ATTR_FIELD(aux_sample_size);
    ATTR_FIELD(sig_data);
    PAGE_FLAG(cap_user_time_short);
    PAGE_FIELD(time_cycles);
    PAGE_FIELD(time_mask);
    CHECK_EQ(OWN_SAMPLE_AUX, PERF_SAMPLE_AUX);
    CHECK_EQ(OWN_CGROUP_SWITCHES, PERF_COUNT_SW_CGROUP_SWITCHES);
#else
    SKIP("the kernel's headers are older than Linux 5.13");
#endif
}
