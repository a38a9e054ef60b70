// Command dist is make dist. Each flag's environment variable is the make variable of that name.
package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/nodedrain/nodedrain/tools/release/build"
	"github.com/nodedrain/nodedrain/tools/release/image"
)

const (
	defaultPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64"
	defaultDir       = "dist"
	// nowhere can never be resolved. krew installs from such a manifest with --archive.
	nowhere = "https://releases.invalid"
)

// A release says what to build.
type release struct {
	version   string
	platforms []build.Platform
	image     string // empty where none was named
	url       string // where the files will be served
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newApp().RunContext(ctx, os.Args)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func newApp() *cli.App {
	return &cli.App{
		Name: "dist", Usage: "build the files of a release, and publish nothing", HideHelpCommand: true,
		// None has a Value, so that an empty variable means the default too.
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "version", EnvVars: []string{"VERSION"}, Usage: "`VERSION`, such as v1.2.3 (default: from git)"},
			&cli.StringFlag{Name: "image", EnvVars: []string{"IMAGE"}, Usage: "`REGISTRY/REPOSITORY[:TAG]` for the install YAML and the chart; the tag is the version unless one is given"},
			&cli.StringFlag{Name: "platforms", EnvVars: []string{"PLATFORMS"}, Usage: "`LIST` to build the plugin for (default: " + defaultPlatforms + ")"},
			&cli.StringFlag{Name: "release-url", EnvVars: []string{"RELEASE_URL"}, Usage: "`URL` under which krew will find the archives"},
			&cli.StringFlag{Name: "dist", EnvVars: []string{"DIST"}, Usage: "`DIRECTORY` to write to (default: " + defaultDir + ")"},
		},
		Action: func(c *cli.Context) error {
			r, err := releaseOf(c)
			if err != nil {
				return err
			}
			fmt.Fprintf(c.App.ErrWriter, "Building %s %s for %v\n", plugin, r.version, r.platforms)
			files, err := r.build(c.Context, "./cmd/"+plugin)
			if err != nil {
				return err
			}
			if err := write(cmp.Or(c.String("dist"), defaultDir), files, c.App.Writer); err != nil {
				return err
			}
			if r.image == "" {
				fmt.Fprintf(c.App.ErrWriter, "Without IMAGE, %s names an image that no registry has, and the chart needs --set image.\n", installFile)
			}
			return nil
		},
	}
}

// releaseOf checks every flag, since the build that follows takes minutes.
func releaseOf(c *cli.Context) (r release, err error) {
	if c.Args().Present() {
		return r, fmt.Errorf("unexpected argument %q", c.Args().First())
	}
	if r.version = c.String("version"); r.version == "" {
		if r.version, err = build.Version(c.Context); err != nil {
			return r, err
		}
	}
	if err := build.CheckVersion(r.version); err != nil {
		return r, err
	}
	if r.platforms, err = build.ParsePlatforms(cmp.Or(c.String("platforms"), defaultPlatforms)); err != nil {
		return r, err
	}
	if c.String("image") != "" {
		tag, err := image.ParseName(c.String("image"), r.version)
		if err != nil {
			return r, err
		}
		r.image = tag.String()
	}
	r.url = strings.TrimSuffix(cmp.Or(c.String("release-url"), nowhere), "/")
	if parsed, err := url.Parse(r.url); err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" {
		return r, fmt.Errorf("the release's URL %q is not of the form https://HOST/PATH", r.url)
	}
	return r, nil
}
