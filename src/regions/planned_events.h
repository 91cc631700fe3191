/* Fills the plan with the events and metrics that PAPI_EVENTS names, or with the default ones. */
#ifndef TALLY_REGIONS_PLANNED_EVENTS_H
#define TALLY_REGIONS_PLANNED_EVENTS_H

/* Tries them in that empty set. Even after an error the plan can be followed. */
int plan_choose_events(int set);

#endif
