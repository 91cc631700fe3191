/* The format of perfmon_dfl_smpl.h. */
#include "formats.h"

#include <perfmon/perfmon_dfl_smpl.h>

static uint64_t entry_size(uint16_t values)
{
    return sizeof(pfm_dfl_smpl_entry_t) + values * sizeof(uint64_t);
}

static int validate(uint32_t flags, uint16_t pmds, void *argument)
{
    const pfm_dfl_smpl_arg_t *request = argument;

    (void)flags;
    return request->buf_size < sizeof(pfm_dfl_smpl_hdr_t) + entry_size(pmds) ? -EINVAL : 0;
}

static int get_size(uint32_t flags, void *argument, size_t *size)
{
    uint64_t wanted = ((const pfm_dfl_smpl_arg_t *)argument)->buf_size;

    (void)flags;
    *size = (size_t)wanted;
    return *size == wanted ? 0 : -ENOMEM;
}

static int init(struct pfm_context *context, void *buffer, uint32_t flags, uint16_t pmds,
                void *argument)
{
    const pfm_dfl_smpl_arg_t *request = argument;
    pfm_dfl_smpl_hdr_t *header = buffer;

    (void)context;
    (void)flags;
    *header = (pfm_dfl_smpl_hdr_t){.hdr_cur_offs = sizeof *header,
                                   .hdr_buf_size = request->buf_size,
                                   .hdr_min_buf_space = entry_size(pmds),
                                   .hdr_version = PFM_DFL_SMPL_VERSION,
                                   .hdr_buf_flags = request->buf_flags};
    return 0;
}

static bool is_full(const pfm_dfl_smpl_hdr_t *header)
{
    return header->hdr_buf_size - header->hdr_cur_offs < header->hdr_min_buf_space;
}

static int store(void *buffer, struct pfm_ovfl_arg *overflow, unsigned long ip, uint64_t time,
                 void *regs)
{
    const struct pfm_ovfl_regs *place = regs;
    pfm_dfl_smpl_hdr_t *header = buffer;
    pfm_dfl_smpl_entry_t *entry = (void *)((char *)buffer + header->hdr_cur_offs);

    /* It is full already if the context was loaded again with no restart. */
    if (!is_full(header)) {
        *entry = (pfm_dfl_smpl_entry_t){.pid = place->tid,
                                        .ovfl_pmd = overflow->ovfl_pmd,
                                        .last_reset_val = overflow->pmd_last_reset,
                                        .ip = ip,
                                        .tstamp = time,
                                        .cpu = (uint16_t)place->cpu,
                                        .set = overflow->active_set,
                                        .tgid = place->tgid};
        memcpy(entry + 1, overflow->smpl_pmds_values, overflow->num_smpl_pmds * sizeof(uint64_t));
        atomic_thread_fence(memory_order_release);
        header->hdr_cur_offs += entry_size(overflow->num_smpl_pmds);
        header->hdr_count++;
    }
    header->hdr_overflows += is_full(header);
    overflow->ovfl_ctrl =
        is_full(header) ? PFM_OVFL_CTRL_MASK | PFM_OVFL_CTRL_NOTIFY : PFM_OVFL_CTRL_RESET;
    return 0;
}

static int restart(int is_active, uint32_t *control, void *buffer)
{
    pfm_dfl_smpl_hdr_t *header = buffer;

    (void)is_active;
    header->hdr_count = 0;
    header->hdr_cur_offs = sizeof *header;
    *control = PFM_OVFL_CTRL_RESET;
    return 0;
}

const struct pfm_smpl_fmt pfm2_default_format = {
    .fmt_name = PFM_DFL_SMPL_NAME,
    .fmt_arg_size = sizeof(pfm_dfl_smpl_arg_t),
    .fmt_version = PFM_DFL_SMPL_VERSION,
    .fmt_validate = validate,
    .fmt_getsize = get_size,
    .fmt_init = init,
    .fmt_handler = store,
    .fmt_restart = restart,
};
