#include "formulas.h"

#include "../common/program.h"

const struct formula formulas[] = {
    {"IPC", 1, "PAPI_TOT_INS", "PAPI_TOT_CYC"},
    {"IPC", 1, "perf::INSTRUCTIONS", "perf::CYCLES"},
    {"Branch miss %", 100, "PAPI_BR_MSP", "PAPI_BR_INS"},
    {"Branch miss %", 100, "PAPI_BR_MSP", "PAPI_BR_CN"},
    {"Branch miss %", 100, "perf::BRANCH-MISSES", "perf::BRANCHES"},
    {"Cache miss %", 100, "perf::CACHE-MISSES", "perf::CACHE-REFERENCES"},
    {"L1D MPKI", 1000, "PAPI_L1_DCM", "PAPI_TOT_INS"},
    {"L2 MPKI", 1000, "PAPI_L2_TCM", "PAPI_TOT_INS"},
    {"L3 MPKI", 1000, "PAPI_L3_TCM", "PAPI_TOT_INS"},
    {"GFLOP/s", 1, "PAPI_FP_OPS", "time"},
    {"DP GFLOP/s", 1, "PAPI_DP_OPS", "time"},
    {"SP GFLOP/s", 1, "PAPI_SP_OPS", "time"},
    {"CPUs busy", 1, "perf::TASK-CLOCK", "time"},
};

const size_t formula_count = LENGTH_OF(formulas);
