package render_test

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"bindiff/diff/report"
	"bindiff/internal/parttest"
	"bindiff/render"
)

// patience bounds each wait. Only a failing test uses it up, however slow the machine.
const patience = time.Minute

// startChromium starts a headless browser that can resolve no host.
func startChromium(t *testing.T) context.Context {
	ctx, cancel := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(parttest.NeedTool(t, "chromium")), chromedp.DisableGPU, chromedp.StartTimeout(3*patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	must(t, chromedp.Do(ctx))
	return ctx
}

// A tab shows one test's pages, and records their errors and requests.
type tab struct {
	*testing.T
	ctx      context.Context
	noScript bool

	mutex            sync.Mutex
	errors, requests []string
}

func newTab(browser context.Context, t *testing.T) *tab {
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	b := &tab{T: t, ctx: ctx}
	must(t, chromedp.Listen(ctx, b.record))
	perform(b, chromedp.EmulateViewport(1400, 900))
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	must(t, err)
	return b
}

func (b *tab) record(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			file, _, _ := strings.Cut(e.Request.URL, "?")
			b.requests = append(b.requests, path.Ext(file))
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" { // a slow machine earns warnings
			b.errors = append(b.errors, e.Entry.Text)
		}
	case *runtime.EventExceptionThrown:
		b.errors = append(b.errors, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	}
}

// requested checks that the tab has had no error, and requests only for these kinds of file.
func (b *tab) requested(extensions ...string) {
	b.Helper()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.errors) > 0 || !slices.Equal(b.requests, extensions) {
		b.Errorf("errors %q and requests %q, want only %q", b.errors, b.requests, extensions)
	}
}

func perform[T any](b *tab, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	must(b, err)
	return result
}

func (b *tab) disableScript() {
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(b, err)
	b.noScript = true
}

func (b *tab) visit(url string) {
	b.Helper()
	perform(b, chromedp.Navigate(url))
}

func (b *tab) open(r *report.Report) {
	b.Helper()
	b.visit(pageOf(b, r))
}

// pageOf writes a report's page, and returns its address.
func pageOf(t testing.TB, r *report.Report) string {
	page := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(page, []byte(rendered(t, render.HTML, r, render.DefaultOptions())), 0o666))
	return "file://" + page
}

// run runs statements on the page.
func (b *tab) run(script string) {
	b.Helper()
	perform(b, chromedp.Evaluate[bool](script+"; true"))
}

// reload loads the page anew, as it would after Back without a cached copy.
func (b *tab) reload() { perform(b, chromedp.Reload()) }

// pressNamed presses a key that types nothing.
func (b *tab) pressNamed(key string) {
	b.Helper()
	code := map[string]int64{"Tab": 9, "Enter": 13}[key]
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, WindowsVirtualKeyCode: code})
	must(b, err)
}

// conditionScript wraps a condition in which $ finds an element, box its place and shown those displayed.
func conditionScript(condition string) string {
	return `(($, box, shown) => Boolean(` + condition + `))(s => document.querySelector(s),
		s => document.querySelector(s)?.getBoundingClientRect() ?? {}, s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility()))`
}

// expect waits for a condition, as conditionScript takes it.
func (b *tab) expect(condition string) {
	b.Helper()
	script := conditionScript(condition)
	for start := time.Now(); !perform(b, chromedp.Evaluate[bool](script)); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			b.Fatalf("never true: %s", condition)
		}
	}
}

// settle waits for the page to answer an action, which it may do up to two frames later.
func (b *tab) settle() {
	b.Helper()
	if !b.noScript {
		perform(b, chromedp.Evaluate[bool](`(async () => { for (let i = 0; i < 4; i++) await new Promise(requestAnimationFrame); return true })()`, chromedp.EvalAwaitPromise))
	}
}

// click aims at the element, not at a point, from which a late layout could move it.
func (b *tab) click(selector string) {
	b.Helper()
	b.expect(fmt.Sprintf(`shown(%q).length`, selector))
	perform(b, chromedp.Evaluate[bool](fmt.Sprintf(`document.querySelector(%q).click(), true`, selector)))
	b.settle()
}

// follow clicks a link to another page, and waits for that to load.
func (b *tab) follow(selector string) {
	b.Helper()
	b.expect(fmt.Sprintf(`shown(%q).length`, selector))
	b.visit(perform(b, chromedp.Evaluate[string](fmt.Sprintf(`document.querySelector(%q).href`, selector))))
}

// press sends each key with its text in one event, as a keyboard does. chromedp.KeyEvent sends the
// text apart, so that a page cannot keep it from being typed.
func (b *tab) press(keys string) {
	b.Helper()
	for _, key := range strings.Split(keys, "") {
		_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: key})
		must(b, err)
		b.settle()
	}
}

func (b *tab) typeInto(selector, keys string) {
	b.Helper()
	perform(b, chromedp.Evaluate[bool](fmt.Sprintf(`document.querySelector(%q).focus(), true`, selector)))
	b.press(keys)
}
