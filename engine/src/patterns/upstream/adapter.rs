//! The data that binds LLVM's own patterns to a back end. `docs/upstream.md` has the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dag::{Opcode, ValueType};
use crate::patterns::fragment::{Constant, Fragment, Host, Subject, tokens};
use crate::patterns::ron_file::RonFile;
use crate::patterns::{Pattern, PatternSet, ResultKind, SourceKind, SourceNode};
use crate::source::Diagnostic;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AdapterFile {
    #[serde(rename = "version")]
    _version: u32,
    goal: Goal,
    subtarget: Answerer,
    before: String,
    after: String,
    nodes: BTreeMap<String, String>,
    selectors: BTreeMap<String, String>,
    calls: BTreeMap<String, String>,
    #[serde(default)]
    idioms: Vec<(String, String)>,
    #[serde(default)]
    suffixes: String,
    #[serde(default)]
    printers: BTreeMap<String, Spelling>,
}

/// How far a compilation with the tree's patterns goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Goal {
    Assembly,
    /// As selected and scheduled. Our machine passes cannot work on the tree's instructions.
    MachineIr,
}

/// Who answers when the tree's code asks about the subtarget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Answerer {
    /// The checkout's queries, on our CPUs and versions, and our table for what cannot be run there.
    Ours,
    /// The checkout's processors, features and queries, and our table for what cannot be run there.
    Checkout,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Adapter {
    pub goal: Goal,
    pub subtarget: Answerer,
    /// Our patterns with any of these in their source are tried before the tree's.
    pub before: Vec<Mark>,
    /// Those with one at their root are tried if none of the tree's matches.
    pub after: Vec<Mark>,
    /// The tree's target nodes that our lowering makes too, each with its name here.
    pub nodes: BTreeMap<String, String>,
    /// For each of the tree's selectors that has another name or other operands than ours.
    pub selectors: BTreeMap<String, Binding>,
    /// The tree's C++ functions. `N` is the first argument, and `Operands` all of them.
    pub calls: BTreeMap<String, Fragment>,
    /// Passages of the tree's code, each with what to run in its place. Both are spaced as tokens.
    idioms: Vec<(String, String)>,
    /// A stand-in's instruction is shown under the tree's name for it, which may end in one of these.
    pub suffixes: Vec<String>,
    /// By `PrintMethod`, or `PrintMethod:modifier`.
    pub printers: BTreeMap<String, Spelling>,
}

/// One of our selectors, and how the tree's operands follow from its results: `Name: $1 $0 0`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Binding {
    pub selector: String,
    /// Empty if they are the same. The tree takes as many as it has operands.
    pub operands: Vec<BoundOperand>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum BoundOperand {
    Result(usize),
    Constant(i64),
}

impl Binding {
    fn parse(text: &str) -> Option<Binding> {
        let (selector, operands) = text.split_once(':').unwrap_or((text, ""));
        let operand = |word: &str| match word.strip_prefix('$') {
            Some(position) => position.parse().ok().map(BoundOperand::Result),
            None => word.parse().ok().map(BoundOperand::Constant),
        };
        let operands = operands.split_whitespace().map(operand).collect::<Option<_>>()?;
        Some(Binding { selector: selector.trim().to_owned(), operands })
    }
}

/// A node, a selector or a fragment by its name, perhaps on one type only: `ISD::CTPOP:i64`. Or the
/// start of the name of an instruction in the result, as `->V_MIN3`, or `*` for every pattern.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Mark(String);

/// What one of the tree's operand printers writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Spelling {
    Plain,
    Hex,
    /// `+4`, or nothing for 0.
    Offset,
    /// An operand of two parts as `base+4`.
    Sum,
    /// The same as `base, 4`.
    Pair,
    /// The one of `words`, each `NAME=text`, whose name equals the expression `of`. A name is a
    /// number, or one of the tree's enumerators in `scope`.
    Words {
        #[serde(default)]
        scope: String,
        of: String,
        words: String,
    },
}

