/* tally roofline: this machine's peak arithmetic and bandwidths. */
#include "roofline.h"
#include "utils/common/heap.h"
#include "utils/common/layout.h"
#include "utils/common/options.h"
#include "utils/common/program.h"
#include "utils/tally/output/printable.h"
#include "utils/tally/output/table.h"
#include "utils/tally/roofs.h"
#include "utils/tally/subcommands.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ONE_CORE, ALL_CORES, USUAL_MS = 200, LEAST_MEMORY = 64 << 20 };

struct roof {
    char name[16];
    const char *unit;
    kernel *work, *other_work; /* the faster counts; the second may be NULL */
    size_t sizes[2];           /* each thread's; 0 where no buffer stays in just this cache */
    double rates[2];
};

struct survey {
    struct kernels kernels;
    struct id_list cores;
    const char *cpu_model;
    char host[256];
    struct roof roofs[MAX_CACHE_LEVELS + 3];
    int count;
};

static size_t in_blocks(size_t size)
{
    return size / KERNEL_BLOCK * KERNEL_BLOCK;
}

/* Well within the thread's share of the cache, and well beyond that of the one before. */
static size_t size_for_cache(size_t share, size_t inner)
{
    size_t size = inner && 4 * inner < share / 2 ? 4 * inner : share / 2;

    return size >= inner + inner / 2 ? in_blocks(size) : 0;
}

static void plan_roofs(struct survey *survey)
{
    const struct kernels *kernels = &survey->kernels;
    const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) / 4 * (size_t)sysconf(_SC_PAGESIZE);
    struct cache caches[MAX_CACHE_LEVELS];
    int cache_count = find_caches(&survey->cores, caches);
    size_t inner[2] = {0, 0};

    survey->roofs[survey->count++] =
        (struct roof){"DP", FLOPS_UNIT, kernels->doubles, .sizes = {KERNEL_BLOCK, KERNEL_BLOCK}};
    survey->roofs[survey->count++] =
        (struct roof){"SP", FLOPS_UNIT, kernels->singles, .sizes = {KERNEL_BLOCK, KERNEL_BLOCK}};
    for (const struct cache *cache = caches; cache < caches + cache_count; cache++) {
        struct roof *roof = &survey->roofs[survey->count++];
        *roof = (struct roof){.unit = BYTES_UNIT, kernels->read};
        snprintf(roof->name, sizeof roof->name, "L%d", cache->level);
        for (int use = ONE_CORE; use <= ALL_CORES; use++) {
            size_t share = use == ONE_CORE ? cache->size : cache->size / cache->sharers;
            roof->sizes[use] = size_for_cache(share, inner[use]);
            inner[use] = share > inner[use] ? share : inner[use];
        }
    }
    struct roof *roof = &survey->roofs[survey->count++];
    *roof = (struct roof){"memory", BYTES_UNIT, kernels->read, .other_work = kernels->update};
    for (int use = ONE_CORE; use <= ALL_CORES; use++) {
        size_t threads = use == ONE_CORE ? 1 : survey->cores.count;
        size_t least = (cache_count ? 1 : 8) * (size_t)LEAST_MEMORY / threads;
        size_t size = 4 * inner[use] > least ? 4 * inner[use] : least;
        roof->sizes[use] = in_blocks(size < memory / threads ? size : memory / threads);
    }
}

static void measure_roofs(struct survey *survey, int milliseconds)
{
    bool is_terminal = isatty(STDERR_FILENO);

    for (int i = 0; i < survey->count; i++) {
        struct roof *roof = &survey->roofs[i];
        fprintf(stderr, "%sMeasuring %s (%d of %d)%s", is_terminal ? "\r\033[K" : "", roof->name,
                i + 1, survey->count, is_terminal ? "" : "\n");
        for (int use = ONE_CORE; use <= ALL_CORES; use++) {
            size_t threads = use == ONE_CORE ? 1 : survey->cores.count;
            kernel *const works[] = {roof->work, roof->other_work};
            roof->rates[use] = use == ALL_CORES && threads == 1 ? roof->rates[ONE_CORE] : NAN;
            for (int k = 0;
                 k < 2 && works[k] && roof->sizes[use] && (use == ONE_CORE || threads > 1); k++)
                roof->rates[use] =
                    fmax(roof->rates[use], measure_rate(works[k], roof->sizes[use],
                                                        survey->cores.each, threads, milliseconds));
        }
    }
    if (is_terminal)
        fputs("\r\033[K", stderr);
}

