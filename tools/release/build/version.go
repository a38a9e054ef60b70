package build

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// CheckVersion accepts only what can serve at once as a chart's version, krew's, and an image's tag.
func CheckVersion(version string) error {
	if version == "" || semver.Canonical(version) != version {
		return fmt.Errorf("the version %q is not of the form v1.2.3 or v1.2.3-rc.1", version)
	}
	return nil
}

// Version names the checkout as Go would: by its commit's tag, or else by a pseudo-version that sorts after the last one.
// Uncommitted changes add "-dirty" to a pseudo-version, so that they never pass for a release.
func Version(ctx context.Context) (string, error) {
	var commit, changes, tagsHere, tagsBefore string
	for answer, args := range map[*string][]string{
		&commit:     {"log", "-1", "--no-show-signature", "--format=%ct %H"},
		&changes:    {"status", "--porcelain"},
		&tagsHere:   {"tag", "--points-at", "HEAD"},
		&tagsBefore: {"tag", "--merged", "HEAD"},
	} {
		var err error
		if *answer, err = output(exec.CommandContext(ctx, "git", args...)); err != nil {
			return "", fmt.Errorf("git cannot tell the version, so set VERSION: %w", err)
		}
	}
	if tag := highest(tagsHere); tag != "" && changes == "" {
		return tag, nil
	}

	stamp, hash, _ := strings.Cut(commit, " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return "", fmt.Errorf("reading the commit's time: %w", err)
	}
	last := highest(tagsBefore)
	version := module.PseudoVersion(semver.Major(last), last, time.Unix(seconds, 0), hash[:12])
	if changes != "" {
		version += "-dirty"
	}
	return version, nil
}

// highest returns the highest of the tags that are versions, or "".
func highest(tags string) string {
	versions := slices.DeleteFunc(strings.Fields(tags), func(tag string) bool { return CheckVersion(tag) != nil })
	return slices.MaxFunc(append(versions, ""), semver.Compare)
}
