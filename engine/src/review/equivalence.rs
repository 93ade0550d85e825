//! How one pattern differs from its partner in the other revision.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::availability::Subtargets;
use super::code::{Body, Case, Code, Domain, Finding, Goal, Judge, Search, all_hold, show};
use super::instructions::without_common;
use super::overlap::Relations;
use super::shape::{Emitted, Head, Shape, Shapes};
use super::witness::Hints;
use super::{Aspect, Both, Detail, Impact, bits};
use crate::dag::{PatternId, ValueType};
use crate::patterns::fragment::{Constant, Opaque, Value};
use crate::patterns::{Name, NodeCheck, Pattern, PatternSet, PatternType, ResultKind, SourceKind};

/// Two immediates computed from a constant of a domain, which some predicates restrict.
type Immediates<'a> = (Both<Emitted<'a>>, Domain, Vec<Code<'a>>);

pub struct Context<'c, 'a> {
    pub sets: Both<&'a PatternSet>,
    pub shapes: &'c Both<Shapes<'a>>,
    pub judge: &'c Judge<'a>,
    pub subtargets: &'c Subtargets<'a>,
    pub immediates: RefCell<FxHashMap<Immediates<'a>, (Detail, Option<Constant>)>>,
}

impl<'c, 'a> Context<'c, 'a> {
    pub fn relations(&self) -> Relations<'c, 'a> {
        Relations { judge: self.judge, subtargets: self.subtargets }
    }

    pub fn compare(&self, ids: Both<PatternId>) -> (Vec<Detail>, Hints) {
        let normals = self.shapes.as_ref().zip(ids).map(|(shapes, id)| &shapes[id]);
        let patterns = self.sets.zip(ids).map(|(set, id)| (set, &set[id]));
        let mut found = Comparison { context: self, details: Vec::new(), hints: Hints::default() };
        let sources = normals.map(|normal| &normal.source);
        if sources.differ() {
            found.sources(sources);
        }
        if normals.map(|normal| &normal.roots).differ() && found.details.is_empty() {
            found.add(Aspect::Shape, Impact::Differs, "it is tried on other root nodes");
        }
        // Positions in a result mean the same only if the sources have the same shape.
        let are_aligned = found.details.iter().all(|detail| detail.aspect != Aspect::Shape);
        let results = normals.map(|normal| &normal.result);
        if results.differ() && !(are_aligned && found.results(results, sources.new))
            || normals.map(|normal| &normal.implicit_results).differ()
        {
            found.details.push(other_result(patterns));
        }
        let difference = self.subtargets.compare(normals.map(|normal| &normal.conditions[..]));
        found.details.extend(difference.detail);
        found.hints.subtargets = difference.subtargets;
        found.details.extend(spelling(patterns));
        found.details.extend(remarks(patterns));
        found.details.dedup();
        (found.details, found.hints)
    }
}

struct Comparison<'x, 'c, 'a> {
    context: &'x Context<'c, 'a>,
    details: Vec<Detail>,
    hints: Hints,
}

impl<'a> Comparison<'_, '_, 'a> {
    fn add(&mut self, aspect: Aspect, impact: Impact, text: impl Into<String>) {
        self.details.push(aspect.with(impact, text));
    }

