//! The guards that many rules share. Each is a question of `dag/inspect.rs` with its words.

use std::ops::RangeInclusive;

use super::{Term, is_listening, note, require};
use crate::codegen::Context;
use crate::dag::{AccessFlags, CondCode, Dag, Flags, MemoryAccess, Node, Opcode, Value, ValueType};

impl Dag {
    /// The first `N` operands of an `opcode` node.
    #[track_caller]
    pub fn require_op<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let operands = self.as_op(value, opcode);
        require!(operands, "{} is [|{}, not ]the result of {}", value, Term::Kind(value), opcode)
    }

    /// The opcode, if it is among `opcodes`.
    #[track_caller]
    pub fn require_one_of(&self, value: Value, opcodes: &[Opcode]) -> Option<Opcode> {
        let opcode =
            Some(self.opcode(value)).filter(|it| opcodes.contains(it) && value.result == 0);
        let names = || opcodes.iter().map(|it| it.name()).collect::<Vec<_>>().join(" or ");
        require!(opcode, "{} is {}[|, not the result of {}]", value, Term::Kind(value), names())
    }

    /// [`Dag::require_op`] for a value with no other use.
    #[track_caller]
    pub fn require_sole<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let operands = self.require_op(value, opcode)?;
        self.require_one_use(value)?;
        Some(operands)
    }

    /// The left operand and the constant of `opcode x, constant`.
    #[track_caller]
    pub fn require_op_imm(&self, value: Value, opcode: Opcode) -> Option<(Value, u128)> {
        let [x, y] = self.require_op(value, opcode)?;
        Some((x, self.require_uint(y)?))
    }

    /// The shifted value and the amount of a shift by a constant.
    #[track_caller]
    pub fn require_shift(&self, value: Value, opcode: Opcode) -> Option<(Value, u32)> {
        self.require_op::<2>(value, opcode)?;
        require!(
            self.as_shift(value, opcode),
            "{} [shifts|does not shift] by a constant below its width",
            value
        )
    }

    #[track_caller]
    pub fn require_not(&self, value: Value) -> Option<Value> {
        require!(self.as_not(value), "{} [is|is not] a complement, an xor with -1", value)
    }

    #[track_caller]
    pub fn require_negation(&self, value: Value) -> Option<Value> {
        require!(self.as_negation(value), "{} [is|is not] a subtraction from 0", value)
    }

    #[track_caller]
    pub fn require_setcc(&self, value: Value) -> Option<(Value, Value, CondCode)> {
        self.require_op::<3>(value, Opcode::SetCc)?;
        self.as_setcc(value)
    }

    #[track_caller]
    pub fn require_lane(&self, value: Value) -> Option<(Value, u32)> {
        require!(
            self.as_lane(value),
            "{} [is|is not] a lane of a vector at a constant index",
            value
        )
    }

    #[track_caller]
    pub fn require_constant(&self, value: Value) -> Option<()> {
        require!(self.is_constant(value), "{} [is|is not] a constant", value)
    }

    #[track_caller]
    pub fn require_uint(&self, value: Value) -> Option<u128> {
        require!(self.as_uint(value), "{} [is|is not] an integer constant", value)
    }

    #[track_caller]
    pub fn require_int(&self, value: Value) -> Option<i128> {
        require!(self.as_int(value), "{} [is|is not] an integer constant", value)
    }

    #[track_caller]
    pub fn require_float(&self, value: Value) -> Option<f64> {
        require!(self.as_float(value), "{} [is|is not] a floating-point constant", value)
    }

    #[track_caller]
    pub fn require_zero(&self, value: Value) -> Option<()> {
        require!(self.is_zero(value), "{} [is|is not] zero", value)
    }

    #[track_caller]
    pub fn require_same(&self, x: Value, y: Value) -> Option<()> {
        require!(x == y, "[both sides use {}|{} and {} are different values]", x, x, y)
    }

    #[track_caller]
    pub fn require_one_use(&self, value: Value) -> Option<()> {
        require!(
            self.has_one_use(value),
            "{} has [one use|{} uses, so it would still have to be computed]",
            value,
            self.users(value).count()
        )
    }

    /// Each of `values` has all of `flags`.
    #[track_caller]
    pub fn require_flags(&self, values: &[Value], flags: Flags) -> Option<()> {
        let missing = |value: &Value| flags - self[*value].flags;
        let holds = values.iter().all(|value| missing(value).is_empty());
        if is_listening() {
            let lacking: Vec<_> =
                values.iter().filter(|value| !missing(value).is_empty()).collect();
            let (sentence, about, flags) = match (&lacking[..], values) {
                ([], [x, y, ..]) => ("{} and {} have {}", vec![x, y], flags),
                ([], _) => ("{} has {}", values.iter().collect(), flags),
                (&[x, y, ..], _) if missing(x) == missing(y) => {
                    ("neither {} nor {} has {}", vec![x, y], missing(x))
                }
                (&[x, ..], _) => ("{} lacks {}", vec![x], missing(x)),
            };
            let about = about.into_iter().map(|&value| Term::Value(value));
            note(holds, sentence, about.chain([super::Mention::term(&flags)]).collect());
        }
        holds.then_some(())
    }

    #[track_caller]
    pub fn require_type(&self, value: Value, ty: ValueType) -> Option<()> {
        require!(value.ty == ty, "{} has type {}[|, not {}]", value, value.ty, ty)
    }

    /// The type of a scalar with so many bits.
    #[track_caller]
    pub fn require_width(&self, value: Value, bits: RangeInclusive<u32>) -> Option<ValueType> {
        let (ty, least, most) = (value.ty, *bits.start(), *bits.end());
        let fits = !ty.is_vector() && bits.contains(&ty.bits());
        require!(fits, "{} has type {}[|, not a scalar of {} to {} bits]", value, ty, least, most)?;
        Some(ty)
    }

    #[track_caller]
    pub fn require_scalar(&self, value: Value) -> Option<()> {
        require!(!value.ty.is_vector(), "{} is a [scalar|vector]", value)
    }

    #[track_caller]
    pub fn require_vector(&self, value: Value) -> Option<()> {
        require!(value.ty.is_vector(), "{} is a [vector|scalar]", value)
    }

    #[track_caller]
    pub fn require_uniform(&self, value: Value) -> Option<()> {
        require!(
            !self[value].divergent,
            "{} [is uniform|differs between lanes: {}]",
            value,
            Term::Divergence(value)
        )
    }

    #[track_caller]
    pub fn require_divergent(&self, value: Value) -> Option<()> {
        require!(
            self[value].divergent,
            "{} [differs between lanes|is uniform, so it is work for the scalar unit]",
            value
        )
    }

    #[track_caller]
    pub fn require_non_negative(&self, value: Value) -> Option<()> {
        require!(self.known_bits(value).is_non_negative(), "{} [is never|may be] negative", value)
    }

    /// All but its low `bits` are known to be zero.
    #[track_caller]
    pub fn require_fits(&self, value: Value, bits: u32) -> Option<()> {
        let fits = self.known_bits(value).active_bits() <= bits;
        require!(
            fits,
            "{} [fits|is not known to fit] in {} bits[|: {}]",
            value,
            bits,
            Term::UnknownBits(value)
        )
    }

    /// It is the sign extension of its low `bits`.
    #[track_caller]
    pub fn require_fits_signed(&self, value: Value, bits: u32) -> Option<()> {
        let fits = self.significant_bits(value) <= bits;
        require!(
            fits,
            "{} [fits|is not known to fit] in {} signed bits[|: {}]",
            value,
            bits,
            Term::UnknownBits(value)
        )
    }
}

