// Package version says which build of nodedrain this is.
package version

import "runtime/debug"

// stamped is set by the linker in a release: see package tools/release/build.
var stamped string

// String returns the release's version, else the one that the Go toolchain took from the module or from git, else "devel".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
