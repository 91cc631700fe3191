! Clocks, and facts about the machine and the process, through the module.
program machine
    use, intrinsic :: iso_c_binding
    use checks
    use papi
    implicit none
    character(len=PAPI_HUGE_STR_LEN) :: vendor_name, model_name, text
    integer :: status, number, cpus_per_node, nodes, cpus, vendor, model
    real :: revision, mhz

    call clocks_advance()
    call hardware_is_described()
    call devices_are_described()
    call executable_is_described()
    call memory_is_described()

contains

    function read_clocks() result(times)
        integer(long) :: times(5)

        call PAPIF_get_real_usec(times(1))
        call PAPIF_get_real_nsec(times(2))
        call PAPIF_get_virt_usec(times(3))
        call PAPIF_get_real_cyc(times(4))
        call PAPIF_get_virt_cyc(times(5))
    end function

    subroutine clocks_advance()
        integer(long) :: before(5), after(5)

        call begin_test('machine.clocks_advance')
        before = read_clocks()
        call burn_cpu(5000000_long)
        after = read_clocks()
        call check_range('real_nsec', before(2)/1000, before(1), after(1))
        call check('real_usec', after(1) - before(1) >= 4900)
        call check('virt_usec', after(3) - before(3) >= 4900)
        call check('cycles', all(after(4:5) - before(4:5) > 100000))
        call end_test()
    end subroutine

    subroutine describe_hardware()
        call PAPIF_get_hardware_info(cpus_per_node, nodes, cpus, vendor, vendor_name, model, &
                                     model_name, revision, mhz)
    end subroutine

    subroutine hardware_is_described()
        call begin_test('machine.hardware_is_described')
        call describe_hardware()
        call check('nothing is known before init', cpus == 0 .and. vendor_name == '')
        call init_library()
        call describe_hardware()
        call check('the CPUs', nodes >= 1 .and. cpus_per_node >= 1 .and. cpus >= cpus_per_node)
        call check('the names', vendor_name /= '' .and. scan(model_name, char(0)) == 0)
        call PAPIF_get_clockrate(number)
        call check_equal('the clock rate', number, nint(mhz))
        call PAPIF_num_hwctrs(cpus)
        call PAPIF_num_cmp_hwctrs(0, number)
        call check('the counters', number > 0 .and. number == cpus)
        call PAPIF_get_preload(text, status)
        call check_text('the preload variable', text, 'LD_PRELOAD')
        call end_test()
    end subroutine

    subroutine devices_are_described()
        integer :: kind

        call begin_test('machine.devices_are_described')
        call init_library()
        call describe_hardware()
        call PAPIF_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, kind, status)
        call check_ok('enum_dev_type', status)
        call PAPIF_get_dev_type_attr(kind, PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID, number, text, status)
        call check_equal('the vendor', number, vendor)
        call PAPIF_get_dev_type_attr(kind, PAPI_DEV_TYPE_ATTR__CHAR_NAME, number, text, status)
        call check_text('its name', text, vendor_name)
        call PAPIF_get_dev_attr(kind, 0, PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT, number, text, status)
        call check_equal('the threads', number, cpus)
        call PAPIF_get_dev_attr(kind, 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, number, text, status)
        call check_text('the model', text, model_name)
        call PAPIF_get_dev_attr(99, 0, PAPI_DEV_ATTR__CPU_CHAR_NAME, number, text, status)
        call check_equal('a bad class', status, PAPI_EINVAL)
        do number = 1, 10
            call PAPIF_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, kind, status)
            if (status /= PAPI_OK) exit
        end do
        call check_equal('the classes', number, PAPI_DEV_TYPE_ID__MAX_NUM)
        call end_test()
    end subroutine

    subroutine executable_is_described()
        character(len=PAPI_HUGE_STR_LEN) :: path
        integer(long) :: bounds(6)
        integer, target, save :: in_data = 1, in_bss

        call begin_test('machine.executable_is_described')
        call init_library()
        call PAPIF_get_exe_info(path, text, bounds(1), bounds(2), bounds(3), bounds(4), bounds(5), &
                                bounds(6), status)
        call check_text('the name', text, 'fortran_machine')
        call check_text('the path', path(max(1, index(path, '/', back=.true.)):), '/'//text)
        call check_range('code', transfer(c_funloc(run_loop), 0_long), bounds(1), bounds(2))
        call check_range('data', transfer(c_loc(in_data), 0_long), bounds(3), bounds(4))
        call check_range('bss', transfer(c_loc(in_bss), 0_long), bounds(5), bounds(6))
        call end_test()
    end subroutine

    subroutine memory_is_described()
        integer(long) :: before(PAPIF_DMEM_MAXVAL), after(PAPIF_DMEM_MAXVAL)
        character(len=1024), allocatable, volatile :: kibibytes(:)

        call begin_test('machine.memory_is_described')
        call init_library()
        call PAPIF_get_dmem_info(before, status)
        allocate (kibibytes(8192))
        kibibytes = 'x'
        call PAPIF_get_dmem_info(after, status)
        call check_ok('get_dmem_info', status)
        after = after - before
        call check_range('the growth in size', after(PAPIF_DMEM_VMSIZE), 8192_long, 12000_long)
        call check_range('the resident growth', after(PAPIF_DMEM_RESIDENT), 7000_long, 12000_long)
        call check_range('the page size', before(PAPIF_DMEM_PAGESIZE), 4096_long, 65536_long)
        call end_test()
    end subroutine
end program
