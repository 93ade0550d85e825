//! The IR interpreter, which gives the results that a compiler must reproduce.
//!
//! It makes one execution and tracks, for each value, which other results the IR would allow
//! ([`Scalar`]). An execution that is undefined, races, or takes a branch on a value that is not
//! certain ends in a [`Stop`], and says nothing about the compiler.

mod amd;
mod buffers;
mod code;
mod decode;
mod inline_ptx;
mod integer;
mod intrinsics;
mod matrix;
mod nvvm;
mod pure;
mod real;
mod scalar;
mod schedule;
mod signature;
pub(super) mod symbolic;
mod thread;
mod tracked;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use code::Code;
pub(super) use scalar::Scalar;
pub(super) use signature::Hints;
use thread::{State, Thread, World};
pub(super) use tracked::Tracked;

use super::fill::{Fill, Flavor};
use super::launch::{Kind, Launch, Shape, Signature};
use super::memory::{Address, Region, Space};
use super::ordering::Event;
use super::stop::{Step, Stop};
use super::{Family, gcn};
use crate::ir::{Constant, ConstantKind, Global, Linkage, Module, Name, Op, Symbol};
use crate::source::Span;

const CODE_START: u64 = 0x0800_0000;
/// Where variables start in global and in shared memory, and the gap that keeps them apart.
const VARIABLES_START: [u64; 2] = [0x2000_0000, 1 << 20];
const VARIABLE_GAP: u64 = 1 << 16;
const VARIABLES_END: u64 = 0x4000_0000;
/// The size assumed for an array that is declared without one.
const UNSIZED_BYTES: u64 = 64 << 10;
const MAX_ALIAS_DEPTH: u32 = 64;

/// The last value of each slot of the entry function's frame, by slot and lane of the first wave.
pub(super) type ValueLog = FxHashMap<(usize, usize), Scalar>;

pub(super) struct Interpreter {
    pub module: Module,
    pub family: Family,
    pub generic_bits: u32,
    /// Whether some function has an atomic access, a fence or a barrier whose order can be checked.
    pub synchronizes: bool,
    /// The pointer to each function and variable that can be modelled.
    addresses: FxHashMap<Name, Scalar>,
    pub variables: Vec<Region>,
    /// By function, decoded on first use.
    code: Vec<OnceLock<Step<Code>>>,
}

pub(super) struct Execution {
    pub memory: Tracked,
    /// For each thread of a device function: its result, or why it has none.
    pub returned: Vec<Step<Vec<Scalar>>>,
    pub steps: u64,
    pub trace: Vec<Event>,
}

/// What a run is to do besides.
#[derive(Default)]
pub(super) struct Extras<'a> {
    pub log: Option<&'a mut ValueLog>,
    /// The place in the trace of a load that is to give other bits than memory holds.
    pub falsified: Option<usize>,
}

impl Interpreter {
    pub fn new(module: Module, family: Family) -> Self {
        let functions = (0..).zip(&module.functions);
        let addresses =
            functions.map(|(i, f)| (f.name.clone(), Scalar::placed(CODE_START + i))).collect();
        let code = module.functions.iter().map(|_| OnceLock::new()).collect();
        let generic_bits = module.layout.pointer_bits(0);
        let synchronizes = family != Family::R600
            && module
                .definitions()
                .flat_map(|function| function.inst_ids().map(|id| &function[id]))
                .any(|inst| {
                    matches!(inst.op, Op::Fence { .. })
                        || inst.op.access().is_some_and(|access| access.ordering.is_some())
                        || inst.callee().is_some_and(|name| name.starts_with("llvm.nvvm.bar"))
                });
        let mut interpreter = Self {
            module,
            family,
            generic_bits,
            synchronizes,
            addresses,
            variables: Vec::new(),
            code,
        };
        interpreter.place_variables();
        interpreter
    }

    fn place_variables(&mut self) {
        let (mut next, mut placed) = (VARIABLES_START, Vec::new());
        for global in self.module.globals.iter().filter(|global| !global.name.starts_with("llvm."))
        {
            let space = match self.space(global.address_space) {
                Ok(None | Some(Space::Global)) => Space::Global,
                Ok(Some(Space::Shared)) => Space::Shared,
                _ => continue,
            };
            let size = Some(self.module.layout.alloc_size(&global.ty)).filter(|&size| size > 0);
            let (start, size) =
                (Address::new(space, next[space as usize]), size.unwrap_or(UNSIZED_BYTES));
            if size >= VARIABLES_END.saturating_sub(start.offset) {
                continue;
            }
            next[space as usize] =
                (start.offset + size + VARIABLE_GAP).next_multiple_of(VARIABLE_GAP);
            // The assembly has the variable at the same address only if it has it by the same name.
            let is_shared = space == Space::Global
                && global.linkage != Linkage::Private
                && !global.name.starts_with(|c: char| c.is_ascii_digit())
                && global.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let pointer = if is_shared {
                Scalar::exact(start.offset.into())
            } else {
                Scalar::placed(start.offset)
            };
            self.addresses.insert(global.name.clone(), pointer);
            placed.push((global, start, size, is_shared));
        }
        for (global, start, size, is_shared) in placed {
            let Ok(fill) = self.fill_of(global, start) else {
                self.addresses.remove(&global.name);
                continue;
            };
            let (name, is_constant) = (format!("@{}", global.name).into(), global.is_constant);
            let is_observed = is_shared && !is_constant && !matches!(fill, Fill::Uninitialized);
            self.variables.push(Region { name, start, size, fill, is_observed, is_constant });
        }
    }

