//! From a `dag` value to trees, one for each choice among the alternatives of its fragments.

use super::Result;
use super::catalog::{Catalog, Kind, flag, text};
use super::tree::{Call, Capture, Head, Tree, each_combination};
use crate::tablegen::{Dag, Record, Value};

/// The depth of a pattern with its fragments inlined. It also stops a fragment that uses itself.
const MAX_DEPTH: usize = 100;
/// The nodes made for one record, over all its alternatives.
const MAX_NODES: usize = 200_000;

/// The alternatives of each operand of the fragment being inlined.
type Arguments<'s, 'a> = &'s [(&'a str, Vec<Tree<'a>>)];

pub struct Expander<'c, 'a> {
    catalog: &'c Catalog<'a>,
    /// The record that errors are reported at.
    owner: Record<'a>,
    scopes: &'c mut u32,
    depth: usize,
    nodes: usize,
    /// The fragments inlined so far, outermost first.
    pub inlined: Vec<Record<'a>>,
}

impl<'c, 'a> Expander<'c, 'a> {
    /// `scopes` counts the [`Call::scope`]s given out so far.
    pub fn new(catalog: &'c Catalog<'a>, owner: Record<'a>, scopes: &'c mut u32) -> Self {
        Self { catalog, owner, scopes, depth: 0, nodes: 0, inlined: Vec::new() }
    }

