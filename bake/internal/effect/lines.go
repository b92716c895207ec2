package effect

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// keyLines has the line on which each key or table of a file first appears.
type keyLines struct {
	parser unstable.Parser
	lines  map[string]int
}

// lineOf returns the line of a key in a valid file, or for one that is left out, that of its table.
func lineOf(data []byte, key string) int {
	k, table, tables := &keyLines{lines: map[string]int{}}, "", map[string]int{}
	for k.parser.Reset(data); k.parser.NextExpression(); {
		switch node := k.parser.Expression(); node.Kind {
		case unstable.Table:
			table, _ = k.noteKey("", node)
		case unstable.ArrayTable:
			name, line := k.noteKey("", node)
			table = fmt.Sprintf("%s[%d]", name, tables[name])
			k.lines[table] = line
			tables[name]++
		case unstable.KeyValue:
			k.notePair(table, node)
		default:
		}
	}
	for k.lines[key] == 0 && key != "" {
		key = key[:max(strings.LastIndexAny(key, ".["), 0)]
	}
	return max(k.lines[key], 1)
}

func (k *keyLines) noteKey(table string, node *unstable.Node) (key string, line int) {
	key = table
	for parts := node.Key(); parts.Next(); {
		key, line = joinKey(key, string(parts.Node().Data)), k.parser.Shape(parts.Node().Raw).Start.Line
		k.lines[key] = cmp.Or(k.lines[key], line)
	}
	return key, line
}

func (k *keyLines) notePair(table string, pair *unstable.Node) {
	key, _ := k.noteKey(table, pair)
	k.noteValue(key, pair.Value())
}

func (k *keyLines) noteValue(key string, value *unstable.Node) {
	for i, children := 0, value.Children(); children.Next(); i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			k.notePair(key, child)
		} else {
			k.noteValue(fmt.Sprintf("%s[%d]", key, i), child)
		}
	}
}