static void yield_roofs(struct writer *writer, const void *source)
{
    const struct survey *survey = source;

    for (const struct roof *roof = survey->roofs; roof < survey->roofs + survey->count; roof++) {
        const struct cell row[] = {WORD("name", roof->name), WORD("unit", roof->unit),
                                   AMOUNT("one_core", roof->rates[ONE_CORE], .digits = 1),
                                   AMOUNT("all_cores", roof->rates[ALL_CORES], .digits = 1)};
        PUT_ROW(writer, row);
    }
}

static void write_survey(FILE *stream, const struct survey *survey)
{
    const struct cell document[] = {WHOLE("format_version", ROOFS_FORMAT_VERSION),
                                    TEXT("cpu", survey->cpu_model),
                                    TEXT("host", survey->host),
                                    WHOLE("cores", (long long)survey->cores.count),
                                    WORD("vectors", survey->kernels.vectors),
                                    TABLE("roofs", yield_roofs, .source = survey)};

    write_json(stream, document, LENGTH_OF(document), false);
}

static void print_survey(const struct survey *survey)
{
    const struct column columns[] = {{"name", "Roof", .is_left = true},
                                     {"one_core", "One core", .gap = 2},
                                     {"all_cores", "All cores", .gap = 2},
                                     {"unit", "", .gap = 2, .is_left = true}};

    print_printable(stdout, survey->cpu_model);
    printf("%s%zu core%s, %s vectors\n\n", *survey->cpu_model ? ", " : "", survey->cores.count,
           PLURAL(survey->cores.count), survey->kernels.vectors);
    write_text(stdout, &(struct table){yield_roofs, .source = survey}, columns, LENGTH_OF(columns),
               false);
}

/* Under another name first, since many nodes may measure at once. */
static bool save_in_cache(char *path, const struct survey *survey)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    char *draft = formatted("%s.%s.%d", path, survey->host, (int)getpid());
    FILE *file = fopen(draft, "we");
    if (file)
        write_survey(file, survey);
    bool is_saved = file && fclose(file) == 0 && rename(draft, path) == 0;
    if (!is_saved)
        warn("cannot write %s; use -o", path);
    unlink(draft);
    free(draft);
    return is_saved;
}

/* A job with a few cores must not replace what was measured on the whole node. */
static bool has_more_cores(const char *path, const struct survey *survey)
{
    json_t *saved = json_load_file(path, 0, NULL);
    bool has_more =
        json_number_value(json_object_get(saved, "cores")) > (double)survey->cores.count;

    json_decref(saved);
    return has_more;
}

int roofline_command(int argc, char **argv)
{
    const char *output = NULL, *length = NULL;
    bool as_json = false;
    const struct utility_option options[] = {{'o', "output", "save there, for tally report --roofs",
                                              .argument = "FILE", .text = &output},
                                             {'t', "time",
                                              "measure each roof for MS milliseconds; default 200",
                                              .argument = "MS", .text = &length},
                                             JSON_OPTION(&as_json),
                                             {0}};
    const struct utility utility = {
        "Measures this machine's peak FLOP/s, and the bandwidth of each cache and of memory.\n"
        "tally report then puts regions that counted the metric ROOFLINE under these roofs.",
        .options = options};
    struct survey survey = {.kernels = widest_kernels()};

    parse_options(&utility, argc, argv);
    int milliseconds = number_argument("-t", length, 1, 60000, USUAL_MS);
    FILE *file = !output ? NULL : strcmp(output, "-") == 0 ? stdout : fopen(output, "we");
    if (output && !file)
        err(EXIT_FAILURE, "cannot write %s", output);
    start_library();
    survey.cpu_model = require_hardware()->model_string;
    survey.cores = allowed_cores();
    gethostname(survey.host, sizeof survey.host - 1);
    plan_roofs(&survey);
    measure_roofs(&survey, milliseconds);
    if (as_json || file == stdout)
        write_survey(stdout, &survey);
    else
        print_survey(&survey);
    if (file && file != stdout) {
        write_survey(file, &survey);
        if (fclose(file) != 0)
            err(EXIT_FAILURE, "cannot write %s", output);
    }
    char *path = output ? NULL : roofs_path(survey.cpu_model);
    bool is_kept = path && has_more_cores(path, &survey);
    bool is_saved = output || is_kept || (path && save_in_cache(path, &survey));
    if (!output && !path)
        warnx("the roofs are not saved, since HOME is not set; use -o");
    else if (is_kept)
        warnx("%s stays, since it was measured on more cores; remove it to replace it", path);
    else if (path && is_saved && !as_json)
        printf("\nSaved in %s, where tally report finds it.\n", path);
    free(path);
    free(survey.cores.each);
    return finish_program() == EXIT_SUCCESS && is_saved ? EXIT_SUCCESS : EXIT_FAILURE;
}