    pub fn expand(&mut self, value: Value<'a>, name: Option<&'a str>) -> Result<Vec<Tree<'a>>> {
        self.value(value, name, &[])
    }

    fn value(
        &mut self,
        value: Value<'a>,
        name: Option<&'a str>,
        arguments: Arguments<'_, 'a>,
    ) -> Result<Vec<Tree<'a>>> {
        if self.depth == MAX_DEPTH {
            let why = format!("the pattern nests more than {MAX_DEPTH} deep");
            return Err(self.owner.error(why));
        }
        let is_placeholder = match value {
            Value::Unset => true,
            Value::Record(record) => record.name() == "node",
            _ => false,
        };
        if is_placeholder {
            let name =
                name.ok_or_else(|| self.owner.error(format!("`{value}` needs a `$name`")))?;
            if let Some((_, trees)) = arguments.iter().find(|(formal, _)| *formal == name) {
                trees.iter().try_for_each(|tree| self.count(tree))?;
                return Ok(trees.clone());
            }
        }
        self.depth += 1;
        let leaf = |head| vec![Tree::new(head, Vec::new())];
        let mut trees = match value {
            Value::Unset => leaf(Head::Unset),
            Value::Dag(dag) => self.list(dag, arguments)?,
            Value::Record(record) => match self.catalog.kind(record) {
                Kind::Node(_) | Kind::Intrinsic(_) | Kind::Fragment => {
                    self.apply(record, Vec::new())?
                }
                _ => leaf(Head::Leaf(record)),
            },
            _ => match value.as_int() {
                Some(int) => leaf(Head::Int(int)),
                None => return Err(self.owner.error(format!("`{value}` cannot be in a pattern"))),
            },
        };
        self.depth -= 1;
        // llvm-tblgen ignores a name on the type of a cast.
        let is_cast = |dag: &Dag| {
            dag.operator().as_record().is_none_or(|it| self.catalog.kind(it) == Kind::ValueType)
        };
        if let Some(name) = name.or_else(|| value.as_dag().filter(|dag| !is_cast(dag))?.name()) {
            trees.iter_mut().for_each(|tree| tree.name = Some(name));
        }
        Ok(trees)
    }

    fn list(&mut self, dag: Dag<'a>, arguments: Arguments<'_, 'a>) -> Result<Vec<Tree<'a>>> {
        let operands = dag.args().map(|arg| self.value(arg.value, arg.name, arguments));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let types: Vec<Record> = match dag.operator() {
            Value::Record(ty) if self.catalog.kind(ty) == Kind::ValueType => vec![ty],
            Value::Record(operator) => return self.apply(operator, operands),
            Value::List(types) => types.iter().filter_map(Value::as_record).collect(),
            other => return Err(self.owner.error(format!("`{other}` cannot head a list"))),
        };
        let Ok([mut trees]) = <[_; 1]>::try_from(operands) else {
            return Err(self.owner.error(format!("the cast `{dag}` must have one operand")));
        };
        for tree in &mut trees {
            tree.casts.extend(types.iter().copied().enumerate());
        }
        Ok(trees)
    }

    fn apply(
        &mut self,
        operator: Record<'a>,
        operands: Vec<Vec<Tree<'a>>>,
    ) -> Result<Vec<Tree<'a>>> {
        if self.catalog.kind(operator) == Kind::Fragment {
            return self.inline(operator, operands);
        }
        let head = Head::Operator(operator);
        if operands.iter().all(|alternatives| alternatives.len() == 1) {
            return Ok(vec![Tree::new(head, operands.into_iter().flatten().collect())]);
        }
        let mut trees = Vec::new();
        let lists: Vec<&[Tree]> = operands.iter().map(Vec::as_slice).collect();
        each_combination(&lists, |children| {
            trees.push(Tree::new(head, children));
            self.count(&trees[trees.len() - 1])
        })?;
        Ok(trees)
    }

    fn inline(
        &mut self,
        fragment: Record<'a>,
        mut operands: Vec<Vec<Tree<'a>>>,
    ) -> Result<Vec<Tree<'a>>> {
        let formals = fragment.dag("Operands")?;
        if formals.arg_count() != operands.len() {
            let (wanted, given) = (formals.arg_count(), operands.len());
            let why = format!("`{fragment:?}` takes {wanted} operands, but is given {given}");
            return Err(self.owner.error(why).with_note(fragment.span(), "it is defined here"));
        }
        if !self.inlined.contains(&fragment) {
            self.inlined.push(fragment);
        }
        let names = formals.args().map(|formal| formal.name.unwrap_or_default());
        let is_tested = has_predicate(fragment);
        let mut scope = 0;
        if is_tested && flag(fragment, "PredicateCodeUsesOperands") {
            *self.scopes += 1;
            scope = *self.scopes;
            for (index, (name, trees)) in names.clone().zip(&mut operands).enumerate() {
                trees
                    .iter_mut()
                    .for_each(|tree| tree.captures.push(Capture { scope, index, name }));
            }
        }
        let arguments: Vec<_> = names.zip(operands).collect();
        let transform = fragment.record("OperandTransform")?;
        let transform = Some(transform).filter(|it| !text(*it, "XFormFunction").is_empty());
        let mut trees = Vec::new();
        for alternative in fragment.dags("Fragments")? {
            if !mentions_null_frag(alternative) {
                trees.extend(self.value(Value::Dag(alternative), None, &arguments)?);
            }
        }
        for tree in &mut trees {
            self.count(tree)?;
            let call = Call { fragment, scope };
            if is_tested && !tree.calls.contains(&call) {
                tree.calls.push(call);
            }
            tree.transform = transform.or(tree.transform);
        }
        Ok(trees)
    }

    fn count(&mut self, tree: &Tree<'a>) -> Result<()> {
        self.nodes += tree.walk().count();
        if self.nodes > MAX_NODES {
            return Err(self.owner.error(format!("the pattern grows past {MAX_NODES} nodes")));
        }
        Ok(())
    }
}

fn has_predicate(fragment: Record<'_>) -> bool {
    ["PredicateCode", "ImmediateCode"].iter().any(|field| !text(fragment, field).is_empty())
        || ["IsLoad", "IsStore", "IsAtomic", "HasOneUse", "HasNoUse"]
            .iter()
            .any(|field| flag(fragment, field))
}

pub fn mentions_null_frag(dag: Dag<'_>) -> bool {
    let mentions = |value| match value {
        Value::Record(record) => record.name() == "null_frag",
        Value::Dag(dag) => mentions_null_frag(dag),
        _ => false,
    };
    mentions(dag.operator()) || dag.args().any(|arg| mentions(arg.value))
}
