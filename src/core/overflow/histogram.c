#include "core/overflow/histogram.h"

#include "base/error.h"
#include "base/notice.h"

#include <stdbool.h>
#include <stddef.h>

enum { CATCH_ALL_SCALE = 2, HALFWORD_SCALE = 1 << 16, SCALE_SHIFT = 17 };

static const PAPI_sprofil_t *regions_of(const struct profile *profile)
{
    return profile->regions ? profile->regions : &profile->only_region;
}

static unsigned bucket_size(int flags)
{
    return flags & PAPI_PROFIL_BUCKET_64 ? 8 : flags & PAPI_PROFIL_BUCKET_32 ? 4 : 2;
}

static bool has_bucket(const PAPI_sprofil_t *region, unsigned size)
{
    return region->pr_base && region->pr_size >= size;
}

int histogram_check(const struct profile *profile)
{
    int sizes = profile->flags & PAPI_PROFIL_BUCKETS;
    bool has_room = false;

    if (profile->flags & (PAPI_PROFIL_DATA_EAR | PAPI_PROFIL_INST_EAR))
        return FAIL(PAPI_ENOSUPP, "only the Itanium had event address registers");
    if ((profile->flags & ~(2 * PAPI_PROFIL_FORCE_SW - 1)) || (sizes & (sizes - 1)))
        return FAIL(PAPI_EINVAL,
                    "the flags must be PAPI_PROFIL_ bits, with at most one bucket size");
    for (int i = 0; i < profile->region_count; i++) {
        const PAPI_sprofil_t *region = &regions_of(profile)[i];
        has_room |= has_bucket(region, bucket_size(profile->flags));
        if ((region->pr_scale < CATCH_ALL_SCALE || region->pr_scale > HALFWORD_SCALE) &&
            region->pr_scale != 1U << SCALE_SHIFT)
            return FAIL(PAPI_EINVAL, "a profile's scale must be 2 to 65536, or 131072");
    }
    return has_room ? PAPI_OK
                    : FAIL(PAPI_EINVAL, "a profile needs a buffer with room for a bucket");
}

static void *bucket_in(const PAPI_sprofil_t *region, uintptr_t address, unsigned size)
{
    uint64_t distance = address - (uintptr_t)region->pr_off, product;

    if (!has_bucket(region, size))
        return NULL;
    if (!region->pr_off && region->pr_scale == CATCH_ALL_SCALE)
        return region->pr_base;
    if (address < (uintptr_t)region->pr_off ||
        __builtin_mul_overflow(distance, region->pr_scale, &product) ||
        product >> SCALE_SHIFT >= region->pr_size / size)
        return NULL;
    return (char *)region->pr_base + (product >> SCALE_SHIFT) * size;
}

/* Where regions overlap, the one that begins last wins; a catch-all thus gets only the rest. */
static void *find_bucket(const struct profile *profile, uintptr_t address)
{
    const PAPI_sprofil_t *regions = regions_of(profile), *best = NULL;
    void *found = NULL;

    for (int i = 0; i < profile->region_count; i++) {
        void *bucket = bucket_in(&regions[i], address, bucket_size(profile->flags));
        if (bucket && (!best || (uintptr_t)regions[i].pr_off > (uintptr_t)best->pr_off)) {
            best = &regions[i];
            found = bucket;
        }
    }
    return found;
}

static unsigned random_16_bits(struct profile *profile)
{
    profile->random_state = profile->random_state * 1664525 + 1013904223;
    return profile->random_state >> 16;
}

static bool drops_sample(struct profile *profile, uint64_t in_bucket)
{
    return ((profile->flags & PAPI_PROFIL_RANDOM) && random_16_bits(profile) < UINT16_MAX / 4) ||
           ((profile->flags & PAPI_PROFIL_COMPRESS) && random_16_bits(profile) < in_bucket);
}

void histogram_add(struct profile *profile, const void *address, uint64_t samples)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    void *bucket = find_bucket(profile, (uintptr_t)address);
    unsigned size = bucket_size(profile->flags);

    if (!bucket)
        return;
    uint64_t value = size == 8   ? *(uint64_t *)bucket
                     : size == 4 ? *(uint32_t *)bucket
                                 : *(uint16_t *)bucket;
    uint64_t room = (UINT64_MAX >> (64 - 8 * size)) - value;
    if (drops_sample(profile, value))
        return;
    if (samples > room)
        notice_once(&warned, "a bucket of a profile is full, and lacks later samples; pass "
                             "PAPI_PROFIL_BUCKET_32 or a higher threshold");
    value += samples < room ? samples : room;
    if (size == 8)
        *(uint64_t *)bucket = value;
    else if (size == 4)
        *(uint32_t *)bucket = (uint32_t)value;
    else
        *(uint16_t *)bucket = (uint16_t)value;
}
