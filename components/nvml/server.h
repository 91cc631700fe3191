/* A read may come from a signal handler, where NVML must not be called. So a thread calls it. */
#ifndef TALLY_NVML_SERVER_H
#define TALLY_NVML_SERVER_H

#include <stdbool.h>
#include <stdint.h>

/* These two need the library's lock. The thread runs while it has users. */
int nvml_server_acquire(void);
void nvml_server_release(bool in_forked_child);

/* Returns NVML's code, or NVML_TIMEOUT. Safe in signal handlers. */
int nvml_server_ask(int gpu, int query, uint64_t *value);

#endif
