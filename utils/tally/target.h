/* Aiming an event set at something other than the calling thread. Results are PAPI codes. */
#ifndef TALLY_TARGET_H
#define TALLY_TARGET_H

/* A command is one thread that has not run yet. It and a process bring their later children. */
enum target_kind { ON_THREAD, ON_COMMAND, ON_PROCESS, ON_CPU, ON_ALL_CPUS };

/* id is the thread, process or CPU. */
int aim_set(int set, enum target_kind kind, int id);

int choose_domain(int set, int domain);

#endif
