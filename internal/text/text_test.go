package text_test

import (
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"github.com/nodedrain/nodedrain/internal/text"
)

func TestPhrases(t *testing.T) {
	for _, pair := range [][2]string{
		{"1 pod", text.Count(1, "pod")},
		{"0 pods", text.Count(0, "pod")},
		{"a, b", text.List([]string{"a", "b"}, 2)},
		{"a and 1 more", text.List([]string{"a", "b"}, 1)},
		{"a, b and 7 more", text.ListOf([]string{"a", "b"}, 9, 3)},
		{"0s", text.Duration(-time.Second)},
		{"59s", text.Duration(time.Minute - 1)},
		{"12m", text.Duration(12 * time.Minute)},
		{"1h30m", text.Duration(90*time.Minute + time.Second)},
		{"16d4h", text.Duration(388 * time.Hour)},
		{"a [2J b c", text.Plain(" a\x1b[2J\n\tb\u202ec ")},
		{"é...", text.Line("éééé", 6)},
		{"Été.", text.Sentence("été")},
		{"Done.", text.Sentence("done. ")},
		{"", text.Sentence(" ")},
	} {
		assert.Equal(t, pair[0], pair[1])
	}
}

func FuzzLineIsBoundedAndValid(f *testing.F) {
	f.Add("héllo\nworld", uint8(5))
	f.Add("hello\xff", uint8(2))
	f.Fuzz(func(t *testing.T, s string, limit uint8) {
		line := text.Line(s, int(limit))
		assert.LessOrEqual(t, len(line), int(limit))
		assert.True(t, utf8.ValidString(line))
		assert.NotContains(t, line, "\n")
	})
}
