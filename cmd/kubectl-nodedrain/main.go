// kubectl-nodedrain is the kubectl plugin: it checks, runs, follows and explains drains.
package main

import (
	"os"

	"github.com/nodedrain/nodedrain/internal/plugin"
)

func main() {
	os.Exit(plugin.Main(os.Args, plugin.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
