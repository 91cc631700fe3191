#include "base/error.h"

#include <errno.h>
#include <papi.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* On the heap, because a library loaded by dlopen gets little thread-local space. */
struct buffers {
    char noted[CAUSE_SIZE];
    char published[CAUSE_SIZE];
};

static THREAD_LOCAL struct {
    const char *noted;
    const char *published;
    struct buffers *buffers;
    int code;
} errors;

static pthread_key_t buffers_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static const char *const texts[PAPI_NUM_ERRORS] = {
    [-PAPI_OK] = "No error",
    [-PAPI_EINVAL] = "Invalid argument",
    [-PAPI_ENOMEM] = "Out of memory",
    [-PAPI_ESYS] = "A system call failed",
    [-PAPI_ECMP] = "The component cannot do that",
    [-PAPI_ECLOST] = "The counters were taken away",
    [-PAPI_EBUG] = "Defect in the library",
    [-PAPI_ENOEVNT] = "No such event on this machine",
    [-PAPI_ECNFLCT] = "The events cannot be counted together",
    [-PAPI_ENOTRUN] = "The event set is stopped",
    [-PAPI_EISRUN] = "An event set is running",
    [-PAPI_ENOEVST] = "No such event set",
    [-PAPI_ENOTPRESET] = "No such preset",
    [-PAPI_ENOCNTR] = "The machine has no counters",
    [-PAPI_EMISC] = "Unclassified error",
    [-PAPI_EPERM] = "Permission denied",
    [-PAPI_ENOINIT] = "Wrong state of initialisation",
    [-PAPI_ENOCMP] = "No such component, or none chosen",
    [-PAPI_ENOSUPP] = "Not supported",
    [-PAPI_ENOIMPL] = "Not implemented",
    [-PAPI_EBUF] = "The buffer is too small",
    [-PAPI_EINVAL_DOM] = "The domain is not offered",
    [-PAPI_EATTR] = "Bad or missing event qualifier",
    [-PAPI_ECOUNT] = "Too many items",
    [-PAPI_ECOMBO] = "The features cannot be combined",
    [-PAPI_ECMP_DISABLED] = "The component is disabled",
    [-PAPI_EDELAY_INIT] = "The component starts on first use",
    [-PAPI_EMULPASS] = "The event needs several passes",
    [-PAPI_PARTIAL] = "The component works only in part",
};

static void free_buffers(void *buffers)
{
    errors.noted = errors.published = NULL;
    errors.buffers = NULL;
    free(buffers);
}

static void create_key(void)
{
    pthread_key_create(&buffers_key, free_buffers);
}

void error_note(const char *literal)
{
    errors.noted = literal;
}

void error_note_formatted(const char *format, ...)
{
    int saved_errno = errno;
    char cause[CAUSE_SIZE];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!errors.buffers) {
        pthread_once(&key_once, create_key);
        errors.buffers = malloc(sizeof *errors.buffers);
        pthread_setspecific(buffers_key, errors.buffers);
    }
    errors.noted =
        errors.buffers ? memcpy(errors.buffers->noted, cause, sizeof cause) : "out of memory";
    errno = saved_errno;
}

const char *error_noted(void)
{
    return errors.noted ? errors.noted : "";
}

void error_publish(int code)
{
    errors.code = code;
    errors.published = errors.noted ? errors.noted : error_text(code);
    if (errors.buffers && errors.noted == errors.buffers->noted)
        errors.published = memcpy(errors.buffers->published, errors.noted, CAUSE_SIZE);
    errors.noted = NULL;
}

const char *error_last_cause(void)
{
    return errors.published ? errors.published : "";
}

int error_last_code(void)
{
    return errors.code;
}

const char *error_text(int code)
{
    return code <= 0 && code > -PAPI_NUM_ERRORS ? texts[-code] : NULL;
}
