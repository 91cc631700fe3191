/* Lists the classes of device, and describes the CPUs with their caches and NUMA nodes. */
#include "build_config.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"
#include "utils/common/machine.h"
#include "utils/common/options.h"
#include "utils/common/program.h"

#include <stdio.h>

static bool as_json;

static const struct utility_option options[] = {JSON_OPTION(&as_json), {0}};

static const struct utility utility = {
    .purpose = "Lists the classes of device, and describes the CPUs, caches and NUMA nodes.",
    .options = options};

enum { LABEL_WIDTH = 38 };

#define PRINT_FACT(...) print_labelled(LABEL_WIDTH, __VA_ARGS__)
#define CPU_NUMBER(class, id, attribute)                                                           \
    device_number(class, id, PAPI_DEV_ATTR__CPU_UINT_##attribute)

/* In the order of the attributes. */
static const char *const cache_names[] = {"L1i", "L1d", "L2", "L3"};

struct device_class {
    void *handle;
    const char *vendor, *status;
    int id, vendor_code, count;
};

struct cache {
    unsigned bytes, line_bytes, lines, ways;
};

static void ask_class(void *handle, PAPI_dev_type_attr_e attribute, void *value)
{
    require(PAPI_get_dev_type_attr(handle, attribute, value), "cannot describe the devices");
}

static bool next_class(struct device_class *class)
{
    if (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &class->handle) != PAPI_OK)
        return false;
    ask_class(class->handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &class->id);
    ask_class(class->handle, PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID, &class->vendor_code);
    ask_class(class->handle, PAPI_DEV_TYPE_ATTR__INT_COUNT, &class->count);
    ask_class(class->handle, PAPI_DEV_TYPE_ATTR__CHAR_NAME, &class->vendor);
    ask_class(class->handle, PAPI_DEV_TYPE_ATTR__CHAR_STATUS, &class->status);
    return true;
}

static unsigned device_number(const struct device_class *class, unsigned id, unsigned attribute)
{
    unsigned value;

    require(PAPI_get_dev_attr(class->handle, (int)id, attribute, &value),
            "cannot describe the CPU");
    return value;
}

static const char *cpu_name(const struct device_class *cpu)
{
    const char *name;

    require(PAPI_get_dev_attr(cpu->handle, 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, &name),
            "cannot describe the CPU");
    return name;
}

static struct cache inspect_cache(const struct device_class *cpu, unsigned which)
{
    return (struct cache){
        device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE + which),
        device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_SIZE + which),
        device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_COUNT + which),
        device_number(cpu, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_ASSOC + which)};
}

static void print_caches(const struct device_class *cpu)
{
    char label[PAPI_MIN_STR_LEN];

    for (unsigned which = 0; which < LENGTH_OF(cache_names); which++) {
        struct cache cache = inspect_cache(cpu, which);
        snprintf(label, sizeof label, "%s Cache", cache_names[which]);
        if (cache.bytes)
            PRINT_FACT(label, "Size/LineSize/Lines/Assoc %uKB/%uB/%u/%u", cache.bytes / 1024,
                       cache.line_bytes, cache.lines, cache.ways);
    }
}

static unsigned described_nodes(const struct device_class *cpu)
{
    return BUILT_WITH_HWLOC ? CPU_NUMBER(cpu, 0, NUMA_COUNT) : 0;
}

static void print_node(const struct device_class *cpu, unsigned node)
{
    char label[PAPI_MIN_STR_LEN];
    unsigned threads = CPU_NUMBER(cpu, 0, THREAD_COUNT);

    snprintf(label, sizeof label, "Numa Node %u Memory", node);
    PRINT_FACT(label, "%uMB", CPU_NUMBER(cpu, node, NUMA_MEM_SIZE));
    snprintf(label, sizeof label, "Numa Node %u Threads", node);
    printf("%-*s: ", LABEL_WIDTH, label);
    for (unsigned thread = 0; thread < threads; thread++)
        if (CPU_NUMBER(cpu, thread, THR_NUMA_AFFINITY) == node)
            printf("%u ", thread);
    putchar('\n');
}

