/* What the files that stand in for the C library's functions share. */
#ifndef TALLY_PRELOAD_HOOKS_H
#define TALLY_PRELOAD_HOOKS_H

#include <stdbool.h>

#define EXPORTED __attribute__((visibility("default")))
#define FIND_NEXT(name) (*(void **)&next_##name = dlsym(RTLD_NEXT, #name))

/* signals.c installs the timer's handler, and keeps it there whatever the program asks. */
bool signals_take_over(void);

#endif
