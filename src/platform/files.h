/* What /proc and /sys say about the machine. TALLY_FS_ROOT moves both, for recorded machines. */
#ifndef TALLY_PLATFORM_FILES_H
#define TALLY_PLATFORM_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Writes the path under the replaceable root. */
void system_path(char rooted[PATH_MAX], const char *path);

/* Opens a file or folder under that root for reading. Returns a descriptor, or -errno. */
int system_open(const char *path);

/* Reads the beginning of a file as a string; false if that fails. Safe in signal handlers. */
bool file_read(const char *path, char *buffer, size_t size);

/* The same under the replaceable root. */
bool system_file_read(const char *path, char *buffer, size_t size);

long system_file_number(const char *path, long fallback);

/* The value in a line of the form "key: value", or NULL. Safe in signal handlers. */
const char *file_field(const char *text, const char *key);

/* That value as a decimal or hexadecimal number, or 0. */
int file_field_number(const char *text, const char *key);

#endif
