package dotnet

import (
	"slices"
	"strings"
	"sync"
)

// The tables that the code has to name. A table's number is the top byte of a token.
const (
	tModule           = 0x00
	tTypeRef          = 0x01
	tTypeDef          = 0x02
	tField            = 0x04
	tMethodDef        = 0x06
	tParam            = 0x08
	tMemberRef        = 0x0a
	tClassLayout      = 0x0f
	tStandAloneSig    = 0x11
	tModuleRef        = 0x1a
	tTypeSpec         = 0x1b
	tFieldRVA         = 0x1d
	tAssemblyRef      = 0x23
	tFile             = 0x26
	tExportedType     = 0x27
	tManifestResource = 0x28
	tNestedClass      = 0x29
	tMethodSpec       = 0x2b
	tDocument         = 0x30
	tUserString       = 0x70 // not a table: the token holds an offset into the heap #US
	tableCount        = 64
)

// tableLayouts lists the tables in the order of their numbers (ECMA-335 II.22, and "Portable PDB
// v1.0: Format Specification" from Document on). A column is NAME:TYPE, and its type is one of:
//
//	2, 4       a number of that many bytes
//	string     guid, blob: an index into that heap
//	TABLE      a row of that table, or of any in a group of tableGroups
//	^TABLE     likewise, and this row is shown under that one
//	*TABLE     the first of a run of rows that are shown under this one
const tableLayouts = `Module Generation:2 Name:string Mvid:guid EncId:guid EncBaseId:guid
TypeRef Scope:ResolutionScope Name:string Namespace:string
TypeDef Flags:4 Name:string Namespace:string Extends:TypeDefOrRef Fields:*Field Methods:*MethodDef
FieldPtr Row:Field
Field Flags:2 Name:string Signature:blob
MethodPtr Row:MethodDef
MethodDef RVA:4 ImplFlags:2 Flags:2 Name:string Signature:blob Params:*Param
ParamPtr Row:Param
Param Flags:2 Sequence:2 Name:string
InterfaceImpl Class:^TypeDef Interface:TypeDefOrRef
MemberRef Class:MemberRefParent Name:string Signature:blob
Constant Type:2 Parent:^HasConstant Value:blob
CustomAttribute Parent:^HasCustomAttribute Type:CustomAttributeType Value:blob
FieldMarshal Parent:^HasFieldMarshal NativeType:blob
DeclSecurity Action:2 Parent:^HasDeclSecurity Permissions:blob
ClassLayout Packing:2 Size:4 Parent:^TypeDef
FieldLayout Offset:4 Field:^Field
StandAloneSig Signature:blob
EventMap Parent:^TypeDef Events:*Event
EventPtr Row:Event
Event Flags:2 Name:string Type:TypeDefOrRef
PropertyMap Parent:^TypeDef Properties:*Property
PropertyPtr Row:Property
Property Flags:2 Name:string Signature:blob
MethodSemantics Semantics:2 Method:MethodDef Association:^HasSemantics
MethodImpl Class:^TypeDef Body:MethodDefOrRef Declaration:MethodDefOrRef
ModuleRef Name:string
TypeSpec Signature:blob
ImplMap Flags:2 Member:^MemberForwarded Name:string Scope:ModuleRef
FieldRVA RVA:4 Field:^Field
EncLog Token:4 Operation:4
EncMap Token:4
Assembly HashAlgorithm:4 Major:2 Minor:2 Build:2 Revision:2 Flags:4 PublicKey:blob Name:string Culture:string
AssemblyProcessor Processor:4
AssemblyOS Platform:4 Major:4 Minor:4
AssemblyRef Major:2 Minor:2 Build:2 Revision:2 Flags:4 PublicKey:blob Name:string Culture:string Hash:blob
AssemblyRefProcessor Processor:4 Assembly:^AssemblyRef
AssemblyRefOS Platform:4 Major:4 Minor:4 Assembly:^AssemblyRef
File Flags:4 Name:string Hash:blob
ExportedType Flags:4 TypeDefId:4 Name:string Namespace:string Scope:Implementation
ManifestResource Offset:4 Flags:4 Name:string Scope:Implementation
NestedClass Nested:^TypeDef Enclosing:TypeDef
GenericParam Number:2 Flags:2 Owner:^TypeOrMethodDef Name:string
MethodSpec Method:MethodDefOrRef Signature:blob
GenericParamConstraint Owner:^GenericParam Constraint:TypeDefOrRef
-
-
-
Document Name:blob HashAlgorithm:guid Hash:blob Language:guid
MethodDebugInformation Document:Document SequencePoints:blob
LocalScope Method:MethodDef Imports:ImportScope Variables:*LocalVariable Constants:*LocalConstant Start:4 Length:4
LocalVariable Attributes:2 Index:2 Name:string
LocalConstant Name:string Value:blob
ImportScope Parent:ImportScope Imports:blob
StateMachineMethod MoveNext:MethodDef Kickoff:MethodDef
CustomDebugInformation Parent:HasCustomDebugInformation Kind:guid Value:blob`

