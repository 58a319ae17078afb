package tests

import (
	"os"
	"strconv"
	"testing"
)

// commandPrelude gives a mount namespace a /dev of its own, and two users who are not root.
// Its mounts cannot be seen from outside, so it ends them itself.
const commandPrelude = `
mkdir dev home
mount -t tmpfs -o mode=755 tmpfs dev
mknod -m 666 dev/null c 1 3
mknod -m 666 dev/fuse c 10 229
mount --bind dev /dev
chown 65534 home
work=$PWD
trap 'cd /; { findmnt -lnt fuse.qiofs -o TARGET || true; } | while read -r point; do [[ $point != "$work"/* ]] || umount -l "$point"; done' EXIT
export PATH=$PWD/bin:/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=$PWD/home
user() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
other() { setpriv --reuid 65533 --regid 65533 --clear-groups "$@"; }
fails() { if "$@" 2>&1; then echo "expected a failure of: $*" >&2; exit 1; fi; }
`

// commandNamespaceDir returns a directory that any user may enter, with f.scidac and bin/qiofs.
func commandNamespaceDir(t *testing.T) string {
	t.Helper()
	needFUSE(t)
	needPrograms(t, "unshare", "setpriv", "findmnt", "fusermount3")
	if os.Getuid() != 0 || try(t, "/", "unshare", "--mount", "true").code != 0 {
		t.Skip("only root can make a mount namespace with its own /dev/fuse")
	}
	dir, err := os.MkdirTemp("", "qiofs-namespace-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	sh(t, readWithFixture(t, dir), "install -D "+strconv.Quote(qiofs)+" bin/qiofs; chmod -R a+rX .")
	return dir
}

func commandInNamespace(t *testing.T, dir, script string) string {
	t.Helper()
	return run(t, dir, "unshare", "--mount", "--propagation", "private", "bash", "-euo", "pipefail", "-c", commandPrelude+script)
}

func TestCommandWithoutDevFuse(t *testing.T) {
	dir := commandNamespaceDir(t)
	mustSay(t, commandInNamespace(t, dir, `
chmod 600 /dev/fuse
fails user qiofs mount f.scidac home/mnt
rm /dev/fuse
fails qiofs mount new home/mnt --create --dims 2,2
qiofs demo 2>&1
qiofs cat f.scidac file.xml`), "mode 0666", "/dev/fuse is missing", "modprobe fuse", "`qiofs cat`", readFileXML)
	readMustList(t, dir, "bin dev f.scidac home")
	readMustList(t, dir+"/home", "")
}

func TestCommandWithoutFusermount(t *testing.T) {
	mustSay(t, commandInNamespace(t, commandNamespaceDir(t), `
touch hidden
for helper in $(type -aP fusermount3 fusermount); do mount --bind hidden "$helper"; done
fails user qiofs mount f.scidac home/mnt`), "fusermount3 is missing", "install the package fuse3")
}

func TestCommandInstalledDemoAsAUser(t *testing.T) {
	dir := commandNamespaceDir(t)
	must(t, os.Remove(dir+"/bin/qiofs"))
	run(t, "..", "env", "GOBIN="+dir+"/bin", "go", "install", "./cmd/qiofs")
	mustSay(t, commandInNamespace(t, dir, "cd home; user qiofs demo"), "3 of 3 records verified", "$ qiofs unmount")
	readMustList(t, dir+"/home", "")
}

func TestCommandMountAsAUser(t *testing.T) {
	dir := commandNamespaceDir(t)
	mustSay(t, commandInNamespace(t, dir, `
fails user qiofs mount f.scidac bin
cd home
user cp ../f.scidac 'a b,c\d'
user qiofs mount 'a b,c\d' 'm n,o' --rw
user cp -r 'm n,o/records/0001' 'm n,o/records/mine'
fails user sh -c 'cd "m n,o" && qiofs unmount .'
user sh -c 'mkdir "m n,o/records/half" && echo "<a/>" > "m n,o/records/half/record.xml"'
user qiofs unmount --discard 'm n,o'
user qiofs verify 'a b,c\d'
user qiofs mount new new.d --create --dims 2,2
user qiofs unmount new.d

for signal in KILL TERM; do
	user qiofs mount new $signal
	pid=$(user grep -o '[0-9]\+' $signal/.qiofs)
	kill -$signal "$pid"
	while user stat -f $signal >/dev/null 2>&1; do sleep 0.01; done
done
fails user qiofs mount new KILL
user qiofs unmount KILL
rmdir KILL`), "fusermount3: user has no write access", "busy", "4 of 4 records verified", "stale")
	readMustList(t, dir+"/home", `a b,c\d new`)
}

func TestCommandMountIsPrivateUnlessAllowOther(t *testing.T) {
	dir := commandNamespaceDir(t)
	mustSay(t, commandInNamespace(t, dir, `
: > fuse.conf
mount --bind fuse.conf /etc/fuse.conf
qiofs mount f.scidac roots
fails other cat roots/file.xml
user qiofs mount f.scidac home/private
fails other cat home/private/file.xml
fails user qiofs mount f.scidac home/open --allow-other

echo user_allow_other > fuse.conf
user cp f.scidac home/
user qiofs mount home/f.scidac home/open --allow-other --rw
other cat home/open/file.xml
fails other mkdir home/open/records/theirs
fails other truncate -s 0 home/open/file.xml
user chmod a+w home/open/records
other cp -r home/open/records/0000 home/open/records/theirs
other mkdir home/open/records/late
for name in binx.xml payload record.xml checksum; do other cp home/open/records/0000/$name home/open/records/late; done
other cmp home/open/records/late/checksum home/open/records/theirs/checksum
user qiofs unmount home/open
user qiofs unmount home/private
qiofs unmount roots`), "roots/file.xml: Permission denied", "private/file.xml: Permission denied", "user_allow_other in /etc/fuse.conf",
		readFileXML, "theirs': Permission denied")
}

func TestCommandFromFstab(t *testing.T) {
	needPrograms(t, "mount.fuse3")
	dir := commandNamespaceDir(t)
	// mount(8) gives its helpers no PATH, so qiofs must be in a standard place.
	mustSay(t, commandInNamespace(t, dir, `
mount --bind bin /usr/local/bin
mkdir a b c
cat > fstab <<END
$PWD/f.scidac $PWD/a fuse.qiofs defaults,nofail,order=even-odd,grid=1x3x1x2 0 0
$PWD/home $PWD/b fuse.qiofs defaults 0 0
END
mount --all --fstab fstab
mount --all --fstab fstab
cp a/records/0000/payload payload
fails mkdir a/records/mine
umount a b
mount -t fuse.qiofs f.scidac c -o writable
cat c/status
qiofs unmount c
fails mountpoint a`), "Read-only file system", "3 records, writable")
	readMustEqual(t, "payload", read(t, dir, "payload"), readSplitGauge())
}

func TestCommandFromMountWithItsFlags(t *testing.T) {
	needPrograms(t, "mount.fuse3")
	dir := commandNamespaceDir(t)
	// mount.fuse3 keeps the flags to itself. They reach a helper of qiofs's own name.
	mustSay(t, commandInNamespace(t, dir, `
mount --bind bin /usr/local/bin
mkdir a b
mount -n -s -v -t fuse.qiofs f.scidac a -o noexec,sync,uid=nobody,gid=34,auto_unmount,float=32
stat -c 'owner %u:%g' a/file.xml
findmnt -no OPTIONS "$PWD/a"
umount a
ln -s qiofs bin/mount.qiofs
mount.qiofs f.scidac b -s -n -v -o rw,colour=red -t fuse.qiofs 2>&1
qiofs unmount b

user qiofs mount f.scidac home/mnt -o auto_unmount,noexec,sync
kill -KILL "$(user grep -o '[0-9]\+' home/mnt/.qiofs)"
while grep -q "$PWD/home/mnt" /proc/self/mounts; do sleep 0.01; done`), "owner 65534:34", "noexec", "sync", "colour=red", "mounted f.scidac at b")
}
