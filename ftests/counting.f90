! Event sets, counts and rates, through the module.
program counting
    use checks
    use papi
    implicit none
    integer(long), parameter :: passes = 1000000
    integer(long) :: values(2), count
    integer :: set, status
    real :: real_seconds, cpu_seconds, rate

    call members_come_and_go()
    call faults_are_counted()
    call instructions_are_counted()
    call rates_per_cycle()
    call floating_point_rates()

contains

    subroutine members_come_and_go()
        integer :: codes(2), listed(3), number

        call begin_test('counting.members_come_and_go')
        set = new_set(faults)
        call PAPIF_query_named_event(faults, status)
        call check_ok('query_named_event', status)
        call PAPIF_remove_named_event(set, faults//'  ', status)
        call check_ok('remove_named_event', status)
        call PAPIF_event_name_to_code(faults, codes(1), status)
        call PAPIF_event_name_to_code('perf::TASK-CLOCK', codes(2), status)
        call PAPIF_add_events(set, codes, 2, status)
        call PAPIF_num_events(set, number)
        call check_equal('events after add_events', number, 2)
        call PAPIF_remove_event(set, codes(1), status)
        call PAPIF_add_event(set, codes(1), status)
        number = size(listed)
        call PAPIF_list_events(set, listed, number, status)
        call check('list_events', number == 2 .and. all(listed(2:1:-1) == codes))
        call PAPIF_remove_events(set, codes, 1, status)
        call PAPIF_num_events(set, number)
        call check_equal('events after remove_events', number, 1)
        call PAPIF_cleanup_eventset(set, status)
        call PAPIF_assign_eventset_component(set, 99, status)
        call check_equal('a bad component', status, PAPI_ENOCMP)
        call PAPIF_assign_eventset_component(set, 0, status)
        call check_ok('assign_eventset_component', status)
        call PAPIF_destroy_eventset(set, status)
        call check_equal('the destroyed handle', set, PAPI_NULL)
        call PAPIF_start(set, status)
        call check_equal('starting it', status, PAPI_ENOEVST)
        call end_test()
    end subroutine

    subroutine faults_are_counted()
        integer(long), parameter :: large = 2_long**40
        integer(long) :: before, stamp, after
        integer :: state

        call begin_test('counting.faults_are_counted')
        set = new_set(faults)
        call PAPIF_get_real_cyc(before)
        call PAPIF_start(set, status)
        call PAPIF_state(set, state, status)
        call check_equal('state', state, PAPI_RUNNING)
        call touch_pages(100_long)
        call PAPIF_read(set, values, status)
        call check_faults('read', values(1), 100)
        call PAPIF_accum(set, values, status)
        call check_faults('accum', values(1)/2, 100)
        call touch_pages(300_long)
        call PAPIF_read_ts(set, values, stamp, status)
        call PAPIF_get_real_cyc(after)
        call check_faults('read_ts', values(1), 300)
        call check_range('its stamp', stamp, before, after)
        call PAPIF_reset(set, status)
        call PAPIF_read(set, values, status)
        call check_faults('reset', values(1), 0)
        call PAPIF_write(set, [large], status)
        call touch_pages(400_long)
        call PAPIF_stop(set, values, status)
        call check_ok('stop', status)
        call check_faults('write and stop', values(1) - large, 400)
        call end_test()
    end subroutine

    subroutine instructions_are_counted()
        call begin_test('counting.instructions_are_counted')
        if (uses_pmu()) then
            set = new_set('PAPI_TOT_INS')
            call PAPIF_add_event(set, PAPI_TOT_CYC, status)
            call PAPIF_start(set, status)
            call run_loop(passes)
            call PAPIF_read(set, values, status)
            call run_loop(passes)
            count = values(1)
            call PAPIF_stop(set, values, status)
            call check_loop('read', count, passes)
            call check_loop('stop', values(1), 2*passes)
            call check('cycles are counted', values(2) > passes/2)
        else
            call skip('there are no hardware counters')
        end if
        call end_test()
    end subroutine

    subroutine rates_per_cycle()
        integer(long) :: reference, core

        call begin_test('counting.rates_per_cycle')
        if (uses_pmu()) then
            call PAPIF_ipc(real_seconds, cpu_seconds, count, rate, status)
            call run_loop(passes)
            call PAPIF_ipc(real_seconds, cpu_seconds, count, rate, status)
            call check_loop('ipc', count, passes)
            call check('times and rate', real_seconds > 0 .and. cpu_seconds > 0 .and. rate > 0)
            call PAPIF_epc(PAPI_TOT_INS, real_seconds, cpu_seconds, reference, core, count, rate, &
                           status)
            call run_loop(passes)
            call PAPIF_epc(PAPI_TOT_INS, real_seconds, cpu_seconds, reference, core, count, rate, &
                           status)
            call check_loop('epc', count, passes)
            call check('the rate is count/core', abs(rate*real(core)/real(count) - 1) < 0.001)
            call PAPIF_rate_stop(status)
            call check_ok('rate_stop', status)
        else
            call skip('there are no hardware counters')
        end if
        call end_test()
    end subroutine

    ! Few test machines count floating point, but the cause shows which event arrived.
    subroutine floating_point_rates()
        integer :: has_operations, has_instructions

        call begin_test('counting.floating_point_rates_get_their_event')
        call init_library()
        call PAPIF_query_event(PAPI_FP_OPS, has_operations)
        call PAPIF_query_event(PAPI_FP_INS, has_instructions)
        call PAPIF_flops_rate(PAPI_FP_OPS, real_seconds, cpu_seconds, count, rate, status)
        call check_first_rate('flops_rate', has_operations)
        call PAPIF_flips_rate(PAPI_FP_INS, real_seconds, cpu_seconds, count, rate, status)
        call check_first_rate('flips_rate', has_instructions)
        call PAPIF_flops(real_seconds, cpu_seconds, count, rate, status)
        call check_first_rate('flops', has_operations)
        call PAPIF_flips(real_seconds, cpu_seconds, count, rate, status)
        call check_first_rate('flips', has_instructions)
        call PAPIF_flops_rate(PAPI_TOT_CYC, real_seconds, cpu_seconds, count, rate, status)
        call check_equal('a wrong event', status, PAPI_ENOEVNT)
        call check('its cause', last_error_has('the event must be'))
        call end_test()
    end subroutine

    subroutine check_first_rate(what, expected)
        character(len=*), intent(in) :: what
        integer, intent(in) :: expected

        call check_equal(what, status, expected)
        call check(what//' took the event', .not. last_error_has('the event must be'))
        if (status == PAPI_OK) call check(what//' begins at 0', count == 0)
        call PAPIF_rate_stop(status)
        call check_equal('rate_stop', status, merge(PAPI_OK, PAPI_ENOEVNT, expected == PAPI_OK))
    end subroutine
end program
