// Package scenarios tests nodedrain from outside, on a real control plane.
// docs/contributing/testing.md says how to run them and how to add one.
package scenarios
