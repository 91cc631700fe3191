! Heat spreads over a plate that is cut into strips, one for each MPI rank. On purpose the last
! rank's strip is three times as wide, so it is slow in "sweep" and the others wait in "exchange".
!
!   mpif90 -O2 -fopenmp -I PREFIX/include stencil.f90 -L PREFIX/lib -lpapi -o stencil
!   OMP_NUM_THREADS=2 mpirun -n 4 ./stencil
!   tally report papi_hl_output
program stencil
    use, intrinsic :: iso_fortran_env, only: real64
    use mpi_f08
    use papi
    implicit none
    integer, parameter :: rows = 1024, fair_columns = 256, steps = 50
    real(real64), allocatable :: plate(:, :), next(:, :), spare(:, :)
    integer :: rank, ranks, columns, left, right, step, thread_support, status

    call MPI_Init_thread(MPI_THREAD_FUNNELED, thread_support)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    left = merge(MPI_PROC_NULL, rank - 1, rank == 0)
    right = merge(MPI_PROC_NULL, rank + 1, rank == ranks - 1)
    columns = merge(3*fair_columns, fair_columns, rank == ranks - 1)
    allocate (plate(rows, 0:columns + 1), next(rows, 0:columns + 1))

    ! A region belongs to its thread, so each thread makes the calls, with a status of its own.
    !$omp parallel private(status)
    call PAPIF_hl_region_begin('initialize', status)
    call initialize()
    call PAPIF_hl_region_end('initialize', status)
    !$omp end parallel

    do step = 1, steps
        call PAPIF_hl_region_begin('exchange', status)
        call exchange_edges()
        call PAPIF_hl_region_end('exchange', status)

        !$omp parallel private(status)
        call PAPIF_hl_region_begin('sweep', status)
        call sweep()
        call PAPIF_hl_region_end('sweep', status)
        !$omp end parallel

        call move_alloc(plate, spare)
        call move_alloc(next, plate)
        call move_alloc(spare, next)
    end do
    call print_heat()
    call MPI_Finalize()

contains

    ! The plate is cold, and its top edge is held at 100 degrees.
    subroutine initialize()
        integer :: column

        !$omp do
        do column = 0, columns + 1
            plate(:, column) = 0
            plate(1, column) = 100
            next(:, column) = plate(:, column)
        end do
        !$omp end do nowait
    end subroutine

    subroutine exchange_edges()
        call MPI_Sendrecv(plate(:, columns), rows, MPI_REAL8, right, 0, &
                          plate(:, 0), rows, MPI_REAL8, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call MPI_Sendrecv(plate(:, 1), rows, MPI_REAL8, left, 0, plate(:, columns + 1), rows, &
                          MPI_REAL8, right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)
    end subroutine

    subroutine sweep()
        integer :: row, column

        !$omp do
        do column = 1, columns
            do row = 2, rows - 1
                next(row, column) = (plate(row - 1, column) + plate(row + 1, column) + &
                                     plate(row, column - 1) + plate(row, column + 1))/4
            end do
        end do
        !$omp end do nowait
    end subroutine

    subroutine print_heat()
        real(real64) :: heat

        call MPI_Reduce(sum(plate(:, 1:columns)), heat, 1, MPI_REAL8, MPI_SUM, 0, MPI_COMM_WORLD)
        if (rank == 0) print '(a, i0, a, es12.6)', 'Heat after ', steps, ' steps: ', heat
    end subroutine
end program
