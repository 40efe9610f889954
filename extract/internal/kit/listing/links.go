package listing

import (
	"slices"

	"bindiff/internal/part"
)

// HardLinks groups the names that an archive gives to one file. Which of them holds the data depends
// on their order in the archive, so a group goes by its least key. The zero value is empty.
type HardLinks struct {
	groups map[string]*[]string // the least key first
}

// Add makes name another name of target.
func (h *HardLinks) Add(name, target string) {
	name, target = Key(name), Key(target)
	if h.groups == nil {
		h.groups = map[string]*[]string{}
	}
	if h.groups[name] != nil || name == target {
		return
	}
	if h.groups[target] == nil {
		h.groups[target] = &[]string{target}
	}
	group := h.groups[target]
	h.groups[name] = group
	if *group = append(*group, name); name < (*group)[0] {
		(*group)[0], (*group)[len(*group)-1] = name, (*group)[0]
	}
}

// Name gives a file with several names its group's key, and the other keys as aliases.
func (h *HardLinks) Name(file *part.Part) {
	if group := h.groups[file.Key]; group != nil {
		file.Key, file.Aliases = (*group)[0], slices.Clip((*group)[1:])
	}
}

// Mark adds an entry's group to it, if it has one.
func (h *HardLinks) Mark(e *Entry) {
	if h.groups == nil {
		return
	}
	key := Key(e.Name)
	if group := h.groups[key]; group != nil && (e.HardLink || e.Mode.Type() == Regular) {
		if e.Grouped = true; (*group)[0] != key {
			e.Extra = append(e.Extra, Attribute{"same as", (*group)[0], part.Attributes})
		}
	}
}
