#include "platform/shortage.h"

#include "base/error.h"

#include <errno.h>
#include <papi.h>
#include <string.h>

struct copy {
    void *place;
    const void *draft;
    size_t size;
};

static THREAD_LOCAL unsigned count;
static THREAD_LOCAL int last_error;

/* pthread_once passes no argument. */
static THREAD_LOCAL const struct copy *due;

void shortage_note(int error)
{
    if (error != EMFILE && error != ENFILE && error != ENOMEM)
        return;
    count++;
    last_error = error;
}

unsigned shortage_count(void)
{
    return count;
}

int shortage_overrule(unsigned count_before, int status)
{
    if (count == count_before)
        return status;
    if (last_error == ENOMEM)
        return FAIL_NO_MEMORY();
    return FAIL(PAPI_ECOUNT, "a file cannot be read, since all descriptors are in use "
                             "(RLIMIT_NOFILE); raise the limit with ulimit -n");
}

static void make_due_copy(void)
{
    memcpy(due->place, due->draft, due->size);
}

void finding_keep(struct finding *finding, unsigned count_before, void *place, const void *draft,
                  size_t size)
{
    if (count != count_before)
        return;
    due = &(struct copy){place, draft, size};
    pthread_once(&finding->once, make_due_copy);
    due = NULL;
    finding->is_kept = true;
}
