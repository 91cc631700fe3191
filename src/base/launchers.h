/* What the launchers of parallel jobs put in a rank's environment. */
#ifndef TALLY_BASE_LAUNCHERS_H
#define TALLY_BASE_LAUNCHERS_H

#include <stddef.h>

/* The innermost first: mpirun leaves the variables of the Slurm step round it in place. */
static const struct launcher {
    const char *label, *rank, *size, *ids[2];
} launchers[] = {
    {"ompi",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
    {"pals", "PALS_RANKID", "PMI_SIZE", {"PALS_APID"}},
    {"alps", "ALPS_APP_PE", "PMI_SIZE", {"ALPS_APP_ID"}},
    {"mpich", "PMI_RANK", "PMI_SIZE", {NULL}},
    {"flux", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
    {"pmix", "PMIX_RANK", "SLURM_STEP_NUM_TASKS", {"PMIX_NAMESPACE"}},
    {"step", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_STEP_ID", "SLURM_STEPID"}},
};

#endif
