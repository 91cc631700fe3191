/* Reading the inputs into a call tree, a rank at a time. */
#include "report.h"

#include "utils/common/heap.h"
#include "utils/common/json_output.h"
#include "utils/tally/output/printable.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool shows_progress;

static void clear_progress(void)
{
    if (shows_progress)
        fputs("\r\033[K", stderr);
}

void skip_input(const struct call_tree *tree, const char *path, const char *cause)
{
    char *safe_path = printable(path);
    char *safe_cause = printable(cause);

    clear_progress();
    warnx("skipped %s: %s", safe_path, safe_cause);
    json_push(tree->skipped, JSON_MEMBERS({"file", json_text(path)}, {"cause", json_text(cause)}));
    free(safe_cause);
    free(safe_path);
}

void add_operand(const struct call_tree *tree, struct inputs *inputs, const char *path)
{
    const char *why = inputs_add(inputs, path);

    if (why)
        skip_input(tree, path, why);
}

static int by_start(const void *first, const void *second)
{
    const struct report_file *a = first, *b = second;

    return a->start_ns != b->start_ns ? (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns)
                                      : a->first_thread - b->first_thread;
}

/* A further file's threads are numbered after those of the files before it. The main process comes
 * first. */
static void link_files(const struct rank *rank)
{
    enum { MAX_NUMBER = 1 << 30 };

    for (size_t i = 0; i < rank->count; i++)
        rank->files[i].first_thread = (int)i;
    qsort(rank->files, rank->count, sizeof *rank->files, by_start);
    struct report_file *chosen = main_process_of(rank), leading = *chosen;
    memmove(rank->files + 1, rank->files, (size_t)(chosen - rank->files) * sizeof leading);
    *rank->files = leading;
    for (struct report_file *file = rank->files; file < rank->files + rank->count; file++) {
        int first = file == rank->files ? 0 : file[-1].thread_end;
        file->first_thread = file->thread_end = first < MAX_NUMBER ? first : MAX_NUMBER;
        for (size_t i = 0; i < file->record_count; i++) {
            file->records[i].file = file;
            file->thread_end = file->first_thread + file->records[i].thread + 1;
        }
    }
}

struct rank rank_read(const struct call_tree *tree, struct inputs *inputs, size_t *next,
                      bool wants_entries)
{
    struct rank rank = {.number = inputs->files[*next].rank};

    for (; *next < inputs->count && inputs->files[*next].rank == rank.number; ++*next) {
        struct input *input = &inputs->files[*next];
        struct report_file file;

        if (input->is_skipped)
            continue;
        input->is_skipped = !report_file_read(&file, input->path, wants_entries) ||
                            !report_file_resolve(&file, &inputs->cache);
        if (input->is_skipped) {
            skip_input(tree, input->path, file.why_unusable);
            report_file_free(&file);
        } else {
            rank.files = room_for_next(rank.files, rank.count, sizeof *rank.files);
            rank.files[rank.count++] = file;
        }
    }
    if (rank.count)
        link_files(&rank);
    return rank;
}

void rank_free(struct rank *rank)
{
    for (size_t i = 0; i < rank->count; i++)
        report_file_free(&rank->files[i]);
    free(rank->files);
}

void merge_inputs(struct call_tree *tree, struct inputs *inputs)
{
    struct run_checks checks = {0};

    shows_progress = isatty(STDERR_FILENO);
    for (size_t next = 0, position = 0, shown = SIZE_MAX; next < inputs->count; position++) {
        struct input *first = &inputs->files[next];

        if (shows_progress && shown != 100 * next / inputs->count)
            fprintf(stderr, "\rReading %zu files: %zu%%", inputs->count,
                    shown = 100 * next / inputs->count);
        struct rank rank = rank_read(tree, inputs, &next, false);
        if (rank.count) {
            for (; first < inputs->files + next; first++)
                first->host = hash_text(&tree->names, rank.files->host);
            run_add_rank(tree, &checks, &rank);
            tree_add_rank(tree, &rank, position * tree->group_count / inputs->rank_count);
        }
        rank_free(&rank);
    }
    clear_progress();
    shows_progress = false;
    run_add_notes(tree, &checks);
    tree_finish(tree);
}
