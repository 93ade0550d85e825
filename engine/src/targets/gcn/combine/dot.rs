//! Dot products that the IR spells out as a sum of products of bytes or halves.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{Node, Opcode, Opcode::*, Rule, Value, low_mask};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::nodes::{MUL_I24, MUL_U24, amdgcn};
use crate::targets::gcn::values::{I1, I16, I32};

/// A longer sum is not looked through.
const MOST_TERMS: usize = 16;

pub const RULES: &[Rewrite] = &[Rewrite {
    rule: Rule::new(
        "sum-is-dot-product",
        "The sum has the products of all bytes, or of both halves, of two words, which is one \
         instruction.",
    )
    .formula(
        "(add (mul x0, y0), (add (mul x1, y1), z)) -> (v_dot2_u32_u16 x, y, z); four \
         products of bytes -> (v_dot4_u32_u8 x, y, z)",
    )
    .llvm("SITargetLowering::performAddCombine"),
    on: &[Add],
    apply: sum_is_dot_product,
}];

/// Some bits of a word, extended.
#[derive(Clone, Copy, PartialEq)]
struct Field {
    word: Value,
    offset: u32,
    width: u32,
    is_signed: bool,
}

fn sum_is_dot_product(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = node.ty();
    let has_dots = cx.env.has(Query::hasDot7Insts);
    require!(has_dots, "this CPU [has|has no] dot products")?;
    cx.require_scalar(node.value())?;
    require!(ty.bits() <= 32, "{} [fits|does not fit] in a word", ty)?;
    let mut terms = terms_of(cx, node);
    let products: Vec<_> = terms.iter().map(|&term| product_of_fields(cx, term)).collect();
    let whole = products.iter().flatten().find_map(|&first| all_lanes(&products, first));
    let (positions, [x, y]) =
        require!(whole, "the terms [have|lack] a product for each part of two words")?;
    let dot = require!(instruction_for(cx, x), "this CPU [has|has no] dot product of such parts")?;

    for position in positions.into_iter().rev() {
        terms.remove(position);
    }
    let rest = terms.into_iter().reduce(|sum, term| cx.binary(Add, sum, term));
    let rest = rest.unwrap_or_else(|| cx.constant(0, ty));
    let packed = if x.width == 16 { I16.vector(2) } else { I32 };
    let [x, y] = [x, y].map(|field| cx.bitcast(field.word, packed));
    let operands = [x, y, cx.resize(AnyExtend, rest, I32), cx.target_constant(0, I1)];
    let sum = cx.node(dot, I32, &operands);
    Some(cx.resize(AnyExtend, sum, ty))
}

fn instruction_for(cx: &Context, part: Field) -> Option<Opcode> {
    let has = |query| cx.env.has(query);
    match (part.width, part.is_signed) {
        (8, false) => Some(amdgcn!("udot4")),
        (8, true) if has(Query::hasDot1Insts) || has(Query::hasDot8Insts) => Some(amdgcn!("sdot4")),
        (16, false) if has(Query::hasDot2Insts) => Some(amdgcn!("udot2")),
        (16, true) if has(Query::hasDot2Insts) => Some(amdgcn!("sdot2")),
        _ => None,
    }
}

/// Through the inner sums that nothing else reads.
fn terms_of(cx: &Context, sum: &Node) -> Vec<Value> {
    let (mut terms, mut open) = (Vec::new(), vec![sum[1], sum[0]]);
    while let Some(term) = open.pop() {
        match cx.as_sole(term, Add).filter(|_| terms.len() + open.len() < MOST_TERMS) {
            Some([x, y]) => open.extend([y, x]),
            None => terms.push(term),
        }
    }
    terms
}

/// Where the products are that go with `first`, one for each part, in rising order.
fn all_lanes(
    products: &[Option<[Field; 2]>],
    first: [Field; 2],
) -> Option<(Vec<usize>, [Field; 2])> {
    let position = |offset| {
        let [x, y] = first.map(|field| Field { offset, ..field });
        products.iter().position(|&product| product == Some([x, y]) || product == Some([y, x]))
    };
    let mut positions: Vec<usize> =
        (0..32).step_by(first[0].width as usize).map(position).collect::<Option<_>>()?;
    positions.sort_unstable();
    Some((positions, first))
}

/// The factors, if they are the same part of two words.
fn product_of_fields(cx: &Context, term: Value) -> Option<[Field; 2]> {
    let opcode = Some(cx.opcode(term)).filter(|it| [Mul, MUL_U24, MUL_I24].contains(it))?;
    let [x, y] = [as_field(cx, cx[term][0])?, as_field(cx, cx[term][1])?];
    let keeps_sign = !(x.is_signed && opcode == MUL_U24);
    (keeps_sign && x == Field { word: x.word, ..y }).then_some([x, y])
}

fn as_field(cx: &Context, value: Value) -> Option<Field> {
    let (node, bits) = (&cx[value], value.ty.bits());
    let (holder, width, is_signed) = match node.opcode {
        // In a sum of bytes, it makes no difference how they are extended.
        _ if bits == 8 => (value, 8, false),
        ZeroExtend | SignExtend => (node[0], node[0].ty.bits(), node.opcode == SignExtend),
        SignExtendInReg => (node[0], cx.as_type(node[1])?.bits(), true),
        And => {
            let mask = cx.as_uint(node[1])?;
            (node[0], [8, 16].into_iter().find(|&width| mask == low_mask(width))?, false)
        }
        Srl | Sra => (value, bits - cx.as_shift(value, node.opcode)?.1, node.opcode == Sra),
        _ => return None,
    };
    let (word, offset) = lowest_bits_of(cx, holder, width)?;
    let is_part = matches!(width, 8 | 16) && offset.is_multiple_of(width);
    is_part.then(|| Field { word: cx.through_bitcasts(word), offset, width, is_signed })
}

/// The word and the place in it that the lowest `width` bits of a value come from.
fn lowest_bits_of(cx: &Context, value: Value, width: u32) -> Option<(Value, u32)> {
    let node = &cx[value];
    match node.opcode {
        Truncate if node[0].ty.bits() <= 32 => lowest_bits_of(cx, node[0], width),
        Srl | Sra if cx.is_constant(node[1]) => {
            let (source, amount) = cx.as_shift(value, node.opcode)?;
            let fits = amount + width <= value.ty.bits();
            let (word, offset) = fits.then(|| lowest_bits_of(cx, source, amount + width))??;
            Some((word, offset + amount))
        }
        ExtractVectorElt if node[0].ty.bits() == 32 => {
            let (lane, lane_bits) =
                (u32::try_from(cx.as_uint(node[1])?).ok()?, node[0].ty.element_bits());
            (width <= lane_bits && lane < 32 / lane_bits).then_some((node[0], lane * lane_bits))
        }
        _ => (value.ty == I32).then_some((value, 0)),
    }
}
