//! NVVM intrinsics.
//!
//! Most of these intrinsics are defined as a PTX instruction, so their names are respelled as
//! opcodes and handed to the PTX simulator's arithmetic.

use isel_solver::{Known, Word};

use super::Interpreter;
use super::code::{Action, Slots, lanewise};
use super::decode::Decoder;
use super::integer;
use super::intrinsics::{base_name, nothing};
use super::scalar::Scalar;
use crate::ir::{Inst, Type};
use crate::sim::atomic::Atomic;
use crate::sim::launch::Kind;
use crate::sim::memory::Address;
use crate::sim::ptx::{Collective, Computation, Flag, Opcode, SpecialRegister};
use crate::sim::stop::Step;
use isel_solver::float::Format;

/// The PTX type for one of NVVM's C-like abbreviations.
fn abbreviated_type(word: &str) -> Option<&'static str> {
    Some(match word {
        "f" | "ff" => "f32",
        "d" => "f64",
        "h" | "f16" => "f16",
        "s" => "s16",
        "us" => "u16",
        "i" => "s32",
        "ui" => "u32",
        "ll" => "s64",
        "ull" => "u64",
        _ => return None,
    })
}

/// The opcode for a conversion such as `f2ui.rz.ftz` or `ff.to.e4m3x2.rn`.
fn conversion(name: &str) -> Option<String> {
    let (from, rest) = name.split_once(".to.").or_else(|| name.split_once('2'))?;
    let (to, modifiers) = rest.split_once('.')?;
    let [from, to] = [from, to].map(|word| abbreviated_type(word).unwrap_or(word));
    let is_to_integer = to.starts_with(['s', 'u']);
    let modifiers = if is_to_integer {
        format!("{}i{}", modifiers.get(..2)?, modifiers.get(2..)?)
    } else {
        modifiers.to_owned()
    };
    Some(format!("cvt.{modifiers}.{to}.{from}"))
}

/// The opcode that defines the intrinsic `name`, whose result has the PTX type `result`.
fn opcode_for(name: &str, result: &str) -> Option<String> {
    let (head, rest) = name.split_once('.').unwrap_or((name, ""));
    let words = rest.split('.').filter(|word| !word.is_empty());
    let modifiers = words.filter(|word| abbreviated_type(word).is_none() && *word != result);
    let modifiers: String = modifiers.map(|word| format!(".{word}")).collect();
    let integer = rest.rsplit('.').next().and_then(abbreviated_type);
    Some(match head {
        "add" | "sub" | "mul" | "div" | "fma" | "rcp" | "sqrt" | "rsqrt" | "ex2" | "lg2"
        | "sin" | "cos" | "tanh" | "neg" | "abs" => format!("{head}{modifiers}.{result}"),
        "fmin" | "fmax" | "fabs" => format!("{}{modifiers}.{result}", &head[1..]),
        "floor" => format!("cvt.rmi{modifiers}.{result}.{result}"),
        "ceil" => format!("cvt.rpi{modifiers}.{result}.{result}"),
        "trunc" => format!("cvt.rzi{modifiers}.{result}.{result}"),
        "round" => format!("cvt.rni{modifiers}.{result}.{result}"),
        "saturate" => format!("cvt.sat{modifiers}.{result}.{result}"),
        "mulhi" => format!("mul.hi.{}", integer?),
        "mul24" | "sad" | "min" | "max" => format!("{head}.{}", integer?),
        "prmt" | "bmsk" => format!("{head}{modifiers}.b32"),
        "sext" => format!("szext{modifiers}.s32"),
        "zext" => format!("szext{modifiers}.u32"),
        "fshl" => "shf.l.clamp.b32".to_owned(),
        "fshr" => "shf.r.clamp.b32".to_owned(),
        "brev32" | "brev64" => format!("brev.{result}"),
        "idp4a" | "idp2a" => format!("{}.{}32", &head[1..], rest.replace('.', "32.")),
        _ => conversion(name)?,
    })
}

