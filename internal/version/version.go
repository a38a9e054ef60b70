// Package version says which build of nodedrain this is.
package version

import "runtime/debug"

// String returns the module version that the Go toolchain stamped into the program, or "devel".
func String() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
