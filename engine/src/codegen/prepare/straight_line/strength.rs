//! LLVM's StraightLineStrengthReduce.
//!
//! Each sum, product and address is read in every way that fits `base + index * stride`, where the
//! index is a constant. If an earlier value agrees in two of the three, and their difference in the
//! third is at hand, the later one is a step away from it. All steps are found before any is taken.

use rustc_hash::FxHashMap;

use super::{AtHand, rewrite_downwards, variable_indices};
use crate::codegen::prepare::Pass;
use crate::codegen::prepare::address::commutes_with;
use crate::codegen::prepare::evolution::{Evolution, Sum};
use crate::codegen::prepare::poison::{self, Promises};
use crate::codegen::{Environment, guard, require};
use crate::dag::Rule;
use crate::ir::{BinaryOp::*, Builder, CastOp, Cfg, Function, Inst, InstId, Op, Type, Value};

pub const REDUCE_STRAIGHT_LINE: Pass = Pass {
    rule: Rule::new(
        "slsr",
        "An earlier value differs from this one by a constant or by something that is at hand, so \
         this one is a step away from it.",
    )
    .formula("x = b * s, y = (b + 1) * s -> y = x + s; x = &p[i], y = &p[i + n] -> y = &x[n]")
    .llvm("StraightLineStrengthReduce")
    .optional(),
    run: |function, env| Ok(reduce(function, env)),
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Sum,
    /// It is `(base + index) * stride`.
    Product,
    /// A narrow stride is extended with its sign.
    Address,
}

struct Form {
    kind: Kind,
    base: Sum,
    index: i64,
    stride: Value,
    stride_sum: Sum,
}

/// What two forms share, named for the third part, in which they may differ.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Base(Kind, i64, Sum),
    Stride(Kind, Sum, i64),
    Index(Kind, Sum, Sum),
}

/// `basis + times * amount`.
struct Step {
    basis: InstId,
    times: i64,
    amount: Value,
    /// It is right only if no narrow index has wrapped.
    trusts_flags: bool,
    doubtful: Vec<InstId>,
}

/// What it takes to compute a form or a step, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Nothing,
    OneWithConstant,
    One,
    TwoWithConstants,
    Two,
}

fn work(kind: Kind, has_constant_base: bool, index: i64, stride: &Value) -> Work {
    let is_constant = stride.as_i64().is_some();
    match (kind, index) {
        (Kind::Product, 0) if is_constant || has_constant_base => Work::OneWithConstant,
        (Kind::Product, 0) => Work::One,
        (Kind::Product, _) if has_constant_base => Work::OneWithConstant,
        (Kind::Product, _) if is_constant => Work::TwoWithConstants,
        (Kind::Product, _) => Work::Two,
        _ if index == 0 || stride.as_i64() == Some(0) => Work::Nothing,
        _ if is_constant => Work::OneWithConstant,
        (_, 1 | -1) if has_constant_base => Work::OneWithConstant,
        (_, 1 | -1) => Work::One,
        _ if has_constant_base => Work::TwoWithConstants,
        _ => Work::Two,
    }
}

impl Form {
    fn work(&self) -> Work {
        work(self.kind, self.base.as_constant().is_some(), self.index, &self.stride)
    }

    /// In the order in which they are tried.
    fn keys(&self) -> impl Iterator<Item = Key> + use<> {
        let (kind, base, stride) = (self.kind, &self.base, &self.stride_sum);
        let keys = [
            Key::Base(kind, self.index, stride.clone()),
            Key::Stride(kind, base.clone(), self.index),
            Key::Index(kind, base.clone(), stride.clone()),
        ];
        keys.into_iter().filter(move |key| kind != Kind::Product || matches!(key, Key::Index(..)))
    }
}

impl Step {
    fn as_constant(&self) -> Option<i64> {
        let amount = if self.times == 0 { 0 } else { self.amount.as_i64()? };
        Some(amount.wrapping_mul(self.times))
    }
}

struct Search<'a> {
    function: &'a Function,
    evolution: Evolution<'a>,
    /// Takes narrow sums apart as if their flags held.
    unwrapped: Evolution<'a>,
    promises: Promises,
    forms: Vec<Form>,
    /// The note is a place in `forms`.
    bases: AtHand<'a, Key, usize>,
    strides: AtHand<'a, Sum, ()>,
    steps: FxHashMap<InstId, Step>,
}

fn reduce(function: &mut Function, env: &Environment) -> bool {
    let (cfg, layout) = (Cfg::new(function), &env.module.layout);
    let dominators = cfg.dominators();
    let mut search = Search {
        function,
        evolution: Evolution::new(layout, None),
        unwrapped: Evolution::new(layout, None).trusting_flags(),
        promises: Promises::new(function, env),
        forms: Vec::new(),
        bases: AtHand::new(function, &dominators),
        strides: AtHand::new(function, &dominators),
        steps: FxHashMap::default(),
    };
    for &block in cfg.reverse_post_order() {
        function[block].insts.iter().for_each(|&id| search.visit(env, id));
    }
    let steps = search.steps;
    steps.values().for_each(|step| poison::take_back(function, &step.doubtful));

    let mut results: FxHashMap<InstId, Value> = FxHashMap::default();
    !steps.is_empty()
        && rewrite_downwards(function, &cfg, |builder, id| {
            let step = steps.get(&id)?;
            let now =
                |old: &Value| old.as_inst().and_then(|it| results.get(&it)).unwrap_or(old).clone();
            let (basis, amount) = (now(&Value::Inst(step.basis)), now(&step.amount));
            let result = take(builder, env, step, &basis, &amount);
            results.insert(id, result.clone());
            Some(result)
        })
}

