//! IR as text again, for looking at what the passes did.
//!
//! Parameters and bodies are printed, and the rest of a module is copied from its source.
//! Debug locations are left out.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::amend::after_parameters;
use super::parse::attributes::KEYWORDS;

use super::*;

/// The attachments that mean something without a node.
const MARKERS: [&str; 3] = ["invariant.load", "noclobber", "amdgpu."];

/// The intrinsics that a pass has invented start so. LLVM would refuse them, so they are printed as
/// external functions, without `llvm.`.
const OWN_INTRINSICS: &str = "llvm.amdgcn.packed.";

/// `source` with the bodies of `functions` in place of those that it has.
pub fn print_module<'a>(
    source: &str,
    module: &Module,
    functions: impl IntoIterator<Item = &'a Function>,
) -> String {
    let (mut text, mut done, mut made_up) = (String::new(), 0, BTreeMap::new());
    let mut invented = BTreeSet::new();
    for function in functions {
        let callees = function.inst_ids().filter_map(|id| function[id].callee());
        invented.extend(callees.filter(|name| name.starts_with(OWN_INTRINSICS)));
        text += &source[done..function.span.range().start];
        text += print_function(source, module, function).trim_end();
        done = function.span.range().end;
        for operand in function.inst_ids().flat_map(|id| &function[id].operands) {
            operand.as_constant().inspect(|it| find_made_up(module, it, &mut made_up));
        }
    }
    text += &source[done..];
    for intrinsic in invented {
        let name = intrinsic.trim_start_matches("llvm.");
        text = text.replace(&format!("@{intrinsic}("), &format!("@{name}("));
        _ = write!(text, "\ndeclare void @{name}(...)\n");
    }
    for (name, space) in made_up {
        _ = write!(text, "\n@{} = external addrspace({space}) global i8\n", quoted(name));
    }
    text
}

/// The symbols that a pass has invented, such as those of PTX's parameters, with their spaces.
fn find_made_up<'a>(module: &Module, constant: &'a Constant, found: &mut BTreeMap<&'a str, u32>) {
    match &constant.kind {
        ConstantKind::Global(name) if module.symbol(name).is_none() => {
            found.insert(name, constant.ty.address_space().unwrap_or(0));
        }
        ConstantKind::Aggregate(parts) | ConstantKind::Expr { operands: parts, .. } => {
            parts.iter().for_each(|part| find_made_up(module, part, found));
        }
        _ => {}
    }
}

/// `function` must have been read from `source`, and have a sound body.
pub fn print_function(source: &str, module: &Module, function: &Function) -> String {
    let printer = Printer::new(source, module, function);
    let mut text = format!("{} {{\n", printer.header());
    for &block in &function.layout {
        _ = writeln!(text, "{}:", printer.blocks[&block]);
        for &id in &function[block].insts {
            let inst = &function[id];
            if inst.intrinsic().is_some_and(|name| name.starts_with("dbg.")) {
                continue;
            }
            let result = printer.values.get(&Value::Inst(id)).map(|name| format!("%{name} = "));
            let (operation, attachments) = (printer.operation(inst), printer.attachments(inst));
            _ = writeln!(text, "  {}{operation}{attachments}", result.unwrap_or_default());
        }
    }
    text + "}\n"
}

/// A name as it stands after its `%` or `@`.
pub(super) fn quoted(name: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte);
    let is_bare = match name.bytes().next() {
        Some(b'0'..=b'9') => name.bytes().all(|byte| byte.is_ascii_digit()),
        first => first.is_some() && name.bytes().all(is_plain),
    };
    if is_bare { name.into() } else { string(name.as_bytes()).into() }
}

