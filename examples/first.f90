program first
    use papi
    implicit none
    integer :: set = PAPI_NULL, status = PAPI_VER_CURRENT
    integer(8) :: values(2)
    character, volatile, save :: pages(4096, 1000)

    call PAPIF_library_init(status)
    if (status == PAPI_VER_CURRENT) call PAPIF_create_eventset(set, status)
    if (status == PAPI_OK) call PAPIF_add_named_event(set, 'PAPI_TOT_CYC', status)
    if (status == PAPI_OK) call PAPIF_add_named_event(set, 'perf::PAGE-FAULTS', status)
    if (status == PAPI_OK) call PAPIF_start(set, status)
    if (status /= PAPI_OK) then
        call PAPIF_perror('first')
        stop 1
    end if
    pages(4096, :) = 'x'
    call PAPIF_stop(set, values, status)
    print '(a, i0)', 'PAPI_TOT_CYC ', values(1), 'perf::PAGE-FAULTS ', values(2)
end program