static void print_cpu(const struct device_class *cpu)
{
    const PAPI_hw_info_t *hardware = require_hardware();
    unsigned family = CPU_NUMBER(cpu, 0, FAMILY), model = CPU_NUMBER(cpu, 0, MODEL);
    unsigned stepping = CPU_NUMBER(cpu, 0, STEPPING), nodes = CPU_NUMBER(cpu, 0, NUMA_COUNT);

    PRINT_FACT("Vendor", "%s (%d,0x%x)", cpu->vendor, cpu->vendor_code, (unsigned)cpu->vendor_code);
    PRINT_FACT("Id", "0");
    PRINT_FACT("Name", "%s", cpu_name(cpu));
    PRINT_FACT("CPUID", "Family/Model/Stepping %u/%u/%u 0x%02x/0x%02x/0x%02x", family, model,
               stepping, family, model, stepping);
    PRINT_FACT("Sockets", "%u", CPU_NUMBER(cpu, 0, SOCKET_COUNT));
    PRINT_FACT("Numa regions", "%u", nodes);
    PRINT_FACT("Cores per socket", "%u", CPU_NUMBER(cpu, 0, CORE_COUNT));
    PRINT_FACT("Cores per NUMA region", "%d", hardware->ncpu);
    PRINT_FACT("SMT threads per core", "%d", hardware->threads);
    print_caches(cpu);
    for (unsigned node = 0; node < described_nodes(cpu); node++)
        print_node(cpu, node);
    if (!BUILT_WITH_HWLOC)
        PRINT_FACT("Not shown", LACKS_HWLOC);
    putchar('\n');
}

static void print_heading(const char *title)
{
    putchar('\n');
    for (int column = printf("%s ", title); column > 0 && column < PAGE_WIDTH; column++)
        putchar('-');
    putchar('\n');
}

static const char *gpu_name(const struct device_class *class, int id)
{
    const char *name;

    return PAPI_get_dev_attr(class->handle, id, PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME, &name) ==
                   PAPI_OK
               ? name
               : "unknown";
}

static void print_devices(void)
{
    struct device_class class;

    print_heading("Device Summary");
    puts("Vendor           DevCount ");
    while (next_class(&class))
        printf("%-18s (%d)\n \\-> Status: %s\n\n", class.vendor, class.count, class.status);
    print_heading("Device Information");
    while (next_class(&class))
        if (class.id == PAPI_DEV_TYPE_ID__CPU)
            print_cpu(&class);
        else
            for (int id = 0; id < class.count; id++)
                printf("%s GPU %d: %s\n", class.vendor, id, gpu_name(&class, id));
    print_rule('-');
}

static json_t *caches_json(const struct device_class *cpu)
{
    json_t *caches = json_array();

    for (unsigned which = 0; which < LENGTH_OF(cache_names); which++) {
        struct cache cache = inspect_cache(cpu, which);
        if (!cache.bytes)
            continue;
        json_push(caches,
                  JSON_MEMBERS(
                      {"name", json_text(cache_names[which])}, {"bytes", json_integer(cache.bytes)},
                      {"line_bytes", json_integer(cache.line_bytes)},
                      {"lines", json_integer(cache.lines)},
                      {"associativity", cache.ways ? json_integer(cache.ways) : json_null()}));
    }
    return caches;
}

static json_t *nodes_json(const struct device_class *cpu)
{
    json_t *nodes = json_array();
    unsigned thread_count = CPU_NUMBER(cpu, 0, THREAD_COUNT);

    for (unsigned node = 0; node < described_nodes(cpu); node++) {
        json_t *threads = json_array();
        for (unsigned thread = 0; thread < thread_count; thread++)
            if (CPU_NUMBER(cpu, thread, THR_NUMA_AFFINITY) == node)
                json_push(threads, json_integer(thread));
        json_push(nodes,
                  JSON_MEMBERS({"memory_mib", json_integer(CPU_NUMBER(cpu, node, NUMA_MEM_SIZE))},
                               {"threads", threads}));
    }
    return nodes;
}

static json_t *classes_json(void)
{
    static const char *const kinds[PAPI_DEV_TYPE_ID__MAX_NUM] = {"cpu", "cuda", "rocm"};
    json_t *classes = json_array();

    for (struct device_class class; next_class(&class);) {
        json_t *object = json_object();
        json_put(object, "class", json_text(kinds[class.id]));
        json_put(object, "vendor", json_text(class.vendor));
        json_put(object, "count", json_integer(class.count));
        json_put(object, "status", json_text(class.status));
        if (class.id == PAPI_DEV_TYPE_ID__CPU) {
            json_put(object, "name", json_text(cpu_name(&class)));
            json_put(object, "caches", caches_json(&class));
            json_put(object, "numa_nodes", nodes_json(&class));
        } else if (class.count) {
            json_t *names = json_array();
            for (int id = 0; id < class.count; id++)
                json_push(names, json_text(gpu_name(&class, id)));
            json_put(object, "names", names);
        }
        json_push(classes, object);
    }
    return classes;
}

int main(int argc, char **argv)
{
    parse_options(&utility, argc, argv);
    start_library();
    if (as_json)
        print_machine_json("devices", classes_json());
    else
        print_devices();
    return finish_program();
}
