package diff_test

import (
	"context"
	"fmt"
	"log"

	"bindiff/diff"
)

func ExampleCompare() {
	r, err := diff.Compare(context.Background(), "../testdata/example/a/hello.deb", "../testdata/example/b/hello.deb", diff.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Verdict)
	for _, finding := range r.Findings {
		fmt.Printf("%s: %s -> %s\n", finding.Cause, finding.Places[0].Left, finding.Places[0].Right)
	}
	if err := r.Close(); err != nil {
		log.Fatal(err)
	}
	// Unordered output:
	// different
	// build-path: /build/1st/hello-1.0 -> /build/2/hello-1.0/2nd
	// timestamp: Nov 14 2023 22:13:20 -> Dec 19 2024 00:24:51
}
