/*
 * A region round each call of MPI. No mpi.h is needed, so one build serves every MPI: on a 64-bit
 * machine each argument is one word, whether a handle is a pointer or an int, and is passed on as
 * it came. Passing more words than a function takes does no harm, so all wrappers have one form.
 */
#include "run.h"

#include <dlfcn.h>
#include <stddef.h>

#if UINTPTR_MAX > UINT32_MAX

typedef int mpi_function(PARAMETERS);
/* Enough for seven arguments and Fortran's status, and cheaper: the rest go by the stack. */
typedef int brief_function(word, word, word, word, word, word, word, word);

/* Fortran passes everything by address. With DESCRIPTORS, a buffer's is the first word of one. */
enum binding { IN_C, IN_FORTRAN, WITH_DESCRIPTORS };

/* The positions of a call's arguments. */
struct sizing {
    enum { UNSIZED, NEVER_RETURNS, SIMPLY, BY_PLACE, BY_RANKS } way;
    int count, type, communicator, buffer, other;
};
#define NO_BYTES ((struct sizing){.way = UNSIZED})
#define ENDS_THE_JOB ((struct sizing){.way = NEVER_RETURNS})
#define COUNTED(count, type) ((struct sizing){SIMPLY, count, type, 0, 0, 0})
/* With MPI_IN_PLACE for the buffer, the count is at another position, if not 0, and its type next.
 */
#define UNLESS_IN_PLACE(buffer, count, type, other, communicator)                                  \
    ((struct sizing){BY_PLACE, count, type, communicator, buffer, other})
#define FOR_EACH_RANK(counts, type, communicator)                                                  \
    ((struct sizing){BY_RANKS, counts, type, communicator, 0, 0})

/* One argument in, one int out, and in Fortran the status. */
typedef void query_function(word handle, int *result, int *status);

/* For C, and for Fortran. */
static struct library {
    query_function *type_size, *comm_size, *test_inter;
    word in_place[2];
    bool knows_in_place;
} libraries[2];

/* Fortran's bindings may call C's, and an MPI may call itself. */
static THREAD_LOCAL bool is_in_call;

static query_function *find_query(const char *name, const void *caller)
{
    return next_symbol(name, caller) ? (query_function *)next_function(name, caller) : NULL;
}

/* A program's own copy of a library's variable is the one that counts. */
static word find_variable(const char *name, const void *caller)
{
    void *found = dlsym(RTLD_DEFAULT, name);

    return (word)(found ? found : next_symbol(name, caller));
}

/* The standard leaves the value of MPI_IN_PLACE to each MPI. */
static void get_to_know(struct library *library, enum binding binding, const void *caller)
{
    const word open_mpi = find_variable("mpi_fortran_in_place_", caller);
    const word mpich = find_variable("MPIR_F08_MPI_IN_PLACE", caller);

    library->in_place[0] = binding == IN_C ? (open_mpi ? 1 : (word)-1)
                           : open_mpi      ? open_mpi
                                           : mpich;
    library->in_place[1] = binding == IN_C ? 0 : find_variable("MPIR_F_MPI_IN_PLACE", caller);
    library->knows_in_place = open_mpi || mpich || next_symbol("MPIR_Dup_fn", caller);
    library->comm_size = find_query(binding ? "pmpi_comm_size_" : "PMPI_Comm_size", caller);
    library->test_inter =
        find_query(binding ? "pmpi_comm_test_inter_" : "PMPI_Comm_test_inter", caller);
    library->type_size = find_query(binding ? "pmpi_type_size_" : "PMPI_Type_size", caller);
}

/* The next library's function, and not the PMPI one, so that other tools still see the call. */
static NOINLINE mpi_function *look_up(const char *symbol, enum binding binding, const void *caller)
{
    struct library *library = &libraries[binding != IN_C];

    if (!library->type_size)
        get_to_know(library, binding, caller);
    return (mpi_function *)next_function(symbol, caller);
}

/* Asking about no type would end the job, and with a count of 0 any may have been given. */
ALWAYS_INLINE long long bytes_in(enum binding binding, long long count, word type)
{
    query_function *type_size = libraries[binding != IN_C].type_size;
    int size = 0, status;

    if (count > 0 && type_size)
        type_size(type, &size, &status);
    return size > 0 ? count * size : 0;
}

ALWAYS_INLINE int int_of(enum binding binding, word argument)
{
    return binding == IN_C ? (int)argument : *(const int *)as_pointer(argument);
}

