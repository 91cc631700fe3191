#include "report_json.h"

#include "../common/heap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define ENTRIES_START "\n  \"threads\": {"
#define TOTALS_START "\n  \"tally\": {"
enum { MAX_FILE_GIB = 1 };

/* The single entries are nearly all of a report and add nothing to its totals. No JSON string holds
 * a line break, so the library's layout shows where they lie. NULL for any other layout. */
static json_t *parse_without_entries(const char *text, size_t size)
{
    const char *end = text + size;
    const char *entries = memmem(text, size, ENTRIES_START, strlen(ENTRIES_START));
    const char *totals =
        entries ? memmem(entries, (size_t)(end - entries), TOTALS_START, strlen(TOTALS_START))
                : NULL;

    if (!totals)
        return NULL;
    size_t head_size = (size_t)(entries - text), tail_size = (size_t)(end - totals);
    char *joined = must_have(malloc(head_size + tail_size));
    memcpy(mempcpy(joined, text, head_size), totals, tail_size);
    json_t *document = json_loadb(joined, head_size + tail_size, 0, NULL);
    free(joined);
    if (json_object_get(document, "event_definitions") && json_object_get(document, "tally"))
        return document;
    json_decref(document);
    return NULL;
}

static json_t *parse(const char *text, size_t size, char **why)
{
    size_t mark_size = strlen(BYTE_ORDER_MARK);
    json_error_t error;

    if (size >= mark_size && memcmp(text, BYTE_ORDER_MARK, mark_size) == 0) {
        text += mark_size;
        size -= mark_size;
    }
    json_t *document = parse_without_entries(text, size);
    if (document || (document = json_loadb(text, size, 0, &error)))
        return document;
    if (json_error_code(&error) == json_error_premature_end_of_input)
        *why = formatted("it is cut short at line %d", error.line);
    else if (json_error_code(&error) == json_error_out_of_memory)
        *why = formatted("it does not fit in memory");
    else
        *why = formatted("it is not JSON: line %d: %s", error.line, error.text);
    return NULL;
}

static json_t *load_open_file(int file, char **why)
{
    struct stat status;

    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        *why = formatted("it is not a regular file");
        return NULL;
    }
    if (status.st_size == 0 || status.st_size > (off_t)MAX_FILE_GIB << 30) {
        *why = status.st_size ? formatted("it is larger than %d GiB", MAX_FILE_GIB)
                              : formatted("it is empty");
        return NULL;
    }
    size_t size = (size_t)status.st_size;
    char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (text == MAP_FAILED) {
        *why = formatted("%s", strerror(errno));
        return NULL;
    }
    json_t *document = parse(text, size, why);
    munmap(text, size);
    return document;
}

json_t *load_report_json(const char *path, char **why)
{
    int file = open(path, O_RDONLY | O_NONBLOCK); /* a named pipe must not hang the run */

    if (file < 0) {
        *why = formatted("%s", strerror(errno));
        return NULL;
    }
    json_t *document = load_open_file(file, why);
    close(file);
    return document;
}
