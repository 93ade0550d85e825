//! IR that should give a DAG of a given shape. A tree with a node that no IR maps to gives none.

use rustc_hash::FxHashMap;

use super::operations::{Spelling, comparison, constant, spelling, type_name};
use crate::dag::{Opcode, ValueType, low_mask};
use crate::patterns::{Family, IntrinsicType, NodeCheck, PatternSet, PatternType};
use crate::review::shape::{Head, Shape};

const GLOBAL: u32 = 1;

/// What stands around the tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Only arguments and the result. Combines may fold either into the tree.
    Bare,
    /// The tree has a block to itself, and each of its values has a use in another. No combine sees
    /// what is around it.
    Isolated,
}

/// The same computation as a function, whose arguments are divergent, and as a kernel, whose
/// arguments are uniform; with and without fast-math flags.
pub fn functions(
    set: &PatternSet,
    source: &Shape,
    form: Form,
    constants: &dyn Fn(&Shape) -> u128,
) -> Vec<String> {
    let has_floats = source.walk().any(|node| node.value_type().is_some_and(ValueType::is_float));
    let mut functions = Vec::new();
    for flags in ["", " fast"].into_iter().take(1 + usize::from(has_floats)) {
        let (parameters, body, phis, values) = Default::default();
        let mut writer = Writer { set, constants, flags, form, parameters, body, phis, values };
        let root = if form == Form::Bare { writer.root(source) } else { writer.isolated(source) };
        let Some(result) = root else { break };
        let (parameters, body) = (writer.parameters, writer.body.concat());
        let is_void = result.text.is_empty();
        if set.family() != Family::R600 {
            let (ty, value) = if is_void {
                ("void".into(), "void".into())
            } else {
                (type_name(result.ty), result.typed())
            };
            functions.push(format!(
                "define {ty} @witness({}) {{\n{body}  ret {value}\n}}\n",
                parameters.join(", ")
            ));
        }
        if set.family() != Family::Nvptx {
            let out = format!("ptr addrspace({GLOBAL}) %out");
            let store = if is_void {
                String::new()
            } else {
                format!("  store {}, {out}\n", result.typed())
            };
            let parameters = [vec![out], parameters].concat().join(", ");
            functions.push(format!(
                "define amdgpu_kernel void @witness({parameters}) {{\n{body}{store}  ret void\n}}\n"
            ));
        }
    }
    functions
}

#[derive(Clone)]
struct Operand {
    ty: ValueType,
    /// Empty for an instruction without a result.
    text: String,
}

impl Operand {
    const NONE: Operand = Operand { ty: ValueType::CHAIN, text: String::new() };

    fn typed(&self) -> String {
        format!("{} {}", type_name(self.ty), self.text)
    }
}

struct Writer<'w> {
    set: &'w PatternSet,
    constants: &'w dyn Fn(&Shape) -> u128,
    flags: &'static str,
    form: Form,
    parameters: Vec<String>,
    body: Vec<String>,
    /// Those that bring the leaves into an isolated tree's block.
    phis: Vec<String>,
    /// By rank, for repeated names.
    values: FxHashMap<usize, Operand>,
}

fn type_of(node: &Shape) -> ValueType {
    node.types.first().map_or(ValueType::CHAIN, |ty: &PatternType| ty.or(ValueType::I32))
}

