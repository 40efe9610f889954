package rebuild

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A checkout is the user's folder, and what git knows of it. Outside git, both sets are empty.
type checkout struct {
	folder     string
	tracked    map[string]bool // files, and the folders that hold them
	ignored    map[string]bool // files, and folders of which all is ignored
	commitTime string          // in seconds since 1970
}

func readCheckout(ctx context.Context, folder string) (*checkout, error) {
	c := &checkout{folder: folder, tracked: map[string]bool{}, ignored: map[string]bool{}}
	// Without git, or where it tracks nothing, the folder is an unpacked release or the like.
	tracked, _ := c.git(ctx, "ls-files", "-z", "--cached", "--recurse-submodules")
	if tracked == "" {
		return c, nil
	}
	for path := range strings.SplitSeq(tracked, "\x00") {
		for ; path != "" && path != "."; path = filepath.Dir(path) {
			c.tracked[path] = true
		}
	}
	ignored, err := c.git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	for path := range strings.SplitSeq(ignored, "\x00") {
		if path != "" {
			c.ignored[strings.TrimSuffix(path, "/")] = true
		}
	}
	c.commitTime, _ = c.git(ctx, "log", "-1", "--no-show-signature", "--format=%ct") // there may be no commit yet
	return c, nil
}

func (c *checkout) git(ctx context.Context, arguments ...string) (string, error) {
	git := exec.CommandContext(ctx, "git", arguments...)
	git.Dir = c.folder
	var complaint strings.Builder
	git.Stderr = &complaint
	out, err := git.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", arguments[0], err, strings.TrimSpace(complaint.String()))
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// cloneHistory gives the copy of a linked worktree or a submodule a repository of its own. Their
// .git is a file that points to the user's, which the build must not write to.
func (c *checkout) cloneHistory(ctx context.Context, copied string) error {
	if info, _ := os.Lstat(filepath.Join(c.folder, ".git")); info == nil || info.IsDir() || len(c.tracked) == 0 {
		return nil
	}
	if _, err := c.git(ctx, "clone", "--quiet", "--shared", "--no-checkout", ".", copied); err != nil {
		return err
	}
	repository, err := c.git(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return err
	}
	index, err := os.ReadFile(filepath.Join(repository, "index"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(copied, ".git", "index"), index, 0o644)
}
