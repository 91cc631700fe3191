/* What an event's 64 bits mean, and the arithmetic that keeps that meaning. */
#ifndef TALLY_BASE_VALUE_H
#define TALLY_BASE_VALUE_H

#include "base/compiler.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

/* A kind is a combination of these. With none of them, the value is a count. */
enum {
    VALUE_MAY_FALL = 1,
    VALUE_IS_LEVEL = 2,   /* it is taken as it is, with no baseline, and sums of it mean nothing */
    VALUE_IS_REAL = 4,    /* the bits of a double */
    VALUE_IS_POINTER = 8, /* a level that the caller gets as a copy in memory */
};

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

static inline double value_as_real(unsigned kind, long long value)
{
    return kind & VALUE_IS_REAL ? real_from_bits(value) : (double)value;
}

/* It saturates, and NaN gives 0. */
static inline long long whole_part(double real)
{
    return real >= 0x1p63 ? LLONG_MAX : real > -0x1p63 ? (long long)real : real < 0 ? LLONG_MIN : 0;
}

/* Zero if a signal handler or another thread moved the base past a reading under way. */
ALWAYS_INLINE int64_t advance(uint64_t now, uint64_t base)
{
    return (int64_t)(now - base) > 0 ? (int64_t)(now - base) : 0;
}

static inline long long value_sum(unsigned kind, long long left, long long right)
{
    return kind & VALUE_IS_REAL ? bits_of_real(real_from_bits(left) + real_from_bits(right))
                                : wrapping_sum(left, right);
}

static inline long long value_difference(unsigned kind, long long left, long long right)
{
    return kind & VALUE_IS_REAL ? bits_of_real(real_from_bits(left) - real_from_bits(right))
                                : wrapping_difference(left, right);
}

/* What a caller sees of a reading, given an earlier one. */
static inline long long value_since(unsigned kind, long long now, long long base)
{
    if (LIKELY(!kind))
        return advance((uint64_t)now, (uint64_t)base);
    return kind & VALUE_IS_LEVEL ? now : value_difference(kind, now, base);
}

#endif
