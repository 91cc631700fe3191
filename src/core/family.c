#include "core/family.h"

#include "base/notice.h"
#include "platform/tasks.h"

#include <stdlib.h>

static int compare_ids(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

/* A set of a whole process finds all its threads again. */
static bool list_family(const struct eventset *set, pid_t tid, struct number_list *tasks)
{
    return (set->options.granularity == PAPI_GRN_PROC ||
            tasks_list_threads(tid, tasks) == PAPI_OK) &&
           tasks_list_children(tid, tasks) == PAPI_OK;
}

void family_note(struct eventset *set)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    struct number_list tasks = {0};
    pid_t head = set->targets.each->tid;

    set->family.was_let_go &= head == set->family.head;
    set->family.head = head;
    if (set->family.was_let_go)
        notice_once(&warned, "an inheriting set was changed after a thread or child had started, "
                             "and no longer counts that one; build the whole set first");
    /* The list must exist even if it is empty. */
    if (!list_family(set, head, &tasks) || number_list_append(&tasks, head) != PAPI_OK) {
        free(tasks.each);
        return;
    }
    qsort(tasks.each, (size_t)tasks.count, sizeof *tasks.each, compare_ids);
    set->family.tasks = tasks.each;
    set->family.size = tasks.count;
}

bool family_has_grown(const struct eventset *set)
{
    struct number_list now = {0};
    bool has_grown = false;

    if (set->family.tasks && list_family(set, set->family.head, &now))
        for (int i = 0; i < now.count && !has_grown; i++)
            has_grown = !bsearch(&now.each[i], set->family.tasks, (size_t)set->family.size,
                                 sizeof *now.each, compare_ids);
    free(now.each);
    return has_grown;
}

void family_forget(struct eventset *set)
{
    free(set->family.tasks);
    set->family.tasks = NULL;
}
