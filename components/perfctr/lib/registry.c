#include "registry.h"

#include "global.h"
#include "platform/signals.h"

#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t exit_key;
static int setup_result;
static pid_t process; /* whose perfctrs these are */

/* The ordinary perfctrs that are not unlinked. One that is not remote has its thread's reference.
 */
static struct vperfctr *linked;
static bool is_global;
static THREAD_LOCAL struct vperfctr *own;

static void remove_from_list(const struct vperfctr *perfctr)
{
    for (struct vperfctr **link = &linked; *link; link = &(*link)->next)
        if (*link == perfctr) {
            *link = perfctr->next;
            return;
        }
}

static void drop_reference(struct vperfctr *perfctr)
{
    if (--perfctr->references > 0)
        return;
    remove_from_list(perfctr);
    pctr_destroy(perfctr);
}

/* Only the thread itself gives up its reference, since its signal handler relies on it. */
static void disown(void)
{
    struct vperfctr *perfctr = own;

    own = NULL;
    pthread_setspecific(exit_key, NULL);
    drop_reference(perfctr);
}

static void end_thread(void *unused)
{
    sigset_t mask;

    (void)unused;
    if (own && pctr_registry_lock(&mask) == 0) {
        pctr_unlink(own);
        remove_from_list(own);
        disown();
        pctr_registry_unlock(&mask);
    }
}

static void before_fork(void)
{
    pthread_mutex_lock(&mutex);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&mutex);
}

static void forget_parent(void)
{
    process = getpid();
    pctr_targets_forget();
    if (own && own->is_unlinked)
        disown();
    own = NULL;
    while (linked) {
        struct vperfctr *perfctr = linked;
        linked = perfctr->next;
        if (!pctr_target_is_remote(&perfctr->target))
            drop_reference(perfctr);
    }
    is_global = false;
    pctr_global_forget();
}

static void after_fork_in_child(void)
{
    if (process)
        forget_parent();
    pthread_mutex_unlock(&mutex);
}

/* Before the handlers of any library on top, which may then close its perfctrs in the child. */
__attribute__((constructor(101))) static void watch_for_forks(void)
{
    if (pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) != 0)
        setup_result = -ENOMEM;
}

static void set_up(void)
{
    process = getpid();
    if (pthread_key_create(&exit_key, end_thread) != 0)
        setup_result = -ENOMEM;
}

int pctr_registry_lock(sigset_t *mask)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    if (setup_result < 0)
        return setup_result;
    signals_block(mask);
    pthread_mutex_lock(&mutex);
    /* A fork that ran no handlers. */
    if (process != getpid())
        forget_parent();
    return 0;
}

void pctr_registry_unlock(const sigset_t *mask)
{
    pthread_mutex_unlock(&mutex);
    signals_restore(mask);
}

static int link_to_thread(struct vperfctr *perfctr)
{
    const struct pctr_target *target = &perfctr->target;
    int result = pctr_check_control(perfctr);

    if (result < 0)
        return result;
    for (const struct vperfctr *other = linked; other; other = other->next)
        if (other->target.task.tid == target->task.tid && pctr_target_is_alive(&other->target))
            return -EEXIST;
    if (is_global)
        return -EBUSY;
    if (!pctr_target_is_remote(target)) {
        if (own)
            disown();
        if (pthread_setspecific(exit_key, perfctr) != 0)
            return -ENOMEM;
        own = perfctr;
        perfctr->references++;
    }
    perfctr->next = linked;
    linked = perfctr;
    return 0;
}

int pctr_registry_create(pid_t tid, bool is_extra, struct vperfctr **perfctr)
{
    sigset_t mask;
    int result = pctr_registry_lock(&mask);

    if (result < 0)
        return result;
    result = pctr_create(tid, is_extra, perfctr);
    if (result == 0) {
        (*perfctr)->references = 1;
        if (!is_extra && (result = link_to_thread(*perfctr)) < 0)
            pctr_destroy(*perfctr);
    }
    pctr_registry_unlock(&mask);
    return result;
}

int pctr_registry_find_own(struct vperfctr **perfctr)
{
    sigset_t mask;
    int result = pctr_registry_lock(&mask);

    if (result < 0)
        return result;
    *perfctr = own && !own->is_unlinked ? own : NULL;
    if (*perfctr)
        own->references++;
    pctr_registry_unlock(&mask);
    return *perfctr ? 0 : -EINVAL;
}

int pctr_registry_find_by_socket(uint64_t identity, struct vperfctr **perfctr)
{
    sigset_t mask;
    int result = pctr_registry_lock(&mask);

    if (result < 0)
        return result;
    struct vperfctr *found = linked;
    while (found && !(pctr_socket_is_open(&found->state_socket) &&
                      pctr_socket_identity(&found->state_socket) == identity))
        found = found->next;
    if (found)
        found->references++;
    pctr_registry_unlock(&mask);
    *perfctr = found;
    return found ? 0 : -ESRCH;
}

void pctr_registry_release(struct vperfctr *perfctr)
{
    sigset_t mask;

    if (perfctr && pctr_registry_lock(&mask) == 0) {
        drop_reference(perfctr);
        pctr_registry_unlock(&mask);
    }
}

int pctr_registry_unlink(struct vperfctr *perfctr)
{
    sigset_t mask;

    if (!perfctr)
        return -EFAULT;
    if (pctr_target_is_inherited(&perfctr->target))
        return -ESRCH;
    int result = pctr_registry_lock(&mask);
    if (result < 0)
        return result;
    pctr_unlink(perfctr);
    remove_from_list(perfctr);
    if (perfctr == own)
        disown();
    pctr_registry_unlock(&mask);
    return 0;
}

struct vperfctr *pctr_registry_own(void)
{
    return own;
}

int pctr_registry_claim_for_global(void)
{
    if (is_global || linked)
        return -EBUSY;
    is_global = true;
    return 0;
}

void pctr_registry_end_global(void)
{
    is_global = false;
}

bool pctr_registry_is_global(void)
{
    return is_global;
}
