//! What PTX cannot express, or ptxas would refuse. It is an error here, where the IR can be shown.

use rustc_hash::FxHashSet;

use super::abi::Signature;
use super::print::{LaunchBounds, is_for_the_compiler};
use super::spaces;
use crate::codegen::Environment;
use crate::ir::{self, CallingConv, Constant, ConstantKind, Denormals, Global, Linkage, Op, Type};
use crate::patterns::contract::nvptx::Query;
use crate::source::Diagnostic;

const MAX_KERNEL_PARAMETER_BYTES: u64 = 4352;
/// From sm_70 and PTX 8.1.
const MAX_LARGE_KERNEL_PARAMETER_BYTES: u64 = 32764;
const MAX_PARAMETER_ALIGNMENT: u64 = 128;
const MAX_STATIC_SHARED_BYTES: u64 = 48 << 10;
/// On the `a` levels.
const MAX_LARGE_STATIC_SHARED_BYTES: u64 = 227 << 10;
const MAX_CONSTANT_BYTES: u64 = 64 << 10;

pub fn check_function(env: &Environment, function: &ir::Function) -> Result<(), Diagnostic> {
    let at_name = |problem| Diagnostic::error(function.name_span, problem);
    check_convention(function.calling_conv).map_err(at_name)?;
    check_section(&function.attributes).map_err(at_name)?;
    for inst in function.inst_ids().map(|id| &function[id]) {
        let checked =
            check_denormals(function, inst).and_then(|()| check_instruction(env, function, inst));
        checked.map_err(|problem| Diagnostic::error(inst.span, problem))?;
    }
    if function.calling_conv.is_kernel() {
        LaunchBounds::of(env, function).check(env).map_err(at_name)?;
        check_parameter_space(env, function).map_err(at_name)?;
        check_shared_memory(env, function).map_err(at_name)?;
    } else {
        function
            .params
            .iter()
            .try_for_each(|it| check_alignment(&it.attributes))
            .map_err(at_name)?;
    }
    Ok(())
}

fn check_convention(convention: CallingConv) -> Result<(), String> {
    use CallingConv::*;
    match convention.is_kernel() || matches!(convention, C | Fast | Cold | PtxDevice | SpirFunc) {
        true => Ok(()),
        false => {
            Err("PTX has kernels and device functions, and no other calling convention".into())
        }
    }
}

fn check_alignment(parameter: &ir::Attributes) -> Result<(), String> {
    match parameter
        .int("align")
        .filter(|&align| align > MAX_PARAMETER_ALIGNMENT && parameter.has("byval"))
    {
        Some(align) => Err(format!(
            "a device function's parameter can be aligned to {MAX_PARAMETER_ALIGNMENT} bytes, but not to {align}"
        )),
        None => Ok(()),
    }
}

pub fn check_section(attributes: &ir::Attributes) -> Result<(), String> {
    match attributes.text("section") {
        Some(section) => Err(format!("PTX has no sections, so this cannot go in \"{section}\"")),
        None => Ok(()),
    }
}

/// The type of float that an instruction reads as a number, and not just as bits.
fn arithmetic_type<'a>(function: &'a ir::Function, inst: &'a ir::Inst) -> Option<&'a Type> {
    let computes = matches!(inst.op, Op::Binary(_) | Op::FCmp(_))
        || matches!(inst.op, Op::Cast(ir::CastOp::FpExt | ir::CastOp::FpTrunc))
        || inst.intrinsic().is_some_and(|name| !name.contains('.'));
    let ty = function.type_of(inst.operands.first()?).scalar();
    (computes && ty.is_float()).then_some(ty)
}

/// `.ftz` flushes operands and results alike, and keeps their signs. A result never has to be flushed.
fn check_denormals(function: &ir::Function, inst: &ir::Inst) -> Result<(), String> {
    if arithmetic_type(function, inst) != Some(&Type::F32) {
        return Ok(());
    }
    let ir::DenormalMode { output, input } = function.denormal_mode(true);
    match (output, input) {
        (_, Denormals::Ieee | Denormals::Dynamic)
        | (Denormals::PreserveSign, Denormals::PreserveSign) => Ok(()),
        _ => Err(format!(
            "PTX has no denormal mode \"{},{}\"; it flushes both results and operands to a zero of \
             their sign, or neither",
            output.keyword(),
            input.keyword()
        )),
    }
}

/// llc ignores this silently, and front ends that set it for all types expect that.
pub fn unflushed_doubles(function: &ir::Function) -> Option<Diagnostic> {
    if matches!(function.denormal_mode(false).input, Denormals::Ieee | Denormals::Dynamic) {
        return None;
    }
    let mut insts = function.inst_ids().map(|id| &function[id]);
    let inst = insts.find(|inst| arithmetic_type(function, inst) == Some(&Type::F64))?;
    let message =
        "PTX cannot flush denormal doubles, so this keeps them despite \"denormal-fp-math\"";
    Some(Diagnostic::warning(inst.span, message))
}

