#include "regions/folder.h"

#include "base/report_format.h"
#include "base/text.h"
#include "platform/clock.h"
#include "platform/own_reads.h"
#include "regions/job.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* The ranks of a run with no id begin within this time of each other. */
static const int64_t launch_ns = 60LL * NS_PER_SECOND;

/* opendir would allocate, and read a thousand names where one is wanted. */
struct listing {
    int fd;
    long size, at;
    _Alignas(struct dirent64) char buffer[1024];
};

static struct listing list_folder(int fd)
{
    lseek(fd, 0, SEEK_SET);
    return (struct listing){.fd = fd};
}

static const char *next_name(struct listing *listing, const char *prefix)
{
    for (;;) {
        if (listing->at >= listing->size) {
            listing->size =
                syscall(SYS_getdents64, listing->fd, listing->buffer, sizeof listing->buffer);
            listing->at = 0;
        }
        if (listing->size <= 0)
            return NULL;
        const struct dirent64 *entry = (void *)(listing->buffer + listing->at);
        listing->at += entry->d_reclen;
        if (text_after(entry->d_name, prefix))
            return entry->d_name;
    }
}

static int open_folder(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool has_inode(int folder, const char *name, ino_t inode)
{
    struct stat file;

    return fstatat(folder, name, &file, 0) == 0 && file.st_ino == inode;
}

static bool is_older(int folder, const char *name, int64_t time_ns)
{
    struct stat file;

    return fstatat(folder, name, &file, 0) == 0 && timespec_ns(file.st_mtim) < time_ns;
}

/* STEM, STEM-2, STEM-3 and so on. */
static void number_name(char *name, size_t size, const char *stem, long number, const char *suffix)
{
    if (number > 1)
        snprintf(name, size, "%.200s-%ld%s", stem, number, suffix);
    else
        snprintf(name, size, "%.200s%s", stem, suffix);
}

/* Stores the first of those that is free. They are taken in order, so doubling and halving find it.
 */
static long find_free_name(int folder, char *name, size_t size, const char *stem,
                           const char *suffix)
{
    long taken = 0, untaken = 0;

    while (!untaken || untaken > taken + 1) {
        long tried = untaken ? (taken + untaken) / 2 : taken ? 2 * taken : 1;
        number_name(name, size, stem, tried, suffix);
        *(faccessat(folder, name, F_OK, 0) == 0 && tried < LONG_MAX / 4 ? &taken : &untaken) =
            tried;
    }
    number_name(name, size, stem, untaken, suffix);
    return untaken;
}

/* The run whose reports a folder holds. The texts are empty for PAPI's, and for format 1. */
struct tenant {
    enum { NOBODY, THIS_RUN, ANOTHER_RUN } who;
    char key[JOB_NAME_SIZE], tree[JOB_NAME_SIZE];
};

static bool read_head(int folder, const char *name, struct tenant *tenant)
{
    char head[sizeof REPORT_START + sizeof tenant->key + sizeof tenant->tree] = "";
    int fd = openat(folder, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0)
        return errno != ENOENT;
    own_read(fd, head, sizeof head - 1);
    close(fd);
    char *rest = (char *)text_after(head, REPORT_START);
    rest = rest ? strsep(&rest, "\"/") : NULL;
    if (rest && strchr(rest, ' ')) {
        TEXT_COPY(tenant->key, strsep(&rest, " "));
        TEXT_COPY(tenant->tree, rest);
    }
    return true;
}

/* Ids are used again, and some runs have none, so the time of a report counts too. */
static struct tenant find_tenant(int folder)
{
    struct tenant tenant = {NOBODY, "", ""};
    struct listing listing = list_folder(folder);
    char own[REPORT_NAME_SIZE];

    snprintf(own, sizeof own, "rank_%06ld.json", job.rank);
    bool has_own_rank = job.rank >= 0 && read_head(folder, own, &tenant);
    for (const char *name = ""; !has_own_rank && (!*name || !read_head(folder, name, &tenant));)
        if (!(name = next_name(&listing, "rank_")))
            return tenant;
    bool is_earlier =
        has_own_rank
            ? is_older(folder, own, job.start_ns)
            : !job.is_named && is_older(folder, ".", job.start_ns - (job.rank >= 0) * launch_ns);
    tenant.who =
        strcmp(tenant.key, job.key) == 0 && (!is_earlier || strcmp(tenant.tree, job.tree) == 0)
            ? THIS_RUN
            : ANOTHER_RUN;
    return tenant;
}

/* Every process of a run can work out where its folder went. */
static void name_moved_folder(char stem[NAME_MAX + 1], const char *key, const char *tree)
{
    snprintf(stem, NAME_MAX + 1, OUTPUT_FOLDER "-%s",
             !*key                             ? job.date
             : text_after(key, UNNAMED_PREFIX) ? tree
                                               : key);
}

static int open_moved_folder(int parent, struct report_place *place)
{
    char stem[NAME_MAX + 1];

    name_moved_folder(stem, job.key, job.tree);
    long untaken = find_free_name(parent, place->folder, sizeof place->folder, stem, "");
    number_name(place->folder, sizeof place->folder, stem, untaken - 1, "");
    int folder = untaken > 1 ? open_folder(parent, place->folder) : -1;
    if (folder < 0 || find_tenant(folder).who == THIS_RUN)
        return folder;
    close(folder);
    return -1;
}

/* A rank that the earlier run lacked had no sign of that run, and has joined it. */
static void fetch_back_newer(int parent, int moved)
{
    struct listing listing = list_folder(moved);

    mkdirat(parent, OUTPUT_FOLDER, 0777);
    int folder = open_folder(parent, OUTPUT_FOLDER);
    for (const char *name; folder >= 0 && (name = next_name(&listing, "rank_"));)
        if (!is_older(moved, name, job.start_ns) && faccessat(folder, name, F_OK, 0) != 0)
            renameat(moved, name, folder, name);
    if (folder >= 0)
        close(folder);
}

/* A user's link to another file system stays, and so does a folder that cannot be renamed. */
static bool move_away(int parent, int folder, const struct tenant *tenant)
{
    char stem[NAME_MAX + 1], name[NAME_MAX + 1];
    struct stat held, named;

    name_moved_folder(stem, tenant->key, tenant->tree);
    find_free_name(parent, name, sizeof name, stem, "");
    if (fstat(folder, &held) != 0 ||
        fstatat(parent, OUTPUT_FOLDER, &named, AT_SYMLINK_NOFOLLOW) != 0)
        return true;
    if (held.st_ino != named.st_ino)
        return !S_ISLNK(named.st_mode);
    if (renameat(parent, OUTPUT_FOLDER, parent, name) != 0)
        return errno == ENOENT || errno == ENOTEMPTY || errno == EEXIST;
    if (job.rank >= 0 && strcmp(tenant->key, job.key) == 0)
        fetch_back_newer(parent, folder);
    return true;
}

/* Returns whether the folder is the one to write in. Otherwise, look again. */
static bool claim(int parent, int folder, bool is_impatient)
{
    struct stat held;

    /* So thousands of ranks need no lock. */
    if (job.is_named && find_tenant(folder).who == THIS_RUN)
        return true;
    /* Some file systems have no locks. */
    if (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && !is_impatient) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(1000000 + folder_random_number() % 4000000)},
                  NULL);
        return false;
    }
    int moved = open_moved_folder(parent, &(struct report_place){0});
    if (moved >= 0)
        close(moved);
    if (moved >= 0 || fstat(folder, &held) != 0 || !has_inode(parent, OUTPUT_FOLDER, held.st_ino))
        return false;
    struct tenant tenant = find_tenant(folder);
    return tenant.who != ANOTHER_RUN || !move_away(parent, folder, &tenant);
}

