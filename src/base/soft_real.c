#include "base/soft_real.h"

#include "base/compiler.h"

#include <limits.h>
#include <stdint.h>

struct format {
    int fraction_bits, exponent_bits;
};

static const struct format doubles = {52, 11}, singles = {23, 8};

/*
 * A finite number is digits * 2^exponent. Arithmetic keeps more digits than a format has, and sets
 * the lowest one if it dropped any that were set. That is all that rounding needs.
 */
struct number {
    enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
    bool is_negative;
    int exponent;
    uint64_t digits;
};

static const struct number not_a_number = {.kind = NOT_A_NUMBER};

/* Unless the number is 0, its highest digit then is bit 62, which leaves room for a carry. */
enum { TOP_DIGIT = 62 };

static bool is_zero(struct number number)
{
    return number.kind == FINITE && !number.digits;
}

static uint64_t shift_down(uint64_t digits, int count)
{
    if (count >= 64)
        return digits != 0;
    return digits >> count | ((digits & ((UINT64_C(1) << count) - 1)) != 0);
}

ALWAYS_INLINE struct number normalize(struct number number)
{
    if (!number.digits)
        return number;
    int shift = __builtin_clzll(number.digits) - (63 - TOP_DIGIT);
    number.digits = shift < 0 ? shift_down(number.digits, 1) : number.digits << shift;
    number.exponent -= shift;
    return number;
}

