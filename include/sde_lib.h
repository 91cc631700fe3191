/*
 * Software-defined events.
 *
 * A library publishes counters of its own, and any PAPI client in the process reads them as
 * sde:::LIBRARY::EVENT. The library links only libsde. Calls may come from any thread, and leave
 * errno alone. Only those that say so are safe in signal handlers. With PAPI_VERBOSE set, errors
 * are explained on stderr.
 *
 * By default a call returns SDE_OK; SDE_EINVAL for a bad argument; or SDE_ENOMEM. Publishing under
 * a name that is in use changes nothing, and gives SDE_OK and the handle of the event that is
 * there.
 */
#ifndef PAPI_SDE_LIB_H
#define PAPI_SDE_LIB_H

/* Producers count on getting these. */
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAPI_SDE_VERSION 0x10000

/* A mode is one of the first two, plus one of the last two. */
#define PAPI_SDE_RO 0x00
#define PAPI_SDE_RW 0x01      /* PAPI_write stores into the variable */
#define PAPI_SDE_DELTA 0x00   /* clients see the change since their start or reset */
#define PAPI_SDE_INSTANT 0x10 /* they see the value itself */

/* Clients get both floating-point types as the bits of a double. */
#define PAPI_SDE_long_long 0
#define PAPI_SDE_int 1
#define PAPI_SDE_double 2
#define PAPI_SDE_float 3

#define PAPI_SDE_SUM 0
#define PAPI_SDE_MAX 1
#define PAPI_SDE_MIN 2

#define SDE_OK 0
#define SDE_EINVAL (-1)
#define SDE_ENOMEM (-2)
#define SDE_ECMP (-4)
#define SDE_ENOEVNT (-7)
#define SDE_EMISC (-14)

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef void *papi_handle_t;
typedef long long (*papi_sde_fptr_t)(void *argument);
typedef int (*papi_sde_cmpr_fptr_t)(const void *left, const void *right);

/* What a counting set reads as: its distinct items. The reader frees each node, and its ptr. */
typedef struct cset_list_object_s {
    uint32_t count;
    uint32_t type_id;
    size_t type_size;
    void *ptr;
    struct cset_list_object_s *next;
} cset_list_object_t;

/* What papi_sde_hook_list_events gets: the calls below, without their prefix. */
typedef struct papi_sde_fptr_struct_s {
    papi_handle_t (*init)(const char *library);
    int (*shutdown)(papi_handle_t handle);
    int (*register_counter)(papi_handle_t handle, const char *name, int mode, int type,
                            void *variable);
    int (*register_counter_cb)(papi_handle_t handle, const char *name, int mode, int type,
                               papi_sde_fptr_t callback, void *argument);
    int (*unregister_counter)(papi_handle_t handle, const char *name);
    int (*describe_counter)(papi_handle_t handle, const char *name, const char *text);
    int (*add_counter_to_group)(papi_handle_t handle, const char *name, const char *group,
                                uint32_t operation);
    int (*create_counter)(papi_handle_t handle, const char *name, int mode, void **counter);
    int (*inc_counter)(void *counter, long long increment);
    int (*create_recorder)(papi_handle_t handle, const char *name, size_t size,
                           papi_sde_cmpr_fptr_t compare, void **recorder);
    int (*create_counting_set)(papi_handle_t handle, const char *name, void **set);
    int (*counting_set_insert)(void *set, size_t size, size_t key_size, const void *item,
                               uint32_t type_id);
    int (*counting_set_remove)(void *set, size_t key_size, const void *item, uint32_t type_id);
    int (*record)(void *recorder, size_t size, const void *value);
    int (*reset_recorder)(void *recorder);
    int (*reset_counter)(void *counter);
    void *(*get_counter_handle)(papi_handle_t handle, const char *name);
} papi_sde_fptr_struct_t;

#define POPULATE_SDE_FPTR_STRUCT(functions)                                                        \
    do {                                                                                           \
        (functions).init = papi_sde_init;                                                          \
        (functions).shutdown = papi_sde_shutdown;                                                  \
        (functions).register_counter = papi_sde_register_counter;                                  \
        (functions).register_counter_cb = papi_sde_register_counter_cb;                            \
        (functions).unregister_counter = papi_sde_unregister_counter;                              \
        (functions).describe_counter = papi_sde_describe_counter;                                  \
        (functions).add_counter_to_group = papi_sde_add_counter_to_group;                          \
        (functions).create_counter = papi_sde_create_counter;                                      \
        (functions).inc_counter = papi_sde_inc_counter;                                            \
        (functions).create_recorder = papi_sde_create_recorder;                                    \
        (functions).create_counting_set = papi_sde_create_counting_set;                            \
        (functions).counting_set_insert = papi_sde_counting_set_insert;                            \
        (functions).counting_set_remove = papi_sde_counting_set_remove;                            \
        (functions).record = papi_sde_record;                                                      \
        (functions).reset_recorder = papi_sde_reset_recorder;                                      \
        (functions).reset_counter = papi_sde_reset_counter;                                        \
        (functions).get_counter_handle = papi_sde_get_counter_handle;                              \
    } while (0)

/* Either one, if it is not 0, has errors explained on stderr. */
extern int _sde_be_verbose, _sde_debug;

