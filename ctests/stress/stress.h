/* What the stress tests share. bench/stress.c has the figures. */
#ifndef TALLY_CTESTS_STRESS_STRESS_H
#define TALLY_CTESTS_STRESS_STRESS_H

#include "support/test.h"

/* The full size, or a part of it where each step is slow. */
int affordable(int size);

/* Raises the limit as far as it goes, and skips the test if that is too low. */
void need_descriptors(int count);

/* Threads that each run body with their index. */
struct crowd {
    int size;
    struct crowd_member *members;
};

struct crowd start_crowd(int size, void (*body)(int index));
void join_crowd(struct crowd crowd);

void discard_set(int set);

#endif
