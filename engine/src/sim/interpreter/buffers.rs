//! AMD's buffer intrinsics, as accesses through the pointer that a descriptor gives.

use isel_solver::float::Format;

use super::code::{Action, Lanewise, Pointer, Slots, lanewise};
use super::decode::Decoder;
use super::scalar::{Scalar, regroup};
use crate::ir::Inst;
use crate::sim::atomic::Atomic;
use crate::sim::gcn::{Descriptor, Reach};
use crate::sim::launch::Kind;
use crate::sim::stop::Stop;

/// In the last argument, the bits with which some generation asks for interleaved lanes.
const SWIZZLES: u64 = 1 << 3 | 1 << 6;

fn update(name: &str, format: Option<Format>) -> Option<Atomic> {
    Some(match name {
        "swap" => Atomic::Exchange,
        "cmpswap" => Atomic::CompareExchange,
        "add" => Atomic::Add,
        "sub" => Atomic::Sub,
        "and" => Atomic::And,
        "or" => Atomic::Or,
        "xor" => Atomic::Xor,
        "inc" => Atomic::Increment,
        "dec" => Atomic::Decrement,
        "smin" | "umin" => Atomic::Min { signed: name == "smin" },
        "smax" | "umax" => Atomic::Max { signed: name == "smax" },
        "fadd" => Atomic::FloatAdd(format?),
        "fmin" => Atomic::FloatMin(format?),
        "fmax" => Atomic::FloatMax(format?),
        _ => return None,
    })
}

/// Which argument of the intrinsic with this name is the descriptor.
pub(super) fn descriptor_position(name: &str) -> usize {
    usize::from(name.contains("buffer.store") || name.contains("buffer.atomic"))
        + usize::from(name.contains("cmpswap"))
}

impl Decoder<'_> {
    /// `name` is without `llvm.amdgcn.` and type suffixes. `None` if it is not modelled.
    pub fn buffer_intrinsic(
        &mut self,
        name: &str,
        inst: &Inst,
        (inputs, output): (Vec<Slots>, Slots),
        is_used: bool,
    ) -> Option<()> {
        if name == "make.buffer.rsrc" && inputs.len() == 4 {
            let make = lanewise(|x| {
                let descriptor = Descriptor::new(
                    x[0].bits as u64,
                    x[1].bits as u16,
                    x[2].bits as u32,
                    x[3].bits as u32,
                );
                Scalar::derived(Some(descriptor.0), x)
            });
            self.emit(Action::Lanewise(make), inputs, output);
            return Some(());
        }
        let (kind, operation) = name.split_once(".buffer.")?;
        let (data, address) = inputs.split_at_checked(descriptor_position(name))?;
        let (has_index, is_scalar) = (kind.starts_with("struct"), kind == "s");
        let is_plain = address.len() == 4 + usize::from(has_index) - usize::from(is_scalar);
        if !is_plain || inst.args().last()?.as_u64()? & SWIZZLES != 0 {
            return None;
        }
        let ty =
            if operation == "store" { self.function.type_of(&inst.operands[0]) } else { &inst.ty };
        let shape = self.interpreter.shape(ty).ok()?;
        let part = *shape.parts.first()?;
        let size = u64::from(part.count * part.kind.bits()).div_ceil(8);

        let mut scratch = || self.allocate(vec![Scalar::UNDEF]).ok();
        let (descriptor, pointer) = (scratch()?, scratch()?);
        let width = 128 / address[0].count as u32;
        self.emit(
            Action::Whole(Box::new(move |x| regroup(x, width, 128))),
            vec![address[0]],
            descriptor,
        );
        let locate: Lanewise = Box::new(move |x| {
            let (descriptor, word) =
                (Descriptor(x[0].bits), |at: usize| x.get(at).map_or(0, |it| it.bits as u32));
            let first = 1 + usize::from(has_index);
            match descriptor.reach(has_index.then(|| word(1)), word(first), word(first + 1), size) {
                _ if descriptor.is_swizzled() || x.iter().any(|it| !it.is_exact()) => {
                    Err(Stop::indeterminate("accesses a swizzled or unspecified buffer"))
                }
                Reach::Inside(address @ 1..) => Ok(Scalar::exact(address.into())),
                Reach::Outside => Ok(Scalar::exact(0)),
                _ => Err(Stop::indeterminate("accesses a buffer where GPUs differ on its bounds")),
            }
        });
        self.emit(
            Action::Lanewise(locate),
            [&[descriptor], &address[1..address.len() - 1]].concat(),
            pointer,
        );

        let usage = Pointer::new(if is_scalar { 4 } else { 1 }, size.next_power_of_two().min(4));
        let action = match operation {
            "load" => Action::Load(shape, usage),
            "store" => Action::Store(shape, usage),
            _ => {
                let format = if let Kind::Float(format) = part.kind { Some(format) } else { None };
                let operation = update(operation.strip_prefix("atomic.")?, format)?;
                Action::Atomic {
                    operation,
                    shape,
                    pointer: Pointer { align: size, ..usage },
                    is_used,
                }
            }
        };
        // Outside the buffer the pointer is null, and the result stays zero.
        self.emit(
            Action::Whole(Box::new(move |_| vec![Scalar::exact(0); output.count])),
            Vec::new(),
            output,
        );
        self.skipped_if(pointer, false, |decoder| {
            decoder.emit(action, [&[pointer], data].concat(), output)
        });
        Some(())
    }
}
