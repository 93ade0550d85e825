//! Type inference: what each node of a pattern and of its result asks of the types around it.

use rustc_hash::FxHashMap;

use super::Result;
use super::catalog::{Catalog, Kind, number};
use super::constraints::{Cause, Link, Solver, Variable};
use super::expand::Expander;
use super::instructions::{Slot, slots};
use super::tree::{Head, Tree};
use super::types::{Mode, Relation, TypeSet};
use crate::dag::{InstructionId, ValueType};
use crate::patterns::{InstructionFlags, IntrinsicType, PatternSet, PatternType, Pseudo};
use crate::source::Diagnostic;
use crate::tablegen::Record;

/// Fills in the types of both trees, and the result's default operands. `sibling` is another
/// alternative of the same source, whose types settle what this one leaves open.
pub fn infer<'a>(
    catalog: &Catalog<'a>,
    set: &PatternSet,
    owner: Record<'a>,
    mode: Mode<'a>,
    sibling: Option<&Tree<'a>>,
    source: &mut Tree<'a>,
    result: &mut Tree<'a>,
) -> Result<()> {
    let mut inference = Inference {
        catalog,
        set,
        owner,
        mode,
        solver: Solver::new(&catalog.universe),
        names: FxHashMap::default(),
        hints: Vec::new(),
        likely_same: Vec::new(),
    };
    inference.run(sibling, source, result).map_err(|failure| match failure {
        Failure::Located(error) => error,
        Failure::Message(why) => {
            let [source, result] = [&*source, &*result].map(|tree| tree.spell(catalog, set));
            let error =
                owner.error(why).with_note(None, format!("the pattern is {source} -> {result}"));
            let culprits = inference.solver.culprits.iter();
            let culprits =
                culprits.filter(|&&it| it != owner && catalog.kind(it) != Kind::ValueType);
            culprits.fold(error, |error, it| {
                error.with_note(it.span(), format!("`{it:?}` is defined here"))
            })
        }
    })
}

enum Failure {
    Message(String),
    Located(Diagnostic),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Failure::Message(message)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Failure::Located(error)
    }
}

type Step<T = ()> = Result<T, Failure>;

#[derive(Clone, Copy)]
struct Named {
    variable: Variable,
    /// For a `ComplexPattern`, how many operands it gives.
    operands: Option<usize>,
}

struct Inference<'c, 'a> {
    catalog: &'c Catalog<'a>,
    set: &'c PatternSet,
    owner: Record<'a>,
    mode: Mode<'a>,
    solver: Solver<'c, 'a>,
    names: FxHashMap<&'a str, Named>,
    /// These two settle only what the constraints leave open.
    hints: Vec<(Variable, TypeSet)>,
    likely_same: Vec<(Variable, Variable)>,
}