    fn sources(&mut self, nodes: Both<&Shape<'a>>) {
        let Both { old, new } = nodes;
        let selectors = nodes.map(|node| match node.head {
            Head::Selector { name, .. } => Some(name),
            _ => None,
        });
        if old.head != new.head
            && selectors.old.or(selectors.new).is_some()
            && old.children.is_empty()
            && new.children.is_empty()
        {
            let names =
                selectors.map(|name| name.map_or("no selector".to_owned(), |it| format!("`{it}`")));
            let text = match names.differ() {
                true => format!(
                    "{} becomes {}, and a selector cannot be run on every node",
                    names.old, names.new
                ),
                false => format!("the results of {} are shared or used in another way", names.new),
            };
            return self.add(Aspect::Selector, Impact::Undecided, text);
        }
        if nodes
            .map(|node| (&node.head, node.children.len(), node.same_as, &node.captures))
            .differ()
        {
            let (impact, text) =
                match nodes.map(|node| (&node.head, node.children.len(), node.same_as)).differ() {
                    true => (Impact::Differs, "it matches other nodes"),
                    false => (Impact::Undecided, "opaque code that reads its operands changes"),
                };
            if impact == Impact::Differs {
                return self.add(Aspect::Shape, impact, text);
            }
            self.add(Aspect::NodePredicates, impact, text);
        }
        let types =
            nodes.map(|node| node.types.iter().map(PatternType::to_string).collect::<Vec<_>>());
        self.details.extend(Aspect::Types.compare(Impact::Differs, types.map(|it| it.join(", "))));
        // A count of uses may be asked for by a field or by code, so both are run as code.
        let tests = self.context.sets.zip(nodes).map(|(set, node)| {
            let as_code = |check: &NodeCheck| Code::for_uses(check, &set.platform);
            let checks = node.checks.iter().filter(|it| as_code(it).is_none());
            let codes = node.codes.iter().copied().chain(node.checks.iter().filter_map(as_code));
            (Vec::from_iter(checks.map(|it| format!("{it:?}"))), Vec::from_iter(codes))
        });
        let checks = tests.as_ref().map(|(checks, _)| checks.join(", "));
        self.details.extend(Aspect::NodePredicates.compare(Impact::Differs, checks));
        let codes = tests.as_ref().map(|(_, codes)| &codes[..]);
        if codes.differ() {
            self.codes(codes, nodes.new);
        }
        for (old, new) in old.children.iter().zip(&new.children) {
            self.sources(Both { old, new });
        }
    }

