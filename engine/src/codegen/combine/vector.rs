//! Building vectors and taking them apart.

use crate::codegen::{Context, Rewrite, first_of, refuse, require};
use crate::dag::{Node, Opcode::*, Payload, Rule, Value, ValueType};

pub(super) const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "insert-into-built",
            "The vector is being built lane by lane, which one node can say.",
        )
        .formula("(insert_vector_elt (insert_vector_elt undef, x, 0), y, 1) -> (BUILD_VECTOR x, y)")
        .llvm("DAGCombiner::visitINSERT_VECTOR_ELT"),
        on: &[InsertVectorElt],
        apply: |cx, node| {
            let mut lanes: Vec<Option<Value>> = vec![None; node.ty().lanes() as usize];
            let mut vector = node.value();
            while let Some([rest, lane, index]) = cx.as_op(vector, InsertVectorElt) {
                if vector != node.value() && !cx.has_one_use(vector) {
                    break;
                }
                let place =
                    usize::try_from(cx.require_uint(index)?).ok().and_then(|at| lanes.get_mut(at));
                require!(place, "lane {} [exists|does not exist]", index)?.get_or_insert(lane);
                vector = rest;
            }
            let is_open = cx.is_undef(vector)
                || cx.is_constant(vector)
                || cx.as_sole::<0>(vector, BuildVector).is_some();
            let is_known = is_open || !lanes.contains(&None);
            require!(is_known, "[all lanes are at hand|some lanes come from {}]", vector)?;
            let fill = |(index, lane): (u32, Option<Value>)| {
                lane.unwrap_or_else(|| cx.lane(vector, index))
            };
            let lanes: Vec<Value> = (0..).zip(lanes).map(fill).collect();
            Some(cx.build_vector(node.ty(), &lanes))
        },
    },
    Rewrite {
        rule: Rule::new("insert-same-lane", "The lane is put back where it came from.")
            .formula("(insert_vector_elt v, (extract_vector_elt v, i), i) -> v")
            .llvm("DAGCombiner::visitINSERT_VECTOR_ELT"),
        on: &[InsertVectorElt],
        apply: |cx, node| {
            let [vector, index] = cx.require_op(node[1], ExtractVectorElt)?;
            cx.require_same(vector, node[0])?;
            cx.require_same(index, node[2])?;
            Some(node[0])
        },
    },
    Rewrite {
        rule: Rule::new(
            "join-built-vectors",
            "Joining vectors that are built from lanes is building one.",
        )
        .formula(
            "(concat_vectors (BUILD_VECTOR a, b), (BUILD_VECTOR c, d)) -> (BUILD_VECTOR a, b, \
             c, d)",
        )
        .llvm("DAGCombiner::visitCONCAT_VECTORS"),
        on: &[ConcatVectors],
        apply: |cx, node| {
            for &part in &node.operands {
                cx.require_one_of(part, &[BuildVector, Undef])?;
            }
            let lanes = cx.lanes(node.value());
            Some(cx.build_vector(node.ty(), &lanes))
        },
    },
    Rewrite {
        rule: Rule::new(
            "shuffle-built-vectors",
            "The lanes are at hand, so the result is built from them.",
        )
        .formula("(vector_shuffle (BUILD_VECTOR a, b), <1, 0>) -> (BUILD_VECTOR b, a)")
        .llvm("combineShuffleOfScalars"),
        on: &[VectorShuffle],
        apply: |cx, node| {
            let Payload::Shuffle(mask) = &node.payload else { return None };
            let is_open = |&x: &Value| {
                cx.is_undef(x) || cx.is_constant(x) || cx.as_sole::<0>(x, BuildVector).is_some()
            };
            require!(
                node.operands.iter().all(is_open),
                "[both|not both] operands are built for it"
            )?;
            Some(cx.shuffle_by_lanes(node[0], node[1], mask))
        },
    },
    Rewrite {
        rule: Rule::new(
            "lane-of-cast",
            "The lane's bits can be taken from what the vector was cast from.",
        )
        .formula("(extract_vector_elt (bitcast x), i) -> (truncate (srl x, i * bits))")
        .llvm("DAGCombiner::visitEXTRACT_VECTOR_ELT"),
        on: &[ExtractVectorElt],
        apply: lane_of_cast,
    },
    Rewrite {
        rule: Rule::new(
            "lane-of-operation",
            "Only one lane of the operation is used, so only that one is computed.",
        )
        .formula("(extract_vector_elt (op v, c), i) -> (op (extract_vector_elt v, i), c)")
        .llvm("scalarizeExtractedBinOp"),
        on: &[ExtractVectorElt],
        apply: |cx, node| {
            let (vector, index) = cx.require_lane(node.value())?;
            cx.require_type(node.value(), vector.ty.element())?;
            let operation = cx[vector].clone();
            let is_binary = operation.opcode.is_lanewise()
                && operation.types.len() == 1
                && matches!(operation.operands[..], [x, y] if x.ty == vector.ty && y.ty == vector.ty);
            require!(is_binary, "{} [is|is not] computed lane by lane from two vectors", vector)?;
            cx.require_one_use(vector)?;
            let [x, y] = [operation[0], operation[1]];
            first_of([y, x], |operand| cx.require_constant(operand))?;
            let lanes = [x, y].map(|operand| cx.element(operand, index));
            Some(cx.rebuild(&operation, &[node.ty()], &lanes))
        },
    },
    Rewrite {
        rule: Rule::new(
            "low-lane-of-packed",
            "The low bits of a vector that is built from lanes are its first lane.",
        )
        .formula("(truncate (bitcast (BUILD_VECTOR x, y))) -> x")
        .llvm("DAGCombiner::visitTRUNCATE"),
        on: &[Truncate],
        apply: |cx, node| {
            let (whole, position) = cx.as_shift(node[0], Srl).unwrap_or((node[0], 0));
            let [vector] = cx.require_op(whole, Bitcast)?;
            cx.require_op::<0>(vector, BuildVector)?;
            cx.require_scalar(whole)?;
            let lane_bits = vector.ty.element_bits();
            let is_lane = position.is_multiple_of(lane_bits) && node.ty().bits() <= lane_bits;
            require!(is_lane, "{} [is|is not] the low bits of one lane", node)?;
            let lane = cx[vector][(position / lane_bits) as usize];
            let bits = cx.as_bits(lane);
            Some(cx.node(Truncate, node.ty(), &[bits]))
        },
    },
    Rewrite {
        rule: Rule::new(
            "rebuild-from-pieces",
            "The lanes are the pieces of one integer, in order.",
        )
        .formula("(BUILD_VECTOR (truncate x), (truncate (srl x, 16))) -> (bitcast x)")
        .llvm("DAGCombiner::visitBUILD_VECTOR"),
        on: &[BuildVector],
        apply: |cx, node| {
            let bits = node.ty().element_bits();
            let source = |(index, &lane): (u32, &Value)| {
                let [wide] = cx.require_op(cx.through_bitcasts(lane), Truncate)?;
                let (whole, position) = cx.as_shift(wide, Srl).unwrap_or((wide, 0));
                let is_piece =
                    position == index * bits && whole.ty == ValueType::int(node.ty().bits());
                require!(is_piece, "lane {} [is|is not] the same part of {}", index, whole)?;
                Some(whole)
            };
            let mut sources =
                (0..).zip(&node.operands).filter(|&(_, &lane)| !cx.is_undef(lane)).map(source);
            let whole = sources.next()??;
            sources.try_for_each(|source| cx.require_same(source?, whole))?;
            let has_gaps = node.operands.iter().any(|&lane| cx.is_undef(lane));
            require!(
                !has_gaps || !cx.is_computed(whole),
                "it keeps [no|some] needless work alive"
            )?;
            Some(cx.bitcast(whole, node.ty()))
        },
    },
    Rewrite {
        rule: Rule::new("cast-lanes", "Casting each lane lets the casts meet what made the lanes.")
            .formula("(bitcast (BUILD_VECTOR (bitcast x), (bitcast y))) -> (BUILD_VECTOR x, y)")
            .llvm("DAGCombiner::visitBITCAST"),
        on: &[Bitcast],
        apply: |cx, node| {
            cx.require_sole::<0>(node[0], BuildVector)?;
            let built = cx[node[0]].clone();
            let lane = node.ty().element();
            let is_undone = |&x: &Value| {
                cx.is_undef(x) || cx.as_op(x, Bitcast).is_some_and(|[source]| source.ty == lane)
            };
            let keeps_lanes = node.ty().is_vector() && node.ty().lanes() == built.ty().lanes();
            require!(keeps_lanes, "the cast [keeps|changes] the number of lanes")?;
            require!(
                built.operands.iter().all(is_undone),
                "[each|not each] lane is a cast {}",
                lane
            )?;
            cx.require_operations_not_legalized()?;
            let lanes: Vec<Value> = built.operands.iter().map(|&x| cx.bitcast(x, lane)).collect();
            Some(cx.build_vector(node.ty(), &lanes))
        },
    },
];

