package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"bindiff/diff"
)

// toolFolder holds the copies that --difftool is given, while it runs.
var toolFolder struct {
	sync.Mutex
	path string
}

// runDifftool runs the user's command on copies of two files. Its exit status is its own opinion
// of them, and is ignored.
func (c *config) runDifftool(names [2]string, content [2]diff.File) {
	paths, err := copyForTool(names, content)
	if err == nil {
		tool := exec.CommandContext(context.Background(), "/bin/sh", "-c", c.difftool+` "$@"`, "sh", paths[0], paths[1])
		tool.Stdin, tool.Stdout, tool.Stderr = os.Stdin, os.Stdout, os.Stderr
		err = tool.Run()
	}
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		warn("--difftool on %s: %v", names[0], err)
	}
	removeToolFolder()
}

// copyForTool writes the files as "a" and "b". Of their own names they keep only a plain suffix, by
// which tools choose how to show them.
func copyForTool(names [2]string, content [2]diff.File) (paths [2]string, err error) {
	toolFolder.Lock()
	defer toolFolder.Unlock()
	if toolFolder.path, err = os.MkdirTemp("", "bindiff-"); err != nil {
		return paths, err
	}
	for side, stem := range [2]string{"a", "b"} {
		suffix := filepath.Ext(names[side])
		if len(suffix) > 12 || strings.Trim(suffix, ".abcdefghijklmnopqrstuvwxyz0123456789") != "" {
			suffix = ""
		}
		paths[side] = filepath.Join(toolFolder.path, stem+suffix)
		file, err := os.Create(paths[side])
		if err != nil {
			return paths, err
		}
		_, err = io.Copy(file, io.NewSectionReader(content[side], 0, content[side].Size()))
		if err = errors.Join(err, file.Close()); err != nil {
			return paths, err
		}
	}
	return paths, nil
}

func removeToolFolder() {
	toolFolder.Lock()
	defer toolFolder.Unlock()
	if err := os.RemoveAll(toolFolder.path); err != nil {
		warn("%v", err)
	}
	toolFolder.path = ""
}
