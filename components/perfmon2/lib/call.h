/* What the calls on a descriptor have in common. */
#ifndef TALLY_PERFMON2_LIB_CALL_H
#define TALLY_PERFMON2_LIB_CALL_H

#include "registry.h"

struct call {
    int fd;
    void *argument;
    int count;
    size_t element_size; /* 0 unless the argument is a vector */
    sigset_t callers_mask;
};

#define VECTOR_CALL(descriptor, vector, length)                                                    \
    (&(struct call){.fd = (descriptor),                                                            \
                    .argument = (vector),                                                          \
                    .count = (length),                                                             \
                    .element_size = sizeof *(vector)})

/* Runs the body on the locked context, once that is up to date. Returns 0, or -1 with errno. */
int pfm2_call(struct call *call, int (*body)(struct pfm_context *, const struct call *));

static inline int fail_with(int error)
{
    errno = error;
    return -1;
}

static inline int check_vector(const struct pfm_context *context, const void *vector, int count,
                               size_t element_size)
{
    enum { MAX_VECTOR_BYTES = 4096 };

    if (UNLIKELY((unsigned)count > MAX_VECTOR_BYTES / element_size)) {
        if (count < 0)
            return -EINVAL;
        if (!(context->flags & PFM_FL_SHARED))
            return -E2BIG;
    }
    return LIKELY(vector) || count == 0 ? 0 : -EFAULT;
}

#endif
