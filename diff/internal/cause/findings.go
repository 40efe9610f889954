package cause

import (
	"slices"
	"strings"

	"bindiff/diff/report"
)

const (
	timeZone  = "time-zone"
	collation = "collation"
)

type knowledge struct{}

func recorded(*Builds) *knowledge                   { return nil }
func generatorIn(string) string                     { return "" }
func timeKinds(_, _ string) []kind                  { return []kind{{cause: report.Timestamp}} }
func buildFolders(l, r string) (left, right string) { return l, r }
func printable(s string) string                     { return strings.ToValidUTF8(s, "\uFFFD") }

// Findings groups observations by cause.
func Findings(located []Located, _ *Builds) []report.Finding {
	var findings []report.Finding
	for _, l := range located {
		for _, o := range l.Observations {
			i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Cause == o.Cause })
			if i < 0 {
				i, findings = len(findings), append(findings, report.Finding{Cause: o.Cause, Title: string(o.Cause), Fix: o.Advice})
			}
			if findings[i].Count += o.Count; len(findings[i].Places) < maxExamples {
				findings[i].Places = append(findings[i].Places, report.Place{
					Path: slices.Clone(l.Path), Item: printable(o.Item), Left: printable(o.Left), Right: printable(o.Right), Detail: o.Detail,
				})
			}
		}
	}
	return findings
}
