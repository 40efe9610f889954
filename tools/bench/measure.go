//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A cost is the wall time of some commands, and the largest resident size of any process in them.
type cost struct {
	seconds float64
	peakKiB int64
}

func (c cost) String() string { return fmt.Sprintf("%.2f s | %d MiB", c.seconds, c.peakKiB>>10) }

// measure runs commands side by side. Each has to exit with the given status.
func measure(status int, commands ...[]string) (cost, error) {
	errs, peaks := make([]error, len(commands)), make([]int64, len(commands))
	var running sync.WaitGroup
	start := time.Now()
	for i, args := range commands {
		running.Go(func() {
			cmd := exec.CommandContext(context.Background(), args[0], args[1:]...)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
				errs[i] = errors.Join(fmt.Errorf("%s did not exit with %d: %s", args, status, &stderr), err)
			} else if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
				peaks[i] = int64(usage.Maxrss) //nolint:unconvert // the type varies by architecture
			}
		})
	}
	running.Wait()
	result := cost{seconds: time.Since(start).Seconds()}
	for _, peak := range peaks {
		result.peakKiB = max(result.peakKiB, peak)
	}
	return result, errors.Join(errs...)
}

// fastest returns the least time and the most memory of several runs.
func fastest(runs, status int, commands ...[]string) (best cost, err error) {
	for run := range runs {
		next, err := measure(status, commands...)
		if err != nil {
			return best, err
		}
		if best.peakKiB = max(best.peakKiB, next.peakKiB); run == 0 || next.seconds < best.seconds {
			best.seconds = next.seconds
		}
	}
	return best, nil
}

// floor measures the least that any differ has to do for a pair: diff -rq for directories, and for
// packages xz -dc -T0 of both sides at once. It is zero for other pairs.
func (b bench) floor(name string) (cost, error) {
	left, right, err := sides(name)
	if info, statErr := os.Stat(left); err != nil || statErr != nil {
		return cost{}, errors.Join(err, statErr)
	} else if info.IsDir() {
		return fastest(*runs, 1, []string{"diff", "-rq", left, right})
	}
	var commands [][]string
	for _, side := range []string{left, right} {
		members, err := b.packedMembers(filepath.Dir(side))
		if err != nil || members == nil {
			return cost{}, err
		}
		commands = append(commands, append([]string{"xz", "-dc", "-T0"}, members...))
	}
	return fastest(*runs, 0, commands...)
}

// packedMembers extracts the xz members of the packages in a folder.
func (b bench) packedMembers(folder string) (members []string, err error) {
	packages, err := filepath.Glob(filepath.Join(folder, "*.deb"))
	for _, deb := range packages {
		dir, errDir := os.MkdirTemp(b.scratch, "")
		_, errAr := measure(0, []string{"ar", "x", "--output", dir, deb})
		found, errGlob := filepath.Glob(filepath.Join(dir, "*.xz"))
		members, err = append(members, found...), errors.Join(err, errDir, errAr, errGlob)
	}
	return members, err
}
