/*
 * IEEE 754 arithmetic done with integer instructions, rounded to nearest. Whatever the library
 * executes between two readings is counted, so with the CPU's own floating point it would add to
 * the program's FLOPs, and raise the program's floating-point exceptions. Safe in signal handlers.
 */
#ifndef TALLY_BASE_SOFT_REAL_H
#define TALLY_BASE_SOFT_REAL_H

#include <stdbool.h>
#include <string.h>

static inline double real_from_bits(long long bits)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    return real;
}

static inline long long bits_of_real(double real)
{
    long long bits;

    memcpy(&bits, &real, sizeof bits);
    return bits;
}

double real_sum(double left, double right);
double real_difference(double left, double right);
double real_product(double left, double right);
/* NaN for a divisor of 0. */
double real_quotient(double left, double right);

bool real_is_less(double left, double right);
bool real_is_finite(double real);
bool real_is_nan(double real);

double real_of_whole(long long whole);
/* Rounds toward 0. It saturates, and NaN gives 0. */
long long whole_part(double real);

double real_of_single(float single);
float single_of_real(double real);

#endif
