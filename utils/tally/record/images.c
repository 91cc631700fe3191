/* The files that the sampled processes map: their build ids, and copies of those out of reach. */
#include "record.h"

#include "platform/clock.h"
#include "utils/common/heap.h"
#include "utils/tally/profile/symbols.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* A program that is built anew often gets its old inode again. */
struct mapped_file {
    struct file_key {
        uint64_t device, inode;
        int64_t changed_ns;
    } key;
    struct build_id id;
    bool is_known;
};

static struct hash_table texts, files, images;

/* In a container, the path means another file. One that was deleted is still among map_files. */
static char *find_file(const struct tally_record *record, struct stat *status, bool *is_elsewhere)
{
    const char *path = record->as.mapping.path;

    for (int way = 0; way < 3; way++) {
        char *tried = way == 0   ? formatted("%s", path)
                      : way == 1 ? formatted("/proc/%d/root%s", record->pid, path)
                                 : formatted("/proc/%d/map_files/%llx-%llx", record->pid,
                                             record->as.mapping.start,
                                             record->as.mapping.start + record->as.mapping.length);
        *is_elsewhere = way > 0;
        if (stat(tried, status) == 0 && S_ISREG(status->st_mode) &&
            status->st_ino == record->as.mapping.inode)
            return tried;
        free(tried);
    }
    return NULL;
}

static struct build_id id_of_file(const char *path, const struct stat *status)
{
    const struct file_key key = {status->st_dev, status->st_ino, timespec_ns(status->st_mtim)};
    struct mapped_file *file = hash_get(&files, &key, sizeof key, sizeof *file);

    if (!file->is_known)
        file->id = build_id_of(path);
    file->is_known = true;
    return file->id;
}

struct image *image_of_mapping(const struct tally_record *record)
{
    const char *path = record->as.mapping.path;
    struct stat status = {0};
    bool is_elsewhere = false;
    char *found = *path == '/' ? find_file(record, &status, &is_elsewhere) : NULL;
    struct image_key key = {hash_text(&texts, path), {{0}, 0}};

    /* A 32-bit program has another vDSO than ours. */
    if (found || (strcmp(path, VDSO_IMAGE) == 0 &&
                  (record->as.mapping.start > UINT32_MAX) == (UINTPTR_MAX > UINT32_MAX)))
        key.build_id = id_of_file(found ? found : path, &status);
    else if (record->pid < 0)
        key.build_id = running_kernel_id();
    struct image *image = hash_get(&images, &key, sizeof key, sizeof *image);
    /* The process may end at any time, so the file is held open. */
    int fd = found && is_elsewhere && key.build_id.size && !image->other_path
                 ? open(found, O_RDONLY | O_CLOEXEC)
                 : -1;
    if (fd >= 0)
        image->other_path = formatted("/proc/self/fd/%d", fd);
    free(found);
    return image;
}

static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Many ranks may do this at once. If it fails, the report will say what it lacks. */
static void save_copy(const char *from, char *path)
{
    char *draft = formatted("%s.XXXXXX", path);
    int source = open(from, O_RDONLY | O_CLOEXEC);
    ssize_t length = -1;

    make_folders_above(path);
    int copy = source < 0 ? -1 : mkostemp(draft, O_CLOEXEC);
    while (copy >= 0 && (length = sendfile(copy, source, NULL, INT32_MAX / 2)) > 0)
        continue;
    if (copy >= 0 && (close(copy) != 0 || length != 0 || rename(draft, path) != 0))
        unlink(draft);
    if (source >= 0)
        close(source);
    free(draft);
}

void close_images(bool saves)
{
    for (size_t i = 0; i < images.count; i++) {
        struct image *image = images.items[i];
        char *path = saves && image->other_path ? saved_image_path(&image->key.build_id) : NULL;
        if (path && access(path, F_OK) != 0)
            save_copy(image->other_path, path);
        free(path);
        unload_symbols(image);
        free(image->other_path);
    }
    hash_free(&images);
    hash_free(&files);
    hash_free(&texts);
}
