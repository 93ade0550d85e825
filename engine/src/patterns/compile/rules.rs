//! From a `Pattern` record, or an instruction's own `Pattern`, to typed pairs of trees.

use std::sync::Arc;

use super::Result;
use super::catalog::{Catalog, Kind, origin};
use super::expand::{Expander, mentions_null_frag};
use super::infer::infer;
use super::instructions::slots;
use super::remarks::Remarks;
use super::tree::{Head, Tree};
use super::types::Mode;
use super::variants::can_match;
use crate::dag::RegisterId;
use crate::patterns::{Name, Origin, PatternSet, PredicateId};
use crate::source::{Diagnostic, Severity};
use crate::tablegen::{Dag, Record, Value};

pub struct Rule<'a> {
    pub source: Tree<'a>,
    /// The position of another rule of the same record.
    pub variant_of: Option<usize>,
    pub shared: Arc<Shared<'a>>,
}

/// What a pattern has in common with its variants.
pub struct Shared<'a> {
    pub record: Record<'a>,
    pub result: Tree<'a>,
    pub predicates: Vec<PredicateId>,
    pub implicit_results: Vec<RegisterId>,
    pub origin: Origin,
    pub remarks: Vec<Name>,
    /// The hardware mode that it is for, if its types depend on that.
    pub mode: Option<Mode<'a>>,
}

/// The rules of a `Pat` or of an instruction's own pattern, with the warnings about them.
pub fn read<'a>(
    catalog: &Catalog<'a>,
    set: &PatternSet,
    remarks: &Remarks<'a>,
    record: Record<'a>,
) -> Result<(Vec<Rule<'a>>, Vec<Diagnostic>)> {
    let mut reader =
        Reader { catalog, set, remarks, scopes: 0, fragments: Vec::new(), warnings: Vec::new() };
    let mut rules = Vec::new();
    if record.is_a("Instruction") {
        reader.read_instruction(record, &mut rules)?;
    }
    if record.is_a("Pattern") {
        reader.read_pat(record, &mut rules)?;
    }
    Ok((rules, reader.warnings))
}

struct Reader<'c, 'a> {
    catalog: &'c Catalog<'a>,
    set: &'c PatternSet,
    remarks: &'c Remarks<'a>,
    scopes: u32,
    /// Those that the record in hand uses.
    fragments: Vec<Record<'a>>,
    warnings: Vec<Diagnostic>,
}

