//! Pointers in address space 7, which are a buffer's descriptor with a 32-bit offset below it.
//!
//! The two are followed apart through the code, so that the descriptor is seen to be uniform where
//! only the offset differs between lanes. Any other use gets the 160 bits joined again.

use rustc_hash::FxHashMap;

use crate::codegen::prepare::Pass;
use crate::dag::Rule;
use crate::ir::{
    Access, AtomicOp, BinaryOp, BlockId, Builder, CastOp, Constant, DataLayout, Inst, InstId,
    IntPredicate, Op, Ordering, Type, Value,
};
use crate::source::Diagnostic;
use crate::targets::gcn::space;

const FAT: Type = Type::Ptr(space::BUFFER_FAT_POINTER);
const DESCRIPTOR: Type = Type::Ptr(space::BUFFER_DESCRIPTOR);
const ALL_BITS: Type = Type::Int(160);
/// In an intrinsic's last argument. It takes an access past the caches, as an atomic one needs too.
const VOLATILE: i64 = i32::MIN as i64;
/// Longer accesses are left for a loop in the source.
const LARGEST_ACCESS: u64 = 4096;

pub const SPLIT_FAT_POINTERS: Pass = Pass {
    rule: Rule::new(
        "split-fat-pointers",
        "A pointer into a buffer is a descriptor and an offset, which the buffer instructions \
         take apart.",
    )
    .formula("(load (getelementptr p, x)) -> (raw.ptr.buffer.load descriptor, (add offset, x))")
    .llvm("AMDGPULowerBufferFatPointers"),
    run: |function, env| {
        let is_fat = |inst: &Inst| {
            inst.ty == FAT || inst.operands.iter().any(|it| *function.type_of(it) == FAT)
        };
        if !function.inst_ids().any(|id| is_fat(&function[id])) {
            return Ok(false);
        }
        let mut phi_inputs: FxHashMap<BlockId, Vec<(InstId, Value)>> = FxHashMap::default();
        for phi in function.inst_ids().filter(|&id| function[id].is_phi() && function[id].ty == FAT)
        {
            for (value, from) in function.incoming(phi) {
                phi_inputs.entry(from).or_default().push((phi, value));
            }
        }
        let mut splitter =
            Splitter { layout: &env.module.layout, known: FxHashMap::default(), failure: None };
        let mut edges = Vec::new();
        function.rewrite(|builder, id| {
            if builder.function[id].op.is_terminator() {
                for (phi, value) in phi_inputs.remove(&builder.block()).unwrap_or_default() {
                    edges.push((phi, splitter.parts(builder, &value), builder.block()));
                }
            }
            splitter.visit(builder, id)
        });
        for (phi, parts, from) in edges {
            for (new, part) in splitter.known[&Value::Inst(phi)].iter().zip(parts) {
                function.add_incoming(new.as_inst().expect("a phi's parts are phis"), part, from);
            }
        }
        splitter.failure.map_or(Ok(true), Err)
    },
};

/// A descriptor and an offset.
type Parts = [Value; 2];

struct Splitter<'l> {
    layout: &'l DataLayout,
    known: FxHashMap<Value, Parts>,
    failure: Option<Diagnostic>,
}

