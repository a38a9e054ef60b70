package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Window is a stretch of time that comes round on some days of the week.
type Window struct {
	// The days on which it opens, such as [Sat, Sun]. Without any, it opens every day.
	//
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=7
	// +kubebuilder:validation:items:MaxLength=9
	// +kubebuilder:validation:XValidation:rule=`self.all(d, d.matches('^(?i)((mon|fri|sun)(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|sat(urday)?)$'))`,message="the days are Mon, Tue, Wed, Thu, Fri, Sat and Sun"
	Days []string `json:"days,omitempty"`

	// The time of day at which it opens, on a 24-hour clock, such as "02:00".
	//
	// +kubebuilder:validation:MaxLength=5
	// +kubebuilder:validation:XValidation:rule=`self.matches('^([01]?[0-9]|2[0-3]):[0-5][0-9]$')`,message="must be a time of day from 00:00 to 23:59"
	Start string `json:"start"`

	// How long it stays open, in elapsed time. It may run past midnight.
	//
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="a window that lasts no time never opens"
	Duration Duration `json:"duration"`

	// The time zone of days and start, such as Europe/Berlin.
	//
	// +optional
	// +kubebuilder:default=UTC
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule=`self.matches('^[A-Za-z]') && self != 'Local' && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0`,message="must be a time zone such as UTC or Europe/Berlin"
	TimeZone string `json:"timeZone,omitempty"`
}

// Freeze is one stretch of time in which no routine drain starts, even if a window is open.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.from) || self.from < self.until`,message="a freeze's from must be before its until"
type Freeze struct {
	// When it begins, such as 2027-11-24T00:00:00Z. Without it, it has begun.
	//
	// +optional
	From *metav1.Time `json:"from,omitempty"`

	// When it ends.
	Until metav1.Time `json:"until"`

	// Why, for people. Statuses and Events quote it.
	//
	// +optional
	// +kubebuilder:validation:MaxLength=128
	Reason string `json:"reason,omitempty"`
}
