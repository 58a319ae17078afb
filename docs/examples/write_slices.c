/* The MPI processes of one host write a real field in double precision together.
 *
 *     mpirun -n NODES write_slices out/records/NAME/payload SITES_PER_NODE
 *
 * The --grid of the binx.xml beside the payload must have as many nodes as there
 * are processes. Each site gets the number of its node. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int node, put, count = atoi(argv[2]);
    MPI_File file;
    MPI_Status status;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &node);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);

    double *sites = malloc(count * sizeof(double));
    for (int i = 0; i < count; i++)
        sites[i] = node;

    MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)node * count * sizeof(double), sites, count, MPI_DOUBLE, &status);
    MPI_Get_count(&status, MPI_DOUBLE, &put);
    if (put != count)
        MPI_Abort(MPI_COMM_WORLD, 1);
    /* The last process's sync commits. MPI libraries report its error, but may drop that of close. */
    MPI_File_sync(file);
    MPI_File_close(&file);
    free(sites);
    return MPI_Finalize();
}
