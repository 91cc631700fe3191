#include "api/api.h"

#include "core/overflow/overflow.h"

static int arm(int handle, int code, struct sampler sampler, PAPI_overflow_handler_t handler,
               int verdict)
{
    struct eventset *set;
    int status = api_write_lock(handle, &set);

    if (status == PAPI_OK)
        status = verdict;
    return api_write_unlock(set,
                            status == PAPI_OK ? overflow_arm(set, code, sampler, handler) : status);
}

int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler)
{
    struct sampler sampler = {.threshold = threshold,
                              .wants_polling = flags & PAPI_OVERFLOW_FORCE_SW};

    return arm(set, code, sampler, handler, PAPI_OK);
}

static int arm_profile(int handle, int code, int threshold, struct profile profile)
{
    struct sampler sampler = {.threshold = threshold,
                              .wants_polling = profile.flags & PAPI_PROFIL_FORCE_SW,
                              .profile = profile};

    return arm(handle, code, sampler, NULL, threshold > 0 ? histogram_check(&profile) : PAPI_OK);
}

int PAPI_profil(void *buffer, unsigned bytes, vptr_t base, unsigned scale, int set, int code,
                int threshold, int flags)
{
    struct profile profile = {
        .only_region = {buffer, bytes, base, scale}, .region_count = 1, .flags = flags};

    return arm_profile(set, code, threshold, profile);
}

int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code, int threshold, int flags)
{
    struct profile profile = {
        .regions = regions, .region_count = regions ? count : 0, .flags = flags};

    return arm_profile(set, code, threshold, profile);
}

static int decode_vector(const struct eventset *set, uint64_t vector, int *positions, int *count)
{
    int found = 0;

    if (!positions || !count || *count < 1)
        return FAIL(PAPI_EINVAL, "positions must be an array, and count point to its capacity");
    if (!vector || !set->entry_count)
        return FAIL(PAPI_EINVAL, "the vector or the event set is empty");
    for (int i = 0; i < set->entry_count && i <= MAX_SAMPLED_POSITION && found < *count; i++)
        if (vector >> i & 1)
            positions[found++] = i;
    *count = found;
    return PAPI_OK;
}

int PAPI_get_overflow_event_index(int set, long long vector, int *positions, int *count)
{
    struct eventset *found;
    int status = api_read_ref(set, &found);

    return api_read_unref(found, status == PAPI_OK
                                     ? decode_vector(found, (uint64_t)vector, positions, count)
                                     : status);
}