impl<'a> Inference<'_, 'a> {
    fn run(
        &mut self,
        sibling: Option<&Tree<'a>>,
        source: &mut Tree<'a>,
        result: &mut Tree<'a>,
    ) -> Step {
        self.source(source)?;
        let source_end = self.solver.count();
        // A class at the root takes its value as another type, which is how a free bitcast is
        // written.
        let retypes = !result.is_operator() && matches!(result.kind(self.catalog), Kind::Class(_));
        self.result(result, retypes)?;
        for (matched, made) in source.variables.clone().zip(result.variables.clone()) {
            self.solver.link(Link::Same, matched, made, Cause::Replacement);
        }
        self.solver.propagate()?;

        for (a, b) in std::mem::take(&mut self.likely_same) {
            self.solver.prefer(a, self.solver.types(b))?;
            self.solver.prefer(b, self.solver.types(a))?;
        }
        if let Some(sibling) = sibling {
            let named = source.walk().filter_map(|tree| Some((tree, sibling.find(tree.name?)?)));
            for (tree, twin) in named.chain([(&*source, sibling)]) {
                for (variable, &ty) in tree.variables.clone().zip(&twin.types) {
                    if let PatternType::Value(ty) = ty {
                        self.solver.prefer(variable, self.catalog.universe.just(ty))?;
                    }
                }
            }
        }
        for variable in 0..self.solver.count() {
            self.solver.prefer(variable, self.catalog.legal)?;
        }
        self.resolve(source)?;
        // Within a result, a choice of types changes no instruction.
        for (variable, types) in std::mem::take(&mut self.hints) {
            self.solver.prefer(variable, types)?;
        }
        for variable in source_end..self.solver.count() {
            let types = self.solver.types(variable);
            if types != self.catalog.legal || self.catalog.is_llvm_target() {
                self.solver.prefer(variable, types.first())?;
            }
        }
        self.resolve(result)
    }

    fn resolve(&self, tree: &mut Tree<'a>) -> Step {
        tree.children.iter_mut().try_for_each(|child| self.resolve(child))?;
        let types = tree.variables.clone().map(|variable| self.solver.resolve(variable));
        tree.types = types.collect::<Result<_, _>>()?;
        if let (Head::Int(int), PatternType::Value(ty)) = (tree.head, first_type(tree))
            && ty.bits() < 63
            && !(-1 << ty.bits().saturating_sub(1)..1 << ty.bits()).contains(&int)
        {
            return Err(format!("{int} does not fit in {ty}").into());
        }
        Ok(())
    }

    fn narrow(&mut self, variable: Variable, types: TypeSet, cause: Cause<'a>) -> Step {
        self.solver.narrow(variable, types, cause)?;
        Ok(())
    }

    /// Gives `tree` a variable for each result, and applies its casts.
    fn declare(&mut self, tree: &mut Tree<'a>, results: usize) -> Step {
        let subject = tree.name.map_or(Cause::Head(tree.head), Cause::Name);
        tree.variables = self.solver.variables(results, subject);
        for &(index, cast) in &tree.casts {
            let variable = tree.variables.clone().nth(index);
            let variable = variable.ok_or_else(|| format!("{subject} has no result to type"))?;
            let types = match self.catalog.kind(cast) {
                Kind::ValueType => self.catalog.universe.of(cast, self.mode),
                _ => self.catalog.types_of_operand(cast, self.mode)?,
            };
            self.narrow(variable, types, Cause::Head(Head::Leaf(cast)))?;
        }
        Ok(())
    }

    fn source(&mut self, tree: &mut Tree<'a>) -> Step {
        tree.children.iter_mut().try_for_each(|child| self.source(child))?;
        let mut operands = None;
        match (tree.head, tree.kind(self.catalog)) {
            (_, Kind::Complex(id)) => {
                let pattern = &self.set[id];
                // A pattern may leave the last operands unnamed.
                if tree.children.len() > pattern.operand_count {
                    check_operand_count(tree, pattern.operand_count)?;
                }
                operands = Some(pattern.operand_count);
                self.leaf(tree)?;
            }
            (Head::Operator(record), Kind::Node(_)) => self.node(tree, record)?,
            (_, Kind::Intrinsic(index)) => self.intrinsic(tree, index)?,
            (Head::Operator(record), _) => {
                return Err(format!("`{record:?}` is not a node that a pattern can match").into());
            }
            _ => self.leaf(tree)?,
        }
        if let Some(name) = tree.name {
            let variable = value_of(tree)?;
            let first = self.names.entry(name).or_insert(Named { variable, operands }).variable;
            self.solver.link(Link::Same, first, variable, Cause::Name(name));
        }
        Ok(())
    }

    fn leaf(&mut self, tree: &mut Tree<'a>) -> Step {
        self.declare(tree, 1)?;
        let (catalog, universe, mode) = (self.catalog, &self.catalog.universe, self.mode);
        let types = match (tree.head, tree.record()) {
            (Head::Int(_), _) => universe.integers,
            (_, None) => universe.all,
            (_, Some(record)) => match catalog.kind(record) {
                Kind::ValueType if tree.name.is_some() => universe.of(record, mode),
                Kind::ValueType | Kind::CondCode => universe.just(ValueType::CHAIN),
                Kind::Class(_) if tree.name.is_none() && !record.is_a("RegisterOperand") => {
                    universe.just(ValueType::I32)
                }
                Kind::SubRegIndex(_) => universe.just(ValueType::I32),
                Kind::Register(register) => {
                    let types = catalog.types_of_register(register, mode);
                    if types.is_empty() { universe.all } else { types }
                }
                Kind::Complex(_) => match record.record("Ty")? {
                    ty if ty.name() == "untyped" => universe.all,
                    ty => universe.of(ty, mode),
                },
                Kind::Class(_) | Kind::Operand => catalog.types_of_operand(record, mode)?,
                _ if tree.is_splat() => universe.vectors,
                _ if record.is_a("PointerLikeRegClass") => TypeSet::POINTER,
                _ => match record.name() {
                    "node" | "srcvalue" | "zero_reg" | "undef_tied_input" => universe.all,
                    name => return Err(format!("`{name}` cannot be a leaf of a pattern").into()),
                },
            },
        };
        self.narrow(tree.variables.start, types, Cause::Head(tree.head))
    }

    fn node(&mut self, tree: &mut Tree<'a>, record: Record<'a>) -> Step {
        let profile = record.record("TypeProfile")?;
        if let Ok(count) = usize::try_from(profile.int("NumOperands")?) {
            check_operand_count(tree, count)?;
        }
        let results = u8::try_from(profile.int("NumResults")?);
        self.declare(tree, results.map_err(|_| profile.error("too many results"))?.into())?;
        let variables = results_and_operands(tree)?;
        let (universe, cause) = (&self.catalog.universe, Cause::Head(tree.head));
        for constraint in profile.records("Constraints")? {
            let position = |field| {
                let index = usize::try_from(constraint.int(field)?).ok();
                index.filter(|&index| index < variables.len()).ok_or_else(|| {
                    Failure::from(format!("the profile of {cause} names an operand that it lacks"))
                })
            };
            let this = variables[position("OperandNum")?];
            let class =
                constraint.classes().map(|class| class.name()).find(|it| it.starts_with("SDTC"));
            let given = || Ok::<_, Failure>(universe.of(constraint.record("VT")?, self.mode));
            let (link, left, field) = match class.unwrap_or_default() {
                "SDTCisSameAs" => (Link::Same, this, "OtherOperandNum"),
                "SDTCisSameSizeAs" => (Link::Related(Relation::SameSize), this, "OtherOperandNum"),
                "SDTCisSameNumEltsAs" => {
                    (Link::Related(Relation::SameLanes), this, "OtherOperandNum")
                }
                "SDTCisOpSmallerThanOp" => {
                    (Link::Related(Relation::Smaller), this, "BigOperandNum")
                }
                "SDTCisEltOfVec" => (Link::Related(Relation::ElementOf), this, "OtherOpNum"),
                "SDTCisSubVecOfVec" => (Link::Related(Relation::SubVectorOf), this, "OtherOpNum"),
                "SDTCisVTSmallerThanOp" => {
                    let operand = position("OperandNum")?.checked_sub(tree.variables.len());
                    let named = operand.and_then(|index| tree.children[index].record());
                    let named = named.filter(|&ty| self.catalog.kind(ty) == Kind::ValueType);
                    let named =
                        named.ok_or_else(|| format!("{cause} needs a type as its operand"))?;
                    let named = self.constant(universe.of(named, self.mode), cause)?;
                    (Link::Related(Relation::Smaller), named, "OtherOperandNum")
                }
                "SDTCVecEltisVT" => {
                    let element = self.constant(given()?, cause)?;
                    self.solver.link(Link::Related(Relation::ElementOf), element, this, cause);
                    continue;
                }
                unary => {
                    let types = match unary {
                        "SDTCisVT" => given()?,
                        "SDTCisPtrTy" => TypeSet::POINTER,
                        "SDTCisInt" => universe.integers,
                        "SDTCisFP" => universe.floats,
                        "SDTCisVec" => universe.vectors,
                        _ => return Err(constraint.error("unknown type constraint").into()),
                    };
                    self.narrow(this, types, cause)?;
                    continue;
                }
            };
            self.solver.link(link, left, variables[position(field)?], cause);
        }
        Ok(())
    }

    fn constant(&mut self, types: TypeSet, cause: Cause<'a>) -> Step<Variable> {
        let variable = self.solver.variables(1, cause).start;
        self.narrow(variable, types, cause)?;
        Ok(variable)
    }

    fn intrinsic(&mut self, tree: &mut Tree<'a>, index: usize) -> Step {
        let (intrinsic, universe) = (&self.set.intrinsics[index], &self.catalog.universe);
        check_operand_count(tree, intrinsic.parameters.len())?;
        self.declare(tree, intrinsic.results.len())?;
        let declared = intrinsic.results.iter().chain(&intrinsic.parameters).copied();
        let typed: Vec<_> = declared.zip(results_and_operands(tree)?).collect();
        for &(mut ty, variable) in &typed {
            if let IntrinsicType::Match(number) = ty
                && let Some(&(overload, other)) =
                    typed.iter().filter(|(ty, _)| ty.is_overload()).nth(number)
            {
                self.likely_same.push((variable, other));
                ty = overload;
            }
            let types = match ty {
                IntrinsicType::Value(ty) => universe.just(ty),
                IntrinsicType::Pointer(_) | IntrinsicType::AnyPointer => TypeSet::POINTER,
                IntrinsicType::AnyInteger => universe.integers,
                IntrinsicType::AnyFloat => universe.floats,
                IntrinsicType::AnyVector => universe.vectors,
                IntrinsicType::Any | IntrinsicType::Match(_) | IntrinsicType::Other => universe.all,
            };
            self.narrow(variable, types, Cause::Head(tree.head))?;
        }
        Ok(())
    }

    fn result(&mut self, tree: &mut Tree<'a>, retypes: bool) -> Step {
        if let Some(transform) = tree.transform.take() {
            let argument =
                std::mem::replace(tree, Tree::new(Head::Operator(transform), Vec::new()));
            tree.children.push(argument);
        }
        if let Some(name) = tree.name {
            // Only the name matters; what a fragment put below it was matched in the source.
            tree.children.clear();
            if tree.is_operator() {
                self.declare(tree, 1)?
            } else {
                self.leaf(tree)?
            }
            let named = self.names.get(name);
            let named = named.ok_or_else(|| format!("the source has no `${name}`"))?;
            // The type that an operand gives to the parts of an address is not the address's.
            let link = if named.operands.is_some() { Link::Flows } else { Link::Same };
            if !retypes {
                self.solver.link(link, named.variable, tree.variables.start, Cause::Name(name));
            }
            return Ok(());
        }
        match (tree.head, tree.kind(self.catalog)) {
            (Head::Operator(record), Kind::Instruction(id)) => self.instruction(tree, record, id),
            (Head::Operator(_), Kind::Transform) => {
                check_operand_count(tree, 1)?;
                self.result(&mut tree.children[0], false)?;
                self.declare(tree, 1)?;
                let argument = value_of(&tree.children[0])?;
                self.hints.push((tree.variables.start, self.solver.types(argument)));
                Ok(())
            }
            (Head::Operator(record), _) => Err(format!(
                "a result is made of instructions, transforms and `$names`, not of `{record:?}`"
            )
            .into()),
            _ => {
                self.leaf(tree)?;
                self.hints.push((tree.variables.start, self.catalog.universe.just(ValueType::I32)));
                Ok(())
            }
        }
    }

    fn instruction(&mut self, tree: &mut Tree<'a>, record: Record<'a>, id: InstructionId) -> Step {
        let (instruction, catalog) = (&self.set[id], self.catalog);
        tree.children.iter_mut().try_for_each(|child| self.result(child, false))?;
        let outs = slots(record, "OutOperandList")?;
        let implicit = instruction.implicit_defs.first();
        let implicit = implicit.map(|&register| catalog.types_of_register(register, self.mode));
        let implicit = implicit.filter(|types| types.len() == 1);
        self.declare(tree, outs.len() + usize::from(implicit.is_some()))?;
        for (slot, variable) in outs.iter().zip(tree.variables.clone()) {
            self.operand(record, slot, slot.record, variable)?;
        }
        if let Some(types) = implicit {
            self.narrow(tree.variables.end - 1, types, Cause::Head(tree.head))?;
        }

        let ins = slots(record, "InOperandList")?;
        let required = ins.iter().rposition(|slot| slot.defaults.is_none()).map_or(0, |at| at + 1);
        let mut at = 0;
        for (index, slot) in ins.iter().enumerate() {
            match slot.defaults {
                Some(defaults) if index < required || at == tree.children.len() => {
                    for default in defaults.args() {
                        let mut scopes = 0;
                        let mut expander = Expander::new(catalog, self.owner, &mut scopes);
                        for mut default in expander.expand(default.value, None)?.into_iter().take(1)
                        {
                            self.default(&mut default, slot)?;
                            tree.children.insert(at, default);
                            at += 1;
                        }
                    }
                }
                _ => at += self.input(record, slot, &tree.children[at..])?,
            }
        }
        if at < tree.children.len() && !instruction.has(InstructionFlags::VARIADIC) {
            let extra = tree.children.len() - at;
            return Err(format!("`{record:?}` is given {extra} more operands than it takes").into());
        }
        instruction.pseudo.map_or(Ok(()), |pseudo| self.pseudo(tree, pseudo))
    }

    fn default(&mut self, default: &mut Tree<'a>, slot: &Slot<'a>) -> Step {
        // An instruction here could have this very operand as its own default.
        if default.walk().any(|tree| matches!(tree.kind(self.catalog), Kind::Instruction(_))) {
            return Err(format!("the default of `{:?}` holds an instruction", slot.record).into());
        }
        self.result(default, false)?;
        default.is_default = true;
        let types = self.catalog.types_of_operand(slot.record, self.mode)?;
        self.hints.insert(0, (value_of(default)?, types));
        Ok(())
    }

    /// Types the children that fill `slot`, and returns how many they are.
    fn input(&mut self, record: Record<'a>, slot: &Slot<'a>, children: &[Tree<'a>]) -> Step<usize> {
        let child = |index: usize| {
            children.get(index).ok_or_else(|| format!("`{record:?}` lacks its `${}`", slot.name))
        };
        let first = child(0)?;
        let given = first.name.and_then(|name| self.names[name].operands).unwrap_or(1);
        if given >= slot.parts.len() {
            self.operand(record, slot, slot.record, value_of(first)?)?;
            return Ok(1);
        }
        for (index, &(part, _)) in slot.parts.iter().enumerate() {
            self.operand(record, slot, part, value_of(child(index)?)?)?;
        }
        Ok(slot.parts.len())
    }

    fn operand(&mut self, of: Record<'a>, slot: &Slot<'a>, kind: Record<'a>, at: Variable) -> Step {
        let types = self.catalog.types_of_operand(kind, self.mode)?;
        self.narrow(at, types, Cause::Operand { instruction: of, name: slot.name })
    }

    fn pseudo(&mut self, tree: &Tree<'a>, pseudo: Pseudo) -> Step {
        let (catalog, made) = (self.catalog, tree.variables.start);
        let class = |at: usize| match tree.children.get(at).map(|child| child.kind(catalog)) {
            Some(Kind::Class(class)) => Ok(catalog.types_of_class(class, self.mode)),
            _ => Err(format!("operand {} of {} must be a class", at + 1, Cause::Head(tree.head))),
        };
        let part_types = |index: &Tree| {
            let bits = index.record().map_or(0, |index| number(index, "Size"));
            catalog.universe.of_size(bits as u32)
        };
        match (pseudo, &tree.children[..]) {
            (Pseudo::InsertSubreg, [whole, part, index]) => {
                self.solver.link(Link::Same, made, value_of(whole)?, Cause::Head(tree.head));
                self.hints.push((value_of(part)?, part_types(index)));
            }
            (Pseudo::ExtractSubreg, [_, index]) => self.hints.push((made, part_types(index))),
            (Pseudo::Copy, [value]) => self.hints.push((made, self.solver.types(value_of(value)?))),
            (Pseudo::CopyToRegClass, _) => self.hints.extend(class(1).map(|types| (made, types))),
            (Pseudo::RegSequence, [_, parts @ ..]) => {
                self.hints.extend(class(0).map(|types| (made, types)));
                if parts.is_empty() || parts.len() % 2 != 0 {
                    let why = "REG_SEQUENCE takes a class, then pairs of a value and an index";
                    return Err(why.to_owned().into());
                }
                for pair in parts.chunks(2) {
                    self.hints.push((value_of(&pair[0])?, part_types(&pair[1])));
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn first_type(tree: &Tree<'_>) -> PatternType {
    tree.types.first().copied().unwrap_or(PatternType::Pointer)
}

/// The variable of the value that `tree` gives as an operand.
fn value_of(tree: &Tree<'_>) -> Result<Variable, String> {
    let first = tree.variables.clone().next();
    first.ok_or_else(|| format!("{} gives no value", Cause::Head(tree.head)))
}

fn results_and_operands(tree: &Tree<'_>) -> Result<Vec<Variable>, String> {
    tree.variables.clone().map(Ok).chain(tree.children.iter().map(value_of)).collect()
}

fn check_operand_count(tree: &Tree<'_>, wanted: usize) -> Result<(), String> {
    let (head, given) = (Cause::Head(tree.head), tree.children.len());
    if given == wanted {
        Ok(())
    } else {
        Err(format!("{head} takes {wanted} operands, not {given}"))
    }
}
