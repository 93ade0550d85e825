//! What to tell a user whose call cannot be compiled: a slip, another GPU, a gap of ours, or math
//! that only a library does.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::{Environment, Failure};
use crate::dag::Opcode;
use crate::ir::{self, Type};
use crate::source::nearest_names;

/// Without `llvm.`.
static LLVM_INTRINSICS: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
    let lines = include_str!("llvm-intrinsics.txt").lines().filter(|line| !line.starts_with('#'));
    let stems = lines.filter_map(|line| line.split_once(' '));
    let names = stems.flat_map(|(stem, ends)| {
        ends.split(' ').map(move |end| format!("{}{end}", stem.trim_start_matches('-')))
    });
    names.collect()
});

/// The first word of the intrinsics that LLVM has for one kind of GPU, and that kind.
const OWNERS: [(&str, &str); 3] =
    [("nvvm", "NVIDIA's GPUs"), ("amdgcn", "AMD's GCN and RDNA"), ("r600", "AMD's R600")];

/// The functions that libdevice and OCML both have under LLVM's name.
const LIBRARY_MATH: [&str; 21] = [
    "sin", "cos", "sincos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp",
    "exp2", "exp10", "log", "log2", "log10", "pow", "ldexp", "frexp", "modf",
];

/// For a call of an `llvm.*` that neither the builder nor the pattern set takes.
pub fn missing_intrinsic(env: &Environment, call: &ir::Inst) -> String {
    let full = call.callee().unwrap_or_default();
    let [name, bare] = [full.trim_start_matches("llvm."), call.intrinsic().unwrap_or_default()];
    // What looks like a type suffix may be a part of the name, as in `nvvm.fma.rn.f16`.
    let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
    let mut stems = ends.filter(|&end| end >= bare.len()).map(|end| &name[..end]);
    if !stems.any(|stem| LLVM_INTRINSICS.contains(stem)) {
        let known = || LLVM_INTRINSICS.iter().map(String::as_str);
        let nearest = [bare, name].into_iter().find_map(|typed| {
            let is_a_slip = |meant: &&str| strsim::damerau_levenshtein(typed, meant) <= 3;
            nearest_names(typed, known()).into_iter().find(is_a_slip)
        });
        return match nearest {
            Some(meant) => format!("LLVM has no intrinsic `{full}`; did you mean `llvm.{meant}`?"),
            None => format!(
                "LLVM 22 has no intrinsic `{full}`; it is misspelt, or from another version of LLVM"
            ),
        };
    }
    let owner = OWNERS.iter().find(|(prefix, ..)| name.split('.').next() == Some(prefix));
    if let Some((_, owner)) = owner.filter(|(prefix, _)| *prefix != env.target.intrinsic_prefix()) {
        let cpu = &env.subtarget.cpu;
        return format!("`{full}` is an intrinsic for {owner}, and the target is {cpu}");
    }
    if LIBRARY_MATH.contains(&bare) && call.ty.is_float() {
        return format!("{} has no instruction for `{full}`", env.subtarget.cpu);
    }
    let signature = call.call().map_or(Type::Void, |it| Type::Function(it.signature.clone()));
    format!(
        "LLVM has the intrinsic `{full}`, but Isel Explorer does not implement it with the type \
         `{signature}`"
    )
}

/// Adds a note if the function failed at a call that another CPU or a library could do.
pub fn advise(env: &Environment, function: &ir::Function, mut failure: Failure) -> Failure {
    let mut insts = function.inst_ids().map(|id| &function[id]);
    let at = failure.diagnostic.span;
    if let Some(call) = insts.find(|inst| Some(inst.span) == at && inst.intrinsic().is_some())
        && let Some(note) = library_call(env, function, call).or_else(|| other_cpu(env, call))
    {
        failure.diagnostic = failure.diagnostic.with_note(None, note);
    }
    failure
}

fn other_cpu(env: &Environment, call: &ir::Inst) -> Option<String> {
    let name = env.set.intrinsic(call.callee()?)?.name.as_str();
    let patterns = env.set.candidates(Opcode::Intrinsic(name));
    let is_unmet = |&id| env.set.unmet_predicate(id, env.subtarget).is_some();
    (!patterns.is_empty() && patterns.iter().all(is_unmet)).then(|| {
        let cpu = &env.subtarget.cpu;
        format!("`{name}` is implemented, but {cpu} with these features does not have it")
    })
}

fn library_call(env: &Environment, function: &ir::Function, call: &ir::Inst) -> Option<String> {
    let name = call.intrinsic().filter(|name| LIBRARY_MATH.contains(name))?;
    let ty = function.type_of(call.args().first()?).scalar();
    let how = env.target.library_advice(name, ty.scalar_bits()?, call.flags);
    Some(format!("this math needs a library: {how}"))
}