static int join_run(int parent, struct report_place *place)
{
    enum { PATIENT_ATTEMPTS = 2000, LAST_ATTEMPT = PATIENT_ATTEMPTS + 100 };

    for (int attempt = 0;; attempt++) {
        int folder = open_moved_folder(parent, place);
        if (folder >= 0)
            return folder;
        TEXT_COPY(place->folder, OUTPUT_FOLDER);
        if ((folder = open_folder(parent, OUTPUT_FOLDER)) < 0) {
            if (errno != ENOENT || attempt == LAST_ATTEMPT ||
                (mkdirat(parent, OUTPUT_FOLDER, 0777) != 0 && errno != EEXIST))
                return -errno;
        } else if (attempt == LAST_ATTEMPT || claim(parent, folder, attempt >= PATIENT_ATTEMPTS)) {
            return folder;
        } else {
            close(folder);
        }
    }
}

/* Another run may have moved the folder since the last time. */
static int find_own_report(int parent, struct report_place *place)
{
    struct listing listing = list_folder(parent);

    for (const char *name = place->folder; name; name = next_name(&listing, OUTPUT_FOLDER)) {
        int folder = open_folder(parent, name);
        if (folder >= 0 && has_inode(folder, place->name, place->inode)) {
            TEXT_COPY(place->folder, name);
            return folder;
        }
        if (folder >= 0)
            close(folder);
    }
    place->inode = 0;
    return -1;
}

