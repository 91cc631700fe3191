/* NVIDIA's management library, loaded at run time. Nothing here is safe in a signal handler. */
#ifndef TALLY_NVML_LIBRARY_H
#define TALLY_NVML_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

enum { GPU_NAME_SIZE = 96, MOST_GPUS = 64, UUID_SIZE = 96 };
enum {
    NVML_OK = 0,
    NVML_UNSUPPORTED = 3,
    NVML_NO_PERMISSION = 4,
    NVML_TIMEOUT = 10,
    NVML_GPU_IS_LOST = 15
};

struct query {
    const char *name, *units, *description, *function;
    enum { ONE_NUMBER, CHOSEN_NUMBER, TWO_NUMBERS, WIDE_NUMBERS } form;
    int which; /* the argument that chooses, or the place among the results */
};

enum { ENERGY_QUERY = 0, POWER_QUERY = 1, QUERY_COUNT = 14 };
extern const struct query nvml_queries[QUERY_COUNT];

void nvml_load(void);

/* PAPI_OK once it is loaded in this process and has found a GPU. The rest need that. */
int nvml_check(void);

struct gpu {
    void *handle;
    int trouble; /* why it has no handle */
    bool has_meter;
    int major, minor;                          /* its compute capability, or 0 */
    char name[GPU_NAME_SIZE], uuid[UUID_SIZE]; /* the latter may be empty */
};

int nvml_gpu_count(void);
const struct gpu *nvml_gpu(int index);

/* Returns NVML's own code. It may never return, so call it through server.h. */
int nvml_ask(int gpu, int query, uint64_t *value);
const char *nvml_explain(int code);

#endif
