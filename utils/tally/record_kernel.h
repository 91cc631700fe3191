/* Sampling by perf_event: on counter overflow, or else by the kernel's clock. */
#ifndef TALLY_COMMAND_RECORD_KERNEL_H
#define TALLY_COMMAND_RECORD_KERNEL_H

#include "record_plan.h"

#include <tally.h>

bool kernel_can_sample(void);

/* Puts a clock in the plan if cycles cannot be sampled. Says why, and returns NULL, on failure. */
struct tally_sampler *open_kernel_sampler(struct record_plan *plan, tally_format *format,
                                          void *context);

#endif
