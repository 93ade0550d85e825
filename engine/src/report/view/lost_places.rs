//! Places in the source for instructions that have none.
//!
//! LLVM drops an instruction's `!dbg` when it hoists, merges or rebuilds it, so that a debugger does
//! not jump about. That hits just what people look for, such as the loads of an unrolled loop.

use rustc_hash::{FxHashMap, FxHashSet};

use super::SourcePlace;
use crate::codegen::prepare::underlying_object;
use crate::ir::{Function, Inst, Op, Value};
use crate::source::Span;

/// An instruction that computes a variable belongs to the one assignment of it that has no code.
/// Any other belongs to the line of its first user. `variables` and `places` are by IR line.
pub(super) fn recover(
    function: &Function,
    line_of: &dyn Fn(Span) -> usize,
    variables: &FxHashMap<usize, String>,
    source: &str,
    places: &mut FxHashMap<usize, Vec<SourcePlace>>,
) {
    let text: Vec<&str> = source.lines().collect();
    let insts: Vec<&Inst> = function.inst_ids().map(|id| &function[id]).collect();
    let is_phi = |inst: &Inst| matches!(inst.op, Op::Phi(_));
    let own = insts.iter().filter_map(|inst| places.get(&line_of(inst.span))).flatten();
    let with_code: FxHashSet<usize> = own.map(|place| place.line).collect();
    let start =
        places.get(&line_of(function.span)).and_then(|it| it.first()).map_or(1, |it| it.line);
    let end = with_code.iter().copied().max().unwrap_or(0).min(text.len());
    for inst in insts.iter().filter(|inst| !is_phi(inst)) {
        let ir_line = line_of(inst.span);
        let Some(variable) = variables.get(&ir_line).filter(|_| !places.contains_key(&ir_line))
        else {
            continue;
        };
        let idle = (start.max(1)..=end).filter(|line| !with_code.contains(line));
        if let [line] =
            idle.filter(|line| assigns(text[line - 1], variable)).collect::<Vec<_>>()[..]
        {
            places.insert(ir_line, vec![SourcePlace::new(line, 0)]);
        }
    }

    let mut of_users: FxHashMap<usize, Vec<SourcePlace>> = FxHashMap::default();
    for inst in insts.iter().rev().filter(|inst| !is_phi(inst)) {
        let ir_line = line_of(inst.span);
        if let Some(mut taken) =
            of_users.remove(&ir_line).filter(|_| !places.contains_key(&ir_line))
        {
            taken.iter_mut().for_each(|place| place.column = 0);
            if let Some(place) = taken.first_mut().filter(|_| matches!(inst.op, Op::Load(_))) {
                let line = text.get(place.line - 1).unwrap_or(&"");
                place.column = column_of_array(function, inst, line).unwrap_or(0);
            }
            places.insert(ir_line, taken);
        }
        let Some(own) = places.get(&ir_line) else { continue };
        for operand in inst.operands.iter().filter_map(Value::as_inst) {
            of_users.insert(line_of(function[operand].span), own.clone());
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the line starts as `sum += …` or `sum = …`.
fn assigns(line: &str, variable: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix(variable) else { return false };
    let rest = rest.trim_start().trim_start_matches(|c| "+-*/%&|^".contains(c));
    rest.starts_with('=') && !rest.starts_with("==")
}

/// Where the line indexes the parameter or the global that `load` reads.
fn column_of_array(function: &Function, load: &Inst, line: &str) -> Option<usize> {
    let mut object = String::new();
    match underlying_object(function, load.operands.first()?) {
        Value::Param(index) => object += &function.params[index].name,
        Value::Const(constant) => constant.for_each_global(&mut |name| object += name),
        Value::Inst(_) => return None,
    }
    line.match_indices('[').find_map(|(bracket, _)| {
        let start = line[..bracket].trim_end_matches(is_in_name).len();
        let name = &line[start..bracket];
        // As `kernel.tile` in OpenCL, and as `_ZZ6kernelE4tile` in C++.
        let is_it = object.split('.').any(|part| part == name)
            || object.ends_with(&format!("{}{name}", name.len()));
        (is_it && !name.is_empty()).then_some(start + 1)
    })
}
