/* Runs a kernel on several cores at once. */
#include "roofline.h"
#include "utils/common/heap.h"

#include <err.h>
#include <errno.h>
#include <math.h>
#include <papi.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A disturbance only ever lowers a rate, so the best trial stands for all. */
enum { TRIALS = 5, NS_PER_MS = 1000000, CALLS_PER_TRIAL = 16, LONGEST_SWEEP = 4 << 20 };

struct experiment {
    kernel *work;
    size_t size;
    long long trial_ns;
    pthread_barrier_t barrier;
};

struct worker {
    struct experiment *experiment;
    pthread_t thread;
    int cpu;
    double rates[TRIALS];
};

static void move_to(int cpu)
{
    cpu_set_t *only = must_have(CPU_ALLOC((size_t)cpu + 1));
    size_t size = CPU_ALLOC_SIZE((size_t)cpu + 1);

    CPU_ZERO_S(size, only);
    CPU_SET_S((size_t)cpu, size, only);
    if (sched_setaffinity(0, size, only) != 0)
        err(EXIT_FAILURE, "cannot run on CPU %d", cpu);
    CPU_FREE(only);
}

/* The thread touches it first, so that it lies in the thread's own NUMA node. */
static char *local_buffer(size_t size)
{
    char *buffer = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (buffer == MAP_FAILED)
        out_of_memory();
    madvise(buffer, size, MADV_HUGEPAGE);
    return memset(buffer, 0, size);
}

static void *run_trials(void *argument)
{
    struct worker *worker = argument;
    struct experiment *experiment = worker->experiment;
    size_t offset = 0;
    long passes = 1;

    move_to(worker->cpu);
    char *buffer = local_buffer(experiment->size);
    for (int trial = 0; trial < TRIALS; trial++) {
        pthread_barrier_wait(&experiment->barrier);
        long long start = PAPI_get_real_nsec(), now = start;
        double done = 0;
        while (now - start < experiment->trial_ns) {
            /* A large buffer goes piece by piece, so that all threads stop at about the same time.
             */
            size_t rest = experiment->size - offset,
                   piece = rest < LONGEST_SWEEP ? rest : LONGEST_SWEEP;
            long long before = now;
            done += experiment->work(buffer + offset, piece, passes);
            offset = (offset + piece) % experiment->size;
            now = PAPI_get_real_nsec();
            if (piece == experiment->size &&
                now - before < experiment->trial_ns / CALLS_PER_TRIAL / 2)
                passes *= 2;
        }
        worker->rates[trial] = done / (double)(now - start);
    }
    munmap(buffer, experiment->size);
    return NULL;
}

double measure_rate(kernel *work, size_t size, const int *cpus, size_t count, int milliseconds)
{
    struct experiment experiment = {work, size,
                                    .trial_ns = (long long)milliseconds * NS_PER_MS / TRIALS};
    struct worker *workers = allocate(count, sizeof *workers);
    double sums[TRIALS] = {0}, best = 0;

    pthread_barrier_init(&experiment.barrier, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++) {
        workers[i] = (struct worker){&experiment, .cpu = cpus[i]};
        if ((errno = pthread_create(&workers[i].thread, NULL, run_trials, &workers[i])))
            err(EXIT_FAILURE, "cannot start a thread");
    }
    for (size_t i = 0; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        for (int trial = 0; trial < TRIALS; trial++)
            best = fmax(best, sums[trial] += workers[i].rates[trial]);
    }
    pthread_barrier_destroy(&experiment.barrier);
    free(workers);
    return best;
}
