/* tally run: becomes the command, with the library of utils/run preloaded. */
#include "utils/common/heap.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/launch.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/ranks.h"
#include "utils/tally/subcommands.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <tally.h>
#include <time.h>
#include <unistd.h>

/* Takes over the value. */
static void set_variable(const char *name, char *value)
{
    if (setenv(name, value, 1) != 0)
        out_of_memory();
    free(value);
}

/* A misspelt metric must not cost a whole job. What cannot be counted here is only left out. */
static void choose_events(const char *events, const char *metrics)
{
    struct tally_resolve_options options = {sizeof options, .metrics = metrics};
    struct tally_selection *selection;

    if (metrics) {
        start_library();
        if (tally_resolve(NULL, &options, &selection) != PAPI_OK)
            usage_error("%s", printable(tally_last_error()));
        tally_selection_free(selection);
        PAPI_shutdown();
    }
    if (events || metrics)
        set_variable("PAPI_EVENTS",
                     formatted("%s\n%s", events ? events : "", metrics ? metrics : ""));
}

/* The command and its children may change their working folder. */
static void choose_folder(const char *named)
{
    const char *folder = named ? named : getenv("PAPI_OUTPUT_DIRECTORY");
    char *here = folder && *folder == '/' ? NULL : getcwd(NULL, 0);

    if (here || folder)
        set_variable(
            "PAPI_OUTPUT_DIRECTORY",
            formatted("%s%s%s", here ? here : "", here && folder ? "/" : "", folder ? folder : ""));
    free(here);
}

/* As execvp would find it, or -1. */
static int open_program(const char *name)
{
    char *folders = formatted("%s", getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin"),
         *rest = folders;
    int fd = strchr(name, '/') ? open(name, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

    while (fd < 0 && rest && !strchr(name, '/')) {
        const char *folder = strsep(&rest, ":");
        char *path = formatted("%s/%s", *folder ? folder : ".", name);
        fd = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
        free(path);
    }
    free(folders);
    return fd;
}

/* Such a program names no loader, so nothing can be preloaded. */
static bool is_static(const char *name)
{
    int fd = open_program(name);
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    bool lacks_loader = fd >= 0 && read(fd, &header, sizeof header) == sizeof header &&
                        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;

    /* One of another word size cannot load our library either. */
    for (size_t i = 0; lacks_loader && header.e_phentsize == sizeof segment && i < header.e_phnum;
         i++)
        lacks_loader = pread(fd, &segment, sizeof segment,
                             (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
                       segment.p_type != PT_INTERP;
    if (fd >= 0)
        close(fd);
    return lacks_loader;
}

/* Tally itself holds the one region, whose counters its child inherits. */
static _Noreturn void run_from_outside(char **command)
{
    const char *scope = getenv("TALLY_REGION_SCOPE");
    char *users_scope = scope ? formatted("%s", scope) : NULL;
    struct launch launch;

    if (launched_as().rank <= 0)
        warnx(
            "%s is linked statically, so its MPI calls and parallel regions cannot be seen; it is "
            "measured as a whole",
            printable(command[0]));
    set_variable("TALLY_REGION_SCOPE", formatted("children"));
    tally_region_begin(basename(command[0]), TALLY_REGION_PROCESS);
    if (users_scope)
        set_variable("TALLY_REGION_SCOPE", users_scope);
    else
        unsetenv("TALLY_REGION_SCOPE");
    launch_prepare(&launch, command);
    int error = launch_release(&launch);
    if (error)
        launch_exit_unstarted(command[0], error);
    int status = launch_wait(&launch, NULL);
    tally_regions_finish();
    launch_exit_like(status);
}

int run_command(int argc, char **argv)
{
    char *events = NULL, *metrics = NULL;
    const char *folder = NULL;
    const struct utility_option options[] = {
        {'e', "event", "count these events, separated by commas", .argument = "LIST",
         .list = &events},
        {'m', "metrics", "count these metrics, such as ipc or flops", .argument = "LIST",
         .list = &metrics},
        {'o', "output", "make papi_hl_output in DIR", .argument = "DIR", .text = &folder},
        {0}};
    const struct utility utility = {
        "Runs a command with a region round the whole process, each parallel region of OpenMP and\n"
        "each call of MPI. Put it after the launcher, as in mpirun -n 4 tally run ./solver.\n"
        "tally report then shows the result.",
        "[--] COMMAND [ARGUMENT...]", .options = options, .stops_at_operand = true};
    char **command = argv + parse_options(&utility, argc, argv);

    if (!*command)
        usage_error("name a command to run");
    choose_events(events, metrics);
    free(events);
    free(metrics);
    choose_folder(folder);
    /* A script may start a launcher, whose ranks then belong to this run. */
    if (launched_as().rank < 0 && !getenv("TALLY_JOB"))
        set_variable("TALLY_JOB", formatted("run-%lld-%d", (long long)time(NULL), (int)getpid()));
    if (is_static(command[0]))
        run_from_outside(command);
    /* libpapi too, or the regions would go to another PAPI that the program loads. */
    launch_preload("libpapi.so.7.2");
    launch_preload("libtally_run.so");
    execvp(command[0], command);
    launch_exit_unstarted(command[0], errno);
}
