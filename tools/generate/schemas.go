package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
)

var (
	timeField  = regexp.MustCompile(`(?m)^( +)format: date-time\n(?: +pattern: .*\n)?`)
	int32Field = regexp.MustCompile(`(?m)^( +)format: int32\n( +maximum: .*\n)?( +minimum: .*\n)?`)
)

// timePattern takes an offset only in years where the time is still one of four digits in UTC.
const timePattern = `^([0-9-]{10}T[0-9:]{8}([.][0-9]+)?Z|[12][0-9-]{9}T[0-9:]{8}([.][0-9]+)?[+-](0[0-9]|1[0-4]):[0-5][0-9])`

// tightenSchemas makes the API server refuse the times and numbers that Go cannot decode, such as a time
// with a lower-case z. Its own checks of those formats let them through, and one such object would make
// every list of its kind fail. Markers will not do: the times in conditions are in a type that is not ours.
func tightenSchemas() error {
	files, err := definitionFiles()
	if err != nil {
		return err
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		crd := timeField.ReplaceAllString(string(content), "${1}format: date-time\n${1}pattern: "+timePattern+"$$\n")
		crd = int32Field.ReplaceAllStringFunc(crd, func(field string) string {
			parts := int32Field.FindStringSubmatch(field)
			indent := parts[1]
			return indent + "format: int32\n" + cmp.Or(parts[2], indent+"maximum: 2147483647\n") + cmp.Or(parts[3], indent+"minimum: -2147483648\n")
		})
		if err := os.WriteFile(file, []byte(crd), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func definitionFiles() ([]string, error) {
	return filepath.Glob(filepath.Join(root, "manifests", "crds", "*.yaml"))
}
