// kubectl-nodedrain is the kubectl plugin: it checks, runs, follows and explains drains.
package main

import (
	"os"

	"github.com/nodedrain/nodedrain/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args, cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
