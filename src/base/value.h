/* Arithmetic on an event's 64 bits, by its kind: a combination of the TALLY_VALUE_ bits. */
#ifndef TALLY_BASE_VALUE_H
#define TALLY_BASE_VALUE_H

#include "base/compiler.h"
#include "base/soft_real.h"

#include <limits.h>
#include <stdint.h>
#include <tally_component.h>

static inline double value_as_real(unsigned kind, long long value)
{
    return kind & TALLY_VALUE_IS_REAL ? real_from_bits(value) : real_of_whole(value);
}

/* Zero if a signal handler or another thread moved the base past a reading under way. */
ALWAYS_INLINE int64_t advance(uint64_t now, uint64_t base)
{
    return (int64_t)(now - base) > 0 ? (int64_t)(now - base) : 0;
}

static inline long long value_sum(unsigned kind, long long left, long long right)
{
    return kind & TALLY_VALUE_IS_REAL
               ? bits_of_real(real_sum(real_from_bits(left), real_from_bits(right)))
               : wrapping_sum(left, right);
}

static inline long long value_difference(unsigned kind, long long left, long long right)
{
    return kind & TALLY_VALUE_IS_REAL
               ? bits_of_real(real_difference(real_from_bits(left), real_from_bits(right)))
               : wrapping_difference(left, right);
}

/* What a caller sees of a reading, given an earlier one. */
static inline long long value_since(unsigned kind, long long now, long long base)
{
    if (LIKELY(!kind))
        return advance((uint64_t)now, (uint64_t)base);
    return kind & TALLY_VALUE_IS_GAUGE ? now : value_difference(kind, now, base);
}

#endif
