#include "export.h"

#include "containers.h"
#include "publishing.h"
#include "reading.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

/* The variable's lines, one after the other, up to an empty one. */
static char *request;

static const char *after(const char *line)
{
    return line + strlen(line) + 1;
}

/* A quantile is a number only if its recorder is ordered by one of libsde's functions. */
static bool read_quantile(struct sde_event *event, unsigned *kind, long long *value)
{
    papi_sde_cmpr_fptr_t compare = ((const struct sde_event *)event->as.pointer)->as.compare;
    void *copy = recorder_copy_out(event);
    bool is_number = copy;

    if (copy && compare == papi_sde_compare_long_long)
        *value = *(long long *)copy;
    else if (copy && compare == papi_sde_compare_int)
        *value = *(int *)copy;
    else if (copy && compare == papi_sde_compare_double)
        *value = bits_of_real(*(double *)copy);
    else if (copy && compare == papi_sde_compare_float)
        *value = bits_of_real(*(float *)copy);
    else
        is_number = false;
    *kind = TALLY_VALUE_IS_GAUGE;
    if (compare == papi_sde_compare_double || compare == papi_sde_compare_float)
        *kind |= TALLY_VALUE_IS_REAL;
    free(copy);
    return is_number;
}

/* Through a mapping, since a write would be among the process's I/O statistics. */
static bool append_line(const char *line)
{
    int fd = open(request, O_RDWR | O_CLOEXEC);
    char *file = MAP_FAILED;

    if (fd < 0)
        return false;
    off_t end = flock(fd, LOCK_EX) == 0 ? lseek(fd, 0, SEEK_END) : -1;
    size_t length = strlen(line), size = (size_t)end + length;
    if (end >= 0 && ftruncate(fd, (off_t)size) == 0)
        file = mmap(NULL, size, PROT_WRITE, MAP_SHARED, fd, 0);
    if (file != MAP_FAILED) {
        memcpy(file + end, line, size - (size_t)end);
        munmap(file, size);
    }
    /* A child that was forked meanwhile would keep the lock past the close. */
    flock(fd, LOCK_UN);
    close(fd);
    return file != MAP_FAILED;
}

/* What a forked child has only as a copy is for its parent to report. */
static void send(struct sde_event *event, int index)
{
    unsigned kind = event_kind(event);
    long long value = 0;
    char line[64];

    if (event->source == WITHDRAWN || event->publisher != getpid())
        return;
    if (event->source == QUANTILE
            ? !read_quantile(event, &kind, &value)
            : kind & TALLY_VALUE_IS_POINTER || event_read(event, NULL, &value) != SDE_READ)
        return;
    snprintf(line, sizeof line, "%d %u %lld\n", index, kind,
             value_since(kind, value, event->exported));
    if (append_line(line))
        event->exported = value;
}

void export_event(struct sde_event *event)
{
    int index = 0;

    for (const char *name = request ? after(request) : ""; *name; name = after(name), index++)
        if (registry_find(name) == event)
            send(event, index);
}

static bool is_static(const void *address)
{
    Dl_info object;

    return dladdr(address, &object);
}

/* By the time of the exit, stacks are gone, and heap memory or a whole library may be. */
static bool outlasts_main(const struct sde_event *event)
{
    const struct publication *as = &event->as;

    for (const struct membership *at = event->members; at; at = at->next)
        if (!outlasts_main(at->member))
            return false;
    if (event->source == CALLBACK)
        return is_static((const void *)(uintptr_t)as->callback) &&
               (!as->pointer || is_static(as->pointer));
    return event->source != VARIABLE || is_static(as->pointer);
}

/*
 * dladdr waits for the dynamic loader, which may be waiting for a constructor that publishes. So it
 * is asked without the lock, and again if anything was published meanwhile.
 */
static void send_if_it_outlasts_main(struct sde_event *event, int index)
{
    for (bool is_current = false; !is_current;) {
        unsigned changes = registry_changes();
        bool outlasts = outlasts_main(event);
        registry_lock();
        is_current = registry_changes() == changes;
        if (is_current && outlasts)
            send(event, index);
        registry_unlock(SDE_OK);
    }
}

__attribute__((destructor)) static void export_the_rest(void)
{
    int index = 0;

    for (const char *name = request ? after(request) : ""; *name; name = after(name), index++) {
        struct sde_event *event = registry_find(name);
        if (event)
            send_if_it_outlasts_main(event, index);
    }
}

static bool has_callback(const struct sde_event *event)
{
    for (const struct membership *at = event->members; at; at = at->next)
        if (has_callback(at->member))
            return true;
    return event->source == CALLBACK;
}

/* A child reports what it adds from now on. A callback might wait for a thread that is gone. */
static void adopt_counts(void)
{
    for (const char *name = after(request); *name; name = after(name)) {
        struct sde_event *event = registry_find(name);
        if (event && !(event_kind(event) & TALLY_VALUE_IS_GAUGE) && !has_callback(event) &&
            outlasts_main(event) && event_read(event, NULL, &event->exported) == SDE_READ)
            event->publisher = getpid();
    }
}

__attribute__((constructor)) static void take_request(void)
{
    const char *text = secure_getenv(SDE_EXPORT_VARIABLE);

    if (!text || !(request = calloc(1, strlen(text) + 2)))
        return;
    for (size_t i = 0; text[i]; i++)
        request[i] = text[i] == '\n' ? '\0' : text[i];
    sde_clients++;
    pthread_atfork(NULL, NULL, adopt_counts);
}