/* Name spaces */

/**
 * Opens a library's name space for events. library has fewer than 1000 characters. Returns the
 * handle, the same for the same name; NULL on an error.
 */
papi_handle_t papi_sde_init(const char *library);
/** Withdraws all of the library's events, as papi_sde_unregister_counter does. */
int papi_sde_shutdown(papi_handle_t handle);
/**
 * Lets a tool list a library's events. The library defines it, if it likes, and papi_native_avail
 * --sde FILE calls it. It registers the events through the given functions. Returns the library's
 * handle.
 */
papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *sde);

/* Variables and callbacks */

/**
 * Publishes a variable as an event. It must last until the event is withdrawn. type is
 * PAPI_SDE_long_long, PAPI_SDE_int, PAPI_SDE_double or PAPI_SDE_float. mode is PAPI_SDE_RO, or
 * PAPI_SDE_RW to let PAPI_write store into it, plus one of:
 * - PAPI_SDE_DELTA: Clients see the change since their start or reset.
 * - PAPI_SDE_INSTANT: They see the value itself.
 */
int papi_sde_register_counter(papi_handle_t handle, const char *name, int mode, int type,
                              void *variable);
/**
 * Publishes a function as an event. Each start, read and reset calls it with argument, on the
 * client's thread. It gives the value or, for a double or float, its bytes copied to the beginning
 * of the long long. It must not publish, describe or withdraw events. mode and type are as for
 * papi_sde_register_counter.
 */
int papi_sde_register_counter_cb(papi_handle_t handle, const char *name, int mode, int type,
                                 papi_sde_fptr_t callback, void *argument);
/**
 * Withdraws an event. If there are clients it is read one last time, and their reads are awaited.
 * They keep the total of a PAPI_SDE_DELTA event, which goes on from there if the name is published
 * again.
 */
int papi_sde_unregister_counter(papi_handle_t handle, const char *name);
/** Gives an event the description that the listing programs show. The text is copied. */
int papi_sde_describe_counter(papi_handle_t handle, const char *name, const char *text);
/**
 * Makes an event, or a group, part of a group: a further event that is the PAPI_SDE_SUM,
 * PAPI_SDE_MAX or PAPI_SDE_MIN of its members. The first call for a group creates it. A member
 * stays one for good, even if it or the group is withdrawn and published again.
 */
int papi_sde_add_counter_to_group(papi_handle_t handle, const char *name, const char *group,
                                  uint32_t operation);

/* Created counters. libsde owns their values, which are long longs. */

/**
 * Publishes a new counter, which begins as 0. mode is as for papi_sde_register_counter. *counter
 * receives its handle, unless counter is NULL.
 */
int papi_sde_create_counter(papi_handle_t handle, const char *name, int mode, void **counter);
/** Adds to a created counter. It takes no lock, and is safe in signal handlers. */
int papi_sde_inc_counter(void *counter, long long increment);
/** Sets a created counter to 0. */
int papi_sde_reset_counter(void *counter);
/** Finds a created counter, recorder or counting set by name. Returns its handle, or NULL. */
void *papi_sde_get_counter_handle(papi_handle_t handle, const char *name);

/* Recorders */

/**
 * Publishes a series of values of that size. *recorder receives its handle. NAME:CNT is their
 * number. NAME reads as a pointer to a copy of them all. Unless compare is NULL, NAME:MIN, :Q1,
 * :MED, :Q3 and :MAX each read as a pointer to a copy of one. The reader frees the copies. An empty
 * series gives null pointers.
 */
int papi_sde_create_recorder(papi_handle_t handle, const char *name, size_t size,
                             papi_sde_cmpr_fptr_t compare, void **recorder);
/** Appends a copy of a value to a recorder. size must be that of the recorder. */
int papi_sde_record(void *recorder, size_t size, const void *value);
/** Empties a recorder. */
int papi_sde_reset_recorder(void *recorder);
/** Orders two long longs, for papi_sde_create_recorder. Returns -1, 0 or 1. */
int papi_sde_compare_long_long(const void *left, const void *right);
/** Orders two ints, for papi_sde_create_recorder. Returns -1, 0 or 1. */
int papi_sde_compare_int(const void *left, const void *right);
/** Orders two doubles, for papi_sde_create_recorder, with NaN last. Returns -1, 0 or 1. */
int papi_sde_compare_double(const void *left, const void *right);
/** Orders two floats, for papi_sde_create_recorder, with NaN last. Returns -1, 0 or 1. */
int papi_sde_compare_float(const void *left, const void *right);

/* Counting sets */

/**
 * Publishes a multiset. *set receives its handle. It reads as a pointer to a list of
 * cset_list_object_t.
 */
int papi_sde_create_counting_set(papi_handle_t handle, const char *name, void **set);
/**
 * Counts an item of that size into a counting set. Items are the same if their type_id and their
 * first key_size bytes are; the set keeps a copy of the first.
 */
int papi_sde_counting_set_insert(void *set, size_t size, size_t key_size, const void *item,
                                 uint32_t type_id);
/** Counts an item out of a counting set, and drops it at 0. One that is not there is no error. */
int papi_sde_counting_set_remove(void *set, size_t key_size, const void *item, uint32_t type_id);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
