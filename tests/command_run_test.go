package tests

import "testing"

func TestMountRunsACommand(t *testing.T) {
	const prelude = `
		qiofs unmount m
		exits() { local want=$1 code=0; shift; "$@" 2>error || code=$?; test $code = $want || { cat error >&2; false; }; }
		gone() { test ! -e m; }
		`
	cases := []writeCase{
		{name: "its status, input and descriptors", script: `
			exits 0 qiofs mount f m --run 'cmp - m/records/0000/payload; echo heard >&7' < a/payload 7> said; gone; grep -q heard said
			exits 42 qiofs mount f m --run 'exit 42'; gone; test ! -s error
			exits 137 qiofs mount f m --run 'kill -9 $$'; gone
			exits 1 qiofs mount absent m --run 'touch ran'; test ! -e ran; gone
			exits 2 qiofs mount f m -f --run true; exits 2 qiofs mount f m -o run=true`},
		{name: "what it leaves uncommitted", script: `
			exits 0 qiofs mount f m --rw --run 'cp -r b m/records'; gone; holds a v b; flock -n f true
			exits 1 qiofs mount f m --rw --run 'mkdir m/records/x; cp b/payload m/records/x'; gone
			grep -q 'records/x: waits for binx.xml' error; cmp b/payload f.staged/*/records/x/payload
			exits 1 qiofs mount f m --rw --run 'dd if=b/payload of=m/records/0000/payload conv=notrunc'; grep -q 'truncate it first' error`},
		{name: "a signal reaches it while it has the mount", script: `
			qiofs mount f m --run 'trap "cp m/file.xml saved; exit 5" TERM; touch ready; while sleep 0.02; do :; done' & job=$!
			soon test -e ready; kill $(grep -o '[0-9]\+' m/.qiofs) $job; exits 5 wait $job; gone; test -s saved
			qiofs mount f m --run 'sh -c "echo \$\$ > pid; exec sleep 100"; true' & job=$!
			soon test -s pid; kill $job; exits 143 wait $job; gone; ! grep -s 'State:.S' /proc/$(cat pid)/status`},
		{name: "it is killed outright", script: `
			qiofs mount f m --run 'echo $$ > pid; exec sleep 100' & job=$!
			soon test -s pid; kill -9 $job $(cat pid); soon gone`},
		{name: "several processes share the mount", script: `
			rank() { qiofs mount f m --run "touch in$1; until [ -e go$1 ]; do sleep 0.02; done; cmp a/payload m/records/0000/payload"; }
			for n in 0 1 2; do rank $n & jobs+=($!); done
			for n in 0 1 2; do soon test -e in$n; done; test $(grep -c "$PWD/m " /proc/mounts) = 1
			exits 1 qiofs mount f m --order even-odd --run true; grep -q 'another command' error
			for n in 0 1 2; do touch go$n; wait ${jobs[n]}; done; gone
			for n in 3 4 5 6; do touch go$n; rank $n & jobs+=($!); done
			for job in ${jobs[@]:3}; do wait $job; done; gone`},
		{name: "the server keeps no descriptor", script: `
			qiofs mount f m 3>&1 20>&1 | cat`},
	}
	for i := range cases {
		cases[i].script = prelude + cases[i].script
	}
	writeCases(t, cases)
}

// Apptainer mounts an open /dev/fuse, runs the server with /dev/fd/3 and perhaps -f, and ends it with SIGTERM.
func TestMountOnADescriptor(t *testing.T) {
	t.Parallel()
	mustSay(t, commandInNamespace(t, commandNamespaceDir(t), `
mkdir mnt
attach() { exec 3<>/dev/fuse; mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 apptainer mnt; }
attach; qiofs mount f.scidac /dev/fd/3 -f & exec 3>&-
qiofs cat f.scidac records/0/payload | cmp - mnt/records/0000/payload
fails touch mnt/file.xml
kill $!; wait $!; umount mnt
attach; qiofs mount f.scidac --rw /dev/fd/3; exec 3>&-
echo '<edited/>' > mnt/file.xml; umount mnt; qiofs cat f.scidac file.xml
fails qiofs mount f.scidac /dev/fd/3 3</dev/null`), "<edited/>", "expected an open /dev/fuse")
}

// Like BeeGFS and DVS, mqueue is on none of fusermount's lists.
func TestMountNamesAFileSystemThatFusermountRefuses(t *testing.T) {
	t.Parallel()
	mustSay(t, commandInNamespace(t, commandNamespaceDir(t), `
mkdir far; mount -t mqueue none far; chmod 777 far
fails user qiofs mount f.scidac far`), "is on mqueue", "BeeGFS", "DVS", "/tmp")
}
