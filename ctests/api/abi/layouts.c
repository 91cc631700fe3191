#include "api/abi/old_layouts.h"
#include "api/abi/pins.h"

#include <stdint.h>
#include <string.h>

static void need_lp64(void)
{
    if (sizeof(void *) != 8 || sizeof(long) != 8)
        SKIP("the layouts are known for LP64 only");
}

TEST(component_info_is_pinned)
{
    need_lp64();
    PIN_SIZE(PAPI_component_info_t, 3296);
    PIN_FIELD(PAPI_component_info_t, name, 0, 128);
    PIN_FIELD(PAPI_component_info_t, short_name, 128, 64);
    PIN_FIELD(PAPI_component_info_t, description, 192, 128);
    PIN_FIELD(PAPI_component_info_t, version, 320, 64);
    PIN_FIELD(PAPI_component_info_t, support_version, 384, 64);
    PIN_FIELD(PAPI_component_info_t, kernel_version, 448, 64);
    PIN_FIELD(PAPI_component_info_t, disabled_reason, 512, 1024);
    PIN_FIELD(PAPI_component_info_t, disabled, 1536, 4);
    PIN_FIELD(PAPI_component_info_t, partially_disabled_reason, 1540, 1024);
    PIN_FIELD(PAPI_component_info_t, partially_disabled, 2564, 4);
    PIN_FIELD(PAPI_component_info_t, initialized, 2568, 4);
    PIN_FIELD(PAPI_component_info_t, CmpIdx, 2572, 4);
    PIN_FIELD(PAPI_component_info_t, num_cntrs, 2576, 4);
    PIN_FIELD(PAPI_component_info_t, num_mpx_cntrs, 2580, 4);
    PIN_FIELD(PAPI_component_info_t, num_preset_events, 2584, 4);
    PIN_FIELD(PAPI_component_info_t, num_native_events, 2588, 4);
    PIN_FIELD(PAPI_component_info_t, default_domain, 2592, 4);
    PIN_FIELD(PAPI_component_info_t, available_domains, 2596, 4);
    PIN_FIELD(PAPI_component_info_t, default_granularity, 2600, 4);
    PIN_FIELD(PAPI_component_info_t, available_granularities, 2604, 4);
    PIN_FIELD(PAPI_component_info_t, hardware_intr_sig, 2608, 4);
    PIN_FIELD(PAPI_component_info_t, component_type, 2612, 4);
    PIN_FIELD(PAPI_component_info_t, pmu_names, 2616, 640);
    PIN_FIELD(PAPI_component_info_t, reserved, 3256, 32);
}

static void check_flags(const struct check_site *site, const PAPI_component_info_t *info,
                        uint32_t bits)
{
    uint32_t word;

    memcpy(&word, (const char *)info + 3288, sizeof word);
    check_equal(site, word, bits);
}

