// Package text makes the bounded, stable phrases that statuses, Events and the CLI share.
package text

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// Count returns "1 pod" or "3 pods".
func Count[N int | int32](n N, noun string) string {
	return fmt.Sprintf("%d %s", n, Plural(n, noun, noun+"s"))
}

// Plural picks the form of a word that goes with n.
func Plural[N int | int32](n N, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// List joins the first few items, and counts the rest: "a, b and 3 more".
func List(items []string, most int) string { return ListOf(items, len(items), most) }

// ListOf is List for items that are already only the first of a larger total.
func ListOf(items []string, total, most int) string {
	shown := items[:min(most, len(items))]
	if len(shown) >= total {
		return strings.Join(shown, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), total-len(shown))
}

// Join joins words of any string type with commas.
func Join[Word ~string](words []Word) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, ", ")
}

// Seconds is Duration for a number of seconds.
func Seconds(seconds int64) string { return Duration(time.Duration(seconds) * time.Second) }

// Duration returns a length of time in its two largest units, such as 45s, 12m, 1h30m or 16d4h.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	pair := func(large time.Duration, largeUnit string, small time.Duration, smallUnit string) string {
		if rest := d % large / small; rest > 0 {
			return fmt.Sprintf("%d%s%d%s", d/large, largeUnit, rest, smallUnit)
		}
		return fmt.Sprintf("%d%s", d/large, largeUnit)
	}
	switch {
	case d >= day:
		return pair(day, "d", time.Hour, "h")
	case d >= time.Hour:
		return pair(time.Hour, "h", time.Minute, "m")
	case d >= time.Minute:
		return pair(time.Minute, "m", time.Second, "s")
	default:
		return fmt.Sprintf("%ds", max(0, d/time.Second))
	}
}

// Plain puts other people's text on one line, without anything that a terminal would act on.
func Plain(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "?"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

// Line is Plain, cut to at most limit bytes.
func Line(s string, limit int) string {
	const ellipsis = "..."
	if s = Plain(s); len(s) <= limit {
		return s
	}
	if limit < len(ellipsis) {
		return ellipsis[:max(0, limit)]
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}

// Sentence ends a phrase with one full stop, and starts it with a capital.
func Sentence(phrase string) string {
	letters := []rune(strings.TrimSpace(phrase))
	if len(letters) == 0 {
		return ""
	}
	letters[0] = unicode.ToUpper(letters[0])
	return strings.TrimSuffix(string(letters), ".") + "."
}
