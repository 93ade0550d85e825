//! Makes LLVM's own patterns fit to compile with.
//!
//! A tree's TableGen selects most instructions, and its C++ the rest. So the tree's set is joined with
//! one of ours, whose patterns *stand in* for the C++, and whose legality, CPUs and register classes
//! hold for both. The tree's records come first and keep their ids and places, so whatever a
//! compilation says of them is true of the tree's own set too.

mod adapter;
mod relocate;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub(crate) use adapter::{Adapter, Answerer, Binding, BoundOperand, Spelling, word_for};

use super::checkout::Checkout;
use super::fragment::Fragment;
use super::platform::Platform;
use super::{
    ComplexPatternId, Deferred, LoadError, Lookup, Name, PatternSet, SourceKind, SourceNode,
};
use crate::dag::{InstructionId, Opcode, PatternId, RegClassId};
use adapter::Goal;
use relocate::Relocation;

/// What a set has to do with compiling by LLVM's patterns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Joining {
    #[default]
    None,
    /// It is a tree's, and this is the set to compile with.
    Into(Deferred<Arc<PatternSet>>),
    /// It is that set. Our records start at these ids.
    Joined { pattern: PatternId, instruction: InstructionId, selector: ComplexPatternId },
}

impl PatternSet {
    /// Whether it gives assembly. LLVM's own patterns for AMD's GPUs give only machine IR.
    pub fn can_compile(&self) -> bool {
        match &self.joining {
            Joining::None => !self.is_upstream(),
            Joining::Into(joined) => joined.can_compile(),
            Joining::Joined { .. } => {
                self.platform.adapter.as_ref().is_some_and(|it| it.goal == Goal::Assembly)
            }
        }
    }

    /// Whether it gives at least machine IR. LLVM's own patterns need an adapter for that.
    pub(crate) fn can_select(&self) -> bool {
        !self.is_upstream() || !matches!(self.joining, Joining::None)
    }

    pub(crate) fn for_compiling(self: Arc<Self>) -> Result<Arc<Self>, LoadError> {
        match &self.joining {
            Joining::Into(joined) => Ok(joined.force().clone()),
            _ if self.can_select() => Ok(self),
            _ => Err(LoadError::new(format!(
                "the set that LLVM's patterns for {} were loaded with has no adapter for them",
                self.family()
            ))),
        }
    }

    /// The adapter's entry for one of the tree's `ComplexPattern`s.
    pub(crate) fn binding(&self, id: ComplexPatternId) -> Option<&Binding> {
        let Joining::Joined { selector, .. } = self.joining else { return None };
        let bindings = &self.platform.adapter.as_ref()?.selectors;
        bindings.get(self[id].selector.as_str()).filter(|_| id.index() < selector.index())
    }

    /// Whether the pattern is ours, in the place of LLVM's C++.
    pub(crate) fn is_stand_in(&self, id: PatternId) -> bool {
        matches!(self.joining, Joining::Joined { pattern, .. } if id.index() >= pattern.index())
    }

    /// Whether the instruction is the tree's, with its operand printers. `None` if there is no tree.
    pub(crate) fn is_from_tree(&self, id: InstructionId) -> Option<bool> {
        let Joining::Joined { instruction, .. } = self.joining else { return None };
        Some(id.index() < instruction.index())
    }
}

impl Joining {
    /// That of `tree`. It is `None` if `ours` has no adapter.
    pub(in crate::patterns) fn of(tree: Arc<PatternSet>, ours: Arc<PatternSet>) -> Self {
        match ours.platform.adapter {
            Some(_) => Joining::Into(Deferred::new(move || Arc::new(join(&tree, &ours)))),
            None => Joining::None,
        }
    }

    pub(in crate::patterns) fn force(&self) {
        if let Joining::Into(joined) = self {
            joined.force();
        }
    }
}

fn join(tree: &PatternSet, ours: &PatternSet) -> PatternSet {
    let adapter = ours.platform.adapter.as_ref().expect("only a set with an adapter is joined");
    let moved = Relocation::after(tree);
    let candidates = candidates(tree, ours, adapter, &moved);

    let mut set = tree.clone();

    Relocation::of_classes(classes_for(tree, ours, adapter.goal)).apply(&mut set);
    for index in 0..set.patterns.len() {
        rename_nodes(&mut set.patterns[index].source, adapter);
    }
    if adapter.subtarget == Answerer::Checkout {
        ask_checkout(&mut set, adapter);
    }

    let mut ours = ours.clone();
    moved.apply(&mut ours);
    // An intrinsic has the operands that its patterns expect, so it goes with them.
    let is_stood_in = |name: Name| tree.candidates(Opcode::Intrinsic(name.as_str())).is_empty();
    let intrinsics = ours.intrinsics.iter().filter(|it| is_stood_in(it.name));
    intrinsics.for_each(|it| set.intrinsics.push(it.clone()));
    ours.patterns.iter().for_each(|it| set.patterns.push(it.clone()));
    for mut instruction in ours.instructions.iter().cloned() {
        instruction.name = name_in(tree, instruction.name, adapter);
        set.instructions.push(instruction);
    }
    ours.sources.files().for_each(|(_, file)| _ = set.sources.add(file.path(), file.text()));
    set.registers.extend(ours.registers);
    set.sub_reg_indices.extend(ours.sub_reg_indices);
    set.predicates.extend(ours.predicates);
    set.node_predicates.extend(ours.node_predicates);
    set.transforms.extend(ours.transforms);
    set.complex_patterns.extend(ours.complex_patterns);
    // The first record of a node gives its summary, and only ours have one.
    set.nodes.splice(..0, ours.nodes);
    if adapter.goal == Goal::Assembly {
        set.register_classes.clear();
    }
    // Legality and the contract know our classes by their ids.
    set.register_classes.splice(..0, ours.register_classes);
    let (instruction, register) = (|id| moved.instruction(id), |id| moved.register(id));
    set.contract = ours.contract.relocated(tree.instructions.len(), instruction, register);
    let Platform { folder, checkout, .. } = tree.platform.clone();
    set.platform = Platform { folder, checkout, is_upstream: true, ..ours.platform };
    set.joining = Joining::Joined {
        pattern: moved.pattern(PatternId::new(0)),
        instruction: moved.instruction(InstructionId::new(0)),
        selector: ComplexPatternId::new(tree.complex_patterns.len()),
    };
    set.lookup = Lookup::with_candidates(&set, candidates);
    set
}

