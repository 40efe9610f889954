//go:build !unix

package facts

func umaskAndKernel() (umask, kernel string) { return "", "" }