    fn fill_of(&self, global: &Global, start: Address) -> Step<Fill> {
        let Some(initializer) =
            global.initializer.as_ref().filter(|_| !global.externally_initialized)
        else {
            let shape = self.shape(&global.ty).ok();
            let kind = shape.and_then(|shape| shape.parts.first().map(|part| part.kind));
            let kind = kind.filter(|kind| matches!(kind, Kind::Float(_))).unwrap_or(Kind::Int(32));
            let elements = Fill::Elements { flavor: Flavor::Small, kind, seed: start.offset };
            return Ok(if start.space == Space::Global { elements } else { Fill::Uninitialized });
        };
        if start.space != Space::Global {
            return Ok(Fill::Uninitialized);
        }
        if initializer.is_zero() || initializer.is_undef_or_poison() {
            return Ok(Fill::zeros());
        }
        let values = self.constant(initializer)?.into_iter().map(|scalar| scalar.bits);
        Ok(Fill::Bytes(self.shape(&global.ty)?.image(values).into()))
    }

    fn address_of(&self, name: &str, alias_depth: u32) -> Step<Scalar> {
        if let Some(Symbol::Alias(alias)) = self.module.symbol(name)
            && let Constant { kind: ConstantKind::Global(target), .. } = &alias.aliasee
            && alias_depth < MAX_ALIAS_DEPTH
        {
            return self.address_of(target, alias_depth + 1);
        }
        self.addresses
            .get(name)
            .copied()
            .ok_or_else(|| Stop::not_modelled(format_args!("`@{name}`")))
    }

    fn stack_pointer(&self, object: Address, address_space: u32) -> Scalar {
        Scalar::placed(self.pointer_to(object, address_space))
    }

    fn code_at(&self, pointer: Scalar) -> Step<&Code> {
        let index = (pointer.bits as u64).wrapping_sub(CODE_START) as usize;
        let Some(function) = self.module.functions.get(index).filter(|_| pointer.is_address())
        else {
            return Err(Stop::undefined("calls something that is not a function"));
        };
        let code = self.code[index].get_or_init(|| match &function.error {
            None if !function.is_declaration() => decode::decode(self, function),
            _ => {
                Err(Stop::not_modelled(format_args!("the external function `@{}`", function.name)))
            }
        });
        code.as_ref().map_err(Stop::clone)
    }

    /// The name, definition and shape of each named value of `function`, and its first slot.
    pub fn named_values(&self, function: &str) -> Step<Vec<(&str, Span, &Shape, usize)>> {
        let values = self.code_at(self.address_of(function, 0)?)?.values.iter();
        Ok(values
            .map(|value| (value.name.as_str(), value.span, &value.shape, value.slots.start))
            .collect())
    }

    /// `step_limit` is for each thread.
    pub fn run(
        &self,
        signature: &Signature,
        launch: &Launch,
        step_limit: u64,
        Extras { log, falsified }: Extras,
    ) -> Step<Execution> {
        let code = self.code_at(self.address_of(&signature.name, 0)?)?;
        let mut regions = launch.regions.clone();
        if self.family == Family::Gcn {
            let tables = [
                (amd::IMPLICIT_ARGUMENTS, gcn::implicit_arguments(launch)),
                (amd::DISPATCH_PACKET, gcn::dispatch_packet(launch)),
            ];
            regions.extend(tables.map(|(start, bytes)| {
                let start = Address::new(Space::Global, start);
                Region::unobserved("", start, bytes.len() as u64, Fill::of_words(&bytes))
            }));
        }
        let mut world = World {
            interpreter: self,
            launch,
            memory: Tracked::new(regions),
            epoch: 0,
            step_limit,
            log,
            trace: self.synchronizes.then(Vec::new),
            falsified,
        };
        let (mut returned, mut steps) = (Vec::new(), 0);
        for block in 0..launch.block_count() {
            let threads =
                launch.threads(block).map(|id| Thread::start(&mut world, id, code, signature));
            let mut threads = threads.collect::<Step<Vec<_>>>()?;
            schedule::run_block(&mut world, &mut threads, !signature.is_kernel())?;
            steps += threads.iter().map(|thread| thread.steps).sum::<u64>();
            returned.extend(threads.into_iter().filter(|_| !signature.is_kernel()).filter_map(
                |thread| match thread.state {
                    State::Returned(scalars) => {
                        let kinds = signature.result.shape.scalars();
                        Some(Ok(scalars
                            .iter()
                            .zip(kinds)
                            .map(|(scalar, (kind, _))| scalar.with_any_nan(kind))
                            .collect()))
                    }
                    State::Stopped(stop) => Some(Err(stop)),
                    State::Running | State::Waiting(_) => None,
                },
            ));
        }
        Ok(Execution {
            memory: world.memory,
            returned,
            steps,
            trace: world.trace.unwrap_or_default(),
        })
    }
}
