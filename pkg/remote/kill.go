package remote

import (
	"context"
	"strconv"
	"time"
)

const (
	killTimeout = 5 * time.Second
	// killGroup ends the process group of pid $1, which under sudo is not led by it.
	killGroup = `read -r stat <"/proc/$1/stat" && set -- ${stat##*) } && [ "$3" -gt 1 ] && kill -TERM "-$3"`
)

// stop ends the command if it still runs, without blocking.
// OpenSSH passes no signal to root's processes, and sudo passes it to the shell alone, so for those a second command does it.
func (p *process) stop() {
	pid := p.pid.Load()
	asRoot := p.link.User() == "root" || p.command.Root && p.client.config.Sudo
	select {
	case <-p.closed:
	default:
		if asRoot && pid > 1 && p.command.Script != killGroup {
			go p.kill(pid)
			return
		}
	}
	p.session.stop()
}

func (p *process) kill(pid int64) {
	defer p.session.stop()
	ctx, cancel := context.WithTimeout(p.client.life, killTimeout)
	defer cancel()
	_, _ = p.client.Run(ctx, Command{Script: killGroup, Args: []string{strconv.FormatInt(pid, 10)}, Root: true})
}
