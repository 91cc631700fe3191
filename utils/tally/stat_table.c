#include "stat_table.h"

#include "../common/heap.h"

#include <math.h>

size_t stat_table_add_part(struct stat_table *table, int id)
{
    struct stat_cell *cells = allocate(table->plan->event_count, sizeof *cells);

    for (size_t i = 0; i < table->plan->event_count; i++)
        cells[i].counts = allocate((size_t)table->options->repeats, sizeof *cells[i].counts);
    table->parts = room_for_next(table->parts, table->part_count, sizeof *table->parts);
    table->parts[table->part_count] = (struct stat_part){.id = id, .cells = cells};
    return table->part_count++;
}

void stat_table_add(struct stat_table *table, size_t part, size_t event, long long count,
                    enum tally_quality quality, double coverage)
{
    struct stat_cell *cell = &table->parts[part].cells[event];

    cell->counts[table->elapsed_ns.count] += count;
    cell->readings++;
    cell->coverage_sum += coverage;
    if (quality == TALLY_NOT_COUNTED) {
        /* A sum that lacks one of its terms is an estimate. */
        cell->uncounted_readings++;
        quality = TALLY_ESTIMATED;
    }
    if (quality > cell->worst)
        cell->worst = quality;
}

void stat_table_add_real(struct stat_table *table, size_t event, double value)
{
    struct stat_cell *cell = &table->parts[0].cells[event];

    if (!cell->reals)
        cell->reals = allocate((size_t)table->options->repeats, sizeof *cell->reals);
    cell->reals[table->elapsed_ns.count] = value;
    stat_table_add(table, 0, event, 0, TALLY_EXACT, 1);
}

void stat_table_clear(struct stat_table *table)
{
    table->elapsed_ns.count = 0;
    for (size_t part = 0; part < table->part_count; part++)
        for (size_t event = 0; event < table->plan->event_count; event++) {
            struct stat_cell *cell = &table->parts[part].cells[event];

            *cell = (struct stat_cell){.counts = cell->counts};
            cell->counts[0] = 0;
        }
}

static double value_in_run(const struct stat_cell *cell, int run)
{
    return (double)cell->counts[run] + (cell->reals ? cell->reals[run] : 0);
}

static void summarize_runs(const struct stat_cell *cell, int runs, double scale,
                           struct stat_row *row)
{
    double squares = 0;

    row->min = INFINITY;
    row->max = -INFINITY;
    for (int run = 0; run < runs; run++) {
        row->value += value_in_run(cell, run);
        row->min = fmin(row->min, value_in_run(cell, run) * scale);
        row->max = fmax(row->max, value_in_run(cell, run) * scale);
    }
    row->value = row->value / runs * scale;
    for (int run = 0; run < runs; run++)
        squares += pow(value_in_run(cell, run) * scale - row->value, 2);
    row->deviation = runs > 1 ? sqrt(squares / (runs - 1)) : 0;
}

static struct stat_row event_row(const struct stat_table *table, const struct stat_part *part,
                                 size_t index)
{
    const struct stat_event *event = &table->plan->events[index];
    const struct stat_cell *cell = &part->cells[index];
    struct stat_row row = {.part = part,
                           .name = event->name,
                           .unit = event->unit,
                           .reason = event->reason,
                           .quality = TALLY_NOT_COUNTED};

    if (event->reason || cell->uncounted_readings == cell->readings)
        return row;
    int runs = table->elapsed_ns.count;

    row.has_value = true;
    row.is_whole_number = runs == 1 && event->scale == 1 && !cell->reals;
    row.is_real = cell->reals;
    row.is_instant = event->is_instant;
    row.count = cell->counts[0];
    row.quality = cell->worst;
    row.coverage = cell->coverage_sum / cell->readings;
    summarize_runs(cell, runs, event->scale, &row);
    return row;
}

/* False if one of its events is not counted in this part at all. */
static bool figure_row(const struct stat_table *table, const struct stat_part *part,
                       const struct stat_figure *figure, struct stat_row *row)
{
    double values[MAX_FIGURE_OPERANDS];
    struct quotient result;

    *row = (struct stat_row){
        .part = part, .name = figure->name, .unit = figure->unit, .is_figure = true, .coverage = 1};
    for (int i = 0; i < figure->formula.operand_count; i++) {
        if (figure->events[i] == OPERAND_IS_TIME) {
            values[i] = summarize_samples(&table->elapsed_ns).mean;
            continue;
        }
        if (!part->cells[figure->events[i]].readings)
            return false;
        struct stat_row operand = event_row(table, part, (size_t)figure->events[i]);

        values[i] = operand.value;
        row->coverage = fmin(row->coverage, operand.coverage);
        if (operand.quality > row->quality)
            row->quality = operand.quality;
    }
    row->has_value =
        row->quality != TALLY_NOT_COUNTED && figure_evaluate(&figure->formula, values, &result);
    if (row->has_value)
        row->value = result.above / result.below;
    else
        row->quality = TALLY_NOT_COUNTED;
    return true;
}

struct stat_row *stat_table_rows(const struct stat_table *table, size_t *count)
{
    const struct stat_plan *plan = table->plan;
    struct stat_row *rows =
        allocate(table->part_count * (plan->event_count + plan->figure_count), sizeof *rows);

    *count = 0;
    for (size_t i = 0; i < table->part_count; i++) {
        const struct stat_part *part = &table->parts[i];

        for (size_t event = 0; event < plan->event_count; event++)
            if (plan->events[event].reason ? i == 0 : part->cells[event].readings > 0)
                rows[(*count)++] = event_row(table, part, event);
        for (size_t figure = 0; figure < plan->figure_count; figure++)
            *count += figure_row(table, part, &plan->figures[figure], &rows[*count]);
    }
    return rows;
}