/// Replaces each of the tree's fragments by its form that reads the checkout's subtarget.
fn ask_checkout(set: &mut PatternSet, adapter: &Adapter) {
    let checkout = &set.platform.checkout;
    let resolve = |fragment: &mut Fragment, link: fn(&_, &mut Fragment)| {
        let mut plainer = Fragment::parse(&adapter.plainer(fragment), None);
        link(checkout, &mut plainer);
        fragment.link(plainer.linked().tokens(), Vec::new());
        *fragment = fragment.linked().clone();
    };
    for predicate in &mut set.predicates {
        resolve(&mut predicate.condition, Checkout::link_condition);
    }
    let tests = set.node_predicates.iter_mut().filter_map(|it| it.code.as_mut());
    let transforms = set.transforms.iter_mut().map(|it| &mut it.code);
    for fragment in tests.map(|code| &mut code.fragment).chain(transforms) {
        resolve(fragment, Checkout::link);
    }
}

/// What the tree calls our instruction `name`, if it has that instruction.
fn name_in(tree: &PatternSet, name: Name, adapter: &Adapter) -> Name {
    let mut names = adapter.suffixes.iter().map(|suffix| format!("{name}{suffix}"));
    names.find_map(|name| tree.instruction(&name)).map_or(name, |id| tree[id].name)
}

/// The id of each of the tree's classes in the joined set. They follow ours, unless our printer has
/// to know them: then each becomes ours that holds the same values.
fn classes_for(tree: &PatternSet, ours: &PatternSet, goal: Goal) -> Vec<RegClassId> {
    if goal == Goal::MachineIr {
        let indices = (ours.register_classes.len()..).take(tree.register_classes.len());
        return indices.map(RegClassId::new).collect();
    }
    let holding = |ty| ours.register_classes.iter().position(|class| class.types.contains(ty));
    let classes = tree.register_classes.iter().map(|class| class.types.iter().find_map(holding));
    // A class of types that we never make legal is in no pattern that can match.
    classes.map(|index| RegClassId::new(index.unwrap_or(0))).collect()
}

fn renamed(opcode: Opcode, adapter: &Adapter) -> Opcode {
    adapter.nodes.get(opcode.qualified_name()).map_or(opcode, |it| Opcode::from_qualified_name(it))
}

fn rename_nodes(node: &mut SourceNode, adapter: &Adapter) {
    if let SourceKind::Node { opcode, .. } = &mut node.kind {
        *opcode = renamed(*opcode, adapter);
    }
    node.children.iter_mut().for_each(|child| rename_nodes(child, adapter));
}

/// The tree's patterns in their order, between the stand-ins that go before and after them.
fn candidates(
    tree: &PatternSet,
    ours: &PatternSet,
    adapter: &Adapter,
    moved: &Relocation,
) -> FxHashMap<Opcode, Vec<PatternId>> {
    let mut all: FxHashMap<Opcode, Vec<PatternId>> = FxHashMap::default();
    for (opcode, ids) in tree.all_candidates() {
        let opcode = renamed(opcode, adapter);
        let is_ours_alone = !adapter.shares(opcode) && !ours.candidates(opcode).is_empty();
        if !is_ours_alone {
            all.entry(opcode).or_default().extend(ids);
        }
    }
    for (opcode, ids) in ours.all_candidates() {
        let list = all.entry(opcode).or_default();
        // The tree's C++ must select an intrinsic or a target node that has no pattern.
        let is_unserved =
            list.is_empty() && matches!(opcode, Opcode::Intrinsic(_) | Opcode::Target(_));
        let goes_before = |&id: &PatternId| {
            adapter.before.iter().any(|mark| mark.is_on(&ours[id], ours[id].source.walk(), ours))
        };
        let goes_after = |&id: &PatternId| {
            let root = || std::iter::once(&ours[id].source);
            is_unserved || adapter.after.iter().any(|mark| mark.is_on(&ours[id], root(), ours))
        };
        let (before, rest): (Vec<_>, Vec<_>) =
            ids.iter().copied().partition(|id| !is_unserved && goes_before(id));
        list.splice(..0, before.into_iter().map(|id| moved.pattern(id)));
        list.extend(rest.into_iter().filter(goes_after).map(|id| moved.pattern(id)));
    }
    all
}
