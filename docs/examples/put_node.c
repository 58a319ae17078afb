/* The processes of an MPI program write one gauge field, with nothing of qiofs linked.
 *
 *     mpirun -n 4 put_node JOB
 *
 * Each process pipes its node's array, just as QUDA keeps it, into `qiofs put`.
 * The record appears in conf.ildg when the last of them has finished.
 * popen forks, which Open MPI advises against with UCX and libfabric: see cluster.md. */
#define _POSIX_C_SOURCE 200809L
#include <complex.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { NODE_SITES = 4 * 4 * 2 * 4 }; /* the lattice 4,4,4,8 on the grid 1,1,2,2 */

/* Each direction is a field of its own, with the even sites first. */
static double complex links[4][NODE_SITES][3][3];

/* Returns 1 once this node's sites are on disk. put says on stderr what went wrong. */
static int save(const char *job)
{
    /* The name goes through the environment, so that the shell takes it as text. */
    setenv("JOB", job, 1);
    const char *command = "qiofs put conf.ildg - --create --dims 4,4,4,8 --type gauge"
                          " --layout quda --grid 1,1,2,2 --job \"$JOB\" --node auto";
    /* If put ends early, let fwrite fail instead of killing this process. */
    signal(SIGPIPE, SIG_IGN);
    FILE *put = popen(command, "w");
    if (!put)
        return 0;
    size_t written = fwrite(links, sizeof links, 1, put);
    return pclose(put) == 0 && written == 1;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int mu = 0; mu < 4; mu++)
        for (int site = 0; site < NODE_SITES; site++)
            for (int i = 0; i < 3; i++)
                links[mu][site][i][i] = 1;

    if (argc != 2 || !save(argv[1]))
        MPI_Abort(MPI_COMM_WORLD, 1);
    /* Past this barrier every put has returned 0, so the record is sealed. */
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
