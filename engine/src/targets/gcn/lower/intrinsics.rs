//! Intrinsics that read an input register, stand for a node, or need more than a pattern.

use crate::codegen::{Context, Rewrite, require};
use crate::dag::{CondCode, Flags, Node, Opcode, Opcode::*, Rule, Value, ValueType};
use crate::patterns::contract::gcn::Query;
use crate::targets::gcn::convention::{grid, read_input, workitem_id};
use crate::targets::gcn::inputs::Input;
use crate::targets::gcn::nodes::*;
use crate::targets::gcn::values::{
    I1, I16, I32, I64, from_words, generation, join, state, word, words, words_type,
};

const INPUTS: &[Opcode] = &[
    amdgcn!("workitem.id.x"),
    amdgcn!("workitem.id.y"),
    amdgcn!("workitem.id.z"),
    amdgcn!("workgroup.id.x"),
    amdgcn!("workgroup.id.y"),
    amdgcn!("workgroup.id.z"),
    amdgcn!("dispatch.ptr"),
    amdgcn!("queue.ptr"),
    amdgcn!("kernarg.segment.ptr"),
    amdgcn!("implicitarg.ptr"),
    amdgcn!("dispatch.id"),
    amdgcn!("implicit.buffer.ptr"),
];

const CLUSTER_INPUTS: &[Opcode] = &[
    amdgcn!("cluster.id.x"),
    amdgcn!("cluster.id.y"),
    amdgcn!("cluster.id.z"),
    amdgcn!("cluster.workgroup.id.x"),
    amdgcn!("cluster.workgroup.id.y"),
    amdgcn!("cluster.workgroup.id.z"),
    amdgcn!("cluster.workgroup.max.id.x"),
    amdgcn!("cluster.workgroup.max.id.y"),
    amdgcn!("cluster.workgroup.max.id.z"),
];

const TRANSPOSED_LOADS: &[Opcode] = &[
    amdgcn!("ds.read.tr4.b64"),
    amdgcn!("ds.read.tr6.b96"),
    amdgcn!("ds.read.tr8.b64"),
    amdgcn!("ds.read.tr16.b64"),
    amdgcn!("ds.load.tr4.b64"),
    amdgcn!("ds.load.tr6.b96"),
    amdgcn!("ds.load.tr8.b64"),
    amdgcn!("ds.load.tr16.b128"),
    amdgcn!("global.load.tr.b64"),
    amdgcn!("global.load.tr.b128"),
    amdgcn!("global.load.tr4.b64"),
    amdgcn!("global.load.tr6.b96"),
];

const SPARSE_PRODUCTS: &[Opcode] = &[
    amdgcn!("swmmac.f32.16x16x32.f16"),
    amdgcn!("swmmac.f32.16x16x32.bf16"),
    amdgcn!("swmmac.f16.16x16x32.f16"),
    amdgcn!("swmmac.bf16.16x16x32.bf16"),
    amdgcn!("swmmac.f32.16x16x32.fp8.fp8"),
    amdgcn!("swmmac.f32.16x16x32.fp8.bf8"),
    amdgcn!("swmmac.f32.16x16x32.bf8.fp8"),
    amdgcn!("swmmac.f32.16x16x32.bf8.bf8"),
    amdgcn!("swmmac.i32.16x16x32.iu8"),
    amdgcn!("swmmac.i32.16x16x32.iu4"),
    amdgcn!("swmmac.i32.16x16x64.iu4"),
    amdgcn!("swmmac.f32.16x16x64.f16"),
    amdgcn!("swmmac.f32.16x16x64.bf16"),
    amdgcn!("swmmac.f16.16x16x64.f16"),
    amdgcn!("swmmac.bf16.16x16x64.bf16"),
];

