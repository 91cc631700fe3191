/* Stands in for ../layout_hwloc.c under --without-hwloc. */
#include "base/error.h"
#include "build_config.h"
#include "platform/layout.h"

int layout_from_hwloc(struct layout *layout)
{
    (void)layout;
    return FAIL(PAPI_ENOSUPP, LACKS_HWLOC);
}
