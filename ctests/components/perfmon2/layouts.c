/* The numbers that old programs were compiled with. */
#include "steps.h"

#include <stddef.h>

TEST(structures_are_as_they_were)
{
    if (sizeof(long) != 8)
        SKIP("the layouts are those of 64-bit machines");
    CHECK_EQ(sizeof(pfarg_ctx_t), 64);
    CHECK_EQ(offsetof(pfarg_ctx_t, ctx_flags), 0);
    CHECK_EQ(sizeof(pfarg_pmc_t), 48);
    CHECK_EQ(offsetof(pfarg_pmc_t, reg_set), 2);
    CHECK_EQ(offsetof(pfarg_pmc_t, reg_flags), 4);
    CHECK_EQ(offsetof(pfarg_pmc_t, reg_value), 8);
    CHECK_EQ(sizeof(pfarg_pmd_t), 176);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_set), 2);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_flags), 4);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_value), 8);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_long_reset), 16);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_short_reset), 24);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_last_reset_val), 32);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_ovfl_switch_cnt), 40);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_reset_pmds), 48);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_smpl_pmds), 88);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_smpl_eventid), 128);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_random_mask), 136);
    CHECK_EQ(offsetof(pfarg_pmd_t, reg_random_seed), 144);
    CHECK_EQ(sizeof(pfarg_start_t), 32);
    CHECK_EQ(offsetof(pfarg_start_t, start_set), 0);
    CHECK_EQ(sizeof(pfarg_load_t), 32);
    CHECK_EQ(offsetof(pfarg_load_t, load_set), 4);
    CHECK_EQ(sizeof(pfarg_setdesc_t), 64);
    CHECK_EQ(offsetof(pfarg_setdesc_t, set_flags), 4);
    CHECK_EQ(offsetof(pfarg_setdesc_t, set_timeout), 8);
    CHECK_EQ(sizeof(pfarg_setinfo_t), 200);
    CHECK_EQ(offsetof(pfarg_setinfo_t, set_flags), 4);
    CHECK_EQ(offsetof(pfarg_setinfo_t, set_ovfl_pmds), 8);
    CHECK_EQ(offsetof(pfarg_setinfo_t, set_runs), 48);
    CHECK_EQ(offsetof(pfarg_setinfo_t, set_timeout), 56);
    CHECK_EQ(offsetof(pfarg_setinfo_t, set_act_duration), 64);
    CHECK_EQ(offsetof(pfarg_setinfo_t, set_avail_pmcs), 72);
    CHECK_EQ(offsetof(pfarg_setinfo_t, set_avail_pmds), 112);
    CHECK_EQ(sizeof(pfarg_ovfl_msg_t), 64);
    CHECK_EQ(offsetof(pfarg_ovfl_msg_t, msg_ovfl_pid), 4);
    CHECK_EQ(offsetof(pfarg_ovfl_msg_t, msg_active_set), 8);
    CHECK_EQ(offsetof(pfarg_ovfl_msg_t, msg_ovfl_cpu), 10);
    CHECK_EQ(offsetof(pfarg_ovfl_msg_t, msg_ovfl_tid), 12);
    CHECK_EQ(offsetof(pfarg_ovfl_msg_t, msg_ovfl_ip), 16);
    CHECK_EQ(offsetof(pfarg_ovfl_msg_t, msg_ovfl_pmds), 24);
    CHECK_EQ(sizeof(pfarg_msg_t), 64);
    CHECK_EQ(sizeof(pfm_dfl_smpl_arg_t), 64);
    CHECK_EQ(offsetof(pfm_dfl_smpl_arg_t, buf_flags), 8);
    CHECK_EQ(sizeof(pfm_dfl_smpl_hdr_t), 128);
    CHECK_EQ(offsetof(pfm_dfl_smpl_hdr_t, hdr_cur_offs), 8);
    CHECK_EQ(offsetof(pfm_dfl_smpl_hdr_t, hdr_overflows), 16);
    CHECK_EQ(offsetof(pfm_dfl_smpl_hdr_t, hdr_buf_size), 24);
    CHECK_EQ(offsetof(pfm_dfl_smpl_hdr_t, hdr_min_buf_space), 32);
    CHECK_EQ(offsetof(pfm_dfl_smpl_hdr_t, hdr_version), 40);
    CHECK_EQ(offsetof(pfm_dfl_smpl_hdr_t, hdr_buf_flags), 44);
    CHECK_EQ(sizeof(pfm_dfl_smpl_entry_t), 40);
    CHECK_EQ(offsetof(pfm_dfl_smpl_entry_t, ovfl_pmd), 4);
    CHECK_EQ(offsetof(pfm_dfl_smpl_entry_t, last_reset_val), 8);
    CHECK_EQ(offsetof(pfm_dfl_smpl_entry_t, ip), 16);
    CHECK_EQ(offsetof(pfm_dfl_smpl_entry_t, tstamp), 24);
    CHECK_EQ(offsetof(pfm_dfl_smpl_entry_t, cpu), 32);
    CHECK_EQ(offsetof(pfm_dfl_smpl_entry_t, set), 34);
    CHECK_EQ(offsetof(pfm_dfl_smpl_entry_t, tgid), 36);
    CHECK_EQ(sizeof(pfmlib_regmask_t), 64);
    CHECK_EQ(sizeof(pfmlib_event_t), 232);
    CHECK_EQ(offsetof(pfmlib_event_t, plm), 4);
    CHECK_EQ(offsetof(pfmlib_event_t, flags), 8);
    CHECK_EQ(offsetof(pfmlib_event_t, unit_masks), 16);
    CHECK_EQ(offsetof(pfmlib_event_t, num_masks), 208);
    CHECK_EQ(sizeof(pfmlib_reg_t), 32);
    CHECK_EQ(offsetof(pfmlib_reg_t, reg_addr), 8);
    CHECK_EQ(offsetof(pfmlib_reg_t, reg_num), 16);
    CHECK_EQ(offsetof(pfmlib_reg_t, reg_alt_addr), 24);
    CHECK_EQ(sizeof(pfmlib_input_param_t), 118912);
    CHECK_EQ(offsetof(pfmlib_input_param_t, pfp_dfl_plm), 4);
    CHECK_EQ(offsetof(pfmlib_input_param_t, pfp_flags), 8);
    CHECK_EQ(offsetof(pfmlib_input_param_t, pfp_events), 16);
    CHECK_EQ(offsetof(pfmlib_input_param_t, pfp_unavail_pmcs), 118800);
    CHECK_EQ(sizeof(pfmlib_output_param_t), 32832);
    CHECK_EQ(offsetof(pfmlib_output_param_t, pfp_pmd_count), 4);
    CHECK_EQ(offsetof(pfmlib_output_param_t, pfp_pmcs), 8);
    CHECK_EQ(offsetof(pfmlib_output_param_t, pfp_pmds), 16392);
    CHECK_EQ(sizeof(pfmlib_options_t), 4);
}

