// Package artifacts tests what a user gets: the files of make dist, and go install in a fresh clone.
// Its tests have the build tag dist, because they compile everything anew.
package artifacts