/* The exponent of the last digit of the smallest numbers. */
static int least_exponent(struct format format)
{
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

ALWAYS_INLINE struct number decode(uint64_t bits, struct format format)
{
    uint64_t hidden_digit = UINT64_C(1) << format.fraction_bits;
    int all_ones = (1 << format.exponent_bits) - 1;
    int field = (int)(bits >> format.fraction_bits) & all_ones;
    struct number number = {.is_negative = bits >> (format.fraction_bits + format.exponent_bits),
                            .exponent = least_exponent(format),
                            .digits = bits & (hidden_digit - 1)};

    if (field == all_ones) {
        number.kind = number.digits ? NOT_A_NUMBER : INFINITE;
    } else if (field) {
        number.digits |= hidden_digit;
        number.exponent += field - 1;
    }
    return normalize(number);
}

ALWAYS_INLINE uint64_t encode(struct number number, struct format format)
{
    int all_ones = (1 << format.exponent_bits) - 1;
    uint64_t sign = (uint64_t)number.is_negative << (format.fraction_bits + format.exponent_bits);
    uint64_t infinity = (uint64_t)all_ones << format.fraction_bits;

    if (number.kind == NOT_A_NUMBER)
        return infinity | UINT64_C(1) << (format.fraction_bits - 1);
    if (is_zero(number))
        return sign;
    number = normalize(number);
    int field = number.exponent + TOP_DIGIT - format.fraction_bits - least_exponent(format);
    if (number.kind == INFINITE || field >= all_ones - 1)
        return sign | infinity;
    field = field > 0 ? field : 0;
    /* Two digits more than fit: the half, and whether there is anything below it. */
    uint64_t digits =
        shift_down(number.digits, least_exponent(format) + field - number.exponent - 2);
    digits = (digits + 1 + (digits >> 2 & 1)) >> 2;
    /* The highest digit, and a carry from rounding, add to the exponent's field. */
    return sign | (((uint64_t)field << format.fraction_bits) + digits);
}

ALWAYS_INLINE struct number unpack(double real)
{
    return decode((uint64_t)bits_of_real(real), doubles);
}

ALWAYS_INLINE double pack(struct number number)
{
    return real_from_bits((long long)encode(number, doubles));
}

static struct number add(struct number left, struct number right)
{
    bool subtracts = left.is_negative != right.is_negative;

    if (left.kind != FINITE || right.kind != FINITE)
        return left.kind == right.kind && subtracts ? not_a_number
               : left.kind > right.kind             ? left
                                                    : right;
    if (is_zero(left) && is_zero(right))
        return (struct number){.is_negative = left.is_negative && right.is_negative};
    if (is_zero(left) || is_zero(right))
        return is_zero(left) ? right : left;
    bool is_left_larger = left.exponent != right.exponent ? left.exponent > right.exponent
                                                          : left.digits > right.digits;
    struct number sum = is_left_larger ? left : right, smaller = is_left_larger ? right : left;
    uint64_t aligned = shift_down(smaller.digits, sum.exponent - smaller.exponent);
    sum.digits = subtracts ? sum.digits - aligned : sum.digits + aligned;
    sum.is_negative = sum.is_negative && sum.digits;
    return sum;
}

double real_sum(double left, double right)
{
    return pack(add(unpack(left), unpack(right)));
}

double real_difference(double left, double right)
{
    return real_sum(left, real_from_bits(bits_of_real(right) ^ LLONG_MIN));
}

double real_product(double left, double right)
{
    struct number a = unpack(left), b = unpack(right);
    struct number product = {.kind = a.kind > b.kind ? a.kind : b.kind,
                             .is_negative = a.is_negative != b.is_negative,
                             .exponent = a.exponent + b.exponent + 64};

    if (product.kind != FINITE && (is_zero(a) || is_zero(b)))
        return pack(not_a_number);
    /* The upper half of the 128 bits, from 32-bit halves. */
    uint64_t a_high = a.digits >> 32, a_low = (uint32_t)a.digits;
    uint64_t b_high = b.digits >> 32, b_low = (uint32_t)b.digits;
    uint64_t low = a_low * b_low, middle = a_high * b_low + a_low * b_high + (low >> 32);
    product.digits = (a_high * b_high + (middle >> 32)) | ((uint32_t)(middle | low) != 0);
    return pack(product);
}

double real_quotient(double left, double right)
{
    /* A double leaves the low bits unused, so long division can take that many at a step. */
    enum { STEP = TOP_DIGIT - 52, STEPS = 6 };
    struct number a = unpack(left), b = unpack(right);
    struct number quotient = {.kind = a.kind,
                              .is_negative = a.is_negative != b.is_negative,
                              .exponent = a.exponent - b.exponent - STEP * STEPS};
    uint64_t rest = a.digits >> STEP, divisor = b.digits >> STEP;

    if (b.kind == INFINITE)
        return pack(a.kind == FINITE ? quotient : not_a_number);
    if (b.kind == NOT_A_NUMBER || !divisor)
        return pack(not_a_number);
    for (int i = 0; i < STEPS; i++) {
        rest <<= STEP;
        quotient.digits = (quotient.digits << STEP) + rest / divisor;
        rest %= divisor;
    }
    quotient.digits |= rest != 0;
    return pack(quotient);
}

bool real_is_less(double left, double right)
{
    struct number difference = unpack(real_difference(left, right));

    return difference.kind != NOT_A_NUMBER && difference.is_negative && !is_zero(difference);
}

bool real_is_finite(double real)
{
    return unpack(real).kind == FINITE;
}

bool real_is_nan(double real)
{
    return unpack(real).kind == NOT_A_NUMBER;
}

double real_of_whole(long long whole)
{
    return pack((struct number){.is_negative = whole < 0,
                                .digits = whole < 0 ? -(uint64_t)whole : (uint64_t)whole});
}

long long whole_part(double real)
{
    struct number number = unpack(real);

    if (number.kind == NOT_A_NUMBER)
        return 0;
    if (number.kind == INFINITE || number.exponent > 0)
        return number.is_negative ? LLONG_MIN : LLONG_MAX;
    long long whole = number.exponent > -64 ? (long long)(number.digits >> -number.exponent) : 0;
    return number.is_negative ? -whole : whole;
}

double real_of_single(float single)
{
    uint32_t bits;

    memcpy(&bits, &single, sizeof bits);
    return pack(decode(bits, singles));
}

float single_of_real(double real)
{
    uint32_t bits = (uint32_t)encode(unpack(real), singles);
    float single;

    memcpy(&single, &bits, sizeof single);
    return single;
}
