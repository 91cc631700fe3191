/*
 * For how long any thread was inside a region. Totals cannot tell that: when another thread is the
 * slow one in each step, it is far more than the slowest thread's time. The logs of entries can.
 */
#ifndef TALLY_REGIONS_TEAMS_H
#define TALLY_REGIONS_TEAMS_H

/* Fills each path's team, once the recorders are closed. With no memory to spare, it does nothing.
 */
void teams_measure(void);

#endif
