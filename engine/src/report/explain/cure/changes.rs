//! The promises that could be added to a function, each at every place where it makes sense.

use super::promises::{self as p, Promise};
use crate::codegen::prepare::{Location, underlying_object};
use crate::ir::amend::{self, Edit};
use crate::ir::{BinaryOp, CastOp, ConstantKind, Flags, Function, Inst, Op, Param, Type, Value};
use crate::patterns::Family;
use crate::report::Job;
use crate::source::Span;

/// What kind of instruction a cure is for, which says which promises can help.
#[derive(Clone, Copy, PartialEq)]
pub enum Hope {
    Arithmetic,
    Access,
    /// That the instruction at this place compiles at all.
    Compiles(Span),
}

/// As in "add `nsw` to".
#[derive(Clone, PartialEq)]
pub struct Action {
    /// With its preposition.
    pub verb: (&'static str, &'static str),
    pub words: String,
}

fn add(words: impl Into<String>) -> Action {
    Action { verb: ("add", "to"), words: words.into() }
}

fn set(words: String) -> Action {
    Action { verb: ("set", "on"), words }
}

/// One promise at one place.
#[derive(Clone)]
pub struct Change {
    pub promise: &'static Promise,
    pub action: Action,
    /// As in "%sum" or "the store on line 7".
    pub subject: String,
    pub edits: Vec<Edit>,
}

const FAST_MATH: [(Flags, &Promise); 7] = [
    (Flags::CONTRACT, &p::CONTRACT),
    (Flags::NSZ, &p::NSZ),
    (Flags::NNAN, &p::NNAN),
    (Flags::NINF, &p::NINF),
    (Flags::AFN, &p::AFN),
    (Flags::ARCP, &p::ARCP),
    (Flags::REASSOC, &p::REASSOC),
];
const WRAP: [(Flags, &Promise); 6] = [
    (Flags::NSW, &p::NSW),
    (Flags::NUW, &p::NUW),
    (Flags::DISJOINT, &p::DISJOINT),
    (Flags::NNEG, &p::NNEG),
    (Flags::EXACT, &p::EXACT),
    (Flags::INBOUNDS, &p::INBOUNDS),
];

/// One group for each kind of change, the mildest first. Groups of one promise are alternatives.
pub fn groups(job: &Job, function: &Function, hope: Hope) -> Vec<Vec<Change>> {
    let editor = Editor { job, function, text: job.document.text(), hope };
    let is_gcn = job.family() == Family::Gcn;
    let mut groups = Vec::new();
    if hope == Hope::Access {
        groups.extend([2, 4, 8, 16, 32, 64].map(|bytes| editor.alignments(bytes)));
        groups.extend([editor.attribute(&p::NOALIAS), editor.attribute(&p::READ_ONLY)]);
        groups.push(editor.attribute(&p::GRID_CONSTANT));
        if is_gcn {
            let markers = [&p::COARSE_GRAINED, &p::NOT_REMOTE, &p::ATOMIC_MAY_FLUSH];
            groups.extend(markers.map(|promise| editor.metadata(promise, "!{}")));
            groups.push(editor.metadata(&p::NOT_PRIVATE, "!{i32 5, i32 6}"));
        }
        groups.push(editor.scopes(if is_gcn { "agent" } else { "device" }));
    } else {
        groups.extend(FAST_MATH.map(|(flag, promise)| editor.flags(flag, promise)));
        groups.push(editor.metadata(&p::FPMATH, "!{float 2.5}"));
    }
    if !matches!(hope, Hope::Compiles(_)) {
        groups.extend(WRAP.map(|(flag, promise)| editor.flags(flag, promise)));
        groups
            .extend(["denormal-fp-math-f32", "denormal-fp-math"].map(|key| editor.denormals(key)));
        groups.extend([32, 31, 24, 16].map(|bits| editor.ranges(bits)));
        groups.extend(is_gcn.then(|| editor.attribute(&p::INREG)));
    }
    match hope {
        Hope::Access => {
            groups.extend([editor.metadata(&p::INVARIANT, "!{}"), editor.volatility()]);
            groups.push(editor.metadata(&p::NONTEMPORAL, "!{i32 1}"));
        }
        Hope::Arithmetic if is_gcn => {
            groups.push(editor.function_attribute(&p::NO_IEEE_MODE, "amdgpu-ieee", "false"));
        }
        _ => {}
    }
    groups.retain(|group| !group.is_empty());
    groups
}

struct Editor<'a> {
    job: &'a Job,
    function: &'a Function,
    text: &'a str,
    hope: Hope,
}