pub const RULES: &[Rewrite] = &[
    Rewrite {
        rule: Rule::new(
            "read-input-register",
            "The hardware or the caller left this value in a register before the function began.",
        )
        .formula("llvm.amdgcn.workitem.id.x -> the register that holds it")
        .llvm("SITargetLowering::getPreloadedValue"),
        on: INPUTS,
        apply: |cx, node| {
            use Input::*;
            let value = match INPUTS.iter().position(|&listed| listed == node.opcode)? {
                axis @ 0..3 => workitem_id(cx, axis as u8),
                index @ 3..6 => read_input(cx, WorkgroupId(index as u8 - 3)),
                index => {
                    let inputs = [
                        DispatchPointer,
                        QueuePointer,
                        KernargPointer,
                        ImplicitArgumentPointer,
                        DispatchId,
                        ImplicitBufferPointer,
                    ];
                    read_input(cx, inputs[index - 6])
                }
            };
            // Using an input that an attribute waives gives poison.
            Some(value.unwrap_or_else(|| cx.undef(node.ty())))
        },
    },
    Rewrite {
        rule: Rule::new(
            "read-cluster-input",
            "The hardware left the workgroup's cluster, and its place in that, in trap registers.",
        )
        .formula("llvm.amdgcn.cluster.id.x -> a field of a trap register")
        .llvm("SITargetLowering::getPreloadedValue"),
        on: CLUSTER_INPUTS,
        apply: |cx, node| {
            if !cx.env.has(Query::hasClusters) {
                return cx.fail(format!("{} has no clusters", cx.env.subtarget.cpu));
            }
            let index = CLUSTER_INPUTS.iter().position(|&listed| listed == node.opcode)?;
            let read = [grid::cluster_id, grid::id_in_cluster, grid::largest_id_in_cluster];
            read[index / 3](cx, index as u8 % 3)
        },
    },
    Rewrite {
        rule: Rule::new(
            "read-wave-id",
            "From gfx12 the hardware numbers the waves of a workgroup in a trap register.",
        )
        .formula("(wave.id) -> (BFE_U32 ttmp8, 25, 5)")
        .llvm("SITargetLowering::lowerWaveID"),
        on: &[amdgcn!("wave.id")],
        apply: |cx, _| match cx.env.has(Query::hasArchitectedSGPRs) {
            true => grid::wave_id(cx),
            false => cx
                .fail(format!("{} does not number the waves of a workgroup", cx.env.subtarget.cpu)),
        },
    },
    Rewrite {
        rule: Rule::new(
            "vote-in-quads",
            "A condition holds in a whole quad if it holds in one of its running lanes.",
        )
        .formula("(wqm.vote c) -> (inverse.ballot (s.wqm (ballot c)))")
        .llvm("S_WQM_B64"),
        on: &[amdgcn!("wqm.vote")],
        apply: |cx, node| {
            let wave = ValueType::int(cx.env.query(Query::getWavefrontSize) as u32);
            let lanes = cx.node(BALLOT, wave, &[node[0]]);
            let quads = cx.node(amdgcn!("s.wqm"), wave, &[lanes]);
            Some(cx.node_with(amdgcn!("inverse.ballot"), I1, &[quads], Flags::DIVERGENT))
        },
    },
    Rewrite {
        rule: Rule::new(
            "transposed-load-of-words",
            "The instruction fills whole registers, whatever the elements are.",
        )
        .formula("(v4f16 ds.read.tr16.b64 p) -> (bitcast (v2i32 ds.read.tr16.b64 p))")
        .llvm("none"),
        on: TRANSPOSED_LOADS,
        apply: |cx, node| {
            let (ty, count) = (node.ty(), node.ty().bits() / 32);
            require!(node.types.len() == 2, "it has [one result|several results]")?;
            require!(ty.bits().is_multiple_of(32), "{} [fills|does not fill] its registers", ty)?;
            require!(ty != words_type(count), "{} [is not yet|is already] a tuple of words", ty)?;
            let (types, flags) = ([words_type(count), ValueType::CHAIN], Flags::DIVERGENT);
            let loaded =
                cx.create(node.opcode, &types, &node.operands, node.payload.clone(), flags);
            let results = [cx.bitcast(loaded, ty), cx.chain_of(loaded)];
            Some(cx.merge(&results))
        },
    },
    Rewrite {
        rule: Rule::new("known-size", "The compiler knows this size.")
            .formula("llvm.amdgcn.wavefrontsize -> a constant")
            .llvm("SITargetLowering::LowerINTRINSIC_WO_CHAIN"),
        on: &[amdgcn!("groupstaticsize"), amdgcn!("wavefrontsize")],
        apply: |cx, node| {
            let is_lds = node.opcode == amdgcn!("groupstaticsize");
            let size = if is_lds {
                state(cx).lds.size.into()
            } else {
                cx.env.query(Query::getWavefrontSize)
            };
            Some(word(cx, size))
        },
    },
    Rewrite {
        rule: Rule::new(
            "intrinsic-is-node",
            "Lowerings and combines make the same operation as a node, so one set of patterns \
             serves both.",
        )
        .formula("(llvm.amdgcn.rcp x) -> the node of the same name")
        .llvm("SITargetLowering::LowerINTRINSIC_WO_CHAIN"),
        on: &[
            amdgcn!("rcp"),
            amdgcn!("rsq"),
            amdgcn!("sqrt"),
            amdgcn!("exp2"),
            amdgcn!("log"),
            amdgcn!("sin"),
            amdgcn!("cos"),
            amdgcn!("fract"),
            amdgcn!("fmed3"),
            amdgcn!("fmad.ftz"),
            amdgcn!("div.fixup"),
            amdgcn!("div.fmas"),
            amdgcn!("div.scale"),
            amdgcn!("ubfe"),
            amdgcn!("sbfe"),
            amdgcn!("sffbh"),
            amdgcn!("perm"),
            amdgcn!("mul.u24"),
            amdgcn!("mul.i24"),
            amdgcn!("mulhi.u24"),
            amdgcn!("mulhi.i24"),
        ],
        apply: as_node,
    },
    Rewrite {
        rule: Rule::new(
            "clamp-reciprocal-root",
            "Only the first chips had this instruction; an infinite result is cut back to a \
             finite one.",
        )
        .formula("(rsq.clamp x) -> the reciprocal root, between the largest finite numbers")
        .llvm("SITargetLowering::LowerINTRINSIC_WO_CHAIN"),
        on: &[amdgcn!("rsq.clamp")],
        apply: |cx, node| {
            let largest = if node.ty().bits() == 64 { f64::MAX } else { f32::MAX.into() };
            let [high, low] = [largest, -largest].map(|limit| cx.float(limit, node.ty()));
            let root = cx.unary(RSQ, node[0]);
            let below = cx.binary(FMinNum, root, high);
            Some(cx.binary(FMaxNum, below, low))
        },
    },
    Rewrite {
        rule: Rule::new(
            "ballot",
            "The bits of a lane mask are read as an integer as wide as the wave.",
        )
        .formula("(llvm.amdgcn.ballot c) -> (zero_extend (BALLOT c))")
        .llvm("lowerBALLOTIntrinsic"),
        on: &[amdgcn!("ballot"), amdgcn!("icmp"), amdgcn!("fcmp")],
        apply: ballot,
    },
    Rewrite {
        rule: Rule::new(
            "cross-lanes-by-words",
            "The instruction moves one 32-bit register between lanes, so each word of the value \
             gets its own.",
        )
        .formula("(readlane i64 x, n) -> (readlane low x, n), (readlane high x, n)")
        .llvm("lowerLaneOp"),
        on: &[
            amdgcn!("readfirstlane"),
            amdgcn!("readlane"),
            amdgcn!("writelane"),
            amdgcn!("update.dpp"),
            amdgcn!("mov.dpp"),
            amdgcn!("permlane16"),
            amdgcn!("permlanex16"),
            amdgcn!("permlane64"),
            amdgcn!("wqm"),
            amdgcn!("softwqm"),
            amdgcn!("wwm"),
            amdgcn!("strict.wwm"),
            amdgcn!("strict.wqm"),
            amdgcn!("set.inactive"),
        ],
        apply: by_words,
    },
    Rewrite {
        rule: Rule::new(
            "widen-sparsity-index",
            "The instruction reads its index from some part of a whole register.",
        )
        .formula("(swmmac a, b, c, i16 index) -> the same with (any_extend index)")
        .llvm("SITargetLowering::LowerINTRINSIC_WO_CHAIN"),
        on: SPARSE_PRODUCTS,
        apply: |cx, node| {
            let position = node.operands.iter().position(|x| [8, 16].contains(&x.ty.bits()));
            let position = require!(position, "the index is [less than a word|a word already]")?;
            let index = cx.node(AnyExtend, I32, &[node[position]]);
            Some(cx.with_operand(node, position, index))
        },
    },
    Rewrite {
        rule: Rule::new(
            "split-barrier",
            "From gfx12 a wave first says that it has arrived, and then waits for the others.",
        )
        .formula("s.barrier -> (s.barrier.signal -1), (s.barrier.wait -1)")
        .llvm("AMDGPULowerIntrinsics"),
        on: &[amdgcn!("s.barrier")],
        apply: |cx, node| {
            require!(generation(cx) >= 12, "this CPU [has no|has a] barrier of one instruction")?;
            let steps = [(amdgcn!("s.barrier.signal"), I32), (amdgcn!("s.barrier.wait"), I16)];
            Some(steps.into_iter().fold(node[0], |chain, (step, ty)| {
                let workgroup = cx.target_constant(-1, ty);
                cx.multi(step, &[ValueType::CHAIN], &[chain, workgroup])
            }))
        },
    },
    Rewrite {
        rule: Rule::new(
            "drop-scheduling-hint",
            "It only keeps a scheduler from moving code, and a wave's lanes run in step anyway.",
        )
        .formula("sched.barrier -> nothing")
        .llvm("AMDGPUAsmPrinter::emitInstruction"),
        on: &[
            amdgcn!("wave.barrier"),
            amdgcn!("sched.barrier"),
            amdgcn!("sched.group.barrier"),
            amdgcn!("iglp.opt"),
            amdgcn!("unreachable"),
            amdgcn!("asyncmark"),
        ],
        apply: |_, node| Some(node[0]),
    },
    Rewrite {
        rule: Rule::new(
            "fit-lane-mask",
            "A mask has one bit for each lane of this wave size, whatever integer it is given \
             as.",
        )
        .formula("(inverse.ballot i64 x) -> (inverse.ballot (truncate x))")
        .llvm("SITargetLowering::LowerINTRINSIC_WO_CHAIN"),
        on: &[amdgcn!("inverse.ballot")],
        apply: |cx, node| {
            let wave = ValueType::int(cx.env.query(Query::getWavefrontSize) as u32);
            require!(node[0].ty != wave, "{} [is not|is] as wide as the wave", node[0])?;
            let mask = cx.zext_or_trunc(node[0], wave);
            Some(cx.with_operand(node, 0, mask))
        },
    },
];

