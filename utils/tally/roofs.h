/* Where tally roofline leaves a CPU's roofs for tally report. docs/roofline.md has the format. */
#ifndef TALLY_ROOFS_H
#define TALLY_ROOFS_H

#define FLOPS_UNIT "GFLOP/s"
#define BYTES_UNIT "GB/s"

enum { ROOFS_FORMAT_VERSION = 1 };

/* A new string, or NULL if the user has no home. A login node finds those of a compute node there.
 */
char *roofs_path(const char *cpu_model);

#endif
