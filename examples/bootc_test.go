package examples

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// bootc tells the status in one file. A switch replaces that with another, if the test has prepared one.
const bootc = `
case $1 in
status) cat status ;;
switch)
	[ ! -e offline ] || exit 10
	if [ -e "switched-to-${2##*:}" ]; then cat "switched-to-${2##*:}" >status; else echo "Image specification is unchanged."; fi ;;
*) exit 2 ;;
esac
`

// status is bootc's, for a host that has booted a tag. more are further fields.
func status(booted, more string) string {
	return fmt.Sprintf(`{"status": {"staged": null, "rollback": null, "rollbackQueued": false, "booted": {%s} %s}}`, image(booted), more)
}

func image(tag string) string {
	return `"image": {"image": {"image": "registry.example.com/os/node:` + tag + `", "transport": "registry"}}`
}

func staged(tag string) string { return `, "staged": {` + image(tag) + `}` }

func bootcHost(t *testing.T, status string) host {
	t.Helper()
	h := newHost(t, "bootc")
	self, err := os.Executable()
	require.NoError(t, err)
	h.link("jq", self)
	h.standIn("bootc", bootc)
	h.write("status", status)
	return h
}

func TestBootcIsCurrentOnlyOnceTheImageHasBooted(t *testing.T) {
	h := bootcHost(t, status("v1", ""))
	h.write("switched-to-v2", status("v1", staged("v2")))
	h.expect("check v1", current, "")
	h.expect("check v2", needed, "runs registry.example.com/os/node:v1")
	h.expect("apply v2", needed, "")
	h.expect("check v2", needed, "")

	h.remove("switched-to-v2")
	h.expect("apply v2", needed, "unchanged") // an agent that was killed repeats it

	h.write("status", status("v2", ""))
	h.expect("check v2", current, "")
}

func TestBootcIsNotCurrentIfTheNextBootWouldLeaveTheImage(t *testing.T) {
	for _, pending := range []string{staged("v2"), `, "rollbackQueued": true, "rollback": {` + image("v2") + `}`} {
		bootcHost(t, status("v1", pending)).expect("check v1", needed, "next boot would start registry.example.com/os/node:v2")
	}
}

func TestBootcAsksForNoRebootUnlessItWouldStartTheImage(t *testing.T) {
	for _, pending := range []string{"", `, "staged": {"downloadOnly": true, ` + image("v2") + `}`} {
		bootcHost(t, status("v1", pending)).expect("apply v2", failed, "would still start registry.example.com/os/node:v1")
	}
	h := bootcHost(t, status("v1", ""))
	h.write("offline", "")
	h.expect("apply v2", failed, "could not switch")
}

// Exit code 10 would have the node drained for an update that cannot work.
func TestBootcsCheckFailsWhereItCannotTell(t *testing.T) {
	bootcHost(t, `{"status": {"booted": null}}`).expect("check v2", failed, "not booted from a bootc image")
	bootcHost(t, "no JSON").expect("check v2", failed, "could not read")
	for program, phrase := range map[string]string{"jq": "jq could not", "bootc": "bootc could not"} {
		h := bootcHost(t, status("v2", ""))
		h.remove("bin/" + program)
		h.expect("check v2", failed, phrase)
	}
}