fn check_instruction(
    env: &Environment,
    function: &ir::Function,
    inst: &ir::Inst,
) -> Result<(), String> {
    if let Some(call) = inst.call() {
        check_convention(call.calling_conv)?;
        call.arg_attributes.iter().try_for_each(check_alignment)?;
        if call.must_tail {
            return Err("PTX has no tail calls, which `musttail` demands".into());
        }
    }
    if inst.intrinsic().is_some_and(|name| name.starts_with("nvvm.barrier.cta.")) {
        let number = |index: usize| inst.args().get(index)?.as_u64();
        let counts = inst.intrinsic().is_some_and(|name| name.ends_with(".count"));
        if number(0).is_some_and(|barrier| barrier > 15) {
            return Err("a block has only the barriers 0 to 15".into());
        }
        if counts && number(1).is_some_and(|threads| !threads.is_multiple_of(32)) {
            return Err("the number of threads at a barrier must be a multiple of 32".into());
        }
    }
    check_pointer_space(function, inst)?;
    variables_in(env.module, inst).into_iter().try_for_each(|global| {
        check_space(global)?;
        let name = &*global.name;
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_parameter = stem != name
            && (stem == "param" || stem.strip_suffix("_param_") == Some(&function.name));
        match is_parameter || matches!(name, "retval0" | "func_retval0") {
            true => Err(format!("a parameter of that name would hide `@{name}` in PTX; rename it")),
            false => Ok(()),
        }
    })
}

/// Some intrinsics take a pointer to any address space, but their instructions reach only a few.
fn check_pointer_space(function: &ir::Function, inst: &ir::Inst) -> Result<(), String> {
    use spaces::{CONSTANT, GENERIC, GLOBAL, PARAMETER, SHARED};
    const REACHES: [(&str, &[u32], &str); 4] = [
        ("nvvm.ldmatrix.", &[GENERIC, SHARED], "shared"),
        ("nvvm.stmatrix.", &[GENERIC, SHARED], "shared"),
        ("nvvm.wmma.", &[GENERIC, GLOBAL, SHARED], "global or shared"),
        ("nvvm.prefetch.tensormap", &[GENERIC, CONSTANT, PARAMETER], "constant or parameter"),
    ];
    let (Some(name), Some(pointer)) = (inst.intrinsic(), inst.args().first()) else {
        return Ok(());
    };
    match (REACHES.iter().find(|(start, ..)| name.starts_with(start)), function.type_of(pointer)) {
        (Some((_, allowed, memory)), Type::Ptr(space)) if !allowed.contains(space) => Err(format!(
            "this instruction takes a generic pointer or one to {memory} memory, not one to address space {space}"
        )),
        _ => Ok(()),
    }
}

fn variables_in<'a>(module: &'a ir::Module, inst: &ir::Inst) -> Vec<&'a Global> {
    let mut found = Vec::new();
    for constant in inst.operands.iter().filter_map(ir::Value::as_constant) {
        constant.for_each_global(&mut |name| found.extend(module.global(name)));
    }
    found
}

pub fn check_space(global: &Global) -> Result<(), String> {
    match global.address_space {
        spaces::GENERIC | spaces::GLOBAL | spaces::SHARED | spaces::CONSTANT => Ok(()),
        spaces::LOCAL => Err(format!(
            "`@{}` is in local memory, where PTX has only a function's own variables; use `alloca`",
            global.name
        )),
        space => Err(format!("PTX has no variables in address space {space}")),
    }
}

fn check_parameter_space(env: &Environment, kernel: &ir::Function) -> Result<(), String> {
    let slots = Signature::of_function(env, kernel).parameters;
    let bytes = slots.iter().fold(0u64, |end, slot| {
        end.next_multiple_of(slot.align).saturating_add(slot.size.min(1 << 40))
    });
    let is_large = env.query(Query::getSmVersion) >= 70 && env.query(Query::getPTXVersion) >= 81;
    let most = if is_large { MAX_LARGE_KERNEL_PARAMETER_BYTES } else { MAX_KERNEL_PARAMETER_BYTES };
    if bytes <= most {
        return Ok(());
    }
    let advice = if is_large { "" } else { "; sm_70 with PTX 8.1 allows more" };
    Err(format!("the parameters take {bytes} bytes, and a kernel may have {most}{advice}"))
}

