// Command image is make image and make deploy. Each flag's environment variable is the make variable of that name.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/tools/release/build"
	"github.com/nodedrain/nodedrain/tools/release/image"
)

const (
	defaultPlatforms = "linux/amd64,linux/arm64"
	defaultArchive   = "bin/nodedrain-image.tar"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newApp(build.Program, os.Stdout, os.Stderr).RunContext(ctx, os.Args)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func newApp(compile image.Compiler, out, progress io.Writer) *cli.App {
	spec := []cli.Flag{
		variable("image", "`REGISTRY/REPOSITORY[:TAG]`; the tag is the version unless one is given"),
		variable("platforms", "`LIST` to build for (default: "+defaultPlatforms+")"),
		variable("version", "`VERSION` that the programs report (default: from git)"),
	}
	withSpec := func(action func(*cli.Context, image.Spec) error) cli.ActionFunc {
		return func(c *cli.Context) error {
			spec, err := specOf(c, announcing(compile, progress))
			if err != nil {
				return err
			}
			return action(c, spec)
		}
	}
	return &cli.App{
		Name: "image", Usage: "build nodedrain's container image, and install it", HideHelpCommand: true, Writer: out, ErrWriter: progress,
		Commands: []*cli.Command{
			{
				Name: "build", Usage: "push the image to IMAGE, or without one write it to a tarball", Action: withSpec(buildImage),
				Flags: append([]cli.Flag{
					variable("archive", "write the image to this `FILE`, and push nothing (default without IMAGE: "+defaultArchive+")"),
				}, spec...),
			},
			{
				Name: "deploy", Usage: "push the image, and install the manifests with it", Action: withSpec(deploy),
				Flags: append([]cli.Flag{
					variable("components", "`LIST` from manifests/components to add"),
					variable("kube-context", "`CONTEXT` to install into (default: kubectl's current one)"),
				}, spec...),
			},
		},
	}
}

// variable returns a flag with no Value, because make passes a variable that is not set as an empty one.
func variable(name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, EnvVars: []string{strings.ToUpper(strings.ReplaceAll(name, "-", "_"))}}
}

func announcing(compile image.Compiler, progress io.Writer) image.Compiler {
	return func(ctx context.Context, name string, platform build.Platform, version, dir string) (string, error) {
		fmt.Fprintf(progress, "Building %s %s for %s\n", name, version, platform)
		return compile(ctx, name, platform, version, dir)
	}
}

func specOf(c *cli.Context, compile image.Compiler) (spec image.Spec, err error) {
	if c.Args().Present() {
		return spec, fmt.Errorf("unexpected argument %q", c.Args().First())
	}
	spec = image.Spec{Programs: image.Daemons, Version: c.String("version"), Compile: compile}
	if spec.Platforms, err = build.ParsePlatforms(cmp.Or(c.String("platforms"), defaultPlatforms)); err != nil {
		return spec, err
	}
	if spec.Version == "" {
		if spec.Version, err = build.Version(c.Context); err != nil {
			return spec, err
		}
	}
	return spec, spec.Check()
}

func buildImage(c *cli.Context, spec image.Spec) error {
	tag, err := image.ParseName(cmp.Or(c.String("image"), image.Placeholder), spec.Version)
	if err != nil {
		return err
	}
	index, err := spec.Build(c.Context)
	if err != nil {
		return err
	}
	if c.String("image") != "" && c.String("archive") == "" {
		pushed, err := image.Push(c.Context, index, tag)
		if err == nil {
			fmt.Fprintf(c.App.Writer, "Pushed %s\n", pushed)
		}
		return err
	}
	file := cmp.Or(c.String("archive"), defaultArchive)
	if err := image.Save(index, tag, file); err != nil {
		return fmt.Errorf("writing %s: %w", file, err)
	}
	fmt.Fprintf(c.App.Writer, "Wrote %s, which holds %s\n", file, tag)
	return nil
}

func deploy(c *cli.Context, spec image.Spec) error {
	if c.String("image") == "" {
		return errors.New("no image is published, so name a repository that you can push to and your nodes can pull from: " +
			"make deploy IMAGE=registry.example.com/nodedrain")
	}
	tag, err := image.ParseName(c.String("image"), spec.Version)
	if err != nil {
		return err
	}
	installation := image.Installation{
		Manifests:  os.DirFS("manifests"),
		Components: strings.Fields(strings.ReplaceAll(c.String("components"), ",", " ")),
		Kubectl: func(ctx context.Context, args ...string) *exec.Cmd {
			return exec.CommandContext(ctx, "kubectl", args...)
		},
	}
	return image.Deploy(c.Context, spec, tag, installation, c.String("kube-context"), c.App.Writer)
}
