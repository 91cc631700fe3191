! Regions, through the module. programs.sh checks the report and stderr.
program regions
    use checks
    use papi
    implicit none
    character(len=80) :: padded = 'two words'
    integer :: status, length

    call begin_test('regions.names_match_however_they_are_padded')
    call PAPIF_hl_region_begin(padded, status)
    call check_ok('begin', status)
    call touch_pages(1000_long)
    call PAPIF_hl_read(padded, status)
    call check_ok('read', status)
    call PAPIF_hl_region_end('two words', status)
    call check_ok('end', status)
    call PAPIF_hl_region_begin('ends early'//char(0)//'rest', status)
    call PAPIF_hl_region_end('ends early  ', status)
    call check_ok('the end of a name with a NUL', status)
    do length = 250, 260
        call PAPIF_hl_region_begin(repeat('n', length)//'  ', status)
        call PAPIF_hl_region_end(repeat('n', length), status)
        call check_ok('the end of a long name', status)
    end do
    call PAPIF_hl_region_begin(repeat('w', 5000)//'a', status)
    call PAPIF_hl_region_end(repeat('w', 5000)//'b', status)
    call check_equal('a name that differs only at its end', status, PAPI_EINVAL)
    call PAPIF_hl_region_end(repeat('w', 5000)//'a', status)
    call PAPIF_hl_stop(status)
    call check_ok('stop', status)
    call PAPIF_hl_stop(status)
    call check_equal('a second stop', status, PAPI_ENOEVNT)
    call PAPIF_perror('second stop   ')
    call end_test()
end program
