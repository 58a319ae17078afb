package tests

import "testing"

func TestWriteWithEverydayTools(t *testing.T) {
	const rsync = `
		mkdir src; cp -r b eo src
		rsync -a $FLAGS src/ $R/; holds a v b eo; settled
		cp f before; test -z "$(rsync -ai $FLAGS src/ $R/ | grep '^>')"; untouched
		rsync -aI $FLAGS v/ $R/b/; rsync -aI $FLAGS z/ $R/eo/; holds a v v z; settled
		rsync -aI --no-whole-file $FLAGS b/ $R/0000/; holds b v v z; settled`
	writeCases(t, []writeCase{
		{name: "cp -a", script: `
			chmod 400 b/*; touch -d 2003-01-01 b/*
			cp -a b $N; holds a v b; settled
			test "$(stat -c '%a %Y' $N/payload)" = "$(stat -c '%a %Y' b/payload)"`},
		{name: "cp with the checksum last", script: `
			mkdir $N; cp b/record.xml b/payload b/binx.xml b/checksum $N; holds a v b; settled`},
		{name: "sparse cp", script: `
			begin z; cp --sparse=always z/payload $N; holds a v z
			cp -r --sparse=always z/. $R/0000; holds z v z; settled`},
		{name: "mv", script: `
			cp -r b gone; mv gone $N; holds a v b
			cp -r eo gone; mv gone/* $R/0001; holds a eo b; settled
			mv $N out; diff -r b out; holds a eo; settled`},
		{name: "mv with the checksum last", script: `
			cp -r b gone; mkdir $N; mv gone/{record.xml,payload,binx.xml,checksum} $N; holds a v b; settled`},
		{name: "dd", script: `
			begin b; dd if=b/payload of=$N/payload bs=1001 status=none; holds a v b
			cp z/record.xml $N; dd if=z/payload of=$N/payload bs=1M conv=fsync status=none; holds a v z; settled`},
		{name: "tar", needs: []string{"tar"}, script: `
			tar -cf t.tar b eo/{record.xml,payload,binx.xml,checksum}
			tar -xf t.tar -C $R; holds a v b eo; settled
			tar -xf t.tar -C $R; holds a v b eo; settled
			tar -c --sort=name -C v . | tar -x -C $R/0000; holds v v b eo; settled`},
		{name: "rsync", needs: []string{"rsync"}, script: "FLAGS=" + rsync},
		{name: "rsync in place", needs: []string{"rsync"}, script: `
			rsync -a --inplace b $R; holds a v b; cp f before
			fails 'not permitted' rsync -aI --inplace z/payload $R/b/; untouched; settled`},
		{name: "rsync tells payloads apart", needs: []string{"rsync"}, script: `
			cp f twin; cp b/payload $R/0000; cp -r z $N; cp -p f copy; touch -r copy twin
			qiofs mount all lex; qiofs mount all eo.d --order even-odd; qiofs mount twin twin.d; qiofs mount copy copy.d
			for from in {lex,eo.d}/records/000{0,1} {twin.d,copy.d}/records/0000 $N $R/0000; do
				rsync -a $from/ out; diff -r $from out
			done
			rsync -a lex/records out; qiofs unmount lex; qiofs mount all lex
			test -z "$(rsync -ai lex/records out)"; chmod -R u+w out`},
		{name: "rsync -u finds a later version newer", needs: []string{"rsync"}, script: `
			cp f g; hours=8
			for name in b z a b; do
				qiofs put g $name --replace 0 --no-verify; touch -d "$((hours -= 2)) hours ago" g
				qiofs mount g --run 'rsync -au g.mnt/records/0000/payload out'; cmp out $name/payload
			done`},
		{name: "rsync with delayed updates", needs: []string{"rsync"}, script: "FLAGS=--delay-updates" + rsync},
		{name: "sed", script: `
			sed -i s/a/edited/ $R/0000/record.xml; xml records/0000/record.xml '<edited/>'
			sed -i s/file/edited/ m/file.xml; xml file.xml '<edited/>'; settled
			sed -i.bak s/v/edited/ $R/0001/record.xml; xml records/0001/record.xml '<edited/>'
			cmp v/record.xml $R/0001/record.xml.bak; rm $R/0001/*.bak; settled`},
		{name: "vim", needs: []string{"vim"}, script: `
			for copy in auto yes no; do for path in file.xml records/0001/record.xml; do
				vim -Nes -u NONE -i NONE --cmd "set backupskip= backupcopy=$copy updatecount=1" -c "s/.*/<$copy>/" -c wq m/$path
				xml $path "<$copy>"; soon test ! -e f.staged; settled
			done; done`},
		{name: "Python", needs: writePython, script: `py <<<'
import shutil, tempfile, pathlib
shutil.copytree("b", N); sh("holds a v b")
pathlib.Path("m/file.xml").write_text("<py/>"); sh("xml file.xml \"<py/>\"")
with tempfile.NamedTemporaryFile(dir=N, delete=False) as f: f.write(load("z/payload"))
os.replace(f.name, N + "/payload")
with open(N + "/record.xml", "r+") as f: f.write("<z")
sh("holds a v z")
shutil.rmtree("m/records/0000")'
			holds v z; settled`},
	})
}

