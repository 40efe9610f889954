package batch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"bindiff/internal/atomicfile"
)

// A receipt lies beside a pair's reports and is written after them, so it marks them as complete.
type receipt struct {
	Name    string `json:"name"`
	Stamp   string `json:"stamp,omitempty"`   // of the inputs and options
	Reports string `json:"reports,omitempty"` // the digest of the reports that it vouches for
	Error   string `json:"error,omitempty"`   // why there is no report
	Dropped bool   `json:"dropped,omitempty"` // the list no longer has the pair
}

const receiptExtension = ".done"

// readReceipt reads the receipt of the reports whose path is base and an extension.
func readReceipt(base string) (r receipt, err error) {
	data, err := os.ReadFile(base + receiptExtension)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func (r receipt) write(base string) error {
	return atomicfile.Write(base+receiptExtension, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}

// reportsDigest returns a value that changes when a pair's report or page does, or is lost.
func reportsDigest(base string) string {
	sum := sha256.New()
	for _, extension := range []string{".json", ".html"} {
		err := readInto(base+extension, func(r io.Reader) error {
			_, err := io.Copy(sum, r)
			return err
		})
		if err != nil {
			return "unreadable"
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// markListed notes in each receipt whether the list still has its pair, so that a merge can leave
// out the others. Their reports stay, and serve again if they return to the list.
func (s *site) markListed(names []string) error {
	listed := map[string]bool{}
	for _, name := range names {
		listed[s.ReportPath(name)] = true
	}
	folder := filepath.Dir(s.ReportPath(names[0]))
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		base, isReceipt := strings.CutSuffix(filepath.Join(folder, entry.Name()), receiptExtension)
		if !isReceipt {
			continue
		}
		if done, err := readReceipt(base); err == nil && done.Dropped == listed[base] {
			done.Dropped = !listed[base]
			if err := done.write(base); err != nil {
				return err
			}
		}
	}
	return nil
}
