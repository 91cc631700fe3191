/* What the files tell of their run, and the notes on what the report lacks or mixes. */
#include "report.h"

#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/common/layout.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void count_ranks(struct rank_list *ranks, long first, long count)
{
    if (!ranks->count)
        ranks->first = first;
    ranks->count += count;
}

/* A run with no id is known by its first process or, if it has ranks, by its folder. */
static void note_identity(struct run *run, const struct report_file *file)
{
    char *copy = formatted("%s", file->path);
    bool has_family = !file->has_named_job && file->rank == NO_RANK && *file->family;
    struct stat folder = {0};

    if (!file->has_named_job && !has_family)
        stat(dirname(copy), &folder);
    char *identity =
        formatted("%llx %llx %s %s", (unsigned long long)folder.st_dev,
                  (unsigned long long)folder.st_ino, file->job, has_family ? file->family : "");
    hash_text(&run->identities, identity);
    free(identity);
    free(copy);
}

/* Where a file has no running time, that of the thread which spent longest in regions. */
static double time_in_regions(const struct report_file *file)
{
    double longest_ns = 0, thread_ns = 0;

    for (const struct record *at = file->records; at < file->records + file->record_count; at++) {
        thread_ns = at > file->records && at->thread == at[-1].thread ? thread_ns : 0;
        thread_ns += at->up ? 0 : (double)at->time_ns;
        longest_ns = fmax(longest_ns, thread_ns);
    }
    return longest_ns;
}

static bool counts_whole_process(const struct report_file *file)
{
    for (size_t i = 0; i < file->event_count; i++)
        if (file->events[i].scope == OWN_THREAD)
            return false;
    return file->event_count;
}

static void check_file(struct run_checks *checks, const struct report_file *file, long rank)
{
    /* Only a launcher's ranks are consecutive; other files have random numbers. */
    if (file->rank == rank && rank >= checks->next_launched_rank) {
        count_ranks(&checks->missing, checks->next_launched_rank,
                    rank - checks->next_launched_rank);
        checks->next_launched_rank = rank + 1;
    } else if (rank == checks->next_launched_rank) {
        checks->next_launched_rank++;
    }
    if (file->launched_ranks > checks->launched_ranks)
        checks->launched_ranks = file->launched_ranks;
    checks->cpu_ns += file->cpu_ns;
    if (!counts_whole_process(file)) {
        checks->unseen_cpu_ns += fmax(0, file->cpu_ns - file->recorded_cpu_ns);
        checks->stray_cpu_ns += file->stray_cpu_ns;
    }
    checks->dropped_entries += file->dropped_entries;
    checks->dropped_reads += file->dropped_reads;
}

void run_add_rank(struct call_tree *tree, struct run_checks *checks, struct rank *rank)
{
    const struct report_file *file = rank->files;
    struct run *run = &tree->run;
    amount start_ns = INFINITY, end_ns = -INFINITY;
    double longest_ns = 0;
    long partial_files = 0;
    bool has_others = false;

    if (!tree->rank_count) {
        run->cpu_model = hash_text(&tree->names, file->cpu_model);
        run->host = hash_text(&tree->names, file->host);
        run->command = hash_text(&tree->names, file->command);
        run->job = hash_text(&tree->names, file->has_named_job ? file->job : "");
    }
    for (; file < rank->files + rank->count; file++) {
        has_others |= strcmp(file->command, rank->files->command) != 0;
        note_identity(run, file);
        check_file(checks, file, rank->number);
        partial_files += file->is_partial;
        longest_ns = fmax(longest_ns, time_in_regions(file));
        if (file->has_times) {
            start_ns = fminl(start_ns, file->start_ns);
            end_ns = fmaxl(end_ns, file->start_ns + file->run_ns);
        }
    }
    run->rank_ns += rank->run_ns = fmax(longest_ns, (double)(end_ns - start_ns));
    if (start_ns <= end_ns) {
        run->start_ns = run->has_times ? fminl(run->start_ns, start_ns) : start_ns;
        run->end_ns = run->has_times ? fmaxl(run->end_ns, end_ns) : end_ns;
        run->has_times = true;
    }
    run->partial_files += partial_files;
    efficiency_add_rank(&tree->efficiency, rank);
    count_ranks(&checks->partial, rank->number, partial_files > 0);
    count_ranks(has_others ? &checks->mixed : &checks->repeated, rank->number, rank->count > 1);
}

static void note_ranks(const struct call_tree *tree, struct rank_list ranks, const char *remark)
{
    if (tree->rank_count == 1 && ranks.count == 1 && ranks.first >= FIRST_UNRANKED)
        json_push(tree->notes, json_sprintf("The run has %s.", remark));
    else if (ranks.count == 1)
        json_push(tree->notes, json_sprintf("Rank %ld has %s.", ranks.first, remark));
    else if (ranks.count)
        json_push(tree->notes, json_sprintf("Rank %ld and %ld more have %s.", ranks.first,
                                            ranks.count - 1, remark));
}

void run_add_notes(struct call_tree *tree, struct run_checks *checks)
{
    /* Below these, it is the work of starting, or of a helper such as MPI's progress thread. */
    const double unseen_share = 0.1, stray_share = 0.25, least_unseen_ns = 5e6;

    if (tree->run.identities.count > 1)
        json_push(
            tree->notes,
            json_sprintf("These are reports of %zu different runs, merged as if they were one.",
                         tree->run.identities.count));
    note_ranks(tree, checks->partial,
               "only a partial report: the process was killed, aborted or replaced, or still runs");
    if (checks->launched_ranks > checks->next_launched_rank)
        count_ranks(&checks->missing, checks->next_launched_rank,
                    checks->launched_ranks - checks->next_launched_rank);
    tree->run.missing_ranks = checks->missing.count;
    note_ranks(tree, checks->missing, "no report here");
    note_ranks(tree, checks->repeated, "several files, which count as further threads");
    note_ranks(tree, checks->mixed, "files of different commands, which count as further threads");
    if (checks->unseen_cpu_ns > fmax(least_unseen_ns, unseen_share * checks->cpu_ns))
        json_push(tree->notes,
                  json_sprintf("%.0f%% of the CPU time fell in threads that no region counted; "
                               "TALLY_REGION_SCOPE=process counts them all.",
                               100 * checks->unseen_cpu_ns / checks->cpu_ns));
    else if (checks->stray_cpu_ns > fmax(least_unseen_ns, stray_share * checks->cpu_ns))
        json_push(
            tree->notes,
            json_sprintf("%.0f%% of the CPU time fell in workers outside their regions, working "
                         "or spinning; TALLY_REGION_SCOPE=process counts it.",
                         100 * checks->stray_cpu_ns / checks->cpu_ns));
    if (tree->efficiency.processes > 1 && checks->launched_ranks > 1 && !tree->efficiency.has_mpi)
        json_push(tree->notes,
                  json_string("No call of MPI was seen. If MPI is linked statically, its "
                              "time is in the regions that call it."));
    if (checks->dropped_entries > 0)
        json_push(tree->notes,
                  json_sprintf("%.0f region begin%s could not be recorded; the program's stderr "
                               "says why.",
                               checks->dropped_entries, PLURAL(checks->dropped_entries)));
    if (checks->dropped_reads > 0)
        json_push(tree->notes,
                  json_sprintf("%.0f reading%s by PAPI_hl_read came too late to be listed; the "
                               "totals are whole.",
                               checks->dropped_reads, PLURAL(checks->dropped_reads)));
}
