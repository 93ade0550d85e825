//! What the patterns of an LLVM target need from the rest of its checkout: the processors and
//! features, the queries of its subtarget class, its enumerations, and its selectors.
//!
//! Nothing here goes by a version of LLVM. A file that is missing, or a function that the
//! interpreter cannot run, leaves only the code that calls it unknown.

mod cpp;
mod link;
mod processors;
mod selector;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use processors::Processors;

use super::fragment::{Fragment, Host, Subject};
use super::manifest::join_path;
use super::{Family, PatternSet};
use crate::source::{SourceMap, SourceProvider, Span};
use crate::tablegen::Records;
use cpp::{Declarations, Function};

/// Where a target keeps what its patterns refer to.
struct Layout {
    /// Each has a header and a source file of its name. The most derived comes first.
    subtargets: &'static [&'static str],
    /// The classes of the selector, each with the name of its files.
    selectors: &'static [(&'static str, &'static str)],
    /// Those with enumerations, from the target's folder.
    headers: &'static [&'static str],
}

const COMMON_HEADERS: [&str; 2] = ["llvm/ADT/FloatingPointMode.h", "llvm/Support/CodeGen.h"];

fn layout(family: Family) -> Layout {
    const AMDGPU: (&str, &str) = ("AMDGPUDAGToDAGISel", "AMDGPUISelDAGToDAG");
    const AMDGPU_SPACES: &str = "../../../include/llvm/Support/AMDGPUAddrSpace.h";
    match family {
        Family::Nvptx => Layout {
            subtargets: &["NVPTXSubtarget"],
            selectors: &[("NVPTXDAGToDAGISel", "NVPTXISelDAGToDAG")],
            headers: &[
                "../../../include/llvm/Support/NVPTXAddrSpace.h",
                "../../../include/llvm/IR/NVVMIntrinsicUtils.h",
                "MCTargetDesc/NVPTXBaseInfo.h",
                "NVPTX.h",
            ],
        },
        Family::Gcn => Layout {
            subtargets: &["GCNSubtarget", "AMDGPUSubtarget"],
            selectors: &[AMDGPU],
            headers: &[AMDGPU_SPACES, "SIDefines.h"],
        },
        Family::R600 => Layout {
            subtargets: &["R600Subtarget", "AMDGPUSubtarget"],
            selectors: &[("R600DAGToDAGISel", "R600ISelDAGToDAG"), AMDGPU],
            headers: &[AMDGPU_SPACES, "R600Defines.h"],
        },
    }
}

/// An enumerator, or a `constexpr` integer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Enumerator {
    pub value: i64,
    is_unsigned: bool,
    pub span: Span,
}

/// A function that patterns call, as the comparison of two revisions sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Definition {
    /// The tokens of its body, with queries and constants resolved.
    pub code: String,
    pub span: Span,
}

/// Empty for a set that is not LLVM's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkout {
    /// The subtarget's classes, the most derived first.
    classes: Vec<String>,
    /// By qualified name, without `llvm::`.
    pub constants: BTreeMap<String, Enumerator>,
    enum_types: BTreeSet<String>,
    /// The methods of the subtarget, overloads together.
    queries: BTreeMap<String, Vec<Function>>,
    /// The methods of the selector, and the functions beside them.
    helpers: BTreeMap<String, Vec<Function>>,
    pub processors: Processors,
}