fn string(bytes: &[u8]) -> String {
    let letter = |&byte: &u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", bytes.iter().map(letter).collect::<String>())
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

fn flags(mut flags: Flags) -> String {
    // `inbounds` says that too.
    flags.set(Flags::NUSW, flags.contains(Flags::NUSW) && !flags.contains(Flags::INBOUNDS));
    if flags == Flags::FAST {
        return " fast".to_owned();
    }
    flags.iter_names().map(|(name, _)| format!(" {}", name.to_lowercase())).collect()
}

/// Each with a space before it. `ty` is that of the value that they describe.
fn attributes(attributes: &Attributes, ty: &Type) -> String {
    let one = |Attribute { name, value }: &Attribute| match value {
        AttributeValue::None => format!(" {name}"),
        AttributeValue::Int(bytes) if &**name == "align" => format!(" align {bytes}"),
        AttributeValue::Int(number) => format!(" {name}({number})"),
        AttributeValue::Type(ty) => format!(" {name}({ty})"),
        AttributeValue::Range(low, high) => format!(" range({} {low}, {high})", ty.scalar()),
        AttributeValue::Text(text) if KEYWORDS.contains(&**name) => format!(" {name}({text})"),
        AttributeValue::Text(text) => {
            format!(" {}={}", string(name.as_bytes()), string(text.as_bytes()))
        }
    };
    attributes.iter().map(one).collect()
}

fn ordering(scope: &Option<Name>, ordering: Option<Ordering>) -> String {
    let scope = scope.iter().map(|name| format!(" syncscope({})", string(name.as_bytes())));
    scope.chain(ordering.map(|it| format!(" {}", it.keyword()))).collect()
}

fn alignment(align: Option<u64>) -> String {
    align.map(|bytes| format!(", align {bytes}")).unwrap_or_default()
}

fn word_if(holds: bool, word: &str) -> &str {
    if holds { word } else { "" }
}

/// Gives each value and block a name of its own. LLVM wants numbers to ascend.
#[derive(Default)]
struct Namer {
    taken: FxHashSet<String>,
    next_number: u64,
}

impl Namer {
    fn name(&mut self, wanted: Option<&str>, index: usize) -> String {
        let mut name = match wanted.map(|name| (name, name.parse::<u64>())) {
            Some((name, Ok(number))) if number >= self.next_number => {
                self.next_number = number.saturating_add(1);
                name.to_owned()
            }
            Some((name, Ok(_))) => format!("n{name}"),
            Some((name, Err(_))) => name.to_owned(),
            None => format!("new{index}"),
        };
        while !self.taken.insert(name.clone()) {
            name = format!("{name}.{index}");
        }
        quoted(&name).into_owned()
    }
}

struct Printer<'a> {
    source: &'a str,
    module: &'a Module,
    function: &'a Function,
    values: FxHashMap<Value, String>,
    blocks: FxHashMap<BlockId, String>,
}

impl<'a> Printer<'a> {
    fn new(source: &'a str, module: &'a Module, function: &'a Function) -> Self {
        let (mut namer, mut values, mut blocks) =
            (Namer::default(), FxHashMap::default(), FxHashMap::default());
        for (index, param) in function.params.iter().enumerate() {
            values.insert(Value::Param(index), namer.name(Some(&param.name), index));
        }
        for &block in &function.layout {
            blocks.insert(block, namer.name(Some(&function[block].name), block.index()));
            for &id in function[block].insts.iter().filter(|&&id| !function[id].ty.is_void()) {
                values
                    .insert(Value::Inst(id), namer.name(function[id].name.as_deref(), id.index()));
            }
        }
        Printer { source, module, function, values, blocks }
    }

    fn header(&self) -> String {
        let (source, function) = (self.source, self.function);
        let params = function.params.iter().enumerate().map(|(index, param)| {
            let name = &self.values[&Value::Param(index)];
            format!("{}{} %{name}", param.ty, attributes(&param.attributes, &param.ty))
        });
        let params = list(params.chain(function.variadic.then(|| "...".to_owned())));
        let rest = after_parameters(source, function).unwrap_or_default();
        let mut closing = String::from(")");
        for pair in rest.windows(2) {
            if pair[0].text != "!dbg" && pair[1].text != "!dbg" {
                closing += &source[pair[0].range.end..pair[1].range.end];
            }
        }
        let opening = &source[function.span.range().start..function.name_span.range().end];
        format!("{opening}({params}{closing}")
    }

    fn value(&self, value: &Value) -> String {
        match (value, self.values.get(value)) {
            (Value::Const(constant), _) => self.constant(constant),
            (_, Some(name)) => format!("%{name}"),
            // Only an unreachable block can still use what has been removed.
            (_, None) => "poison".to_owned(),
        }
    }

    fn typed(&self, value: &Value) -> String {
        format!("{} {}", self.function.type_of(value), self.value(value))
    }

    fn typed_list(&self, values: &[Value]) -> String {
        list(values.iter().map(|value| self.typed(value)))
    }

    fn label(&self, block: BlockId) -> String {
        format!("label %{}", self.blocks[&block])
    }

