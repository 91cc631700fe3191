/* Counts the metrics and events that its argument names, and prints their figures. */
#include <stdio.h>
#include <tally.h>

enum { MAX_FIGURES = 64 };

static volatile char pages[1000][4096];

int main(int argc, char **argv)
{
    struct tally_selection *selection;
    double figures[MAX_FIGURES];
    enum tally_quality qualities[MAX_FIGURES];
    int set = PAPI_NULL;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK ||
        tally_resolve(argc > 1 ? argv[1] : "OS", NULL, &selection) != PAPI_OK ||
        selection->figure_count > MAX_FIGURES ||
        tally_selection_fill(selection, set, NULL) != PAPI_OK || PAPI_start(set) != PAPI_OK) {
        PAPI_perror("metric");
        return 1;
    }
    long long start = PAPI_get_real_nsec();
    for (int i = 0; i < 1000; i++)
        pages[i][4095] = 1;
    if (tally_selection_read(selection, set, PAPI_get_real_nsec() - start, figures, qualities) < 0)
        return 1;
    for (int i = 0; i < selection->figure_count; i++)
        if (qualities[i] != TALLY_NOT_COUNTED)
            printf("%-14s %.2f\n", selection->figures[i]->name, figures[i]);
    tally_selection_free(selection);
    return 0;
}
