package loopback

import (
	"context"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gliderlabs/ssh"
	"github.com/pkg/sftp"
	gossh "golang.org/x/crypto/ssh"
)

// grace is how long a command whose session is gone gets between SIGTERM and SIGKILL.
const grace = time.Second

// session serves one channel. The library's own handler would not tell when the client has closed it.
func (s *Server) session(_ *ssh.Server, _ *gossh.ServerConn, offer gossh.NewChannel, _ ssh.Context) {
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	started := false
	for request := range requests {
		var payload struct{ Value string }
		var serve func() int
		switch {
		case gossh.Unmarshal(request.Payload, &payload) != nil:
		case request.Type == "signal":
			cancel()
		case request.Type == "exec":
			serve = func() int { return s.run(ctx, channel, payload.Value) }
		case request.Type == "subsystem" && payload.Value == "sftp":
			serve = func() int { return s.serveFiles(channel) }
		}
		accepted := serve != nil && !started
		_ = request.Reply(accepted, nil)
		if accepted {
			started = true
			s.spawn(channel, serve)
		}
	}
}

func (s *Server) spawn(channel gossh.Channel, serve func() int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	s.commands.Go(func() {
		_, _ = channel.SendRequest("exit-status", false, gossh.Marshal(struct{ Code uint32 }{uint32(serve())}))
		channel.Close()
	})
}

func (s *Server) serveFiles(channel gossh.Channel) int {
	server, err := sftp.NewServer(channel, sftp.WithServerWorkingDirectory(s.home))
	if err != nil || server.Serve() != nil {
		return 1
	}
	return 0
}

// run returns the script's exit status. If ctx ends first, it ends the script's whole process group.
func (s *Server) run(ctx context.Context, channel gossh.Channel, script string) int {
	command := exec.CommandContext(ctx, "/bin/sh", "-c", script)
	command.Dir = s.home
	// As under sshd, a command sees nothing of the server's environment, with its secrets.
	command.Env = []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "USER=" + os.Getenv("USER"), "SHELL=/bin/sh"}
	command.Stdout, command.Stderr = channel, channel.Stderr()
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	command.WaitDelay = grace
	input, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		_, _ = io.WriteString(channel.Stderr(), err.Error()+"\n")
		return 127
	}
	go func() {
		_, _ = io.Copy(input, channel)
		input.Close()
	}()
	_ = command.Wait() // the state tells
	if ctx.Err() != nil {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
	}
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return command.ProcessState.ExitCode()
}
