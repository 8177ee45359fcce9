package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/rs/zerolog"
	"github.com/urfave/cli/v2"

	"github.com/driftgate/driftgate/internal/service"
)

func (s *session) serveCommand() *cli.Command {
	return &cli.Command{
		Name:  "serve",
		Usage: "watch many repositories: gate their pull requests, and open their syncs",
		Description: "With --once, exits 1 if any repository could not be handled. Drift alone is handled, and exits 0.\n\n" +
			examples("driftgate serve --config serve.toml", "driftgate serve --config serve.toml --once --shard 0/4"),
		Flags: []cli.Flag{
			stringFlag("config", "read the forges and repositories from `FILE`"),
			&cli.BoolFlag{Name: "once", Usage: "run one cycle and exit, without pages or webhooks"},
			&cli.StringFlag{Name: "shard", Value: "0/1", Usage: "take share `I/N` of the repositories, where I counts from 0"},
		},
		Action: serve,
	}
}

func serve(c *cli.Context) error {
	shard, err := service.ParseShard(c.String("shard"))
	if err != nil {
		return usageError(c, err.Error())
	}
	config, err := readServiceConfig(c)
	if err != nil {
		return err
	}
	ctx, restore := signal.NotifyContext(c.Context, syscall.SIGTERM, os.Interrupt)
	defer restore()
	context.AfterFunc(ctx, restore) // A second signal ends the draining.

	options := service.Options{Shard: shard, Version: version()}
	if c.Bool("once") {
		status := service.Once(ctx, config, options)
		zerolog.Ctx(ctx).Info().Int("repositories", len(status.Repos)).Int("unhandled", status.Unhandled()).Msg("the cycle has ended")
		if status.Unhandled() > 0 {
			return errFail
		}
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Listen)
	if err != nil {
		return fmt.Errorf("%w; set listen to a free address", err)
	}
	return service.Serve(ctx, config, options, listener)
}

func readServiceConfig(c *cli.Context) (*service.Config, error) {
	path := c.String("config")
	if path == "" {
		return nil, usageError(c, "serve needs --config FILE")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.String("C"), path)
	}
	config, err := service.ReadConfig(path, service.Environment{Getenv: os.Getenv, Serving: !c.Bool("once")})
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(config.Cache, 0o700); err != nil {
		return nil, fmt.Errorf("making the cache: %w; set cache to a directory that can be written", err)
	}
	// No git process inherits a secret: each gets only the token of the forge that it talks to.
	for _, variable := range config.SecretVariables {
		if err := os.Unsetenv(variable); err != nil {
			return nil, err
		}
	}
	return config, nil
}