impl<'a> Reader<'_, 'a> {
    fn read_pat(&mut self, record: Record<'a>, rules: &mut Vec<Rule<'a>>) -> Result<()> {
        let source = record.dag("PatternToMatch")?;
        let results = record.dags("ResultInstrs")?;
        if results.is_empty() || mentions_null_frag(source) {
            return Ok(());
        }
        let mut expander = Expander::new(self.catalog, record, &mut self.scopes);
        let sources = expander.expand(Value::Dag(source), None)?;
        let alternatives = expander.expand(Value::Dag(results[0]), None)?;
        self.fragments = expander.inlined;
        let ([_], [result]) = (&results[..], &alternatives[..]) else {
            return Err(record.error("a pattern must have exactly one result"));
        };
        let pairs = sources.into_iter().map(|source| (source, result.clone())).collect();
        self.add_alternatives(record, pairs, &[], rules)
    }

    fn read_instruction(&mut self, record: Record<'a>, rules: &mut Vec<Rule<'a>>) -> Result<()> {
        let trees = if record.is_set("Pattern") { record.dags("Pattern")? } else { Vec::new() };
        let is_read = matches!(self.catalog.kind(record), Kind::Instruction(_));
        if !is_read || trees.is_empty() || trees.iter().copied().any(mentions_null_frag) {
            return Ok(());
        }
        let (catalog, outs) = (self.catalog, slots(record, "OutOperandList")?);
        let is = |dag: Dag, name| dag.operator().as_record().is_some_and(|it| it.name() == name);
        let (mut casts, mut implicit, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for &tree in trees.iter().filter(|&&tree| is(tree, "set") || is(tree, "implicit")) {
            let targets = tree.arg_count().saturating_sub(is(tree, "set").into());
            for target in tree.args().take(targets) {
                // `(i32 Class:$dst)` gives both a type and a class.
                let cast = target.value.as_dag();
                let target = cast.and_then(|cast| cast.arg(0)).unwrap_or(target);
                let given = target.value.as_record();
                if let Some(Kind::Register(register)) = given.map(|it| catalog.kind(it)) {
                    implicit.push(register);
                    continue;
                }
                let types = [given, cast.and_then(|cast| cast.operator().as_record())];
                casts.extend(types.into_iter().flatten().map(|ty| (outputs.len(), ty)));
                outputs.push(target.name.unwrap_or_default());
            }
        }
        if !outputs.iter().eq(outs.iter().take(outputs.len()).map(|slot| &slot.name)) {
            let names: Vec<_> = outs.iter().map(|slot| format!("`${}`", slot.name)).collect();
            let why = format!("`set` must name the outputs in order: {}", names.join(", "));
            return Err(record.error(why));
        }
        let value = match trees[0].args().next_back() {
            Some(last) if is(trees[0], "set") => (last.value, last.name),
            _ => (Value::Dag(trees[0]), None),
        };
        let mut expander = Expander::new(catalog, record, &mut self.scopes);
        let sources = expander.expand(value.0, value.1)?;
        self.fragments = expander.inlined;
        let mut pairs = Vec::new();
        for source in sources {
            let mut result = own_result(record, &source)?;
            result.casts.extend(casts.iter().copied());
            pairs.push((source, result));
        }
        self.add_alternatives(record, pairs, &implicit, rules)
    }

    /// The alternatives of one source share their names, and so may lend each other types.
    fn add_alternatives(
        &mut self,
        record: Record<'a>,
        pairs: Vec<(Tree<'a>, Tree<'a>)>,
        implicit_results: &[RegisterId],
        rules: &mut Vec<Rule<'a>>,
    ) -> Result<()> {
        let typed_alone = |pair: &(Tree<'a>, Tree<'a>)| {
            let (mut source, mut result) = pair.clone();
            infer(self.catalog, self.set, record, None, None, &mut source, &mut result).ok()?;
            Some(source)
        };
        let sibling = pairs.iter().filter(|_| pairs.len() > 1).find_map(typed_alone);
        for pair in pairs {
            self.add(record, sibling.as_ref(), pair, implicit_results, rules)?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        record: Record<'a>,
        sibling: Option<&Tree<'a>>,
        pair: (Tree<'a>, Tree<'a>),
        implicit_results: &[RegisterId],
        rules: &mut Vec<Rule<'a>>,
    ) -> Result<()> {
        let (catalog, set) = (self.catalog, self.set);
        let mut typed = Vec::new();
        let mut failure = None;
        let copies = std::iter::repeat_n(pair, catalog.modes.len());
        for (&mode, (mut source, mut result)) in catalog.modes.iter().zip(copies) {
            match infer(catalog, set, record, mode, sibling, &mut source, &mut result) {
                Ok(()) => typed.push((mode, without_idle_bitcasts(source), result)),
                Err(error) => failure = Some(error),
            }
        }
        let Some((_, first_source, first_result)) = typed.first() else {
            return failure.map_or(Ok(()), Err);
        };
        let same_types =
            |a: &Tree, b: &Tree| a.walk().map(|it| &it.types).eq(b.walk().map(|it| &it.types));
        let for_all_modes = failure.is_none()
            && typed[1..].iter().all(|(_, source, result)| {
                same_types(source, first_source) && same_types(result, first_result)
            });
        if for_all_modes {
            typed.truncate(1);
        }
        for (mode, source, result) in typed {
            if !source.walk().all(|tree| can_match(catalog, set, tree)) {
                let mut warning = record.error(format!(
                    "{} can never match: a constant is always the right operand of a commutative node",
                    source.spell(catalog, set)
                ));
                warning.severity = Severity::Warning;
                self.warnings.push(warning);
                continue;
            }
            let mut origin = origin(record);
            origin.influences.extend(self.fragments.iter().map(|fragment| fragment.span()));
            let shared = Shared {
                origin,
                remarks: self.remarks.of(record, &self.fragments),
                record,
                result,
                predicates: catalog.predicates(record)?,
                implicit_results: implicit_results.to_vec(),
                mode: (!for_all_modes).then_some(mode),
            };
            rules.push(Rule { source, variant_of: None, shared: Arc::new(shared) });
        }
        Ok(())
    }
}

/// The instruction applied to the parts of `source` that bear the names of its inputs.
fn own_result<'a>(instruction: Record<'a>, source: &Tree<'a>) -> Result<Tree<'a>> {
    let ins = slots(instruction, "InOperandList")?;
    let mut children = Vec::new();
    let required = ins.iter().rposition(|slot| slot.defaults.is_none()).map_or(0, |at| at + 1);
    for (index, slot) in ins.iter().enumerate() {
        match source.find(slot.name) {
            Some(_) if slot.defaults.is_some() && index < required => {}
            Some(input) => {
                let operand = Tree::new(input.head, Vec::new());
                children.push(Tree { name: input.name, transform: input.transform, ..operand });
            }
            None if slot.defaults.is_some() => {}
            None => {
                let why = format!("the pattern of `{instruction:?}` does not use `${}`", slot.name);
                return Err(instruction.error(why));
            }
        }
    }
    Ok(Tree::new(Head::Operator(instruction), children))
}

/// The DAG never holds a bitcast to the same type, which a multiclass over types may write.
fn without_idle_bitcasts(mut tree: Tree<'_>) -> Tree<'_> {
    tree.children = tree.children.into_iter().map(without_idle_bitcasts).collect();
    match &tree.children[..] {
        [operand]
            if tree.is("bitconvert") && tree.name.is_none() && operand.types == tree.types =>
        {
            tree.children.remove(0)
        }
        _ => tree,
    }
}
