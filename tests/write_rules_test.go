package tests

import "testing"

func TestWriteModes(t *testing.T) {
	writeCases(t, []writeCase{
		{name: "read-only by default", script: `
			qiofs unmount m; qiofs mount f m
			fails Read-only cp -r b $N
			fails Read-only rm $R/0000/payload
			untouched`},
		{name: "create and truncate", script: `
			qiofs unmount m
			fails exists qiofs mount f m --create --dims 4,4,4,8
			untouched
			qiofs mount f m --create --truncate --dims 4,4,4,8
			holds
			echo '<mine/>' > m/file.xml
			cp -r b $N
			holds b; xml file.xml '<mine/>'; settled`},
		{name: "names last until unmount", script: `
			cp -r eo $R/zz; cp -r b $R/aa
			holds a v eo b
			diff -r eo $R/zz
			mv $R/zz $R/yy; diff -r eo $R/yy
			remount
			test "$(echo $(ls $R))" = "0000 0001 0002 0003"
			qiofs cat all records/0003/payload | cmp - $R/0002/payload`},
		{name: "the BinX wins over the view", script: `
			remount --order even-odd --grid 2,1,1,2 --byte-order big
			cp -r b $N; diff -r b $N
			qiofs cat f records/0002/payload | cmp - b/payload`},
		{name: "a volume set points to convert", script: `
			qiofs convert f set --volumes multifile --grid 1,1,1,2
			fails convert qiofs mount set s --rw`},
		{name: "only records have directories", script: `
			fails 'not permitted' mkdir m/dir
			fails 'not permitted' cp b/payload $R
			fails 'not permitted' rm -f m/status
			fails 'not empty' rmdir $R/0000
			untouched; settled`},
	})
}

func TestWriteRefusals(t *testing.T) {
	writeCases(t, []writeCase{
		{name: "short payload", script: `
			begin b; head -c 1000 b/payload > short
			fails 'Invalid argument' cp short $N/payload
			says 'expected a payload of 294912 bytes'; says 'found 1000'; untouched
			tail -c +1001 b/payload >> $N/payload
			holds a v b; settled`},
		{name: "the reason is logged", script: `
			remount --log-file log; begin b
			fails 'Invalid argument' cp v/payload $N
			grep -q 'expected a payload of 294912 bytes' log`},
		{name: "wrong BinX after the payload", script: `
			mkdir $N; cp b/payload b/record.xml $N
			fails 'Invalid argument' cp v/binx.xml $N
			untouched
			cp b/binx.xml $N; holds a v b; settled`},
		{name: "invalid BinX", script: `
			mkdir $N; cp b/payload b/record.xml $N; echo '<binx' > bad
			fails 'Invalid argument' cp bad $N/binx.xml
			says 'binx.xml: '; untouched
			cp b/binx.xml $N; holds a v b; settled`},
		{name: "wrong extents", script: `
			mkdir $N; qiofs binx --dims 4,4,8,4 > bad
			fails 'Invalid argument' cp bad $N/binx.xml
			says 'wrong extents'; says 4,4,4,8
			cp b/payload b/record.xml $N; untouched`},
		{name: "overlong payload", script: `
			begin b; cat b/payload v/payload > long
			fails 'File too large' cp long $N/payload
			fails 'File too large' dd if=long of=$N/payload bs=4096
			sync $N; untouched
			cp b/payload $N; holds a v b; settled`},
		{name: "overlong payload over a record", script: `
			fails 'Invalid argument' cp b/payload $R/0001
			untouched`},
		{name: "wrong checksum first", script: `
			begin b; cp a/checksum $N
			fails 'Bad message' cp b/payload $N
			says checksum; untouched
			cp b/checksum $N; holds a v b; settled`},
		{name: "wrong checksum and the XML last", script: `
			mkdir $N; cp b/binx.xml a/checksum b/payload $N
			fails 'Bad message' cp b/record.xml $N
			untouched
			rm $N/checksum; sync $N; holds a v b; settled`},
		{name: "wrong checksum after the commit", script: `
			begin b; cp b/payload $N
			fails 'Bad message' cp a/checksum $N
			holds a v b`},
		{name: "wrong checksum over a record", script: `
			cp a/checksum b; fails 'Bad message' cp -r b/. $R/0001
			untouched`},
		{name: "unreadable checksum", script: `
			begin b; echo nonsense > bad
			fails 'Invalid argument' cp bad $N/checksum
			cp b/payload $N; untouched`},
		{name: "a refused rename keeps both names", script: `
			cp v/payload $R/0000/tmp
			fails 'cannot move' mv $R/0000/tmp $R/0000/payload
			cmp v/payload $R/0000/tmp; cmp a/payload $R/0000/payload
			rm $R/0000/tmp; untouched; settled
			fails 'cannot move' mv $R/0001/payload $R/0000; diff -r v $R/0001; untouched; settled`},
		{name: "an opaque record", script: `
			tail -c +$(($(grep -abo scidac-binary-data f | head -1 | cut -d: -f1) - 15)) f > rest
			head -c $((144 + SIZE)) rest > bare
			qiofs mount bare o; grep -q opaque o/info.json
			fails 'Invalid argument' cp -r o/records/0000 $N
			says convert; untouched`},
	})
}