fn lane_of_cast(cx: &mut Context, node: &Node) -> Option<Value> {
    let (vector, index) = cx.require_lane(node.value())?;
    let ([source], lane_bits) = (cx.require_op(vector, Bitcast)?, vector.ty.element_bits());
    let position = index * lane_bits;
    let (holder, position) = match cx.opcode(source) {
        BuildPair | BuildVector | ConcatVectors => {
            let part_bits = source.ty.bits() / cx[source].operands.len() as u32;
            let holder = cx[source][(position / part_bits) as usize];
            let is_inside = position % part_bits + lane_bits <= part_bits;
            require!(is_inside && !holder.ty.is_vector(), "[one|no] scalar holds the lane")?;
            (holder, position % part_bits)
        }
        Constant | ConstantFp => (source, position),
        _ if source.ty.is_scalar_integer()
            && index == 0
            && cx.has_one_use(vector)
            && !cx.operations_are_legal() =>
        {
            (source, 0)
        }
        _ => return refuse!("the bits of {} are not at hand", source),
    };
    // Targets take wide scalars apart as vectors, and must not get the shifts back.
    let needs_wide_shift = position != 0 && holder.ty.bits() > 32 && !cx.is_constant(holder);
    require!(!needs_wide_shift, "it takes [no|a] shift of more than a word")?;
    let bits = cx.as_bits(holder);
    let lowered = cx.srl(bits, position);
    let lane = cx.anyext_or_trunc(lowered, node.ty().as_integer());
    Some(cx.bitcast(lane, node.ty()))
}
