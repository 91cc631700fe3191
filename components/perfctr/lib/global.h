/* The counters of each CPU. They belong to the process, and not to a handle. */
#ifndef TALLY_PERFCTR_LIB_GLOBAL_H
#define TALLY_PERFCTR_LIB_GLOBAL_H

/* For the child of a fork: closes its copies, and leaves the parent's counting. */
void pctr_global_forget(void);

#endif
