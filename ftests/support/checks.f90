! Checks for the Fortran tests, and the workloads of ctests/harness/support, whose counts are known.
! A test lies between begin_test and end_test, which prints its line and shuts the library down.
module checks
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: output_unit
    use papi, only: PAPI_NULL, PAPI_OK, PAPI_VER_CURRENT
    implicit none
    private
    public :: begin_test, end_test, skip, check, check_equal, check_ok, check_text, check_range
    public :: check_faults, check_loop, init_library, new_set, last_error_has
    public :: touch_pages, run_loop, burn_cpu, uses_pmu, uses_perf_event

    integer, parameter, public :: long = c_long_long
    character(len=*), parameter, public :: faults = 'perf::PAGE-FAULTS'

    character(len=300) :: test_name, reason
    character(len=4) :: verdict

    interface
        subroutine touch_pages(count) bind(c)
            import
            integer(long), value :: count
        end subroutine

        subroutine run_loop(passes) bind(c)
            import
            integer(long), value :: passes
        end subroutine

        subroutine burn_cpu(nanoseconds) bind(c)
            import
            integer(long), value :: nanoseconds
        end subroutine

        logical(c_bool) function uses_pmu() bind(c)
            import
        end function

        logical(c_bool) function uses_perf_event() bind(c)
            import
        end function

        type(c_ptr) function tally_last_error() bind(c)
            import
        end function

        type(c_ptr) function strstr(text, part) bind(c)
            import
            type(c_ptr), value :: text
            character(kind=c_char), intent(in) :: part(*)
        end function
    end interface

contains

    subroutine begin_test(name)
        character(len=*), intent(in) :: name

        test_name = name
        verdict = ''
        reason = ': it asserted nothing of its own'
    end subroutine

    subroutine end_test()
        if (verdict == '') verdict = 'FAIL'
        print '(4a)', verdict, ' ftests/', trim(test_name), trim(reason)
        flush (output_unit)
        call PAPIF_shutdown()
    end subroutine

    subroutine skip(why)
        character(len=*), intent(in) :: why

        if (verdict == 'FAIL') return
        verdict = 'SKIP'
        reason = ': '//why
    end subroutine

    ! The first failure stands.
    subroutine check(what, holds)
        character(len=*), intent(in) :: what
        logical, intent(in) :: holds

        if (verdict == 'FAIL') return
        verdict = merge('PASS', 'FAIL', holds)
        reason = ''
        if (.not. holds) reason = ': '//what
    end subroutine

    subroutine check_range(what, actual, low, high)
        character(len=*), intent(in) :: what
        integer(long), intent(in) :: actual, low, high
        character(len=100) :: finding

        finding = ''
        ! Formatting is costly, and checks may run while counting.
        if (actual < low .or. actual > high) &
            write (finding, '(3(a, i0))') ' is ', actual, ', not ', low, ' to ', high
        call check(what//finding, finding == '')
    end subroutine

    subroutine check_equal(what, actual, expected)
        character(len=*), intent(in) :: what
        integer, intent(in) :: actual, expected

        call check_range(what, int(actual, long), int(expected, long), int(expected, long))
    end subroutine

    subroutine check_ok(what, status)
        character(len=*), intent(in) :: what
        integer, intent(in) :: status

        call check_equal(what, status, PAPI_OK)
    end subroutine

    ! Fortran's comparison ignores trailing blanks and nothing else, so it tests the padding too.
    subroutine check_text(what, text, expected)
        character(len=*), intent(in) :: what, text, expected

        call check(what//' is "'//trim(text)//'"', text == expected)
    end subroutine

    ! The program's own pages may fault too, when they are first used.
    subroutine check_faults(what, actual, pages)
        character(len=*), intent(in) :: what
        integer(long), intent(in) :: actual
        integer, intent(in) :: pages

        call check_range(what, actual, int(pages, long), pages + 30_long)
    end subroutine

    ! The calls around the loop add a little.
    subroutine check_loop(what, instructions, passes)
        character(len=*), intent(in) :: what
        integer(long), intent(in) :: instructions, passes

        call check_range(what, instructions, 2*passes, 2*passes + 5000)
    end subroutine

    logical function last_error_has(part)
        character(len=*), intent(in) :: part

        last_error_has = c_associated(strstr(tally_last_error(), part//c_null_char))
    end function

    subroutine init_library()
        integer :: version

        version = PAPI_VER_CURRENT
        call PAPIF_library_init(version)
        if (version /= PAPI_VER_CURRENT) call check_equal('library_init', version, PAPI_VER_CURRENT)
    end subroutine

    integer function new_set(event) result(set)
        character(len=*), intent(in) :: event
        integer :: status

        call init_library()
        set = PAPI_NULL
        call PAPIF_create_eventset(set, status)
        if (status == PAPI_OK) call PAPIF_add_named_event(set, event, status)
        if (status /= PAPI_OK) call check_ok('adding '//event, status)
    end function
end module
