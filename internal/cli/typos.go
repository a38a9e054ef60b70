package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/xrash/smetrics"

	"github.com/nodedrain/nodedrain/internal/cli/exit"
	"github.com/nodedrain/nodedrain/internal/cli/lookup"
)

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if args[0] == "cordon" {
		return exit.Usage("there is no cordon here: use kubectl cordon, or kubectl nodedrain drain to empty the node too")
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(append(names, cmd.Name()), cmd.Aliases...)
	}
	return exit.Usage("unknown command %q%s; see kubectl nodedrain --help", args[0], correction(args[0], names))
}

func flagError(cmd *cobra.Command, err error) error {
	nearest := ""
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		nearest = correction("--"+unknown.GetSpecifiedName(), names)
	}
	return exit.Usage("%v%s; see %s --help", err, nearest, cmd.CommandPath())
}

// correction offers only a word of which typed is a slip: one letter off, jumbled, or cut short. The nearest of all
// words may mean the opposite, as --disable-eviction does of --enable-eviction, or do more harm, as retire does than retry.
func correction(typed string, words []string) string {
	const shortestPrefix = 4
	letters := func(word string) []rune { return slices.Sorted(slices.Values([]rune(word))) }
	return lookup.DidYouMean(typed, slices.DeleteFunc(words, func(word string) bool {
		isCutShort := len(strings.TrimLeft(typed, "-")) >= shortestPrefix && strings.HasPrefix(word, typed)
		return !isCutShort && !slices.Equal(letters(typed), letters(word)) && smetrics.WagnerFischer(typed, word, 1, 1, 1) > 1
	}))
}
