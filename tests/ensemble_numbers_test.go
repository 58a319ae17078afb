package tests

import "testing"

func TestHeadersAloneMakeAChain(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, `mkdir ens; for pair in 10:red 20:green 30:blue 50:pink; do
qiofs convert good c.${pair%:*}.nersc; mv c.${pair%:*}.nersc ens/${pair#*:}; done
qiofs stats ens --skip 1 --json > rows 2> said
rm ens/[gbp]*; echo log > ens/log; export QIOFS_MESSAGES=json
(qiofs ls ens --json; qiofs stats ens --json; qiofs verify ens --json --write-manifest sums) > /dev/null 2> warnings`)
	mustSay(t, string(read(t, dir, "said")), "missing 40", "ens/*: mean plaquette 0.8888888889")
	mustSay(t, string(read(t, dir, "rows")), `"name": "ens/*"`, `"count": 3`, `"first": 20`, `"mean": 0.88888888`)
	readMustEqual(t, "what a program hears of a sound run", string(read(t, dir, "warnings")), "")
}
