package extract

import (
	"errors"
	"fmt"
	"io"

	"bindiff/elfview"
	"bindiff/extract/internal/archive/ar"
	"bindiff/internal/part"
)

// writeELFView prints a view of an ELF file, or of each member of a static library under the
// heading that binutils gives it. A member that has no such view does not stop the others.
func writeELFView(w io.Writer, blob part.Blob, env part.Env, view elfview.View, options elfview.Options) error {
	head, err := Head(blob)
	if err != nil || view == elfview.Strings || !ar.Format.Sniff(head, blob) {
		return elfview.Write(w, blob, blob.Size(), view, options)
	}
	library := options.Name
	opened, problem := ar.Format.Open(blob, env)
	if view == elfview.Objdump {
		if _, err := fmt.Fprintf(w, "In archive %s:\n", library); err != nil {
			return err
		}
	}
	for i := 0; opened != nil && i < opened.Len(); i++ {
		p := opened.At(i)
		if !p.File {
			continue
		}
		options.Name = p.Name()
		if _, err := io.WriteString(w, memberHeading(view, library, p.Name())); err != nil {
			return err
		}
		member, err := p.Member(env)
		if member != nil {
			err = errors.Join(err, elfview.Write(w, member, member.Size(), view, options))
		}
		if err != nil && problem == nil {
			problem = fmt.Errorf("%s: %w", p.Name(), err)
		}
	}
	return problem
}

func memberHeading(view elfview.View, library, member string) string {
	switch view {
	case elfview.Objdump:
		return "" // its first line names the member
	case elfview.Nm:
		return "\n" + member + ":\n"
	}
	return "\nFile: " + library + "(" + member + ")\n"
}
