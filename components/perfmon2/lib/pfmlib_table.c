#include "pfmlib_table.h"

#include "base/compiler.h"

#include <pthread.h>

/* The first two of each family are its cycles and instructions. */
static const struct {
    enum select_model model;
    uint16_t code;
    const char *name, *description;
} hardware_events[] = {
    {MODEL_INTEL, 0x003c, "UNHALTED_CORE_CYCLES", "Core cycles while not halted"},
    {MODEL_INTEL, 0x00c0, "INSTRUCTIONS_RETIRED", "Instructions retired"},
    {MODEL_INTEL, 0x013c, "UNHALTED_REFERENCE_CYCLES", "Reference cycles while not halted"},
    {MODEL_INTEL, 0x4f2e, "LAST_LEVEL_CACHE_REFERENCES", "Requests to the last cache level"},
    {MODEL_INTEL, 0x412e, "LAST_LEVEL_CACHE_MISSES", "Misses in the last cache level"},
    {MODEL_INTEL, 0x00c4, "BRANCH_INSTRUCTIONS_RETIRED", "Branches retired"},
    {MODEL_INTEL, 0x00c5, "MISPREDICTED_BRANCH_RETIRED", "Mispredicted branches retired"},
    {MODEL_AMD, 0x76, "CPU_CLK_UNHALTED", "Core cycles while not halted"},
    {MODEL_AMD, 0xc0, "RETIRED_INSTRUCTIONS", "Instructions retired"},
    {MODEL_AMD, 0xc2, "RETIRED_BRANCH_INSTRUCTIONS", "Branches retired"},
    {MODEL_AMD, 0xc3, "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS", "Mispredicted branches retired"},
    {MODEL_ARMV8, 0x11, "CPU_CYCLES", "Core cycles"},
    {MODEL_ARMV8, 0x08, "INST_RETIRED", "Instructions retired"},
    {MODEL_ARMV8, 0x03, "L1D_CACHE_REFILL", "Level 1 data cache refills"},
    {MODEL_ARMV8, 0x04, "L1D_CACHE", "Level 1 data cache accesses"},
    {MODEL_ARMV8, 0x10, "BR_MIS_PRED", "Mispredicted branches"},
    {MODEL_ARMV8, 0x12, "BR_PRED", "Predictable branches"},
    {MODEL_LINUX, PERF_COUNT_HW_CPU_CYCLES, "CPU_CYCLES", "Core cycles; needs a PMU"},
    {MODEL_LINUX, PERF_COUNT_HW_INSTRUCTIONS, "INSTRUCTIONS", "Instructions; needs a PMU"},
};

/* The first stands in for cycles where there is no PMU. */
static const struct {
    unsigned config;
    const char *name, *description;
} software_events[] = {
    {PERF_COUNT_SW_TASK_CLOCK, "TASK_CLOCK", "Nanoseconds on a CPU, at both levels"},
    {PERF_COUNT_SW_CPU_CLOCK, "CPU_CLOCK", "Nanoseconds by the CPU's clock, at both levels"},
    {PERF_COUNT_SW_PAGE_FAULTS, "PAGE_FAULTS", "Page faults"},
    {PERF_COUNT_SW_PAGE_FAULTS_MIN, "MINOR_FAULTS", "Page faults that needed no input"},
    {PERF_COUNT_SW_PAGE_FAULTS_MAJ, "MAJOR_FAULTS", "Page faults that waited for input"},
    {PERF_COUNT_SW_CONTEXT_SWITCHES, "CONTEXT_SWITCHES", "Context switches"},
    {PERF_COUNT_SW_CPU_MIGRATIONS, "CPU_MIGRATIONS", "Moves to another CPU"},
    {PERF_COUNT_SW_ALIGNMENT_FAULTS, "ALIGNMENT_FAULTS", "Unaligned accesses that trapped"},
    {PERF_COUNT_SW_EMULATION_FAULTS, "EMULATION_FAULTS", "Instructions that the kernel emulated"},
};

static struct event_table table;
static atomic_bool is_initialized;

int pfm2_pmu_type(const struct register_file *registers)
{
    switch (registers->model) {
    case MODEL_INTEL:
        return PFMLIB_GEN_IA32_PMU;
    case MODEL_AMD:
        return PFMLIB_AMD64_PMU;
    case MODEL_ARMV8:
        return PFMLIB_ARMV8_PMU;
    default:
        return PFMLIB_LINUX_PMU;
    }
}

static void build_table(void)
{
    table.registers = pfm2_register_file();
    table.pmu_type = pfm2_pmu_type(&table.registers);
    uint64_t general = table.registers.pmds & (BIT(FIXED_CONTROL) - 1);

    for (int i = 0; i < LENGTH_OF(hardware_events); i++)
        if (hardware_events[i].model == table.registers.model)
            table.events[table.size++] =
                (struct table_event){hardware_events[i].name, hardware_events[i].description,
                                     hardware_events[i].code, general ? general : LINUX_REGISTERS};
    /* Intel's fixed counters have instructions first, then cycles. */
    table.events[0].counters |= table.registers.pmds & BIT(FIXED_CONTROL + 1);
    table.events[1].counters |= table.registers.pmds & BIT(FIXED_CONTROL);
    table.cycles = general ? 0 : table.size;
    table.instructions = 1;
    for (int i = 0; i < LENGTH_OF(software_events); i++)
        table.events[table.size++] = (struct table_event){
            software_events[i].name, software_events[i].description,
            PFM_LINUX_SELECT(PERF_TYPE_SOFTWARE, software_events[i].config), LINUX_REGISTERS};
    is_initialized = true;
}

pfm_err_t pfm_initialize(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, build_table);
    return PFMLIB_SUCCESS;
}

const struct event_table *pfm2_event_table(void)
{
    return is_initialized ? &table : NULL;
}

void pfm2_fill_regmask(uint64_t registers, pfmlib_regmask_t *mask)
{
    *mask = (pfmlib_regmask_t){0};
    while (registers)
        pfm_regmask_set(mask, register_number(take_register(&registers)));
}
