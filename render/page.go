package render

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"strings"
	"sync"
)

//go:embed assets
var assets embed.FS

// An asset is a style sheet or a script, with the hash by which a page's policy permits it.
type asset struct{ text, source string }

var (
	reportStyle  = loadAsset("base.css", "report.css")
	plainStyle   = loadAsset("plain.css")
	reportScript = loadAsset("report.js")
)

func loadAsset(names ...string) func() asset {
	return sync.OnceValue(func() asset {
		var joined strings.Builder
		for _, name := range names {
			data, err := assets.ReadFile("assets/" + name)
			if err != nil {
				panic(err) // embedded at build time
			}
			joined.Write(data)
		}
		text := strings.ReplaceAll(joined.String(), "\r\n", "\n") // as a browser does before it hashes
		sum := sha256.Sum256([]byte(text))
		return asset{text, "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"}
	})
}

// A page is the frame of an HTML document, whose policy permits its own style and script and
// nothing else.
type page struct {
	title         string
	style, script asset
	loadsScripts  bool   // the script adds further ones
	css           string // Options.CSS
}

func (p page) open(out *output) {
	scripts, site := cmp.Or(p.script.source, "'none'"), cssSource(p.css)
	if p.loadsScripts {
		scripts += " 'strict-dynamic'"
	}
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; script-src " + scripts +
		"; style-src " + p.style.source + site + "; img-src data:" + site
	if site != "" {
		policy += "; font-src" + site
	}
	out.print(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="`, policy, `">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="generator" content="bindiff">
<link rel="icon" href="data:,">
<title>`, escaped(p.title), "</title>\n<style>", p.style.text, "</style>\n")
	out.print(cssLink(p.css), "</head>\n<body>\n")
}

func (p page) close(out *output) {
	out.print(when(p.script.text != "", "<script>"+p.script.text+"</script>\n"), "</body>\n</html>\n")
}

func cssLink(css string) string {
	return when(css != "", `<link rel="stylesheet" href="`+escaped(css)+"\">\n")
}

// cssFromBelow returns a style sheet's URL for a page that lies one folder below index.html.
func cssFromBelow(css string) string {
	if u, err := url.Parse(css); css == "" || err != nil || u.IsAbs() || css[0] == '/' {
		return css
	}
	return "../" + css
}

// cssSource returns, after a space, the policy's name for the site that a style sheet is on.
func cssSource(css string) string {
	u, err := url.Parse(css)
	switch {
	case css == "" || err != nil || strings.ContainsAny(u.Host, `;,'"<>& `):
		return ""
	case u.Scheme == "" && u.Host == "":
		return " 'self'"
	case u.Scheme == "":
		return " " + u.Host
	case u.Host == "":
		return " " + u.Scheme + ":"
	}
	return " " + u.Scheme + "://" + u.Host
}

// escaped returns text as the content of an element or a quoted attribute.
func escaped(text string) string { return html.EscapeString(spelled(text)) }

// A markupEscaper writes lines that are already visible as the content of an element.
type markupEscaper struct{ out *output }

func (e markupEscaper) Write(p []byte) (int, error) {
	e.out.print(html.EscapeString(string(p)))
	return len(p), e.out.err
}

// byteSize returns "512 B" or "1.5 KiB".
func byteSize(size int64) string {
	if size < 1024 {
		return fmt.Sprintf("%d B", size)
	}
	value, unit := float64(size)/1024, 0
	for ; value >= 1000; value /= 1024 {
		unit++
	}
	if value >= 10 {
		return fmt.Sprintf("%.0f %ciB", value, "KMGTPEZ"[unit])
	}
	return fmt.Sprintf("%.1f %ciB", value, "KMGTPEZ"[unit])
}