impl Node {
    #[track_caller]
    pub fn require_flags(&self, flags: Flags) -> Option<()> {
        let missing = flags - self.flags;
        require!(missing.is_empty(), "{} [has {}|lacks {}]", self, flags, missing)
    }

    #[track_caller]
    pub fn require_memory(&self) -> Option<&MemoryAccess> {
        self.memory().or_else(|| require!(None, "{} does not touch memory", self))
    }

    /// The access, if it may be narrowed, merged or dropped.
    #[track_caller]
    pub fn require_simple(&self) -> Option<&MemoryAccess> {
        let access = self.require_memory()?;
        let kind = if access.atomic.is_some() { "atomic" } else { "volatile" };
        require!(access.is_simple(), "{} is [neither volatile nor atomic|{}]", self, kind)?;
        Some(access)
    }

    /// The access, if it moves a `ty` as it is.
    #[track_caller]
    pub fn require_whole(&self, ty: ValueType) -> Option<&MemoryAccess> {
        let access = self.require_memory()?;
        require!(access.ty == ty, "{} [neither extends nor|extends or] truncates", self)?;
        Some(access)
    }

    #[track_caller]
    pub fn require_align(&self, bytes: u32) -> Option<()> {
        let align = self.require_memory()?.align;
        require!(align >= bytes, "{} is aligned to {} bytes[|, and needs {}]", self, align, bytes)
    }

    #[track_caller]
    pub fn require_space(&self, space: u32) -> Option<()> {
        let own = self.require_memory()?.address_space;
        require!(own == space, "{} is in address space {}[|, not {}]", self, own, space)
    }
}

impl MemoryAccess {
    #[track_caller]
    pub fn require_natural_alignment(&self) -> Option<()> {
        let (align, bytes) = (self.align, self.ty.bytes());
        require!(
            align >= bytes,
            "the address is aligned to {} bytes[|, and one access of {} needs {}]",
            align,
            self.ty,
            bytes
        )
    }
}

impl Context<'_> {
    /// Nothing writes what the load reads while the function runs.
    #[track_caller]
    pub fn require_invariant(&self, load: &Node) -> Option<()> {
        let is_invariant = load.require_memory()?.flags.contains(AccessFlags::INVARIANT);
        require!(
            is_invariant,
            "[what {} reads never changes|{}]",
            load,
            Term::Changeable(load.value())
        )
    }

    #[track_caller]
    pub fn require_legal(&self, opcode: Opcode, ty: ValueType) -> Option<()> {
        require!(self.env.is_legal(opcode, ty), "the target [has|has no] {} on {}", opcode, ty)
    }

    #[track_caller]
    pub fn require_legal_or_custom(&self, opcode: Opcode, ty: ValueType) -> Option<()> {
        require!(
            self.env.is_legal_or_custom(opcode, ty),
            "the target [has|has no] {} on {}",
            opcode,
            ty
        )
    }

    #[track_caller]
    pub fn require_legal_type(&self, ty: ValueType) -> Option<()> {
        require!(self.env.is_type_legal(ty), "[a|no] register holds {}", ty)
    }

    #[track_caller]
    pub fn require_types_legalized(&self) -> Option<()> {
        require!(self.types_are_legal(), "types [are|are not yet] legalized")
    }

    #[track_caller]
    pub fn require_types_not_legalized(&self) -> Option<()> {
        require!(!self.types_are_legal(), "types are [not yet|already] legalized")
    }

    #[track_caller]
    pub fn require_operations_legalized(&self) -> Option<()> {
        require!(self.operations_are_legal(), "operations [are|are not yet] legalized")
    }

    #[track_caller]
    pub fn require_operations_not_legalized(&self) -> Option<()> {
        require!(!self.operations_are_legal(), "operations are [not yet|already] legalized")
    }
}
