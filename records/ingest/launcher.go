package ingest

import (
	"os"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
)

// launcherVariables hold a process's number: Open MPI's, MPICH's, that of any
// PMIx launcher, Cray PALS's and Slurm's. Slurm comes last, because an mpirun
// inside a batch script passes the script's own SLURM_PROCID on to every process.
var launcherVariables = []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID"}

// LauncherNode returns the number that mpirun, mpiexec or srun gave this process.
func LauncherNode() (int, error) {
	for _, name := range launcherVariables {
		text := strings.TrimSpace(os.Getenv(name))
		if text == "" {
			continue
		}
		node, err := strconv.Atoi(text)
		if err != nil || node < 0 {
			return 0, errs.Invalidf("expected a process's number in %s, found %.40q", name, text)
		}
		return node, nil
	}
	return 0, errs.Invalidf("no launcher has numbered this process, as none of %s is set: start it with mpirun or srun, or give a number",
		strings.Join(launcherVariables, ", "))
}