impl Interpreter {
    fn ptx_type(&self, ty: &Type) -> Step<String> {
        let element = match self.kind(ty)? {
            Kind::Float(Format::BF16) => "bf16".to_owned(),
            Kind::Float(format) => format!("f{}", format.bits()),
            kind => format!("s{}", kind.bits()),
        };
        Ok(if ty.is_vector() { element + "x2" } else { element })
    }

    /// The instruction that defines an arithmetic intrinsic, and which argument each of its
    /// operands is. `full_name` is without `llvm.nvvm.`.
    pub(super) fn ptx_definition<W: Word>(
        &self,
        full_name: &str,
        inst: &Inst,
    ) -> Option<(Computation<W>, [usize; 4])> {
        // In the name of a conversion, the types are not suffixes.
        let is_conversion = base_name(full_name).contains('2')
            && !full_name.starts_with("ex2")
            && !full_name.starts_with("lg2");
        let name = if is_conversion { full_name } else { base_name(full_name) };
        // LLVM 16 passed bfloats as integers, so only the name gives their type.
        let result = match full_name.rsplit('.').next() {
            Some(bfloat @ ("bf16" | "bf16x2")) if inst.ty.is_integer() => bfloat.to_owned(),
            _ => self.ptx_type(&inst.ty).ok()?,
        };
        let mut opcode = Opcode::parse(&opcode_for(name, &result)?)?;
        if name.starts_with("idp2a")
            && inst.args().get(2).and_then(|is_high| is_high.as_u64()) == Some(1)
        {
            opcode.flags |= Flag::HI;
        }
        let order = match name.get(..5) {
            Some("idp2a") => [0, 1, 3, 3],
            Some("fshl." | "fshr.") => [1, 0, 2, 3],
            Some("prmt.") if inst.args().len() == 2 => [0, 3, 1, 3],
            _ => [0, 1, 2, 3],
        };
        Some((Computation::new(&opcode, inst.args().len())?, order))
    }
}

