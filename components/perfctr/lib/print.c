/* The print calls: a label, tabs up to column 24, and a value on each line. */
#include "base/compiler.h"

#include <libperfctr.h>
#include <stdio.h>

enum { VALUE_COLUMN = 24, TAB_WIDTH = 8, CPUS_PER_WORD = 32 };

static void pad(int column)
{
    for (int stop = column / TAB_WIDTH; stop < VALUE_COLUMN / TAB_WIDTH; stop++)
        putchar('\t');
}

#define PRINT_LINE(label, ...) (pad(printf("%s", label)), printf(__VA_ARGS__), putchar('\n'))
#define PRINT_SLOT(label, slot, ...)                                                               \
    (pad(printf("%s[%u]", label, slot)), printf(__VA_ARGS__), putchar('\n'))

static void print_features(unsigned features)
{
    static const char *const names[] = {"rdpmc", "rdtsc", "pcint"};
    const char *separator = "";

    pad(printf("cpu_features"));
    printf("%#x (", features);
    for (int bit = 0; bit < LENGTH_OF(names); bit++)
        if (features >> bit & 1) {
            printf("%s%s", separator, names[bit]);
            separator = ",";
        }
    puts(")");
}

void perfctr_info_print(const struct perfctr_info *info)
{
    if (!info)
        return;
    PRINT_LINE("abi_version", "0x%08X", info->abi_version);
    PRINT_LINE("driver_version", "%.*s", (int)sizeof info->driver_version, info->driver_version);
    PRINT_LINE("cpu_type", "%u (%s)", info->cpu_type, perfctr_info_cpu_name(info));
    print_features(info->cpu_features);
    PRINT_LINE("cpu_khz", "%u", info->cpu_khz);
    PRINT_LINE("tsc_to_cpu_mult", "%u", info->tsc_to_cpu_mult);
    PRINT_LINE("cpu_nrctrs", "%u", perfctr_info_nrctrs(info));
}

static void print_cpus(const char *label, const struct perfctr_cpu_mask *cpus)
{
    /* Through the array's own type, the compiler may take it for one word long. */
    const unsigned *words = (const unsigned *)cpus + 1;
    unsigned total = 0;

    pad(printf("%s", label));
    putchar('[');
    for (unsigned cpu = 0; cpu < cpus->nrwords * CPUS_PER_WORD; cpu++)
        if (words[cpu / CPUS_PER_WORD] >> cpu % CPUS_PER_WORD & 1)
            printf("%s%u", total++ ? "," : "", cpu);
    printf("], total: %u\n", total);
}

void perfctr_cpus_info_print(const struct perfctr_cpus_info *info)
{
    if (!info)
        return;
    print_cpus("cpus", info->cpus);
    print_cpus("cpus_forbidden", info->cpus_forbidden);
}

static void print_slot(const struct perfctr_cpu_control *control, unsigned slot)
{
    if (control->pmc_map[slot] >= PERFCTR_MAX_COUNTERS)
        PRINT_SLOT("pmc_map", slot, "0x%08X", control->pmc_map[slot]);
    else
        PRINT_SLOT("pmc_map", slot, "%u", control->pmc_map[slot]);
    PRINT_SLOT("evntsel", slot, "0x%08X", control->evntsel[slot]);
    if (control->p4.escr[slot])
        PRINT_SLOT("escr", slot, "0x%08X", control->p4.escr[slot]);
    if (slot >= control->nractrs)
        PRINT_SLOT("ireset", slot, "%d", control->ireset[slot]);
}

void perfctr_cpu_control_print(const struct perfctr_cpu_control *control)
{
    if (!control)
        return;
    PRINT_LINE("tsc_on", "%u", control->tsc_on);
    PRINT_LINE("nractrs", "%u", control->nractrs);
    if (control->nrictrs)
        PRINT_LINE("nrictrs", "%u", control->nrictrs);
    for (unsigned slot = 0;
         slot < control->nractrs + control->nrictrs && slot < PERFCTR_MAX_COUNTERS; slot++)
        print_slot(control, slot);
    if (control->p4.pebs_enable)
        PRINT_LINE("pebs_enable", "0x%08X", control->p4.pebs_enable);
    if (control->p4.pebs_matrix_vert)
        PRINT_LINE("pebs_matrix_vert", "0x%08X", control->p4.pebs_matrix_vert);
}
