//! Builds the selected nodes that a matched pattern's result tree describes.

use smallvec::SmallVec;

use super::Match;
use super::host::DagHost;
use crate::codegen::Context;
use crate::dag::{
    Flags, InstructionId, Node, Opcode, PatternId, Payload, Register, SubRegister, Value, ValueType,
};
use crate::patterns::fragment::{self, Subject};
use crate::patterns::{InstructionFlags, Pseudo, ResultKind, ResultNode, TransformId};

const ORDERED: InstructionFlags = InstructionFlags::MAY_LOAD
    .union(InstructionFlags::MAY_STORE)
    .union(InstructionFlags::SIDE_EFFECTS);

/// The replacement for `root`. A fault in the pattern fails the function.
pub(super) fn instantiate(
    cx: &mut Context,
    id: PatternId,
    root: &Node,
    found: &Match,
) -> Option<Value> {
    let set = cx.env.set;
    let pattern = &set[id];
    let mut chained: SmallVec<[Node; 1]> = SmallVec::new();
    let mut incoming: SmallVec<[Value; 2]> = SmallVec::new();
    for node in found.covered.iter().map(|&id| &cx[id]) {
        let Some(chain) = node.chain_in() else { continue };
        chained.push(node.clone());
        if !found.covered.contains(&chain.node) {
            incoming.push(chain);
        }
    }
    let instructions = || {
        pattern.result.walk().filter_map(|tree| match tree.kind {
            ResultKind::Instruction(id) if set[id].pseudo.is_none() => Some((tree, &set[id])),
            _ => None,
        })
    };
    // The first instruction that is ordered, or else the first.
    let main = instructions().min_by_key(|(_, instruction)| !instruction.has(ORDERED));
    let mut builder = Builder {
        chain: (!chained.is_empty()).then(|| cx.token_factor(&incoming)),
        memory: chained
            .iter()
            .find(|node| node.memory().is_some())
            .map(|node| node.payload.clone()),
        main: main.map(|(tree, _)| tree),
        glue: None,
        pointer: cx.env.pointer_type(0),
        top: &pattern.result,
        unmatched: &root.data_operands()[pattern.source.children.len()..],
        cx,
        root,
        found,
    };
    let top = builder.build(&pattern.result)?;
    let Builder { cx, chain, glue, .. } = builder;

    let mut results: SmallVec<[Value; 2]> = SmallVec::new();
    for old in root.results() {
        let index = usize::from(old.result);
        let new = match old.ty {
            ValueType::CHAIN => chain,
            ValueType::GLUE => glue,
            _ if index == 0 && top.ty != ValueType::CHAIN => Some(top),
            _ => cx[top].results().nth(index).filter(|result| result.ty.is_data()),
        };
        // An instruction may lack a result that nothing reads, as an atomic without a return does.
        results.push(match new {
            Some(new) => new,
            None if !cx.is_used(old) => cx.undef(old.ty),
            None => {
                return cx.fail(format!(
                    "the result `{}` lacks a value that is used",
                    pattern.result_text
                ));
            }
        });
    }
    for folded in chained.iter().filter(|node| node.id != root.id) {
        cx.also_replace(folded.chain_out()?, chain?);
    }
    Some(cx.merge(&results))
}

struct Builder<'c, 'a> {
    cx: &'c mut Context<'a>,
    root: &'c Node,
    found: &'c Match,
    top: &'c ResultNode,
    /// The root's operands beyond those that the source names.
    unmatched: &'c [Value],
    /// The instruction that takes the root's chain, glue and memory operand.
    main: Option<&'c ResultNode>,
    chain: Option<Value>,
    glue: Option<Value>,
    memory: Option<Payload>,
    /// The type of a generic pointer.
    pointer: ValueType,
}

impl Builder<'_, '_> {
    fn build(&mut self, tree: &ResultNode) -> Option<Value> {
        let ty = self.types(tree).next().unwrap_or(ValueType::I32);
        Some(match tree.kind {
            ResultKind::Instruction(id) => match self.cx.env.set[id].pseudo {
                Some(pseudo) => self.build_pseudo(tree, pseudo, ty)?,
                None => self.build_instruction(tree, id)?,
            },
            ResultKind::Binding { binding, immediate } => {
                let value = self.found.bindings[binding.index()]?;
                match self.cx[value].bits().filter(|_| immediate) {
                    Some(bits) => self.cx.target_constant(bits as i128, value.ty),
                    None => value,
                }
            }
            ResultKind::Int(value) => {
                self.cx.target_constant(value.into(), ValueType::int(ty.bits().max(1)))
            }
            ResultKind::Register(id) => self.cx.register(Register::Named(id), ty),
            ResultKind::Undefined => self.cx.multi(Opcode::ImplicitDef, &[ty], &[]),
            ResultKind::Transform(id) => {
                let argument = self.build(tree.children.first()?)?;
                self.transform(id, argument)?
            }
            ResultKind::NoRegister | ResultKind::SubRegIndex(_) | ResultKind::RegisterClass(_) => {
                return self.cx.fail(
                    "a pattern's result has a class, an index or `zero_reg` where a value belongs",
                );
            }
        })
    }

    /// `iPTR` at the top is whatever the root has; below, it is the generic pointer.
    fn types(&self, tree: &ResultNode) -> impl Iterator<Item = ValueType> {
        let at_top = std::ptr::eq(tree, self.top) && self.root.ty().is_data();
        let pointer = if at_top { self.root.ty() } else { self.pointer };
        tree.types.iter().map(move |ty| ty.or(pointer))
    }

