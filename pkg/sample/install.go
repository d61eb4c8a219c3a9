package sample

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"cimut/pkg/remote"
)

var (
	//go:embed shop/*.py
	sources embed.FS
	//go:embed ctl
	ctl []byte
)

// interpreter is the real program behind python3, which may be a slow wrapper.
var interpreter = sync.OnceValues(func() (string, error) {
	output, err := exec.Command("python3", "-S", "-E", "-c", "import sys; assert sys.version_info >= (3, 9); print(sys.executable)").Output()
	if err != nil {
		return "", fmt.Errorf("it needs python3, 3.9 or later, on the PATH: %w", err)
	}
	return strings.TrimSpace(string(output)), nil
})

func (s *Shop) install() error {
	python, err := interpreter()
	if err != nil {
		return err
	}
	for _, dir := range []string{s.Root, s.RunDir, s.LogDir} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	env := "SHOP_PYTHON=" + remote.Quote(python) + "\n"
	s.Ports = map[string]int{}
	for _, name := range names {
		listener, err := reservePort()
		if err != nil {
			return err
		}
		defer listener.Close()
		s.Ports[name] = listener.Addr().(*net.TCPAddr).Port
		env += fmt.Sprintf("export SHOP_%s_PORT=%d\n", strings.ToUpper(name), s.Ports[name])
	}
	s.URL = s.urlOf("api")
	return errors.Join(
		s.writeSources(),
		os.WriteFile(s.Ctl, ctl, 0o755),
		os.WriteFile(filepath.Join(filepath.Dir(s.Ctl), "env"), []byte(env), 0o644),
	)
}

func (s *Shop) writeSources() error {
	if err := os.RemoveAll(filepath.Join(s.Root, "__pycache__")); err != nil {
		return err
	}
	return fs.WalkDir(sources, "shop", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := sources.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(s.Root, entry.Name()), text, 0o644)
	})
}

// reservePort stays below the range that Linux hands out, where any connection could take the port during a restart.
func reservePort() (listener net.Listener, err error) {
	for range 100 {
		if listener, err = net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", 12000+rand.IntN(20000))); err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("find a free port: %w", err)
}
