package build

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Platform is what a program is compiled for, in Go's names.
type Platform struct{ OS, Arch string }

var platformPattern = regexp.MustCompile(`^([a-z0-9]+)/([a-z0-9]+)$`)

// ParsePlatforms reads a list such as "linux/amd64,linux/arm64". Spaces separate as commas do, and a repeat is dropped.
func ParsePlatforms(list string) ([]Platform, error) {
	var platforms []Platform
	for word := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		match := platformPattern.FindStringSubmatch(word)
		if match == nil {
			return nil, fmt.Errorf("%q is not a platform such as linux/amd64", word)
		}
		if platform := (Platform{OS: match[1], Arch: match[2]}); !slices.Contains(platforms, platform) {
			platforms = append(platforms, platform)
		}
	}
	if len(platforms) == 0 {
		return nil, fmt.Errorf("%q names no platform, such as linux/amd64", list)
	}
	return platforms, nil
}

func (p Platform) String() string { return p.OS + "/" + p.Arch }

// Executable returns the name of a program's file.
func (p Platform) Executable(name string) string {
	if p.OS == "windows" {
		return name + ".exe"
	}
	return name
}