impl Splitter<'_> {
    fn parts(&self, builder: &mut Builder, pointer: &Value) -> Parts {
        if let Some(parts) = self.known.get(pointer) {
            return parts.clone();
        }
        let bits = builder.cast(CastOp::PtrToInt, pointer, ALL_BITS);
        let high = builder.binary_with(BinaryOp::LShr, &bits, 32);
        let high = builder.cast(CastOp::Trunc, &high, Type::Int(128));
        [
            builder.cast(CastOp::IntToPtr, &high, DESCRIPTOR),
            builder.cast(CastOp::Trunc, &bits, Type::I32),
        ]
    }

    /// Stands for the instruction `id`, whose result has these parts.
    fn join(&mut self, builder: &mut Builder, id: InstId, parts: Parts) -> Value {
        let high = builder.cast(CastOp::PtrToInt, &parts[0], Type::Int(128));
        let [high, low] = [&high, &parts[1]].map(|part| builder.cast(CastOp::ZExt, part, ALL_BITS));
        let high = builder.binary_with(BinaryOp::Shl, &high, 32);
        let bits = builder.binary(BinaryOp::Or, &high, &low);
        let pointer = builder.cast(CastOp::IntToPtr, &bits, FAT);
        self.known.extend([(Value::Inst(id), parts.clone()), (pointer.clone(), parts)]);
        pointer
    }

    fn visit(&mut self, builder: &mut Builder, id: InstId) -> Option<Value> {
        let inst = builder.function[id].clone();
        if inst.pointer().is_some_and(|pointer| builder.type_of(pointer) == FAT) {
            let outcome = self.access(builder, &inst);
            return outcome
                .map_err(|why| self.failure = Some(Diagnostic::error(inst.span, why)))
                .ok();
        }
        let (operands, zero) = (&inst.operands, Value::int(Type::I32, 0));
        if inst.intrinsic() == Some("amdgcn.load.to.lds")
            && operands.len() == 5
            && builder.type_of(&operands[0]) == FAT
        {
            let [descriptor, offset] = self.parts(builder, &operands[0]);
            let arguments =
                [&[descriptor], &operands[1..3], &[offset, zero], &operands[3..]].concat();
            return Some(builder.intrinsic(
                "llvm.amdgcn.raw.ptr.buffer.load.lds",
                Type::Void,
                &arguments,
            ));
        }
        let parts = match &inst.op {
            _ if inst.ty != FAT => return None,
            Op::Phi(_) => {
                let phis = [DESCRIPTOR, Type::I32].map(|ty| Value::Inst(builder.phi(ty)));
                self.known.insert(Value::Inst(id), phis);
                return None;
            }
            Op::Cast(CastOp::AddrSpaceCast) if builder.type_of(&operands[0]) == DESCRIPTOR => {
                [operands[0].clone(), zero]
            }
            Op::Call(_) if inst.intrinsic() == Some("amdgcn.make.buffer.rsrc") => {
                [builder.intrinsic("llvm.amdgcn.make.buffer.rsrc", DESCRIPTOR, inst.args()), zero]
            }
            // The offset moves as any pointer of 32 bits would.
            Op::GetElementPtr(_) => {
                let ([descriptor, offset], short) =
                    (self.parts(builder, &operands[0]), Type::Ptr(space::LOCAL));
                let base = builder.cast(CastOp::IntToPtr, &offset, short.clone());
                let moved =
                    builder.emit(inst.op.clone(), short, [&[base], &operands[1..]].concat());
                [descriptor, builder.cast(CastOp::PtrToInt, &moved, Type::I32)]
            }
            Op::Select => {
                let [yes, no] = [1, 2].map(|side| self.parts(builder, &operands[side]));
                [0, 1].map(|part| match yes[part] == no[part] {
                    true => yes[part].clone(),
                    false => builder.select(&operands[0], &yes[part], &no[part]),
                })
            }
            _ => return None,
        };
        Some(self.join(builder, id, parts))
    }

    fn access(&self, builder: &mut Builder, inst: &Inst) -> Result<Value, String> {
        let access = inst.op.access().expect("only an access has a pointer");
        let parts = self.parts(builder, inst.pointer().expect("it is fat"));
        if self.layout.store_size(builder.function.access_type(inst)) > LARGEST_ACCESS {
            return Err(format!("an access to a buffer may have {LARGEST_ACCESS} bytes at most"));
        }
        let is_update = !matches!(inst.op, Op::Load(_) | Op::Store(_));
        let is_shared = access.volatile || (access.ordering.is_some() && !is_update);
        let place = Place { parts, policy: if is_shared { VOLATILE } else { 0 } };
        let mut orderings: Vec<Ordering> = access.ordering.into_iter().collect();
        if let Op::CmpXchg { failure, .. } = inst.op {
            orderings.push(failure);
        }
        fence(builder, access, &orderings, Ordering::Release);
        let result = match &inst.op {
            Op::Load(_) => self.load(builder, &place, &inst.ty, 0),
            Op::Store(_) => self.store(builder, &place, &inst.operands[0], 0),
            Op::AtomicRmw(operation, _) => {
                let name =
                    update_name(*operation).ok_or("no buffer instruction does this update")?;
                place.call(builder, &format!("atomic.{name}"), &inst.ty, &inst.operands[1..], 0)
            }
            _ => self.compare_exchange(builder, &place, inst),
        };
        fence(builder, access, &orderings, Ordering::Acquire);
        Ok(result)
    }

    fn compare_exchange(&self, builder: &mut Builder, place: &Place, inst: &Inst) -> Value {
        let ty = builder.type_of(&inst.operands[1]);
        let integer = Type::Int(self.layout.bits(&ty) as u32);
        let values =
            [2, 1].map(|index| builder.reinterpret(self.layout, &inst.operands[index], &integer));
        let old = place.call(builder, "atomic.cmpswap", &integer, &values, 0);
        let worked = builder.compare(IntPredicate::Eq, &old, &values[1]);
        let old = builder.reinterpret(self.layout, &old, &ty);
        aggregate(builder, &inst.ty, vec![old, worked])
    }

    fn load(&self, builder: &mut Builder, place: &Place, ty: &Type, start: u64) -> Value {
        if ty.is_aggregate() {
            let member = |index| {
                let at = start + self.layout.member_offset(ty, index);
                Some(self.load(builder, place, ty.member(index)?, at))
            };
            let members = (0..ty.member_count()).filter_map(member).collect();
            return aggregate(builder, ty, members);
        }
        let whole = Type::Int(8 * self.layout.store_size(ty) as u32);
        let mut bits: Option<Value> = None;
        for (at, piece) in pieces(self.layout.store_size(ty)) {
            let loaded = place.call(builder, "load", &piece, &[], start + at);
            let loaded = builder.reinterpret(
                self.layout,
                &loaded,
                &Type::Int(self.layout.bits(&piece) as u32),
            );
            let loaded = builder.cast(CastOp::ZExt, &loaded, whole.clone());
            bits = Some(match bits {
                None => loaded,
                Some(below) => {
                    let raised = builder.binary_with(BinaryOp::Shl, &loaded, 8 * at as i64);
                    builder.binary(BinaryOp::Or, &below, &raised)
                }
            });
        }
        let bits = bits.expect("a scalar or a vector has a byte");
        let bits = builder.cast(CastOp::Trunc, &bits, Type::Int(self.layout.bits(ty) as u32));
        builder.reinterpret(self.layout, &bits, ty)
    }

    fn store(&self, builder: &mut Builder, place: &Place, value: &Value, start: u64) -> Value {
        let ty = builder.type_of(value);
        if ty.is_aggregate() {
            for (index, member) in
                (0..ty.member_count()).filter_map(|it| Some((it, ty.member(it)?)))
            {
                let op = Op::ExtractValue([index as u32].into_iter().collect());
                let member = builder.emit(op, member.clone(), [value.clone()]);
                self.store(builder, place, &member, start + self.layout.member_offset(&ty, index));
            }
            return value.clone();
        }
        let bits =
            builder.reinterpret(self.layout, value, &Type::Int(self.layout.bits(&ty) as u32));
        let bits =
            builder.cast(CastOp::ZExt, &bits, Type::Int(8 * self.layout.store_size(&ty) as u32));
        for (at, piece) in pieces(self.layout.store_size(&ty)) {
            let lowered = builder.binary_with(BinaryOp::LShr, &bits, 8 * at as i64);
            let part =
                builder.cast(CastOp::Trunc, &lowered, Type::Int(self.layout.bits(&piece) as u32));
            let part = builder.reinterpret(self.layout, &part, &piece);
            place.call(builder, "store", &Type::Void, &[part], start + at);
        }
        value.clone()
    }
}

