//! Where the variables of the local data share lie.
//!
//! No linker places them: each kernel has the LDS to itself, from address 0. A callable function may
//! run under several kernels, so the variables that such functions use are *shared*: each has one
//! address in the whole module, and two of them overlap only if nothing can reach both. A kernel's
//! own variables go around those. All arrays of open size start at the end, where the launch adds
//! its bytes.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::convention::{Runtime, numbers};
use super::space;
use crate::codegen::Environment;
use crate::codegen::initializer::displacement;
use crate::ir::{self, Constant, ConstantKind, Symbol};
use crate::patterns::contract::gcn::Query;
use crate::source::Diagnostic;

/// The attribute that says how many bytes have been given out already.
pub const LDS_SIZE: &str = "amdgpu-lds-size";

#[derive(Clone, Debug, Default)]
pub struct LdsLayout {
    addresses: FxHashMap<ir::Name, u64>,
    /// Without the bytes that the launch adds.
    pub size: u32,
    pub has_open_array: bool,
}

impl LdsLayout {
    pub fn new(env: &Environment, function: &ir::Function) -> Self {
        let mut layout = env.survey.get(|| Planner::new(env)).layout_of(&function.name);
        let given_out = numbers(&function.attributes, LDS_SIZE).first().copied();
        layout.size = layout.size.max(given_out.unwrap_or(0));
        layout
    }

    /// Of a variable or of an alias.
    pub fn address(&self, module: &ir::Module, name: &str) -> Option<i64> {
        let (variable, offset) = resolve(module, name)?;
        Some((*self.addresses.get(variable)? as i64).wrapping_add(offset))
    }

    pub fn check(&self, env: &Environment, function: &ir::Function) -> Result<(), Diagnostic> {
        let (size, limit) = (self.size, env.query(Query::getAddressableLocalMemorySize));
        if i64::from(size) <= limit {
            return Ok(());
        }
        let (name, cpu) = (&function.name, &env.subtarget.cpu);
        let message = format!("@{name} needs {size} bytes of LDS, but {cpu} has {limit}");
        Err(Diagnostic::error(function.name_span, message))
    }
}

/// Mesa joins shaders that were compiled apart, so its linker places the variables that they export.
pub fn is_placed_by_linker(
    env: &Environment,
    function: &ir::Function,
    variable: &ir::Global,
) -> bool {
    Runtime::of(env) == Runtime::Mesa
        && function.calling_conv.is_shader()
        && variable.address_space == space::LOCAL
        && variable.linkage == ir::Linkage::External
}

/// Whether the launch says how long the variable is, as for `extern __shared__`.
pub fn is_open_array(module: &ir::Module, name: &str) -> bool {
    module.global(name).is_some_and(|variable| module.layout.alloc_size(&variable.ty) == 0)
}

/// What a name stands for behind any aliases, and how many bytes into it.
pub fn resolve<'m>(module: &'m ir::Module, name: &str) -> Option<(&'m str, i64)> {
    let (mut symbol, mut offset) = (module.symbol(name)?, 0i64);
    // Any longer chain is a cycle.
    for _ in 0..=module.aliases.len() {
        let mut constant: &Constant = match symbol {
            Symbol::Global(variable) => return Some((&variable.name, offset)),
            Symbol::Function(function) => return Some((&function.name, offset)),
            Symbol::Alias(alias) => &alias.aliasee,
        };
        while let ConstantKind::Expr { op, operands, .. } = &constant.kind {
            let keeps_place = *op == ir::Op::Cast(ir::CastOp::AddrSpaceCast)
                && module.layout.bits(&constant.ty) == module.layout.bits(&operands[0].ty);
            if !keeps_place {
                offset = offset.wrapping_add(displacement(&module.layout, op, operands)?);
            }
            constant = operands.first()?;
        }
        let ConstantKind::Global(next) = &constant.kind else { return None };
        symbol = module.symbol(next)?;
    }
    None
}

struct Variable {
    name: ir::Name,
    /// 0 for an array of open size.
    size: u64,
    align: u64,
}

/// Variables by their position in [`Planner::variables`].
type Variables = BTreeSet<usize>;
type Places = FxHashMap<usize, Range<u64>>;

#[derive(Default)]
struct Planner {
    /// The most aligned first, which leaves the fewest gaps.
    variables: Vec<Variable>,
    /// By function, the variables that it or its callees use.
    reached: FxHashMap<ir::Name, Variables>,
    shared: Variables,
    /// Of the shared variables, and of those that come with an address.
    common: Places,
    /// Where the shared arrays of open size start.
    common_end: u64,
}

impl Planner {
    fn new(env: &Environment) -> Self {
        let (module, layout) = (env.module, &env.module.layout);
        let in_lds = module.globals.iter().filter(|global| global.address_space == space::LOCAL);
        let mut globals: Vec<&ir::Global> = in_lds.collect();
        if globals.is_empty() {
            return Self::default();
        }
        let align = |global: &ir::Global| global.align.unwrap_or(layout.align(&global.ty)).max(1);
        globals.sort_by_key(|global| Reverse(align(global)));
        let positions: FxHashMap<&str, usize> =
            globals.iter().map(|global| &*global.name).zip(0..).collect();

        let (mut reached, mut shared) = (FxHashMap::default(), Variables::new());
        for function in module.definitions() {
            let mut own = Variables::new();
            let operands = function.inst_ids().flat_map(|id| &function[id].operands);
            for constant in operands.filter_map(ir::Value::as_constant) {
                constant.for_each_global(&mut |name| {
                    own.extend(resolve(module, name).and_then(|(name, _)| positions.get(name)));
                });
            }
            own.retain(|&index| !is_placed_by_linker(env, function, globals[index]));
            if !function.calling_conv.is_kernel() && !function.calling_conv.is_shader() {
                shared.extend(&own);
            }
            reached.insert(function.name.clone(), own);
        }
        if !shared.is_empty() {
            add_what_callees_reach(module, &mut reached);
        }
        let variable = |global: &&ir::Global| Variable {
            name: global.name.clone(),
            size: layout.alloc_size(&global.ty).min(u32::MAX.into()),
            align: align(global),
        };
        let variables = globals.iter().map(variable).collect();
        let mut planner = Self { variables, reached, shared, ..Self::default() };
        planner.common = planner.common_places(&globals);
        planner.common_end = planner.find_common_end();
        planner
    }

