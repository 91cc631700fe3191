/* The region that is the whole process, and finding what the program meant to call. */
#include "run.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool is_measured;

static bool is_launcher(const char *program)
{
    static const char *const beginnings[] = {"mpirun", "mpiexec", "orterun", "orted", "prte",
                                             "hydra_", "srun",    "aprun",   "palsd"};

    for (int i = 0; i < LENGTH_OF(beginnings); i++)
        if (strncmp(program, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return false;
}

/* The library ends the region as it writes the report, after the program's own exit handlers. */
__attribute__((constructor)) static void begin_process(void)
{
    enum { LAST_SCRIPT_DESCRIPTOR = 9 };
    static char name[256]; /* a program may write over its arguments */

    snprintf(name, sizeof name, "%s", program_invocation_short_name);
    is_measured = !is_launcher(name);
    if (!is_measured)
        return;
    /* Scripts take the descriptors up to 9 by number, so the counters must lie above. */
    int saved_errno = errno, held[LAST_SCRIPT_DESCRIPTOR + 1], count = 0;
    while (count < LENGTH_OF(held) && (held[count] = open("/", O_PATH | O_CLOEXEC)) >= 0 &&
           held[count++] < LAST_SCRIPT_DESCRIPTOR)
        continue;
    tally_region_begin(name, TALLY_REGION_PROCESS);
    while (count)
        close(held[--count]);
    errno = saved_errno;
}

void note_caveat(const char *name)
{
    static atomic_bool is_noted;

    if (is_noted || !is_measured || atomic_exchange(&is_noted, true))
        return;
    tally_region_begin(name, TALLY_REGION_CAVEAT);
    PAPI_hl_region_end(name);
}

/* Only a process with one thread may change its user namespace. The kernel takes a moment more to
 * forget a thread that has been joined. */
static int call_alone(long number, int first, int second)
{
    enum { MOST_TRIES = 100 };
    long result = syscall(number, first, second);

    for (int tries = 0; result < 0 && errno == EINVAL && tries < MOST_TRIES; tries++) {
        tally_regions_end_threads();
        usleep(100);
        result = syscall(number, first, second);
    }
    return (int)result;
}

EXPORTED int unshare(int flags)
{
    return call_alone(SYS_unshare, flags, 0);
}

EXPORTED int setns(int fd, int nstype)
{
    return call_alone(SYS_setns, fd, nstype);
}

/* Shells end so, and MPI_Abort does. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*) */
EXPORTED void _exit(int status)
{
    tally_regions_finish();
    for (;;)
        syscall(SYS_exit_group, status);
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*) */
EXPORTED void _Exit(int status)
{
    _exit(status);
}

/* A library that was loaded privately, as Python's modules are, has its own dependencies, which
 * RTLD_NEXT does not search. It stays loaded, since the result is kept. */
void *next_symbol(const char *name, const void *caller)
{
    int saved_errno = errno;
    void *found = dlsym(RTLD_NEXT, name);
    Dl_info module, own;

    if (!found && dladdr(caller, &module) && dladdr(&is_measured, &own)) {
        void *handle = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
        found = handle ? dlsym(handle, name) : NULL;
        found = found && dladdr(found, &module) && module.dli_fbase == own.dli_fbase ? NULL : found;
    }
    /* The program's next dlerror must not give ours. */
    dlerror();
    errno = saved_errno;
    return found;
}

any_function *next_function(const char *name, const void *caller)
{
    enum { LOADERS_STATUS = 127 };
    void *found = next_symbol(name, caller);
    any_function *function;

    if (!found) {
        dprintf(STDERR_FILENO, "tally run: the program calls %s, which no library has\n", name);
        _exit(LOADERS_STATUS);
    }
    memcpy(&function, &found, sizeof function);
    return function;
}