    fn constant(&self, constant: &Constant) -> String {
        let typed = |part: &Constant| format!("{} {}", part.ty, self.constant(part));
        match (&constant.kind, &constant.ty) {
            (ConstantKind::Int(_), Type::Int(1)) => (!constant.is_zero()).to_string(),
            (ConstantKind::Int(bits), _) => {
                constant.as_i64().map_or_else(|| bits.to_string(), |number| number.to_string())
            }
            (&ConstantKind::Float(bits), ty) => float(bits, ty),
            (ConstantKind::Zero, Type::Ptr(_)) => "null".to_owned(),
            (ConstantKind::Zero, Type::Token) => "none".to_owned(),
            (ConstantKind::Zero, _) => "zeroinitializer".to_owned(),
            (ConstantKind::Undef, _) => "undef".to_owned(),
            (ConstantKind::Poison | ConstantKind::Unsupported(_), _) => "poison".to_owned(),
            (ConstantKind::Aggregate(parts), ty) => {
                let parts = list(parts.iter().map(typed));
                match ty {
                    Type::Vector(..) => format!("<{parts}>"),
                    Type::Struct(body) if body.packed => format!("<{{ {parts} }}>"),
                    Type::Struct(_) => format!("{{ {parts} }}"),
                    _ => format!("[{parts}]"),
                }
            }
            (ConstantKind::Bytes(bytes), _) => format!("c{}", string(bytes)),
            (ConstantKind::Global(name), ty) => {
                // A pass may use a variable as if it had been moved to another address space.
                let declared = self.module.global(name).map(|it| Type::Ptr(it.address_space));
                match declared.filter(|declared| declared != ty) {
                    Some(declared) => {
                        format!("addrspacecast ({declared} @{} to {ty})", quoted(name))
                    }
                    None => format!("@{}", quoted(name)),
                }
            }
            (ConstantKind::Expr { op, flags: own, operands }, ty) => {
                let operands = list(operands.iter().map(typed));
                let inside = match op {
                    Op::Cast(_) => format!("{operands} to {ty}"),
                    Op::GetElementPtr(source) => format!("{source}, {operands}"),
                    _ => operands,
                };
                format!("{}{} ({inside})", op.keyword(), flags(*own))
            }
            (ConstantKind::Metadata(metadata), _) => self.metadata(metadata),
        }
    }

    fn metadata(&self, metadata: &Metadata) -> String {
        match metadata {
            Metadata::String(text) => format!("!{}", string(text.as_bytes())),
            Metadata::Constant(constant) => format!("{} {}", constant.ty, self.constant(constant)),
            Metadata::Node(node) => match &node.identity {
                Identity::Numbered(name) => name.to_string(),
                Identity::Inline(_) => {
                    format!("!{{{}}}", list(node.operands.iter().map(|it| self.metadata(it))))
                }
            },
            Metadata::Omitted => "!{}".to_owned(),
        }
    }

    fn attachments(&self, inst: &Inst) -> String {
        let is_kept = |(name, node): &&(Name, Metadata)| {
            *node != Metadata::Omitted || MARKERS.iter().any(|marker| name.starts_with(marker))
        };
        let kept = inst.metadata.0.iter().filter(is_kept);
        kept.map(|(name, node)| format!(", !{name} {}", self.metadata(node))).collect()
    }

