/* Parses a line of /proc/PID/maps. It avoids sscanf, to be safe in signal handlers. */
#ifndef TALLY_PRELOAD_MAPS_LINE_H
#define TALLY_PRELOAD_MAPS_LINE_H

#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <tally.h>

/* Moves past the number and the separator after it. */
static inline unsigned long long maps_number(const char **text, unsigned base)
{
    static const char digits[] = "0123456789abcdef";
    unsigned long long value = 0;

    for (const char *digit; (digit = memchr(digits, **text, base)); ++*text)
        value = value * base + (unsigned)(digit - digits);
    *text += **text != '\0';
    return value;
}

/* False unless the mapping is executable. The line has no newline, and the path points into it. */
static inline bool parse_code_mapping(const char *line, struct tally_record *record)
{
    enum { PERMISSIONS_WIDTH = 5 };

    record->kind = TALLY_RECORD_MAPPING;
    record->as.mapping.start = maps_number(&line, 16);
    record->as.mapping.length = maps_number(&line, 16) - record->as.mapping.start;
    if (strlen(line) < PERMISSIONS_WIDTH || line[2] != 'x')
        return false;
    record->as.mapping.protection =
        PROT_EXEC | (line[0] == 'r' ? PROT_READ : 0U) | (line[1] == 'w' ? PROT_WRITE : 0U);
    record->as.mapping.flags = line[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
    line += PERMISSIONS_WIDTH;
    record->as.mapping.offset = maps_number(&line, 16);
    record->as.mapping.device_major = (unsigned)maps_number(&line, 16);
    record->as.mapping.device_minor = (unsigned)maps_number(&line, 16);
    record->as.mapping.inode = maps_number(&line, 10);
    line += strspn(line, " ");
    record->as.mapping.path = *line ? line : "//anon";
    return true;
}

#endif
