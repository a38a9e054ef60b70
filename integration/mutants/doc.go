// Package mutants shows that the scenarios can fail. It takes one safeguard at a time out of the product,
// without touching the checkout, and expects a test to notice. That needs the build tag chaos.
package mutants
