#!/usr/bin/env bash
# tally run on MPI programs in C and in Fortran's three bindings, with Open MPI and MPICH.
# shellcheck source=ctests/utils/tally/run/run.inc
. "$(dirname "$0")/run.inc"

# launch MPI COMMAND...: two ranks, over shared memory and loopback only.
launch() {
    case $1 in
    openmpi) run mpirun.openmpi -n 2 --host localhost:2 --oversubscribe --bind-to none --allow-run-as-root \
        --mca plm isolated --mca oob_tcp_if_include lo --mca if_base_do_not_resolve 1 --mca btl self,vader \
        --mca pml ob1 "${@:2}" ;;
    mpich) UCX_TLS=self,sm run mpirun.mpich -n 2 -launcher fork -localhost 127.0.0.1 "${@:2}" ;;
    esac
}

# Both programs make the same calls. Rank 1 works 300 ms longer.
expect_calls_and_bytes() {
    launch "$1" tally run ./solver
    expect_line '^ *3$'
    run tally report --json
    expect_report '{region["name"]: (region["calls"], region["metrics"]["MPI bytes"]["total"])
        for region in doc["regions"]} == {"solver": (2, 4400), "MPI_Init": (2, 0), "MPI_Finalize": (2, 0),
        "MPI_Send": (1, 800), "MPI_Irecv": (1, 800), "MPI_Wait": (1, 0), "MPI_Allreduce": (6, 48),
        "MPI_Gather": (2, 160), "MPI_Alltoallv": (2, 192), "MPI_File_open": (2, 0),
        "MPI_File_write_at": (2, 2400), "MPI_File_close": (2, 0), "MPI_Barrier": (2, 0)}' \
        'doc["efficiency"]["awaited_rank"] == 1 and doc["efficiency"]["load_balance"] < .8' \
        'doc["efficiency"]["mpi_share"] > .2 and doc["notes"] == []' \
        '"The others wait for rank 1." in doc["findings"][0]'
}

# in_c MPI
in_c() {
    compile "mpicc.$1" solver.c <<'C'
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static double in[200], out[200];
    int rank, counts[] = {6, 6}, places[] = {0, 6};
    MPI_Request request;
    MPI_File file;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    usleep(300000 * rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Send(in, 100, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Irecv(out, 100, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    in[0] = rank + 1;
    for (int i = 0; i < 3; i++)
        MPI_Allreduce(in, out, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("%.0f\n", out[0]);
        MPI_Gather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, out, 10, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    } else {
        MPI_Gather(in, 10, MPI_DOUBLE, NULL, 99, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
    }
    MPI_Alltoallv(in, counts, places, MPI_DOUBLE, out, counts, places, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at(file, 1200 * rank, in, 150, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
C
    expect_calls_and_bytes "$1"
    expect_equal "the file's size" "$(stat -c %s data)" 2400
}

# in_fortran MPI USE-LINE INCLUDE-LINE REQUEST-TYPE FILE-TYPE
in_fortran() {
    compile "mpif90.$1" solver.f90 -fallow-argument-mismatch -ffree-line-length-none <<FORTRAN
program solver
    $2
    implicit none
    $3
    interface
        subroutine usleep(time) bind(c)
            integer(4), value :: time
        end subroutine
    end interface
    double precision :: in(200) = 0, out(200)
    integer :: rank, e, i, counts(2) = 6, places(2) = [0, 6]
    integer(MPI_OFFSET_KIND) :: offset
    $4 :: request
    $5 :: file

    call MPI_Init(e)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, e)
    call usleep(300000 * rank)
    call MPI_Barrier(MPI_COMM_WORLD, e)
    if (rank == 0) then
        call MPI_Send(in, 100, MPI_DOUBLE_PRECISION, 1, 0, MPI_COMM_WORLD, e)
    else
        call MPI_Irecv(out, 100, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, request, e)
        call MPI_Wait(request, MPI_STATUS_IGNORE, e)
    end if
    in(1) = rank + 1
    do i = 1, 3
        call MPI_Allreduce(in, out, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, e)
    end do
    if (rank == 0) then
        print *, nint(out(1))
        call MPI_Gather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, out, 10, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, e)
    else
        call MPI_Gather(in, 10, MPI_DOUBLE_PRECISION, out, 10, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, e)
    end if
    call MPI_Alltoallv(in, counts, places, MPI_DOUBLE_PRECISION, out, counts, places, MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, e)
    call MPI_File_open(MPI_COMM_WORLD, 'data', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file, e)
    offset = 1200 * rank
    call MPI_File_write_at(file, offset, in, 150, MPI_DOUBLE_PRECISION, MPI_STATUS_IGNORE, e)
    call MPI_File_close(file, e)
    call MPI_Finalize(e)
end program
FORTRAN
    expect_calls_and_bytes "$1"
    expect_equal "the file's size" "$(stat -c %s data)" 2400
}

in_each_fortran() {
    in_fortran "$1" '' "include 'mpif.h'" integer integer
    in_fortran "$1" 'use mpi' '' integer integer
    in_fortran "$1" 'use mpi_f08' '' 'type(MPI_Request)' 'type(MPI_File)'
}

open_mpi_in_c() { in_c openmpi; }
mpich_in_c() { in_c mpich; }
open_mpi_in_fortran() { in_each_fortran openmpi; }
mpich_in_fortran() { in_each_fortran mpich; }

# The numbers are made up, so that the efficiencies are known.
efficiencies_follow_their_definitions() {
    start_with 'def of(kind, made): return {**made, "kind": kind}
for rank, mpi in enumerate([500, 100]):
    timed_report(rank, [of("process", timed("solver", [(0, 1200)])), of("mpi", timed("MPI_Init", [(0, 200)], 0)),
                        of("mpi", timed("MPI_Wait", [(200, mpi)], 0)),
                        of("parallel", timed("f [omp]", [(800, 100)], 0)),
                        of("barrier", timed("f [omp wait]", [(900, 100 * rank + 100)], 0))],
                 [of("parallel", timed("f [omp]", [(800, 200 + 100 * rank)], under=["solver"]))], ms=1200)'
    run tally report --json
    # Useful: 400 and 200 ms on rank 0, 700 and 300 ms on rank 1, in a second.
    expect_report 'all(abs(doc["efficiency"][key] - value) < 1e-9 for key, value in dict(mpi_share=.3, parallel=.4,
        load_balance=4 / 7, communication=.7, awaited_rank=1, awaited_thread=1).items())'
}

run_checks open_mpi_in_c mpich_in_c open_mpi_in_fortran mpich_in_fortran efficiencies_follow_their_definitions
