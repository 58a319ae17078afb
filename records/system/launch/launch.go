// Package launch reads from the environment how this process was started: its
// number among the processes of an mpirun or srun, how many those are, and which
// launch or batch job they belong to.
package launch

import (
	"cmp"
	"fmt"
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
	launch func(environment) string
}

// Launchers run inside one another, and processes inherit the outer one's
// variables. So those that can be outermost come last, and Slurm after all.
var launchers = []launcher{
	{"OMPI_COMM_WORLD_RANK", []string{"OMPI_COMM_WORLD_SIZE"}, environment.openMPILaunch},
	{"MV2_COMM_WORLD_RANK", []string{"MV2_COMM_WORLD_SIZE"}, environment.pmiLaunch},
	{"PMI_ID", []string{"PMI_SIZE"}, environment.pmiLaunch}, // Hydra with -pmi-port
	{"PMI_RANK", []string{"PMI_SIZE"}, environment.pmiLaunch},
	{"FLUX_TASK_RANK", []string{"FLUX_JOB_SIZE"}, environment.pmiLaunch},
	{"PALS_RANKID", []string{"PMI_SIZE"}, environment.pmiLaunch},
	{"PMIX_RANK", []string{"SLURM_STEP_NUM_TASKS"}, environment.openMPILaunch},
	{slurmNumber, []string{"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"}, environment.slurmStep},
}

const slurmNumber = "SLURM_PROCID"

// An environment is the variables of a process.
type environment struct {
	pid       int
	variables []string // each is NAME=value
}

func own() environment { return environment{os.Getpid(), os.Environ()} }

// Self returns this process as its launcher numbered it.
func Self() (Process, error) { return own().process() }

// Of returns the Launch of another process, or "" if it has none or /proc hides it.
func Of(pid int) string {
	variables, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	if p, err := (environment{pid, strings.Split(string(variables), "\x00")}).process(); err == nil {
		return p.Launch
	}
	return ""
}

func (e environment) process() (Process, error) {
	var names []string
	for _, l := range launchers {
		if e.value(l.number) != "" {
			return l.read(e)
		}
		names = append(names, l.number)
	}
	return Process{}, errs.Invalidf("no launcher has numbered this process, as none of %s is set: start it with mpirun or srun, or give a number",
		strings.Join(names, ", "))
}

func (l launcher) read(e environment) (p Process, err error) {
	p.Launch = cmp.Or(e.withRestarts(l.launch(e)), e.batch())
	if p.Number, err = e.number(l.number); err != nil {
		return p, err
	}
	if l.number == slurmNumber && p.Number == 0 && e.slurmStep() == "" && e.first("SLURM_JOB_ID", "SLURM_JOBID", "SLURM_NTASKS") != "" {
		return p, errs.Invalidf("%s is the batch script's own, which every process inherits: start this one with srun or mpirun, or give a number", slurmNumber)
	}
	if name := e.first(l.sizes...); name != "" {
		p.Size, err = e.number(name)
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
func Batch() string { return own().batch() }

func (e environment) batch() string {
	switch job := e.first("SLURM_JOB_ID", "SLURM_JOBID"); {
	case e.value("SLURM_ARRAY_JOB_ID") != "":
		return e.setting("SLURM_ARRAY_JOB_ID")
	case job != "":
		return e.withRestarts(e.setting(job))
	case e.value("SGE_TASK_ID") != "":
		return e.setting("JOB_ID")
	}
	return arrayIndex.ReplaceAllString(e.setting(e.first("PBS_JOBID", "LSB_JOBID", "FLUX_ENCLOSING_ID")), "[]")
}

// withRestarts adds to a name, as a Slurm job that is requeued keeps its number and starts from the top.
func (e environment) withRestarts(name string) string {
	if name == "" {
		return ""
	}
	return strings.TrimSpace(name + " " + e.setting("SLURM_RESTART_COUNT"))
}

// openMPILaunch adds Open MPI 4's random key to its name for the launch, which has only 16 bits.
func (e environment) openMPILaunch() string {
	name := cmp.Or(e.setting(e.first("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid")), e.slurmStep())
	return strings.TrimSpace(name + " " + e.value("OMPI_MCA_orte_precondition_transports"))
}

func (e environment) pmiLaunch() string {
	return cmp.Or(e.setting(e.first("I_MPI_HYDRA_UUID", "MPIRUN_ID")), hydraPort(e.pid), e.setting(e.first("PALS_APID", "FLUX_JOB_ID", "PMI_JOBID")), e.slurmStep())
}

// slurmStep is "" outside srun. Slurm gives the highest numbers to a batch script and to an interactive shell.
func (e environment) slurmStep() string {
	const firstSpecialStep = 0xFFFFFFF0
	name := e.first("SLURM_STEP_ID", "SLURM_STEPID")
	if step, err := strconv.ParseUint(e.value(name), 10, 32); err != nil || step >= firstSpecialStep {
		return ""
	}
	return strings.TrimSpace(e.setting(e.first("SLURM_JOB_ID", "SLURM_JOBID")) + " " + e.setting(name))
}

func (e environment) value(name string) string {
	for _, variable := range e.variables {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// setting returns NAME=value, or "" if the variable is not set.
func (e environment) setting(name string) string {
	if e.value(name) == "" {
		return ""
	}
	return name + "=" + e.value(name)
}

// first returns the name of the first variable that is set, or "".
func (e environment) first(names ...string) string {
	for _, name := range names {
		if e.value(name) != "" {
			return name
		}
	}
	return ""
}

func (e environment) number(name string) (int, error) {
	n, err := strconv.Atoi(e.value(name))
	if err != nil || n < 0 {
		return 0, errs.Invalidf("expected a number in %s, found %.40q", name, e.value(name))
	}
	return n, nil
}