    fn codes(&mut self, codes: Both<&[Code<'a>]>, node: &Shape<'a>) {
        let (Both { old, new }, domain) = (codes, node.domain());
        let only = |has, lacks| self.context.judge.find(Goal::FirstOnly, domain, has, lacks);
        let includes =
            |all: &[Code<'a>], some: &[Code<'a>]| some.iter().all(|code| all.contains(code));
        let is_subset = includes(old, new) || includes(new, old);
        let mut outcomes = Vec::new();
        for (verb, finding) in [("now", only(new, old)), ("no longer", only(old, new))] {
            outcomes.extend(match finding {
                Finding::Never => None,
                Finding::Found(example) if example.unknown_names.is_empty() || is_subset => {
                    self.hints.constants.extend(example.constant.map(|it| (node.rank, it.bits)));
                    Some((Impact::Differs, format!("it {verb} matches {example}")))
                }
                Finding::Found(example) => {
                    Some((Impact::Undecided, format!("`{}` is opaque", example.unknown_names[0])))
                }
                Finding::Open(_) if is_subset => {
                    Some((Impact::Differs, "a test comes or goes".into()))
                }
                Finding::Open(why) => Some((Impact::Undecided, why)),
            });
        }
        let agreement = || (Impact::Harmless, "they accept the same nodes".to_owned());
        // Of two doubts, the one that names the code says more.
        let weight = |(impact, why): &(Impact, String)| (*impact, why.contains('`'));
        let (impact, why) = outcomes.into_iter().max_by_key(weight).unwrap_or_else(agreement);
        let names = codes.map(|codes| codes.iter().map(label).collect::<Vec<_>>());
        let names = names
            .map(|names| if names.is_empty() { "no test".to_owned() } else { names.join(" and ") });
        let what = match names.differ() {
            true => format!("{} becomes {}", names.old, names.new),
            false => format!("the code of {} changes", names.new),
        };
        let detail = Aspect::NodePredicates.with(impact, what).because(&why);
        self.details.push(detail.caused_by(codes.map(Code::spans)));
    }

    /// Returns false if they differ in more than code, which the details then do not cover.
    fn results(&mut self, results: Both<&Emitted<'a>>, source: &Shape<'a>) -> bool {
        match (results.old, results.new) {
            (old, new) if old == new => true,
            (Emitted::Instruction(a, a_types, old), Emitted::Instruction(b, b_types, new)) => {
                (a, a_types, old.len()) == (b, b_types, new.len())
                    && old.iter().zip(new).all(|(old, new)| self.results(Both { old, new }, source))
            }
            (Emitted::Apply(..), _) | (_, Emitted::Apply(..)) => {
                let inputs = results.map(input);
                let at = match (inputs.old, inputs.new) {
                    (Emitted::Matched { at: a, .. }, Emitted::Matched { at: b, .. }) if a == b => {
                        *a
                    }
                    (Emitted::Matched { at, .. }, Emitted::Int(..))
                    | (Emitted::Int(..), Emitted::Matched { at, .. }) => *at,
                    (Emitted::Int(..), Emitted::Int(..)) => None,
                    _ if self.has_other_selector() => return true,
                    _ => return false,
                };
                let node =
                    at.filter(|at| at.1.is_none()).and_then(|(rank, _)| source.walk().nth(rank));
                self.immediates(results, node);
                true
            }
            (Emitted::Matched { at: Some(a), .. }, Emitted::Matched { at: Some(b), .. }) => {
                a.0 == b.0 && a.1.is_some() != b.1.is_some() && self.has_other_selector()
            }
            _ => false,
        }
    }

    /// Whether the pair is already undecided for a selector, whose operands cannot be compared.
    fn has_other_selector(&self) -> bool {
        self.details.iter().any(|detail| detail.aspect == Aspect::Selector)
    }

    /// Compares two operands that code computes from the same `node`.
    fn immediates(&mut self, operands: Both<&Emitted<'a>>, node: Option<&Shape<'a>>) {
        let domain = node.map_or(Domain::NOTHING, Shape::domain);
        let guards = node.map_or(Vec::new(), |node| node.codes.clone());
        let mut known = self.context.immediates.borrow_mut();
        let (detail, constant) = known
            .entry((operands.map(Emitted::clone), domain, guards))
            .or_insert_with_key(|(_, _, guards)| {
                compare_immediates(self.context.sets.new, operands, domain, guards)
            });
        self.hints.constants.extend(node.zip(*constant).map(|(node, it)| (node.rank, it.bits)));
        self.details.push(detail.clone());
    }
}

/// Names the instructions if they differ, and else spells out both results.
fn other_result(patterns: Both<(&PatternSet, &Pattern)>) -> Detail {
    let emitted = patterns.map(|(set, pattern)| {
        let instructions = pattern.result.walk().filter_map(|node| match node.kind {
            ResultKind::Instruction(id) => Some(&set[id]),
            _ => None,
        });
        instructions.collect::<Vec<_>>()
    });
    let names = emitted.as_ref().map(|all| all.iter().map(|it| it.label()).collect::<Vec<_>>());
    let syntax = emitted.as_ref().map(|all| all.iter().map(|it| &it.syntax).collect::<Vec<_>>());
    let by_name = Aspect::Result.compare(Impact::Differs, names.map(|names| names.join(", ")));
    let by_name = by_name.map(|detail| match syntax.differ() {
        true => detail,
        false => {
            Detail { text: format!("{}, with the same assembly string", detail.text), ..detail }
        }
    });
    let shown = patterns.map(|(set, pattern)| set.show_result(pattern));
    let unseen = || Aspect::Result.with(Impact::Differs, "it has other types or operands");
    by_name.or_else(|| Aspect::Result.compare(Impact::Differs, shown)).unwrap_or_else(unseen)
}

fn compare_immediates<'a>(
    new_set: &PatternSet,
    operands: Both<&Emitted<'a>>,
    domain: Domain,
    guards: &[Code<'a>],
) -> (Detail, Option<Constant>) {
    let codes = operands.map(applied);
    let search = Search::new(codes.old.iter().chain(&codes.new).chain(guards).copied());
    let mut values = String::new();
    let finding = search.find(domain, true, |case| {
        // An opaque guard may let any value through.
        if all_hold(guards, case) == Ok(false) {
            return Ok(false);
        }
        let (old, new) = (evaluate(operands.old, case)?, evaluate(operands.new, case)?);
        if old != new {
            let all = [&codes.old[..], &codes.new].concat();
            let shown = |value| match value {
                Value::Constant(it) => {
                    bits::spell(it.bits, &all).map_or(show(it), |it| format!("`{it}`"))
                }
                _ => "a node".to_owned(),
            };
            values = format!("{} becomes {}", shown(old), shown(new));
        }
        Ok(old != new)
    });
    let names = codes.as_ref().map(|codes| codes.iter().map(label).collect::<Vec<_>>());
    let names = names
        .map(|names| if names.is_empty() { "no transform".to_owned() } else { names.join(" of ") });
    let (impact, why, constant) = match (finding, domain) {
        (Finding::Never, Domain::Constant { ty, .. }) => {
            (Impact::Harmless, format!("they agree on every {ty} that the pattern accepts"), None)
        }
        (Finding::Never, _) => (Impact::Harmless, "they always agree".to_owned(), None),
        (Finding::Found(example), _) => match example.unknown_names.first() {
            Some(name) => (Impact::Undecided, format!("`{name}` is opaque"), example.constant),
            None => (Impact::Differs, format!("{values} {example}"), example.constant),
        },
        (Finding::Open(why), _) => (Impact::Undecided, why, None),
    };
    let what = match names.differ() {
        true => format!("{} becomes {}", names.old, names.new),
        false => format!("the code of {} changes", names.new),
    };
    let mut causes = codes.as_ref().map(|codes| Code::spans(codes));
    if let ([code], Some(input)) = (&codes.new[..], constant) {
        causes.new.splice(..0, bits::deciding_use(code, input, &new_set.sources));
    }
    (Aspect::Transform.with(impact, what).because(&why).caused_by(causes), constant)
}

/// What the model leaves out of two of LLVM's patterns.
fn remarks(patterns: Both<(&PatternSet, &Pattern)>) -> Vec<Detail> {
    let is_for_global_isel = |remark: &str| remark.starts_with("GI");
    let only = |wanted: bool| {
        without_common(patterns.map(|(_, pattern)| {
            let remarks = pattern.remarks.iter().filter(|it| is_for_global_isel(it) == wanted);
            remarks.map(Name::to_string).collect()
        }))
    };
    if !patterns.map(|(_, pattern)| &pattern.remarks).differ() {
        return Vec::new();
    }
    // Where node predicates are rewritten, GlobalISel's version of them has to follow.
    let written = patterns.map(|(set, pattern)| {
        let tests = pattern.source.walk().flat_map(|node| &node.predicates);
        let tests = tests.map(|call| &set[call.predicate]);
        Vec::from_iter(tests.map(|it| (&it.checks, it.code.as_ref().map(|code| &code.fragment))))
    });
    let global_isel = match written.differ() {
        _ if !has_global_isel(patterns.new.0) => None,
        true => Aspect::GlobalIsel
            .compare(Impact::Harmless, only(true))
            .map(|it| it.because("not judged")),
        false => Aspect::GlobalIsel.compare(Impact::Undecided, only(true)),
    };
    global_isel.into_iter().chain(Aspect::Fields.compare(Impact::Undecided, only(false))).collect()
}

pub fn has_global_isel(set: &PatternSet) -> bool {
    set.ledger.get(0).is_some_and(|ledger| ledger.has_global_isel)
}

fn label(code: &Code) -> String {
    match code.body {
        Body::Literal(int) => format!("the literal {int}"),
        Body::Selector(_) => format!("the selector `{}`", code.name),
        Body::Fragment(..) => format!("`{}`", code.name),
    }
}

/// What is left of an operand without its transforms.
fn input<'e, 'a>(operand: &'e Emitted<'a>) -> &'e Emitted<'a> {
    if let Emitted::Apply(_, argument) = operand { input(argument) } else { operand }
}

fn applied<'a>(mut operand: &Emitted<'a>) -> Vec<Code<'a>> {
    let mut codes = Vec::new();
    while let Emitted::Apply(code, argument) = operand {
        codes.push(*code);
        operand = argument;
    }
    codes
}

