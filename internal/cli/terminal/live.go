package terminal

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/nodedrain/nodedrain/internal/text"
)

// Frame is what a live view shows at one moment.
type Frame []Section

// Section is a heading, a paragraph and a table. Any of them may be empty.
type Section struct {
	Tone    Tone
	Heading string
	Text    string
	Rows    [][]string
}

// Live keeps a frame at the bottom of the screen, under lines that scroll away.
type Live struct {
	program *tea.Program
	width   int
	done    chan struct{}
}

// StartLive takes over the terminal until Stop. It calls interrupt when the person presses Ctrl-C, which
// sends no signal meanwhile.
func (c Console) StartLive(interrupt func()) *Live {
	live := &Live{
		program: tea.NewProgram(screen{interrupt: interrupt}, tea.WithInput(c.In), tea.WithOutput(c.Out), tea.WithoutSignalHandler()),
		width:   NewPrinter(c.Out).width,
		done:    make(chan struct{}),
	}
	go func() {
		defer close(live.done)
		if _, err := live.program.Run(); err != nil {
			// Without its terminal, the snapshot has nobody to show anything to.
			interrupt()
		}
	}()
	return live
}

// Show replaces the frame.
func (l *Live) Show(frame Frame) { l.program.Send(frame) }

// Note adds a line above the frame, for good.
func (l *Live) Note(tone Tone, line string) {
	lines := wrap(line, l.width-2)
	for i := range lines {
		lines[i] = tone.render(lines[i])
	}
	l.program.Send(tea.Println(strings.Join(lines, "\n  "))())
}

// Stop clears the frame, and gives the terminal back.
func (l *Live) Stop() {
	l.Show(nil)
	l.program.Quit()
	<-l.done
}

type screen struct {
	interrupt     func()
	frame         Frame
	width, height int
}

func (screen) Init() tea.Cmd { return nil }

func (s screen) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case Frame:
		s.frame = message
	case tea.WindowSizeMsg:
		s.width, s.height = message.Width, message.Height
	case tea.KeyPressMsg:
		if message.String() == "ctrl+c" {
			s.interrupt()
		}
	}
	return s, nil
}

func (s screen) View() tea.View { return tea.NewView(s.frame.Render(s.width, s.height)) }

// Render lays the frame out. What does not fit the height is counted, since a frame that is taller than
// the screen cannot be drawn over. A size of zero is an unknown one.
func (f Frame) Render(width, height int) string {
	width = min(cmp.Or(width, pipeWidth), maxWidth)
	var lines []string
	for _, section := range f {
		lines = append(lines, section.render(width)...)
	}
	if room := cmp.Or(height, pipeHeight) - 2; room > 0 && len(lines) > room {
		lines = append(lines[:room], Faint.render(fmt.Sprintf("  and %s", text.Count(len(lines)-room, "more line"))))
	}
	return strings.Join(lines, "\n")
}

const pipeHeight = 24

func (s Section) render(width int) []string {
	var lines []string
	if s.Heading != "" {
		lines = append(lines, s.Tone.render(cut(text.Plain(s.Heading), width)))
	}
	if s.Text != "" {
		for _, line := range wrap(s.Text, width-2) {
			lines = append(lines, "  "+line)
		}
	}
	for _, line := range tabulate(s.Rows) {
		lines = append(lines, Faint.render(cut("    "+line, width)))
	}
	return lines
}
