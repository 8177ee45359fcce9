package forge

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

func (c *client) Status(ctx context.Context, repo, commit, statusContext string) (Status, error) {
	return ask(c, "read a commit status", repo, func() (Status, error) {
		if err := checkStatusKey(commit, statusContext); err != nil {
			return Status{}, err
		}
		return c.driver.status(ctx, repo, commit, statusContext)
	})
}

func (c *client) SetStatus(ctx context.Context, repo string, head Head, status Status) error {
	return c.do("set a commit status", repo, func() error {
		if err := checkStatusKey(head.Commit, status.Context); err != nil {
			return err
		}
		if knownState(string(status.State)) != status.State {
			return fmt.Errorf("unknown state %q", status.State)
		}
		status = c.dialect.status(status)
		if c.alreadySet(ctx, repo, head.Commit, status) {
			return nil
		}
		return c.driver.setStatus(repeatable(ctx), repo, head, status)
	})
}

// alreadySet spares a write on every cycle: forges keep each one, and GitHub
// refuses any after the thousandth. In doubt it says no, so that a failed read
// cannot leave an old success standing.
func (c *client) alreadySet(ctx context.Context, repo, commit string, status Status) bool {
	current, err := c.driver.status(ctx, repo, commit, status.Context)
	status.Author = current.Author
	if err != nil || current != status {
		return false
	}
	self, err := c.Identity(ctx)
	return err == nil && self.Login == current.Author
}

// checkStatusKey refuses a branch name, which could move between the verdict and the status.
func checkStatusKey(commit, statusContext string) error {
	if (len(commit) != 40 && len(commit) != 64) || strings.Trim(commit, "0123456789abcdef") != "" {
		return fmt.Errorf("%q is not a full commit id", commit)
	}
	if statusContext == "" {
		return errors.New("the context is empty")
	}
	return nil
}

// knownState reads any state that driftgate does not write as an error, never as a success.
func knownState(name string) StatusState {
	switch state := StatusState(name); state {
	case StatusPending, StatusSuccess, StatusFailure, StatusError:
		return state
	default:
		return StatusError
	}
}
