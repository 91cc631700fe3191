/*
 * Included ahead of the files that look at the machine only once. It gathers their variables, so
 * that each input can begin with all of them zero.
 */
#pragma clang section bss = "forgettable"

#include "base/compiler.h"

#undef BULKY
#define BULKY
