package examples

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	oldKernel = "6.1.0-9-amd64"
	newKernel = "6.1.0-18-amd64"
)

// aptGet upgrades the kernel as plain Debian does, with no reboot-required. Like the real one, it only warns of a
// mirror that it cannot reach, unless it is told otherwise.
const aptGet = `
case " $* " in
*" update "*)
	if [ -e locked ]; then
		echo "E: Could not get lock /var/lib/apt/lists/lock. It is held by process 7 (apt-get)"
		exit 100
	elif [ -e offline ]; then
		echo "W: Failed to fetch"
		case " $* " in *" --error-on=any "*) exit 100 ;; esac
	elif [ ! -e no-sources ]; then
		: >fetched
	fi ;;
*" indextargets "*) [ -e no-sources ] || echo "Created-By: Packages" ;;
*" dist-upgrade "*)
	[ ! -e disk-full ] || exit 100
	[ ! -e half-configured ] || exit 100
	[ ! -e fetched ] || : >boot/vmlinuz-` + newKernel + ` ;;
*) exit 100 ;;
esac
`

// dpkg cannot answer a question about a changed configuration file, as it has no input.
const dpkg = `
case " $* " in
" --compare-versions "*) [ "$3" = gt ] && [ "$2" != "$4" ] && [ "$(printf '%s\n' "$2" "$4" | sort -V | tail -n 1)" = "$2" ] ;;
*" --force-confold "*) [ ! -e broken-script ] || exit 10; rm -f half-configured ;;
*) [ ! -e half-configured ] ;;
esac
`

func debian(t *testing.T) host {
	t.Helper()
	h := newHost(t, "apt")
	h.standIn("apt-get", aptGet)
	h.standIn("dpkg", dpkg)
	h.write("boot/vmlinuz-"+oldKernel, "")
	h.boot("first", oldKernel)
	return h
}

func (h host) boot(id, kernel string) {
	h.write("proc/sys/kernel/random/boot_id", id+"\n")
	h.standIn("uname", "echo "+kernel)
}

// upgraded returns a host that runs the revision v2.
func upgraded(t *testing.T) host {
	t.Helper()
	h := debian(t)
	h.expect("apply v2", needed, "")
	h.boot("second", newKernel)
	h.expect("check v2", current, "")
	return h
}

func TestAptIsCurrentOnlyAfterTheUpgradeAndAReboot(t *testing.T) {
	h := debian(t)
	h.expect("check v2", needed, "no revision")
	assert.False(t, h.has("fetched"), "check changes nothing")

	h.expect("apply v2", needed, "")
	assert.True(t, h.has("boot/vmlinuz-"+newKernel))
	h.expect("check v2", needed, "has not rebooted")
	h.expect("apply v2", needed, "") // an agent that was killed repeats it, and nothing is left to install

	h.boot("second", newKernel)
	h.expect("check v2", current, "")
	h.expect("check v3", needed, "revision v2 is installed")
	h.write("var/run/reboot-required", "")
	h.expect("check v2", needed, "reboot-required exists")
}

func TestAptStampsNothingAfterAFailure(t *testing.T) {
	for fault, phrase := range map[string]string{
		"offline":       "could not fetch",
		"no-sources":    "no sources",
		"disk-full":     "could not upgrade",
		"broken-script": "could not finish", // whose exit code 10 must not ask for a reboot
	} {
		t.Run(fault, func(t *testing.T) {
			h := upgraded(t)
			h.write(fault, "")
			h.expect("apply v3", failed, phrase)
			h.boot("third", newKernel)
			h.expect("check v3", needed, "")
			h.expect("check v2", needed, "")

			h.remove(fault)
			h.expect("apply v3", needed, "")
		})
	}
}

func TestAptFinishesARunThatWasCutShort(t *testing.T) {
	h := debian(t)
	h.write("half-configured", "")
	h.expect("apply v2", needed, "")
	assert.True(t, h.has("boot/vmlinuz-"+newKernel))
}

func TestAptWantsTheNewestKernelOfTheFlavourThatRuns(t *testing.T) {
	h := upgraded(t)
	h.write("boot/vmlinuz-6.1.0-30-rt-amd64", "")
	h.expect("check v2", current, "")
	h.boot("third", oldKernel)
	h.expect("check v2", needed, newKernel+" is installed, but "+oldKernel+" runs")

	h.boot("fourth", newKernel)
	h.write("boot/vmlinuz-6.12.38+deb13-amd64", "")
	h.expect("check v2", needed, "6.12.38+deb13-amd64 is installed")
}

func TestAptDoesNotTrustAStampThatNamesNoBoot(t *testing.T) {
	for _, stamp := range []string{"v2\n", "v2 fir", ""} {
		h := debian(t)
		h.write("var/lib/nodedrain/revision", stamp)
		h.expect("check v2", needed, "")
	}
}

func TestAptWaitsForTheHostsOwnTimersButNotForEver(t *testing.T) {
	h := debian(t)
	h.write("locked", "")
	h.standIn("sleep", "")
	h.expect("apply v2", failed, "Could not get lock")
	h.standIn("sleep", "rm locked")
	h.expect("apply v2", needed, "")
}

func TestAptDoesNotPretendToRollBack(t *testing.T) {
	h := upgraded(t)
	h.write("disk-full", "")
	h.expect("apply v3", failed, "could not upgrade")
	h.remove("disk-full")
	h.expect("apply v2", needed, "") // v3 was never installed whole

	h.expect("apply v3", needed, "")
	h.boot("third", newKernel)
	h.expect("apply v2", failed, "cannot go back from v3 to v2")
	h.expect("check v2", needed, "revision v3 is installed")
	h.expect("apply v4", needed, "")
}

func TestAptUpgradesOnEachRound(t *testing.T) {
	h := upgraded(t)
	for i, round := range []string{"v2.r20270103-220000", "v2.r20270201-220000", "r20270301-220000"} {
		h.remove("fetched")
		h.expect("check "+round, needed, "")
		h.expect("apply "+round, needed, "")
		assert.True(t, h.has("fetched"), round)
		h.boot(string(rune('a'+i)), newKernel)
		h.expect("check "+round, current, "")
	}
}
