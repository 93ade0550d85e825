//! Runs one function on the user's arguments, on both sides, and keeps every value.

use isel_solver::{Known, Word};
use num_bigint::{BigInt, BigUint};

use super::Checker;
use super::bits::mask;
use super::compare::{first_difference, is_conclusive};
use super::fill::{Fill, Flavor};
use super::inputs::{Buffer, Buffers, Inputs};
use super::interpreter::{Scalar, ValueLog};
use super::launch::{Kind, Launch, Parameter, RegisterLog, Shape, Signature};
use super::stop::{Cause, Stop};
use super::verify::Verdict;
use crate::source::{Diagnostic, Severity, Span};

/// The most IR instructions that one thread executes on the user's input.
const THREAD_STEPS: u64 = 1_000_000;

/// What one wave, or one block of a kernel, did with given arguments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    pub verdict: Verdict,
    pub lane_count: usize,
    /// What the IR returned in each lane. Empty for `void`, and if the IR did not finish.
    pub ir_results: Vec<Option<Returned>>,
    pub machine_results: Vec<Option<Returned>>,
    /// The parameters and named instructions of the function.
    pub values: Vec<Traced>,
    /// Each register that a line of the assembly wrote, in the order of the first writes.
    pub registers: Vec<Traced>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Returned {
    /// In lower-case hexadecimal with `0x`, as the value would lie in memory.
    pub bits: String,
    /// With the numbers that the bits stand for.
    pub text: String,
}

/// The last value that one IR instruction, or one line of assembly, produced in each lane.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Traced {
    /// `%sum`, `%r3` or `v0`.
    pub name: String,
    /// The instruction in the IR file, or the line in the assembly file.
    pub span: Span,
    /// `None` for a lane that never got there.
    pub lanes: Vec<Option<String>>,
}

impl Returned {
    fn new(shape: &Shape, scalars: &[Scalar]) -> Option<Self> {
        let values = scalars.iter().map(|scalar| scalar.bits);
        let bits = format!("{:#x}", BigUint::from_bytes_le(&shape.image(values)));
        (!scalars.is_empty()).then(|| Self { bits, text: show(shape, scalars) })
    }
}

fn show(shape: &Shape, scalars: &[Scalar]) -> String {
    let shown: Vec<_> =
        shape.scalars().zip(scalars).map(|((kind, _), scalar)| scalar.show(kind)).collect();
    if shown.len() == 1 { shown.concat() } else { format!("<{}>", shown.join(", ")) }
}

impl Checker {
    /// The name and type of each parameter of `function`.
    pub fn parameters(&self, function: &str) -> Vec<(String, String)> {
        let params = self.interpreter.module.function(function).into_iter().flat_map(|f| &f.params);
        params.map(|param| (format!("%{}", param.name), param.ty.to_string())).collect()
    }

