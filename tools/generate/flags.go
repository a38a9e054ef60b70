package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

var (
	// A program's version changes with every commit.
	versionSection = regexp.MustCompile(`(?m)^VERSION:\n.*\n\n`)
	commandList    = regexp.MustCompile(`(?s)Commands:\n(.*?)\n\n`)
)

// flags asks the programs themselves.
func flags(ctx context.Context, p *page) error {
	dir, err := os.MkdirTemp("", "nodedrain-reference-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", dir, root+"/cmd/...").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	section := func(heading, program string, args ...string) (string, error) {
		cmd := exec.CommandContext(ctx, filepath.Join(dir, program), append(args, "--help")...)
		cmd.Env = []string{}
		help, err := cmd.Output()
		p.text("%s\n\n```text\n%s\n```", heading, strings.TrimSpace(versionSection.ReplaceAllString(string(help), "")))
		return string(help), err
	}

	p.text("# Flags")
	p.text("What each program's `--help` prints. The daemons log JSON to standard error, and never read `~/.kube/config`.")
	for _, daemon := range []string{"coordinator", "agent"} {
		if _, err := section("## The "+daemon, daemon); err != nil {
			return err
		}
	}
	help, err := section("## kubectl nodedrain", "kubectl-nodedrain")
	if err != nil {
		return err
	}
	for line := range strings.Lines(commandList.FindStringSubmatch(help)[1]) {
		command := strings.Fields(line)[0]
		if _, err := section("### "+command, "kubectl-nodedrain", command); err != nil {
			return err
		}
	}
	return nil
}