impl Editor<'_> {
    fn insts(&self) -> impl Iterator<Item = &Inst> {
        let insts = self.function.inst_ids().map(|id| &self.function[id]);
        insts.filter(|inst| !matches!(self.hope, Hope::Compiles(place) if place != inst.span))
    }

    fn change(&self, promise: &'static Promise, action: Action, inst: &Inst, edit: Edit) -> Change {
        let subject = match &inst.name {
            Some(name) => format!("%{name}"),
            None => {
                format!(
                    "the {} on line {}",
                    inst.op.keyword(),
                    self.job.document.line_of(inst.span)
                )
            }
        };
        Change { promise, action, subject, edits: vec![edit] }
    }

    fn flags(&self, flag: Flags, promise: &'static Promise) -> Vec<Change> {
        let lacking = self.insts().filter(|inst| (allowed_flags(inst) - inst.flags).contains(flag));
        let change = |inst: &Inst| {
            let edit = amend::add_flag(self.text, inst, promise.name)?;
            Some(self.change(promise, add(promise.name), inst, edit))
        };
        lacking.filter_map(change).collect()
    }

    fn metadata(&self, promise: &'static Promise, node: &str) -> Vec<Change> {
        let takes = |inst: &&Inst| match (*promise, &inst.op) {
            _ if inst.metadata.has(&promise.name[1..]) => false,
            (p::FPMATH, op) => {
                (*op == Op::Binary(BinaryOp::FDiv) || inst.calls("llvm.sqrt"))
                    && *inst.ty.scalar() == Type::F32
            }
            (p::INVARIANT, Op::Load(access)) => {
                access.is_simple() && !self.is_written(&self.object(inst))
            }
            (p::NONTEMPORAL, Op::Load(_) | Op::Store(_)) => true,
            (p::INVARIANT | p::NONTEMPORAL, _) => false,
            (_, op) => matches!(op, Op::AtomicRmw(..) | Op::CmpXchg { .. }),
        };
        let change = |inst: &Inst| {
            let edit = amend::attach(inst, &format!("{} {node}", promise.name));
            self.change(promise, add(promise.name), inst, edit)
        };
        self.insts().filter(takes).map(change).collect()
    }

    fn object(&self, access: &Inst) -> Value {
        underlying_object(self.function, &access.operands[access.pointer_index().unwrap_or(0)])
    }

    /// A promise that the function itself plainly breaks is not offered.
    fn is_written(&self, object: &Value) -> bool {
        self.insts().any(|inst| match (&inst.op, self.function.transfer(inst)) {
            (Op::Load(_), _) => false,
            (_, Some(it)) => underlying_object(self.function, &it.destination) == *object,
            _ => inst.pointer().is_some() && self.object(inst) == *object,
        })
    }

    fn attribute(&self, promise: &'static Promise) -> Vec<Change> {
        let is_kernel = self.function.calling_conv.is_kernel();
        let takes = |(index, param): &(usize, &Param)| {
            let is_pointer = matches!(param.ty, Type::Ptr(_));
            let is_copy = param.attributes.has("byval") || param.attributes.has("byref");
            let is_read_only = || !self.is_written(&Value::Param(*index));
            match *promise {
                p::INREG => !is_kernel && !is_copy,
                p::GRID_CONSTANT => is_kernel && param.attributes.has("byval") && is_read_only(),
                p::READ_ONLY => is_pointer && !param.attributes.has("writeonly") && is_read_only(),
                _ => is_pointer && !is_copy,
            }
        };
        let change = |(_, param): (usize, &Param)| {
            let lacked = promise.name.split(' ').filter(|word| !param.attributes.has(word));
            let lacked =
                lacked.map(|it| if it.contains('.') { format!("\"{it}\"") } else { it.into() });
            let lacked: Vec<String> = lacked.collect();
            let edits =
                lacked.iter().map(|it| amend::add_parameter_attribute(self.text, param, it));
            (!lacked.is_empty()).then(|| Change {
                promise,
                action: add(lacked.join(" ")),
                subject: format!("%{}", param.name),
                edits: edits.collect(),
            })
        };
        self.function.params.iter().enumerate().filter(takes).filter_map(change).collect()
    }

    /// Those at a multiple of `bytes` from their base come first, as the likeliest to be true.
    fn alignments(&self, bytes: u64) -> Vec<Change> {
        let (function, module) = (self.function, self.job.document.module());
        let accesses = self.insts().filter(|inst| matches!(inst.op, Op::Load(_) | Op::Store(_)));
        let located = accesses.filter_map(|inst| {
            Some((
                inst,
                Location::of(function, module, inst)?,
                function.access_align(inst, &module.layout),
            ))
        });
        let mut accesses: Vec<_> = located.collect();
        accesses.sort_by_key(|(_, at, _)| at.offset % bytes as i64 != 0);
        let is_possible = |at: &Location| {
            let stated = match at.base.as_pointer() {
                Some(&Value::Param(index)) => function.params[index].attributes.int("align"),
                _ => None,
            };
            let mut same_base = accesses.iter().filter(|(_, other, _)| other.base == at.base);
            at.offset.unsigned_abs().is_multiple_of(bytes.min(stated.unwrap_or(1)))
                && same_base.all(|(_, other, known)| {
                    at.offset.abs_diff(other.offset) % bytes.min(*known) == 0
                })
        };
        let change = |(inst, at, _): &(&Inst, Location, u64)| {
            let edit = amend::set_align(self.text, inst.span, bytes);
            let mut change = self.change(&p::ALIGN, set(format!("align {bytes}")), inst, edit);
            // The compiler places variables, so it has to be asked to make the promise true.
            let variable = match &at.region.object {
                &Value::Inst(id) if matches!(function[id].op, Op::Alloca { .. }) => {
                    Some((function[id].span, function.access_align(&function[id], &module.layout)))
                }
                Value::Const(constant) => match &constant.kind {
                    ConstantKind::Global(name) => module.global(name).map(|global| {
                        (global.span, global.align.unwrap_or(module.layout.align(&global.ty)))
                    }),
                    _ => None,
                },
                _ => None,
            };
            if let Some((span, own)) = variable {
                (at.offset % bytes as i64 == 0).then_some(())?;
                change
                    .edits
                    .extend((own < bytes).then(|| amend::set_align(self.text, span, bytes)));
            }
            Some(change)
        };
        accesses
            .iter()
            .filter(|(_, at, own)| *own < bytes && is_possible(at))
            .filter_map(change)
            .collect()
    }

    fn volatility(&self) -> Vec<Change> {
        let change = |inst: &Inst| {
            let edit = amend::remove_word(self.text, inst.span, "volatile")?;
            Some(self.change(
                &p::NOT_VOLATILE,
                Action { verb: ("take", "from"), words: "volatile".into() },
                inst,
                edit,
            ))
        };
        self.insts()
            .filter(|it| it.op.access().is_some_and(|it| it.volatile))
            .filter_map(change)
            .collect()
    }

    fn scopes(&self, scope: &str) -> Vec<Change> {
        let change = |inst: &Inst| {
            inst.op
                .access()
                .filter(|access| access.ordering.is_some() && access.scope.is_none())?;
            let (action, edit) =
                (add(format!("syncscope(\"{scope}\")")), amend::add_scope(self.text, inst, scope)?);
            Some(self.change(&p::DEVICE_SCOPE, action, inst, edit))
        };
        self.insts().filter_map(change).collect()
    }

    /// For the integers that come from outside: that they need only so many `bits`.
    fn ranges(&self, bits: u32) -> Vec<Change> {
        let is_wide = |ty: &Type| matches!(*ty, Type::Int(width) if width > bits && width <= 64);
        let end =
            |ty: &Type| crate::ir::Constant::int(ty.clone(), 1i64 << bits).as_i64().unwrap_or(0);
        let is_open = |inst: &&Inst| match &inst.op {
            Op::Call(call) => !call.result_attributes.has("range"),
            op => matches!(op, Op::Load(_)),
        };
        let insts = self.insts().filter(|it| is_wide(&it.ty) && !it.metadata.has("range"));
        let insts = insts.filter(is_open).map(|inst| {
            let range = format!("!range !{{{0} 0, {0} {1}}}", inst.ty, end(&inst.ty));
            self.change(&p::RANGE, add(&range), inst, amend::attach(inst, &range))
        });
        let params = self.function.params.iter();
        let params =
            params.filter(|it| is_wide(&it.ty) && !it.attributes.has("range")).map(|param| {
                let range = format!("range({} 0, {})", param.ty, end(&param.ty));
                let edits = vec![amend::add_parameter_attribute(self.text, param, &range)];
                let (action, subject) = (add(&range), format!("%{}", param.name));
                Change { promise: &p::RANGE, action, subject, edits }
            });
        params.chain(insts).collect()
    }

    /// The other way from how it is now.
    fn denormals(&self, key: &str) -> Vec<Change> {
        let attributes = &self.function.attributes;
        let mode = attributes.text(key).or(attributes.text("denormal-fp-math"));
        match mode.is_some_and(|mode| mode.starts_with("preserve-sign")) {
            _ if !self
                .insts()
                .any(|inst| inst.ty.is_float() && !matches!(inst.op, Op::Load(_))) =>
            {
                Vec::new()
            }
            true => self.function_attribute(&p::KEEP_DENORMALS, key, "ieee,ieee"),
            false => self.function_attribute(&p::FLUSH, key, "preserve-sign,preserve-sign"),
        }
    }

    fn function_attribute(&self, promise: &'static Promise, key: &str, value: &str) -> Vec<Change> {
        let change =
            amend::set_function_attribute(self.text, self.function, key, value).map(|edit| {
                Change {
                    promise,
                    action: set(format!("\"{key}\"=\"{value}\"")),
                    subject: format!("@{}", self.function.name),
                    edits: vec![edit],
                }
            });
        change.into_iter().collect()
    }
}

fn allowed_flags(inst: &Inst) -> Flags {
    use BinaryOp::*;
    match &inst.op {
        Op::Binary(op) if op.is_float() => Flags::FAST,
        Op::FNeg | Op::FCmp(_) | Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => Flags::FAST,
        Op::Call(_) | Op::Select if inst.ty.is_float() => Flags::FAST,
        // Adding a negative constant nearly always wraps as an unsigned number.
        Op::Binary(Add) if inst.operands[1].as_i64().is_some_and(i64::is_negative) => Flags::NSW,
        Op::Binary(Add | Sub | Mul | Shl) => Flags::NSW | Flags::NUW,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Binary(Or) => Flags::DISJOINT,
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => Flags::NNEG,
        Op::GetElementPtr(_) => Flags::INBOUNDS,
        _ => Flags::empty(),
    }
}
