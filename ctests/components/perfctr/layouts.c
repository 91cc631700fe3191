/* The sizes, offsets and constants of perfctr 2.6.42 on x86-64. */
#include "common.h"

#include <signal.h>
#include <stddef.h>

#define SIZE(type, size) CHECK_EQ(sizeof(struct type), size)
#define AT(type, field, offset) CHECK_EQ(offsetof(struct type, field), offset)

TEST(controls_have_the_old_layouts)
{
    SIZE(perfctr_cpu_control, 324);
    AT(perfctr_cpu_control, nractrs, 4);
    AT(perfctr_cpu_control, nrictrs, 8);
    AT(perfctr_cpu_control, pmc_map, 12);
    AT(perfctr_cpu_control, evntsel, 84);
    AT(perfctr_cpu_control, p4.escr, 156);
    AT(perfctr_cpu_control, p4.pebs_enable, 228);
    AT(perfctr_cpu_control, p4.pebs_matrix_vert, 232);
    AT(perfctr_cpu_control, evntsel_high, 156);
    AT(perfctr_cpu_control, nhlm.offcore_rsp, 228);
    AT(perfctr_cpu_control, ireset, 236);
    AT(perfctr_cpu_control, _reserved1, 308);
    SIZE(vperfctr_control, 348);
    AT(vperfctr_control, cpu_control, 4);
    AT(vperfctr_control, preserve, 328);
    AT(vperfctr_control, flags, 332);
    AT(vperfctr_control, _reserved2, 336);
    SIZE(gperfctr_cpu_control, 344);
    AT(gperfctr_cpu_control, cpu_control, 4);
    AT(gperfctr_cpu_control, _reserved1, 328);
}

TEST(results_have_the_old_layouts)
{
    SIZE(perfctr_info, 64);
    AT(perfctr_info, driver_version, 4);
    AT(perfctr_info, cpu_type, 36);
    AT(perfctr_info, cpu_features, 40);
    AT(perfctr_info, cpu_khz, 44);
    AT(perfctr_info, tsc_to_cpu_mult, 48);
    AT(perfctr_info, _reserved2, 52);
    SIZE(perfctr_sum_ctrs, 152);
    AT(perfctr_sum_ctrs, pmc, 8);
    SIZE(gperfctr_cpu_state, 496);
    AT(gperfctr_cpu_state, cpu_control, 4);
    AT(gperfctr_cpu_state, sum, 328);
    AT(gperfctr_cpu_state, _reserved1, 480);
    SIZE(perfctr_cpu_mask, 8);
    AT(perfctr_cpu_mask, mask, 4);
    SIZE(perfctr_cpu_state, 312);
    AT(perfctr_cpu_state, k1.id, 4);
    AT(perfctr_cpu_state, k1.isuspend_cpu, 8);
    AT(perfctr_cpu_state, tsc_start, 12);
    AT(perfctr_cpu_state, tsc_sum, 16);
    AT(perfctr_cpu_state, pmc, 24);
    AT(perfctr_cpu_state, pmc[0].start, 28);
    AT(perfctr_cpu_state, pmc[0].sum, 32);
    SIZE(vperfctr_state, 312);
}

TEST(structures_with_pointers_have_the_old_layouts)
{
    if (sizeof(void *) != 8)
        SKIP("the layouts are those of 64-bit machines");
    SIZE(perfctr_cpus_info, 16);
    AT(perfctr_cpus_info, cpus_forbidden, 8);
    SIZE(perfctr_event_set, 40);
    AT(perfctr_event_set, event_prefix, 8);
    AT(perfctr_event_set, include, 16);
    AT(perfctr_event_set, nevents, 24);
    AT(perfctr_event_set, events, 32);
    SIZE(perfctr_event, 32);
    AT(perfctr_event, counters_set, 2);
    AT(perfctr_event, unit_mask, 8);
    AT(perfctr_event, name, 16);
    AT(perfctr_event, description, 24);
    SIZE(perfctr_unit_mask, 24);
    AT(perfctr_unit_mask, nvalues, 3);
    AT(perfctr_unit_mask, values, 8);
    SIZE(perfctr_unit_mask_value, 16);
    AT(perfctr_unit_mask_value, description, 8);
    CHECK_EQ(offsetof(siginfo_t, si_pmc_ovf_mask), 16);
}

