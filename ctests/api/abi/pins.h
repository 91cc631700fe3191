/* Checks that hold a header's values against the numbers that PAPI's binaries have built in. */
#ifndef TALLY_CTESTS_API_ABI_PINS_H
#define TALLY_CTESTS_API_ABI_PINS_H

#include "support/test.h"

#include <stddef.h>

/* Compared as 32 bits, since a code such as 0x80000000 is signed in one place and not in another.
 */
#define PIN(name, number) check_equal(CHECK_SITE(#name), (unsigned)(name), (unsigned)(number))

#define PIN_SIZE(type, size) CHECK_EQ(sizeof(type), size)

#define PIN_FIELD(type, field, offset, size)                                                       \
    (CHECK_EQ(offsetof(type, field), offset),                                                      \
     CHECK_EQ(sizeof(__typeof__(((type *)0)->field)), size))

#endif