impl Decoder<'_> {
    /// `full_name` is without `llvm.nvvm.`.
    pub fn nvvm(
        &mut self,
        full_name: &str,
        inst: &Inst,
        inputs: &mut Vec<Slots>,
        is_used: bool,
    ) -> Step<Option<Action>> {
        let name = base_name(full_name);
        let (head, rest) = name.split_once('.').unwrap_or((name, ""));
        let args = inst.args();
        Ok(match head {
            "read" => special_register(rest).map(query),
            "fence" | "membar" | "prefetch" | "prefetchu" | "nanosleep" | "griddepcontrol" => {
                Some(nothing())
            }
            "shfl" | "vote" | "match" | "redux" | "elect" | "activemask" => {
                self.collective(name, inst, inputs)?
            }
            "bar" if rest == "warp.sync" => self.collective(name, inst, inputs)?,
            "barrier0" | "bar" | "barrier" => barrier(name),
            _ if args.is_empty() => None,
            "ldg" | "ldu" => {
                let align = args.get(1).and_then(|align| align.as_u64()).unwrap_or(1);
                Some(Action::Load(self.interpreter.shape(&inst.ty)?, self.pointer(&args[0], align)))
            }
            "atomic" => self.scoped_atomic(rest, inst, inputs, is_used)?,
            "isspacep" => {
                let space = Opcode::parse(name)
                    .and_then(|opcode| opcode.space)
                    .filter(|_| !rest.contains('.'));
                let bits = self.interpreter.generic_bits;
                space.map(|space| {
                    Action::Lanewise(lanewise(move |x| {
                        let result = Address::of_generic(x[0].bits as u64, bits).space == space;
                        Scalar::derived(
                            Some(result.into()),
                            if x[0].is_address() { &[] } else { x },
                        )
                    }))
                })
            }
            "rotate" if inputs.len() == 2 => {
                inputs.insert(0, inputs[0]);
                let bits = self.kind_of(&args[0])?.bits();
                let funnel = if rest.starts_with("right") { "fshr" } else { "fshl" };
                integer::intrinsic(funnel, bits, bits).map(Action::Lanewise)
            }
            _ if inst.ty.is_void() || inst.ty.is_aggregate() => None,
            _ => self.arithmetic(full_name, inst)?,
        })
    }

    fn arithmetic(&self, name: &str, inst: &Inst) -> Step<Option<Action>> {
        let Some((computation, order)) = self.interpreter.ptx_definition::<Known>(name, inst)
        else {
            return Ok(None);
        };
        let is_rough = computation.opcode.has(Flag::APPROX | Flag::FULL);
        let action = self.as_instruction(inst, move |sources| {
            computation.evaluate(order.map(|index| sources[index]))
        })?;
        Ok(match (action, self.rules(inst, &inst.ty)) {
            (Some(Action::Whole(compute)), Ok(rules)) if is_rough => {
                Some(Action::Whole(Box::new(move |x| {
                    compute(x).into_iter().map(|lane| rules.roughly(lane, &[])).collect()
                })))
            }
            (action, _) => action,
        })
    }

    fn collective(&self, name: &str, inst: &Inst, inputs: &mut [Slots]) -> Step<Option<Action>> {
        let result =
            if inst.ty.is_aggregate() { inst.ty.member(0).unwrap_or(&Type::I32) } else { &inst.ty };
        let result_bits = result.scalar_bits().unwrap_or(32);
        let operand_bits =
            inst.args().last().and_then(|arg| self.function.type_of(arg).scalar_bits());
        let text = match name.strip_prefix("redux.sync.") {
            Some(operation @ ("umin" | "umax")) => format!("redux.sync.{}.u32", &operation[1..]),
            Some(_) => format!("{name}.s32"),
            None => format!("{name}.b{}", operand_bits.unwrap_or(32).max(32)),
        };
        let Some(collective) = Opcode::parse(&text).as_ref().and_then(Collective::new) else {
            return Ok(None);
        };
        // PTX has the member mask last, as among the intrinsics only the reductions do.
        let has_members = name.contains(".sync") && !inputs.is_empty();
        if has_members && !name.starts_with("redux") {
            inputs.rotate_left(1);
        }
        Ok(Some(Action::Exchange {
            members: has_members.then(|| inputs.len() - 1),
            result_bits,
            exchange: Box::new(move |lane, present, sources| {
                collective.result(lane, present, sources).map(|(value, flag)| [value, flag.into()])
            }),
        }))
    }

    fn scoped_atomic(
        &self,
        name: &str,
        inst: &Inst,
        inputs: &mut [Slots],
        is_used: bool,
    ) -> Step<Option<Action>> {
        let operation = name.trim_start_matches("load.").split('.').next().unwrap_or_default();
        let opcode =
            Opcode::parse(&format!("atom.{operation}.{}", self.interpreter.ptx_type(&inst.ty)?));
        let Some(operation) = opcode.and_then(|opcode| opcode.atomic()) else { return Ok(None) };
        if inputs.len() != 2 + usize::from(operation == Atomic::CompareExchange) {
            return Ok(None);
        }
        inputs[1..].reverse();
        let shape = self.interpreter.shape(&inst.ty)?;
        let pointer = self.pointer(&inst.operands[0], shape.size);
        Ok(Some(Action::Atomic { operation, shape, pointer, is_used }))
    }
}

/// `name` is without `llvm.nvvm.read.`.
pub(super) fn special_register(name: &str) -> Option<SpecialRegister> {
    let register = name.trim_start_matches("ptx.sreg.");
    SpecialRegister::named(
        &register.replace("lanemask.", "lanemask_").replace("cluster.", "cluster_"),
    )
}

pub(super) fn query(register: SpecialRegister) -> Action {
    Action::Query(Box::new(move |launch, thread| {
        Scalar::exact(register.read::<Known>(launch, thread).bits())
    }))
}

/// The barriers at which the whole block meets.
fn barrier(name: &str) -> Option<Action> {
    if ["count", "cnt", "arrive", "cluster"].iter().any(|partial| name.contains(partial))
        || name == "barrier"
    {
        return None;
    }
    let reductions = [("and", Flag::AND), ("or", Flag::OR), ("popc", Flag::POPC)];
    let reduction =
        reductions.into_iter().find(|(word, _)| name.split('.').any(|part| part == *word));
    Some(Action::Barrier(reduction.map(|(_, flag)| flag)))
}
