#include "call.h"

#include "activity.h"
#include "watch.h"

int pfm2_call(struct call *call, int (*body)(struct pfm_context *, const struct call *))
{
    int callers_errno = errno;
    struct pfm_context *context = pfm2_find(call->fd);

    if (!context || context->is_inherited)
        return fail_with(EBADF);
    int result = call->element_size
                     ? check_vector(context, call->argument, call->count, call->element_size)
                     : 0;
    if (result < 0)
        return fail_with(-result);
    signals_block(&call->callers_mask);
    pfm2_lock(context);
    if (context->inode) {
        context->callers_mask = &call->callers_mask;
        pfm2_check_delivery(context);
        pfm2_catch_up(context);
        result = body(context, call);
        context->callers_mask = NULL;
        int refusal = pfm2_resume(context);
        result = refusal ? refusal : result;
    } else {
        result = -EBADF;
    }
    pfm2_unlock(context);
    signals_restore(&call->callers_mask);
    errno = result < 0 ? -result : callers_errno;
    return result < 0 ? -1 : 0;
}
