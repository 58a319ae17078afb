// Package launch reads from the environment how this process was started: its
// number among the processes of an mpirun or srun, how many those are, and which
// launch or batch job they belong to.
package launch

import (
	"cmp"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/qiofs/qiofs/records/errs"
)

// A Process is one of those that a launcher started together.
type Process struct {
	Number int // from 0
	Size   int // how many they are, or 0 if the launcher does not say
	// Launch is the same in all of them, and differs the next time. It is the
	// [Batch] if the launcher gives nothing of its own.
	Launch string
}

// A launcher is the variables in which one launcher speaks.
type launcher struct {
	number string
	sizes  []string // the first that is set counts
	launch func() string
}

// Launchers run inside one another, and processes inherit the outer one's
// variables. So those that can be outermost come last, and Slurm after all.
var launchers = []launcher{
	{"OMPI_COMM_WORLD_RANK", []string{"OMPI_COMM_WORLD_SIZE"}, openMPILaunch},
	{"MV2_COMM_WORLD_RANK", []string{"MV2_COMM_WORLD_SIZE"}, pmiLaunch},
	{"PMI_ID", []string{"PMI_SIZE"}, pmiLaunch}, // Hydra with -pmi-port
	{"PMI_RANK", []string{"PMI_SIZE"}, pmiLaunch},
	{"FLUX_TASK_RANK", []string{"FLUX_JOB_SIZE"}, pmiLaunch},
	{"PALS_RANKID", []string{"PMI_SIZE"}, pmiLaunch},
	{"PMIX_RANK", []string{"SLURM_STEP_NUM_TASKS"}, openMPILaunch},
	{slurmNumber, []string{"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}, slurmStep},
}

const slurmNumber = "SLURM_PROCID"

// Self returns this process as its launcher numbered it.
func Self() (Process, error) {
	var names []string
	for _, l := range launchers {
		if value(l.number) != "" {
			return l.read()
		}
		names = append(names, l.number)
	}
	return Process{}, errs.Invalidf("no launcher has numbered this process, as none of %s is set: start it with mpirun or srun, or give a number",
		strings.Join(names, ", "))
}

func (l launcher) read() (p Process, err error) {
	p.Launch = cmp.Or(l.launch(), Batch())
	if p.Number, err = number(l.number); err != nil {
		return p, err
	}
	if l.number == slurmNumber && p.Number == 0 && slurmStep() == "" && first("SLURM_JOB_ID", "SLURM_JOBID", "SLURM_NTASKS") != "" {
		return p, errs.Invalidf("%s is the batch script's own, which every process inherits: start this one with srun or mpirun, or give a number", slurmNumber)
	}
	if name := first(l.sizes...); name != "" {
		p.Size, err = number(name)
	}
	return p, err
}

// Fits refuses a launch that has not one process for each of a grid's nodes.
func (p Process) Fits(nodes int) error {
	if p.Size != 0 && p.Size != nodes {
		return errs.Invalidf("the launcher started %d processes, but the grid has %d nodes: start one process for each node, or give each a number", p.Size, nodes)
	}
	return nil
}

// arrayIndex is the part of a PBS job's name that differs within a job array.
var arrayIndex = regexp.MustCompile(`\[\d*\]`)

// Batch names the batch job or job array that this process runs in. It is "" outside one.
func Batch() string {
	switch job := first("SLURM_JOB_ID", "SLURM_JOBID"); {
	case value("SLURM_ARRAY_JOB_ID") != "":
		return setting("SLURM_ARRAY_JOB_ID")
	case job != "": // a job that is requeued keeps its number, and starts from the top
		return strings.TrimSpace(setting(job) + " " + setting("SLURM_RESTART_COUNT"))
	case value("SGE_TASK_ID") != "":
		return setting("JOB_ID")
	}
	return arrayIndex.ReplaceAllString(setting(first("PBS_JOBID", "LSB_JOBID", "FLUX_ENCLOSING_ID")), "[]")
}

// openMPILaunch adds Open MPI 4's random key to its name for the launch, which has only 16 bits.
func openMPILaunch() string {
	name := cmp.Or(setting(first("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid")), slurmStep())
	return strings.TrimSpace(name + " " + value("OMPI_MCA_orte_precondition_transports"))
}

func pmiLaunch() string {
	return cmp.Or(setting(first("I_MPI_HYDRA_UUID", "MPIRUN_ID")), hydraPort(), setting(first("PALS_APID", "FLUX_JOB_ID", "PMI_JOBID")), slurmStep())
}

// slurmStep is "" outside srun. Slurm gives the highest numbers to a batch script and to an interactive shell.
func slurmStep() string {
	const firstSpecialStep = 0xFFFFFFF0
	name := first("SLURM_STEP_ID", "SLURM_STEPID")
	if step, err := strconv.ParseUint(value(name), 10, 32); err != nil || step >= firstSpecialStep {
		return ""
	}
	return strings.TrimSpace(setting(first("SLURM_JOB_ID", "SLURM_JOBID")) + " " + setting(name))
}

func value(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// setting returns NAME=value, or "" if the variable is not set.
func setting(name string) string {
	if value(name) == "" {
		return ""
	}
	return name + "=" + value(name)
}

// first returns the name of the first variable that is set, or "".
func first(names ...string) string {
	for _, name := range names {
		if value(name) != "" {
			return name
		}
	}
	return ""
}

func number(name string) (int, error) {
	n, err := strconv.Atoi(value(name))
	if err != nil || n < 0 {
		return 0, errs.Invalidf("expected a number in %s, found %.40q", name, value(name))
	}
	return n, nil
}
