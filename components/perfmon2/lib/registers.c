#include "registers.h"

#include "perf/pmus.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { MAX_AMD_COUNTERS = 6, LINUX_WORD = PFM_LINUX_FIRST / PFM_BPL };

/* "None" is not remembered, since a lack of descriptors looks the same. */
static int hardware_counters(void)
{
    static atomic_int known;

    if (known == 0)
        known = perf_counter_count();
    return known;
}

struct register_file pfm2_register_file(void)
{
    struct register_file file = {MODEL_LINUX, LINUX_REGISTERS, LINUX_REGISTERS};
    int count = hardware_counters();

    if (count == 0)
        return file;
    file.model = select_native_model();
    int limit = file.model == MODEL_AMD ? MAX_AMD_COUNTERS : FIXED_CONTROL;
    file.pmds = file.pmcs |= BIT(count < limit ? count : limit) - 1;
    if (file.model == MODEL_INTEL) {
        file.pmcs |= BIT(FIXED_CONTROL);
        file.pmds |= (BIT(FIXED_COUNTERS) - 1) << FIXED_CONTROL;
    }
    return file;
}

bool pfm2_pack_vector(const uint64_t vector[PFM_PMD_BV], uint64_t among, uint64_t *registers)
{
    uint64_t again[PFM_PMD_BV];

    *registers = among & ((vector[0] & ~LINUX_REGISTERS) | vector[LINUX_WORD] << FIRST_LINUX_INDEX);
    pfm2_unpack_vector(*registers, again);
    return memcmp(vector, again, sizeof again) == 0;
}

void pfm2_unpack_vector(uint64_t registers, uint64_t vector[PFM_PMD_BV])
{
    memset(vector, 0, PFM_PMD_BV * sizeof *vector);
    vector[0] = registers & ~LINUX_REGISTERS;
    vector[LINUX_WORD] = registers >> FIRST_LINUX_INDEX;
}

static int fixed_event(uint64_t control, int counter, struct perf_event_attr *attr)
{
    static const unsigned events[FIXED_COUNTERS] = {
        PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_REF_CPU_CYCLES};
    uint64_t field = control >> FIXED_FIELD_BITS * counter;

    if (!(field & (FIXED_KERNEL | FIXED_USER)))
        return 0;
    *attr = (struct perf_event_attr){.type = PERF_TYPE_HARDWARE,
                                     .config = events[counter],
                                     .exclude_user = !(field & FIXED_USER),
                                     .exclude_kernel = !(field & FIXED_KERNEL),
                                     .exclude_hv = 1};
    return field & FIXED_ANY_THREAD ? -EINVAL : 1;
}

static uint64_t without_reserved_bits(enum select_model model, uint64_t select)
{
    switch (model) {
    case MODEL_INTEL:
        return select & UINT32_MAX;
    case MODEL_AMD:
        return select & (BIT(36) - 1) & ~BIT(21);
    case MODEL_ARMV8:
        return select & (UINT16_MAX | SELECT_USER | SELECT_KERNEL | SELECT_ENABLE);
    default:
        return select;
    }
}

int pfm2_event_of(const struct register_file *file, const uint64_t pmcs[REGISTER_COUNT], int pmd,
                  struct perf_event_attr *attr)
{
    enum select_model model = pmd >= FIRST_LINUX_INDEX ? MODEL_LINUX : file->model;

    if (pmd >= FIXED_CONTROL && pmd < FIXED_CONTROL + FIXED_COUNTERS)
        return fixed_event(pmcs[FIXED_CONTROL], pmd - FIXED_CONTROL, attr);
    if (!select_is_on(pmcs[pmd]))
        return 0;
    return select_translate(model, without_reserved_bits(model, pmcs[pmd]), attr) ? 1 : -EINVAL;
}
