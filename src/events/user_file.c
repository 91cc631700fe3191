#include "events/user_file.h"

#include "base/compiler.h"
#include "base/error.h"
#include "base/text.h"
#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum { MAX_FILE_SIZE = MAX_USER_FILE_MIB << 20 };

static int refuse_file(int error)
{
    int status = file_failure(error);

    return status < 0 ? status : FAILF(PAPI_ESYS, "%s", strerror(error));
}

/* The size is not asked for, since the file may be a pipe. Pages left untouched cost nothing. */
int user_file_read(const char *path, char **text)
{
    FILE *stream = fopen(path, "re");

    *text = NULL;
    if (!stream)
        return refuse_file(errno);
    *text = malloc(MAX_FILE_SIZE + 1);
    size_t size = *text ? fread(*text, 1, MAX_FILE_SIZE + 1, stream) : 0;
    int error = ferror(stream) ? errno : 0;
    fclose(stream);
    if (!*text || error)
        return refuse_file(*text ? error : ENOMEM);
    if (size > MAX_FILE_SIZE)
        return FAILF(PAPI_EINVAL, "it is larger than %d MiB", MAX_USER_FILE_MIB);
    if (memchr(*text, '\0', size))
        return FAIL(PAPI_EINVAL, "it is binary or UTF-16; save it as UTF-8 text");
    (*text)[size] = '\0';
    char *shrunk = realloc(*text, size + 1);
    if (!shrunk)
        return refuse_file(ENOMEM);
    *text = shrunk;
    return PAPI_OK;
}

char *user_file_next_line(char **text)
{
    char *line = *text, *end = line + strcspn(line, "\r\n");

    if (!*line)
        return NULL;
    *text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    /* Files that were joined have a mark each. */
    return text_after(line, BYTE_ORDER_MARK) ? line + strlen(BYTE_ORDER_MARK) : line;
}

char *user_file_tidy_line(char *line)
{
    char *to = line;

    for (const char *from = line; *from; from++) {
        bool is_wide = text_after(from, NO_BREAK_SPACE);
        from += is_wide;
        if (!is_wide && (unsigned char)*from > ' ')
            *to++ = *from;
        else if (to > line && to[-1] != ' ')
            *to++ = ' ';
    }
    *(to > line && *line == '#' ? line : to) = '\0';
    return text_trim(line);
}

char *user_file_cut_comment(char *line)
{
    *strchrnul(line, '#') = '\0';
    return text_trim(line);
}

bool user_file_has_keyword(const char *text, const char *keyword)
{
    for (; *text; text += strcspn(text, "\r\n")) {
        text += strspn(text, BLANKS BYTE_ORDER_MARK);
        const char *rest = text_after(text, keyword);
        if (rest && (*rest == ' ' || *rest == '\t'))
            return true;
    }
    return false;
}

static int is_text_file(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');

    return *entry->d_name != '.' && suffix && text_equal(suffix, ".txt") && entry->d_type != DT_DIR;
}

/* alphasort would follow the program's locale. */
static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

static int visit_folder(const char *folder, bool is_loose, data_path_visitor *visit, void *context)
{
    char path[PATH_MAX + NAME_MAX + 2];
    struct dirent **entries;
    int count = scandir(folder, &entries, is_text_file, by_name), status = PAPI_OK;

    if (count < 0)
        return file_failure(errno) < 0 ? file_failure(errno) : PAPI_OK;
    for (int i = 0; i < count; i++) {
        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        if (status == PAPI_OK)
            status = visit(path, is_loose, context);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static NOINLINE int visit_folders(const char *folders, const char *kind, data_path_visitor *visit,
                                  void *context)
{
    char folder[PATH_MAX];
    int status = PAPI_OK;

    for (; *folders && status == PAPI_OK; folders += *folders == ':') {
        size_t length = strcspn(folders, ":");
        text_copy(folder, length < sizeof folder ? length + 1 : sizeof folder, folders);
        folders += length;
        char *start = text_trim(folder), *end = strchr(start, '\0');
        size_t room = sizeof folder - (size_t)(start - folder);
        if (!*start || !text_append(start, room, "/") || !text_append(start, room, kind))
            continue;
        status = visit_folder(start, false, visit, context);
        *end = '\0';
        if (status == PAPI_OK)
            status = visit_folder(start, true, visit, context);
    }
    return status;
}

/* A privileged program must not quote its caller's choice of file in messages. */
int data_path_visit(const char *kind, data_path_visitor *visit, void *context)
{
    const char *folders = secure_getenv("TALLY_DATA_PATH");

    return folders ? visit_folders(folders, kind, visit, context) : PAPI_OK;
}
