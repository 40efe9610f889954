package rules

import (
	"strings"

	"bindiff/internal/explain/scan"
)

// The number of processors that each build is known to have seen. Small numbers are everywhere, so
// they prove nothing unless a word such as "jobs" comes before them.
var knownJobsRule = rule{
	name: "known-jobs", apply: (*Reader).knownJobs,
	matches: []string{"(default: ⟦15¦16⟧)", "make -j⟦15¦16⟧"},
	rejects: []string{"version 1.⟦15¦16⟧", "1⟦15¦16⟧", "gcc⟦15¦16⟧"},
}

var jobWords = scan.Words("j job jobs parallel parallelism thread threads cpu cpus ncpu ncpus core cores nproc processors workers")

func (r *Reader) knownJobs() bool {
	for _, known := range r.Known.jobs {
		back, left, right := r.token(scan.IsDigit)
		if left != known.Left || right != known.Right {
			continue
		}
		rest, _ := r.from(back)
		inVersion := r.previous(back) == '.' || scan.ByteAt(rest, len(left)) == '.' && scan.IsDigit(scan.ByteAt(rest, len(left)+1))
		inWord := scan.IsLetter(r.previous(back)) && !strings.HasSuffix(r.before(back), "-j")
		if inVersion || inWord {
			return false
		}
		if !jobWords.HasAny(r.cues(back)) {
			known.Kind = uncuedJobs(known)
		}
		return r.accept(back, left, right, known.Kind)
	}
	return false
}

// uncuedJobs is the kind of two job counts that nothing marks as such.
func uncuedJobs(known Hit) Kind {
	if len(known.Left) == 1 && len(known.Right) == 1 {
		known.Basis = Tentative
	}
	return known.Kind
}
