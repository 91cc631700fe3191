#include "core/registry/settings.h"

#include "base/notice.h"
#include "base/text.h"

#include <sys/time.h>

enum { DEFAULT_TICK_NS = 10000000 };

struct settings settings;

void settings_load(void)
{
    settings.allow_estimates = environment_flag("TALLY_ESTIMATES", true);
    settings.allow_parking = environment_flag("TALLY_PARK", true);
    settings.is_verbose = environment_flag("PAPI_VERBOSE", false);
    settings.timer = (PAPI_itimer_option_t){ITIMER_PROF, SIGPROF, DEFAULT_TICK_NS, 0};
    settings.slice_ns = DEFAULT_TICK_NS;
    notice_set_quiet(environment_flag("TALLY_QUIET", false));
}
