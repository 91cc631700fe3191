#include "base/scaling.h"

#include "base/compiler.h"
#include "base/soft_real.h"

long long scale_count(long long count, int64_t multiplier, int64_t divisor)
{
    long long product;

    if (count >= 0 && !__builtin_mul_overflow(count, multiplier, &product) &&
        !__builtin_add_overflow(product, divisor / 2, &product))
        return product / divisor;
    double factor = real_quotient(real_of_whole(multiplier), real_of_whole(divisor));
    return whole_part(real_sum(real_product(real_of_whole(count), factor), count < 0 ? -0.5 : 0.5));
}

struct result scale_shares(const struct share *shares, int count)
{
    int64_t running = 0, lost = 0, unseen = 0;
    long long sum = 0;

    for (const struct share *share = shares; share < shares + count; share++) {
        running += share->running;
        lost += share->lost;
        if (!share->lost)
            sum = wrapping_sum(sum, share->count);
        else if (share->running)
            sum = wrapping_sum(
                sum, scale_count(share->count, share->running + share->lost, share->running));
        else
            unseen += share->lost;
    }
    if (!lost)
        return (struct result){.value = sum};
    if (!running)
        return (struct result){.missed = ALL_THE_TIME, .quality = TALLY_NOT_COUNTED};
    int missed = (int)scale_count(ALL_THE_TIME, lost, running + lost);
    return (struct result){
        .value = unseen ? scale_count(sum, running + lost, running + lost - unseen) : sum,
        .missed = missed ? missed : 1,
        .quality = TALLY_SCALED};
}

struct result scale_shares_except(const struct share *shares, int count, unsigned lacking)
{
    struct share kept[MAX_CORE_TYPES] = {{0}};
    int64_t running = 0, elsewhere = 0, whole = 0;

    if (!lacking)
        return scale_shares(shares, count);
    for (int i = 0; i < count; i++) {
        whole += shares[i].running + shares[i].lost;
        if (lacking >> i & 1)
            elsewhere += shares[i].running + shares[i].lost;
        else
            kept[i] = shares[i];
        running += kept[i].running;
    }
    struct result result = scale_shares(kept, count);
    if (!elsewhere)
        return result;
    if (!running)
        return (struct result){.missed = ALL_THE_TIME, .quality = TALLY_NOT_COUNTED};
    int missed = (int)scale_count(ALL_THE_TIME, whole - running, whole);
    return (struct result){result.value, missed ? missed : 1, TALLY_ESTIMATED};
}

unsigned shares_with_time(const struct share *shares, int count)
{
    unsigned bits = 0;

    for (int i = 0; i < count; i++)
        bits |= (unsigned)(shares[i].running || shares[i].lost) << i;
    return bits;
}

double result_coverage(struct result result)
{
    if (result.quality == TALLY_NOT_COUNTED)
        return 0;
    return result.missed ? real_quotient(real_of_whole(ALL_THE_TIME - result.missed), ALL_THE_TIME)
                         : 1;
}
