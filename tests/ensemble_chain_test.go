package tests

import (
	"strings"
	"testing"
)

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

func TestAManifestMayTravelWithItsFiles(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, `set -e; mkdir -p ens/a; cp good ens/a/c.1; qiofs verify ens --write-manifest ens/sums; tar czf ens.tgz ens
qiofs verify ens.tgz/ens --manifest ens.tgz/ens/sums > said
sed 's|  a/|  .\\a\\|' ens/sums > windows; mv ens/sums .; qiofs verify ens --manifest - < windows >> said`)
	if said := string(read(t, dir, "said")); strings.Contains(said, "new") {
		t.Error(said)
	}
	commandMustFail(t, dir, 2, "verify ens --write-manifest -", "the name of a file")
	commandMustFail(t, dir, 2, "convert ens out.tar.gz --ildg", "writes no archives")
}

func TestWhatIsPassedOverIsNamed(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, `mkdir ens; cp good ens/c.1; echo log > ens/log`)
	commandMustFail(t, dir, 0, "convert ens out --ildg", "not lattice files: ens/log")
	sh(t, dir, `printf '\3757zXZ' > ens/old.tar.xz`)
	commandMustFail(t, dir, 1, "verify --strict --quiet ens", "ens/old.tar.xz: of archives, only tar")
}

func TestADocumentBesideAFileAndItsConversion(t *testing.T) {
	t.Parallel()
	dir := physicsDir(t)
	sh(t, dir, `set -e; mkdir ens; qiofs convert good ens/c.1 --format nersc; qiofs convert ens/c.1 ens/c.1.ildg
qiofs qcdml ens/c.1.ildg > ens/c.1.xml; qiofs verify --strict ens; sed -i 's/0.8888/0.7888/' ens/c.1.xml`)
	commandMustFail(t, dir, 3, "verify --quiet ens", "ens/c.1: ens/c.1.xml describes", "ens/c.1.ildg: its QCDml document")
}