static int make_and_open(const char *folder)
{
    char path[PATH_MAX + 1];
    int fd = open_folder(AT_FDCWD, folder), first_error = 0;

    if (fd >= 0 || errno != ENOENT)
        return fd >= 0 ? fd : -errno;
    snprintf(path, sizeof path, "%s/", folder);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, 0777) != 0 && errno != EEXIST && !first_error)
            first_error = errno;
        *slash = '/';
    }
    fd = open_folder(AT_FDCWD, folder);
    return fd >= 0 ? fd : first_error ? -first_error : -errno;
}

int folder_open(const char *parent, struct report_place *place)
{
    int fd = make_and_open(parent);

    if (fd < 0)
        return fd;
    int folder = place->inode ? find_own_report(fd, place) : -1;
    if (folder < 0)
        folder = join_run(fd, place);
    close(fd);
    return folder;
}

unsigned folder_random_number(void)
{
    unsigned number;

    return getrandom(&number, sizeof number, GRND_NONBLOCK) < 0 ? (unsigned)clock_ns(CLOCK_REALTIME)
                                                                : number;
}

/* Never replaces a file. NFS and Lustre lack RENAME_NOREPLACE, so there is a fallback. */
static bool rename_unless_taken(int folder, const char *from, const char *to)
{
    if (renameat2(folder, from, folder, to, RENAME_NOREPLACE) == 0)
        return true;
    if (errno == EEXIST || linkat(folder, from, folder, to, 0) != 0)
        return false;
    unlinkat(folder, from, 0);
    return true;
}

/* Another process of the same rank, such as a forked child, gets a suffix. */
static bool take_new_name(int folder, const char *draft, char name[REPORT_NAME_SIZE])
{
    enum { MAX_ATTEMPTS = 1000, ATTEMPTS_IN_RANGE = 20 };
    char stem[32];

    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        unsigned range = attempt < ATTEMPTS_IN_RANGE ? FIRST_UNRANKED : INT_MAX - FIRST_UNRANKED;
        snprintf(stem, sizeof stem, "rank_%06ld",
                 job.rank >= 0 ? job.rank
                               : FIRST_UNRANKED + (long)(folder_random_number() % range));
        if (job.rank >= 0)
            find_free_name(folder, name, REPORT_NAME_SIZE, stem, ".json");
        else
            number_name(name, REPORT_NAME_SIZE, stem, 1, ".json");
        if (rename_unless_taken(folder, draft, name))
            return true;
        if (errno != EEXIST)
            break;
    }
    return false;
}

int folder_publish(int folder, const char *draft, struct report_place *place)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    struct stat file;

    /* The next run compares these times with its own start. The file system's own are too coarse
     * for that, and may be a server's. */
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(folder, draft, times, 0);
    if (fstatat(folder, draft, &file, 0) != 0 ||
        !(place->inode ? renameat(folder, draft, folder, place->name) == 0
                       : take_new_name(folder, draft, place->name)))
        return errno;
    place->inode = file.st_ino;
    if (!job.is_named)
        futimens(folder, times);
    return 0;
}
