/*
 * pfm_read_pmds takes no lock: it starts again if the context changed meanwhile. Its one system
 * call reads the events while they count, and checks the descriptor while they do not.
 */
#include "call.h"

#include "base/racy.h"

ALWAYS_INLINE int copy_pmd(const struct set *set, const struct tally_reading *reading,
                           pfarg_pmd_t *request)
{
    int index = register_index(request->reg_num, set->used);

    if (UNLIKELY(index < 0))
        return -EINVAL;
    if (UNLIKELY(set->lost >> index & 1))
        return -EBUSY;
    const struct pmd *pmd = &set->pmds[index];
    request->reg_value = pmd_value(pmd, reading);
    request->reg_last_reset_val = pmd->last_reset;
    request->reg_ovfl_switch_cnt = pmd->switches_left;
    return 0;
}

static NOINLINE int copy_idle_pmd(const struct pfm_context *context, pfarg_pmd_t *request)
{
    const struct set *set = find_set(context, request->reg_set);

    return set ? copy_pmd(set, &set->last, request) : -EINVAL;
}

ALWAYS_INLINE bool is_unchanged(const struct pfm_context *context, unsigned sequence)
{
    atomic_thread_fence(memory_order_acquire);
    return LOAD_RELAXED(context->sequence) == sequence;
}

/* -EAGAIN if the context was being changed. */
ALWAYS_INLINE int try_read(const struct pfm_context *context, pfarg_pmd_t *pmds, int count)
{
    unsigned sequence = atomic_load_explicit(&context->sequence, memory_order_acquire) & ~1U;
    const struct set *set = context->counting;
    int result = check_vector(context, pmds, count, sizeof *pmds);
    struct tally_reading now;

    /* The analyser cannot see that the system call fills it. */
    __asm__("" : "=m"(now));
    if (UNLIKELY(result < 0))
        return result;
    if (UNLIKELY(!is_unchanged(context, sequence)))
        return -EAGAIN;
    if (LIKELY(set)) {
        result = perf_group_read(&set->readers_group, &now);
        if (UNLIKELY(result < 0 || has_lost_time(set, &now)))
            result = result == -EBADF ? -EBADF : -EBUSY;
    }
    for (int i = 0; i < count && LIKELY(result == 0); i++)
        result = LIKELY(set && pmds[i].reg_set == set->id) ? copy_pmd(set, &now, &pmds[i])
                                                           : copy_idle_pmd(context, &pmds[i]);
    return LIKELY(is_unchanged(context, sequence)) ? result : -EAGAIN;
}

static NOINLINE int read_checked(int fd, pfarg_pmd_t *pmds, int count)
{
    const struct pfm_context *context = pfm2_find(fd);
    int result;

    if (!context || context->is_inherited)
        return fail_with(EBADF);
    while ((result = try_read(context, pmds, count)) == -EAGAIN)
        pfm2_wait_for_lock(context);
    return result < 0 ? fail_with(-result) : 0;
}

ALWAYS_INLINE int read_pmds(int fd, pfarg_pmd_t *pmds, int count)
{
    const struct pfm_context *context = remembered_context(fd);

    if (LIKELY(context && context->counting) && LIKELY(try_read(context, pmds, count) == 0))
        return 0;
    return read_checked(fd, pmds, count);
}

os_err_t pfm_read_pmds(int fd, pfarg_pmd_t *pmds, int count)
{
    RACY_READS_BEGIN();
    int result = read_pmds(fd, pmds, count);
    RACY_READS_END();
    return result;
}
