// Package sharing lets the processes of one host use one mount, which ends with the last of them.
//
// They meet at an abstract Unix socket that is named after the mount point. Whoever
// binds it starts the server and hands it the socket. A connection is a use of the
// mount, so one that is killed is counted out too, and nothing is left on any disk.
package sharing

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"
)

// A Use is one process's hold on a mount.
type Use struct {
	conn    *net.UnixConn
	replies *json.Decoder
}

// Join returns a use of the mount at dir, which is a resolved path. If no other
// process has one, it calls start with the socket for the server's [NewUsers].
// The terms say what is mounted, and must be the same for all.
func Join(dir, terms string, start func(socket *os.File) error) (*Use, error) {
	namespace, _ := os.Readlink("/proc/self/ns/mnt") // containers may share a network, and have mounts of their own
	address := &net.UnixAddr{Net: "unix", Name: fmt.Sprintf("@qiofs/%x", sha256.Sum256(fmt.Append(nil, os.Getuid(), namespace, dir)))}
	for range 1000 {
		conn, err := connect(address, start)
		if errors.Is(err, errLostRace) {
			time.Sleep(10 * time.Millisecond)
			continue
		} else if err != nil {
			return nil, err
		}
		use, theirs := &Use{conn, json.NewDecoder(conn)}, ""
		switch {
		case !isOwnUser(conn):
			err = fmt.Errorf("%s: another user has taken the socket for this directory: choose another", dir)
		case use.replies.Decode(&theirs) != nil: // that server failed, or was ending
		case theirs != terms:
			err = fmt.Errorf("%s: another command is using it for %s: choose another directory", dir, theirs)
		default:
			return use, nil
		}
		if conn.Close(); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("%s: the server of another command does not answer", dir)
}

var errLostRace = errors.New("another process has the socket, and does not listen")

func connect(address *net.UnixAddr, start func(*os.File) error) (*net.UnixConn, error) {
	listener, err := net.ListenUnix("unix", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		conn, err := net.DialUnix("unix", nil, address)
		if err != nil {
			return nil, errLostRace
		}
		return conn, nil
	} else if err != nil {
		return nil, err
	}
	defer listener.Close()
	socket, err := listener.File()
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	// Connecting first means that the server has a user from the start, even if this process dies.
	conn, err := net.DialUnix("unix", nil, address)
	if err != nil {
		return nil, err
	}
	if err := start(socket); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// A Farewell is what the server tells its last user, since status goes with the mount.
type Farewell struct {
	Log    []string // its latest errors and warnings
	Staged []string // what is not in the file
	Error  string   // of the unmount
}

// Leave ends the use. If it was the last, Leave returns after the unmount.
func (u *Use) Leave() (f Farewell) {
	defer u.conn.Close()
	if u.conn.CloseWrite() != nil || u.replies.Decode(&f) != nil {
		f.Error = "the mount's server ended before the command did"
	}
	return f
}

// Users are the server's side.
type Users struct {
	listener net.Listener
	terms    string
}

// NewUsers takes over the socket.
func NewUsers(socket *os.File, terms string) (*Users, error) {
	defer socket.Close()
	listener, err := net.FileListener(socket)
	return &Users{listener, terms}, err
}

// AwaitLast serves the users until none is left. The last of them waits until dismiss
// is called, and so does any newcomer, who then starts a server of its own.
func (u *Users) AwaitLast() (dismiss func(Farewell)) {
	joined, left := make(chan net.Conn), make(chan net.Conn)
	go u.accept(joined)
	for count := 0; ; {
		select {
		case conn := <-joined:
			count++
			go func() {
				_ = json.NewEncoder(conn).Encode(u.terms) // if it is gone, the read ends too
				_, _ = io.Copy(io.Discard, conn)
				left <- conn
			}()
		case conn := <-left:
			if count--; count > 0 {
				reply(conn, Farewell{})
				continue
			}
			return func(f Farewell) {
				u.listener.Close()
				for newcomer := range joined {
					newcomer.Close()
				}
				reply(conn, f)
			}
		}
	}
}

func (u *Users) accept(joined chan<- net.Conn) {
	defer close(joined)
	for {
		switch conn, err := u.listener.Accept(); {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, until a user leaves
			time.Sleep(100 * time.Millisecond)
		case isOwnUser(conn.(*net.UnixConn)):
			joined <- conn
		default:
			conn.Close()
		}
	}
}

func reply(conn net.Conn, f Farewell) {
	_ = json.NewEncoder(conn).Encode(f) // it may have been killed
	conn.Close()
}
