package main

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// A countValue is a flag's whole number, which may end in K, M or G for powers of 1024.
type countValue[T int | int64] struct{ target *T }

func count[T int | int64](target *T) pflag.Value { return &countValue[T]{target} }

const countSuffixes = "KMG"

func (v *countValue[T]) Type() string { return "N" }

func (v *countValue[T]) String() string {
	n := int64(*v.target)
	for power := len(countSuffixes); power > 1; power-- {
		if unit := int64(1) << (10 * power); n > 0 && n%unit == 0 {
			return strconv.FormatInt(n/unit, 10) + countSuffixes[power-1:power]
		}
	}
	return strconv.FormatInt(n, 10)
}

func (v *countValue[T]) Set(text string) error {
	digits, shift := text, 0
	if last := len(text) - 1; last > 0 {
		if power := strings.Index(countSuffixes, strings.ToUpper(text[last:])); power >= 0 {
			digits, shift = text[:last], 10*(power+1)
		}
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n < 0 || n > math.MaxInt>>shift {
		return errors.New("it has to be a whole number, 0 or more")
	}
	*v.target = T(n << shift)
	return nil
}

type secondsValue struct{ target *time.Duration }

func (v *secondsValue) Type() string   { return "SECONDS" }
func (v *secondsValue) String() string { return strconv.FormatFloat(v.target.Seconds(), 'f', -1, 64) }

func (v *secondsValue) Set(text string) error {
	const century = 100 * 365 * 24 * 3600
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || seconds < 0 || math.IsNaN(seconds) {
		return errors.New("it has to be a number of seconds, 0 or more")
	}
	*v.target = time.Duration(math.Ceil(min(seconds, century) * float64(time.Second)))
	return nil
}

type urlValue struct{ target *string }

func (v *urlValue) Type() string   { return "URL" }
func (v *urlValue) String() string { return *v.target }

func (v *urlValue) Set(text string) error {
	if parsed, err := url.Parse(text); err != nil || parsed.Scheme == "" || parsed.Host == "" {
		return errors.New("it has to be a URL with a scheme and a host")
	}
	*v.target = text
	return nil
}

type patternsValue struct{ target *[]*regexp.Regexp }

func (v *patternsValue) Type() string   { return "REGEX" }
func (v *patternsValue) String() string { return "" }

func (v *patternsValue) Set(text string) error {
	pattern, err := regexp.Compile(text)
	if err != nil {
		return fmt.Errorf("%w (the syntax is RE2, which has no look-around and no back-references)", err)
	}
	*v.target = append(*v.target, pattern)
	return nil
}

// options lists the words that a flag takes, and what each stands for.
type options[T any] []struct {
	word  string
	value T
}

// A choiceValue is one of a few words. Its type is the list of them.
type choiceValue[T any] struct {
	target  *T
	word    string
	options options[T]
}

func choice[T any](target *T, initial string, among options[T]) pflag.Value {
	v := &choiceValue[T]{target: target, options: among}
	_ = v.Set(initial) // a flag without a default keeps the zero value
	return v
}

func (v *choiceValue[T]) String() string { return v.word }

func (v *choiceValue[T]) Type() string {
	words := make([]string, len(v.options))
	for i, option := range v.options {
		words[i] = option.word
	}
	return strings.Join(words, "|")
}

func (v *choiceValue[T]) Set(text string) error {
	for _, option := range v.options {
		if option.word == text {
			*v.target, v.word = option.value, text
			return nil
		}
	}
	return fmt.Errorf("it has to be one of %s", strings.ReplaceAll(v.Type(), "|", ", "))
}

// toggle defines --name and --no-name, of which the last one given counts.
func toggle(f *pflag.FlagSet, target *bool, name, usageOn, usageOff string) {
	f.BoolVar(target, name, false, usageOn)
	f.BoolFunc("no-"+name, usageOff, func(string) error {
		*target = false
		return nil
	})
}

// optionalWord defines a flag that may be given a word, which makes no difference.
func optionalWord(f *pflag.FlagSet, target *bool, name, usage string) {
	f.Func(name, usage, func(string) error {
		*target = true
		return nil
	})
	f.Lookup(name).NoOptDefVal = "any"
}