static bool is_in_place(enum binding binding, word buffer)
{
    const word *known = libraries[binding != IN_C].in_place;

    buffer = binding == WITH_DESCRIPTORS ? *(const word *)as_pointer(buffer) : buffer;
    /* MPICH's older bindings keep the address in a variable. */
    return buffer == known[0] || (known[1] && buffer == *(const word *)as_pointer(known[1]));
}

/* Between two groups, the roots' arguments mean other things, so such a call has no bytes. */
static int ranks_within(enum binding binding, word communicator)
{
    const struct library *library = &libraries[binding != IN_C];
    int is_between = 1, size = 0, status;

    if (library->test_inter && library->comm_size)
        library->test_inter(communicator, &is_between, &status);
    if (!is_between)
        library->comm_size(communicator, &size, &status);
    return size;
}

static long long bytes_of_collective(enum binding binding, struct sizing at, const word *arguments)
{
    long long count = 0;

    if (at.way == BY_RANKS) {
        for (int rank = ranks_within(binding, arguments[at.communicator]); rank--;)
            count += ((const int *)as_pointer(arguments[at.count]))[rank];
        return bytes_in(binding, count, arguments[at.type]);
    }
    if (!libraries[binding != IN_C].knows_in_place ||
        !ranks_within(binding, arguments[at.communicator]))
        return 0;
    if (!is_in_place(binding, arguments[at.buffer]))
        return bytes_in(binding, int_of(binding, arguments[at.count]), arguments[at.type]);
    return at.other
               ? bytes_in(binding, int_of(binding, arguments[at.other]), arguments[at.other + 1])
               : 0;
}

ALWAYS_INLINE int wrap(const char *name, mpi_function *function, enum binding binding,
                       bool is_brief, struct sizing at, PARAMETERS)
{
    brief_function *brief = (brief_function *)(void (*)(void))function;

    if (UNLIKELY(is_in_call))
        return is_brief ? brief(a0, a1, a2, a3, a4, a5, a6, a7) : function(ARGUMENTS);
    is_in_call = true;
    struct tally_region_sums *sums = tally_region_begin(name, TALLY_REGION_MPI);
    /* A launcher may kill the process before it can exit. */
    if (at.way == NEVER_RETURNS)
        tally_regions_finish();
    int status = is_brief ? brief(a0, a1, a2, a3, a4, a5, a6, a7) : function(ARGUMENTS);
    PAPI_hl_region_end(name);
    if (at.way >= SIMPLY && sums && (binding != IN_C || status == 0)) {
        const word arguments[] = {ARGUMENTS};
        sums->bytes += at.way == SIMPLY ? bytes_in(binding, int_of(binding, arguments[at.count]),
                                                   arguments[at.type])
                                        : bytes_of_collective(binding, at, arguments);
    }
    is_in_call = false;
    return status;
}

#define WRAPPER(symbol, name, binding, is_brief, sizing)                                           \
    EXPORTED int symbol(PARAMETERS);                                                               \
    EXPORTED int symbol(PARAMETERS)                                                                \
    {                                                                                              \
        static _Atomic(mpi_function *) next;                                                       \
        mpi_function *function = next;                                                             \
        if (UNLIKELY(!function))                                                                   \
            next = function = look_up(#symbol, binding, __builtin_return_address(0));              \
        return wrap(name, function, binding, is_brief, sizing, ARGUMENTS);                         \
    }

/* mpif.h and "use mpi" share a symbol. "use mpi_f08" has two, by how it passes buffers. */
#define WRAPPERS(name, lower, is_brief, sizing)                                                    \
    WRAPPER(MPI_##name, "MPI_" #name, IN_C, is_brief, sizing)                                      \
    WRAPPER(mpi_##lower##_, "MPI_" #name, IN_FORTRAN, is_brief, sizing)                            \
    WRAPPER(mpi_##lower##_f08_, "MPI_" #name, IN_FORTRAN, is_brief, sizing)                        \
    WRAPPER(mpi_##lower##_f08ts_, "MPI_" #name, WITH_DESCRIPTORS, is_brief, sizing)
#define CALL(name, lower, sizing) WRAPPERS(name, lower, false, sizing)
#define BRIEF_CALL(name, lower, sizing) WRAPPERS(name, lower, true, sizing)

#include "mpi_calls.inc"

#endif
