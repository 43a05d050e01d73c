package participants

import (
	"strings"

	"savestone/coordinator"
	"savestone/internal/jsontext"
)

// checkActor judges {id, type?, props, absent?} or {id, destroyed: true}.
func checkActor(record value, bad complain) (string, bool) {
	kind, props, absent := record.get("type"), record.get("props"), record.get("absent")
	_, typed := kind.name()
	switch destroyed := record.get("destroyed"); {
	case destroyed.isTrue():
		return "", true
	case destroyed != nil && !destroyed.isBool():
		bad("destroyed is %v, but must be true or false", destroyed)
	case kind != nil && !typed:
		bad("its type is %v, but must be a string that is not blank", kind)
	case props.object() == nil:
		bad("its props are %v, but must be an object", props)
	case absent != nil && !absent.isList():
		bad("its absent paths are %v, but must be an array", absent)
	case reachesPrototype(props):
		bad("a path in its props leads to a prototype")
	default:
		return "", true
	}
	return "", false
}

// reachesPrototype finds a record that has been tampered with. Such a path would not be written in any case,
// since only those that the game names are.
func reachesPrototype(props value) bool {
	for i := 1; i < len(props); i++ {
		key := props[i].key
		if len(key) >= len("__proto__") && (strings.Contains(key, "__proto__") || strings.Contains(key, "constructor.prototype") ||
			key == "constructor" && props[i:i+props[i].span].field("prototype") != nil) {
			return true
		}
	}
	return false
}

// normalise rewrites a version 1 list, whose props are flat with dotted paths for keys. A record that it cannot
// read is passed on for checkActor to report.
func normalise(text string, pause coordinator.Pause) (string, error) {
	var records []string
	err := parseList(text, pause, func(item value) {
		fields := item.object()
		flat := fields.get("props").object()
		if flat == nil {
			records = append(records, item.text())
			return
		}
		root := &branch{}
		for path, leaf := range flat.members() {
			if !root.add(strings.Split(path, "."), leaf.text()) {
				records = append(records, fields.with("error", jsontext.Quote("the path "+jsontext.Quote(path)+" overlaps another, or is too long")))
				return
			}
		}
		if fields.get("type").isNull() {
			// Home-made saves often write null for "none".
			fields, _ = parse(fields.with("type", ""))
		}
		records = append(records, fields.object().with("props", root.json()))
	})
	return jsontext.List(records), err
}

// longestPath is far beyond any real component, and keeps nesting well within its limit.
const longestPath = 64

// branch is an object being built from paths, or a leaf of one.
type branch struct {
	key, leaf string
	children  []*branch
	byKey     map[string]*branch
}

func (b *branch) add(path []string, leaf string) bool {
	if len(path) > longestPath {
		return false
	}
	for _, key := range path {
		if b.leaf != "" {
			return false
		}
		if b.byKey[key] == nil {
			if b.byKey == nil {
				b.byKey = map[string]*branch{}
			}
			b.byKey[key] = &branch{key: key}
			b.children = append(b.children, b.byKey[key])
		}
		b = b.byKey[key]
	}
	b.leaf = leaf
	return b.children == nil
}

func (b *branch) json() string {
	if b.leaf != "" {
		return b.leaf
	}
	fields := make([]string, len(b.children))
	for i, child := range b.children {
		fields[i] = member(child.key, child.json())
	}
	return record(fields)
}
