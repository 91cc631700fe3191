/* A row for each region and metric, which suits pivot tables and data frames. */
#include "../common/quoting.h"
#include "figures.h"
#include "printable.h"
#include "report_formats.h"

#include <stdio.h>
#include <stdlib.h>

static void print_text_cell(const char *text)
{
    char *safe = printable(text);

    print_csv_quoted(safe);
    putchar(',');
    free(safe);
}

static void print_row(const struct call_tree *tree, const struct region *region, const char *path,
                      size_t metric)
{
    printf("%zu,%ld,%d,", region->row, region->depth ? (long)region->parent->row : NO_PARENT,
           region->depth);
    print_text_cell(path);
    print_text_cell(region->name);
    printf("%ld,%.0Lf,", region->max_threads, region->unclosed_calls);
    print_text_cell(tree->metrics[metric].name);
    fputs(quality_names[region->cells[metric].quality], stdout);
    for (enum figure figure = TOTAL; figure < FIGURE_COUNT; figure++) {
        putchar(',');
        print_amount(figure_of(tree, region, metric, figure), "");
    }
    putchar('\n');
}

void print_tree_as_csv(const struct call_tree *tree)
{
    fputs("id,parent,depth,path,name,threads,unclosed,metric,quality", stdout);
    for (enum figure figure = TOTAL; figure < FIGURE_COUNT; figure++)
        printf(",%s", figure_names[figure]);
    putchar('\n');
    for (struct region *region = first_region(tree); region; region = next_region(region)) {
        char *path = region_path(region);
        for (size_t i = 0; i < tree->metric_count; i++)
            print_row(tree, region, path, tree->metric_order[i]);
        free(path);
    }
}