impl Writer<'_> {
    fn emit(&mut self, ty: ValueType, instruction: String) -> Operand {
        if !ty.is_data() {
            self.body.push(format!("  {instruction}\n"));
            return Operand::NONE;
        }
        let text = format!("%t{}", self.body.len());
        self.body.push(format!("  {text} = {instruction}\n"));
        Operand { ty, text }
    }

    fn parameter(&mut self, ty: &str) -> String {
        let name = format!("%a{}", self.parameters.len());
        self.parameters.push(format!("{ty} {name}"));
        name
    }

    /// A bitcast next to an argument or a return would be folded into it, so it gets neighbours.
    fn root(&mut self, node: &Shape) -> Option<Operand> {
        let (Head::Node(Opcode::Bitcast, _), [operand]) = (&node.head, &node.children[..]) else {
            return self.value(node);
        };
        let input = self.value(operand)?;
        let input = if operand.head == Head::Any { self.squared(input) } else { input };
        let cast = self.resize(input, type_of(node), "zext");
        Some(self.squared(cast))
    }

    /// Puts the tree between two branches. Their volatile stores keep them from being flattened.
    fn isolated(&mut self, node: &Shape) -> Option<Operand> {
        let result = self.value(node)?;
        let (first, second) = (self.parameter("i1"), self.parameter("i1"));
        let pointer = self.pointer(GLOBAL);
        let keep = |value: &str| format!("  store volatile {value}, {pointer}\n");
        let values = self.values.values().filter(|value| value.text.starts_with('%'));
        let mut uses: Vec<_> = values.map(|value| keep(&value.typed())).collect();
        uses.sort();
        let (phis, tree, uses) = (self.phis.concat(), self.body.concat(), uses.concat());
        let mark = keep("i32 0");
        self.body = vec![format!(
            "entry:\n  br i1 {first}, label %before, label %tree\n\
             before:\n{mark}  br label %tree\n\
             tree:\n{phis}{tree}  br i1 {second}, label %after, label %exit\n\
             after:\n{uses}{mark}  br label %exit\n\
             exit:\n"
        )];
        Some(result)
    }

    fn leaf(&mut self, ty: ValueType) -> String {
        let ty = type_name(ty);
        let argument = self.parameter(&ty);
        if self.form == Form::Bare {
            return argument;
        }
        let (name, other) = (format!("%p{}", self.phis.len()), self.parameter(&ty));
        self.phis.push(format!("  {name} = phi {ty} [{argument}, %entry], [{other}, %before]\n"));
        name
    }

    fn squared(&mut self, value: Operand) -> Operand {
        let operation = if value.ty.is_float() { "fmul" } else { "mul" };
        self.emit(value.ty, format!("{operation} {}, {}", value.typed(), value.text))
    }

    fn value(&mut self, node: &Shape) -> Option<Operand> {
        if let Some(known) = self.values.get(&node.same_as).filter(|_| node.same_as != node.rank) {
            return Some(known.clone());
        }
        let ty = type_of(node);
        let text = match node.head {
            Head::Node(opcode, _) => {
                let operand = self.node(node, opcode, ty)?;
                self.values.insert(node.rank, operand.clone());
                return Some(operand);
            }
            Head::Constant { .. } => constant((self.constants)(node), ty),
            Head::Splat { ones } => {
                constant(if ones { low_mask(ty.element_bits()) } else { 0 }, ty)
            }
            _ if ty.is_data() => self.leaf(ty),
            _ => return None,
        };
        Some(self.values.entry(node.rank).insert_entry(Operand { ty, text }).get().clone())
    }

    /// IR wants equal types where the DAG does not, as for a shift amount.
    fn value_as(&mut self, node: &Shape, ty: ValueType) -> Option<Operand> {
        match node.head {
            _ if type_of(node) == ty => self.value(node),
            Head::Constant { .. } => {
                Some(Operand { ty, text: constant((self.constants)(node), ty) })
            }
            _ => self.value(node).map(|value| self.resize(value, ty, "zext")),
        }
    }

    fn resize(&mut self, value: Operand, to: ValueType, extend: &str) -> Operand {
        let cast = match (value.ty.bits().cmp(&to.bits()), to.is_float()) {
            _ if value.ty == to => return value,
            (std::cmp::Ordering::Equal, _) => "bitcast",
            (std::cmp::Ordering::Less, true) => "fpext",
            (std::cmp::Ordering::Less, false) => extend,
            (_, true) => "fptrunc",
            (_, false) => "trunc",
        };
        self.emit(to, format!("{cast} {} to {}", value.typed(), type_name(to)))
    }

    fn pointer(&mut self, space: u32) -> String {
        let ty = if space == 0 { "ptr".to_owned() } else { format!("ptr addrspace({space})") };
        format!("{ty} {}", self.parameter(&ty))
    }

    fn node(&mut self, node: &Shape, opcode: Opcode, ty: ValueType) -> Option<Operand> {
        let flags = if ty.is_float() { self.flags } else { "" };
        let name = type_name(ty);
        let instruction = match (spelling(opcode), &node.children[..]) {
            (Some(Spelling::Binary(operation)), [a, b]) => {
                format!(
                    "{operation}{flags} {}, {}",
                    self.value(a)?.typed(),
                    self.value_as(b, ty)?.text
                )
            }
            (Some(Spelling::Cast(cast)), [a]) if type_of(a) != ty => {
                format!("{cast} {} to {name}", self.value(a)?.typed())
            }
            (Some(Spelling::Call(callee, count, rest)), operands) if operands.len() == count => {
                let operands: Vec<&Shape> = operands.iter().collect();
                let result = self.call(callee, &operands, rest)?;
                return Some(self.resize(result, ty, "zext"));
            }
            (Some(Spelling::Update(operation)), [_, value]) => {
                let pointer = self.pointer(address_space(node));
                format!("atomicrmw {operation} {pointer}, {} monotonic", self.value(value)?.typed())
            }
            (Some(_), _) => return None,
            (None, _) => return self.special(node, opcode, ty),
        };
        Some(self.emit(ty, instruction))
    }

    fn call(&mut self, callee: &str, operands: &[&Shape], rest: &str) -> Option<Operand> {
        let ty = type_of(operands[0]);
        let arguments = operands.iter().map(|operand| Some(self.value_as(operand, ty)?.typed()));
        let arguments = arguments.collect::<Option<Vec<_>>>()?.join(", ");
        let flags = if ty.is_float() { self.flags } else { "" };
        Some(self.emit(
            ty,
            format!("call{flags} {} @llvm.{callee}.{ty}({arguments}{rest})", type_name(ty)),
        ))
    }

    /// The nodes that take more than one line of a table.
    fn special(&mut self, node: &Shape, opcode: Opcode, ty: ValueType) -> Option<Operand> {
        let name = type_name(ty);
        let memory_type = node.checks.iter().find_map(|check| match check {
            NodeCheck::MemoryType(ty) => Some(*ty),
            _ => None,
        });
        let instruction = match (opcode, &node.children[..]) {
            (Opcode::Intrinsic(intrinsic), operands) => {
                return self.intrinsic(intrinsic, operands, ty);
            }
            (Opcode::Undef, []) => return Some(Operand { ty, text: "poison".to_owned() }),
            (Opcode::FNeg, [a]) => format!("fneg {}", self.value(a)?.typed()),
            (Opcode::Rotl, [a, by]) | (Opcode::Rotr, [a, by]) => {
                let repeated = Shape { rank: usize::MAX, ..a.clone() };
                return self.call(
                    if opcode == Opcode::Rotl { "fshl" } else { "fshr" },
                    &[a, &repeated, by],
                    "",
                );
            }
            (Opcode::MulHs | Opcode::MulHu, [a, b]) => {
                let wide = ty.with_element(ValueType::int(2 * ty.element_bits()));
                let extend = if opcode == Opcode::MulHs { "sext" } else { "zext" };
                let [a, b] =
                    [self.value(a)?, self.value(b)?].map(|it| self.resize(it, wide, extend));
                let product = self.emit(wide, format!("mul {}, {}", a.typed(), b.text));
                let shift = constant(ty.element_bits().into(), wide);
                format!(
                    "trunc {} to {name}",
                    self.emit(wide, format!("lshr {}, {shift}", product.typed())).typed()
                )
            }
            (Opcode::SignExtendInReg, [a, Shape { head: Head::Type(narrow), .. }]) => {
                let value = self.value(a)?;
                format!("sext {} to {name}", self.resize(value, *narrow, "").typed())
            }
            (Opcode::SetCc, [a, b, code]) => {
                let holds = self.compare(a, b, code)?;
                return Some(self.resize(holds, ty, "sext"));
            }
            (Opcode::Select | Opcode::VSelect, [condition, a, b]) => {
                let condition =
                    self.value_as(condition, type_of(condition).with_element(ValueType::I1))?;
                format!(
                    "select {}, {}, {}",
                    condition.typed(),
                    self.value(a)?.typed(),
                    self.value(b)?.typed()
                )
            }
            (Opcode::SelectCc, [x, y, a, b, code]) => {
                let condition = self.compare(x, y, code)?;
                format!(
                    "select {}, {}, {}",
                    condition.typed(),
                    self.value(a)?.typed(),
                    self.value(b)?.typed()
                )
            }
            (Opcode::ExtractVectorElt, [vector, lane]) => {
                let (vector, lane) = (self.value(vector)?, self.value(lane)?);
                let element = self.emit(
                    vector.ty.element(),
                    format!("extractelement {}, {}", vector.typed(), lane.typed()),
                );
                return Some(self.resize(element, ty, "zext"));
            }
            (Opcode::InsertVectorElt, [vector, element, lane]) => {
                let (vector, element) =
                    (self.value(vector)?, self.value_as(element, ty.element())?);
                format!(
                    "insertelement {}, {}, {}",
                    vector.typed(),
                    element.typed(),
                    self.value(lane)?.typed()
                )
            }
            (Opcode::BuildVector, elements) if ty.is_vector() => {
                let mut vector = Operand { ty, text: "poison".to_owned() };
                for (lane, element) in elements.iter().enumerate() {
                    let element = self.value_as(element, ty.element())?.typed();
                    vector = self.emit(
                        ty,
                        format!("insertelement {}, {element}, i32 {lane}", vector.typed()),
                    );
                }
                return Some(vector);
            }
            (Opcode::Load, [_]) => {
                let (stored, pointer) =
                    (memory_type.unwrap_or(ty), self.pointer(address_space(node)));
                let loaded = self.emit(stored, format!("load {}, {pointer}", type_name(stored)));
                let extend =
                    if node.checks.contains(&NodeCheck::SignExtending) { "sext" } else { "zext" };
                return Some(self.resize(loaded, ty, extend));
            }
            (Opcode::Store, [value, _]) => {
                let value = self.value_as(value, memory_type.unwrap_or(type_of(value)))?.typed();
                let store = format!("store {value}, {}", self.pointer(address_space(node)));
                return Some(self.emit(ValueType::CHAIN, store));
            }
            _ => return None,
        };
        Some(self.emit(ty, instruction))
    }

    fn compare(&mut self, a: &Shape, b: &Shape, code: &Shape) -> Option<Operand> {
        let (a, b) = (self.value(a)?, self.value(b)?);
        let code =
            if let Head::CondCode(code) = code.head { code } else { crate::dag::CondCode::Ult };
        let instruction = format!("{} {}, {}", comparison(code, a.ty), a.typed(), b.text);
        Some(self.emit(a.ty.with_element(ValueType::I1), instruction))
    }

    fn intrinsic(&mut self, name: &str, operands: &[Shape], ty: ValueType) -> Option<Operand> {
        let intrinsic = self.set.intrinsic(name).filter(|it| it.results.len() <= 1)?;
        let mut callee = name.to_owned();
        if intrinsic.results.first().is_some_and(|result| result.is_overload()) {
            callee += &format!(".{ty}");
        }
        let mut arguments = Vec::new();
        for (operand, &declared) in operands.iter().zip(&intrinsic.parameters) {
            arguments.push(match declared {
                IntrinsicType::Pointer(space) => self.pointer(space),
                IntrinsicType::AnyPointer => {
                    // In PTX, every instruction that takes an address takes a generic one.
                    let space = if self.set.family() == Family::Nvptx { 0 } else { GLOBAL };
                    callee += &format!(".p{space}");
                    self.pointer(space)
                }
                _ if declared.is_overload() => {
                    callee += &format!(".{}", type_of(operand));
                    self.value(operand)?.typed()
                }
                _ => self.value(operand)?.typed(),
            });
        }
        let result = if ty.is_data() { type_name(ty) } else { "void".to_owned() };
        Some(self.emit(ty, format!("call {result} @{callee}({})", arguments.join(", "))))
    }
}

fn address_space(node: &Shape) -> u32 {
    let spaces = node.checks.iter().find_map(|check| match check {
        NodeCheck::AddressSpace(spaces) => spaces.first(),
        _ => None,
    });
    spaces.copied().unwrap_or(GLOBAL)
}
