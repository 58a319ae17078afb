package ingest

import (
	"errors"
	"testing"

	"github.com/qiofs/qiofs/records/errs"
)

func TestLauncherNode(t *testing.T) {
	for _, c := range []struct {
		environment map[string]string
		node        int // -1 for an error
	}{
		{map[string]string{"OMPI_COMM_WORLD_RANK": "3"}, 3},
		{map[string]string{"PMI_RANK": "12"}, 12},
		{map[string]string{"SLURM_PROCID": "0"}, 0},
		{map[string]string{"SLURM_PROCID": "0", "OMPI_COMM_WORLD_RANK": "5"}, 5},
		{map[string]string{"SLURM_PROCID": "0", "PMI_RANK": "6"}, 6},
		{map[string]string{"PMI_RANK": "six", "SLURM_PROCID": "0"}, -1},
		{map[string]string{"PMI_RANK": "-1"}, -1},
		{nil, -1},
	} {
		for _, name := range launcherVariables {
			t.Setenv(name, c.environment[name])
		}
		node, err := LauncherNode()
		if c.node < 0 && !errors.Is(err, errs.ErrInvalid) || c.node >= 0 && (err != nil || node != c.node) {
			t.Errorf("%v: expected %d, found %d, %v", c.environment, c.node, node, err)
		}
	}
}
