/* Counts nothing. Programs look for this name before they use PAPI's device calls. */
#include "base/text.h"
#include "build_config.h"
#include "core/registry/component.h"

static void describe(PAPI_component_info_t *info)
{
    info->available_domains = PAPI_DOM_USER;
    info->partially_disabled = !BUILT_WITH_HWLOC;
    TEXT_COPY(info->partially_disabled_reason, BUILT_WITH_HWLOC ? "" : LACKS_HWLOC);
}

static int resolve(struct tally_native_event *event)
{
    return FAILF(PAPI_ENOEVNT, "there is no event \"%s\": sysdetect only describes devices",
                 event->name);
}

const struct tally_component sysdetect_component = {
    TALLY_COMPONENT_HEAD,
    .name = "sysdetect",
    .description = "The machine's devices; it has no events",
    .describe = describe,
    .resolve = resolve,
};
