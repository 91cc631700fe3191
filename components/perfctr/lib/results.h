/* Inside the library a failure is -errno. These give it the interface's form. */
#ifndef TALLY_PERFCTR_LIB_RESULTS_H
#define TALLY_PERFCTR_LIB_RESULTS_H

#include <errno.h>
#include <stddef.h>

static inline int pctr_result(int result)
{
    if (result >= 0)
        return result;
    errno = -result;
    return -1;
}

static inline void *pctr_no_pointer(int result)
{
    errno = -result;
    return NULL;
}

#endif