fn take(
    builder: &mut Builder,
    env: &Environment,
    step: &Step,
    basis: &Value,
    amount: &Value,
) -> Value {
    let space = builder.type_of(basis).address_space();
    let ty = space.map_or(builder.type_of(basis), |it| Type::Int(env.module.layout.index_bits(it)));
    let (op, bump) = match step.as_constant() {
        Some(0) => return basis.clone(),
        Some(constant) => (Add, Value::int(ty, constant)),
        None => {
            let amount = builder.resize(CastOp::SExt, amount, ty);
            let subtracts = step.times < 0 && space.is_none();
            let (op, times) =
                if subtracts { (Sub, step.times.wrapping_neg()) } else { (Add, step.times) };
            match times {
                1 => (op, amount),
                2.. if times.count_ones() == 1 => {
                    (op, builder.binary_with(Shl, &amount, times.ilog2().into()))
                }
                _ => (op, builder.binary_with(Mul, &amount, times)),
            }
        }
    };
    if space.is_some() { builder.offset(basis, bump) } else { builder.binary(op, basis, &bump) }
}

/// `value` as a constant times something else.
fn as_multiple<'a>(function: &'a Function, value: &'a Value) -> Option<(i64, &'a Value)> {
    let inst = function.definition(value)?;
    match (&inst.op, inst.operands.get(1)?.as_i64()?) {
        (Op::Binary(Mul), factor) => Some((factor, &inst.operands[0])),
        (Op::Binary(Shl), count @ 0..31) => Some((1 << count, &inst.operands[0])),
        _ => None,
    }
}

