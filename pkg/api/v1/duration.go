package v1

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// Duration is a length of time such as 90s, 1h30m or 17d. It stays the text that the user wrote, so
// that decoding an object never fails on it and GitOps tools see no drift.
//
// +kubebuilder:validation:MaxLength=64
// +kubebuilder:validation:XValidation:rule=`self == '0' || size(self) > 0 && self.matches('^([0-9]{1,4}([.][0-9]{1,3})?d)?([0-9]{1,5}([.][0-9]{1,3})?h)?([0-9]{1,7}([.][0-9]{1,3})?m)?([0-9]{1,9}([.][0-9]{1,9})?s)?([0-9]{1,9}ms)?$')`,message="must be a duration such as 90s, 1h30m or 17d, largest unit first and under 10000d"
type Duration string

// durationSyntax is the schema's rule above. Its digit counts keep every match from overflowing.
var durationSyntax = regexp.MustCompile(
	`^(?:([0-9]{1,4}(?:[.][0-9]{1,3})?)d)?((?:[0-9]{1,5}(?:[.][0-9]{1,3})?h)?(?:[0-9]{1,7}(?:[.][0-9]{1,3})?m)?(?:[0-9]{1,9}(?:[.][0-9]{1,9})?s)?(?:[0-9]{1,9}ms)?)$`)

// Parse returns the length of time. It accepts exactly what the schema accepts.
func (d Duration) Parse() (time.Duration, error) {
	if d == "0" || d == "0s" {
		return 0, nil
	}
	parts := durationSyntax.FindStringSubmatch(string(d))
	if d == "" || parts == nil {
		return 0, fmt.Errorf("%q is not a duration such as 90s, 1h30m or 17d, largest unit first and under 10000d", string(d))
	}
	// The zeros stand in for a part that was left out.
	days, err := strconv.ParseFloat("0"+parts[1], 64)
	if err != nil {
		return 0, err
	}
	rest, err := time.ParseDuration("0s" + parts[2])
	if err != nil {
		return 0, err
	}
	return time.Duration(days*float64(24*time.Hour)).Round(time.Millisecond) + rest, nil
}
