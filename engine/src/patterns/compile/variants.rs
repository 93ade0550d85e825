//! The commuted and reassociated forms of a pattern. The matcher tries each as written, so it
//! never has to exchange operands itself.

use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::Result;
use super::catalog::{Catalog, Kind};
use super::rules::Rule;
use super::tree::{Head, Tree, each_combination};
use crate::patterns::{NodeProperties, PatternSet};

/// The forms tried for one pattern and all its parts. LLVM's largest needs a few hundred.
const MAX_FORMS: usize = 20_000;

/// Appends the variants of one record's rules, except those that the rules themselves cover.
pub fn add_variants<'a>(
    catalog: &Catalog<'a>,
    set: &PatternSet,
    rules: &mut Vec<Rule<'a>>,
) -> Result<()> {
    for index in 0..rules.len() {
        let (source, shared) = (&rules[index].source, rules[index].shared.clone());
        let reorders = NodeProperties::COMMUTATIVE | NodeProperties::ASSOCIATIVE;
        if !source.walk().any(|tree| tree.properties(catalog, set).intersects(reorders)) {
            continue;
        }
        let mut forms = Forms { catalog, set, repeated: repeated_names(source), tried: 0 };
        let variants = forms.of(source).map_err(|TooMany| {
            shared.record.error(format!("the pattern has more than {MAX_FORMS} commuted forms"))
        })?;
        for source in variants {
            if !forms.are_alike(&source, &rules[index].source) {
                rules.push(Rule { source, variant_of: Some(index), shared: shared.clone() });
            }
        }
    }
    Ok(())
}

/// Enough of a rule to tell whether it matches what another does, once the trees are gone.
#[derive(Clone)]
pub struct Likeness {
    /// Of the predicates, and of all in the tree but its names.
    pub shape: u64,
    /// A hash of each node's name, and whether that name matters.
    names: Vec<(u64, bool)>,
}

impl Likeness {
    pub fn of(rule: &Rule<'_>) -> Self {
        let (shared, repeated) = (&rule.shared, repeated_names(&rule.source));
        let mut hasher = DefaultHasher::new();
        (&shared.predicates, shared.mode).hash(&mut hasher);
        let mut names = Vec::with_capacity(rule.source.walk().count());
        for node in rule.source.walk() {
            (node.head, &node.types, &node.calls, node.transform, node.children.len())
                .hash(&mut hasher);
            // Each record numbers its scopes for itself.
            if node.calls.iter().any(|call| call.scope != 0) {
                shared.record.hash(&mut hasher);
            }
            names.push((FxBuildHasher.hash_one(node.name), name_matters(node, &repeated)));
        }
        Self { shape: hasher.finish(), names }
    }

    /// For another of the same shape.
    pub fn is_covered_by(&self, other: &Likeness) -> bool {
        self.names
            .iter()
            .zip(&other.names)
            .all(|(&(own, matters), &(theirs, _))| !matters || own == theirs)
    }
}

/// Like llvm-tblgen, look at the name of a leaf only if it is repeated and has a type or class
/// before it.
fn name_matters(node: &Tree<'_>, repeated: &[&str]) -> bool {
    matches!(node.head, Head::Leaf(_)) && node.name.is_some_and(|name| repeated.contains(&name))
}

/// The DAG keeps the constant of a commutative node on the right.
pub fn can_match(catalog: &Catalog<'_>, set: &PatternSet, tree: &Tree<'_>) -> bool {
    let is_constant = |it: &Tree| matches!(it.head, Head::Int(_)) || it.is("imm") || it.is_splat();
    match tree.children.split_last() {
        Some((last, rest))
            if tree.properties(catalog, set).contains(NodeProperties::COMMUTATIVE) =>
        {
            is_constant(last) || !rest.iter().any(is_constant)
        }
        _ => true,
    }
}

fn repeated_names<'a>(tree: &Tree<'a>) -> Vec<&'a str> {
    let leaves = tree.walk().filter(|node| !node.is_operator());
    let mut names: Vec<&str> = leaves.filter_map(|leaf| leaf.name).collect();
    names.sort_unstable();
    names.chunk_by(|a, b| a == b).filter(|uses| uses.len() > 1).map(|uses| uses[0]).collect()
}