func TestWriteGaps(t *testing.T) {
	const middle = `dd if=z/payload of=$N/payload bs=4096 skip=24 seek=24 count=1 conv=notrunc status=none
		`
	writeCases(t, []writeCase{
		{name: "wait for every byte", script: `
			begin z; truncate -s $SIZE $N/payload
			` + middle + `soon says 'first gap is from byte 0 to 98304'; sync $N; untouched
			dd if=z/payload of=$N/payload conv=notrunc bs=64k status=none
			holds a v z`},
		{name: "zeros if the checksum matches", script: `
			begin z; cp z/checksum $N; truncate -s $SIZE $N/payload
			` + middle + `soon test ! -e f.staged; holds a v z`},
		{name: "zeros if renamed into place", script: `
			begin z; truncate -s $SIZE $N/tmp
			dd if=z/payload of=$N/tmp bs=4096 skip=24 seek=24 count=1 conv=notrunc status=none
			mv $N/tmp $N/payload; soon test ! -e f.staged; holds a v z`},
		{name: "unless its writer died", needs: writePython, script: `
			fails '' py <<<'fd = os.open("m/records/0000/tmp", os.O_WRONLY | os.O_CREAT); os.pwrite(fd, b"x", SIZE - 1); print(file=sys.stderr, flush=True); os._exit(1)'
			mv $R/0000/{tmp,payload}; says 'waits for every byte'; untouched`},
		{name: "the parts of an earlier run do not count", script: `
			slice() { dd if=$1/payload of=$R/0000/payload bs=$((SIZE / 4)) skip=$2 seek=$2 count=1 conv=notrunc status=none; }
			truncate -s 0 $R/0000/payload
			for n in 0 1 3; do slice eo $n; done; for n in 0 2 1 1; do slice b $n; done
			says 'earlier run'; untouched; slice b 3; cp a/record.xml b; holds b v
			cp f before; fails '' sh -c "echo >&2; exec > $R/0000/payload; cat eo/payload; exit 1"
			slice b 0; untouched
			truncate -s 0 $R/0000/payload; export PMIX_RANK=0
			for n in 1 2 3; do PMIX_NAMESPACE=first slice eo $n; done
			for n in 0 1 2 3; do untouched; PMIX_NAMESPACE=second slice a $n; done; holds a v; settled`},
		{name: "not zeros if the size came first", needs: writePython, script: `
			begin z; py <<<'
fd = os.open(N + "/payload", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
os.ftruncate(fd, SIZE); os.pwrite(fd, b"x", SIZE - 1); os.close(fd)'
			says 'waits for every byte'; untouched`},
		{name: "not zeros if offsets fall", needs: writePython, script: `
			begin z; py <<<'
fd = os.open(N + "/payload", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
os.pwrite(fd, b"x", SIZE - 1); os.pwrite(fd, b"x", 0); os.close(fd)'
			says 'waits for every byte'; untouched`},
	})
}