    fn layout_of(&self, function: &str) -> LdsLayout {
        let Some(reached) = self.reached.get(function) else { return LdsLayout::default() };
        let places = self.places_of(reached);
        let open: Variables =
            reached.iter().copied().filter(|index| !places.contains_key(index)).collect();
        let size =
            if open.is_disjoint(&self.shared) { self.end(&places, &open) } else { self.common_end };
        let starts = places.iter().map(|(&index, place)| (index, place.start));
        let starts = starts.chain(open.iter().map(|&index| (index, size)));
        LdsLayout {
            addresses: starts
                .map(|(index, start)| (self.variables[index].name.clone(), start))
                .collect(),
            size: size.try_into().unwrap_or(u32::MAX),
            has_open_array: reached.iter().any(|&index| self.variables[index].size == 0),
        }
    }

    fn common_places(&self, globals: &[&ir::Global]) -> Places {
        let mut places = Places::default();
        for (index, variable) in self.variables.iter().enumerate() {
            let range = globals[index].metadata.get("absolute_symbol");
            if let Some(start) = range.and_then(|range| range.operands().first()?.as_u64()) {
                places.insert(index, start..start.saturating_add(variable.size));
            }
        }
        for &index in &self.shared {
            let neighbours = self.reached.values().filter(|reached| reached.contains(&index));
            self.place(index, neighbours.flatten(), &mut places);
        }
        places
    }

    fn places_of(&self, reached: &Variables) -> Places {
        let common = |&index: &usize| Some((index, self.common.get(&index)?.clone()));
        let mut places: Places = reached.iter().filter_map(common).collect();
        reached.iter().for_each(|&index| self.place(index, reached.iter(), &mut places));
        places
    }

    /// Gives a variable of fixed size the lowest address at which it is clear of its neighbours.
    fn place<'v>(
        &self,
        index: usize,
        neighbours: impl Iterator<Item = &'v usize>,
        places: &mut Places,
    ) {
        let Variable { size, align, .. } = self.variables[index];
        if size == 0 || places.contains_key(&index) {
            return;
        }
        let mut taken: Vec<&Range<u64>> =
            neighbours.filter_map(|other| places.get(other)).collect();
        taken.sort_by_key(|place| place.start);
        let mut start = 0;
        for place in taken {
            if start + size > place.start {
                start = start.max(place.end.min(u32::MAX.into()).next_multiple_of(align));
            }
        }
        places.insert(index, start..start + size);
    }

    /// Where the `open` arrays start.
    fn end(&self, places: &Places, open: &Variables) -> u64 {
        let end = places.values().map(|place| place.end.min(u32::MAX.into())).max().unwrap_or(0);
        open.iter().fold(end, |end, &index| end.next_multiple_of(self.variables[index].align))
    }

    /// A shared array of open size must lie beyond the variables of every kernel that reaches one.
    fn find_common_end(&self) -> u64 {
        let open: Variables =
            (0..self.variables.len()).filter(|&index| self.variables[index].size == 0).collect();
        let shared_open = &open & &self.shared;
        let users = self.reached.values().filter(|reached| !reached.is_disjoint(&shared_open));
        users.map(|reached| self.end(&self.places_of(reached), &open)).max().unwrap_or(0)
    }
}

/// A call through a pointer may lead to any function whose address is taken.
fn add_what_callees_reach(module: &ir::Module, reached: &mut FxHashMap<ir::Name, Variables>) {
    let pointed_to: Vec<&str> = module
        .definitions()
        .filter(|function| !function.calling_conv.is_kernel())
        .map(|function| &*function.name)
        .filter(|name| module.is_address_taken(name))
        .collect();
    let mut callers: FxHashMap<&str, BTreeSet<&ir::Name>> = FxHashMap::default();
    for function in module.definitions() {
        for inst in function.inst_ids().map(|id| &function[id]) {
            let is_assembly = |call: &ir::Call| matches!(call.callee, ir::Callee::Asm(_));
            if inst.call().is_none_or(is_assembly) || inst.intrinsic().is_some() {
                continue;
            }
            // A function outside the module may be handed a pointer too.
            let known = inst.callee().filter(|&name| reached.contains_key(name));
            for callee in if known.is_some() { known.as_slice() } else { &pointed_to } {
                callers.entry(callee).or_default().insert(&function.name);
            }
        }
    }
    let mut grown: Vec<&str> = callers.keys().copied().collect();
    while let Some(callee) = grown.pop() {
        for &caller in callers.get(callee).into_iter().flatten() {
            let new = &reached[callee] - &reached[caller];
            if !new.is_empty() {
                reached.entry(caller.clone()).or_default().extend(new);
                grown.push(caller);
            }
        }
    }
}
