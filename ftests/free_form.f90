! Strings in both directions, from free form with f90papi.h and no interfaces.
program free_form
    use checks
    implicit none
    include 'f90papi.h'
    character(len=PAPI_MAX_STR_LEN) :: name
    character(len=5000) :: wide
    integer :: status, code, blanks

    call begin_test('free_form.names_lose_their_padding')
    call init_library()
    do blanks = 0, 20
        call PAPIF_event_name_to_code('PAPI_TOT_CYC'//repeat(' ', blanks), code, status)
        call check_ok('status', status)
        call check_equal('code', code, PAPI_TOT_CYC)
    end do
    wide = 'PAPI_TOT_INS'
    call PAPIF_event_name_to_code(wide, code, status)
    call check_equal('code of a wide name', code, PAPI_TOT_INS)
    call end_test()

    call begin_test('free_form.names_end_at_their_length_or_a_nul')
    call init_library()
    name = 'PAPI_TOT_CYCLES'
    call PAPIF_event_name_to_code(name(1:12), code, status)
    call check_equal('code of a substring', code, PAPI_TOT_CYC)
    call PAPIF_event_name_to_code('PAPI_TOT_INS'//char(0)//'rest', code, status)
    call check_equal('code before a NUL', code, PAPI_TOT_INS)
    call end_test()

    call begin_test('free_form.bad_names_are_refused')
    call init_library()
    call PAPIF_event_name_to_code('', code, status)
    call check('an empty name is refused', status < 0)
    call PAPIF_event_name_to_code(repeat('x', len(wide)), code, status)
    call check_equal('an overlong name', status, PAPI_EINVAL)
    call PAPIF_query_named_event('no such event', status)
    call check_equal('an unknown name', status, PAPI_ENOEVNT)
    call end_test()

    call begin_test('free_form.results_are_padded_or_cut')
    call init_library()
    name = repeat('#', len(name))
    call PAPIF_event_code_to_name(PAPI_TOT_CYC, name(2:5), status)
    call check_text('a short result', name(1:7), '#PAPI##')
    call PAPIF_event_code_to_name(PAPI_TOT_CYC, name(2:13), status)
    call check_text('an exact fit', name(1:14), '#PAPI_TOT_CYC#')
    call PAPIF_event_code_to_name(PAPI_L1_DCM, name, status)
    call check_text('a padded result', name, 'PAPI_L1_DCM')
    call PAPIF_event_code_to_name(0, name, status)
    call check('a bad code gives blanks', status < 0 .and. name == '')
    call end_test()
end program
