#include "machine.h"

#include "json_output.h"
#include "layout.h"
#include "program.h"

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>

const char *interface_version(void)
{
    static char text[PAPI_MIN_STR_LEN];
    int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);

    snprintf(text, sizeof text, "%d.%d.%d.%d", PAPI_VERSION_MAJOR(version),
             PAPI_VERSION_MINOR(version), PAPI_VERSION_REVISION(version),
             PAPI_VERSION_INCREMENT(version));
    return text;
}

struct machine {
    const PAPI_hw_info_t *hardware;
    const PAPI_component_info_t *backend;
    char system[sizeof(struct utsname)];
};

static struct machine inspect_machine(void)
{
    struct utsname kernel;

    /* hwloc's plug-ins are for GPUs and PCI, and loading them would double the program's time. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    struct machine machine = {require_hardware(), require_backend(), ""};
    if (uname(&kernel) == 0)
        snprintf(machine.system, sizeof machine.system, "%s %s", kernel.sysname, kernel.release);
    return machine;
}

#define PRINT_FACT(...) print_labelled(25, __VA_ARGS__)

static void print_processor(const PAPI_hw_info_t *cpu)
{
    PRINT_FACT("Vendor string and code", "%s (%d, 0x%x)", cpu->vendor_string, cpu->vendor,
               (unsigned)cpu->vendor);
    PRINT_FACT("Model string and code", "%s (%d, 0x%x)", cpu->model_string, cpu->model,
               (unsigned)cpu->model);
    PRINT_FACT("CPU revision", "%f", cpu->revision);
    PRINT_FACT("CPUID", "Family/Model/Stepping %d/%d/%d, 0x%02x/0x%02x/0x%02x", cpu->cpuid_family,
               cpu->cpuid_model, cpu->cpuid_stepping, (unsigned)cpu->cpuid_family,
               (unsigned)cpu->cpuid_model, (unsigned)cpu->cpuid_stepping);
    PRINT_FACT("CPU Max MHz", "%d", cpu->cpu_max_mhz);
    PRINT_FACT("CPU Min MHz", "%d", cpu->cpu_min_mhz);
    PRINT_FACT("Total cores", "%d", cpu->totalcpus);
    PRINT_FACT("SMT threads per core", "%d", cpu->threads);
    PRINT_FACT("Cores per socket", "%d", cpu->cores);
    PRINT_FACT("Sockets", "%d", cpu->sockets);
    PRINT_FACT("Cores per NUMA region", "%d", cpu->ncpu);
    PRINT_FACT("NUMA regions", "%d", cpu->nnodes);
    PRINT_FACT("Running in a VM", "%s", cpu->virtualized ? "yes" : "no");
    if (cpu->virtualized)
        PRINT_FACT("VM Vendor", "%s", cpu->virtual_vendor_string);
}

void print_machine_header(const char *title)
{
    struct machine machine = inspect_machine();

    puts(title);
    print_rule('-');
    PRINT_FACT("PAPI version", "%s", interface_version());
    PRINT_FACT("Operating system", "%s", machine.system);
    print_processor(machine.hardware);
    PRINT_FACT("Number Hardware Counters", "%d", machine.backend->num_cntrs);
    PRINT_FACT("Max Multiplex Counters", "%d", machine.backend->num_mpx_cntrs);
    PRINT_FACT("Fast counter read (rdpmc)", "%s",
               machine.backend->fast_counter_read ? "yes" : "no");
    PRINT_FACT("Backend", "%s%s", machine.backend->name,
               machine.backend->disabled ? " (disabled)" : "");
    print_rule('-');
    putchar('\n');
}

static void put_processor(json_t *facts, const PAPI_hw_info_t *cpu)
{
    json_put(facts, "vendor", json_text(cpu->vendor_string));
    json_put(facts, "vendor_code", json_integer(cpu->vendor));
    json_put(facts, "model", json_text(cpu->model_string));
    json_put(facts, "model_code", json_integer(cpu->model));
    json_put(facts, "revision", json_real(cpu->revision));
    json_put(facts, "cpuid_family", json_integer(cpu->cpuid_family));
    json_put(facts, "cpuid_model", json_integer(cpu->cpuid_model));
    json_put(facts, "cpuid_stepping", json_integer(cpu->cpuid_stepping));
    json_put(facts, "max_mhz", json_integer(cpu->cpu_max_mhz));
    json_put(facts, "min_mhz", json_integer(cpu->cpu_min_mhz));
    json_put(facts, "cpus", json_integer(cpu->totalcpus));
    json_put(facts, "threads_per_core", json_integer(cpu->threads));
    json_put(facts, "cores_per_socket", json_integer(cpu->cores));
    json_put(facts, "sockets", json_integer(cpu->sockets));
    json_put(facts, "cpus_per_numa_node", json_integer(cpu->ncpu));
    json_put(facts, "numa_nodes", json_integer(cpu->nnodes));
    json_put(facts, "virtualized", json_boolean(cpu->virtualized));
    json_put(facts, "vm_vendor", json_text_or_null(cpu->virtual_vendor_string));
}

void print_machine_json(const char *key, json_t *listing)
{
    struct machine machine = inspect_machine();
    json_t *facts = json_object();

    json_put(facts, "papi_version", json_text(interface_version()));
    json_put(facts, "operating_system", json_text(machine.system));
    put_processor(facts, machine.hardware);
    json_put(facts, "counters", json_integer(machine.backend->num_cntrs));
    json_put(facts, "multiplex_counters", json_integer(machine.backend->num_mpx_cntrs));
    json_put(facts, "fast_counter_read", json_boolean(machine.backend->fast_counter_read));
    json_put(facts, "backend", json_text(machine.backend->name));
    print_json(JSON_MEMBERS({"machine", facts}, {key, listing}));
}