fn evaluate(operand: &Emitted, case: &Case) -> Result<Value, Opaque> {
    match (operand, case.subject) {
        (Emitted::Apply(code, argument), _) => code.apply(case, evaluate(argument, case)?),
        (Emitted::Int(int, types), _) => {
            let ty = types.first().map_or(ValueType::I32, |ty| ty.or(ValueType::I64));
            Ok(Constant::new(*int as u128, ty, true).into())
        }
        (Emitted::Matched { immediate: true, .. }, Value::Constant(constant)) => {
            Ok(Constant { is_target: true, ..constant }.into())
        }
        (_, subject) => Ok(subject),
    }
}

/// The differences that cannot matter in themselves. A change of priority can, through the order
/// of patterns, which is checked on its own.
fn spelling(patterns: Both<(&PatternSet, &Pattern)>) -> impl Iterator<Item = Detail> {
    let harmless = |aspect: Aspect, describe: &dyn Fn(&PatternSet, &Pattern) -> String| {
        aspect.compare(Impact::Harmless, patterns.map(|(set, pattern)| describe(set, pattern)))
    };
    let priority = harmless(Aspect::Priority, &|_, pattern| match pattern.size {
        0 => format!("complexity {}", pattern.complexity.total()),
        size => format!("complexity {}, size {size}", pattern.complexity.total()),
    });
    // Nothing is known of the order of a pattern that could not be read.
    let priority = priority.map(|detail| match patterns.new.0.unread.is_empty() {
        true => detail,
        false => {
            Detail { impact: Impact::Undecided, ..detail }.because("some patterns were not read")
        }
    });
    let leaves = |(set, pattern): (&PatternSet, &Pattern)| {
        let leaves = pattern.source.walk().filter_map(|node| match node.kind {
            SourceKind::Any { class: Some(class) } => Some(set[class].name.to_string()),
            SourceKind::Any { class: None } => Some(node.types.first()?.to_string()),
            _ => None,
        });
        leaves.collect::<Vec<_>>().join(", ")
    };
    let has_class = |(_, pattern): (&PatternSet, &Pattern)| {
        pattern.source.walk().any(|node| matches!(node.kind, SourceKind::Any { class: Some(_) }))
    };
    let classes = (has_class(patterns.old) || has_class(patterns.new))
        .then(|| Aspect::RegisterClasses.compare(Impact::Harmless, patterns.map(leaves)));
    let classes = classes.flatten().map(|detail| match has_global_isel(patterns.new.0) {
        true => Aspect::GlobalIsel
            .with(Impact::Undecided, detail.text)
            .because("SelectionDAG ignores the class of a leaf, but GlobalISel checks its bank"),
        false => detail,
    });
    let own_name = harmless(Aspect::Name, &|set, pattern| {
        // The report on the instruction covers the name of its own pattern.
        let is_own = matches!(pattern.result.kind, ResultKind::Instruction(id) if Some(set[id].name) == pattern.name);
        pattern
            .name
            .filter(|name| !is_own && !name.contains("anonymous_"))
            .unwrap_or_default()
            .to_string()
    });
    let file = harmless(Aspect::Name, &|set, pattern| {
        set.relative_path(set.sources.file(pattern.origin.span.file).path()).to_owned()
    });
    let moved = file.map(|detail| Detail { text: format!("the file {}", detail.text), ..detail });
    [priority, classes, own_name, moved].into_iter().flatten()
}
