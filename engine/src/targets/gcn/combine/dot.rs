//! Dot products that the IR spells out as a sum of products of bytes or halves.

use super::permute::{Byte, gather, sources_of};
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
         products of bytes -> (v_dot4_u32_u8 x, y, z), after a PERM if they are not in place",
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
    let (positions, [x, y]) = match whole {
        Some(whole) => whole,
        None => gather_bytes(cx, &products)?,
    };
    let dot = require!(instruction_for(cx, x), "this CPU [has|has no] dot product of such parts")?;
    if x.width == 16 {
        positions.iter().try_for_each(|&position| cx.require_one_use(terms[position]))?;
    }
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

/// Two to four products of any bytes: where they are, and two words made of their factors.
fn gather_bytes(
    cx: &mut Context,
    products: &[Option<[Field; 2]>],
) -> Option<(Vec<usize>, [Field; 2])> {
    let has_both_kinds = cx.env.has(Query::hasDot1Insts) || cx.env.has(Query::hasDot8Insts);
    let of_bytes =
        products.iter().enumerate().rev().filter_map(|(at, product)| Some((at, (*product)?)));
    let mut chosen: Vec<_> =
        of_bytes.filter(|(_, [x, _])| x.width == 8 && has_both_kinds).collect();
    let model = chosen.first().map(|(_, [x, _])| *x);
    chosen.retain(|(_, [x, _])| Some(x.is_signed) == model.map(|model| model.is_signed));
    chosen.truncate(4);
    chosen.reverse();
    let model = require!(
        model.filter(|_| chosen.len() > 1),
        "the terms [have|lack] products for a dot product"
    )?;
    let mut sides = [[Byte::Zeros; 4]; 2];
    for (lane, (_, factors)) in chosen.iter().enumerate() {
        let mut bytes = factors.map(|factor| Byte::Of(factor.word, factor.offset / 8));
        // A word that is on one side already stays there, so that fewer words meet in each.
        if (0..2).any(|side| sources_of(&sides[side]).contains(&factors[1 - side].word)) {
            bytes.reverse();
        }
        [sides[0][lane], sides[1][lane]] = bytes;
    }
    let words = sides.map(|bytes| {
        if sources_of(&bytes).len() <= 2 {
            return gather(cx, bytes);
        }
        let low = gather(cx, [bytes[0], bytes[1], Byte::Zeros, Byte::Zeros]);
        let high = gather(cx, [Byte::Zeros, Byte::Zeros, bytes[2], bytes[3]]);
        cx.binary(Or, low, high)
    });
    Some((chosen.iter().map(|&(at, _)| at).collect(), words.map(|word| Field { word, ..model })))
}

/// Where the products are that go with `first`, one for each part, in rising order.
fn all_lanes(
    products: &[Option<[Field; 2]>],
    first: [Field; 2],
) -> Option<(Vec<usize>, [Field; 2])> {
    if first[0].offset != first[1].offset {
        return None;
    }
    let position = |offset| {
        let [x, y] = first.map(|field| Field { offset, ..field });
        products.iter().position(|&product| product == Some([x, y]) || product == Some([y, x]))
    };
    let mut positions: Vec<usize> =
        (0..32).step_by(first[0].width as usize).map(position).collect::<Option<_>>()?;
    positions.sort_unstable();
    Some((positions, first))
}

/// The factors, if they are parts of words, of one size and extended alike.
fn product_of_fields(cx: &Context, term: Value) -> Option<[Field; 2]> {
    let opcode = Some(cx.opcode(term)).filter(|it| [Mul, MUL_U24, MUL_I24].contains(it))?;
    let [x, y] = [as_field(cx, cx[term][0])?, as_field(cx, cx[term][1])?];
    let keeps_sign = !(x.is_signed && opcode == MUL_U24);
    (keeps_sign && (x.width, x.is_signed) == (y.width, y.is_signed)).then_some([x, y])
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
