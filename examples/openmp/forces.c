/*
 * Forces between all pairs of particles, with no call of Tally's: it is for "tally run". Each pair
 * is taken once, so the first rows are the longest, and equal blocks of rows are unequal work.
 * OMP_SCHEDULE=static gives such blocks, and OMP_SCHEDULE=static,16 deals the rows out in turn.
 */
#include <stdio.h>

enum { COUNT = 4000, STEPS = 20 };

static double place[COUNT], force[COUNT];

static __attribute__((noinline)) void find_forces(void)
{
#pragma omp parallel for schedule(runtime) reduction(+ : force[:COUNT])
    for (int i = 0; i < COUNT; i++)
        for (int k = i + 1; k < COUNT; k++) {
            double distance = place[k] - place[i], pull = distance / (1 + distance * distance);
            force[i] += pull;
            force[k] -= pull;
        }
}

static __attribute__((noinline)) void move(void)
{
#pragma omp parallel for
    for (int i = 0; i < COUNT; i++) {
        place[i] += 0.001 * force[i];
        force[i] = 0;
    }
}

int main(void)
{
    for (int i = 0; i < COUNT; i++)
        place[i] = i;
    for (int step = 0; step < STEPS; step++) {
        find_forces();
        move();
    }
    printf("The first particle is at %.3f\n", place[0]);
    return 0;
}
