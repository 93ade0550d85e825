//! AMD's matrix intrinsics, as the same opaque functions that the simulator uses.

use super::code::Action;
use super::decode::Decoder;
use super::scalar::{Scalar, Slack, regroup};
use crate::ir::{Inst, Type};
use crate::sim::gcn::Product;

impl Decoder<'_> {
    /// `name` is without `llvm.amdgcn.`. `None` if it is no matrix product that is modelled.
    pub fn matrix_product(&self, name: &str, inst: &Inst) -> Option<Action> {
        let mut product = Product::named(name)?;
        // The scalars and the element width of each matrix and of the index, then the flags after them.
        let (mut operands, mut trailing, mut start) = (Vec::new(), Vec::new(), 0);
        for argument in inst.args() {
            let ty = self.function.type_of(argument);
            let (count, position) = (ty.lanes().unwrap_or(1) as usize, operands.len());
            match *ty {
                _ if position == 3 + usize::from(product.is_sparse) => {
                    trailing.push(argument.as_u64()?)
                }
                Type::Int(1) if position < 2 => {
                    product.negates_low[position] = argument.as_u64()? != 0;
                    product.negates_high[position] = product.negates_low[position];
                }
                Type::Int(16) if position == 2 => {
                    let choice = argument.as_u64()?;
                    (product.negates_low[2], product.negates_high[2]) =
                        (matches!(choice, 1 | 3), matches!(choice, 2 | 3));
                }
                _ => operands.push((start..start + count, self.kind_of(argument).ok()?.bits())),
            }
            start += count;
        }
        let (first, result_bits) = (operands.first()?, operands.get(2)?.1);
        let has_lone_halves = product.has_lone_halves(first.0.len() * first.1 as usize / 32);
        match trailing[..] {
            _ if name.contains("mfma") => {
                product.broadcasts =
                    std::array::from_fn(|at| trailing.get(at).copied().unwrap_or(0))
            }
            // Two flags are only hints to keep the factors.
            [clamps] | [_, _, clamps] if product.is_integer => product.clamps = clamps != 0,
            [takes_high] => product.takes_high_halves = takes_high != 0,
            _ => {}
        }
        let keeps_other_halves = name.contains(".tied");
        Some(Action::Whole(Box::new(move |x| {
            let scalars = |operand: usize| {
                operands.get(operand).map_or(&[][..], |(range, _)| &x[range.clone()])
            };
            let words = |operand: usize| {
                regroup(scalars(operand), operands[operand].1, 32)
                    .iter()
                    .map(|word| word.bits as u32)
                    .collect::<Vec<_>>()
            };
            let index = if product.is_sparse && operands.len() > 3 { words(3)[0] } else { 0 };
            let result = product.apply([&words(0), &words(1), &words(2)], index.into());
            let result: Vec<_> =
                result.into_iter().map(|word| Scalar::exact(word.into())).collect();

            let is_unused =
                |lane: usize| has_lone_halves && (lane % 2 == 1) != product.takes_high_halves;
            let is_certain = (0..4).all(|operand| {
                let mut used = scalars(operand)
                    .iter()
                    .enumerate()
                    .filter(|&(lane, _)| operand != 2 || !is_unused(lane));
                used.all(|(_, scalar)| matches!(scalar.slack, Slack::None | Slack::AnyNan(_)))
            });
            let lanes =
                regroup(&result, 32, result_bits).into_iter().enumerate().map(|(lane, value)| {
                    match is_unused(lane) {
                        true if keeps_other_halves => scalars(2)[lane],
                        false if is_certain => value,
                        _ => Scalar::UNDEF,
                    }
                });
            lanes.collect()
        })))
    }
}