    fn operation(&self, inst: &Inst) -> String {
        let (operands, ty) = (&inst.operands[..], &inst.ty);
        let all = self.typed_list(operands);
        let pair = || format!("{}, {}", self.typed(&operands[0]), self.value(&operands[1]));
        let volatile = word_if(inst.op.access().is_some_and(|it| it.volatile), "volatile ");
        let atomic = word_if(inst.op.access().is_some_and(|it| it.ordering.is_some()), "atomic ");
        let order = |access: &Access| ordering(&access.scope, access.ordering);
        let rest = match &inst.op {
            Op::Binary(_) => pair(),
            Op::ICmp(predicate) => format!("{} {}", predicate.keyword(), pair()),
            Op::FCmp(predicate) => format!("{} {}", predicate.keyword(), pair()),
            Op::Cast(_) => format!("{all} to {ty}"),
            Op::GetElementPtr(source) => format!("{source}, {all}"),
            Op::ShuffleVector(mask) => {
                let lane = |lane: &Option<u32>| lane.map_or("poison".into(), |it| it.to_string());
                let lanes = list(mask.iter().map(|it| format!("i32 {}", lane(it))));
                format!("{all}, <{} x i32> <{lanes}>", mask.len())
            }
            Op::ExtractValue(path) | Op::InsertValue(path) => {
                format!("{all}, {}", list(path.iter().map(u32::to_string)))
            }
            Op::Alloca { allocated, align } => {
                let count = (operands[0].as_u64() != Some(1)).then(|| format!(", {all}"));
                let space = ty.address_space().filter(|&space| space != 0);
                let space = space.map(|space| format!(", addrspace({space})")).unwrap_or_default();
                format!("{allocated}{}{}{space}", count.unwrap_or_default(), alignment(*align))
            }
            Op::Load(it) => {
                format!("{atomic}{volatile}{ty}, {all}{}{}", order(it), alignment(it.align))
            }
            Op::Store(it) => format!("{atomic}{volatile}{all}{}{}", order(it), alignment(it.align)),
            Op::AtomicRmw(op, it) => {
                format!("{volatile}{} {all}{}{}", op.keyword(), order(it), alignment(it.align))
            }
            Op::CmpXchg { access, failure, weak } => {
                let (weak, align) = (word_if(*weak, "weak "), alignment(access.align));
                format!("{weak}{volatile}{all}{} {}{align}", order(access), failure.keyword())
            }
            Op::Fence { ordering: own, scope } => ordering(scope, Some(*own)).trim().to_owned(),
            Op::Call(call) => return self.call(inst, call),
            Op::VaArg => format!("{all}, {ty}"),
            Op::Phi(_) => {
                let edge =
                    |(value, from)| format!("[ {}, %{} ]", self.value(value), self.blocks[&from]);
                format!("{ty} {}", list(inst.incoming().map(edge)))
            }
            Op::Ret if operands.is_empty() => "void".to_owned(),
            Op::Br(target) => self.label(*target),
            Op::CondBr([yes, no]) => format!("{all}, {}, {}", self.label(*yes), self.label(*no)),
            Op::Switch(targets) => {
                let case = |(value, &to)| format!("{}, {}", self.typed(value), self.label(to));
                let cases: Vec<_> = operands.iter().zip(targets).map(case).collect();
                format!("{} [ {} ]", cases[0], cases[1..].join("  "))
            }
            Op::Unsupported { .. } => return self.source[inst.span.range()].to_owned(),
            _ => all,
        };
        format!("{}{} {rest}", inst.op.keyword(), flags(inst.flags)).trim_end().to_owned()
    }

    fn call(&self, inst: &Inst, call: &Call) -> String {
        let callee = match &call.callee {
            Callee::Direct(name) => format!("@{}", quoted(name)),
            Callee::Indirect => self.value(&inst.operands[inst.args().len()]),
            Callee::Asm(asm) => {
                let [text, constraints] =
                    [&asm.text, &asm.constraints].map(|it| string(it.as_bytes()));
                format!("asm {}{text}, {constraints}", word_if(asm.side_effects, "sideeffect "))
            }
        };
        let arguments = inst.args().iter().zip(&call.arg_attributes).map(|(argument, own)| {
            let ty = self.function.type_of(argument);
            format!("{ty}{} {}", attributes(own, ty), self.value(argument))
        });
        let tail = if call.must_tail { "musttail " } else { word_if(call.tail, "tail ") };
        let convention = match call.calling_conv {
            CallingConv::C | CallingConv::Other => String::new(),
            other => format!(" {}", other.keyword()),
        };
        let ty = match call.signature.variadic {
            true => Type::Function(call.signature.clone()),
            false => inst.ty.clone(),
        };
        format!(
            "{tail}call{}{convention}{} {ty} {callee}({}){}",
            flags(inst.flags),
            attributes(&call.result_attributes, &inst.ty),
            list(arguments),
            attributes(&call.attributes, &Type::Void)
        )
    }
}

/// In decimal where a few digits are exact, and otherwise as bits.
fn float(bits: u128, ty: &Type) -> String {
    let double = match ty {
        Type::Float(FloatKind::Half) => return format!("0xH{bits:04X}"),
        Type::Float(FloatKind::BFloat) => return format!("0xR{bits:04X}"),
        Type::Float(FloatKind::X86Fp80) => return format!("0xK{bits:020X}"),
        Type::Float(FloatKind::Fp128) => return format!("0xL{:032X}", bits.rotate_left(64)),
        Type::Float(FloatKind::PpcFp128) => return format!("0xM{:032X}", bits.rotate_left(64)),
        // A conversion would quiet a signalling NaN.
        Type::Float(FloatKind::Float) if f32::from_bits(bits as u32).is_nan() => {
            (bits as u64 >> 31 << 63) | (0x7ff << 52) | ((bits as u64 & 0x7f_ffff) << 29)
        }
        Type::Float(FloatKind::Float) => f64::from(f32::from_bits(bits as u32)).to_bits(),
        _ => bits as u64,
    };
    let decimal = format!("{:?}", f64::from_bits(double));
    let is_short = decimal.len() <= 10 && decimal.contains('.') && !decimal.contains('e');
    if is_short { decimal } else { format!("0x{double:016X}") }
}
