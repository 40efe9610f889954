package explain

import "bindiff/internal/explain/facts"

// DefaultPlaces is how many places a finding lists, unless the user asks for another number.
const DefaultPlaces = 5

// Settings is what the user gave for a whole comparison. Nil stands for no facts and DefaultPlaces.
type Settings struct {
	facts     [2]facts.Facts
	maxPlaces int
}

// NewSettings takes the facts of the left and the right build, and how many places a finding
// lists. Zero lists all.
func NewSettings(given [2]facts.Facts, maxPlaces int) *Settings {
	return &Settings{facts: given, maxPlaces: maxPlaces}
}
