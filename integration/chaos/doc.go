// Package chaos holds the scenarios that break things on purpose: daemons that die at every write, two
// leaders, a bad API server, and people who meddle. They need the build tag chaos.
package chaos
