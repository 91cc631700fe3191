/*
 * What a producer pays for an increment of a created counter, in nanoseconds and as a multiple of
 * a bare atomic addition. It uses only libsde's interface, so LD_LIBRARY_PATH picks the library.
 */
#include <err.h>
#include <pthread.h>
#include <sde_lib.h>
#include <stdatomic.h>
#include <time.h>

enum { CALLS = 2000000, ROUNDS = 9, MOST_THREADS = 2 };

static void *increment(void *counter)
{
    for (int i = 0; i < CALLS; i++)
        papi_sde_inc_counter(counter, 1);
    return NULL;
}

static void *add_atomically(void *number)
{
    for (int i = 0; i < CALLS; i++)
        atomic_fetch_add_explicit((atomic_llong *)number, 1, memory_order_relaxed);
    return NULL;
}

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double least_ns(void *(*body)(void *), void *const arguments[], int count)
{
    pthread_t threads[MOST_THREADS];
    double least = 0;

    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (int i = 0; i < count; i++)
            if (pthread_create(&threads[i], NULL, body, arguments[i]) != 0)
                errx(EXIT_FAILURE, "cannot start a thread");
        for (int i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
        double spent = (now_ns() - start) / CALLS;
        least = round == 0 || spent < least ? spent : least;
    }
    return least;
}

static void compare(const char *title, void *const counters[], void *const numbers[], int threads)
{
    double cost = least_ns(increment, counters, threads);

    printf("%s %.1f %.2f\n", title, cost, cost / least_ns(add_atomically, numbers, threads));
}

int main(void)
{
    static _Alignas(128) atomic_llong first_number, second_number;
    papi_handle_t handle = papi_sde_init("bench");
    void *first, *second;

    if (papi_sde_create_counter(handle, "first", PAPI_SDE_DELTA, &first) != SDE_OK ||
        papi_sde_create_counter(handle, "second", PAPI_SDE_DELTA, &second) != SDE_OK)
        errx(EXIT_FAILURE, "cannot create the counters");
    compare("one_thread", (void *[]){first}, (void *[]){&first_number}, 1);
    compare("two_threads_two_counters", (void *[]){first, second},
            (void *[]){&first_number, &second_number}, 2);
    compare("two_threads_one_counter", (void *[]){first, first},
            (void *[]){&first_number, &first_number}, 2);
    return EXIT_SUCCESS;
}
