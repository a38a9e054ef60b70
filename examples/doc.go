// Package examples holds the tests of the example hooks.
package examples
