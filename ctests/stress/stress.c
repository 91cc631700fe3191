#include "stress.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>

struct crowd_member {
    pthread_t thread;
    void (*body)(int index);
    int index;
};

int affordable(int size)
{
    return getenv("PMU_VM") ? size / 50 : is_sanitized() ? size / 10 : size;
}

void need_descriptors(int count)
{
    enum { IN_USE = 100 };
    struct rlimit limit;

    restore_descriptor_limit();
    CHECK_OK(getrlimit(RLIMIT_NOFILE, &limit));
    if (limit.rlim_cur < (rlim_t)count + IN_USE)
        SKIP("the hard limit on descriptors is too low");
}

static void *run_member(void *pointer)
{
    const struct crowd_member *member = pointer;

    member->body(member->index);
    return NULL;
}

struct crowd start_crowd(int size, void (*body)(int index))
{
    /* A thousand stacks of the usual size do not fit in 32 bits. */
    enum { STACK_SIZE = 256 * 1024 };
    struct crowd crowd = {size, calloc(size, sizeof *crowd.members)};
    pthread_attr_t attributes;

    CHECK(crowd.members);
    CHECK_OK(pthread_attr_init(&attributes));
    CHECK_OK(pthread_attr_setstacksize(&attributes, STACK_SIZE));
    for (int i = 0; i < size; i++) {
        struct crowd_member *member = &crowd.members[i];
        *member = (struct crowd_member){.body = body, .index = i};
        int error = pthread_create(&member->thread, &attributes, run_member, member);
        if (error == EAGAIN)
            SKIP("the limit on threads is too low");
        CHECK_OK(error);
    }
    pthread_attr_destroy(&attributes);
    return crowd;
}

void join_crowd(struct crowd crowd)
{
    for (int i = 0; i < crowd.size; i++)
        join_thread(crowd.members[i].thread);
    free(crowd.members);
}

void discard_set(int set)
{
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_destroy_eventset(&set));
}
