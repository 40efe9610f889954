package jsondoc

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bindiff/internal/part"
	"bindiff/internal/parttest"
)

func FuzzOpen(f *testing.F) { parttest.Fuzz(f, Format) }

func TestRows(t *testing.T) {
	const want = "{\n  \"a\": [\n    1.50\n    \"\\u00e9\\\"\"\n    {}\n  ]\n  \"a\": null\n}\n[]\n"
	for _, text := range []string{
		`{"a":[1.50,"\u00e9\"",{}],"a":null}[]`,
		"\ufeff {\r\n\t\"a\" : [ 1.50 , \"\\u00e9\\\"\", { } ],\r\n\"a\": null}\n[\n]\n",
	} {
		if got := parttest.Show(t, Format, []byte(text)).Bodies["JSON"]; got != want {
			t.Errorf("%q is shown as\n%s", text, got)
		}
	}
}

func TestOnlyJSONIsRecognised(t *testing.T) {
	for _, text := range []string{`[section]`, `{"a":1,}`, `{"a" 1}`, `[1 2]`, `[1}`, `{1:2}`, `[1]]`, `{"a":1`, `["a`, `{} // note`, `[1],[2]`, `{"a":}`, "[\"a\nb\"]", `[1] 2`} {
		if parttest.Sniff(Format, []byte(text)) {
			t.Errorf("%q is taken for JSON", text)
		}
	}
}

// No two spacings of a document have the same views, and all have the same values.
func TestFormattingIsLossless(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spaces := []string{"", " ", "\n", "\r\n", "\n  ", "\n    ", "\n\t", " \n", "\r"}
	tokens, seen := strings.Fields(`{ "a" : [ 1 , 2 , 3 ] , "b" : { } }`), map[string]string{}
	for range 2000 {
		words := slices.Clone(tokens)
		for range 3 {
			words[random.IntN(len(words))] += spaces[random.IntN(len(spaces))]
		}
		text := strings.Join(words, "")
		d := parttest.Show(t, Format, []byte(text))
		d.Expect(t, "JSON", "{\n  \"a\": [\n    1\n    2\n    3\n  ]\n  \"b\": {}\n}\n")
		if other, ok := seen[d.Bodies["formatting"]]; ok && other != text {
			t.Fatalf("%q and %q have the same formatting:\n%s", text, other, d.Bodies["formatting"])
		}
		seen[d.Bodies["formatting"]] = text
	}
}

func manyItems(n int) []byte {
	return []byte("[" + strings.Repeat(`{"name":"a \"b\"","size":12345,"ok":true},`, n) + `"` + strings.Repeat("x", 200_000) + `"]`)
}

func TestTokensAcrossWindows(t *testing.T) {
	rows := parttest.Show(t, Format, manyItems(5000)).Bodies["JSON"]
	if got := strings.Count(rows, "  {\n    \"name\": \"a \\\"b\\\"\"\n    \"size\": 12345\n    \"ok\": true\n  }\n"); got != 5000 || strings.Count(rows, "x") != 200_000 {
		t.Errorf("%d items", got)
	}
}

func TestMarker(t *testing.T) {
	format := Format
	format.Open = func(blob part.Blob, _ part.Env) (*part.Opened, error) {
		return Open(blob, func(path, _ string) part.Field {
			return map[string]part.Field{".history[].created": {Role: part.Timestamp}}[path]
		}), nil
	}
	d := parttest.Show(t, format, []byte(`{"created":1,"history":[{"created":"then"},{"by":2,"created":3}]}`))
	if got := d.Marked("JSON", part.Timestamp); !slices.Equal(got, []string{"then", "3"}) {
		t.Errorf("marked %q", got)
	}
}

func BenchmarkViews(b *testing.B) {
	data := manyItems(50_000)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		for _, p := range Open(part.FromBytes(data), nil).Parts {
			for _, err := range p.Rows {
				if err != nil {
					b.Fatal(err)
				}
			}
		}
	}
}