const hasCustomAttribute = `MethodDef Field TypeRef TypeDef Param InterfaceImpl MemberRef Module DeclSecurity Property Event
StandAloneSig ModuleRef TypeSpec Assembly AssemblyRef File ExportedType ManifestResource GenericParam GenericParamConstraint MethodSpec`

// tableGroups are the tables that a coded index chooses among with its low bits (II.24.2.6).
var tableGroups = map[string]string{
	"TypeDefOrRef":              "TypeDef TypeRef TypeSpec",
	"HasConstant":               "Field Param Property",
	"HasCustomAttribute":        hasCustomAttribute,
	"HasCustomDebugInformation": hasCustomAttribute + " Document LocalScope LocalVariable LocalConstant ImportScope",
	"HasFieldMarshal":           "Field Param",
	"HasDeclSecurity":           "TypeDef MethodDef Assembly",
	"MemberRefParent":           "TypeDef TypeRef ModuleRef MethodDef TypeSpec",
	"HasSemantics":              "Event Property",
	"MethodDefOrRef":            "MethodDef MemberRef",
	"MemberForwarded":           "Field MethodDef",
	"Implementation":            "File AssemblyRef ExportedType",
	"CustomAttributeType":       "- - MethodDef MemberRef -",
	"ResolutionScope":           "Module ModuleRef AssemblyRef TypeRef",
	"TypeOrMethodDef":           "TypeDef MethodDef",
}

type columnKind uint8

const (
	short columnKind = iota
	long
	stringIndex
	guidIndex
	blobIndex
	reference
	owner
	run
)

type column struct {
	name    string
	kind    columnKind
	targets []int // the tables that it can refer to
}

type layout struct {
	name    string
	columns []column
}

var layouts = sync.OnceValue(func() []layout {
	all := make([]layout, tableCount)
	lines := strings.Split(tableLayouts, "\n")
	for i, line := range lines {
		all[i].name, _, _ = strings.Cut(line, " ")
	}
	plain := map[string]columnKind{"2": short, "4": long, "string": stringIndex, "guid": guidIndex, "blob": blobIndex}
	for i, line := range lines {
		for _, word := range strings.Fields(line)[1:] {
			name, typ, _ := strings.Cut(word, ":")
			kind, ok := plain[typ]
			col := column{name: name, kind: kind}
			if !ok {
				col.kind, col.targets = referenceTo(typ, all)
			}
			all[i].columns = append(all[i].columns, col)
		}
	}
	return all
})

func referenceTo(typ string, all []layout) (kind columnKind, targets []int) {
	switch kind = reference; typ[0] {
	case '^':
		kind, typ = owner, typ[1:]
	case '*':
		kind, typ = run, typ[1:]
	}
	if group, ok := tableGroups[typ]; ok {
		typ = group
	}
	for name := range strings.FieldsSeq(typ) {
		targets = append(targets, slices.IndexFunc(all, func(l layout) bool { return l.name == name }))
	}
	return kind, targets
}
