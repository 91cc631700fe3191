#include "support/trees.h"

#include "support/test.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int remove_file(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

/* A test ends by _exit, so another process waits for that and clears up. */
static void remove_at_end(const char *root)
{
    int ends[2];
    char byte;

    CHECK_OK(pipe2(ends, O_CLOEXEC));
    if (fork() == 0) {
        setsid();
        close(ends[1]);
        _exit(read(ends[0], &byte, 1) != 0 || nftw(root, remove_file, 8, FTW_DEPTH | FTW_PHYS));
    }
    close(ends[0]);
}

void change_tree(const char *format, ...)
{
    const char *root = getenv("TALLY_FS_ROOT");
    char path[512], draft[512], *text;
    va_list arguments;

    va_start(arguments, format);
    CHECK(root && vasprintf(&text, format, arguments) > 0);
    va_end(arguments);
    int length = strcspn(text, "=");
    snprintf(path, sizeof path, "%s%s%.*s", root,
             *text == '/' ? "" : "/sys/bus/event_source/devices/", length, text);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0755);
    }
    snprintf(draft, sizeof draft, "%s/draft", root);
    if (text[length]) {
        FILE *file = fopen(draft, "w");
        CHECK(file && fprintf(file, "%s\n", text + length + 1) > 0 && fclose(file) == 0);
    }
    CHECK_OK(text[length] ? rename(draft, path) : unlink(path));
    free(text);
}

void use_tree(const char *const files[])
{
    char root[] = "/tmp/tally-tree-XXXXXX";

    CHECK(mkdtemp(root));
    remove_at_end(root);
    setenv("TALLY_FS_ROOT", root, 1);
    for (; *files; files++)
        change_tree("%s", *files);
}
