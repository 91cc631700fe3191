/* What the environment asks for. It is read once for each init. */
#ifndef TALLY_CORE_SETTINGS_H
#define TALLY_CORE_SETTINGS_H

#include "base/compiler.h"

#include <stdbool.h>

struct settings {
    bool allow_estimates;
    bool allow_parking;
};

extern HIDDEN struct settings settings;

void settings_load(void);

#endif
