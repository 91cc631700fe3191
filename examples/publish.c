/*
 * A solver that publishes its own counters. It links only libsde. To see them, run:
 *
 *     tally stat -e sde:::solver::iterations,sde:::solver::residual ./publish
 */
#include <sde_lib.h>

static double residual = 1;
static void *iterations;

/* papi_native_avail --sde FILE calls this too, if FILE is a shared library. */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *sde)
{
    papi_handle_t solver = sde->init("solver");

    sde->create_counter(solver, "iterations", PAPI_SDE_DELTA, &iterations);
    sde->register_counter(solver, "residual", PAPI_SDE_INSTANT, PAPI_SDE_double, &residual);
    sde->describe_counter(solver, "residual", "The error that is left");
    return solver;
}

int main(void)
{
    papi_sde_fptr_struct_t sde;

    POPULATE_SDE_FPTR_STRUCT(sde);
    papi_handle_t solver = papi_sde_hook_list_events(&sde);
    while (residual > 0.1) {
        residual /= 2;
        papi_sde_inc_counter(iterations, 1);
    }
    return papi_sde_shutdown(solver) == SDE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
