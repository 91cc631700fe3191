/* The roofs of a machine on which each instruction takes a nanosecond, and textbook kernels. */
#include "support/test.h"
#include "x86/programs_guest.h"

#include <stdlib.h>
#include <sys/mman.h>

static void need_one_model(void)
{
    if (!(need_x86_model() & (ICE_LAKE | ZEN3)))
        SKIP("floating point is slow to emulate, so one model of each vendor stands for all");
}

static long long thousandths_of(const json_t *document, const char *roof)
{
    return (long long)(1000 * json_number_value(json_object_get(
                                  entry_named(document, "roofs", roof), "one_core")));
}

/* A pass has 12 fused operations of 256 bits in 14 instructions, or 8 loads in 11. */
TEST(the_roofs_are_those_of_the_kernels_instructions)
{
    if (need_x86_model() != SKYLAKE)
        SKIP("the kernels are the same on every model");
    json_t *document = run_tally(EVENTS("roofline", "-t", "1", "-o", "-"));
    CHECK_RANGE(thousandths_of(document, "DP"), 96000 / 14 * 95 / 100, 96000 / 14);
    CHECK_RANGE(thousandths_of(document, "SP"), 192000 / 14 * 95 / 100, 192000 / 14);
    CHECK_RANGE(thousandths_of(document, "L1"), 256000 / 11 * 90 / 100, 256000 / 11);
    json_decref(document);
}

static void empty_the_caches(void)
{
    enum { SIZE = 32 << 20, LINE = 64 };
    const volatile char *other =
        mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    CHECK(other != MAP_FAILED);
    for (int i = 0; i < SIZE; i += LINE)
        (void)other[i];
}

/* Returns the operations for each 1,000 bytes. */
static long long intensity_of(void (*kernel)(volatile double *), size_t doubles)
{
    double *arrays = aligned_alloc(4096, 3 * doubles * sizeof *arrays), figures[3];
    enum tally_quality qualities[3];
    struct tally_selection *selection;

    init_library();
    int set = empty_set();
    CHECK(arrays);
    for (size_t i = 0; i < 3 * doubles; i += 512)
        arrays[i] = 0;
    empty_the_caches();
    CHECK_OK(tally_resolve("roofline", NULL, &selection));
    CHECK_OK(tally_selection_fill(selection, set, NULL));
    CHECK_OK(PAPI_start(set));
    kernel(arrays);
    CHECK_OK(tally_selection_read(selection, set, 1, figures, qualities));
    CHECK_TEXT(selection->figures[2]->name, "Arithmetic intensity");
    CHECK_EQ(qualities[2], TALLY_ESTIMATED);
    tally_selection_free(selection);
    free(arrays);
    return (long long)(1000 * figures[2]);
}

enum { LENGTH_OF_TRIAD = 1 << 17, ORDER = 96, BLOCK = 16 };

static void triad(volatile double *a)
{
    for (int i = 0; i < LENGTH_OF_TRIAD; i++)
        a[i] = a[LENGTH_OF_TRIAD + i] + 3 * a[2 * LENGTH_OF_TRIAD + i];
}

/* Two operations for each 24 bytes that come from memory. */
TEST(a_triad_has_an_intensity_of_a_twelfth)
{
    need_one_model();
    CHECK_RANGE(intensity_of(triad, LENGTH_OF_TRIAD), 81, 85);
}

static void multiply_in_blocks(volatile double *c)
{
    const volatile double *a = c + ORDER * ORDER, *b = a + ORDER * ORDER;

    for (int block = 0; block < ORDER; block += BLOCK)
        for (int i = 0; i < ORDER; i++)
            for (int k = block; k < block + BLOCK; k++)
                for (int j = 0; j < ORDER; j++)
                    c[i * ORDER + j] += a[i * ORDER + k] * b[k * ORDER + j];
}

/* Each matrix comes from memory once: 2 n^3 operations for 24 n^2 bytes. */
TEST(a_blocked_matrix_product_has_an_intensity_of_a_twelfth_of_its_order)
{
    need_one_model();
    CHECK_RANGE(intensity_of(multiply_in_blocks, (size_t)ORDER * ORDER),
                1000 * ORDER / 12 * 95 / 100, 1000 * ORDER / 12 * 105 / 100);
}
