package regex

import (
	"strings"
	"sync"
	"unicode"
)

var (
	ascii    = between(0, unicode.MaxASCII)
	anyByte  = between(0, 0xff)
	newline  = between('\n', '\n')
	anything = between(0, 0xd7ff, 0xe000, unicode.MaxRune)
)

// posixClasses are the ones written [[:name:]].
var posixClasses = map[string]set{
	"alnum":  between('0', '9', 'A', 'Z', 'a', 'z'),
	"alpha":  between('A', 'Z', 'a', 'z'),
	"ascii":  ascii,
	"blank":  between(' ', ' ', '\t', '\t'),
	"cntrl":  between(0, 0x1f, 0x7f, 0x7f),
	"digit":  between('0', '9'),
	"graph":  between('!', '~'),
	"lower":  between('a', 'z'),
	"print":  between(' ', '~'),
	"punct":  between('!', '/', ':', '@', '[', '`', '{', '~'),
	"space":  between('\t', '\r', ' ', ' '),
	"upper":  between('A', 'Z'),
	"word":   between('0', '9', 'A', 'Z', '_', '_', 'a', 'z'),
	"xdigit": between('0', '9', 'A', 'F', 'a', 'f'),
}

// derived are the binary properties that Go has no table for (UAX #44).
var derived = map[string][]*unicode.RangeTable{
	"alphabetic": alphabetic, "alpha": alphabetic,
	"lowercase": lowercase, "lower": lowercase,
	"uppercase": uppercase, "upper": uppercase,
	"space": {unicode.White_Space}, "wspace": {unicode.White_Space},
	"math": {unicode.Sm, unicode.Other_Math},
}

var (
	alphabetic = []*unicode.RangeTable{unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase}
	lowercase  = []*unicode.RangeTable{unicode.Ll, unicode.Other_Lowercase}
	uppercase  = []*unicode.RangeTable{unicode.Lu, unicode.Other_Uppercase}
)

// wordCharacters is \w (UTS #18, annex C).
var wordCharacters = sync.OnceValue(func() set {
	return union(fromTables(alphabetic...), fromTables(unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control))
})

// perlClass returns \d, \s or \w.
func perlClass(letter rune) set {
	switch letter {
	case 'd':
		return fromTables(unicode.Nd)
	case 's':
		return fromTables(unicode.White_Space)
	}
	return wordCharacters()
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

// loose spells a property's name in the one way by which names are compared.
func loose(name string) string {
	return separators.Replace(strings.TrimPrefix(strings.ToLower(name), "is"))
}

func lookUp[T any](table map[string]T, name string) (found T, ok bool) {
	for key, value := range table {
		if loose(key) == name {
			return value, true
		}
	}
	return found, false
}

func fromTable(tables map[string]*unicode.RangeTable, name string) (set, bool) {
	table, ok := lookUp(tables, name)
	if !ok {
		return nil, false
	}
	return fromTables(table), true
}

func category(name string) (set, bool) {
	switch name {
	case "any":
		return anything, true
	case "ascii":
		return ascii, true
	case "assigned":
		return anything.minus(fromTables(unicode.Cn)), true
	}
	if short, ok := lookUp(unicode.CategoryAliases, name); ok {
		name = loose(short)
	}
	return fromTable(unicode.Categories, name)
}

// property returns the members of \p{name}, or of \p{key=name}.
func property(key, name string) (set, bool) {
	name = loose(name)
	switch loose(key) {
	case "gc", "generalcategory":
		return category(name)
	case "sc", "script":
		return fromTable(unicode.Scripts, name)
	case "":
		if tables, ok := derived[name]; ok {
			return fromTables(tables...), true
		}
		if members, ok := category(name); ok {
			return members, true
		}
		if members, ok := fromTable(unicode.Scripts, name); ok {
			return members, true
		}
		return fromTable(unicode.Properties, name)
	}
	return nil, false
}
