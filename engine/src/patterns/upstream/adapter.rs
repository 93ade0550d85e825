//! The data that binds LLVM's own patterns to a back end. `docs/upstream.md` has the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::dag::{Opcode, ValueType};
use crate::patterns::fragment::{Constant, Fragment, Host, Subject};
use crate::patterns::ron_file::RonFile;
use crate::patterns::{PatternSet, SourceKind, SourceNode};
use crate::source::Diagnostic;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AdapterFile {
    #[serde(rename = "version")]
    _version: u32,
    before: String,
    after: String,
    nodes: BTreeMap<String, String>,
    selectors: BTreeMap<String, String>,
    calls: BTreeMap<String, String>,
    printers: BTreeMap<String, Spelling>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Adapter {
    /// Our patterns with any of these in their source are tried before the tree's.
    pub before: Vec<Mark>,
    /// Those with one at their root are tried if none of the tree's matches.
    pub after: Vec<Mark>,
    /// The tree's target nodes that our lowering makes too, each with its name here.
    pub nodes: BTreeMap<String, String>,
    /// Our selector for each of the tree's that has another name.
    pub selectors: BTreeMap<String, String>,
    /// The tree's C++ functions. `N` is the first argument, and `Operands` all of them.
    pub calls: BTreeMap<String, Fragment>,
    /// By `PrintMethod`, or `PrintMethod:modifier`.
    pub printers: BTreeMap<String, Spelling>,
}

/// A node, a selector or a fragment by its name, perhaps on one type only: `ISD::CTPOP:i64`.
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
        let AdapterFile { before, after, nodes, selectors, calls, printers, .. } = file.parse()?;
        let marks = |text: &str| text.split_whitespace().map(|it| Mark(it.to_owned())).collect();
        let mut parsed = BTreeMap::new();
        for (name, code) in calls {
            let fragment = Fragment::parse(&code, None);
            if let Some(why) = fragment.opaque_reason() {
                return Err(file.error(&name, format!("the code of `{name}` cannot run: {why}")));
            }
            parsed.insert(name, fragment);
        }
        let (before, after) = (marks(&before), marks(&after));
        Ok(Adapter { before, after, nodes, selectors, calls: parsed, printers })
    }

    /// Whether the tree's patterns on `opcode` expect the operands that our lowering gives it.
    pub fn shares(&self, opcode: Opcode) -> bool {
        !matches!(opcode, Opcode::Target(_)) || self.nodes.values().any(|it| it == opcode.name())
    }
}

impl Mark {
    pub fn is_on(&self, node: &SourceNode, set: &PatternSet) -> bool {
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
