/*
 * A program to profile: it spends three quarters of its time in heavy(), and the rest in light().
 *
 *   tally record -g -- split [MILLIONS]     MILLIONS of steps in all, 400 by default
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { MILLION = 1000000, LONGEST_ROUND = 2 * MILLION };

/* The volatile state keeps the compiler from shortening the loops, and gives each a stack frame. */
__attribute__((noinline)) static uint64_t heavy(uint64_t seed, long long steps)
{
    volatile uint64_t state = seed;
    uint64_t value = state;

    for (long long step = 0; step < steps; step++)
        value = value * value + 1;
    state = value;
    return state;
}

__attribute__((noinline)) static uint64_t light(uint64_t seed, long long steps)
{
    volatile uint64_t state = seed;
    uint64_t value = state;

    for (long long step = 0; step < steps; step++)
        value = value * value + 3; /* not 1, or the compiler would merge the two functions */
    state = value;
    return state;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long millions = argc > 1 ? strtol(argv[1], &end, 10) : 400;
    uint64_t value = 2;
    unsigned seed = 1;

    if (argc > 2 || millions < 1 || millions > MILLION || (end && *end)) {
        fputs("usage: split [MILLIONS]\n", stderr);
        return 2;
    }
    /* Rounds of one length could fall in step with the sampling, and skew the shares. */
    for (long long left = (long long)millions * MILLION, steps; left > 0; left -= steps) {
        steps = 1 + (long long)(rand_r(&seed) % LONGEST_ROUND);
        steps = steps < left ? steps : left;
        value = light(heavy(value, steps - steps / 4), steps / 4);
    }
    printf("%llx\n", (unsigned long long)value);
    return 0;
}