/// Counts what the kernel and the functions that it calls name.
fn check_shared_memory(env: &Environment, kernel: &ir::Function) -> Result<(), String> {
    let module = env.module;
    let size = |global: &Global| match global.address_space {
        spaces::SHARED if global.initializer.is_some() => module.layout.alloc_size(&global.ty),
        _ => 0,
    };
    let is_large = env.subtarget.cpu.ends_with('a');
    let most = if is_large { MAX_LARGE_STATIC_SHARED_BYTES } else { MAX_STATIC_SHARED_BYTES };
    let in_module = env.survey.get(|| module.globals.iter().map(size).fold(0, u64::saturating_add));
    if *in_module <= most {
        return Ok(());
    }
    let (mut pending, mut seen, mut bytes) = (vec![kernel], FxHashSet::default(), 0u64);
    while let Some(function) = pending.pop() {
        for inst in function.inst_ids().map(|id| &function[id]) {
            let variables = variables_in(module, inst).into_iter();
            let new = variables.filter(|global| seen.insert(&*global.name));
            bytes = new.map(size).fold(bytes, u64::saturating_add);
            let callee = inst.callee().and_then(|name| module.function(name));
            pending.extend(callee.filter(|&it| it.error.is_none() && seen.insert(&*it.name)));
        }
    }
    match bytes <= most {
        true => Ok(()),
        false => Err(format!(
            "the kernel declares {bytes} bytes of shared memory, and may have {most}; more can only \
             be an array of open size"
        )),
    }
}

/// Lists such as `llvm.used` are for the compiler alone, but these two ask for code to run.
pub fn check_list(global: &Global) -> Result<(), String> {
    let runs_code = matches!(&*global.name, "llvm.global_ctors" | "llvm.global_dtors");
    match runs_code && global.ty.member_count() > 0 {
        true => Err(format!("nothing in PTX would run the functions of `@{}`", global.name)),
        false => Ok(()),
    }
}

/// `declared` holds the variables that are printed before this one.
pub fn check_variable(
    env: &Environment,
    global: &Global,
    declared: &FxHashSet<&str>,
) -> Result<(), String> {
    let module = env.module;
    check_section(&global.attributes)?;
    if global.linkage == Linkage::Appending {
        return Err("PTX has no `appending` linkage".into());
    }
    let is_managed = module.annotations(&global.name, "managed").next().is_some();
    if is_managed && global.address_space > spaces::GLOBAL {
        return Err("only a variable in global memory can be managed".into());
    }
    if global.address_space == spaces::CONSTANT {
        let is_counted = |other: &&Global| {
            other.address_space == spaces::CONSTANT
                && other.initializer.is_some()
                && !is_for_the_compiler(other)
                && (other.name == global.name || declared.contains(&*other.name))
        };
        let sizes =
            module.globals.iter().filter(is_counted).map(|it| module.layout.alloc_size(&it.ty));
        let bytes = sizes.fold(0, u64::saturating_add);
        if bytes > MAX_CONSTANT_BYTES && global.initializer.is_some() {
            return Err(format!(
                "with this, constant memory holds {bytes} bytes, and may have {MAX_CONSTANT_BYTES}"
            ));
        }
    }
    global.initializer.iter().try_for_each(|it| check_addresses(module, global, it, declared))
}

fn check_addresses(
    module: &ir::Module,
    holder: &Global,
    constant: &Constant,
    declared: &FxHashSet<&str>,
) -> Result<(), String> {
    let parts = match &constant.kind {
        ConstantKind::Aggregate(members) => &members[..],
        ConstantKind::Expr { op, operands, .. } => {
            let is_function = |it: &Constant| matches!(&it.kind, ConstantKind::Global(name) if module.function(name).is_some());
            if matches!(op, Op::GetElementPtr(_)) && is_function(&operands[0]) {
                return Err("an initializer cannot add to the address of a function".into());
            }
            &operands[..]
        }
        ConstantKind::Global(name) => {
            return match module.global(name) {
                Some(held) if matches!(held.address_space, spaces::SHARED | spaces::LOCAL) => {
                    Err(format!(
                        "`@{name}` has no address until the kernel runs, so no initializer can hold that"
                    ))
                }
                Some(_) if *name == holder.name => Err(format!(
                    "`@{name}` holds its own address, a cycle that PTX cannot declare; store it \
                     when the kernel runs"
                )),
                Some(_) if !declared.contains(&**name) => Err(format!(
                    "`@{}` and `@{name}` lie on a cycle of initializers, and PTX can name only what it \
                     has declared before",
                    holder.name
                )),
                _ => Ok(()),
            };
        }
        _ => &[],
    };
    parts.iter().try_for_each(|part| check_addresses(module, holder, part, declared))
}
