package render_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"bindiff/internal/parttest"
)

// A firefox is a headless browser, driven through Marionette, which is built into it. Each message
// there is its length, a colon and JSON.
type firefox struct {
	*testing.T
	connection net.Conn
	answers    *bufio.Reader
}

// firefoxSettings has it choose a free port, and resolve no host.
const firefoxSettings = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
`

func startFirefox(t *testing.T) *firefox {
	program, profile := parttest.NeedTool(t, "firefox-esr"), t.TempDir()
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxSettings), 0o666))
	browser := exec.Command(program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	browser.Env = append(os.Environ(), "HOME="+profile)
	must(t, browser.Start())
	t.Cleanup(func() {
		defer time.AfterFunc(patience, func() { _ = browser.Process.Kill() }).Stop()
		_ = browser.Wait() // after it was told to quit
	})
	var port []byte
	for start := time.Now(); len(port) == 0; time.Sleep(50 * time.Millisecond) {
		port, _ = os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if time.Since(start) > 3*patience {
			t.Fatal("Firefox did not start")
		}
	}
	connection, err := net.Dial("tcp", "127.0.0.1:"+string(port))
	must(t, err)
	f := &firefox{t, connection, bufio.NewReader(connection)}
	t.Cleanup(func() {
		f.call("Marionette:Quit", map[string]any{})
		must(t, connection.Close())
	})
	f.receive() // its greeting
	f.call("WebDriver:NewSession", map[string]any{})
	return f
}

func (f *firefox) receive() []byte {
	must(f, f.connection.SetDeadline(time.Now().Add(3*patience)))
	var size int
	_, err := fmt.Fscanf(f.answers, "%d:", &size)
	must(f, err)
	message := make([]byte, size)
	_, err = io.ReadFull(f.answers, message)
	must(f, err)
	return message
}

// call sends [0, id, command, parameters], and returns the value in [1, id, error, result].
func (f *firefox) call(command string, parameters map[string]any) any {
	f.Helper()
	message, err := json.Marshal([]any{0, 1, command, parameters})
	must(f, err)
	_, err = fmt.Fprintf(f.connection, "%d:%s", len(message), message)
	must(f, err)
	var answer [4]any
	must(f, json.Unmarshal(f.receive(), &answer))
	if answer[2] != nil {
		f.Fatalf("%s: %v", command, answer[2])
	}
	result, _ := answer[3].(map[string]any)
	return result["value"]
}

// visit leaves the current page first. Marionette does not wait for a page whose fragment equals the last one's.
func (f *firefox) visit(url string) {
	for _, next := range []string{"about:blank", url} {
		f.call("WebDriver:Navigate", map[string]any{"url": next})
	}
}

func (f *firefox) run(script string) any {
	return f.call("WebDriver:ExecuteScript", map[string]any{"script": "return " + script, "args": []any{}})
}

func (f *firefox) expect(condition string) {
	f.Helper()
	for start := time.Now(); f.run(conditionScript(condition)) != true; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			f.Fatalf("never true: %s", condition)
		}
	}
}

func TestInFirefox(t *testing.T) {
	f := startFirefox(t)
	for _, large := range []bool{false, true} {
		f.visit(belowTallDiffs(t, large))
		f.run(`new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
		f.expect(onTarget)
	}
	f.expect(`box(":target del").top == box(":target ins").top`)

	f.visit(inTwoParts(t))
	for _, next := range []string{`$(".more")?.href.endsWith(".2.html")`, `!$(".more") && shown("ins").length == 1023`} {
		// Unlike a script's click, this one waits for the page that it loads.
		for _, id := range f.call("WebDriver:FindElement", map[string]any{"using": "css selector", "value": ".more"}).(map[string]any) {
			f.call("WebDriver:ElementClick", map[string]any{"id": id})
		}
		f.expect(next)
	}
}