impl Search<'_> {
    fn visit(&mut self, env: &Environment, id: InstId) {
        let function = self.function;
        let forms = self.forms_of(env, id).unwrap_or_default();
        for form in &forms {
            if let Some(stride) = form.stride.as_inst() {
                self.strides.add(form.stride_sum.clone(), stride, ());
            }
        }
        let step = guard::consider(function, id, || {
            let costly = forms.iter().rev().filter(|form| form.work() > Work::OneWithConstant);
            let steps: Vec<_> =
                costly.filter_map(|form| Some((form.kind, self.step_for(id, form)?))).collect();
            let best =
                steps.into_iter().min_by_key(|(kind, it)| work(*kind, false, it.times, &it.amount));
            forms.first()?;
            require!(best, "[an|no] earlier value is a cheap step away from {}", id)
        });
        self.steps.extend(step.map(|(_, step)| (id, step)));
        for form in forms {
            form.keys().for_each(|key| self.bases.add(key, id, self.forms.len()));
            self.forms.push(form);
        }
    }

    fn forms_of(&mut self, env: &Environment, id: InstId) -> Option<Vec<Form>> {
        let (function, evolution) = (self.function, &mut self.evolution);
        let (inst, mut parts) = (&function[id], Vec::new());
        let bits = evolution.bits_of(&inst.ty)?;
        match (&inst.op, &inst.operands[..]) {
            (Op::Binary(Add), [x, y]) => {
                for (base, term) in [(x, y), (y, x)] {
                    let (index, stride) = as_multiple(function, term).unwrap_or((1, term));
                    parts.push((Kind::Sum, evolution.sum(function, base)?, index, stride));
                }
            }
            (Op::Binary(Mul), [x, y]) => {
                for (factor, stride) in [(x, y), (y, x)] {
                    let adds = |it: &&Inst| {
                        matches!(it.op, Op::Binary(Add | Or)) && commutes_with(it, None)
                    };
                    let sum = function.definition(factor).filter(adds);
                    let terms =
                        sum.and_then(|it| Some((&it.operands[0], it.operands[1].as_i64()?)));
                    let (base, index) = terms.unwrap_or((factor, 0));
                    parts.push((Kind::Product, evolution.sum(function, base)?, index, stride));
                }
            }
            (Op::GetElementPtr(_), _) => {
                for (index, size) in variable_indices(env, inst) {
                    let whole = evolution.sum(function, &Value::Inst(id))?;
                    let count = evolution.resized(function, index, CastOp::SExt, bits)?;
                    let base = whole.plus(&count, size.wrapping_neg());
                    let extension =
                        function.definition(index).filter(|it| it.op == Op::Cast(CastOp::SExt));
                    let strides = std::iter::once(index).chain(extension.map(|it| &it.operands[0]));
                    for stride in
                        strides.filter(|it| function.type_of(it).scalar_bits() <= Some(bits))
                    {
                        parts.push((Kind::Address, base.clone(), size, stride));
                    }
                }
            }
            _ => {}
        }
        let form = |(kind, base, index, stride): (Kind, Sum, i64, &Value)| {
            let stride_sum = evolution.sum(function, stride)?;
            Some(Form { kind, base, index, stride: stride.clone(), stride_sum })
        };
        Some(parts.into_iter().filter_map(form).collect())
    }

    /// The nearest step with a constant in it, or else the nearest.
    fn step_for(&mut self, id: InstId, form: &Form) -> Option<Step> {
        let mut found = None;
        for key in form.keys() {
            for (basis, place) in self.bases.find(self.function, &key, id) {
                let difference = guard::quietly(|| self.difference(id, form, &key, place));
                let Some((times, amount)) = difference else { continue };
                let is_final = matches!(key, Key::Index(..)) || amount.as_i64().is_some();
                if found.is_some() && !is_final {
                    continue;
                }
                let trusts_flags =
                    matches!(key, Key::Stride(..)) && form.stride_sum.bits < form.base.bits;
                let step = Step { basis, times, amount, trusts_flags, doubtful: Vec::new() };
                match self.checked(id, form, place, step) {
                    Some(step) if is_final => return Some(self.shortened(step)),
                    step => found = found.or(step),
                }
            }
        }
        found
    }

    /// `form` less the earlier one at `place`, as a constant times a value that is at hand.
    fn difference(&self, id: InstId, form: &Form, key: &Key, place: usize) -> Option<(i64, Value)> {
        let earlier = &self.forms[place];
        let (times, later, sooner) = match key {
            Key::Base(..) => (1, &form.base, &earlier.base),
            Key::Stride(..) => (form.index, &form.stride_sum, &earlier.stride_sum),
            Key::Index(..) => {
                let times = form.index.wrapping_sub(earlier.index);
                let pays = work(form.kind, false, times, &form.stride) <= form.work();
                return pays.then(|| (times, form.stride.clone()));
            }
        };
        if later.bits != sooner.bits {
            return None;
        }
        let amount = later.plus(sooner, -1);
        let computed =
            || Some(Value::Inst(self.strides.find(self.function, &amount, id).first()?.0));
        Some((times, self.evolution.as_value(self.function, &amount).or_else(computed)?))
    }

    /// `step`, if it gives the value of `id` whenever that is not poison.
    fn checked(&mut self, id: InstId, form: &Form, place: usize, mut step: Step) -> Option<Step> {
        let (function, basis) = (self.function, Value::Inst(step.basis));
        require!(
            function[step.basis].ty == function[id].ty,
            "{} [has|has not] the type of {}",
            basis,
            id
        )?;
        let doubtful = self.promises.doubtful(function, &basis);
        step.doubtful =
            require!(doubtful, "the flags behind {} [can|cannot] be done without", basis)?;
        let own = poison::sources(function, &Value::Inst(id));
        let is_foreign = |it: &InstId| !own.contains(it);
        let leans = |it: &InstId| self.steps.get(it).is_some_and(|step| step.trusts_flags);
        let is_shaky = step.doubtful.iter().any(|it| is_foreign(it) && leans(it));
        require!(!is_shaky, "{} [is right|may be wrong] where it is not used", basis)?;

        let shared = poison::sources(function, &basis);
        let mut of_amount = poison::sources(function, &step.amount);
        of_amount
            .retain(|it| is_foreign(it) && !shared.contains(it) && !function[*it].flags.is_empty());
        let is_sum = of_amount.iter().all(|&it| function[it].op != Op::Binary(Or));
        require!(is_sum, "the flags behind {} [can|cannot] be done without", step.amount)?;
        if step.trusts_flags {
            let earlier = self.forms[place].stride.clone();
            let promises = |it: &&InstId| {
                matches!(function[**it].op, Op::Binary(_)) && !function[**it].flags.is_empty()
            };
            let is_kept =
                of_amount.is_empty() && !step.doubtful.iter().filter(promises).any(is_foreign);
            require!(is_kept, "the index of {} [cannot|may] have wrapped", basis)?;
            let mut wide =
                |narrow| self.unwrapped.resized(function, narrow, CastOp::SExt, form.base.bits);
            let is_exact = wide(&form.stride)?.plus(&wide(&earlier)?, -1) == wide(&step.amount)?;
            require!(
                is_exact,
                "`nsw` [shows|does not show] that {} and {} are {} apart once extended",
                form.stride,
                earlier,
                step.amount
            )?;
        }
        step.doubtful.extend(of_amount);
        Some(step)
    }

    /// Two constant steps in a row are one, so that neither value waits for the other.
    fn shortened(&self, step: Step) -> Step {
        let Some(earlier) = self.steps.get(&step.basis) else { return step };
        let Some((first, second)) = earlier.as_constant().zip(step.as_constant()) else {
            return step;
        };
        let amount = Value::int(Type::I64, first.wrapping_add(second));
        Step { basis: earlier.basis, times: 1, amount, ..step }
    }
}
