/* The views by thread, rank and host. Each of those becomes a small tree of its own, so its values
 * combine by the same rules as the whole run's. */
#include "report.h"

#include "utils/common/heap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, MAX_TEXT_ROWS = 64, GAP = 2 };

const char *const unit_names[UNIT_COUNT] = {"thread", "rank", "host"};

/* A row begins with these, and goes on with each metric's value and quality. */
enum { HOST, RANK, THREAD, PID, ID, PATH, NAME, DEPTH, LABEL_COUNT };
static const char *const labels[] = {"host", "rank", "thread", "pid",
                                     "id",   "path", "name",   "depth"};

struct unit_table {
    const struct request *request;
    char **keys; /* of a row's cells */
    size_t cell_count;
};

/* A number that does not apply is -1. */
struct unit_name {
    const char *host;
    long rank, thread, pid;
};

static struct cell number_cell(const char *key, long number)
{
    return AMOUNT(key, number < 0 ? NAN : (amount)number);
}

static size_t same_metric(const struct call_tree *tree, const struct metric *wanted)
{
    for (size_t i = 0; i < tree->metric_count; i++)
        if (tree->metrics[i].kind == wanted->kind &&
            strcasecmp(tree->metrics[i].name_in_files, wanted->name_in_files) == 0)
            return i;
    return NO_METRIC;
}

static void fill_values(const struct unit_table *table, const struct call_tree *unit,
                        const struct region *region, const size_t *metrics, struct cell *row)
{
    const struct call_tree *tree = table->request->tree;

    for (size_t i = 0, at = LABEL_COUNT; i < tree->shown_count; i++, at += 2) {
        const struct metric *metric = &tree->metrics[tree->metric_order[i]];
        enum quality quality = NOT_COUNTED;
        amount value = NAN;

        if (metrics[i] != NO_METRIC) {
            struct statistics of = statistics_of(unit, region, metrics[i]);
            value = metrics[i] == TIME || metrics[i] == SELF_TIME ? of.max : of.total;
            quality = region->summaries[metrics[i]].quality;
        }
        row[at] = value_cell(table->keys[at], metric, value, quality);
        row[at + 1] =
            ONLY_IF(metric->is_ever_inexact, WORD(table->keys[at + 1], quality_names[quality]));
    }
}

/* Finishes the unit's tree, yields its rows and frees it. */
static void yield_unit(struct writer *writer, const struct unit_table *table,
                       struct call_tree *unit, struct unit_name name)
{
    const struct call_tree *tree = table->request->tree;
    const struct region **same = allocate(unit->regions.count, sizeof(struct region *));
    struct cell *row = allocate(table->cell_count, sizeof *row);
    size_t *metrics = allocate(tree->shown_count, sizeof *metrics);

    tree_finish(unit);
    for (size_t i = 0; i < tree->shown_count; i++)
        metrics[i] = same_metric(unit, &tree->metrics[tree->metric_order[i]]);
    row[HOST] = TEXT(labels[HOST], name.host);
    row[RANK] = number_cell(labels[RANK], name.rank);
    row[THREAD] = number_cell(labels[THREAD], name.thread);
    row[PID] = number_cell(labels[PID], name.pid ? name.pid : -1);
    FOR_EACH_REGION(region, unit) {
        /* A job that still runs may have entered new regions since the first reading. */
        same[region->row] =
            find_child(tree, region->depth ? same[region->parent->row] : &tree->root, region->name);
        if (!same[region->row] || !region->summaries[CALLS].rank_count)
            continue;
        char *path = region_path(region);
        row[ID] = WHOLE(labels[ID], same[region->row]->row);
        row[PATH] = TEXT(labels[PATH], path);
        row[NAME] = TEXT(labels[NAME], region->name);
        row[DEPTH] = WHOLE(labels[DEPTH], region->depth);
        fill_values(table, unit, region, metrics, row);
        writer->put_row(writer, row, table->cell_count);
        free(path);
    }
    free(metrics);
    free(row);
    free(same);
    tree_free(unit);
}