struct Place {
    parts: Parts,
    policy: i64,
}

impl Place {
    fn call(
        &self,
        builder: &mut Builder,
        name: &str,
        result: &Type,
        data: &[Value],
        at: u64,
    ) -> Value {
        let offset = builder.binary_with(BinaryOp::Add, &self.parts[1], at as i64);
        let [zero, policy] = [0, self.policy].map(|number| Value::int(Type::I32, number));
        let arguments = [data, &[self.parts[0].clone(), offset, zero, policy]].concat();
        builder.intrinsic(&format!("llvm.amdgcn.raw.ptr.buffer.{name}"), result.clone(), &arguments)
    }
}

/// The accesses that move so many bytes, each with where it starts.
fn pieces(bytes: u64) -> Vec<(u64, Type)> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while at < bytes {
        let (size, ty) = match (bytes - at).min(16) {
            left @ 8.. => (left / 4 * 4, Type::vector(left as u32 / 4, Type::I32)),
            left => (1 << left.ilog2(), Type::Int(8 << left.ilog2())),
        };
        pieces.push((at, ty));
        at += size;
    }
    pieces
}

fn aggregate(builder: &mut Builder, ty: &Type, members: Vec<Value>) -> Value {
    (0..).zip(members).fold(Constant::poison(ty.clone()).into(), |whole, (index, member)| {
        builder.emit(Op::InsertValue([index].into_iter().collect()), ty.clone(), [whole, member])
    })
}

/// The intrinsics have no ordering, so fences around them give it.
fn fence(builder: &mut Builder, access: &Access, orderings: &[Ordering], half: Ordering) {
    if orderings.iter().any(|it| [half, Ordering::AcqRel, Ordering::SeqCst].contains(it)) {
        builder.emit(Op::Fence { ordering: half, scope: access.scope.clone() }, Type::Void, []);
    }
}

fn update_name(operation: AtomicOp) -> Option<&'static str> {
    use AtomicOp::*;
    Some(match operation {
        Xchg => "swap",
        Max => "smax",
        Min => "smin",
        UIncWrap => "inc",
        UDecWrap => "dec",
        Add | Sub | And | Or | Xor | UMax | UMin | FAdd | FMin | FMax => operation.keyword(),
        _ => return None,
    })
}
