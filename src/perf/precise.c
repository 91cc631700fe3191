#include "perf/precise.h"

#include "base/error.h"
#include "base/text.h"
#include "perf/core_types.h"
#include "perf/vendor_events.h"
#include "platform/cpu_identity.h"

#include <errno.h>

static bool is_in_table(const struct perf_encoding *encoding, int core_type)
{
    return vendor_code_needs_pebs(text_equal(core_pmus()->each[core_type].name, "cpu_atom"),
                                  encoding_config_on(encoding, core_type),
                                  encoding_config1_on(encoding, core_type));
}

void precise_mark_if_needed(struct perf_encoding *encoding)
{
    struct perf_event_attr *attr = &encoding->attr;
    bool is_vendors = attr->type >= PERF_TYPE_RAW && perf_is_on_core(attr);

    for (int i = 0; is_vendors && (i == 0 || i < core_pmus()->count); i++)
        encoding->needs_pebs |= cpu_identity()->kind == CPU_INTEL &&
                                encoding_counts_on(encoding, i) && is_in_table(encoding, i);
    if (encoding->needs_pebs && !attr->precise_ip)
        attr->precise_ip = 1;
}

struct perf_event_attr precise_armed(struct perf_event_attr attr, bool needs_pebs)
{
    /* AMD would hand the event to IBS, whose counts are coarse and whose events form no groups. */
    if (attr.precise_ip && !needs_pebs && cpu_identity()->kind != CPU_INTEL)
        attr.precise_ip = 0;
    /* The kernel allows PEBS only with a period, and rdpmc only if each sample interrupts. */
    if (!attr.sample_period)
        attr.sample_period = UINT64_C(1) << 46;
    attr.wakeup_events = 1;
    /* With this, the kernel refuses a load-latency event that lacks the companion that it needs. */
    if (needs_pebs)
        attr.sample_type |= PERF_SAMPLE_DATA_SRC;
    return attr;
}

bool precise_is_refused(int result)
{
    return result == -EOPNOTSUPP || result == -EINVAL || result == -ENOENT || result == -ENODATA;
}

int precise_explain_lack(void)
{
    return FAIL(
        PAPI_ENOEVNT,
        "it counts only with precise sampling (PEBS), which the kernel refuses: most VMs "
        "have none, and from Sapphire Rapids on load latency needs mem-loads-aux before it");
}
