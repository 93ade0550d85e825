//! DAG nodes in words, as in LLVM's `-debug-only=isel` dumps.

use super::machine::{part_name, register_name, symbol_name};
use crate::dag::{
    AccessFlags, Extension, Flags, MemoryAccess, Node, Opcode, Payload, Value, ValueType,
    float_value, sign_extend,
};
use crate::patterns::PatternSet;

/// `add`, `NVPTXISD::PRMT` or `V_BFI_B32`.
pub fn node_title(set: &PatternSet, node: &Node) -> &'static str {
    match node.opcode {
        Opcode::Machine(id) => set[id].name.as_str(),
        opcode => opcode.name(),
    }
}

/// What the node holds besides its operands, such as a constant's value; often empty.
pub fn node_detail(set: &PatternSet, node: &Node) -> String {
    match &node.payload {
        Payload::None => String::new(),
        Payload::Bits(bits) => constant_text(*bits, node.ty()),
        Payload::CondCode(code) => code.name(),
        Payload::Type(ty) => ty.to_string(),
        Payload::Block(block) => format!("bb.{}", block.index()),
        Payload::Register(register) => register_name(set, *register),
        Payload::Frame(object) => format!("%stack.{}", object.index()),
        Payload::Symbol(symbol) => symbol_name(symbol),
        Payload::Memory(access) => access_text(access),
        Payload::Shuffle(mask) => {
            let lanes = mask.iter().map(|lane| lane.map_or("u".into(), |lane| lane.to_string()));
            lanes.collect::<Vec<_>>().join(",")
        }
        Payload::AddressSpaces { from, to } => format!("{from} -> {to}"),
        Payload::Asm(asm) => format!("{:?}", asm.text),
        Payload::Class(class) | Payload::Tuple(class, _) => set[*class].name.to_string(),
        Payload::SubRegister(part) => part_name(set, *part),
    }
}

/// One line of a dump: `t5: i32 = add nsw t2, Constant:i32<7>`. `find` gives an operand's node;
/// constants and the like are spelled in place.
pub fn describe_node<'a>(
    set: &PatternSet,
    node: &Node,
    find: impl Fn(Value) -> Option<&'a Node>,
) -> String {
    let angled = |node| match node_detail(set, node) {
        detail if detail.is_empty() => detail,
        detail => format!("<{detail}>"),
    };
    let operand = |&value: &Value| match find(value) {
        Some(leaf) if leaf.ty() == ValueType::CHAIN && leaf.opcode.is_operand_leaf() => {
            node_detail(set, leaf)
        }
        Some(leaf) if leaf.opcode.is_operand_leaf() || leaf.bits().is_some() => {
            format!("{}:{}{}", node_title(set, leaf), value.ty, angled(leaf))
        }
        _ if value.result == 0 => format!("t{}", value.node.index()),
        _ => format!("t{}:{}", value.node.index(), value.result),
    };
    let types: Vec<String> = node.types.iter().map(ValueType::to_string).collect();
    let mut text = format!(
        "t{}: {} = {}{}",
        node.id.index(),
        types.join(","),
        node_title(set, node),
        angled(node)
    );
    for (flag, _) in (node.flags - Flags::DIVERGENCE).iter_names() {
        text = text + " " + &flag.to_lowercase();
    }
    let operands: Vec<String> = node.operands.iter().map(operand).collect();
    format!("{text} {}", operands.join(", ")).trim_end().to_owned()
}

fn constant_text(bits: u128, ty: ValueType) -> String {
    match float_value(bits, ty) {
        Some(number) if ty == ValueType::F64 => format!("{number:?}"),
        Some(number) => format!("{:?}", number as f32),
        None if ty.is_float() => format!("{bits:#x}"),
        None => sign_extend(bits, ty.bits()).to_string(),
    }
}

fn access_text(access: &MemoryAccess) -> String {
    let mut words = vec![match access.extension {
        Extension::None => access.ty.to_string(),
        Extension::Any => format!("anyext from {}", access.ty),
        Extension::Sign => format!("sext from {}", access.ty),
        Extension::Zero => format!("zext from {}", access.ty),
    }];
    words.push(format!("align {}", access.align));
    if access.address_space != 0 {
        words.push(format!("addrspace {}", access.address_space));
    }
    let shown = access.flags - AccessFlags::NO_CLOBBER;
    words.extend(shown.iter_names().map(|(name, _)| name.to_lowercase()));
    if let Some(atomic) = &access.atomic {
        words.push(format!("{} {}", atomic.ordering.keyword(), atomic.scope).trim_end().to_owned());
    }
    words.join(", ")
}
