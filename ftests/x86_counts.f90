! True counts on each emulated x86 CPU. ctests/x86/programs_counted.c does the same in C.
program x86_counts
    use, intrinsic :: iso_c_binding
    use checks
    use papi
    implicit none
    integer(long), parameter :: passes = 100000, reads = 100
    character(len=40) :: model
    logical :: is_x86_guest, is_hybrid
    integer :: status

    interface
        integer(c_int) function sched_setaffinity(pid, bytes, mask) bind(c)
            import
            integer(c_int), value :: pid
            integer(c_size_t), value :: bytes
            integer(long), intent(in) :: mask
        end function

        integer(c_int) function getppid() bind(c)
            import
        end function

        logical(c_bool) function may_count_kernel() bind(c)
            import
        end function
    end interface

    ! Of the guests, only the x86 one has a PMU for model-specific registers.
    call get_environment_variable('PMU_VM', model)
    inquire (file='/sys/bus/event_source/devices/msr/type', exist=is_x86_guest)
    is_x86_guest = is_x86_guest .and. model /= ''
    is_hybrid = model == 'alderlake'

    if (begins('a_loop_gets_true_counts')) then
        call count_loop(0)
        if (is_hybrid) call count_loop(1)
    end if
    call end_test()

    if (begins('arithmetic_gets_exactly_its_flops')) then
        if (is_hybrid) then
            call skip('small cores count no floating point')
        else
            call count_flops()
        end if
    end if
    call end_test()

    if (begins('reads_take_no_system_call')) then
        if (.not. may_count_kernel()) then
            call skip('it needs permission to count kernel mode')
        else
            call watch_the_kernel()
        end if
    end if
    call end_test()

contains

    logical function begins(name)
        character(len=*), intent(in) :: name

        call begin_test('x86_counts.'//name)
        begins = is_x86_guest
        if (.not. begins) call skip('it needs the emulated x86 PMU')
    end function

    integer function started_set(first_event) result(set)
        character(len=*), intent(in) :: first_event

        set = new_set(first_event)
        call PAPIF_add_event(set, PAPI_BR_TKN, status)
        call check_ok('adding PAPI_BR_TKN', status)
        call PAPIF_start(set, status)
        call check_ok('start', status)
    end function

    subroutine count_loop(cpu)
        integer, intent(in) :: cpu
        integer(long) :: before(2), after(2)
        integer :: set

        call check_equal('moving to a CPU', sched_setaffinity(0, 8_c_size_t, 2_long**cpu), 0)
        set = started_set('PAPI_TOT_INS')
        call PAPIF_read(set, before, status)
        call run_loop(passes)
        call PAPIF_read(set, after, status)
        call check_ok('read', status)
        call check_loop('instructions', after(1) - before(1), passes)
        call check_range('taken branches', after(2) - before(2), passes - 1, passes + 200)
        call PAPIF_stop(set, after, status)
        call check_ok('stop', status)
    end subroutine

    ! Two operations a pass, whether or not the compiler fuses them.
    subroutine count_flops()
        real(c_double), volatile :: x, factor
        integer(long) :: before(1), after(1), pass
        integer :: set

        x = 1
        factor = 0.75
        set = new_set('PAPI_FP_OPS')
        call PAPIF_start(set, status)
        call check_ok('start', status)
        call PAPIF_read(set, before, status)
        do pass = 1, passes
            x = x*factor + 1
        end do
        call PAPIF_read(set, after, status)
        call check_ok('read', status)
        call check_range('operations', after(1) - before(1), 2*passes, 2*passes)
    end subroutine

    ! How many of some pairs of reads have the kernel run between them.
    integer(long) function kernel_entries(set, makes_system_call) result(entries)
        integer, intent(in) :: set
        logical, intent(in) :: makes_system_call
        integer(long) :: before(2), after(2), i
        integer, volatile :: parent

        entries = 0
        do i = 1, reads
            call PAPIF_read(set, before, status)
            if (makes_system_call) parent = getppid()
            call PAPIF_read(set, after, status)
            call check_ok('read', status)
            if (after(1) /= before(1)) entries = entries + 1
        end do
    end function

    ! The reads take less than a tick, but they may meet one, and fault in a page of code.
    subroutine watch_the_kernel()
        integer :: set

        set = started_set('instructions:k')
        call check_range('entries by reads', kernel_entries(set, .false.), 0_long, 3_long)
        call check_range('entries by system calls', kernel_entries(set, .true.), reads, reads)
    end subroutine
end program
