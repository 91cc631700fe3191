/* The counters of each InfiniBand or RoCE port, from /sys/class/infiniband. */
#include "../common/file_events.h"

#include <stdio.h>
#include <string.h>

#define FOLDER "/sys/class/infiniband"

/* These stand still at their highest value. Those of 32 bits have 64 where the port allows. */
static const struct {
    const char *name;
    int bits;
} widths[] = {{"symbol_error", 16},
              {"link_error_recovery", 8},
              {"link_downed", 8},
              {"port_rcv_errors", 16},
              {"port_rcv_remote_physical_errors", 16},
              {"port_rcv_switch_relay_errors", 16},
              {"port_xmit_discards", 16},
              {"port_xmit_constraint_errors", 8},
              {"port_rcv_constraint_errors", 8},
              {"local_link_integrity_errors", 4},
              {"excessive_buffer_overrun_errors", 4},
              {"VL15_dropped", 16}};

struct port {
    struct file_search *search;
    const char *device, *number;
    bool is_hardwares;
};

static uint64_t ceiling_of(const char *file)
{
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++)
        if (strcmp(file, widths[i].name) == 0)
            return (UINT64_C(1) << widths[i].bits) - 1;
    return UINT32_MAX;
}

/* PAPI has some of the plain counters under "_ext" too, so either name serves for either folder. */
static int offer_file(const char *folder, const char *file, void *context)
{
    const struct port *port = context;
    const bool is_data = strcmp(file, "port_xmit_data") == 0 || strcmp(file, "port_rcv_data") == 0;
    char name[PAPI_2MAX_STR_LEN], path[PAPI_HUGE_STR_LEN];
    struct file_event event = {name,
                               path,
                               is_data              ? "A port's data, in units of 4 bytes"
                               : port->is_hardwares ? "A counter of a port's adapter"
                                                    : "A counter of a port",
                               is_data ? "4-byte words" : "",
                               .may_wrap = port->is_hardwares,
                               .ceiling = port->is_hardwares ? 0 : ceiling_of(file)};

    snprintf(path, sizeof path, "%.400s/%.255s", folder, file);
    /* "lifespan" is a setting: for how long the kernel keeps the others' values. */
    for (int is_extended = 0; is_extended < 2 && strcmp(file, "lifespan") != 0; is_extended++) {
        snprintf(name, sizeof name, "infiniband:::%.64s_%.8s%s:%.100s", port->device, port->number,
                 is_extended ? "_ext" : "", file);
        event.is_alias = is_extended != port->is_hardwares;
        file_offer(port->search, &event);
    }
    return PAPI_OK;
}

static int visit_port(const char *folder, const char *number, void *context)
{
    struct port *port = context;
    char path[PAPI_2MAX_STR_LEN];
    int status = PAPI_OK;

    port->number = number;
    for (int i = 0; i < 2 && status == PAPI_OK; i++) {
        port->is_hardwares = i;
        snprintf(path, sizeof path, "%.160s/%.8s/%scounters", folder, number, i ? "hw_" : "");
        status = folder_visit(path, offer_file, port);
    }
    return status;
}

static int visit_device(const char *folder, const char *device, void *search)
{
    char path[PAPI_2MAX_STR_LEN];

    snprintf(path, sizeof path, "%.40s/%.64s/ports", folder, device);
    return folder_visit(path, visit_port, &(struct port){.search = search, .device = device});
}

static int walk(struct file_search *search)
{
    return folder_visit(FOLDER, visit_device, search);
}

FILE_COMPONENT(infiniband, "The traffic and errors of each InfiniBand port", walk,
               FOLDER " has no port with counters", "InfiniBand port",
               "infiniband:::mlx5_0_1:port_xmit_data");
