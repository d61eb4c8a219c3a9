package remote

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sync/atomic"
	"time"

	"github.com/pkg/sftp"
)

// sftpGrace lets the work of a caller who gave up finish, since stopping it ends the session that others share.
const sftpGrace = time.Second

const runSFTPServer = `
[ -z "$1" ] || exec "$1"
for dir in /usr/lib/openssh /usr/libexec/openssh /usr/lib/ssh /usr/libexec/ssh /usr/libexec /usr/lib; do
	[ ! -x "$dir/sftp-server" ] || exec "$dir/sftp-server"
done
echo "sftp-server is in none of the usual places: install it, or set sftp_server" >&2
exit 127`

// fileSession is the SFTP session that all callers share.
type fileSession struct {
	*sftp.Client
	session *session
	broken  atomic.Bool
}

// SFTP calls use with the cached SFTP session, which is root's if Config.Sudo is set.
func (c *Client) SFTP(ctx context.Context, use func(*sftp.Client) error) error {
	files, err := c.fileSession(ctx)
	if err != nil {
		return err
	}
	defer files.session.link.release()
	finished := make(chan struct{})
	defer close(finished)
	defer context.AfterFunc(ctx, func() {
		for _, end := range []func() error{files.session.Close, files.session.link.Close} {
			select {
			case <-finished:
				return
			case <-time.After(sftpGrace):
				files.broken.Store(true)
				go func() { _ = end() }()
			}
		}
	})()
	err = use(files.Client)
	if err != nil && (files.broken.Load() || errors.Is(err, sftp.ErrSSHFxConnectionLost)) {
		files.broken.Store(true)
		return c.unreachable(ctx, err)
	}
	return err
}

// ReadFile returns a regular file's content, as root if Config.Sudo is set.
func (c *Client) ReadFile(ctx context.Context, path string) (content []byte, err error) {
	began := false
	read := func(files *sftp.Client) (err error) {
		began = true
		if content, err = readFile(files, path); err != nil {
			return &fs.PathError{Op: "read", Path: c.config.SSH + ":" + path, Err: err}
		}
		return nil
	}
	if err = c.SFTP(ctx, read); began && errors.Is(err, ErrUnreachable) {
		err = c.SFTP(ctx, read) // the cached session was dead
	}
	return content, err
}

func readFile(files *sftp.Client, path string) ([]byte, error) {
	tooLarge := fmt.Errorf("larger than %d MiB", MaxBytes>>20)
	info, err := files.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() > MaxBytes:
		return nil, tooLarge
	}
	file, err := files.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { go file.Close() }()
	// One large read is sent as many requests at once. Only a file that has grown, or is in /proc, fills the spare byte.
	content := make([]byte, info.Size()+1)
	n, err := file.ReadAt(content, 0)
	if errors.Is(err, io.EOF) {
		return content[:n], nil
	} else if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		content = nil // files in /proc must be read in one piece
	}
	rest, err := io.ReadAll(bufio.NewReaderSize(io.NewSectionReader(file, int64(len(content)), MaxBytes+1), math.MaxInt16))
	if content = append(content, rest...); len(content) > MaxBytes {
		return nil, tooLarge
	}
	return content, err
}

// fileSession returns a live session whose link the caller must release.
func (c *Client) fileSession(ctx context.Context) (*fileSession, error) {
	if err := c.opening.Acquire(ctx, 1); err != nil {
		return nil, c.unreachable(ctx, err)
	}
	defer c.opening.Release(1)
	if c.files != nil && c.life.Err() == nil && !c.files.broken.Load() && c.files.session.link.use() {
		return c.files, nil
	}
	s, output, explain, err := c.startSFTPServer(ctx)
	if err != nil {
		return nil, err
	}
	files := &fileSession{session: s}
	files.Client, err = until(ctx, func() (*sftp.Client, error) {
		client, err := sftp.NewClientPipe(&sftpPipe{Reader: output, files: files}, &sftpPipe{files: files})
		if err != nil {
			return nil, explain(err)
		}
		return client, nil
	})
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("start SFTP: %w", err)
	}
	c.files = files
	return files, nil
}

// startSFTPServer also returns a function that tells why the server did not answer.
func (c *Client) startSFTPServer(ctx context.Context) (*session, *bufio.Reader, func(error) error, error) {
	if c.config.Sudo {
		p, err := c.start(ctx, Command{Script: runSFTPServer, Args: []string{c.config.SFTPServer}, Root: true})
		if err != nil {
			return nil, nil, nil, err
		}
		return p.session, p.stdout, func(cause error) error {
			result, err := p.wait(ctx)
			return errors.Join(err, c.failure(result), cause)
		}, nil
	}
	s, err := c.open(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	accepted, err := until(ctx, func() (bool, error) { return s.SendRequest("subsystem", true, wireString("sftp")) })
	if !accepted {
		s.stop()
		if err != nil {
			return nil, nil, nil, c.unreachable(ctx, err)
		}
		return nil, nil, nil, fmt.Errorf("%s: sshd has no sftp Subsystem", c.config.SSH)
	}
	return s, bufio.NewReader(s), func(cause error) error { return c.unreachable(ctx, cause) }, nil
}

// sftpPipe carries the protocol, and marks the session as broken before any caller sees an error from it.
type sftpPipe struct {
	*bufio.Reader
	files   *fileSession
	started bool
}

func (p *sftpPipe) Read(buffer []byte) (int, error) {
	// A login shell may print text first. The first packet starts with a zero byte.
	for !p.started {
		if next, err := p.Peek(1); err != nil || next[0] == 0 {
			p.started = true
		} else {
			_, _ = p.Discard(1)
		}
	}
	return p.note(p.Reader.Read(buffer))
}

func (p *sftpPipe) Write(data []byte) (int, error) {
	n, err := p.note(p.files.session.Write(data))
	if err != nil {
		err = sftp.ErrSSHFxConnectionLost // a channel's io.EOF would pass for the end of a file
	}
	return n, err
}

func (p *sftpPipe) Close() error { return p.files.session.Close() }

func (p *sftpPipe) note(n int, err error) (int, error) {
	if err != nil {
		p.files.broken.Store(true)
	}
	return n, err
}
