package examples

import (
	"testing"
)

// imageHost has a script whose check and apply exit with what the files of those names say.
func imageHost(t *testing.T, check, apply string) host {
	t.Helper()
	h := newHost(t, "from-image")
	h.link("sh", "/bin/sh")
	h.standIn("nsenter", `shift 8; exec "$@"`)
	h.standIn("systemctl", `echo "systemctl $*"`)
	h.standIn("sleep", "")
	h.write("node-update", `echo "$1 $2"; code=$(cat "$1"); [ "$1" = check ] || [ ! -e works ] || echo 0 >check; exit "$code"`)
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