static void yield_threads(struct writer *writer, const struct unit_table *table,
                          const struct report_file *file, long rank)
{
    struct report_file part = *file;
    struct call_tree unit;

    for (size_t first = 0; first < file->record_count; first += part.record_count) {
        part.records = &file->records[first];
        for (part.record_count = 1; first + part.record_count < file->record_count &&
                                    part.records[part.record_count].thread == part.records->thread;)
            part.record_count++;
        tree_start(&unit, table->request->tree->is_flat);
        tree_add_rank(&unit, &(struct rank){rank, &part, .count = 1}, 0);
        yield_unit(writer, table, &unit,
                   (struct unit_name){file->host, rank, file->first_thread + part.records->thread,
                                      file->pid});
    }
}

static void yield_units(struct writer *writer, const void *source)
{
    const struct unit_table *table = source;
    const struct request *request = table->request;
    struct inputs *inputs = request->inputs;
    struct call_tree unit;

    for (size_t next = 0; next < inputs->count;) {
        struct unit_name name = {inputs->files[next].host, -1, -1, -1};
        tree_start(&unit, request->tree->is_flat);
        do {
            struct rank rank = rank_read(request->tree, inputs, &next, false);
            for (size_t i = 0; request->unit == EACH_THREAD && i < rank.count; i++)
                yield_threads(writer, table, &rank.files[i], rank.number);
            if (request->unit != EACH_THREAD && rank.count)
                tree_add_rank(&unit, &rank, 0);
            if (request->unit == EACH_RANK && rank.count)
                name = (struct unit_name){name.host, rank.number, -1, rank.files->pid};
            rank_free(&rank);
        } while (request->unit == EACH_HOST && next < inputs->count &&
                 strcmp(inputs->files[next].host, name.host) == 0);
        yield_unit(writer, table, &unit, name);
    }
}

/* Text has each region's rows together, so it holds them. Of too many, it keeps the slowest. */
struct held_row {
    struct cell *cells;
    char *host;
    size_t arrival;
};

struct held_region {
    struct held_row *rows;
    size_t count, quickest;
};

struct holder {
    struct writer writer;
    const struct unit_table *table;
    bool *is_shown;
    struct held_region *regions;
    size_t arrivals, left_out;
};

static amount time_of(const struct cell *cells)
{
    return cells[LABEL_COUNT + 2 * TIME].amount;
}

static void hold_row(struct writer *writer, const struct cell *cells, size_t count)
{
    struct holder *holder = (struct holder *)writer;
    struct held_region *region = &holder->regions[cells[ID].whole];
    struct held_row *row;

    if (!holder->is_shown[cells[ID].whole])
        return;
    if (region->count < MAX_TEXT_ROWS || holder->table->request->shows_all) {
        region->rows = room_for_next(region->rows, region->count, sizeof *region->rows);
        row = &region->rows[region->count++];
        *row = (struct held_row){.cells = allocate(count, sizeof *cells)};
    } else {
        holder->left_out++;
        row = &region->rows[region->quickest];
        if (time_of(cells) <= time_of(row->cells))
            return;
    }
    free(row->host);
    memcpy(row->cells, cells, count * sizeof *cells);
    row->cells[HOST].text = row->host =
        *cells[HOST].text ? formatted("%s", cells[HOST].text) : NULL;
    row->arrival = holder->arrivals++;
    for (size_t i = 0; region->count == MAX_TEXT_ROWS && i < region->count; i++)
        if (time_of(region->rows[i].cells) < time_of(region->rows[region->quickest].cells))
            region->quickest = i;
}

static int by_arrival(const void *first, const void *second)
{
    size_t a = ((const struct held_row *)first)->arrival;
    size_t b = ((const struct held_row *)second)->arrival;

    return (a > b) - (a < b);
}

static void yield_held_rows(struct writer *writer, const void *source)
{
    const struct holder *holder = source;

    FOR_EACH_REGION(region, holder->table->request->tree) {
        const struct held_region *held = &holder->regions[region->row];
        if (!held->count)
            continue;
        char *label = region_label(region);
        qsort(held->rows, held->count, sizeof *held->rows, by_arrival);
        for (size_t i = 0; i < held->count; i++) {
            held->rows[i].cells[PATH].text = label;
            writer->put_row(writer, held->rows[i].cells, holder->table->cell_count);
        }
        free(label);
    }
}

