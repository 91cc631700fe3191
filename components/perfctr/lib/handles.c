/* The calls that take a handle of the calling thread's perfctr, or of a remote thread's. */
#include "machine.h"
#include "registry.h"
#include "results.h"

static const struct vperfctr_control nothing_enabled;

static void *create(pid_t tid, unsigned mode)
{
    struct vperfctr *perfctr = NULL;
    int result = mode == VPERFCTR_OPEN_CREAT_EXCL || mode == VPERFCTR_OPEN_EXTRA
                     ? pctr_registry_create(tid, mode == VPERFCTR_OPEN_EXTRA, &perfctr)
                     : -EINVAL;

    return result < 0 ? pctr_no_pointer(result) : perfctr;
}

struct vperfctr *vperfctr_open(void)
{
    return create(0, VPERFCTR_OPEN_CREAT_EXCL);
}

struct vperfctr *vperfctr_open_mode(unsigned mode)
{
    struct vperfctr *perfctr = NULL;

    if (mode != 0)
        return create(0, mode);
    int result = pctr_registry_find_own(&perfctr);
    return result < 0 ? pctr_no_pointer(result) : perfctr;
}

int vperfctr_info(const struct vperfctr *self, struct perfctr_info *info)
{
    return self ? perfctr_get_info(info) : pctr_result(-EFAULT);
}

struct perfctr_cpus_info *vperfctr_cpus_info(const struct vperfctr *self)
{
    return self ? pctr_machine_cpus() : pctr_no_pointer(-EFAULT);
}

int vperfctr_control(const struct vperfctr *self, struct vperfctr_control *control)
{
    struct pctr_launch launch;
    int result = pctr_control(pctr_of(self), control, &launch);

    return result < 0 ? pctr_result(result) : pctr_launch(pctr_of(self), launch);
}

int vperfctr_stop(const struct vperfctr *self)
{
    return pctr_result(pctr_control(pctr_of(self), &nothing_enabled, &(struct pctr_launch){0}));
}

int vperfctr_iresume(const struct vperfctr *self)
{
    struct pctr_launch launch;
    int result = pctr_iresume(pctr_of(self), &launch);

    return result < 0 ? pctr_result(result) : pctr_launch(pctr_of(self), launch);
}

int vperfctr_unlink(const struct vperfctr *self)
{
    return pctr_result(pctr_registry_unlink(pctr_of(self)));
}

void vperfctr_close(struct vperfctr *self)
{
    pctr_registry_release(self);
}

struct rvperfctr *rvperfctr_open(int pid)
{
    return create(pid, VPERFCTR_OPEN_CREAT_EXCL);
}

struct rvperfctr *rvperfctr_open_mode(int pid, unsigned mode)
{
    return create(pid, mode);
}

int rvperfctr_pid(const struct rvperfctr *remote)
{
    return remote ? pctr_of(remote)->target.task.tid : pctr_result(-EFAULT);
}

int rvperfctr_info(const struct rvperfctr *remote, struct perfctr_info *info)
{
    return vperfctr_info(pctr_of(remote), info);
}

int rvperfctr_control(const struct rvperfctr *remote, struct vperfctr_control *control)
{
    return vperfctr_control(pctr_of(remote), control);
}

int rvperfctr_stop(const struct rvperfctr *remote)
{
    return vperfctr_stop(pctr_of(remote));
}

int rvperfctr_read_ctrs(const struct rvperfctr *remote, struct perfctr_sum_ctrs *sum)
{
    return vperfctr_read_ctrs(pctr_of(remote), sum);
}

int rvperfctr_read_state(const struct rvperfctr *remote, struct perfctr_sum_ctrs *sum,
                         struct vperfctr_control *control)
{
    return vperfctr_read_state(pctr_of(remote), sum, control);
}

int rvperfctr_iresume(const struct rvperfctr *remote)
{
    return vperfctr_iresume(pctr_of(remote));
}

int rvperfctr_unlink(const struct rvperfctr *remote)
{
    return vperfctr_unlink(pctr_of(remote));
}

void rvperfctr_close(struct rvperfctr *remote)
{
    vperfctr_close(pctr_of(remote));
}
