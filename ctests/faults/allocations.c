/* Takes the place of malloc in the whole process, so that libc's and jansson's blocks fail too. */
#include "faults/injection.h"
#include "support/sanitizers.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void REAL(free)(void *block);

static _Atomic long live_blocks;

long live_allocations(void)
{
    return live_blocks;
}

#ifndef __SANITIZE_THREAD__
/* The loader allocates before any sanitizer has started. */
UNSANITIZED static bool is_refused(void)
{
    if (!injection || !step_fails("an allocation"))
        return false;
    errno = ENOMEM;
    return true;
}

UNSANITIZED static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

UNSANITIZED void *malloc(size_t size)
{
    void *block = is_refused() ? NULL : counted(REAL(malloc)(size));

    return block && injection ? memset(block, 0xa5, size) : block;
}

UNSANITIZED void *calloc(size_t nmemb, size_t size)
{
    return is_refused() ? NULL : counted(REAL(calloc)(nmemb, size));
}

UNSANITIZED void *realloc(void *ptr, size_t size)
{
    if (!ptr)
        return malloc(size);
    live_blocks -= size == 0;
    return size && is_refused() ? NULL : REAL(realloc)(ptr, size);
}

/* A later use of the block then finds null pointers. */
UNSANITIZED void free(void *ptr)
{
    if (!ptr)
        return;
    live_blocks--;
    if (injection)
        explicit_bzero(ptr, malloc_usable_size(ptr));
    REAL(free)(ptr);
}
#endif
