/* Takes the place of malloc in the whole process, so that libc's and jansson's blocks fail too. */
#include "faults/injection.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static _Atomic long live_blocks;

long live_allocations(void)
{
    return live_blocks;
}

static bool is_refused(void)
{
    if (!step_fails("an allocation"))
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

void *malloc(size_t size)
{
    void *block = is_refused() ? NULL : counted(__libc_malloc(size));

    return block ? memset(block, 0xa5, size) : NULL;
}

void *calloc(size_t count, size_t size)
{
    return is_refused() ? NULL : counted(__libc_calloc(count, size));
}

void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);
    live_blocks -= size == 0;
    return size && is_refused() ? NULL : __libc_realloc(block, size);
}

/* A later use of the block then finds wild pointers. */
void free(void *block)
{
    if (!block)
        return;
    live_blocks--;
    explicit_bzero(block, malloc_usable_size(block));
    __libc_free(block);
}
