#ifndef TALLY_PLATFORM_FREQUENCY_H
#define TALLY_PLATFORM_FREQUENCY_H

/* The frequency by which time is turned into cycles. Always positive, and found only once. */
int frequency_nominal_mhz(void);

int frequency_max_mhz(void);
int frequency_min_mhz(void);

#endif