    /// What stands for the root is as divergent as the root, whatever its operands are.
    fn flags(&self, tree: &ResultNode) -> Flags {
        let is_outer = std::ptr::eq(tree, self.top) || self.is_main(tree);
        if is_outer && self.root.divergent { Flags::DIVERGENT } else { Flags::empty() }
    }

    fn is_main(&self, tree: &ResultNode) -> bool {
        self.main.is_some_and(|main| std::ptr::eq(main, tree))
    }

    fn build_instruction(&mut self, tree: &ResultNode, id: InstructionId) -> Option<Value> {
        let instruction = &self.cx.env.set[id];
        let mut operands: SmallVec<[Value; 16]> = SmallVec::new();
        for child in &tree.children {
            operands.push(self.build(child)?);
        }
        let mut types: SmallVec<[ValueType; 4]> = SmallVec::new();
        self.types(tree).for_each(|ty| types.push(ty));
        let is_main = self.is_main(tree);
        let is_chained = self.chain.is_some() && (is_main || instruction.has(ORDERED));
        let makes_glue = is_main && self.root.types.last() == Some(&ValueType::GLUE);
        if is_main && instruction.has(InstructionFlags::VARIADIC) {
            operands.extend_from_slice(self.unmatched);
        }
        if is_main {
            operands.extend(self.incoming_glue());
        }
        if is_chained {
            operands.insert(0, self.chain?);
            types.push(ValueType::CHAIN);
        }
        if makes_glue {
            types.push(ValueType::GLUE);
        }
        if types.is_empty() {
            return self
                .cx
                .fail(format!("{} has no result for its pattern to use", instruction.name));
        }
        let payload = self.memory.clone().filter(|_| is_chained).unwrap_or_default();
        let flags = self.flags(tree);
        let value = self.cx.create(Opcode::Machine(id), &types, &operands, payload, flags);
        if is_chained {
            self.chain = Some(self.cx.chain_of(value));
        }
        if makes_glue {
            self.glue = Some(self.cx.result(value, types.len() - 1));
        }
        Some(value)
    }

    /// The root's glue, followed by the copies into the fixed registers that the source names.
    fn incoming_glue(&mut self) -> Option<Value> {
        let mut glue = self.root.operands.last().copied().filter(|last| last.ty == ValueType::GLUE);
        for &(register, value) in &self.found.in_registers {
            let register = self.cx.register(Register::Named(register), value.ty);
            let operands: SmallVec<[Value; 4]> =
                [self.cx.entry(), register, value].into_iter().chain(glue).collect();
            let copy =
                self.cx.multi(Opcode::CopyToReg, &[ValueType::CHAIN, ValueType::GLUE], &operands);
            glue = Some(self.cx.result(copy, 1));
        }
        glue
    }

    fn build_pseudo(&mut self, tree: &ResultNode, pseudo: Pseudo, ty: ValueType) -> Option<Value> {
        let set = self.cx.env.set;
        let (mut operands, mut parts, mut class) = (Vec::new(), Vec::new(), None);
        for child in &tree.children {
            match child.kind {
                ResultKind::RegisterClass(id) => class = Some(id),
                ResultKind::SubRegIndex(id) => {
                    parts.push(SubRegister {
                        offset: set[id].offset as u16,
                        size: set[id].bits as u16,
                    });
                }
                _ => operands.push(self.build(child)?),
            }
        }
        let (opcode, payload) = match (pseudo, operands.len(), class, &parts[..]) {
            (Pseudo::ImplicitDef, 0, ..) => (Opcode::ImplicitDef, Payload::None),
            (Pseudo::Copy, 1, ..) => (Opcode::CopyToRegClass, Payload::None),
            (Pseudo::CopyToRegClass, 1, Some(class), _) => {
                (Opcode::CopyToRegClass, Payload::Class(class))
            }
            (Pseudo::ExtractSubreg, 1, _, &[part]) => {
                (Opcode::ExtractSubreg, Payload::SubRegister(part))
            }
            (Pseudo::InsertSubreg, 2, _, &[part]) => {
                (Opcode::InsertSubreg, Payload::SubRegister(part))
            }
            (Pseudo::RegSequence, count, Some(class), _) if count == parts.len() => {
                (Opcode::RegSequence, Payload::Tuple(class, parts.into()))
            }
            _ => {
                return self.cx.fail(format!(
                    "a pattern gives {} the wrong operands",
                    set[set.pseudo(pseudo)].name
                ));
            }
        };
        let flags = self.flags(tree);
        Some(self.cx.create(opcode, &[ty], &operands, payload, flags))
    }

    fn transform(&mut self, id: TransformId, argument: Value) -> Option<Value> {
        let transform = &self.cx.env.set[id];
        let host = DagHost(self.cx);
        let problem = match transform.code.evaluate(&host, &Subject::of(DagHost::wrap(argument))) {
            Ok(fragment::Value::Node(node)) => return Some(host.value(node)),
            Ok(fragment::Value::Constant(fragment::Constant { bits, ty, is_target: true })) => {
                return Some(self.cx.target_constant(bits as i128, ty));
            }
            Ok(fragment::Value::Constant(constant)) => {
                return Some(self.cx.constant(constant.bits, constant.ty));
            }
            Ok(_) => "it returns no node".to_owned(),
            Err(opaque) => opaque.0,
        };
        self.cx.fail(format!("the transform {} cannot run: {problem}", transform.name))
    }
}
