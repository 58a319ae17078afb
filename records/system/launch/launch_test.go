package launch

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/qiofs/qiofs/records/errs"
)

var launcherName = regexp.MustCompile(`^(OMPI|MV2|PMIX?|FLUX|PALS|SLURM|PBS|LSB|SGE|MPIRUN)_[^=]*`)

func setOnly(t *testing.T, settings string) {
	t.Helper()
	for _, s := range os.Environ() {
		if name := launcherName.FindString(s); name != "" {
			t.Setenv(name, "")
		}
	}
	for s := range strings.FieldsSeq(settings) {
		name, value, _ := strings.Cut(s, "=")
		t.Setenv(name, value)
	}
}

const script = "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=64 "

func TestSelf(t *testing.T) {
	for settings, want := range map[string]Process{
		script + "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 PMIX_NAMESPACE=n SLURM_STEP_ID=2": {5, 8, "PMIX_NAMESPACE=n"},
		script + "MV2_COMM_WORLD_RANK=1 MV2_COMM_WORLD_SIZE=2 MPIRUN_ID=99":                       {1, 2, "MPIRUN_ID=99"},
		script + "PMI_ID=3": {3, 0, "SLURM_JOB_ID=7"},
		script + "FLUX_TASK_RANK=2 FLUX_JOB_SIZE=4 FLUX_JOB_ID=f1": {2, 4, "FLUX_JOB_ID=f1"},
		script + "SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=4":          {0, 4, "SLURM_JOB_ID=7 SLURM_STEP_ID=1"},
		script + "SLURM_STEP_ID=0 SLURM_RESTART_COUNT=1":           {0, 64, "SLURM_JOB_ID=7 SLURM_STEP_ID=0 SLURM_RESTART_COUNT=1"},
		"PMI_RANK=12 PMI_SIZE=16":                                  {12, 16, ""},
	} {
		setOnly(t, settings)
		if got, err := Self(); got != want || err != nil {
			t.Errorf("%s: expected %+v, found %+v, %v", settings, want, got, err)
		}
	}
	for _, settings := range []string{"", script, script + "SLURM_STEP_ID=4294967290", "PMI_RANK=six", "PMI_RANK=-1", "PMI_RANK=0 PMI_SIZE=x"} {
		setOnly(t, settings)
		if got, err := Self(); !errors.Is(err, errs.ErrInvalid) {
			t.Errorf("%s: expected a refusal, found %+v, %v", settings, got, err)
		}
	}
}

func TestBatch(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"SLURM_JOB_ID=8 SLURM_ARRAY_JOB_ID=7", "SLURM_JOB_ID=9 SLURM_ARRAY_JOB_ID=7", true},
		{"SLURM_JOB_ID=8 SLURM_STEP_ID=0", "SLURM_JOB_ID=8 SLURM_STEP_ID=1", true},
		{"PBS_JOBID=7[1].head", "PBS_JOBID=7[2].head", true},
		{"SLURM_JOB_ID=8", "SLURM_JOB_ID=9", false},
		{"SLURM_JOB_ID=8", "SLURM_JOB_ID=8 SLURM_RESTART_COUNT=1", false},
		{"LSB_JOBID=1", "", false},
	} {
		setOnly(t, c.a)
		a := Batch()
		setOnly(t, c.b)
		if b := Batch(); (a == b) != c.same {
			t.Errorf("%s gives %q, and %s gives %q", c.a, a, c.b, b)
		}
	}
}
