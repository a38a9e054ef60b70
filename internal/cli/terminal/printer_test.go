package terminal

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func printed(use func(*Printer)) string {
	var out strings.Builder
	use(NewPrinter(&out))
	return out.String()
}

func TestNothingFromTheClusterActsOnTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\r\nb"
	out := printed(func(p *Printer) {
		p.Say(Bad, "%s", hostile)
		p.Item(Good, "Label: ", "%s", hostile)
		p.Log("%s", hostile)
		p.Command(0, hostile)
		p.Table([][]string{{hostile, hostile}}, true)
	})
	assert.Equal(t, 6, strings.Count(out, "a [2J b"))
	assert.Equal(t, 5, strings.Count(out, "\n"))
}

func TestALongCommandIsContinuedOutsideItsQuotes(t *testing.T) {
	out := printed(func(p *Printer) {
		p.Command(2, `kubectl patch pdb a-budget-with-a-long-name -n shop --type=merge -p '{"spec": {"minAvailable": 2}}' --context='a b'`)
	})
	assert.Equal(t, "  kubectl patch pdb a-budget-with-a-long-name -n shop --type=merge -p \\\n"+
		`    '{"spec": {"minAvailable": 2}}' --context='a b'`+"\n", out)
}

func TestProseBreaksOnlyAtSpaces(t *testing.T) {
	name := "shop/" + strings.Repeat("cart-", 10)
	assert.Equal(t, "Pods: "+name+"\n      "+name+"\n", printed(func(p *Printer) { p.Item(Plain, "Pods: ", "%s %[1]s", name) }))
}

func TestATablesLastCellSurvivesANarrowTerminal(t *testing.T) {
	const why = "1 pod remaining. 1 is left to finish: default/train-0, which has run for 16d and has no deadline."
	for _, name := range []string{"n1", "ip-10-120-200-113.eu-central-1.compute.internal"} {
		out := printed(func(p *Printer) { p.Table([][]string{{"NODE", "STATE", "WHY"}, {name, "Draining", why}}, false) })
		assert.Contains(t, strings.Join(strings.Fields(out), " "), name+" Draining "+why)
		for line := range strings.Lines(out) {
			assert.LessOrEqual(t, len(line), pipeWidth+1, out)
		}
	}
}
