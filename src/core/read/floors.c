#include "core/read/floors.h"

#include "base/racy.h"
#include "base/soft_real.h"

/* A set of one group may move its baseline without counting that, but the next one has other times.
 */
uint64_t floors_baseline_id(const struct eventset *set)
{
    const long long *head = (const long long *)set->plan.baseline;
    uint64_t id = LOAD_RELAXED(set->baselines);

    for (int i = 0; (set->plan.is_paged || set->plan.is_one_call) && i < RECORD_HEAD; i++)
        id += (uint64_t)racy_load(&head[i]);
    return id;
}

/* A preset that subtracts is still a count of something. */
static bool only_grows(const struct definition *definition)
{
    const struct formula *formula = definition->formula;

    for (int i = 0; formula && i < formula->length; i++) {
        const struct formula_step *step = &formula->steps[i];
        if ((step->kind == '-' && definition->may_be_negative) ||
            (step->kind == '/' && step[-1].kind != STEP_NUMBER) ||
            (step->kind == STEP_NUMBER && real_is_less(step->number, 0)))
            return false;
    }
    for (int i = 0; !formula && definition->may_be_negative && i < definition->term_count; i++)
        if (definition->weights[i] < 0)
            return false;
    return true;
}

long long floor_raise(struct entry *entry, uint64_t baseline_id, long long total)
{
    if (!entry->is_count || !only_grows(&entry->definition))
        return total;
    if (entry->floor.baseline_id != baseline_id) {
        entry->floor.total = 0;
        entry->floor.baseline_id = baseline_id;
    }
    /* A signal handler may reset the set and read it at any point of this. */
    for (long long floor = entry->floor.total; entry->floor.baseline_id == baseline_id;) {
        if (floor >= total)
            return floor;
        if (atomic_compare_exchange_weak(&entry->floor.total, &floor, total))
            break;
    }
    return total;
}
