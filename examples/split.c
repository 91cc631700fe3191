/*
 * A program to profile: it spends three quarters of its time in heavy(), and the rest in light().
 *
 *   tally record -g -- split [MILLIONS]     MILLIONS of steps in all, 400 by default
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LIGHT_STEPS = 250000, HEAVY_STEPS = 3 * LIGHT_STEPS };

/* The volatile state keeps the compiler from shortening the loops, and gives each a stack frame. */
__attribute__((noinline)) static uint64_t heavy(uint64_t seed)
{
    volatile uint64_t state = seed;
    uint64_t value = state;

    for (int step = 0; step < HEAVY_STEPS; step++)
        value = value * value + 1;
    state = value;
    return state;
}

__attribute__((noinline)) static uint64_t light(uint64_t seed)
{
    volatile uint64_t state = seed;
    uint64_t value = state;

    for (int step = 0; step < LIGHT_STEPS; step++)
        value = value * value + 1;
    state = value;
    return state;
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long millions = argc > 1 ? strtol(argv[1], &end, 10) : 400;
    uint64_t value = 2;

    if (argc > 2 || millions < 1 || (end && *end)) {
        fputs("usage: split [MILLIONS]\n", stderr);
        return 2;
    }
    for (long round = 0; round < millions; round++)
        value = light(heavy(value));
    printf("%llx\n", (unsigned long long)value);
    return 0;
}
