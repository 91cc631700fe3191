/* The parts of tally report for regions, which command.c puts together. */
#ifndef TALLY_REPORT_REPORT_H
#define TALLY_REPORT_REPORT_H

#include "call_tree.h"
#include "utils/tally/output/destination.h"

/* inputs.c */
#define REPORT_FOLDER "papi_hl_output"

struct input {
    char *path;
    const char *host; /* once it has been merged */
    long rank;
    bool is_skipped;
};

struct inputs {
    struct input *files;
    size_t count, rank_count;
    struct hash_table identities; /* of the files: device, inode and rank */
    struct hash_table families, family_names;
    struct selection_cache cache;
};

/* Adds a file, or the files of a folder. Returns NULL, or why a folder gave none. */
const char *inputs_add(struct inputs *inputs, const char *path);

/* Sorts by rank, so that one rank is held at a time, and numbers the files that have none. */
void inputs_arrange(struct inputs *inputs);

void inputs_free(struct inputs *inputs);

/* merge.c. Views that need more than the tree read the files again, a rank at a time. */

/* Adds the files that a path names, or says why there are none. */
void add_operand(const struct call_tree *tree, struct inputs *inputs, const char *path);

/* Says so on stderr, and in the report. */
void skip_input(const struct call_tree *tree, const char *path, const char *cause);

/* Reads the files of the rank whose first input is *next, and moves that past them. */
struct rank rank_read(const struct call_tree *tree, struct inputs *inputs, size_t *next,
                      bool wants_entries);
void rank_free(struct rank *rank);

void merge_inputs(struct call_tree *tree, struct inputs *inputs);

/* run.c */

/* The ranks that a note is about. */
struct rank_list {
    long count, first;
};

/* What calls for a note. It begins as zeros. */
struct run_checks {
    struct rank_list repeated, mixed, missing, partial;
    long next_launched_rank, launched_ranks;
    double cpu_ns, unseen_cpu_ns, stray_cpu_ns, dropped_entries, dropped_reads;
};

/* Sets the rank's running time. */
void run_add_rank(struct call_tree *tree, struct run_checks *checks, struct rank *rank);
void run_add_notes(struct call_tree *tree, struct run_checks *checks);

/* efficiency.c */

/* Fractions. The parallel efficiency is the product of the other two. */
struct efficiencies {
    double mpi_share, parallel, load_balance, communication;
};

/* Of a rank's processes, such as a script's, the longest parallel one, or else the first. */
struct report_file *main_process_of(const struct rank *rank);

void efficiency_add_rank(struct efficiency *sums, const struct rank *rank);

/* False unless tally run saw MPI or OpenMP. */
bool efficiencies_of(const struct efficiency *sums, struct efficiencies *result);

/* Adds them to the findings. */
void report_efficiency(const struct call_tree *tree);

/* findings.c */
void find_what_matters(struct call_tree *tree, struct inputs *inputs);

/* roofline.c */
#define INTENSITY_FIGURE "Arithmetic intensity"

/* The rates are those of one host. */
struct roofline_point {
    double cores, gflops, intensity, attainable;
    const char *roof;
    bool is_compute_bound;
    enum quality quality;
};

/* Only if regions counted ROOFLINE. With no path, those that were saved for the reports' CPU. */
void roofs_load(struct call_tree *tree, const char *named_path);

/* False if there are no roofs, or the region did no arithmetic. */
bool place_under_roofs(const struct call_tree *tree, const struct region *region,
                       struct roofline_point *point);

/* The views print on stdout. */
enum unit { EACH_THREAD, EACH_RANK, EACH_HOST, UNIT_COUNT };
extern const char *const unit_names[UNIT_COUNT];

struct request {
    const struct call_tree *tree;
    struct inputs *inputs;
    enum report_format format;
    enum unit unit; /* UNIT_COUNT for the whole run */
    int top;        /* how many regions the text shows */
    bool shows_all; /* and then every metric across the ranks too */
};

void print_tree_as_text(const struct request *request);
void print_tree_as_csv(const struct request *request);
void print_tree_as_json(const struct request *request);
void print_tree_as_html(const struct request *request);
void print_units(const struct request *request);
void print_trace(const struct request *request);

/* text.c has these for units.c too. */
struct cell value_cell(const char *key, const struct metric *metric, amount value,
                       enum quality quality);
char *region_label(const struct region *region);
const char *metric_heading(const struct call_tree *tree, size_t metric);
void print_heading(const struct call_tree *tree);
void print_legend(const struct request *request, const bool *is_shown);

/* time_axis.c: for the page, when the longest regions' calls were made. */
void yield_time_axis(struct writer *writer, const void *source);

#endif
