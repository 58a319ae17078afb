package tests

import "testing"

// writeSlices has three children that each write a quarter of b's payload once the
// parent has written its own and closed. The program before it sets own, mine and dead.
const writeSlices = `
path, data, part = "m/records/0000/payload", load("b/payload"), SIZE // 4
fd = os.open(path, os.O_WRONLY | os.O_TRUNC); go, gate = os.pipe(); ready, said = os.pipe()
others = [k for k in range(4) if k != mine]
for k in others:
    if os.fork() == 0:
        if own: os.close(fd); fd = os.open(path, os.O_WRONLY)
        os.write(said, b"."); os.read(go, 1)
        if k != dead: os.pwrite(fd, data[k * part:][:part], k * part)
        os.close(fd); os._exit(0)
for k in others: os.read(ready, 1)
os.pwrite(fd, data[mine * part:][:part], mine * part); os.close(fd)
sh("untouched"); os.write(gate, b"...")
assert [os.wait()[1] for k in others] == [0, 0, 0]'
`

func TestWriteFromSeveralProcesses(t *testing.T) {
	const whole, waits = `cp a/record.xml b; soon test ! -e f.staged; holds b v`, `soon says 'waits for every byte'; sync $R/0000; untouched`
	slices := func(name, settings, after string) writeCase {
		return writeCase{name: name, needs: writePython, script: "py <<<'\nown, mine, dead = " + settings + writeSlices + after}
	}
	writeCases(t, []writeCase{
		slices("inherited descriptors", "False, 3, None", whole),
		slices("their own descriptors", "True, 3, None", whole),
		slices("the opener has the first slice", "False, 0, None", whole),
		slices("a child with an inherited descriptor never writes", "False, 3, 1", waits),
		slices("a child with its own never writes", "True, 3, 1", waits),
	})
}
