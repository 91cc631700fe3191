/* How well a job that tally run measured uses its threads. docs/run.md defines the figures. */
#include "report.h"

#include "utils/common/heap.h"
#include "utils/common/json_output.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One thread's time in each kind of region. */
struct thread_times {
    double ns[TALLY_REGION_CAVEAT + 1];
    double setup_ns;
    bool has_caveat;
};

static bool is_setup(const struct record *record)
{
    return strncmp(record->name, "MPI_Init", strlen("MPI_Init")) == 0 ||
           strcmp(record->name, "MPI_Finalize") == 0;
}

static bool is_inside_team(const struct record *record)
{
    while (record->up)
        if ((record -= record->up)->kind == TALLY_REGION_PARALLEL)
            return true;
    return false;
}

/* Moves *next past the thread's records. */
static struct thread_times times_of(const struct report_file *file, size_t *next)
{
    struct thread_times times = {0};

    for (const int thread = file->records[*next].thread;
         *next < file->record_count && file->records[*next].thread == thread; ++*next) {
        const struct record *record = &file->records[*next];
        bool is_nested = record->kind && is_inside_team(record);
        times.has_caveat |= record->kind == TALLY_REGION_CAVEAT;
        if (record->kind == TALLY_REGION_MPI && is_setup(record))
            times.setup_ns += (double)record->time_ns;
        else if (record->kind != TALLY_REGION_PARALLEL || !is_nested)
            times.ns[record->kind] += (double)record->time_ns;
        if (is_nested && record->kind != TALLY_REGION_PARALLEL)
            times.ns[TALLY_REGION_PARALLEL] -= (double)record->time_ns;
    }
    return times;
}

static void add_process(struct efficiency *sums, const struct report_file *file, long rank)
{
    double outside_mpi_ns = 0, most_work_ns = 0;
    long busiest = file->first_thread;

    for (size_t next = 0; next < file->record_count;) {
        const long thread = file->first_thread + file->records[next].thread;
        const struct thread_times times = times_of(file, &next);
        const double whole_ns = times.ns[TALLY_REGION_PROCESS] - times.setup_ns;
        const double mpi_ns = times.ns[TALLY_REGION_MPI], work_ns = times.ns[TALLY_REGION_PARALLEL];
        const bool is_main = times.ns[TALLY_REGION_PROCESS] > 0;
        double useful_ns = is_main ? whole_ns - mpi_ns - times.ns[TALLY_REGION_BARRIER] : work_ns;

        sums->has_mpi |= mpi_ns > 0 || times.setup_ns > 0;
        sums->has_openmp |= work_ns > 0;
        sums->has_hidden_waits |= times.has_caveat;
        if (!is_main && work_ns <= 0)
            continue;
        sums->threads++;
        sums->useful_ns += useful_ns;
        sums->most_useful_ns = fmax(sums->most_useful_ns, useful_ns);
        busiest = work_ns > most_work_ns ? thread : busiest;
        most_work_ns = fmax(most_work_ns, work_ns);
        if (is_main) {
            sums->longest_ns = fmax(sums->longest_ns, whole_ns);
            sums->total_ns += whole_ns;
            sums->mpi_ns += mpi_ns;
            outside_mpi_ns = whole_ns - mpi_ns;
        }
    }
    sums->processes++;
    if (outside_mpi_ns > sums->awaited_ns) {
        sums->awaited_ns = outside_mpi_ns;
        sums->awaited_rank = rank;
        sums->awaited_thread = busiest;
    }
}

/* 0 for a process that tally run did not measure, and 1 for one that is serial. */
static double weight_of(const struct report_file *file)
{
    if (!file->record_count || file->records->kind != TALLY_REGION_PROCESS)
        return 0;
    for (size_t i = 0; i < file->record_count; i++)
        if (file->records[i].kind >= TALLY_REGION_MPI)
            return 2 + (double)file->records->time_ns;
    return 1;
}

struct report_file *main_process_of(const struct rank *rank)
{
    struct report_file *chosen = NULL;
    double most = 1;

    for (struct report_file *file = rank->files; file < rank->files + rank->count; file++)
        if (weight_of(file) > most)
            most = weight_of(chosen = file);
    return chosen ? chosen : rank->files;
}

void efficiency_add_rank(struct efficiency *sums, const struct rank *rank)
{
    const double weight = weight_of(rank->files);

    if (weight > 1)
        add_process(sums, rank->files, rank->number);
    else
        sums->processes += weight > 0;
}

bool efficiencies_of(const struct efficiency *sums, struct efficiencies *result)
{
    const double mean_ns = sums->useful_ns / (double)sums->threads;

    *result = (struct efficiencies){sums->mpi_ns / sums->total_ns, mean_ns / sums->longest_ns,
                                    mean_ns / sums->most_useful_ns,
                                    sums->most_useful_ns / sums->longest_ns};
    return (sums->has_mpi || sums->has_openmp) && sums->most_useful_ns > 0 &&
           !sums->has_hidden_waits;
}

void report_efficiency(const struct call_tree *tree)
{
    const double even = 0.95;
    const struct efficiency *sums = &tree->efficiency;
    struct efficiencies of;

    if (!efficiencies_of(sums, &of) && !sums->has_hidden_waits)
        return;
    char *share = sums->has_mpi ? formatted("MPI takes %.1f%% of the time between MPI_Init and "
                                            "MPI_Finalize. ",
                                            100 * of.mpi_share)
                                : formatted("%s", "");
    char *rank = formatted("rank %ld%s", sums->awaited_rank, sums->has_openmp ? ", " : "");
    char *thread = formatted("thread %ld", sums->awaited_thread);
    char *awaited = formatted(" The others wait for %s%s.", sums->processes > 1 ? rank : "",
                              sums->has_openmp ? thread : "");
    char *text =
        sums->has_hidden_waits
            ? formatted("%sWith OpenMP's tasks or cancellation, waiting cannot be told from work, "
                        "so there are no efficiencies.",
                        share)
            : formatted(
                  "%sParallel efficiency is %.0f%%: load balance %.0f%%, communication %.0f%%.%s",
                  share, 100 * of.parallel, 100 * of.load_balance, 100 * of.communication,
                  of.load_balance < even ? awaited : "");
    json_push(tree->findings, json_text(text));
    free(text);
    free(awaited);
    free(thread);
    free(rank);
    free(share);
}
