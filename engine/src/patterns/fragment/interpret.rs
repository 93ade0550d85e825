//! Runs statements and evaluates expressions.

use smallvec::SmallVec;

use super::integer::IntType;
use super::syntax::{Binary, Expression, Statement};
use super::value::{ApInt, Object};
use super::{Host, Int, Opaque, Open, Subject, Value, functions, methods, node_methods, opaque};

/// For all the loops of one run together.
const MAX_ITERATIONS: usize = 256;

pub(super) fn run(
    program: &[Statement],
    host: &dyn Host,
    subject: &Subject,
) -> Result<Value, Opaque> {
    match (Interpreter { host, subject, locals: Vec::new(), iterations: 0 }).block(program)? {
        Flow::Return(value) => Ok(value),
        _ => opaque("it ends without `return`"),
    }
}

enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

struct Local<'a> {
    name: &'a str,
    ty: Option<IntType>,
    value: Option<Value>,
}

struct Interpreter<'a> {
    host: &'a dyn Host,
    subject: &'a Subject<'a>,
    locals: Vec<Local<'a>>,
    iterations: usize,
}

impl<'a> Interpreter<'a> {
    fn block(&mut self, statements: &'a [Statement]) -> Result<Flow, Opaque> {
        let outer = self.locals.len();
        let mut flow = Flow::Next;
        for statement in statements {
            flow = self.statement(statement)?;
            if !matches!(flow, Flow::Next) {
                break;
            }
        }
        self.locals.truncate(outer);
        Ok(flow)
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<Flow, Opaque> {
        match statement {
            Statement::Expression(expression) => _ = self.evaluate(expression)?,
            Statement::Declare { name, ty, value } => {
                let value = value.as_ref().map(|value| self.evaluate(value)).transpose()?;
                // An integer declared `auto` keeps the type that it starts with.
                let ty = ty.or(match value {
                    Some(Value::Int(int)) => Some(int.ty),
                    Some(Value::Open(open)) => open.int_type(),
                    _ => None,
                });
                let value = value.map(|value| convert(value, ty)).transpose()?;
                self.locals.push(Local { name, ty, value });
            }
            Statement::Block(statements) => return self.block(statements),
            Statement::If { condition, then, otherwise } => {
                if self.truth(condition)? {
                    return self.statement(then);
                } else if let Some(otherwise) = otherwise {
                    return self.statement(otherwise);
                }
            }
            Statement::Switch { subject, body } => return self.switch(subject, body),
            Statement::For { condition, step, body } => return self.repeat(condition, step, body),
            Statement::Case(_) | Statement::Default => {}
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Break => return Ok(Flow::Break),
            Statement::Return(value) => return self.evaluate(value).map(Flow::Return),
        }
        Ok(Flow::Next)
    }

    fn repeat(
        &mut self,
        condition: &'a Expression,
        step: &'a Expression,
        body: &'a Statement,
    ) -> Result<Flow, Opaque> {
        while self.truth(condition)? {
            self.iterations += 1;
            if self.iterations > MAX_ITERATIONS {
                return opaque(format!("it loops more than {MAX_ITERATIONS} times"));
            }
            match self.statement(body)? {
                Flow::Next | Flow::Continue => _ = self.evaluate(step)?,
                Flow::Break => break,
                leaving @ Flow::Return(_) => return Ok(leaving),
            }
        }
        Ok(Flow::Next)
    }

    fn switch(&mut self, subject: &'a Expression, body: &'a [Statement]) -> Result<Flow, Opaque> {
        let subject = self.evaluate(subject)?;
        let mut start = body.len();
        for (index, statement) in body.iter().enumerate() {
            match statement {
                Statement::Default => start = index,
                Statement::Case(label)
                    if binary(Binary::Equal, subject, self.evaluate(label)?)?.truth()? =>
                {
                    start = index;
                    break;
                }
                _ => {}
            }
        }
        Ok(match self.block(&body[start..])? {
            Flow::Break => Flow::Next,
            flow => flow,
        })
    }

    fn truth(&mut self, expression: &'a Expression) -> Result<bool, Opaque> {
        self.evaluate(expression)?.truth()
    }

    fn evaluate(&mut self, expression: &'a Expression) -> Result<Value, Opaque> {
        Ok(match expression {
            Expression::Int(int) => Value::Int(*int),
            Expression::Double(value) => Value::Double(*value),
            Expression::Name(name) => self.name(name)?,
            Expression::Unknown(text) => match self.host.truth(text) {
                Some(holds) => holds.into(),
                None => return opaque(format!("`{text}` is not known here")),
            },
            Expression::Lambda { parameters, body } => self.lambda(parameters, body)?,
            Expression::Not(operand) => match self.evaluate(operand)? {
                Value::ApInt(int) => (int.bits == 0).into(),
                value => (!value.truth()?).into(),
            },
            Expression::Complement(operand) => match self.evaluate(operand)? {
                Value::Open(open) => open.map(|bits| !bits),
                value => map_bits(value, |bits| !bits)?,
            },
            Expression::Negate(operand) => match self.evaluate(operand)? {
                Value::Double(value) => Value::Double(-value),
                Value::Open(open) => open.map(|bits| -bits),
                value => map_bits(value, u128::wrapping_neg)?,
            },
            Expression::Cast(ty, operand) => convert(self.evaluate(operand)?, Some(*ty))?,
            Expression::Binary(operator, operands) => {
                binary(*operator, self.evaluate(&operands[0])?, self.evaluate(&operands[1])?)?
            }
            Expression::And(both) => (self.truth(&both[0])? && self.truth(&both[1])?).into(),
            Expression::Or(either) => (self.truth(&either[0])? || self.truth(&either[1])?).into(),
            Expression::Choose(parts) => self.choose(parts)?,
            Expression::Assign { name, operator, value } => self.assign(name, *operator, value)?,
            Expression::Call { name, template, arguments } => {
                self.call(name, template.as_deref(), arguments)?
            }
            Expression::Method { receiver, name, arguments } => {
                self.method(receiver, name, arguments)?
            }
        })
    }

    fn lambda(
        &mut self,
        parameters: &'a [(String, Option<IntType>, Expression)],
        body: &'a [Statement],
    ) -> Result<Value, Opaque> {
        let mut locals = Vec::new();
        for (name, ty, argument) in parameters {
            let value = Some(convert(self.evaluate(argument)?, *ty)?);
            locals.push(Local { name, ty: *ty, value });
        }
        let outer = self.locals.len();
        self.locals.extend(locals);
        let flow = self.block(body);
        self.locals.truncate(outer);
        match flow? {
            Flow::Return(value) => Ok(value),
            _ => opaque("it ends without `return`"),
        }
    }

    /// The result of `?:` has the common type of both arms, so the other arm is tried on a copy
    /// of the locals. Where it cannot run, as when the condition guards it, its type is unknown,
    /// which leaves a negative value open.
    fn choose(
        &mut self,
        [condition, then, otherwise]: &'a [Expression; 3],
    ) -> Result<Value, Opaque> {
        let (taken, other) =
            if self.truth(condition)? { (then, otherwise) } else { (otherwise, then) };
        let value = self.evaluate(taken)?;
        let Value::Int(int) = value else { return Ok(value) };
        let saved: Vec<_> = self.locals.iter().map(|local| local.value).collect();
        let other = self.evaluate(other);
        self.locals.iter_mut().zip(saved).for_each(|(local, value)| local.value = value);
        Ok(match other {
            Ok(Value::Int(other)) if other.ty != int.ty => {
                Value::Int(int.ty.common(other.ty).convert(int.value()))
            }
            Err(why) if int.value() < 0 => return Err(why),
            _ => value,
        })
    }

    fn assign(
        &mut self,
        name: &str,
        operator: Option<Binary>,
        value: &'a Expression,
    ) -> Result<Value, Opaque> {
        let mut value = self.evaluate(value)?;
        if let Some(operator) = operator {
            value = binary(operator, self.name(name)?, value)?;
        }
        let Some(local) = self.locals.iter_mut().rfind(|local| local.name == name) else {
            return opaque(format!("it assigns to `{name}`, which is not a local"));
        };
        Ok(*local.value.insert(convert(value, local.ty)?))
    }

    fn name(&self, name: &str) -> Result<Value, Opaque> {
        if let Some(local) = self.locals.iter().rfind(|local| local.name == name) {
            return local
                .value
                .ok_or_else(|| Opaque(format!("it reads `{name}` before it is set")));
        }
        let value = match name {
            "N" | "Node" | "Op" => self.subject.node,
            "Imm" => return self.immediate(self.subject.imm_is_ap_int),
            "Operands" => Some(Value::Object(Object::Operands)),
            "Subtarget" | "TM" => Some(Value::Object(Object::Subtarget)),
            "CurDAG" => Some(Value::Object(Object::Dag)),
            "nullptr" => Some(Value::Null),
            _ => functions::constant(name).or_else(|| self.query(name)),
        };
        value.ok_or_else(|| Opaque(format!("`{name}` is not a known name")))
    }

    fn query(&self, name: &str) -> Option<Value> {
        self.host.query(name).map(|value| Value::Int(Int::named(value)))
    }

    fn immediate(&self, as_ap_int: bool) -> Result<Value, Opaque> {
        let payload = self.subject.node.and_then(|node| node_methods::payload(self.host, node));
        match payload {
            Some(Value::ApInt(int)) if !as_ap_int => Ok((int.signed() as i64).into()),
            Some(Value::Open(open)) if !as_ap_int => Ok(open.immediate()),
            Some(value) => Ok(value),
            None => opaque("it reads `Imm` of something that is not a constant"),
        }
    }

    fn arguments(&mut self, arguments: &'a [Expression]) -> Result<SmallVec<[Value; 4]>, Opaque> {
        arguments.iter().map(|argument| self.evaluate(argument)).collect()
    }

    fn call(
        &mut self,
        name: &str,
        template: Option<&'a Expression>,
        arguments: &'a [Expression],
    ) -> Result<Value, Opaque> {
        let arguments = self.arguments(arguments)?;
        if let ("cast" | "dyn_cast" | "isa", Some(Expression::Name(class)), &[node]) =
            (name, template, &arguments[..])
        {
            return node_methods::cast(self.host, name, class, node);
        }
        let template = template.map(|template| self.evaluate(template)?.int()).transpose()?;
        match functions::call(self.host, name, template, &arguments)? {
            Some(value) => Ok(value),
            None => self.ask_host(name, &arguments),
        }
    }

    fn method(
        &mut self,
        receiver: &'a Expression,
        name: &str,
        arguments: &'a [Expression],
    ) -> Result<Value, Opaque> {
        let receiver = self.evaluate(receiver)?;
        let mut arguments = self.arguments(arguments)?;
        let known = match (receiver, name, &arguments[..]) {
            (Value::Object(Object::Subtarget), ..) => return self.ask_host(name, &arguments),
            (Value::Object(Object::Operands), "[]", [index]) => {
                self.subject.operands.get(index.count(u32::MAX)? as usize).copied()
            }
            _ => methods::call(self.host, receiver, name, &arguments)?,
        };
        if let Some(value) = known {
            return Ok(value);
        }
        arguments.insert(0, receiver);
        self.ask_host(name, &arguments)
    }

    fn ask_host(&self, name: &str, arguments: &[Value]) -> Result<Value, Opaque> {
        let query = if arguments.is_empty() { self.query(name) } else { None };
        let answer = query.or_else(|| self.host.call(name, arguments));
        answer.ok_or_else(|| Opaque(format!("`{name}` is not a known call here")))
    }
}

fn convert(value: Value, ty: Option<IntType>) -> Result<Value, Opaque> {
    match ty {
        Some(IntType::BOOL) => Ok(value.truth()?.into()),
        Some(ty) if let Value::Open(open) = value => Ok(open.convert(ty)),
        Some(ty) => Ok(Value::Int(ty.convert(value.int()?.value()))),
        None => Ok(value),
    }
}

fn map_bits(value: Value, map: fn(u128) -> u128) -> Result<Value, Opaque> {
    if let Value::ApInt(int) = value {
        return Ok(ApInt::new(map(int.bits), int.width).into());
    }
    let int = value.int()?;
    Ok(Value::Int(int.ty.promoted().convert(map(int.value() as u128) as i128)))
}

fn binary(operator: Binary, left: Value, right: Value) -> Result<Value, Opaque> {
    let tests_equality = matches!(operator, Binary::Equal | Binary::NotEqual);
    let equality = |equal: bool| Ok((equal == (operator == Binary::Equal)).into());
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => left.apply(operator, right).map(Value::Int),
        (Value::Open(_), _) | (_, Value::Open(_)) => {
            Open::of(left)?.binary(operator, Open::of(right)?)
        }
        (Value::ApInt(left), Value::Int(_) | Value::ApInt(_)) => {
            let right = methods::operand_bits(right)?;
            match operator {
                _ if tests_equality => equality(left.bits == right),
                Binary::ShiftLeft => {
                    let shifted = left.bits.unbounded_shl(right.min(128) as u32);
                    Ok(ApInt::new(shifted, left.width).into())
                }
                _ => Ok(ApInt::new(operator.wrapping(left.bits, right)?, left.width).into()),
            }
        }
        (Value::Double(_), Value::Int(_) | Value::Double(_))
        | (Value::Int(_), Value::Double(_)) => {
            match methods::double(left)?.partial_cmp(&methods::double(right)?) {
                Some(order) => operator.compare(order),
                None => operator
                    .compare(std::cmp::Ordering::Equal)
                    .map(|_| operator == Binary::NotEqual),
            }
            .map_or_else(|| opaque("it does floating-point arithmetic"), |holds| Ok(holds.into()))
        }
        (Value::Type(_), Value::Type(_))
        | (Value::Opcode(_), Value::Opcode(_))
        | (Value::CondCode(_), Value::CondCode(_))
        | (Value::Node(_) | Value::Null, Value::Node(_) | Value::Null)
            if tests_equality =>
        {
            equality(left == right)
        }
        _ => opaque(format!("it combines {} with {}", left.kind(), right.kind())),
    }
}
