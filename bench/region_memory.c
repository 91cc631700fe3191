/*
 * Enters one region many times, and prints the peak memory of the whole run, report included. It
 * uses only the PAPI interface, so it measures any implementation.
 *
 *     region_memory ENTRIES
 */
#include <err.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    long entries = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    struct rusage usage;
    int status;

    if (entries <= 0)
        errx(2, "usage: region_memory ENTRIES");
    pid_t child = fork();
    if (child == 0) {
        while (entries--)
            if (PAPI_hl_region_begin("r") != PAPI_OK || PAPI_hl_region_end("r") != PAPI_OK)
                errx(EXIT_FAILURE, "a region call failed");
        exit(EXIT_SUCCESS);
    }
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0)
        errx(EXIT_FAILURE, "the run failed");
    printf("peak_kibibytes %ld\n", usage.ru_maxrss);
    return EXIT_SUCCESS;
}
