// Command pinned installs pinned programs if they are not cached yet, and prints their paths.
package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/nodedrain/nodedrain/tools/programs"
)

var pinned = map[string]func(context.Context) (string, error){
	"actionlint":    programs.Actionlint,
	"alertmanager":  programs.Alertmanager,
	"etcd":          programs.Etcd,
	"golangci-lint": programs.Linter,
	"goreleaser":    programs.GoReleaser,
	"helm":          programs.Helm,
	"kubernetes":    programs.Kubernetes,
	"kwok":          programs.Kwok,
	"prometheus":    programs.Prometheus,
	"promtool":      programs.Promtool,
}

func main() {
	if err := install(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pinned:", err)
		os.Exit(1)
	}
}

func install(names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	for _, name := range names {
		find, ok := pinned[name]
		if !ok {
			return fmt.Errorf("%q is not one of %v", name, slices.Sorted(maps.Keys(pinned)))
		}
		path, err := find(ctx)
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