struct TooMany;

struct Forms<'c, 'a> {
    catalog: &'c Catalog<'a>,
    set: &'c PatternSet,
    repeated: Vec<&'a str>,
    tried: usize,
}

impl<'a> Forms<'_, 'a> {
    fn of(&mut self, tree: &Tree<'a>) -> Result<Vec<Tree<'a>>, TooMany> {
        if tree.children.is_empty() || matches!(tree.kind(self.catalog), Kind::Complex(_)) {
            return Ok(vec![tree.clone()]);
        }
        let properties = tree.properties(self.catalog, self.set);
        if properties.contains(NodeProperties::ASSOCIATIVE)
            && let [a, b, c] = terms(tree, tree.head)[..]
        {
            return self.regroupings(tree, [a, b, c]);
        }
        let children = tree.children.iter().map(|child| self.of(child));
        let children = children.collect::<Result<Vec<_>, _>>()?;
        let mut lists: Vec<&[Tree]> = children.iter().map(Vec::as_slice).collect();
        let mut forms = Vec::new();
        self.combine(tree, &lists, &mut forms)?;
        let is_movable = |child: &Tree| !matches!(child.kind(self.catalog), Kind::Register(_));
        if properties.contains(NodeProperties::COMMUTATIVE)
            && tree.children.get(..2).is_some_and(|pair| pair.iter().all(is_movable))
        {
            lists.swap(0, 1);
            self.combine(tree, &lists, &mut forms)?;
        }
        Ok(forms)
    }

    /// The twelve ways to order and group three terms. Longer chains are only commuted.
    fn regroupings(
        &mut self,
        tree: &Tree<'a>,
        terms: [&Tree<'a>; 3],
    ) -> Result<Vec<Tree<'a>>, TooMany> {
        let terms = [self.of(terms[0])?, self.of(terms[1])?, self.of(terms[2])?];
        let mut splits = Vec::new();
        for [a, b, c] in [[0, 1, 2], [1, 0, 2], [0, 2, 1], [2, 0, 1], [1, 2, 0], [2, 1, 0]] {
            let mut pairs = Vec::new();
            self.combine(tree, &[&terms[a], &terms[b]], &mut pairs)?;
            splits.push((pairs, &terms[c]));
        }
        let mut forms = Vec::new();
        for (pairs, third) in &splits {
            self.combine(tree, &[pairs, third], &mut forms)?;
        }
        for (pairs, third) in &splits {
            self.combine(tree, &[third, pairs], &mut forms)?;
        }
        Ok(forms)
    }

    fn combine(
        &mut self,
        parent: &Tree<'a>,
        children: &[&[Tree<'a>]],
        forms: &mut Vec<Tree<'a>>,
    ) -> Result<(), TooMany> {
        each_combination(children, |children| {
            self.tried += 1;
            if self.tried > MAX_FORMS {
                return Err(TooMany);
            }
            let form = parent.with_children(children);
            if can_match(self.catalog, self.set, &form)
                && !forms.iter().any(|known| self.are_alike(&form, known))
            {
                forms.push(form);
            }
            Ok(())
        })
    }

    /// Whether the trees match the same nodes.
    fn are_alike(&self, a: &Tree<'a>, b: &Tree<'a>) -> bool {
        a.head == b.head
            && a.types == b.types
            && a.calls == b.calls
            && a.transform == b.transform
            && (a.name == b.name || !name_matters(a, &self.repeated))
            && a.children.len() == b.children.len()
            && a.children.iter().zip(&b.children).all(|(a, b)| self.are_alike(a, b))
    }
}

/// The operands of a chain of `operator`. A node that is named or tested stays whole.
fn terms<'t, 'a>(tree: &'t Tree<'a>, operator: Head<'a>) -> Vec<&'t Tree<'a>> {
    let is_plain = tree.name.is_none() && tree.calls.is_empty() && tree.transform.is_none();
    if tree.head != operator || !is_plain {
        return vec![tree];
    }
    tree.children.iter().flat_map(|child| terms(child, operator)).collect()
}