#define PIN_FLAG(field, value, bit)                                                                \
    check_flags(CHECK_SITE(#field), &(PAPI_component_info_t){.field = (value)},                    \
                (uint32_t)(value) << (bit))

TEST(component_flags_are_pinned)
{
    need_lp64();
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
        SKIP("the bits are known for little-endian machines only");
    PIN_FLAG(hardware_intr, 1, 0);
    PIN_FLAG(precise_intr, 1, 1);
    PIN_FLAG(posix1b_timers, 1, 2);
    PIN_FLAG(kernel_profile, 1, 3);
    PIN_FLAG(kernel_multiplex, 1, 4);
    PIN_FLAG(fast_counter_read, 1, 5);
    PIN_FLAG(fast_real_timer, 1, 6);
    PIN_FLAG(fast_virtual_timer, 1, 7);
    PIN_FLAG(attach, 1, 8);
    PIN_FLAG(attach_must_ptrace, 1, 9);
    PIN_FLAG(cntr_umasks, 1, 10);
    PIN_FLAG(cpu, 1, 11);
    PIN_FLAG(inherit, 1, 12);
    PIN_FLAG(reserved_bits, 0x7ffff, 13);
}

TEST(event_info_is_pinned)
{
    PIN_SIZE(PAPI_event_info_t, 23068);
    PIN_FIELD(PAPI_event_info_t, event_code, 0, 4);
    PIN_FIELD(PAPI_event_info_t, symbol, 4, 1024);
    PIN_FIELD(PAPI_event_info_t, short_descr, 1028, 64);
    PIN_FIELD(PAPI_event_info_t, long_descr, 1092, 1024);
    PIN_FIELD(PAPI_event_info_t, component_index, 2116, 4);
    PIN_FIELD(PAPI_event_info_t, units, 2120, 64);
    PIN_FIELD(PAPI_event_info_t, location, 2184, 4);
    PIN_FIELD(PAPI_event_info_t, data_type, 2188, 4);
    PIN_FIELD(PAPI_event_info_t, value_type, 2192, 4);
    PIN_FIELD(PAPI_event_info_t, timescope, 2196, 4);
    PIN_FIELD(PAPI_event_info_t, update_type, 2200, 4);
    PIN_FIELD(PAPI_event_info_t, update_freq, 2204, 4);
    PIN_FIELD(PAPI_event_info_t, count, 2208, 4);
    PIN_FIELD(PAPI_event_info_t, event_type, 2212, 4);
    PIN_FIELD(PAPI_event_info_t, derived, 2216, 64);
    PIN_FIELD(PAPI_event_info_t, postfix, 2280, 256);
    PIN_FIELD(PAPI_event_info_t, code, 2536, 48);
    PIN_FIELD(PAPI_event_info_t, name, 2584, 3072);
    PIN_FIELD(PAPI_event_info_t, note, 5656, 1024);
    PIN_FIELD(PAPI_event_info_t, num_quals, 6680, 4);
    PIN_FIELD(PAPI_event_info_t, quals, 6684, 8192);
    PIN_FIELD(PAPI_event_info_t, quals_descrs, 14876, 8192);
}

TEST(process_structures_are_pinned)
{
    need_lp64();
    PIN_SIZE(PAPI_all_thr_spec_t, 24);
    PIN_FIELD(PAPI_all_thr_spec_t, num, 0, 4);
    PIN_FIELD(PAPI_all_thr_spec_t, id, 8, 8);
    PIN_FIELD(PAPI_all_thr_spec_t, data, 16, 8);

    PIN_SIZE(PAPI_sprofil_t, 32);
    PIN_FIELD(PAPI_sprofil_t, pr_base, 0, 8);
    PIN_FIELD(PAPI_sprofil_t, pr_size, 8, 4);
    PIN_FIELD(PAPI_sprofil_t, pr_off, 16, 8);
    PIN_FIELD(PAPI_sprofil_t, pr_scale, 24, 4);

    PIN_SIZE(PAPI_address_map_t, 1072);
    PIN_FIELD(PAPI_address_map_t, name, 0, 1024);
    PIN_FIELD(PAPI_address_map_t, text_start, 1024, 8);
    PIN_FIELD(PAPI_address_map_t, text_end, 1032, 8);
    PIN_FIELD(PAPI_address_map_t, data_start, 1040, 8);
    PIN_FIELD(PAPI_address_map_t, data_end, 1048, 8);
    PIN_FIELD(PAPI_address_map_t, bss_start, 1056, 8);
    PIN_FIELD(PAPI_address_map_t, bss_end, 1064, 8);

    PIN_SIZE(PAPI_exe_info_t, 2096);
    PIN_FIELD(PAPI_exe_info_t, fullname, 0, 1024);
    PIN_FIELD(PAPI_exe_info_t, address_info, 1024, 1072);

    PIN_SIZE(PAPI_shlib_info_t, 16);
    PIN_FIELD(PAPI_shlib_info_t, map, 0, 8);
    PIN_FIELD(PAPI_shlib_info_t, count, 8, 4);

    PIN_SIZE(PAPI_dmem_info_t, 96);
    PIN_FIELD(PAPI_dmem_info_t, peak, 0, 8);
    PIN_FIELD(PAPI_dmem_info_t, size, 8, 8);
    PIN_FIELD(PAPI_dmem_info_t, resident, 16, 8);
    PIN_FIELD(PAPI_dmem_info_t, high_water_mark, 24, 8);
    PIN_FIELD(PAPI_dmem_info_t, shared, 32, 8);
    PIN_FIELD(PAPI_dmem_info_t, text, 40, 8);
    PIN_FIELD(PAPI_dmem_info_t, library, 48, 8);
    PIN_FIELD(PAPI_dmem_info_t, heap, 56, 8);
    PIN_FIELD(PAPI_dmem_info_t, locked, 64, 8);
    PIN_FIELD(PAPI_dmem_info_t, stack, 72, 8);
    PIN_FIELD(PAPI_dmem_info_t, pagesize, 80, 8);
    PIN_FIELD(PAPI_dmem_info_t, pte, 88, 8);
}

TEST(option_structures_are_pinned)
{
    need_lp64();
    PIN_SIZE(PAPI_itimer_option_t, 16);
    PIN_FIELD(PAPI_itimer_option_t, itimer_num, 0, 4);
    PIN_FIELD(PAPI_itimer_option_t, itimer_sig, 4, 4);
    PIN_FIELD(PAPI_itimer_option_t, ns, 8, 4);
    PIN_FIELD(PAPI_itimer_option_t, flags, 12, 4);

    PIN_SIZE(PAPI_inherit_option_t, 8);
    PIN_FIELD(PAPI_inherit_option_t, eventset, 0, 4);
    PIN_FIELD(PAPI_inherit_option_t, inherit, 4, 4);

    PIN_SIZE(PAPI_domain_option_t, 12);
    PIN_FIELD(PAPI_domain_option_t, def_cidx, 0, 4);
    PIN_FIELD(PAPI_domain_option_t, eventset, 4, 4);
    PIN_FIELD(PAPI_domain_option_t, domain, 8, 4);

    PIN_SIZE(PAPI_granularity_option_t, 12);
    PIN_FIELD(PAPI_granularity_option_t, def_cidx, 0, 4);
    PIN_FIELD(PAPI_granularity_option_t, eventset, 4, 4);
    PIN_FIELD(PAPI_granularity_option_t, granularity, 8, 4);

    PIN_SIZE(PAPI_preload_info_t, 258);
    PIN_FIELD(PAPI_preload_info_t, lib_preload_env, 0, 128);
    PIN_FIELD(PAPI_preload_info_t, lib_preload_sep, 128, 1);
    PIN_FIELD(PAPI_preload_info_t, lib_dir_env, 129, 128);
    PIN_FIELD(PAPI_preload_info_t, lib_dir_sep, 257, 1);

    PIN_SIZE(PAPI_mpx_info_t, 12);
    PIN_FIELD(PAPI_mpx_info_t, timer_sig, 0, 4);
    PIN_FIELD(PAPI_mpx_info_t, timer_num, 4, 4);
    PIN_FIELD(PAPI_mpx_info_t, timer_us, 8, 4);

    PIN_SIZE(PAPI_debug_option_t, 16);
    PIN_FIELD(PAPI_debug_option_t, level, 0, 4);
    PIN_FIELD(PAPI_debug_option_t, handler, 8, 8);

    PIN_SIZE(PAPI_attach_option_t, 16);
    PIN_FIELD(PAPI_attach_option_t, eventset, 0, 4);
    PIN_FIELD(PAPI_attach_option_t, tid, 8, 8);

    PIN_SIZE(PAPI_cpu_option_t, 8);
    PIN_FIELD(PAPI_cpu_option_t, eventset, 0, 4);
    PIN_FIELD(PAPI_cpu_option_t, cpu_num, 4, 4);

    PIN_SIZE(PAPI_multiplex_option_t, 12);
    PIN_FIELD(PAPI_multiplex_option_t, eventset, 0, 4);
    PIN_FIELD(PAPI_multiplex_option_t, ns, 4, 4);
    PIN_FIELD(PAPI_multiplex_option_t, flags, 8, 4);

    PIN_SIZE(PAPI_addr_range_option_t, 32);
    PIN_FIELD(PAPI_addr_range_option_t, eventset, 0, 4);
    PIN_FIELD(PAPI_addr_range_option_t, start, 8, 8);
    PIN_FIELD(PAPI_addr_range_option_t, end, 16, 8);
    PIN_FIELD(PAPI_addr_range_option_t, start_off, 24, 4);
    PIN_FIELD(PAPI_addr_range_option_t, end_off, 28, 4);

    PIN_SIZE(PAPI_option_t, 264);
    PIN_FIELD(PAPI_option_t, preload, 0, 258);
    PIN_FIELD(PAPI_option_t, debug, 0, 16);
    PIN_FIELD(PAPI_option_t, inherit, 0, 8);
    PIN_FIELD(PAPI_option_t, granularity, 0, 12);
    PIN_FIELD(PAPI_option_t, defgranularity, 0, 12);
    PIN_FIELD(PAPI_option_t, domain, 0, 12);
    PIN_FIELD(PAPI_option_t, defdomain, 0, 12);
    PIN_FIELD(PAPI_option_t, attach, 0, 16);
    PIN_FIELD(PAPI_option_t, cpu, 0, 8);
    PIN_FIELD(PAPI_option_t, multiplex, 0, 12);
    PIN_FIELD(PAPI_option_t, itimer, 0, 16);
    PIN_FIELD(PAPI_option_t, hw_info, 0, 8);
    PIN_FIELD(PAPI_option_t, shlib_info, 0, 8);
    PIN_FIELD(PAPI_option_t, exe_info, 0, 8);
    PIN_FIELD(PAPI_option_t, cmp_info, 0, 8);
    PIN_FIELD(PAPI_option_t, addr, 0, 32);
    PIN_FIELD(PAPI_option_t, events_file, 0, 8);
}

TEST(hardware_structures_are_pinned)
{
    need_lp64();
    PIN_SIZE(PAPI_mh_tlb_info_t, 16);
    PIN_FIELD(PAPI_mh_tlb_info_t, type, 0, 4);
    PIN_FIELD(PAPI_mh_tlb_info_t, num_entries, 4, 4);
    PIN_FIELD(PAPI_mh_tlb_info_t, page_size, 8, 4);
    PIN_FIELD(PAPI_mh_tlb_info_t, associativity, 12, 4);

    PIN_SIZE(PAPI_mh_cache_info_t, 20);
    PIN_FIELD(PAPI_mh_cache_info_t, type, 0, 4);
    PIN_FIELD(PAPI_mh_cache_info_t, size, 4, 4);
    PIN_FIELD(PAPI_mh_cache_info_t, line_size, 8, 4);
    PIN_FIELD(PAPI_mh_cache_info_t, num_lines, 12, 4);
    PIN_FIELD(PAPI_mh_cache_info_t, associativity, 16, 4);

    PIN_SIZE(PAPI_mh_level_t, 216);
    PIN_FIELD(PAPI_mh_level_t, tlb, 0, 96);
    PIN_FIELD(PAPI_mh_level_t, cache, 96, 120);

    PIN_SIZE(PAPI_mh_info_t, 868);
    PIN_FIELD(PAPI_mh_info_t, levels, 0, 4);
    PIN_FIELD(PAPI_mh_info_t, level, 4, 864);

    PIN_SIZE(PAPI_hw_info_t, 1480);
    PIN_FIELD(PAPI_hw_info_t, ncpu, 0, 4);
    PIN_FIELD(PAPI_hw_info_t, threads, 4, 4);
    PIN_FIELD(PAPI_hw_info_t, cores, 8, 4);
    PIN_FIELD(PAPI_hw_info_t, sockets, 12, 4);
    PIN_FIELD(PAPI_hw_info_t, nnodes, 16, 4);
    PIN_FIELD(PAPI_hw_info_t, totalcpus, 20, 4);
    PIN_FIELD(PAPI_hw_info_t, vendor, 24, 4);
    PIN_FIELD(PAPI_hw_info_t, vendor_string, 28, 128);
    PIN_FIELD(PAPI_hw_info_t, model, 156, 4);
    PIN_FIELD(PAPI_hw_info_t, model_string, 160, 128);
    PIN_FIELD(PAPI_hw_info_t, revision, 288, 4);
    PIN_FIELD(PAPI_hw_info_t, cpuid_family, 292, 4);
    PIN_FIELD(PAPI_hw_info_t, cpuid_model, 296, 4);
    PIN_FIELD(PAPI_hw_info_t, cpuid_stepping, 300, 4);
    PIN_FIELD(PAPI_hw_info_t, cpu_max_mhz, 304, 4);
    PIN_FIELD(PAPI_hw_info_t, cpu_min_mhz, 308, 4);
    PIN_FIELD(PAPI_hw_info_t, mem_hierarchy, 312, 868);
    PIN_FIELD(PAPI_hw_info_t, virtualized, 1180, 4);
    PIN_FIELD(PAPI_hw_info_t, virtual_vendor_string, 1184, 128);
    PIN_FIELD(PAPI_hw_info_t, virtual_vendor_version, 1312, 128);
    PIN_FIELD(PAPI_hw_info_t, mhz, 1440, 4);
    PIN_FIELD(PAPI_hw_info_t, clock_mhz, 1444, 4);
    PIN_FIELD(PAPI_hw_info_t, reserved, 1448, 32);
}

TEST(simple_types_are_pinned)
{
    CHECK(_Generic((vptr_t)0, void * : true, default : false));
    CHECK(_Generic((PAPI_thread_id_t)0, unsigned long : true, default : false));
    CHECK(_Generic((PAPI_user_defined_events_file_t)0, char * : true, default : false));
    CHECK(_Generic((PAPI_debug_handler_t)0, int (*)(int) : true, default : false));
    CHECK(_Generic((PAPI_overflow_handler_t)0, void (*)(int, void *, long long, void *)
                   : true, default
                   : false));
    PIN_SIZE(PAPI_dev_type_id_e, 4);
    PIN_SIZE(PAPI_dev_type_attr_e, 4);
    PIN_SIZE(PAPI_dev_attr_e, 4);
}

/* The tests of old callers rest on these. */
TEST(old_layouts_are_pinned)
{
    need_lp64();
    PIN_SIZE(struct old_component_info, 2272);
    PIN_FIELD(struct old_component_info, name, 0, 128);
    PIN_FIELD(struct old_component_info, short_name, 128, 64);
    PIN_FIELD(struct old_component_info, description, 192, 128);
    PIN_FIELD(struct old_component_info, version, 320, 64);
    PIN_FIELD(struct old_component_info, support_version, 384, 64);
    PIN_FIELD(struct old_component_info, kernel_version, 448, 64);
    PIN_FIELD(struct old_component_info, disabled_reason, 512, 1024);
    PIN_FIELD(struct old_component_info, disabled, 1536, 4);
    PIN_FIELD(struct old_component_info, initialized, 1540, 4);
    PIN_FIELD(struct old_component_info, CmpIdx, 1544, 4);
    PIN_FIELD(struct old_component_info, num_cntrs, 1548, 4);
    PIN_FIELD(struct old_component_info, num_mpx_cntrs, 1552, 4);
    PIN_FIELD(struct old_component_info, num_preset_events, 1556, 4);
    PIN_FIELD(struct old_component_info, num_native_events, 1560, 4);
    PIN_FIELD(struct old_component_info, default_domain, 1564, 4);
    PIN_FIELD(struct old_component_info, available_domains, 1568, 4);
    PIN_FIELD(struct old_component_info, default_granularity, 1572, 4);
    PIN_FIELD(struct old_component_info, available_granularities, 1576, 4);
    PIN_FIELD(struct old_component_info, hardware_intr_sig, 1580, 4);
    PIN_FIELD(struct old_component_info, component_type, 1584, 4);
    PIN_FIELD(struct old_component_info, pmu_names, 1592, 640);
    PIN_FIELD(struct old_component_info, reserved, 2232, 32);

    PIN_SIZE(struct old_event_info, 6680);
    PIN_FIELD(struct old_event_info, event_code, 0, 4);
    PIN_FIELD(struct old_event_info, symbol, 4, 1024);
    PIN_FIELD(struct old_event_info, short_descr, 1028, 64);
    PIN_FIELD(struct old_event_info, long_descr, 1092, 1024);
    PIN_FIELD(struct old_event_info, component_index, 2116, 4);
    PIN_FIELD(struct old_event_info, units, 2120, 64);
    PIN_FIELD(struct old_event_info, location, 2184, 4);
    PIN_FIELD(struct old_event_info, data_type, 2188, 4);
    PIN_FIELD(struct old_event_info, value_type, 2192, 4);
    PIN_FIELD(struct old_event_info, timescope, 2196, 4);
    PIN_FIELD(struct old_event_info, update_type, 2200, 4);
    PIN_FIELD(struct old_event_info, update_freq, 2204, 4);
    PIN_FIELD(struct old_event_info, count, 2208, 4);
    PIN_FIELD(struct old_event_info, event_type, 2212, 4);
    PIN_FIELD(struct old_event_info, derived, 2216, 64);
    PIN_FIELD(struct old_event_info, postfix, 2280, 256);
    PIN_FIELD(struct old_event_info, code, 2536, 48);
    PIN_FIELD(struct old_event_info, name, 2584, 3072);
    PIN_FIELD(struct old_event_info, note, 5656, 1024);
}
