package notify

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodedrain/nodedrain/internal/drain/oncall"
	"github.com/nodedrain/nodedrain/internal/text"
	"github.com/nodedrain/nodedrain/internal/when"
)

const (
	// listed is how many items a message spells out.
	listed = 5
	// itemLength keeps a message within the 2,000 characters of the strictest chat service.
	itemLength = 1600

	// Items are gathered until none has come for quiet, or for longestGathering in all.
	quiet            = 2 * time.Second
	longestGathering = 20 * time.Second
	// Each reason gets a burst of messages, and then one in each period.
	burst  = 5
	period = time.Minute
)

// Message is some items of one reason. It is what an http(s) URL receives, as JSON.
type Message struct {
	Cluster string `json:"cluster"`
	Type    string `json:"type"`
	Reason  string `json:"reason"`
	// Count includes the items that are not listed.
	Count int           `json:"count"`
	Items []oncall.Item `json:"items"`
	// Text is all of the above, as a chat service gets it.
	Text string `json:"text"`
}

// digest turns any number of items into a few messages.
type digest struct {
	pending  []*gathering
	limiters map[string]*rate.Limiter
}

type gathering struct {
	Message
	first, last time.Time
}

func (d *digest) add(item oncall.Item, now time.Time) {
	i := slices.IndexFunc(d.pending, func(each *gathering) bool { return each.Reason == item.Reason })
	if i < 0 {
		i, d.pending = len(d.pending), append(d.pending, &gathering{Message: Message{Type: item.Type, Reason: item.Reason}, first: now})
	}
	g := d.pending[i]
	g.Count, g.last = g.Count+1, now
	if len(g.Items) < listed {
		g.Items = append(g.Items, item)
	}
}

// due takes the messages that may go now, and says when the next may.
func (d *digest) due(now time.Time) (messages []Message, next time.Time) {
	d.pending = slices.DeleteFunc(d.pending, func(g *gathering) bool {
		limiter := d.limiter(g.Reason)
		switch gathered := when.Earliest(g.last.Add(quiet), g.first.Add(longestGathering)); {
		case now.Before(gathered):
			next = when.Earliest(next, gathered)
		case !limiter.AllowN(now, 1):
			next = when.Earliest(next, now.Add(time.Duration((1-limiter.TokensAt(now))*float64(period))+time.Millisecond))
		default:
			messages = append(messages, g.Message)
			return true
		}
		return false
	})
	return messages, next
}

func (d *digest) limiter(reason string) *rate.Limiter {
	if d.limiters == nil {
		d.limiters = map[string]*rate.Limiter{}
	}
	if d.limiters[reason] == nil {
		d.limiters[reason] = rate.NewLimiter(rate.Every(period), burst)
	}
	return d.limiters[reason]
}

// inert keeps a reason or a pod's error from becoming a mention, a tag or a link with a false label. shoutrrr passes all of them on.
var inert = strings.NewReplacer("<", "\u2039", ">", "\u203a", "@", "@\u200b", "](", "]\u200b(")

// worded fills in the cluster and the text.
func (m Message) worded(cluster string) Message {
	heading := m.Reason
	if m.Type == corev1.EventTypeWarning {
		heading = "Warning " + heading
	}
	if m.Count > 1 {
		heading += fmt.Sprintf(", %d times", m.Count)
	}
	lines := []string{"nodedrain in " + cluster + ": " + heading}
	for _, item := range m.Items {
		lines = append(lines, text.Line(item.Message, itemLength/len(m.Items)))
	}
	if more := m.Count - len(m.Items); more > 0 {
		lines = append(lines, fmt.Sprintf("And %d more. Run: kubectl nodedrain status", more))
	}
	m.Cluster, m.Text = cluster, inert.Replace(strings.Join(lines, "\n"))
	return m
}