func TestWriteEdits(t *testing.T) {
	writeCases(t, []writeCase{
		{name: "a close with nothing written", script: `
			: >> $R/0000/record.xml; touch $R/0001/* m/file.xml
			settled; untouched
			: > $R/0000/payload; sync $R/0000; untouched`},
		{name: "cp -r into a record that exists", script: `
			cp -r b $R/0000 && exit 1; says 'records/0000/b: a record holds no'; untouched`},
		{name: "touch completes a record", script: `
			mkdir $N; cp b/binx.xml b/payload $N; says 'waits for record.xml'
			touch $N/record.xml; soon test ! -e f.staged
			: > b/record.xml; holds a v b`},
		{name: "XML edits copy all else", script: `
			qiofs unmount m; rm f; qiofs convert before f --lfn lfn://x
			chmod 640 f; ln -s f link; qiofs mount link m --rw
			cp -r m/raw old; grep -q lfn://x old/*lfn
			echo '<edited/>' > $R/0000/record.xml; echo '<more/>' >> m/file.xml
			xml records/0000/record.xml '<edited/>'; xml file.xml $'<file/>\n<more/>'
			test "$(diff -rq old m/raw | grep -o '[a-z-]* differ$' | xargs)" = 'scidac-file-xml differ scidac-record-xml differ'
			test -L link; test $(stat -c %a f) = 640; settled`},
		{name: "an open reader is not disturbed", script: `
			exec 3< $R/0000/payload 4< $R/0001/payload
			cp -r b/. $R/0000; rm -r $R/0001
			cmp - a/payload <&3; cmp - v/payload <&4; holds b`},
		{name: "a reader of a new payload is not disturbed", script: `
			mkdir $N; cp b/payload $N; exec 3< $N/payload
			cp b/binx.xml b/record.xml $N; holds a v b
			rm -r $N; cmp - b/payload <&3; test $(stat -Lc %s /dev/fd/3) = $SIZE`},
		{name: "a payload is replaced only whole", script: `
			for path in $R/0000/payload m/npy/0000.npy; do
				fails 'not permitted' dd if=b/payload of=$path bs=4096 count=1 conv=notrunc
				fails 'not permitted' dd if=b/payload of=$path bs=4096 count=1 seek=1
				fails 'not permitted' truncate -s 4096 $path
			done
			says 'truncate it first'; untouched; settled; cmp a/payload $R/0000/payload
			truncate -s 0 $R/0000/payload
			dd if=b/payload of=$R/0000/payload bs=4096 skip=1 seek=1 conv=notrunc status=none
			says 'waits for every byte'; untouched
			dd if=b/payload of=$R/0000/payload bs=4096 count=1 conv=notrunc status=none
			cp a/record.xml b; holds b v; settled`},
		{name: "a program that fails leaves the old text", script: `
			fails '' sh -c 'echo >&2; exec > m/file.xml; echo "<half"; exit 1'
			says failed; sync m/file.xml; untouched`},
		{name: "cp -r over records", script: `
			for name in b v eo a eo z; do
				cp -r $name/. $R/0000; holds $name v; diff -r $name $R/0000; settled
			done`},
		{name: "cp -r restores an overwritten payload", script: `
			cp b/payload $R/0000; cp -r a/. $R/0000; holds a v; settled
			fails 'Invalid argument' cp b/payload $R/0001; cp -r v/. $R/0001; holds a v; settled`},
		{name: "cp -r within the mount", script: `
			cp -r $R/0001 $N; cp -r $R/0000/. $R/0001; holds a a v; settled`},
		{name: "an old payload is never reinterpreted", script: `
			cp eo/binx.xml $R/0000; says 'waits for a new payload'
			cp b/record.xml $R/0000; sync $R/0000; untouched
			cp a/record.xml a/binx.xml $R/0000; settled
			cp b/checksum $R/0000; says 'waits for a new payload'
			cp a/checksum $R/0000; settled; untouched`},
		{name: "nor is one that came with its description", script: `
			cp -r b $N; cp -r b/. $R/0000; cp b/binx.xml $R/0000; cp b/payload $R/0000; cp f before
			cp -r eo short; truncate -s 100 short/payload
			for record in $N $R/0000; do
				cp eo/binx.xml $record; says 'waits for a new payload'; untouched
				fails 'Invalid argument' cp short/* $record; untouched
			done`},
		{name: "a payload takes one late binx.xml", script: `
			cp eo/payload $R/0000; cp eo/binx.xml $R/0000; cp eo/record.xml $R/0000; holds eo v; settled
			cp a/binx.xml $R/0000; says 'waits for a new payload'; holds eo v`},
		{name: "inodes are in alphabetical order", script: `
			test "$(ls -iU $R/0000 | sort -n | awk '{print $2}' | xargs)" = 'binx.xml checksum payload record.xml'`},
		{name: "a record goes at the rmdir", script: `
			rm $R/0000/*; says rmdir; untouched
			rmdir $R/0000; holds v; settled
			test "$(ls $R) $(ls m/npy)" = '0001 0001.npy'; diff -r v $R/0001
			cp -r b $R/0000; echo '<x/>' | tee v/record.xml > $R/0001/record.xml; holds v b`},
		{name: "scratch files are never stored", script: `
			echo note > $R/0000/note; echo note > m/note; says scratch
			sync $R/0000 m/note; untouched
			rm $R/0000/note m/note; settled`},
		{name: "fsync commits", needs: writePython, script: `
			begin b; py <<<'
with open(N + "/payload", "wb") as f:
    f.write(load("b/payload")); f.flush(); sh("untouched")
    os.fsync(f.fileno()); sh("holds a v b")'
			holds a v b; settled`},
	})
}

func TestWriteBinXAsPeopleSaveIt(t *testing.T) {
	writeCases(t, []writeCase{{name: "spellings", script: `
		try() { cp eo/binx.xml kept; sed -E "$1" kept > eo/binx.xml; test "$(cat kept)" != "$(cat eo/binx.xml)"
			cp -r eo $N; holds a v eo; cmp eo/binx.xml $N/binx.xml; rm -r $N; mv kept eo/binx.xml; }
		try '1s/^/\xef\xbb\xbf/'
		try 's/$/\r/'
		try '2s/^/<!-- mine -->/'
		try 's/^ +/\t/; s/="/ = "/g'
		try 's/ xmlns="[^"]*"//'
		try 's/<(\/?)([a-zA-Z])/<\1b:\2/g; s/ xmlns=/ xmlns:b=/'
		sed -i 's/$/\r/' $R/0000/binx.xml; untouched; settled`}})
}
