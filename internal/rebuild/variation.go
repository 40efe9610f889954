package rebuild

import (
	"fmt"
	"slices"
	"strings"
)

// A Variation is one way in which the second build's environment differs from the first's.
type Variation string

// The variations, by their names in --vary.
const (
	Path   Variation = "path"
	Time   Variation = "time"
	Zone   Variation = "zone"
	Locale Variation = "locale"
	Umask  Variation = "umask"
	User   Variation = "user"
	Home   Variation = "home"
	Host   Variation = "host"
	Jobs   Variation = "jobs"
)

// Variations returns every variation.
func Variations() []Variation {
	return []Variation{Path, Time, Zone, Locale, Umask, User, Home, Host, Jobs}
}

// ParseVariations reads names that commas or spaces separate. "none" is the empty list.
func ParseVariations(list string) ([]Variation, error) {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if slices.Equal(names, []string{nothingVaried}) {
		return nil, nil
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("the list is empty; choose from %s", describe(Variations()))
	}
	for _, name := range names {
		if !slices.Contains(Variations(), Variation(name)) {
			return nil, fmt.Errorf("unknown variation %q; choose from %s", name, describe(Variations()))
		}
	}
	return slices.DeleteFunc(Variations(), func(v Variation) bool { return !slices.Contains(names, string(v)) }), nil
}

// nothingVaried stands for no variation, in --vary and in a finding.
const nothingVaried = "none"

func namesOf(variations []Variation) []string {
	var names []string
	for _, v := range variations {
		names = append(names, string(v))
	}
	return names
}

func describe(variations []Variation) string { return strings.Join(namesOf(variations), ", ") }
