#include "core/settings.h"

#include "base/notice.h"
#include "base/text.h"

struct settings settings;

void settings_load(void)
{
    settings.allow_estimates = environment_flag("TALLY_ESTIMATES", true);
    settings.allow_parking = environment_flag("TALLY_PARK", true);
    notice_set_quiet(environment_flag("TALLY_QUIET", false));
}