impl Adapter {
    pub(in crate::patterns) fn parse(file: &RonFile) -> Result<Adapter, Diagnostic> {
        let stated: AdapterFile = file.parse()?;
        let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
        let marks = |text: &str| words(text).into_iter().map(Mark).collect();
        let mut calls = BTreeMap::new();
        for (name, code) in stated.calls {
            let fragment = Fragment::parse(&code, None);
            if let Some(why) = fragment.opaque_reason() {
                return Err(file.error(&name, format!("the code of `{name}` cannot run: {why}")));
            }
            calls.insert(name, fragment);
        }
        let mut selectors = BTreeMap::new();
        for (name, text) in stated.selectors {
            let malformed =
                || file.error(&text, "a selector is bound as `Name` or `Name: $1 $0 0`");
            selectors.insert(name, Binding::parse(&text).ok_or_else(malformed)?);
        }
        let spaced = |code: &str| format!(" {} ", tokens(code).join(" "));
        Ok(Adapter {
            goal: stated.goal,
            subtarget: stated.subtarget,
            before: marks(&stated.before),
            after: marks(&stated.after),
            nodes: stated.nodes,
            selectors,
            calls,
            idioms: stated.idioms.iter().map(|(old, new)| (spaced(old), spaced(new))).collect(),
            suffixes: words(&stated.suffixes),
            printers: stated.printers,
        })
    }

    /// The fragment's code with each idiom replaced, in order.
    pub fn plainer(&self, fragment: &Fragment) -> String {
        let code = format!(" {} ", fragment.tokens());
        self.idioms.iter().fold(code, |code, (old, new)| code.replace(old, new))
    }

    /// Whether the tree's patterns on `opcode` expect the operands that our lowering gives it.
    pub fn shares(&self, opcode: Opcode) -> bool {
        !matches!(opcode, Opcode::Target(_)) || self.nodes.values().any(|it| it == opcode.name())
    }
}

impl Mark {
    /// Whether it is on one of `nodes` of the pattern's source, or on its result.
    pub fn is_on<'a>(
        &self,
        pattern: &Pattern,
        mut nodes: impl Iterator<Item = &'a SourceNode>,
        set: &PatternSet,
    ) -> bool {
        let Some(start) = self.0.strip_prefix("->") else {
            return self.0 == "*" || nodes.any(|node| self.is_on_node(node, set));
        };
        pattern.result.walk().any(|node| matches!(node.kind, ResultKind::Instruction(id) if set[id].name.starts_with(start)))
    }

    fn is_on_node(&self, node: &SourceNode, set: &PatternSet) -> bool {
        let is_called = |name: &str| match self.0.strip_prefix(name) {
            Some("") => true,
            Some(rest) => node.types.first().is_some_and(|ty| rest == format!(":{ty}")),
            None => false,
        };
        let mut fragments = node.predicates.iter().map(|call| set[call.predicate].name);
        fragments.any(|name| is_called(&name))
            || match node.kind {
                SourceKind::Node { opcode, .. } => is_called(opcode.qualified_name()),
                SourceKind::Complex { pattern, .. } => is_called(&set[pattern].selector),
                _ => false,
            }
    }
}

/// The text of [`Spelling::Words`] for `number`. `constant` gives the tree's enumerators.
pub(crate) fn word_for<'a>(
    number: i64,
    (scope, of, words): (&str, &str, &'a str),
    constant: &dyn Fn(&str) -> Option<i64>,
) -> Option<&'a str> {
    struct Names<F>(F);
    impl<F: Fn(&str) -> Option<i64>> Host for Names<F> {
        fn query(&self, name: &str) -> Option<i64> {
            self.0(name)
        }
    }
    let value = |name: &str| name.parse().ok().or_else(|| constant(&format!("{scope}::{name}")));
    let operand = Constant::new(number as u128, ValueType::I64, true);
    let key = Fragment::parse(of, None).evaluate(&Names(value), &Subject::of(operand));
    let key = key.and_then(|key| key.int()).ok()?.value() as i64;
    let mut words = words.split_whitespace().filter_map(|word| word.split_once('='));
    words.find(|&(name, _)| value(name) == Some(key)).map(|(_, text)| text)
}
