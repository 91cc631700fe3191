! The life cycle, options, threads and enumeration, through the module.
program settings
    use checks
    use papi
    implicit none
    integer, parameter :: version_7_0 = 7*2**24, old_enum_avail = 2, old_enum_branches = 6
    integer :: set, status, number

    call life_cycle()
    call domains()
    call granularities()
    call multiplexing()
    call children_inherit()
    call threads()
    call events_are_described()
    call old_programs_keep_their_numbers()

contains

    subroutine life_cycle()
        call begin_test('settings.life_cycle')
        number = 5*2**24
        call PAPIF_library_init(number)
        call check_equal('a wrong version', number, PAPI_EINVAL)
        call init_library()
        call PAPIF_is_initialized(number)
        call check_equal('the level', number, PAPI_LOW_LEVEL_INITED)
        call PAPIF_set_debug(PAPI_QUIET, status)
        call check_ok('set_debug', status)
        call PAPIF_set_debug(99, status)
        call check_equal('a bad debug level', status, PAPI_EINVAL)
        call PAPIF_shutdown()
        call PAPIF_is_initialized(number)
        call check_equal('the level after shutdown', number, PAPI_NOT_INITED)
        call end_test()
    end subroutine

    subroutine domains()
        call begin_test('settings.domains')
        set = new_set(faults)
        call PAPIF_set_domain(PAPI_DOM_ALL, status)
        call check_ok('set_domain', status)
        call PAPIF_set_cmp_domain(PAPI_DOM_USER, 0, status)
        call PAPIF_get_domain(PAPI_NULL, number, PAPI_DEFDOM, status)
        call check_ok('get_domain', status)
        call check_equal('the default', number, PAPI_DOM_USER)
        call PAPIF_set_cmp_domain(PAPI_DOM_USER, 99, status)
        call check_equal('a bad component', status, PAPI_ENOCMP)
        call PAPIF_set_event_domain(set, PAPI_DOM_USER, status)
        call check_ok('set_event_domain', status)
        number = 0
        call PAPIF_get_domain(set, number, PAPI_DOMAIN, status)
        call check_equal('the domain of the set', number, PAPI_DOM_USER)
        call PAPIF_get_domain(set + 1, number, PAPI_DOMAIN, status)
        call check_equal('a bad set', status, PAPI_ENOEVST)
        call PAPIF_get_domain(set, number, PAPI_GRANUL, status)
        call check_equal('a bad mode', status, PAPI_EINVAL)
        call end_test()
    end subroutine

    subroutine granularities()
        call begin_test('settings.granularities')
        set = new_set(faults)
        call PAPIF_get_granularity(set, number, PAPI_GRANUL, status)
        call check_equal('the granularity of the set', number, PAPI_GRN_THR)
        call PAPIF_set_granularity(PAPI_GRN_PROC, status)
        call PAPIF_get_granularity(set, number, PAPI_DEFGRN, status)
        if (uses_perf_event()) call check_equal('the new default', number, PAPI_GRN_PROC)
        call PAPIF_set_cmp_granularity(PAPI_GRN_THR, 0, status)
        call PAPIF_get_granularity(set, number, PAPI_DEFGRN, status)
        call check_equal('the restored default', number, PAPI_GRN_THR)
        call PAPIF_get_granularity(set, number, PAPI_DOMAIN, status)
        call check_equal('a bad mode', status, PAPI_EINVAL)
        call end_test()
    end subroutine

    subroutine multiplexing()
        call begin_test('settings.multiplexing')
        set = new_set(faults)
        call PAPIF_multiplex_init(status)
        call check_ok('multiplex_init', status)
        call PAPIF_get_multiplex(set, number)
        call check_equal('before', number, 0)
        call PAPIF_set_multiplex(set, status)
        call PAPIF_get_multiplex(set, number)
        call check_equal('after', number, 1)
        call end_test()
    end subroutine

    subroutine children_inherit()
        use, intrinsic :: iso_c_binding, only: c_int
        interface
            integer(c_int) function fork() bind(c)
                import
            end function

            integer(c_int) function wait_for_child(status) bind(c, name='wait')
                import
                integer(c_int), intent(out) :: status
            end function

            subroutine exit_at_once(status) bind(c, name='_exit')
                import
                integer(c_int), value :: status
            end subroutine
        end interface
        integer(long) :: values(1)

        call begin_test('settings.children_inherit_the_newest_set')
        if (uses_perf_event()) then
            set = new_set('perf::TASK-CLOCK')
            set = new_set(faults)
            call PAPIF_set_inherit(PAPI_INHERIT_ALL, status)
            call PAPIF_start(set, status)
            if (fork() == 0) then
                call touch_pages(2000_long)
                call exit_at_once(0)
            end if
            call check('the child ends', wait_for_child(status) > 0)
            call PAPIF_stop(set, values, status)
            call check_range('faults', values(1), 2000_long, 2500_long)
            call PAPIF_cleanup_eventset(set, status)
            call PAPIF_destroy_eventset(set, status)
            call PAPIF_set_inherit(PAPI_INHERIT_ALL, status)
            call check_equal('once the set is gone', status, PAPI_ENOEVST)
        else
            call skip('it needs perf_event')
        end if
        call end_test()
    end subroutine

    subroutine threads()
        integer, external :: answer
        integer(long) :: id

        call begin_test('settings.threads')
        call init_library()
        call PAPIF_thread_init(answer, status)
        call PAPIF_thread_id(id)
        call check_range('the id', id, 42_long, 42_long)
        call PAPIF_unregister_thread(status)
        call check_ok('unregister_thread', status)
        call PAPIF_unregster_thread(status)
        call check_equal('a second time', status, PAPI_EMISC)
        call PAPIF_register_thread(status)
        call PAPIF_unregster_thread(status)
        call check_ok('after register_thread', status)
        do number = 1, 2
            call PAPIF_lock(PAPI_USR2_LOCK, status)
            call check_ok('lock', status)
            call PAPIF_unlock(PAPI_USR2_LOCK, status)
            call check_ok('unlock', status)
        end do
        call PAPIF_lock(PAPI_NUM_LOCK, status)
        call check_equal('a bad lock', status, PAPI_EINVAL)
        call end_test()
    end subroutine

    subroutine events_are_described()
        character(len=PAPI_HUGE_STR_LEN) :: symbol, long_text, short_text, note
        integer :: flags

        call begin_test('settings.events_are_described')
        call init_library()
        call PAPIF_get_event_info(PAPI_BR_MSP, symbol, long_text, short_text, number, note, flags, &
                                  status)
        call check_text('the symbol', symbol, 'PAPI_BR_MSP')
        call check('the descriptions', short_text /= '' .and. index(long_text, 'ranch') > 0)
        call check('no NUL is copied', scan(long_text//short_text//note, char(0)) == 0)
        call check('the flags', iand(flags, PAPI_PRESET_BIT_BR) /= 0)
        call PAPIF_query_event(PAPI_BR_MSP, status)
        if (status == PAPI_OK) call check('it has terms', number > 0)
        if (status /= PAPI_OK) call check('the note says why it is missing', note /= '')
        call check_equal('presets', presets_listed(PAPI_ENUM_EVENTS), PAPI_END - PAPI_L1_ICM)
        call end_test()
    end subroutine

    subroutine old_programs_keep_their_numbers()
        character :: symbol, long_text, short_text, note
        integer :: available, branches, flags

        call begin_test('settings.old_programs_keep_their_numbers')
        call init_library()
        available = presets_listed(PAPI_PRESET_ENUM_AVAIL)
        branches = presets_listed(PAPI_PRESET_ENUM_BR)
        call check_equal('the end of the list', status, PAPI_EINVAL)
        number = version_7_0
        call PAPIF_library_init(number)
        call check_equal('the version', number, version_7_0)
        call check_equal('available presets', presets_listed(old_enum_avail), available)
        call check_equal('branch presets', presets_listed(old_enum_branches), branches)
        call check_equal('the old end of the list', status, PAPI_ENOEVNT)
        call PAPIF_get_event_info(PAPI_BR_INS, symbol, long_text, short_text, number, note, flags, &
                                  status)
        call check('the old flags', btest(flags, old_enum_branches))
        call end_test()
    end subroutine

    ! Counts those after the first preset.
    integer function presets_listed(modifier) result(listed)
        integer, intent(in) :: modifier
        integer :: code

        code = PAPI_PRESET_MASK
        do listed = 0, PAPI_MAX_PRESET_EVENTS
            call PAPIF_enum_event(code, modifier, status)
            if (status /= PAPI_OK) exit
        end do
    end function
end program

integer function answer()
    answer = 42
end function
