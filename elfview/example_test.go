package elfview_test

import (
	"bytes"
	"log"
	"os"

	"bindiff/elfview"
)

func ExampleWrite() {
	object, err := os.ReadFile("testdata/built/counter.o")
	if err != nil {
		log.Fatal(err)
	}
	err = elfview.Write(os.Stdout, bytes.NewReader(object), int64(len(object)), elfview.Nm, elfview.Options{Demangle: true})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0000000000000000 T counter::next(int)
	// 0000000000000000 B counter::total
}
