/* Lists and looks up the events of file_events.h. */
#include "file_groups.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* How well an event answers to a name. */
enum match { NO_MATCH, AS_ALIAS, IN_OTHER_CASE, EXACTLY };

struct file_search {
    tally_name_visitor *visit;
    void *context;
    struct tally_native_event *wanted;
    enum match match;
    char name[PAPI_2MAX_STR_LEN]; /* of that match */
    bool has_any, has_device, is_ambiguous, lacks_memory;
};

/*
 * The library looks each name up as it is listed, under its lock. To walk the files again for each
 * would take quadratic time, and a host may have thousands of network interfaces.
 */
static const struct file_event *being_listed;

int folder_visit(const char *folder, folder_visitor *visit, void *context)
{
    char rooted[TALLY_PATH_SIZE];
    struct dirent **entries = NULL;
    int status = PAPI_OK;

    tally_host->system_path(rooted, folder);
    int count = scandir(rooted, &entries, NULL, versionsort);
    if (count < 0 && (errno == ENOMEM || errno == EMFILE || errno == ENFILE))
        return TALLY_FAILF(errno == ENOMEM ? PAPI_ENOMEM : PAPI_ECOUNT, "%s: %s", folder,
                           strerror(errno));
    for (int i = 0; i < count; i++) {
        if (status == PAPI_OK && *entries[i]->d_name != '.')
            status = visit(folder, entries[i]->d_name, context);
        free(entries[i]);
    }
    free(entries);
    return status;
}

int table_visit(const char *path, tally_line_visitor *visit, void *context)
{
    char rooted[TALLY_PATH_SIZE];

    tally_host->system_path(rooted, path);
    int status = tally_host->read_lines(rooted, visit, context);
    return status == TALLY_FILE_ABSENT ? PAPI_OK : status;
}

static struct file_source *source_of(const struct file_event *event)
{
    char rooted[TALLY_PATH_SIZE], label[PAPI_MIN_STR_LEN] = "";

    if (event->label_path) {
        tally_host->system_path(rooted, event->label_path);
        if (tally_host->read_file(rooted, label, sizeof label) != PAPI_OK)
            *label = '\0';
    }
    tally_host->system_path(rooted, event->path);
    const char *path = event->is_of_process ? event->path : rooted;
    struct file_source *source = malloc(sizeof *source + strlen(path) + 1);
    if (!source)
        return NULL;
    source->model = *event;
    source->is_recorded = strcmp(path, event->path) != 0;
    memcpy(source->path, path, strlen(path) + 1);
    snprintf(source->description, sizeof source->description, "%s%s%.*s", event->description,
             *label ? ": " : "", (int)strcspn(label, "\r\n"), label);
    return source;
}

/* The part of a name that follows "COMPONENT:::". */
static const char *own_part(const char *name)
{
    return strstr(name, ":::") + strlen(":::");
}

static bool has_same_device(const char *typed, const char *name)
{
    char device[PAPI_MAX_STR_LEN];

    snprintf(device, sizeof device, "%.*s", (int)strcspn(own_part(name), ":"), own_part(name));
    const char *rest = tally_host->text_after(own_part(typed), device);
    return rest && (!*rest || *rest == ':');
}

/* Two devices may differ in nothing but letter case. Their keys then tell them apart. */
static enum match match_of(const char *typed, const struct file_event *event)
{
    const char *rest = tally_host->text_after(typed, event->name);

    if (!rest || *rest)
        return NO_MATCH;
    return event->is_alias ? AS_ALIAS : strstr(typed, event->key) ? EXACTLY : IN_OTHER_CASE;
}

static void consider(struct file_search *search, const struct file_event *event)
{
    struct tally_native_event *wanted = search->wanted;
    const enum match match = match_of(wanted->name, event);

    search->has_device = search->has_device || has_same_device(wanted->name, event->name);
    if (match == NO_MATCH || match < search->match)
        return;
    search->is_ambiguous = match == search->match && strcmp(search->name, event->name) != 0;
    search->match = match;
    snprintf(search->name, sizeof search->name, "%s", event->name);
    free(wanted->encoding);
    search->lacks_memory |= !(wanted->encoding = source_of(event));
}

void file_offer(struct file_search *search, const struct file_event *event)
{
    search->has_any = true;
    if (search->wanted)
        consider(search, event);
    if (!search->visit || event->is_alias)
        return;
    being_listed = event;
    search->visit(event->name, search->context);
    being_listed = NULL;
}

int file_events_probe(const struct file_component *files)
{
    struct file_search search = {0};
    int status = files->walk(&search);

    return status == PAPI_OK && !search.has_any ? TALLY_FAIL(PAPI_ENOCNTR, files->lack) : status;
}

int file_events_list(const struct file_component *files, const char *parent,
                     tally_name_visitor *visit, void *context)
{
    return parent ? PAPI_OK
                  : files->walk(&(struct file_search){.visit = visit, .context = context});
}

static bool is_being_listed(const struct tally_native_event *event)
{
    return being_listed && strcmp(being_listed->name, event->name) == 0;
}

static int refuse(const struct file_component *files, const struct file_search *search)
{
    const char *name = search->wanted->name, *device = own_part(name);
    const int length = (int)strcspn(device, ":");

    if (files->device && search->is_ambiguous)
        return TALLY_FAILF(PAPI_ENOEVNT, "more than one %s is spelt like \"%.*s\"; mind the case",
                           files->device, length, device);
    if (files->device && !search->has_device)
        return TALLY_FAILF(PAPI_ENOEVNT, "there is no %s \"%.*s\"", files->device, length, device);
    return TALLY_FAILF(PAPI_ENOEVNT, "there is no event \"%s\"; the form is %s", name,
                       files->example);
}

int file_events_resolve(const struct file_component *files, struct tally_native_event *event)
{
    struct file_search search = {.wanted = event};
    int status = PAPI_OK;

    if (is_being_listed(event))
        consider(&search, being_listed);
    else
        status = files->walk(&search);
    if (status != PAPI_OK || search.lacks_memory)
        return status != PAPI_OK ? status : TALLY_FAIL(PAPI_ENOMEM, "out of memory");
    const struct file_source *source = event->encoding;
    if (!source || search.is_ambiguous)
        return refuse(files, &search);
    memcpy(event->name, search.name, strlen(search.name));
    event->description = source->description;
    event->units = source->model.units;
    event->kind = source->model.is_gauge ? TALLY_VALUE_IS_GAUGE : 0;
    event->location = source->model.is_of_process ? TALLY_LOCATION_PROCESS : PAPI_LOCATION_UNCORE;
    return file_events_refresh(event);
}

/* The walk of a table has just seen the line. A process's file is tried when it is opened. */
int file_events_refresh(struct tally_native_event *event)
{
    const struct file_source *source = event->encoding;

    if (source->model.is_of_process || (*source->model.key && is_being_listed(event)))
        return PAPI_OK;
    int status = file_source_check(source);
    return status == PAPI_ESYS ? PAPI_ENOEVNT : status;
}