fn as_node(cx: &mut Context, node: &Node) -> Option<Value> {
    let opcode = match node.opcode.name().strip_prefix("llvm.amdgcn.")? {
        "rcp" => RCP,
        "rsq" => RSQ,
        "sqrt" => SQRT,
        "exp2" => EXP,
        "log" => LOG,
        "sin" => SIN_HW,
        "cos" => COS_HW,
        "fract" => FRACT,
        "fmed3" => FMED3,
        "fmad.ftz" => FMAD_FTZ,
        "div.fixup" => DIV_FIXUP,
        "div.fmas" => DIV_FMAS,
        "ubfe" => BFE_U32,
        "sbfe" => BFE_I32,
        "sffbh" => FFBH_I32,
        "perm" => PERM,
        "mul.u24" => MUL_U24,
        "mul.i24" => MUL_I24,
        "mulhi.u24" => MULHI_U24,
        "mulhi.i24" => MULHI_I24,
        _ => {
            let scaled = if cx.is_zero(node[2]) { node[1] } else { node[0] };
            return Some(cx.multi(DIV_SCALE, &node.types, &[scaled, node[1], node[0]]));
        }
    };
    if node.ty() == I64 && matches!(opcode, MUL_U24 | MUL_I24) {
        let upper = if opcode == MUL_U24 { MULHI_U24 } else { MULHI_I24 };
        let [low, high] = [opcode, upper].map(|opcode| cx.node(opcode, I32, &node.operands));
        return Some(join(cx, low, high));
    }
    Some(cx.node(opcode, node.ty(), &node.operands))
}

