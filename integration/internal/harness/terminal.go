package harness

import (
	"io"
	"strings"
	"sync"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

// Keys to type into a Terminal.
const (
	Enter = "\r"
	Down  = "\x1b[B"
	CtrlC = "\x03"
)

// The screen is tall enough that nothing scrolls away.
const columns, rows = 80, 200

// A Terminal is the plugin in a pseudo-terminal, with an emulator that draws what a person would see.
type Terminal struct {
	run      *Run
	keyboard io.Writer
	drawn    chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
}

// StartInTerminal starts the plugin in a terminal of 80 columns. env adds to its environment.
func (s *Scenario) StartInTerminal(env []string, args ...string) *Terminal {
	s.t.Helper()
	run := &Run{s: s, cmd: s.pluginCommand(args)}
	run.cmd.Env = append(append(run.cmd.Env, "TERM=xterm-256color"), env...)
	device := must(pty.StartWithSize(run.cmd, &pty.Winsize{Cols: columns, Rows: rows}))(s)
	term := &Terminal{run: run, keyboard: device, drawn: make(chan struct{}), screen: vt.NewEmulator(columns, rows)}
	s.t.Cleanup(func() {
		if s.t.Failed() {
			s.t.Logf("The screen of %v:\n%s", args, term.Screen())
		}
		_ = device.Close()
		_ = term.screen.InputPipe().(io.Closer).Close()
	})

	// Both copies end with an error when the other side closes.
	go func() { _, _ = io.Copy(device, term.screen) }()
	go func() {
		defer close(term.drawn)
		_, _ = io.Copy(io.MultiWriter(term, &run.stdout), device)
	}()
	return term
}

// Write draws the plugin's output.
func (t *Terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Write(p)
}

// Screen returns the text on the screen.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	var lines []string
	for line := range strings.Lines(t.screen.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.TrimSpace(strings.Join(lines, "\n")) + "\n"
}

// Await waits until the screen shows a text, wherever its lines are broken.
func (t *Terminal) Await(text string) {
	t.run.s.t.Helper()
	t.run.s.Await("the screen to show "+text, func() bool { return strings.Contains(Unwrapped(t.Screen()), text) })
}

// Answer waits for a prompt, and types keys.
func (t *Terminal) Answer(prompt string, keys ...string) {
	t.run.s.t.Helper()
	t.Await(prompt)
	_, err := io.WriteString(t.keyboard, strings.Join(keys, ""))
	require.NoError(t.run.s.t, err)
}

// Wait waits for the plugin to exit. The outcome's Stdout is every byte that it sent to the terminal.
func (t *Terminal) Wait() Outcome {
	t.run.s.t.Helper()
	<-t.drawn
	return t.run.Wait()
}

// Unwrapped undoes the line breaks of prose and of commands, so that a test can look for a phrase.
func Unwrapped(output string) string {
	return strings.Join(strings.Fields(strings.NewReplacer("\\\n", " ", "┃", " ").Replace(output)), " ")
}
