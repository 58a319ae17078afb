/* Each MPI process reads its own sub-lattice of a real field in double precision.
 *
 *     mpirun -n NODES read_slices mnt/records/0000/payload
 *
 * The mount's --grid must have as many nodes as there are processes. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int node, nodes, got;
    MPI_File file;
    MPI_Offset size;
    MPI_Status status;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &node);
    MPI_Comm_size(MPI_COMM_WORLD, &nodes);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);

    /* On its own, since each host has its own mount. */
    MPI_File_open(MPI_COMM_SELF, argv[1], MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    MPI_File_get_size(file, &size);
    MPI_Offset slice = size / nodes;
    int count = slice / sizeof(double);
    double *sites = malloc(slice), sum = 0;
    MPI_File_read_at(file, node * slice, sites, count, MPI_DOUBLE, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &got);
    if (got != count)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_File_close(&file);

    for (int i = 0; i < count; i++)
        sum += sites[i];
    printf("node %d: %d numbers, first %g, sum %g\n", node, count, sites[0], sum);
    free(sites);
    return MPI_Finalize();
}
