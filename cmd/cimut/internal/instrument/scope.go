package instrument

import (
	"slices"

	"cimut/cmd/cimut/internal/python"
)

// names is what the compiler learns from some code about its function, whether or not that code runs.
type names struct {
	bindings map[string]int
	// mentions holds the offsets of every use or binding, those in nested functions included.
	mentions     map[string][]int
	yields       int
	declarations int
}

func newNames() *names { return &names{bindings: map[string]int{}, mentions: map[string][]int{}} }

// add takes in nodes that share one scope.
func (s *names) add(tree *python.Tree, nodes []*python.Node) *names {
	for _, node := range nodes {
		scope := node.Scope()
		node.Walk(func(n *python.Node) bool {
			switch {
			case n.Is("identifier") && n.Field != "attribute" && (n.Field != "name" || !n.Parent.Is("keyword_argument")):
				name := string(tree.Text(n))
				s.mentions[name] = append(s.mentions[name], n.Start)
				if binds(n) && !isParameter(n) && n.Scope() == scope {
					s.bindings[name]++
				}
			case n.Is("yield") && !isToken(n) && n.Scope() == scope:
				s.yields++
			case n.Is("global_statement", "nonlocal_statement"):
				s.declarations++
			}
			return true
		})
	}
	return s
}

// binds reports whether an identifier makes its name belong to the function, or declares where it belongs.
func binds(n *python.Node) bool {
	for n.Parent.Is("pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern", "tuple", "list", "list_splat",
		"expression_list", "parenthesized_expression") {
		n = n.Parent
	}
	switch parent := n.Parent; parent.Kind {
	case "assignment", "augmented_assignment", "for_statement":
		return n.Field == "left"
	case "named_expression", "function_definition", "class_definition":
		return n.Field == "name"
	case "as_pattern_target", "delete_statement", "global_statement", "nonlocal_statement", "splat_pattern":
		return true
	case "aliased_import":
		return n.Field == "alias"
	case "as_pattern", "except_clause", "except_group_clause":
		return afterAs(n)
	case "dotted_name":
		imported := parent.Field == "name" && !parent.Parent.Is("aliased_import") && parent.Children[0] == n
		return imported || parent.Parent.Is("case_pattern", "keyword_pattern", "union_pattern") && len(parent.Children) == 1
	}
	return false
}

func isParameter(n *python.Node) bool {
	for n.Parent.Is("list_splat_pattern", "dictionary_splat_pattern", "typed_parameter") ||
		n.Field == "name" && n.Parent.Is("default_parameter", "typed_default_parameter") {
		n = n.Parent
	}
	return n.Parent.Is("parameters", "lambda_parameters")
}

func (f *file) namesOf(scope *python.Node) *names {
	if known, ok := f.scopes.Load(scope); ok {
		return known.(*names)
	}
	all := newNames().add(f.Tree, []*python.Node{scope.Child("body")})
	if parameters := scope.Child("parameters"); parameters != nil {
		parameters.Walk(func(n *python.Node) bool {
			if n.Is("identifier") && isParameter(n) {
				all.bindings[string(f.Text(n))]++
			}
			return !n.Is("lambda")
		})
	}
	f.scopes.Store(scope, all)
	return all
}

// scopeEffects says whether sites matter only where they run, and whether the original function,
// whose variables and kind are fixed, can also act as the edited one.
func (f *file) scopeEffects(sites []site) (local, switchable bool) {
	local, switchable = true, true
	byScope := map[*python.Node][]site{}
	for _, s := range sites {
		if s.at.InFunction() {
			byScope[s.at.Scope()] = append(byScope[s.at.Scope()], s)
		}
	}
	for scope, sites := range byScope {
		all, removed, added := f.namesOf(scope), newNames(), newNames()
		for _, s := range sites {
			removed.add(f.Tree, s.removed)
			added.add(s.edited, s.added)
		}
		if removed.declarations+added.declarations > 0 || (all.yields > 0) != (all.yields-removed.yields+added.yields > 0) ||
			slices.ContainsFunc(sites, site.togglesAsyncGenerator) {
			return false, false
		}
		for name := range added.bindings {
			if all.bindings[name] == 0 {
				local, switchable = local && len(all.mentions[name]) == len(removed.mentions[name]), false
			}
		}
		for name, count := range removed.bindings {
			stillUsed := len(all.mentions[name]) > len(removed.mentions[name]) || len(added.mentions[name]) > 0
			if count < all.bindings[name] || added.bindings[name] > 0 || !stillUsed {
				continue
			}
			// The name is now a global. That shows only after the site if every use follows it, and never if the site raises.
			follows := len(sites) == 1 && sites[0].precedes(all.mentions[name])
			local = local && follows
			switchable = switchable && follows && sites[0].raises() && len(added.mentions[name]) == 0
		}
	}
	return local, switchable
}

// togglesAsyncGenerator spots an await that comes or goes inside a generator expression, which changes its type.
func (s site) togglesAsyncGenerator() bool {
	return s.isExpression && s.at.Ancestor("generator_expression") != nil &&
		s.at.Contains("await", "async") != s.added[0].Contains("await", "async")
}

// precedes reports whether code at these offsets can only be reached through the site.
func (s site) precedes(offsets []int) bool {
	return !s.isExpression && slices.Min(offsets) >= s.at.Start && slices.Max(offsets) < s.at.Parent.End
}

func (s site) raises() bool {
	return slices.ContainsFunc(s.added, func(n *python.Node) bool { return n.Is("raise_statement") })
}
