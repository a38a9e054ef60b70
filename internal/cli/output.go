package cli

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"sigs.k8s.io/yaml"
)

// output is the value of -o.
type output string

var outputs = []string{"json", "yaml", "wide"}

func (o *output) addFlags(flags *pflag.FlagSet) {
	flags.VarP(o, "output", "o", "print in this `FORMAT`: json, yaml or wide")
}

func (o *output) String() string { return string(*o) }
func (o *output) Type() string   { return "format" }

func (o *output) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(outputs, value) {
		return errors.New("the formats are json, yaml and wide")
	}
	*o = output(value)
	return nil
}

func (o *output) isStructured() bool { return *o == "json" || *o == "yaml" }

func (o *output) isWide() bool { return *o == "wide" }

// report writes a command's result: the value for a program, or else whatever forPeople prints.
func (s *session) report(value any, forPeople func()) error {
	if !s.output.isStructured() {
		forPeople()
		return nil
	}
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil && s.output == "yaml" {
		encoded, err = yaml.JSONToYAML(encoded)
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(s.Out, strings.TrimSuffix(string(encoded), "\n")+"\n")
	return err
}