// Each of these breaks some other file system that commits on close.
func TestWriteTraps(t *testing.T) {
	writeCases(t, []writeCase{
		{name: "open dup close write close", needs: writePython, script: `
			begin b; py <<<'
fd = os.open(N + "/payload", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
other = os.dup(fd); os.close(fd)
os.write(other, load("b/payload")); sh("untouched"); os.close(other)'
			holds a v b; settled`},
		{name: "a child in the middle of a write", needs: writePython, script: `py <<<'
with open("m/records/0000/record.xml", "wb", buffering=0) as f:
    f.write(b"<half")
    subprocess.run(["true"]); subprocess.run(["true"], pass_fds=[f.fileno()])
    if os.fork() == 0: os.close(f.fileno()); os._exit(0)
    assert os.wait()[1] == 0
    sh("untouched"); f.write(b"/>")'
			xml records/0000/record.xml '<half/>'`},
		{name: "a killed child in the middle of a write", needs: writePython, script: `py <<<'
with open("m/records/0000/record.xml", "wb", buffering=0) as f:
    f.write(b"<whole/>")
    if os.fork() == 0: os.kill(os.getpid(), signal.SIGKILL)
    os.wait()'
			xml records/0000/record.xml '<whole/>'`},
		{name: "another thread closes", needs: writePython, script: `
			begin b; py <<<'
import threading
f = open(N + "/payload", "wb"); f.write(load("b/payload")); kept = os.dup(f.fileno())
thread = threading.Thread(target=f.close); thread.start(); thread.join()
sh("holds a v b")'`},
		{name: "two cats", script: `
			begin b; split -n 2 b/payload
			{ cat xaa; untouched; cat xab; } > $N/payload; holds a v b
			{ /bin/echo '<one>'; holds a v b; /bin/echo '</one>'; } > $N/record.xml
			xml records/0002/record.xml $'<one>\n</one>'`},
		{name: "cp and cmp in a loop", script: `
			for i in $(seq 8); do for name in b v eo; do
				cp -r $name/. $N && cmp $name/payload $N/payload && cmp $name/binx.xml $N/binx.xml || false
			done; done
			holds a v eo; settled`},
		{name: "reading after a duplicate is closed", needs: writePython, script: `
			begin eo; py <<<'
fd = os.open(N + "/payload", os.O_RDWR | os.O_CREAT)
os.write(fd, load("eo/payload")); os.close(os.dup(fd)); sh("holds a v eo")
assert os.pread(fd, SIZE, 0) == load("eo/payload")
fd = os.open("m/records/0000/payload", os.O_RDONLY); os.close(os.dup(fd))
assert os.pread(fd, SIZE, 0) == load("a/payload")'`},
		{name: "a writer killed halfway", needs: writePython, script: `
			for path in file.xml records/0000/payload records/0001/record.xml; do
				fails '' py <<<"
fd = os.open('m/$path', os.O_WRONLY | os.O_TRUNC)
os.write(fd, b'<half'); print(file=sys.stderr, flush=True); os.kill(os.getpid(), signal.SIGKILL)"
			done
			sync $R/* m/file.xml; says killed; untouched
			cp -r b/. $R/0000; cp v/record.xml $R/0001; echo '<whole/>' > m/file.xml
			holds b v; settled`},
		{name: "several processes each write a slice", script: `
			begin b
			slice() { dd if=b/payload of=$N/payload bs=$((SIZE / 8)) skip=$1 seek=$1 count=1 conv=notrunc status=none; }
			for n in 7 0 5 2 1 6 3; do slice $n & jobs+=($!); done
			for job in ${jobs[@]}; do wait $job; done
			untouched; slice 4; soon test ! -e f.staged; holds a v b`},
		{name: "several records at once", script: `
			for n in 1 2 3 4; do for name in b eo v; do cp -r $name $R/$name$n & jobs+=($!); done; done
			for job in ${jobs[@]}; do wait $job; done
			for n in 1 2 3 4; do for name in b eo v; do diff -r $name $R/$name$n; done; done
			settled; remount; test $(ls $R | wc -l) = 14
			for name in b eo; do test $(grep -lxFf $name/checksum $R/*/checksum | wc -l) = 4; done`},
	})
}
