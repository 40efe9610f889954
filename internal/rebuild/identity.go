package rebuild

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// setIdentity gives the build its user and host: in namespaces, where every program sees them, or
// else through variables and stand-ins for the programs that scripts ask.
func (e *environment) setIdentity(namespace []string, newUser, newHost bool) error {
	if newUser {
		e.user = otherUser
		e.variables["USER"], e.variables["LOGNAME"] = otherUser, otherUser
	}
	if newHost {
		e.host = otherHost
		e.variables["HOSTNAME"] = otherHost
	}
	if !newUser && !newHost {
		return nil
	}
	if namespace != nil {
		return e.enterNamespace(namespace, newUser, newHost)
	}
	var errs []error
	if newUser {
		errs = append(errs, e.standIn("whoami", "exec echo "+otherUser), e.standIn("id", answerIf(`-un | -nu | "-u -n"`, otherUser)))
	}
	if newHost {
		errs = append(errs, e.standIn("hostname", answerIf(`"" | -s | -f | --short | --fqdn`, otherHost)), e.standIn("uname", answerIf("-n", otherHost)))
	}
	return errors.Join(errs...)
}

func answerIf(arguments, answer string) string {
	return fmt.Sprintf(`case "$*" in %s) exec echo %s ;; esac`, arguments, answer)
}

// enterNamespace sets the namespaces up as their root, and then becomes the build's user.
func (e *environment) enterNamespace(enter []string, newUser, newHost bool) error {
	var steps []string
	var errs []error
	prepend := func(file, line string) {
		original, err := os.ReadFile(file)
		if err != nil {
			return // a system without the file looks no name up in it
		}
		changed := filepath.Join(e.helpers, filepath.Base(file))
		errs = append(errs, os.WriteFile(changed, append([]byte(line+"\n"), original...), 0o644))
		steps = append(steps, "mount --bind "+quote(changed)+" "+file)
	}
	if newHost {
		steps = append(steps, "hostname "+otherHost)
		prepend("/etc/hosts", "127.0.1.1 "+otherHost)
	}
	uid, gid := os.Getuid(), os.Getgid()
	if newUser {
		uid, gid = otherID, otherID
		prepend("/etc/passwd", fmt.Sprintf("%s:x:%d:%d::%s:%s", otherUser, uid, gid, e.variables["HOME"], shell))
		prepend("/etc/group", fmt.Sprintf("%s:x:%d:", otherUser, gid))
	}
	last := `exec "$@"`
	if uid != 0 {
		last = fmt.Sprintf(`exec unshare --user --map-user=%d --map-group=%d "$@"`, uid, gid)
		e.variables["FAKEROOTDONTTRYCHOWN"] = "1" // fakeroot does not expect the error that an unmapped owner gives
	}
	e.wrappers = slices.Concat(enter, []string{shell, "-c", strings.Join(append(steps, last), " && "), "sh"})
	return errors.Join(errs...)
}

// standIn puts a script ahead of an installed program on the PATH. It ends by running that program.
func (e *environment) standIn(name, script string) error {
	program, _ := exec.LookPath(name)
	if program == "" {
		return nil
	}
	if prefix := e.helpers + string(os.PathListSeparator); !strings.HasPrefix(e.variables["PATH"], prefix) {
		e.variables["PATH"] = prefix + e.variables["PATH"]
	}
	return writeScript(filepath.Join(e.helpers, name), script+"\nexec "+quote(program)+` "$@"`)
}

func writeScript(path, script string) error {
	return os.WriteFile(path, []byte("#!"+shell+"\n"+script+"\n"), 0o700)
}

// quote makes text one word for the shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
