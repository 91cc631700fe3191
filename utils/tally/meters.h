/*
 * Counts of a whole machine, which several ranks read. A meter is what one such event counts on one
 * host or, where ranks see different devices such as GPUs, on one set of devices.
 */
#ifndef TALLY_METERS_H
#define TALLY_METERS_H

#include "hash_table.h"
#include "output/table.h"

/* The meters of one event. A zeroed one is empty. */
struct meters {
    struct hash_table names, devices;
    size_t count;
    bool are_mixed; /* two ranks share some of their devices but not all, so totals fall short */
};

/* From 0 upward. `devices` has names between blanks, or is NULL. */
size_t meter_number(struct meters *meters, const char *host, const char *devices);
void meters_free(struct meters *meters);

/* What one rank read, from the first begin to the last end. The times are 0 if they are unknown. */
struct sighting {
    double begin_ns, end_ns;
    amount value, ns;
};

/* What all ranks read of each meter. Its size does not grow with the ranks of a host. */
struct meter_sums {
    struct meter_sum *each;
    size_t count;
    amount total;
};

/* Ranks that read a meter one after another add up. Of ranks side by side, the largest counts. */
void meter_sums_add(struct meter_sums *sums, size_t meter, struct sighting seen);

/* Whether ranks overlapped only in part, so that some time was left out. */
bool meter_sums_fall_short(const struct meter_sums *sums);

#endif