impl Checkout {
    /// `folder` is the target's. The files read are added to `sources`.
    pub(super) fn read(
        provider: &dyn SourceProvider,
        folder: &str,
        family: Family,
        records: &Records,
        sources: &mut SourceMap,
    ) -> Checkout {
        let layout = layout(family);
        let common = COMMON_HEADERS.iter().map(|path| format!("../../../include/{path}"));
        let headers = common.chain(layout.headers.iter().map(|path| path.to_string()));
        let stems = layout.subtargets.iter().chain(layout.selectors.iter().map(|(_, stem)| stem));
        let classes = stems.flat_map(|stem| [format!("{stem}.h"), format!("{stem}.cpp")]);
        let mut declared = Declarations::default();
        for path in headers.chain(classes).map(|path| join_path(folder, &path)) {
            if let Ok(text) = provider.read(&path) {
                let file = sources.add(&path, &text);
                declared.scan(file, sources.file(file).text());
            }
        }

        let classes = layout.subtargets.iter().map(|class| class.to_string()).collect();
        let mut checkout = Checkout { classes, ..Checkout::default() };
        checkout.enum_types = std::mem::take(&mut declared.enum_types);
        checkout.evaluate_constants(&declared.constants);
        for (depth, class) in layout.subtargets.iter().enumerate() {
            for function in declared.functions.iter().filter(|it| it.class == *class) {
                checkout.queries.entry(function.name.clone()).or_default().push(function.clone());
            }
            if depth == 0 && declared.has_generated_getters {
                checkout.generate_getters(records);
            }
        }
        let is_selector = |class: &str| layout.selectors.iter().any(|&(name, _)| name == class);
        for function in declared.functions {
            if function.class.is_empty() || is_selector(&function.class) {
                checkout.helpers.entry(function.name.clone()).or_default().push(function);
            }
        }
        checkout.read_processors(records, &declared.fields);
        checkout
    }

    fn evaluate_constants(&mut self, declared: &[cpp::Constant]) {
        struct Scoped<'a>(&'a BTreeMap<String, Enumerator>, &'a str);
        impl Host for Scoped<'_> {
            fn query(&self, name: &str) -> Option<i64> {
                let outer = self.1.rmatch_indices("::").map(|(at, _)| &self.1[..at + 2]);
                let mut names = outer.chain([""]).map(|scope| format!("{scope}{name}"));
                names.find_map(|name| Some(self.0.get(&name)?.value))
            }
        }
        let mut previous = None;
        for constant in declared {
            let value = match &constant.value {
                cpp::Initializer::First => Some(0),
                cpp::Initializer::Next => previous.and_then(|value: i64| value.checked_add(1)),
                cpp::Initializer::Code(code) => {
                    let host = Scoped(&self.constants, &constant.names[0]);
                    let value = Fragment::parse(code, None).evaluate(&host, &Subject::default());
                    value.and_then(|value| value.int()).ok().map(|int| int.value() as i64)
                }
            };
            previous = value;
            let Some(value) = value else { continue };
            let known =
                Enumerator { value, is_unsigned: constant.is_unsigned, span: constant.span };
            self.constants.extend(constant.names.iter().map(|name| (name.clone(), known)));
        }
    }

    /// A header that expands `GET_SUBTARGETINFO_MACRO` gets a getter for each boolean feature,
    /// named as its field but for the first letter.
    fn generate_getters(&mut self, records: &Records) {
        for feature in records.derived_from("SubtargetFeature") {
            let (Ok(field), Ok("true" | "false")) =
                (feature.string("FieldName"), feature.string("Value"))
            else {
                continue;
            };
            let Some((first, rest)) = field.split_at_checked(1) else { continue };
            let getter = Function::getter(&(first.to_lowercase() + rest), field, feature.span());
            self.queries.entry(getter.name.clone()).or_insert(vec![getter]);
        }
    }

    /// Gives each fragment of `set` its linked form.
    pub(super) fn link_set(&self, set: &mut PatternSet) {
        for predicate in &mut set.predicates {
            self.link_condition(&mut predicate.condition);
        }
        let tests = set.node_predicates.iter_mut().filter_map(|it| it.code.as_mut());
        let transforms = set.transforms.iter_mut().map(|it| &mut it.code);
        for fragment in tests.map(|code| &mut code.fragment).chain(transforms) {
            self.link(fragment);
        }
        for complex in set.complex_patterns.iter_mut().filter(|it| it.operand_count == 1) {
            complex.on_immediate = self.selector_on_immediate(&complex.selector);
        }
    }

    /// The names of the subtarget's queries and of the selector's functions.
    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.queries.keys().chain(self.helpers.keys()).map(String::as_str)
    }

    pub fn definition(&self, name: &str) -> Option<Definition> {
        let queries = self.queries.get(name).into_iter().flatten().map(|it| (it, true));
        let helpers = self.helpers.get(name).into_iter().flatten().map(|it| (it, false));
        let overloads: Vec<_> = queries.chain(helpers).collect();
        let bodies = overloads.iter().map(|&(function, is_query)| self.body(function, is_query));
        let code = bodies.collect::<Vec<_>>().join(" ; ");
        Some(Definition { code, span: overloads.first()?.0.span })
    }
}
