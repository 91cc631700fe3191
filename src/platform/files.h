/* What /proc and /sys say about the machine. TALLY_FS_ROOT moves both, for recorded machines. */
#ifndef TALLY_PLATFORM_FILES_H
#define TALLY_PLATFORM_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <tally_component.h>

/* Whether the root is replaced, so that the files may describe another machine. */
bool system_is_recorded(void);

/* Writes the path under the replaceable root. */
void system_path(char rooted[PATH_MAX], const char *path);

enum { FILE_ABSENT = 1 };

/*
 * A lack of descriptors or memory may pass, so it must not be taken for a file's absence. This
 * gives an error with its cause for such an errno value, and FILE_ABSENT for any other. The
 * functions below that return an int give the same, or PAPI_OK.
 */
int file_failure(int error);

static inline bool is_shortage(int status)
{
    return status == PAPI_ECOUNT || status == PAPI_ENOMEM;
}

/* Opens a file or folder under that root for reading. */
int system_open(const char *path, int *fd);

/* Reads the beginning of a file as a string. Safe in signal handlers. */
int file_load(const char *path, char *buffer, size_t size);

/* The same under the replaceable root. */
int system_file_load(const char *path, char *buffer, size_t size);

/* Visits each whole line, up to one of 2,048 bytes. Safe in signal handlers. */
int file_visit_lines(const char *path, tally_line_visitor *visit, void *context);

/* These three are for those who remember nothing of a failure. */
bool file_read(const char *path, char *buffer, size_t size);
bool system_file_read(const char *path, char *buffer, size_t size);
long system_file_number(const char *path, long fallback);

/* The value in a line of the form "key: value", or NULL. Safe in signal handlers. */
const char *file_field(const char *text, const char *key);

/* That value as a decimal or hexadecimal number, or 0. */
int file_field_number(const char *text, const char *key);

#endif
