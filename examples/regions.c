/* Named regions in a time loop. Run "regions [STEPS]", then "tally report". */
#include <papi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 4, DEFAULT_STEPS = 100 };

int main(int argc, char **argv)
{
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_STEPS;
    size_t size = PAGES * (size_t)sysconf(_SC_PAGESIZE), count = size / sizeof(double);
    volatile double sum = 0;

    PAPI_hl_region_begin("time loop");
    for (long step = 0; step < steps; step++) {
        PAPI_hl_region_begin("allocate");
        double *field =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (field == MAP_FAILED)
            return EXIT_FAILURE;
        for (size_t i = 0; i < count; i++)
            field[i] = (double)i;
        PAPI_hl_region_end("allocate");

        PAPI_hl_region_begin("compute");
        for (size_t i = 0; i < count; i++)
            sum = sum + field[i] * field[i];
        PAPI_hl_region_end("compute");
        munmap(field, size);
    }
    PAPI_hl_region_end("time loop");
    return EXIT_SUCCESS;
}
