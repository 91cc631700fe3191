#include "event_select.h"

#include "base/compiler.h"
#include "perf/sysfs_pmus.h"
#include "platform/cpu_identity.h"

enum { PIN_CONTROL = 1 << 19, ANY_THREAD = 1 << 21, LINUX_TYPE_SHIFT = 24 };

static const uint64_t control_bits = SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE;

#define OF_INTEL (1U << MODEL_INTEL | 1U << MODEL_ATOM)

/* The codes that mean the same on every model of their family. */
static const struct {
    unsigned models;
    uint16_t code, generic;
} known_codes[] = {
    {OF_INTEL, 0x003c, PERF_COUNT_HW_CPU_CYCLES},
    {OF_INTEL, 0x00c0, PERF_COUNT_HW_INSTRUCTIONS},
    {OF_INTEL, 0x013c, PERF_COUNT_HW_BUS_CYCLES},
    {OF_INTEL, 0x4f2e, PERF_COUNT_HW_CACHE_REFERENCES},
    {OF_INTEL, 0x412e, PERF_COUNT_HW_CACHE_MISSES},
    {OF_INTEL, 0x00c4, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {OF_INTEL, 0x00c5, PERF_COUNT_HW_BRANCH_MISSES},
    {1U << MODEL_AMD, 0x0076, PERF_COUNT_HW_CPU_CYCLES},
    {1U << MODEL_AMD, 0x00c0, PERF_COUNT_HW_INSTRUCTIONS},
    {1U << MODEL_AMD, 0x00c2, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {1U << MODEL_AMD, 0x00c3, PERF_COUNT_HW_BRANCH_MISSES},
    {1U << MODEL_ARMV8, 0x0011, PERF_COUNT_HW_CPU_CYCLES},
    {1U << MODEL_ARMV8, 0x0008, PERF_COUNT_HW_INSTRUCTIONS},
};

enum select_model select_native_model(void)
{
    switch (cpu_identity()->kind) {
    case CPU_INTEL:
        return MODEL_INTEL;
    case CPU_AMD:
        return MODEL_AMD;
    case CPU_ARM:
        return MODEL_ARMV8;
    default:
        return MODEL_LINUX;
    }
}

static bool translate_linux(uint64_t select, struct perf_event_attr *attr)
{
    attr->type = (uint32_t)select >> LINUX_TYPE_SHIFT;
    attr->config = (select & UINT16_MAX) | select >> 32 << 16;
    if (perf_is_scheduler_event(attr))
        attr->exclude_user = attr->exclude_kernel = 0;
    return !(select & 0xff0000 & ~control_bits) && attr->type <= PERF_TYPE_RAW &&
           attr->type != PERF_TYPE_TRACEPOINT;
}

bool select_translate(enum select_model model, uint64_t select, struct perf_event_attr *attr)
{
    uint64_t code = select & ~control_bits;

    *attr = (struct perf_event_attr){.exclude_user = !(select & SELECT_USER),
                                     .exclude_kernel = !(select & SELECT_KERNEL),
                                     .exclude_hv = 1};
    if (model == MODEL_LINUX)
        return translate_linux(select, attr);
    for (int i = 0; i < LENGTH_OF(known_codes); i++)
        if ((known_codes[i].models & 1U << model) && known_codes[i].code == code) {
            attr->config = known_codes[i].generic;
            return true;
        }
    attr->type = PERF_TYPE_RAW;
    attr->config = code;
    return model == select_native_model() && !(code & (PIN_CONTROL | ANY_THREAD)) &&
           (model != MODEL_ARMV8 || code <= UINT16_MAX);
}

bool select_from_event(const struct perf_event_attr *event, uint64_t *select)
{
    struct perf_event_attr plain = *event, *attr = &plain;

    /* Arm's PMU has a type of its own, which means the same as the raw one. */
    if (plain.type >= PERF_TYPE_MAX && perf_is_on_core(event) && !perf_is_hybrid())
        plain.type = PERF_TYPE_RAW;
    *select = (attr->config & UINT16_MAX) | attr->config >> 16 << 32 |
              (uint64_t)attr->type << LINUX_TYPE_SHIFT | SELECT_ENABLE |
              (attr->exclude_user ? 0 : SELECT_USER) | (attr->exclude_kernel ? 0 : SELECT_KERNEL);
    return attr->type <= PERF_TYPE_RAW && attr->type != PERF_TYPE_TRACEPOINT &&
           !(attr->config >> 48) && !attr->config1 && !attr->config2 && select_is_on(*select);
}
