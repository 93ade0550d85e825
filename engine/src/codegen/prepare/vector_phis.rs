//! A phi of vectors as one phi for each lane.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::Pass;
use crate::codegen::{guard, require};
use crate::dag::Rule;
use crate::ir::{BlockId, Constant, Function, InstId, Op, Replacements, Type, Value};

pub const SPLIT_VECTOR_PHIS: Pass = Pass {
    rule: Rule::new(
        "split-vector-phis",
        "A vector that is put together only to cross to another block would have to sit in \
         neighbouring registers. Its lanes by themselves can stay where they are.",
    )
    .formula("phi <2 x float> -> two phis of float")
    .llvm("AMDGPUCodeGenPrepareImpl::visitPHINode")
    .optional(),
    run: |function, _| Ok(function.layout.len() > 1 && split_phis(function)),
};

fn split_phis(function: &mut Function) -> bool {
    let has_wide_lanes = |ty: &Type| {
        ty.lanes().is_some_and(|lanes| (2..=32).contains(&lanes))
            && matches!(ty.scalar_bits(), Some(32 | 64))
    };
    let is_candidate = |&id: &InstId| function[id].is_phi() && has_wide_lanes(&function[id].ty);
    let phis: Vec<InstId> = function.inst_ids().filter(is_candidate).collect();
    if phis.is_empty() {
        return false;
    }
    // Phis that feed each other are all split or all kept, or the vector would be rebuilt between.
    let mut webs = UnionFind::new(function.inst_capacity());
    for &phi in &phis {
        for source in function[phi].operands.iter().filter_map(Value::as_inst).filter(is_candidate)
        {
            webs.union(phi.index(), source.index());
        }
    }
    let mut counts: FxHashMap<usize, (usize, usize)> = FxHashMap::default();
    for &phi in &phis {
        let (all, gaining) = counts.entry(webs.find(phi.index())).or_default();
        *all += 1;
        *gaining +=
            usize::from(function[phi].operands.iter().any(|it| shows_its_lanes(function, it)));
    }
    let pays = |&phi: &InstId| {
        let (all, gaining) = counts[&webs.find(phi.index())];
        let guard = || {
            require!(
                3 * gaining >= 2 * all,
                "{} of the {} phis that {} is joined with take a vector whose lanes are at hand[|, which is too few]",
                gaining,
                all,
                phi
            )
        };
        guard::consider(function, phi, guard).is_some()
    };
    let chosen: Vec<InstId> = phis.iter().copied().filter(pays).collect();
    let mut replacements = Replacements::default();
    for &phi in &chosen {
        replacements.insert(phi, split(function, phi));
    }
    replacements.apply(function)
}

fn shows_its_lanes(function: &Function, value: &Value) -> bool {
    let Some(inst) = function.definition(value) else { return value.as_constant().is_some() };
    let is_near =
        |source: &Value| function.definition(source).is_some_and(|it| it.block == inst.block);
    if let Op::ShuffleVector(_) = inst.op {
        return inst.operands[1].as_constant().is_some() || inst.operands.iter().any(is_near);
    }
    let mut missing: Vec<u64> = (0..inst.ty.lanes().unwrap_or(0).into()).collect();
    let mut insert = Some(inst);
    while let Some(it) = insert.filter(|it| it.op == Op::InsertElement && it.block == inst.block) {
        missing.retain(|&lane| Some(lane) != it.operands[2].as_u64());
        insert = function.definition(&it.operands[0]);
    }
    missing.is_empty()
}

/// Gives the vector, built again behind the phis.
fn split(function: &mut Function, phi: InstId) -> Value {
    let old = function[phi].clone();
    let (block, element) = (old.block, old.ty.scalar().clone());
    let mut vector = Value::from(Constant::poison(old.ty.clone()));
    for lane in 0..old.ty.lanes().unwrap_or(0) {
        let index = Value::int(Type::I32, lane.into());
        let mut taken: FxHashMap<BlockId, Value> = FxHashMap::default();
        let mut values = Vec::new();
        for (value, from) in old.incoming() {
            let part = taken.entry(from).or_insert_with(|| {
                let extract =
                    old.derive(Op::ExtractElement, element.clone(), [value.clone(), index.clone()]);
                Value::Inst(function.insert_inst(from, function[from].insts.len() - 1, extract))
            });
            values.push(part.clone());
        }
        let scalar =
            function.insert_inst(block, 0, old.derive(old.op.clone(), element.clone(), values));
        let insert =
            old.derive(Op::InsertElement, old.ty.clone(), [vector, Value::Inst(scalar), index]);
        let position = function.phis(block).count() + lane as usize;
        vector = Value::Inst(function.insert_inst(block, position, insert));
    }
    vector
}