static void print_as_text(const struct unit_table *table)
{
    const struct request *request = table->request;
    const struct call_tree *tree = request->tree;
    struct holder holder = {{hold_row},
                            table,
                            choose_longest(tree, (size_t)request->top),
                            .regions = allocate(tree->regions.count, sizeof *holder.regions)};
    struct column *columns = allocate(table->cell_count, sizeof *columns);
    size_t count = 0;

    columns[count++] = (struct column){labels[PATH], "Region", .is_left = true};
    columns[count++] = (struct column){labels[HOST], "Host", GAP, .max_width = 24, .is_left = true};
    if (request->unit != EACH_HOST)
        columns[count++] = (struct column){labels[RANK], "Rank", .gap = GAP};
    if (request->unit == EACH_THREAD)
        columns[count++] = (struct column){labels[THREAD], "Thread", .gap = GAP};
    for (size_t i = 0; i < tree->shown_count; i++)
        if (i != THREAD_TIME ||
            (request->unit != EACH_THREAD && tree->thread_count > tree->rank_count))
            columns[count++] =
                (struct column){table->keys[LABEL_COUNT + 2 * i],
                                metric_heading(tree, tree->metric_order[i]), .gap = GAP};
    yield_units(&holder.writer, table);
    print_heading(tree);
    write_text(stdout, &(struct table){yield_held_rows, .source = &holder}, columns, count, false);
    if (holder.left_out)
        printf("Each region has its %d slowest rows; --all or --csv gives the other %zu.\n",
               MAX_TEXT_ROWS, holder.left_out);
    print_legend(request, holder.is_shown);
    for (struct held_region *at = holder.regions; at < holder.regions + tree->regions.count; at++) {
        for (size_t i = 0; i < at->count; i++) {
            free(at->rows[i].cells);
            free(at->rows[i].host);
        }
        free(at->rows);
    }
    free(holder.regions);
    free(holder.is_shown);
    free(columns);
}

/* An event may have any name, "rank" or one with a comma too. */
static char *key_for(char *const *keys, size_t count, const char *name, const char *suffix)
{
    char *key = formatted("%s%s", name, suffix);

    for (size_t i = 0; i < count; i++)
        if (strcmp(keys[i], key) == 0) {
            char *free_key = key_for(keys, count, key, "'");
            free(key);
            return free_key;
        }
    return key;
}

static void yield_csv(struct writer *writer, const void *source)
{
    const struct unit_table *table = source;
    const struct call_tree *tree = table->request->tree;
    struct cell *header = allocate(table->cell_count, sizeof *header);

    for (size_t i = 0; i < table->cell_count; i++)
        if (i < LABEL_COUNT || (i - LABEL_COUNT) % 2 == 0 ||
            tree->metrics[tree->metric_order[(i - LABEL_COUNT) / 2]].is_ever_inexact)
            header[i] = i < LABEL_COUNT + 2 * FIXED_METRIC_COUNT ? WORD("", table->keys[i])
                                                                 : TEXT("", table->keys[i]);
    writer->put_row(writer, header, table->cell_count);
    free(header);
    yield_units(writer, table);
}

static int by_host(const void *first, const void *second)
{
    const struct input *a = first, *b = second;
    int order = strverscmp(a->host, b->host);

    return order                ? order
           : a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                                : strverscmp(a->path, b->path);
}

void print_units(const struct request *request)
{
    const struct call_tree *tree = request->tree;
    struct unit_table table = {request, .cell_count = LABEL_COUNT + 2 * tree->shown_count};
    char **keys = table.keys = allocate(table.cell_count, sizeof(char *));

    for (size_t i = 0; i < table.cell_count; i++)
        keys[i] =
            i < LABEL_COUNT
                ? key_for(keys, i, labels[i], "")
                : key_for(keys, i, tree->metrics[tree->metric_order[(i - LABEL_COUNT) / 2]].name,
                          (i - LABEL_COUNT) % 2 ? " quality" : "");
    if (request->unit == EACH_HOST)
        qsort(request->inputs->files, request->inputs->count, sizeof(struct input), by_host);
    const struct cell document[] = {WHOLE("format_version", FORMAT_VERSION),
                                    WORD("by", unit_names[request->unit]),
                                    TABLE("rows", yield_units, .source = &table),
                                    JSON("skipped", tree->skipped), JSON("notes", tree->notes)};
    if (request->format == AS_JSON)
        write_json(stdout, document, LENGTH_OF(document), false);
    else if (request->format == AS_CSV)
        write_csv(stdout, &(struct table){yield_csv, .source = &table}, false);
    else
        print_as_text(&table);
    for (size_t i = 0; i < table.cell_count; i++)
        free(keys[i]);
    free(keys);
}
