/* NVIDIA's management library, loaded at run time. Nothing here is safe in a signal handler. */
#ifndef TALLY_NVML_LIBRARY_H
#define TALLY_NVML_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

enum { GPU_NAME_SIZE = 96, MOST_GPUS = 64, ALL_GPUS = -1 };
enum { NVML_OK = 0, NVML_UNSUPPORTED = 3, NVML_NO_PERMISSION = 4, NVML_GPU_IS_LOST = 15 };

struct query {
    const char *name, *units, *description, *function;
    enum { ONE_NUMBER, CHOSEN_NUMBER, TWO_NUMBERS, WIDE_NUMBERS } form;
    int which; /* the argument that chooses, or the place among the results */
};

enum { ENERGY_QUERY = 0, QUERY_COUNT = 14 };
extern const struct query nvml_queries[QUERY_COUNT];

void nvml_load(void);

/* PAPI_OK once it is loaded in this process and has found a GPU. The rest need that. */
int nvml_check(void);

int nvml_gpu_count(void);
const char *nvml_gpu_name(int gpu);

/* Whether the sum of the energy leaves out a GPU that this process may use. */
bool nvml_lacks_a_meter(void);

/* These return NVML's own codes. ALL_GPUS gives the sum over those with an energy meter. */
int nvml_ask(int gpu, int query, uint64_t *value);
int nvml_ask_capability(int gpu, int *major, int *minor);
const char *nvml_explain(int code);

#endif
