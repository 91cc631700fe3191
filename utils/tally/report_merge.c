#include "report_merge.h"

#include "../common/json_output.h"
#include "printable.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Ranks with something to remark on. */
struct rank_tally {
    long count, first;
};

struct merger {
    struct call_tree *tree;
    struct rank_tally repeated, missing;
    long next_launched_rank;
    bool shows_progress;
    size_t percent_shown;
};

static void clear_progress(const struct merger *merger)
{
    if (merger->shows_progress)
        fputs("\r\033[K", stderr);
}

static void show_progress(struct merger *merger, size_t done, size_t count)
{
    size_t percent = 100 * done / count;

    if (merger->shows_progress && (done == 0 || percent != merger->percent_shown))
        fprintf(stderr, "\rReading %zu files: %zu%%", count, percent);
    merger->percent_shown = percent;
}

void skip_input(struct call_tree *tree, const char *path, const char *cause)
{
    char *safe_path = printable(path);
    char *safe_cause = printable(cause);

    warnx("skipped %s: %s", safe_path, safe_cause);
    json_push(tree->skipped,
              json_pack("{soso}", "file", json_text(path), "cause", json_text(cause)));
    free(safe_cause);
    free(safe_path);
}

static void count_ranks(struct rank_tally *tally, long first, long count)
{
    if (!tally->count)
        tally->first = first;
    tally->count += count;
}

static bool merge_file(struct merger *merger, const struct input *input)
{
    struct report_file file;
    bool is_usable = report_file_read(&file, input->path);

    if (is_usable) {
        tree_add_file(merger->tree, &file);
    } else {
        clear_progress(merger);
        skip_input(merger->tree, input->path, file.why_unusable);
    }
    /* Only a launcher's ranks are consecutive; other files have random numbers. */
    if (is_usable && file.rank == input->rank && file.rank >= merger->next_launched_rank) {
        count_ranks(&merger->missing, merger->next_launched_rank,
                    file.rank - merger->next_launched_rank);
        merger->next_launched_rank = file.rank + 1;
    } else if (is_usable && input->rank == merger->next_launched_rank) {
        merger->next_launched_rank++;
    }
    report_file_free(&file);
    return is_usable;
}

static void note_ranks(struct call_tree *tree, struct rank_tally tally, const char *remark)
{
    if (tally.count == 1)
        json_push(tree->notes, json_sprintf("Rank %ld has %s.", tally.first, remark));
    else if (tally.count)
        json_push(tree->notes, json_sprintf("Rank %ld and %ld more have %s.", tally.first,
                                            tally.count - 1, remark));
}

void merge_inputs(struct call_tree *tree, const struct inputs *inputs)
{
    struct merger merger = {.tree = tree, .shows_progress = isatty(STDERR_FILENO)};

    for (size_t next = 0, position = 0; next < inputs->count; position++) {
        long rank = inputs->files[next].rank, usable_count = 0;
        for (; next < inputs->count && inputs->files[next].rank == rank; next++) {
            show_progress(&merger, next, inputs->count);
            usable_count += merge_file(&merger, &inputs->files[next]);
        }
        if (usable_count)
            tree_end_rank(tree, rank, position * tree->group_count / inputs->rank_count);
        count_ranks(&merger.repeated, rank, usable_count > 1);
    }
    clear_progress(&merger);
    note_ranks(tree, merger.missing, "no report here");
    note_ranks(tree, merger.repeated, "several files, which count as further threads");
    tree_finish(tree);
}