    /// Runs `function` in every lane of one wave. The error is a bad name or argument.
    ///
    /// An argument is a decimal number, `0x` and its bits, `lane` for the lane's number, or a
    /// list of these with commas. For a pointer it is `zeros`, `small`, `edge`, `ordinary` or
    /// `random`, which makes a buffer; the arguments for all pointers may be left out.
    pub fn run(&self, function: &str, arguments: &[&str]) -> Result<Run, Diagnostic> {
        let function = self.function(function)?;
        let undecided = |stop: Stop, side: &str| {
            let message = if stop.cause == Cause::NotModelled {
                stop.message
            } else {
                format!("the {side} {}", stop.message)
            };
            let exceeds_limit = stop.cause == Cause::Unfinished;
            let diagnostic = self.diagnostic(&Stop { message, ..stop }, function.name_span);
            Verdict::Undecided(Diagnostic {
                severity: Severity::Warning,
                exceeds_limit,
                ..diagnostic
            })
        };
        let mut run = Run {
            verdict: Verdict::Passed {
                tested: 1,
                discarded: 0,
                compared: 0,
                uncompared: 0,
                has_opaque_product: false,
            },
            lane_count: 0,
            ir_results: Vec::new(),
            machine_results: Vec::new(),
            values: Vec::new(),
            registers: Vec::new(),
        };
        let signature = match self.interpreter.signature(function) {
            Ok(signature) => signature,
            Err(stop) => return Ok(Run { verdict: undecided(stop, "IR"), ..run }),
        };
        let inputs = self.inputs(function, &signature);
        let mut launch = launch_of(&inputs, arguments)
            .map_err(|message| Diagnostic::error(function.name_span, message))?;
        run.lane_count = launch.wave_size as usize;

        // Lanes with the same arguments do the same, so a loop without end shows in the first.
        let mut values = ValueLog::default();
        let mut alone = Launch { active: 1, ..launch.clone() };
        let mut execution = self.interpret(&signature, &mut alone, THREAD_STEPS, Some(&mut values));
        let is_slow = execution
            .as_ref()
            .map_or_else(|stop| stop.cause == Cause::Unfinished, |e| e.steps > THREAD_STEPS / 16);
        let mut all_values = ValueLog::default();
        match (!is_slow && !inputs.returns_one_value())
            .then(|| self.interpret(&signature, &mut launch, THREAD_STEPS, Some(&mut all_values)))
        {
            Some(all) if all.is_ok() || execution.is_err() => {
                (execution, values) = (all, all_values)
            }
            _ => launch = alone,
        }
        run.values = self.traced_values(&signature, &values, run.lane_count);

        let mut registers = RegisterLog::default();
        let steps = execution.as_ref().map_or(0, |execution| execution.steps);
        let outcome = self.simulate(&signature, &launch, steps, Some(&mut registers));
        run.registers = self.traced_registers(registers, run.lane_count);
        if let Ok(execution) = &execution {
            run.ir_results =
                by_lane(&signature, &launch, execution.returned.iter().flatten().cloned());
        }
        if let Ok(outcome) = &outcome {
            let exact =
                |values: &Vec<u128>| values.iter().map(|&bits| Scalar::exact(bits)).collect();
            run.machine_results = by_lane(&signature, &launch, outcome.returned.iter().map(exact));
        }
        run.verdict = match (execution, outcome) {
            (Err(stop), _) => undecided(stop, "IR"),
            (Ok(execution), _) if !is_conclusive(&execution) => {
                undecided(Stop::indeterminate("gives only poison or unspecified values"), "IR")
            }
            (_, Err(stop)) if stop.cause == Cause::NotModelled => undecided(stop, "assembly"),
            (_, Err(stop)) => Verdict::Mismatch(self.fault(stop, function.name_span)),
            (Ok(mut execution), Ok(mut outcome)) => first_difference(
                &signature,
                &launch,
                &mut execution,
                &mut outcome,
            )
            .map_or(run.verdict, |difference| {
                Verdict::Mismatch(Diagnostic::error(function.name_span, difference.describe()))
            }),
        };
        Ok(run)
    }

    fn traced_values(
        &self,
        signature: &Signature,
        log: &ValueLog,
        lane_count: usize,
    ) -> Vec<Traced> {
        let mut named = self.interpreter.named_values(&signature.name).unwrap_or_default();
        named.sort_by_key(|&(_, span, ..)| span);
        let traced = named.into_iter().map(|(name, span, shape, first_slot)| {
            let in_lane = |lane| {
                let slots = (first_slot..).take(shape.scalars().count());
                let scalars: Option<Vec<_>> =
                    slots.map(|slot| log.get(&(slot, lane)).copied()).collect();
                Some(show(shape, &scalars?))
            };
            Traced { name: name.to_owned(), span, lanes: (0..lane_count).map(in_lane).collect() }
        });
        traced.collect()
    }

    fn traced_registers(&self, log: RegisterLog, lane_count: usize) -> Vec<Traced> {
        let traced = log.writes.into_iter().map(|((line, name), values)| {
            let lanes =
                (0..lane_count).map(|lane| values.get(&lane).map(|value| format!("{value:#x}")));
            Traced { name, span: self.line_span(line), lanes: lanes.collect() }
        });
        traced.collect()
    }
}

fn by_lane(
    signature: &Signature,
    launch: &Launch,
    results: impl Iterator<Item = Vec<Scalar>>,
) -> Vec<Option<Returned>> {
    let shape = &signature.result.shape;
    let mut lanes = vec![None; if shape.parts.is_empty() { 0 } else { launch.wave_size as usize }];
    for (thread, scalars) in launch.threads(0).zip(results) {
        if let Some(lane) = lanes.get_mut(usize::from(thread.index)) {
            *lane = Returned::new(shape, &scalars);
        }
    }
    lanes
}

fn is_pointer(parameter: &Parameter) -> bool {
    matches!(parameter.shape.parts[..], [part] if part.count == 1 && matches!(part.kind, Kind::Pointer { .. }))
}

/// One scalar of an argument.
#[derive(Clone, Copy)]
enum Given {
    Bits(u128),
    LaneNumber(Kind),
    Buffer(Buffer),
}

impl Given {
    fn in_lane(self, lane: u32) -> u128 {
        match self {
            Self::Bits(bits) => bits,
            Self::LaneNumber(Kind::Float(format)) => format.nearest(lane.into()).into(),
            Self::LaneNumber(kind) => u128::from(lane) & mask(kind.bits()),
            Self::Buffer(buffer) => (buffer.pointer + u64::from(lane) * buffer.lane_stride).into(),
        }
    }
}

