package examples

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// imageHost has a script whose check and apply exit with what the files of those names say.
func imageHost(t *testing.T, check, apply string) host {
	t.Helper()
	h := newHost(t, "from-image")
	h.link("sh", "/bin/sh")
	h.standIn("nsenter", `shift 8; exec "$@"`)
	h.standIn("systemctl", `echo "systemctl $*"`)
	h.standIn("sleep", "")
	h.standIn("curl", `case "$(cat) $*" in "Authorization: Bearer secret "*" https://[fd00::1]:443/api/v1/nodes/n1") cat node ;; *) exit 22 ;; esac`)
	self, err := os.Executable()
	require.NoError(t, err)
	h.link("jq", self)
	h.write("var/run/secrets/kubernetes.io/serviceaccount/token", "secret")
	h.write("node", `{"spec": {"unschedulable": true}}`)
	h.boot("first", oldKernel)
	h.write("node-update", `echo "$1 $2"; [ "$1" = check ] || [ ! -e uncordons ] || echo '{}' >node; code=$(cat "$1"); [ "$1" = check ] || [ ! -e works ] || echo 0 >check; exit "$code"`)
	h.write("check", check)
	h.write("apply", apply)
	return h
}

func TestAnImageSucceedsOnlyOnceItsHostRunsTheRevision(t *testing.T) {
	imageHost(t, "0", "1").expect("", current, "check v2")
	imageHost(t, "10", "10").expect("", failed, "apply v2\nsystemctl reboot")
	imageHost(t, "10", "3").expect("", failed, "apply v2 ended with exit code 3")
	imageHost(t, "1", "0").expect("", failed, "check v2 ended with exit code 1")

	h := imageHost(t, "10", "0")
	h.expect("", failed, "still needs an update")
	h.write("works", "")
	h.expect("", current, "apply v2\ncheck v2")
}

func TestAnImageNeverRebootsANodeThatIsUncordoned(t *testing.T) {
	h := imageHost(t, "10", "10")
	h.write("uncordons", "")
	h.expect("", failed, "apply v2\nsomeone has uncordoned n1")
	h.expect("", failed, "check v2\nsomeone has uncordoned n1")
	h.remove("node")
	h.expect("", failed, "cannot tell whether n1 is still cordoned")
}

func TestAnImageRebootsOnlyOnceForADrain(t *testing.T) {
	h := imageHost(t, "10", "10")
	h.expect("", failed, "apply v2\nsystemctl reboot")
	h.expect("", failed, "check v2\nsystemctl reboot")
	h.boot("second", oldKernel)
	h.expect("", failed, "check v2\nthe host still needs an update after its reboot")
}
