package tests

import "testing"

func TestTimeSlices(t *testing.T) {
	dir := workDir(t)
	run(t, dir, python(t), "-c", `
import numpy as np
u = np.random.default_rng(1).standard_normal((8, 2, 6, 4, 4, 3, 6)).view(complex)
np.save("all.npy", u), np.save("some.npy", u[3:7]), np.save("global.npy", np.arange(3.0))`)
	sh(t, dir, `
		qiofs put all.scidac all.npy global.npy --create --dims 4,6,2,8
		qiofs put some.scidac some.npy global.npy --create --dims 4,6,2,4
		qiofs convert all.scidac set.scidac --volumes partfile --grid 2,1,1,2
		for view in "" "--layout quda --grid 1,3,1,2 --float 32" "--layout tmlqcd"; do
			for path in npy/0.npy records/0/payload records/0/binx.xml records/0/checksum records/1/payload; do
				qiofs cat some.scidac $path $view > want
				qiofs cat all.scidac $path --t 3:7 $view | cmp - want
			done
		done
		node="records/0/payload --order even-odd --grid 1,1,1,2 --node 1"
		qiofs cat some.scidac $node > want
		qiofs cat set.scidac $node --t 3:7 | cmp - want
		qiofs bake all.scidac 0 a.array --t 3:7; qiofs bake some.scidac 0 b.array; cmp a.array b.array`)

	point := mount(t, dir, "all.scidac", "mnt", "--t", "3:7")
	readMustEqual(t, "the array", read(t, point, "npy/0000.npy"), run(t, dir, qiofs, "cat", "some.scidac", "npy/0.npy"))
	mustSay(t, string(read(t, point, "info.json")), `"3:7"`)
	sh(t, dir, `qiofs put copy.scidac mnt/records/* --create --dims 4,6,2,4; qiofs diff copy.scidac some.scidac`)

	commandMustFail(t, dir, 2, "cat all.scidac npy/0.npy --t 5:5", "A < B")
	commandMustFail(t, dir, 2, "put some.scidac some.npy --t 3:7", "can only be read")
	commandMustFail(t, dir, 2, "mount all.scidac out --rw --t 3:7", "can only be read")
	commandMustFail(t, dir, 1, "cat all.scidac npy/0.npy --t 3:9", "0:8")
}