TEST(constants_have_the_old_values)
{
    CHECK_EQ(PERFCTR_ABI_VERSION, 0x05020501);
    CHECK_EQ(PERFCTR_FEATURE_RDPMC, 1);
    CHECK_EQ(PERFCTR_FEATURE_RDTSC, 2);
    CHECK_EQ(PERFCTR_FEATURE_PCINT, 4);
    CHECK_EQ(VPERFCTR_OPEN_CREAT_EXCL, 3);
    CHECK_EQ(VPERFCTR_CONTROL_CLOEXEC, 1);
    CHECK_EQ(SI_PMC_OVF, 80);
    CHECK_EQ(PERFCTR_ARM_XSC1, 1);
    CHECK_EQ(PERFCTR_ARM_XSC2, 2);
    CHECK_EQ(perfctr_um_type_bitmask, 2);
    CHECK_EQ(PERFCTR_X86_AMD_FAM10, 19);
    CHECK_EQ(PERFCTR_X86_INTEL_COREI7, 21);
    CHECK_EQ(PERFCTR_X86_GENERIC, 0);
    CHECK_EQ(PERFCTR_X86_INTEL_P5, 1);
    CHECK_EQ(PERFCTR_X86_INTEL_P5MMX, 2);
    CHECK_EQ(PERFCTR_X86_INTEL_P6, 3);
    CHECK_EQ(PERFCTR_X86_INTEL_PII, 4);
    CHECK_EQ(PERFCTR_X86_INTEL_PIII, 5);
    CHECK_EQ(PERFCTR_X86_CYRIX_MII, 6);
    CHECK_EQ(PERFCTR_X86_WINCHIP_C6, 7);
    CHECK_EQ(PERFCTR_X86_WINCHIP_2, 8);
    CHECK_EQ(PERFCTR_X86_AMD_K7, 9);
    CHECK_EQ(PERFCTR_X86_VIA_C3, 10);
    CHECK_EQ(PERFCTR_X86_INTEL_P4, 11);
    CHECK_EQ(PERFCTR_X86_INTEL_P4M2, 12);
    CHECK_EQ(PERFCTR_X86_AMD_K8, 13);
    CHECK_EQ(PERFCTR_X86_INTEL_PENTM, 14);
    CHECK_EQ(PERFCTR_X86_AMD_K8C, 15);
    CHECK_EQ(PERFCTR_X86_INTEL_P4M3, 16);
    CHECK_EQ(PERFCTR_X86_INTEL_CORE, 17);
    CHECK_EQ(PERFCTR_X86_INTEL_CORE2, 18);
    CHECK_EQ(PERFCTR_X86_AMD_FAM10H, 19);
    CHECK_EQ(PERFCTR_X86_INTEL_ATOM, 20);
    CHECK_EQ(PERFCTR_X86_INTEL_NHLM, 21);
    CHECK_EQ(PERFCTR_X86_INTEL_WSTMR, 22);
}

TEST(cstatus_packs_and_unpacks)
{
    unsigned cstatus = perfctr_mk_cstatus(1, 3, 2);

    CHECK_EQ(cstatus, 0x80020503);
    CHECK(perfctr_cstatus_enabled(cstatus) && perfctr_cstatus_has_tsc(cstatus));
    CHECK_EQ(perfctr_cstatus_nractrs(cstatus), 3);
    CHECK_EQ(perfctr_cstatus_nrctrs(cstatus), 5);
    CHECK(perfctr_cstatus_has_ictrs(cstatus));
    CHECK(!perfctr_cstatus_has_ictrs(perfctr_mk_cstatus(1, 3, 0)));
}
