/* The integer routines, against the CPU's own arithmetic. */
#include "base/soft_real.h"
#include "support/test.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { ROUNDS = 200000 };

static unsigned short random_state[3] = {1, 2, 3};

static uint64_t random_bits(void)
{
    return (uint64_t)jrand48(random_state) << 32 | (uint32_t)jrand48(random_state);
}

/* Few digits make ties, and exponents near each other make digits cancel. */
static double random_real(void)
{
    static const double edges[] = {0,       -0.0,     1,        -1,        0.5,    DBL_MAX,
                                   DBL_MIN, -DBL_MAX, INFINITY, -INFINITY, NAN,    0x1p-1074,
                                   FLT_MAX, FLT_MIN,  0x1p-149, 0x1p-150,  0x1p63, -0x1p63};
    static const uint64_t exponents[] = {0, 850, 990, 1023, 1120, 1983};
    uint64_t bits = random_bits(), choice = random_bits();

    if (choice % 8 == 0)
        return edges[bits % LENGTH(edges)];
    if (choice % 8 > 1)
        bits = (bits & ~(UINT64_C(0x7ff) << 52)) |
               (exponents[(choice >> 8) % LENGTH(exponents)] + (choice >> 16) % 64) << 52;
    if (choice >> 32 & 1)
        bits &= UINT64_MAX << (choice >> 40) % 53;
    return real_from_bits((long long)bits);
}

static void check_same(const char *what, double left, double right, double got, double expected)
{
    if (isnan(expected) ? !isnan(got) : bits_of_real(got) != bits_of_real(expected))
        test_fail(CHECK_SITE(what), "of %a and %a is %a, not %a", left, right, got, expected);
    test_count_assertion();
}

TEST(arithmetic_rounds_as_the_cpu_does)
{
    for (int round = 0; round < ROUNDS; round++) {
        double a = random_real(), b = random_real();
        check_same("the sum", a, b, real_sum(a, b), a + b);
        check_same("the difference", a, b, real_difference(a, b), a - b);
        check_same("the product", a, b, real_product(a, b), a * b);
        check_same("the quotient", a, b, real_quotient(a, b), b == 0 ? NAN : a / b);
        CHECK_EQ(real_is_less(a, b), a < b);
        CHECK_EQ(real_is_finite(a), isfinite(a) != 0);
        CHECK_EQ(real_is_nan(a), isnan(a) != 0);
    }
}

TEST(conversions_round_as_the_cpu_does)
{
    for (int round = 0; round < ROUNDS; round++) {
        double real = random_real();
        long long whole = (long long)random_bits() >> round % 64;
        check_same("the real", 0, 0, real_of_whole(whole), (double)whole);
        check_same("the single", real, 0, single_of_real(real), (float)real);
        check_same("the double", real, 0, real_of_single((float)real), (float)real);
        CHECK_EQ(whole_part(real), isnan(real)       ? 0
                                   : real >= 0x1p63  ? LLONG_MAX
                                   : real <= -0x1p63 ? LLONG_MIN
                                                     : (long long)real);
    }
    check_same("the least whole number", 0, 0, real_of_whole(LLONG_MIN), -0x1p63);
}
