/*
 * Included ahead of the files that look at the machine only once. It gathers their variables, so
 * that each input can begin with all of them zero.
 */
#include <stdlib.h>

/* What those variables point to is freed with them. */
void *allocate_forgettable(size_t size);
#define malloc allocate_forgettable
#include "base/finding.h"
#undef malloc

#pragma clang section bss = "forgettable"

#include "base/compiler.h"

#undef BULKY
#define BULKY