fn ballot(cx: &mut Context, node: &Node) -> Option<Value> {
    use CondCode::*;
    let condition = if node.opcode == amdgcn!("ballot") {
        node[0]
    } else {
        // The predicate is numbered as in IR, where those of floats are the DAG's own.
        let predicate = cx.as_uint(node[2])? as usize;
        let integer_codes = [Eq, Ne, Ugt, Uge, Ult, Ule, Gt, Ge, Lt, Le];
        let code = match node[0].ty.is_float() {
            true => CondCode::ALL[..16].get(predicate),
            false => integer_codes.get(predicate.wrapping_sub(32)),
        };
        match code {
            Some(&code) => cx.setcc(node[0], node[1], code),
            None => return Some(cx.undef(node.ty())),
        }
    };
    if cx.is_zero(condition) || cx.is_undef(condition) {
        return Some(cx.constant(0, node.ty()));
    }
    let wave = ValueType::int(cx.env.query(Query::getWavefrontSize) as u32);
    let bits = cx.node(BALLOT, wave, &[condition]);
    Some(cx.zext_or_trunc(bits, node.ty()))
}

fn by_words(cx: &mut Context, node: &Node) -> Option<Value> {
    let ty = node.ty();
    require!(ty != I32, "{} [is not|is] an i32 already", node)?;
    let padded = ValueType::int(ty.bits().next_multiple_of(32));
    let count = padded.bits() as usize / 32;
    // The operands of other types say which lanes are meant.
    let split = |&value: &Value| {
        if value.ty != ty || cx.opcode(value) == TargetConstant {
            return vec![value; count];
        }
        if padded.bits() == ty.bits() {
            return words(cx, value);
        }
        let bits = cx.as_bits(value);
        let bits = cx.node(AnyExtend, padded, &[bits]);
        words(cx, bits)
    };
    let operands: Vec<Vec<Value>> = node.operands.iter().map(split).collect();
    let on_word = |index: usize| {
        let operands: Vec<Value> = operands.iter().map(|words| words[index]).collect();
        cx.node_with(node.opcode, I32, &operands, node.flags & Flags::DIVERGENCE)
    };
    let results: Vec<Value> = (0..count).map(on_word).collect();
    let whole = from_words(cx, &results, padded);
    let bits = cx.node(Truncate, ValueType::int(ty.bits()), &[whole]);
    Some(cx.bitcast(bits, ty))
}
