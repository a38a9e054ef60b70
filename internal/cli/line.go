package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// line is a command line taken apart. urfave/cli stops reading flags at the first argument, which would
// make "run n1 --dry-run" drain n1. So it is given the flags alone, and never sees an argument.
type line struct {
	// command is nil for a line that only asks for help.
	command   *command
	flags     []string
	arguments []string
	// open is the last flag if it still lacks its value.
	open string
}

func (l line) forParser() []string {
	if l.command == nil {
		return []string{"--help"}
	}
	return slices.Concat([]string{l.command.name}, l.flags)
}

// parseLine accepts flags anywhere, as kubectl does.
func parseLine(words []string, all []command, shared []cli.Flag) (line, error) {
	l, err := splitLine(words, all, shared)
	if err == nil && l.open != "" {
		err = usage("%s needs a value", l.open)
	}
	return l, err
}

func splitLine(words []string, all []command, shared []cli.Flag) (line, error) {
	var l line
	known := slices.Clone(shared)
	// A flag may come before the name of its command. No two commands disagree on whether one has a value.
	for _, each := range all {
		known = append(known, each.flags...)
	}
	for i, word := range words {
		switch {
		case l.open != "":
			l.flags, l.open = append(l.flags, l.open+"="+word), ""
		case word == "--":
			l.arguments = append(l.arguments, words[i+1:]...)
			return l, nil
		case len(word) > 1 && word[0] == '-':
			l.addFlag(word, known)
		case l.command != nil:
			l.arguments = append(l.arguments, word)
		case word == "help":
			l.flags = append(l.flags, "--help")
		default:
			index := slices.IndexFunc(all, func(each command) bool { return each.name == word })
			if index < 0 {
				return l, usage("unknown command %q%s; see kubectl nodedrain --help", word, didYouMean(word, namesOf(all)))
			}
			l.command = &all[index]
		}
	}
	return l, nil
}

func (l *line) addFlag(word string, known []cli.Flag) {
	name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
	isShort := !strings.HasPrefix(word, "--")
	switch {
	case takesValue(known, name) && !hasValue:
		l.open = word
	case isShort && len(name) > 1 && findFlag(known, name) == nil && takesValue(known, name[:1]):
		// -ojson, -lpool=web
		l.flags = append(l.flags, word[:2]+"="+word[2:])
	default:
		l.flags = append(l.flags, word)
	}
}

func findFlag(known []cli.Flag, name string) cli.Flag {
	if i := slices.IndexFunc(known, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) }); i >= 0 {
		return known[i]
	}
	return nil
}

func takesValue(known []cli.Flag, name string) bool {
	switch flag := findFlag(known, name).(type) {
	case *cli.GenericFlag:
		optional, ok := flag.Value.(interface{ IsBoolFlag() bool })
		return !ok || !optional.IsBoolFlag()
	case cli.DocGenerationFlag:
		return flag.TakesValue()
	default:
		return false
	}
}

func namesOf(all []command) []string {
	names := make([]string, len(all))
	for i, each := range all {
		names[i] = each.name
	}
	return names
}