TEST(constants_are_as_they_were)
{
    CHECK_EQ(PFM_MAX_PMCS, 320);
    CHECK_EQ(PFM_MAX_PMDS, 320);
    CHECK_EQ(PFM_PMD_BV, 5);
    CHECK_EQ(PFM_FL_NOTIFY_BLOCK, 1);
    CHECK_EQ(PFM_FL_SYSTEM_WIDE, 2);
    CHECK_EQ(PFM_FL_OVFL_NO_MSG, 0x80);
    CHECK_EQ(PFM_REGFL_OVFL_NOTIFY, 1);
    CHECK_EQ(PFM_REGFL_RANDOM, 2);
    CHECK_EQ(PFM_REGFL_NO_EMUL64, 4);
    CHECK_EQ(PFM_SETFL_OVFL_SWITCH, 1);
    CHECK_EQ(PFM_SETFL_TIME_SWITCH, 2);
    CHECK_EQ(PFM_MSG_OVFL, 1);
    CHECK_EQ(PFM_MSG_END, 2);
    CHECK_EQ(PFM_OVFL_CTRL_NOTIFY, 1);
    CHECK_EQ(PFM_OVFL_CTRL_RESET, 2);
    CHECK_EQ(PFM_OVFL_CTRL_MASK, 4);
    CHECK_EQ(PFM_DFL_SMPL_VERSION, 0x10000);
    CHECK_EQ(PFMLIB_VERSION, 0x3000a);
    CHECK_EQ(PFMLIB_REG_MAX, 512);
    CHECK_EQ(PFM_PLM0, 1);
    CHECK_EQ(PFM_PLM3, 8);
    CHECK_EQ(PFMLIB_AMD64_PMU, 16);
    CHECK_EQ(PFMLIB_GEN_IA32_PMU, 63);
    CHECK_EQ(PFMLIB_ERR_NOASSIGN, -5);
    CHECK_EQ(PFMLIB_ERR_TOOMANY, -12);
    CHECK_EQ(PFMLIB_ERR_BADHOST, -19);
    CHECK_EQ(PFMLIB_ERR_UMASK, -22);
    CHECK_EQ(PFMLIB_ERR_NOMEM, -23);
    CHECK_EQ(PFM_LINUX_FIRST, 256);
    CHECK_EQ(PFM_LINUX_SELECT(3, 0x10002), 0x103000002);
}