fn launch_of(inputs: &Inputs, texts: &[&str]) -> Result<Launch, String> {
    let parameters = &inputs.signature.parameters;
    let omits_pointers = texts.len() != parameters.len();
    if omits_pointers && texts.len() != parameters.iter().filter(|p| !is_pointer(p)).count() {
        let (name, wanted, given) = (&inputs.signature.name, parameters.len(), texts.len());
        return Err(format!(
            "`@{name}` takes {wanted} argument{}, not {given}",
            if wanted == 1 { "" } else { "s" }
        ));
    }
    let (mut buffers, mut texts, mut given) =
        (Buffers::new(inputs.interpreter), texts.iter(), Vec::new());
    for parameter in parameters {
        let text = if omits_pointers && is_pointer(parameter) {
            "small"
        } else {
            texts.next().map_or("", |text| text.trim())
        };
        let scalars = argument(inputs, parameter, text, &mut buffers);
        given.push(
            scalars.map_err(|problem| {
                format!("`{text}` does not suit {}: {problem}", parameter.name)
            })?,
        );
    }
    let lanes = if inputs.signature.is_kernel() { 1 } else { inputs.wave_size };
    let arguments = (0..lanes).map(|lane| {
        let value = |(scalars, parameter): (&Vec<Given>, &Parameter)| {
            scalars
                .iter()
                .map(|scalar| scalar.in_lane(if parameter.is_uniform { 0 } else { lane }))
                .collect()
        };
        given.iter().zip(parameters).map(value).collect()
    });
    let ((grid, block), wave_size) = (inputs.shape(0, false), inputs.wave_size);
    let active = mask(wave_size) as u64;
    Ok(Launch {
        grid,
        block,
        wave_size,
        active,
        arguments: arguments.collect(),
        regions: buffers.regions,
    })
}

fn argument(
    inputs: &Inputs,
    parameter: &Parameter,
    text: &str,
    buffers: &mut Buffers,
) -> Result<Vec<Given>, String> {
    let kinds: Vec<_> = parameter.shape.scalars().map(|(kind, _)| kind).collect();
    let words: Vec<_> =
        text.trim_matches(['<', '>', '[', ']', '{', '}']).split(',').map(str::trim).collect();
    if words.len() != kinds.len() {
        let packed = integer(text, parameter.shape.size * 8).ok_or_else(|| {
            format!("expected {} values with commas, or all their bits as one number", kinds.len())
        })?;
        let bytes: Vec<_> = packed.to_bytes_le().into_iter().map(Known::of).collect();
        return Ok(parameter
            .shape
            .read(&bytes)
            .into_iter()
            .map(|word| Given::Bits(word.bits()))
            .collect());
    }
    let scalar = |(word, kind): (&str, Kind)| {
        let flavor =
            Flavor::ALL.into_iter().find(|flavor| format!("{flavor:?}").eq_ignore_ascii_case(word));
        let bits = match (word, kind) {
            ("lane", _) => return Ok(Given::LaneNumber(kind)),
            ("true", Kind::Int(1)) => Some(1),
            ("false", Kind::Int(1)) => Some(0),
            (_, Kind::Pointer { address_space, bits }) if flavor.is_some() || word == "zeros" => {
                let loaded = inputs
                    .hints
                    .loaded
                    .iter()
                    .find(|kind| matches!(kind, Kind::Float(_) | Kind::Int(8 | 16 | 32 | 64)));
                let (kind, seed) =
                    (loaded.copied().unwrap_or(Kind::Int(32)), buffers.regions.len() as u64);
                let fill =
                    flavor.map_or_else(Fill::zeros, |flavor| Fill::Elements { flavor, kind, seed });
                return buffers
                    .add(&parameter.name, address_space, bits, fill)
                    .map(Given::Buffer)
                    .map_err(|stop| stop.message);
            }
            (_, Kind::Float(format)) if !word.to_lowercase().starts_with("0x") => {
                format.parse(word).map(u128::from)
            }
            _ => integer(word, kind.bits().into()).and_then(|value| u128::try_from(value).ok()),
        };
        bits.map(Given::Bits)
            .ok_or_else(|| format!("expected a decimal or 0x number that fits {kind}"))
    };
    words.into_iter().zip(kinds).map(scalar).collect()
}

/// The two's complement of a number that fits in `bits` bits, signed or not.
fn integer(text: &str, bits: u64) -> Option<BigUint> {
    let text = text.to_lowercase();
    let (sign, digits) = text.strip_prefix('-').map_or((1i8, text.as_str()), |digits| (-1, digits));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    let value: BigInt = BigInt::from(BigUint::parse_bytes(digits.as_bytes(), radix)?) * sign;
    let modulus: BigInt = BigInt::from(1) << bits;
    let fits = value < modulus && &value * -2 <= modulus;
    fits.then(|| ((value + &modulus) % modulus).into_parts().1)
}
