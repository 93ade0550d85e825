//! Answers a code fragment's questions from the DAG being selected.

use crate::codegen::{Context, Term, fact, guard, require};
use crate::dag::{AccessFlags, CondCode, MemoryAccess, Opcode, Payload, Value, ValueType};
use crate::ir::Ordering;
use crate::patterns::fragment::{self, Handle, Host, NodeQuery, Subject};

pub(super) struct DagHost<'c, 'a>(pub &'c Context<'a>);

impl DagHost<'_, '_> {
    pub fn wrap(value: Value) -> fragment::Value {
        handle(value).into()
    }

    pub fn value(&self, handle: Handle) -> Value {
        self.0[handle.node].result(handle.result.into())
    }

    /// Says what the code has asked about. It stops at the test that fails, so the last fact is its
    /// reason, whichever answer it wanted.
    fn tell(&self, value: Value, query: NodeQuery) -> Option<()> {
        let (cx, node) = (self.0, &self.0[value]);
        match query {
            NodeQuery::Flag(flag) => node.require_flags(flag.in_dag()),
            NodeQuery::Divergent => cx.require_uniform(value),
            NodeQuery::Invariant => cx.require_invariant(node),
            NodeQuery::NeverNan => {
                require!(cx.is_never_nan(value), "{} [is never|may be] NaN", value)
            }
            NodeQuery::NeverSignallingNan => require!(
                cx.is_never_signalling_nan(value),
                "{} [is never|may be] a signalling NaN",
                value
            ),
            NodeQuery::ValueUses | NodeQuery::NodeUses => match cx.users(value).count() {
                0 => fact!("{} has no use", value),
                1 => fact!("{} has one use", value),
                2 => fact!("{} has two uses", value),
                count => fact!("{} has {} uses", value, count),
            },
            NodeQuery::KnownZero => fact!(
                "{} may need {} bits: {}",
                value,
                cx.known_bits(value).active_bits(),
                Term::UnknownBits(value)
            ),
            NodeQuery::SignBits => {
                fact!("{} may need {} signed bits", value, cx.significant_bits(value))
            }
            NodeQuery::Alignment => fact!("{} is aligned to {} bytes", value, node.memory()?.align),
            NodeQuery::AddressSpace => {
                fact!("{} is in address space {}", value, node.memory()?.address_space)
            }
            NodeQuery::Volatile => node.require_simple().map(drop),
            _ => None,
        }
    }

    fn access_query(&self, access: &MemoryAccess, query: NodeQuery) -> Option<u32> {
        let has = |flag| access.flags.contains(flag).into();
        Some(match query {
            NodeQuery::AddressSpace => access.address_space,
            NodeQuery::Alignment => access.align,
            NodeQuery::Volatile => has(AccessFlags::VOLATILE),
            NodeQuery::Invariant => has(AccessFlags::INVARIANT),
            NodeQuery::NonTemporal => has(AccessFlags::NON_TEMPORAL),
            NodeQuery::Extension => access.extension as u32,
            NodeQuery::Ordering => match access.atomic.as_ref().map(|atomic| atomic.ordering) {
                None => 0,
                Some(Ordering::Unordered) => 1,
                Some(Ordering::Monotonic) => 2,
                Some(Ordering::Acquire) => 4,
                Some(Ordering::Release) => 5,
                Some(Ordering::AcqRel) => 6,
                Some(Ordering::SeqCst) => 7,
            },
            NodeQuery::SyncScope => match access.atomic.as_ref().map_or("", |atomic| &atomic.scope)
            {
                "singlethread" => 0,
                "" => 1,
                name => self.0.env.target.sync_scope_id(name)?.into(),
            },
            _ => return None,
        })
    }
}

impl Host for DagHost<'_, '_> {
    fn query(&self, name: &str) -> Option<i64> {
        let Context { env, state, function, .. } = self.0;
        let own = |name: &str| match name {
            "allowUnsafeFPMath" => Some(function.attributes.is_true("unsafe-fp-math").into()),
            _ => env.target.function_query(state, name).or_else(|| env.subtarget.query(name)),
        };
        env.set.platform.answer(name, own)
    }

    fn call(&self, name: &str, arguments: &[fragment::Value]) -> Option<fragment::Value> {
        let adapter = self.0.env.set.platform.adapter.as_ref();
        if let Some(code) = adapter.and_then(|adapter| adapter.calls.get(name)) {
            let node = Some(*arguments.first()?);
            return code
                .evaluate(self, &Subject { node, operands: arguments, ..Subject::default() })
                .ok();
        }
        let Some(&fragment::Value::Node(node)) = arguments.last() else { return None };
        self.0.env.target.node_query(self.0, name, self.value(node)).map(fragment::Value::from)
    }

    fn node(&self, handle: Handle, query: NodeQuery) -> Option<u128> {
        let (dag, value) = (&self.0.dag, self.value(handle));
        let node = &dag[value];
        if guard::is_listening() {
            self.tell(value, query);
        }
        Some(match (query, &node.payload) {
            (NodeQuery::ConstantBits, _) => node.bits()?,
            (NodeQuery::ValueUses, _) => dag.users(value).count() as u128,
            (NodeQuery::NodeUses, _) => dag.uses(node.id).len() as u128,
            (NodeQuery::OperandCount, _) => node.operands.len() as u128,
            (NodeQuery::Divergent, _) => node.divergent.into(),
            (NodeQuery::Flag(flag), _) => node.flags.contains(flag.in_dag()).into(),
            (NodeQuery::KnownZero, _) => dag.known_bits(value).zero,
            (NodeQuery::KnownOne, _) => dag.known_bits(value).one,
            (NodeQuery::SignBits, _) => dag.sign_bits(value).into(),
            (NodeQuery::NeverNan, _) => dag.is_never_nan(value).into(),
            (NodeQuery::NeverSignallingNan, _) => dag.is_never_signalling_nan(value).into(),
            (NodeQuery::AddressSpace, &Payload::AddressSpaces { to, .. }) => to.into(),
            (NodeQuery::SourceAddressSpace, &Payload::AddressSpaces { from, .. }) => from.into(),
            _ => self.access_query(node.memory()?, query)?.into(),
        })
    }

    fn opcode(&self, handle: Handle) -> Option<Opcode> {
        Some(self.0[handle.node].opcode)
    }

    fn operand(&self, of: Handle, index: usize) -> Option<Handle> {
        self.0[of.node].operands.get(index).copied().map(handle)
    }

    fn value_type(&self, handle: Handle) -> Option<ValueType> {
        self.0[handle.node].types.get(usize::from(handle.result)).copied()
    }

    fn carried_type(&self, handle: Handle) -> Option<ValueType> {
        let value = self.value(handle);
        self.0.as_type(value).or(self.0[value].memory().map(|access| access.ty))
    }

    fn cond_code(&self, handle: Handle) -> Option<CondCode> {
        self.0.as_cond_code(self.value(handle))
    }
}

fn handle(value: Value) -> Handle {
    Handle { node: value.node, result: value.result as u8 }
}
