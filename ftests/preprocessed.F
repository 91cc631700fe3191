C     The calls of PAPI 5, from preprocessed fixed form with fpapi.h.
#include "fpapi.h"
      PROGRAM OLD
      USE CHECKS
      INTEGER STATUS, CODES(1), NUMBER, EXPECTED
      INTEGER*8 VALUES(1)

      CALL BEGIN_TEST('preprocessed/old_counters_count_faults')
      CALL PAPIF_num_counters(NUMBER)
      CALL PAPIF_num_hwctrs(EXPECTED)
      CALL CHECK('there are counters', NUMBER .GT. 0)
      CALL CHECK_EQUAL('num_counters', NUMBER, EXPECTED)
      CALL PAPIF_event_name_to_code(FAULTS, CODES(1), STATUS)
      CALL PAPIF_start_counters(CODES, 1, STATUS)
      CALL TOUCH_PAGES(100_LONG)
      CALL PAPIF_read_counters(VALUES, 1, STATUS)
      CALL CHECK_FAULTS('read_counters', VALUES(1), 100)
      CALL TOUCH_PAGES(200_LONG)
      CALL PAPIF_accum_counters(VALUES, 1, STATUS)
      CALL CHECK_FAULTS('accum_counters', VALUES(1), 300)
      CALL TOUCH_PAGES(400_LONG)
      CALL PAPIF_stop_counters(VALUES, 1, STATUS)
      CALL CHECK_FAULTS('stop_counters', VALUES(1), 400)
      CALL PAPIF_stop_counters(VALUES, 1, STATUS)
      CALL CHECK_EQUAL('second stop', STATUS, PAPI_ENOTRUN)
      CALL END_TEST

      CALL BEGIN_TEST('preprocessed/has_the_least_integer')
      CALL INIT_LIBRARY
      CALL PAPIF_event_name_to_code('PAPI_L1_DCM', NUMBER, STATUS)
      CALL CHECK_EQUAL('code', NUMBER, PAPI_L1_DCM)
      CALL END_TEST
      END
