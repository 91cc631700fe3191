/* The calls that take a descriptor. */
#include "machine.h"
#include "registry.h"
#include "results.h"

static const unsigned major_versions = 0xFF00FF00;

static int open_for_information(void)
{
    struct pctr_socket state_socket = PCTR_NO_SOCKET;
    int result = pctr_machine_check_access(0);

    if (result == 0)
        result = pctr_socket_open(&state_socket);
    if (result == 0)
        result = pctr_socket_descriptor(&state_socket);
    pctr_socket_close(&state_socket);
    return result;
}

int _vperfctr_open(int create)
{
    struct vperfctr *perfctr = NULL;
    int result =
        create ? pctr_registry_create(0, false, &perfctr) : pctr_registry_find_own(&perfctr);

    if (result < 0)
        return pctr_result(create ? result : open_for_information());
    result = pctr_open_descriptor(perfctr);
    if (result < 0 && create)
        pctr_registry_unlink(perfctr);
    pctr_registry_release(perfctr);
    return pctr_result(result);
}

static int peek_at_state(int fd, struct pctr_message *message)
{
    int result = pctr_socket_peek(fd, message, NULL);

    return result == 0 && !message->has_state ? -EINVAL : result;
}

int _vperfctr_control(int fd, const struct vperfctr_control *control)
{
    struct vperfctr *perfctr = NULL;
    struct pctr_message message;
    struct pctr_launch launch;
    int result = peek_at_state(fd, &message);

    if (result == 0)
        result = pctr_registry_find_by_socket(message.identity, &perfctr);
    if (result == 0)
        result = pctr_control(perfctr, control, &launch);
    if (result != 0) {
        pctr_registry_release(perfctr);
        return pctr_result(result);
    }
    /* The caller's own outlives this reference, so the launch can come last. */
    if (perfctr == pctr_registry_own()) {
        pctr_registry_release(perfctr);
        return pctr_launch(perfctr, launch);
    }
    result = pctr_launch(perfctr, launch);
    pctr_registry_release(perfctr);
    return result;
}

int _vperfctr_read_control(int fd, struct vperfctr_control *control)
{
    struct pctr_message message;
    int result = control ? peek_at_state(fd, &message) : -EFAULT;

    if (result == 0)
        *control = message.control;
    return pctr_result(result);
}

int _vperfctr_read_sum(int fd, struct perfctr_sum_ctrs *sum)
{
    struct pctr_message message;

    return pctr_result(sum ? pctr_socket_peek(fd, &message, sum) : -EFAULT);
}

static int check_descriptor(int fd)
{
    struct pctr_message message;

    return pctr_socket_peek(fd, &message, NULL);
}

int _perfctr_abi_check_fd(int fd, unsigned abi_version)
{
    int result = check_descriptor(fd);

    if (result == 0 && ((abi_version ^ PERFCTR_ABI_VERSION) & major_versions))
        result = -EPROTO;
    return pctr_result(result);
}

int perfctr_info(int fd, struct perfctr_info *info)
{
    int result = check_descriptor(fd);

    return result < 0 ? pctr_result(result) : perfctr_get_info(info);
}

struct perfctr_cpus_info *perfctr_cpus_info(int fd)
{
    int result = check_descriptor(fd);

    return result < 0 ? pctr_no_pointer(result) : pctr_machine_cpus();
}
