/* Sampling with no perf_event: by CPU timers inside the command, from utils/preload. */
#ifndef TALLY_COMMAND_RECORD_TIMER_H
#define TALLY_COMMAND_RECORD_TIMER_H

#include "record_plan.h"

#include <tally.h>

struct timer_sampler;

/* Sets the environment for a command that is started afterwards. Exits if the plan is beyond it. */
struct timer_sampler *open_timer_sampler(struct record_plan *plan, tally_format *format,
                                         void *context);

void drain_timer_sampler(struct timer_sampler *sampler, int timeout_ms);

/* Delivers the rest and frees it. Says why, and returns false, if no program could be sampled. */
bool close_timer_sampler(struct timer_sampler *sampler);

#endif
