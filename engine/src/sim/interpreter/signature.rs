//! What the IR says about how a function is called.

use super::Interpreter;
use crate::ir::{
    AttributeValue, Attributes, CallingConv, CastOp, Function, Inst, Metadata, Op, Param, Type,
    Value,
};
use crate::sim::Family;
use crate::sim::launch::{Convention, Extension, Kind, Parameter, Signature};
use crate::sim::stop::{Step, Stop};

/// The most threads in a block, on all modelled GPUs.
const MAX_BLOCK_SIZE: u32 = 1024;

/// What makes a launch valid, and an input interesting.
pub(crate) struct Hints {
    pub required_block: Option<[u32; 3]>,
    pub block_sizes: std::ops::RangeInclusive<u32>,
    /// How many axes of the launch the function asks about.
    pub axes: usize,
    pub constants: Vec<(Kind, u128)>,
    /// The kinds of value that it reads from memory.
    pub loaded: Vec<Kind>,
    /// Whether it turns integers into pointers, so that its `i64` arguments may be addresses.
    pub makes_pointers: bool,
    /// Whether it names lanes in a mask, which an `i32` argument may be.
    pub takes_lane_masks: bool,
    /// The parameters that are buffer descriptors, and whether accesses through each have an index.
    pub descriptors: Vec<(usize, bool)>,
    pub has_matrix_product: bool,
}

/// What the caller passes in place of a pointer. `byref` means that only for AMD's kernels.
pub(super) fn pointee<'a>(
    function: &Function,
    param: &'a Param,
    family: Family,
) -> Option<&'a Type> {
    let by_reference = param
        .attributes
        .ty("byref")
        .filter(|_| family != Family::Ptx && function.calling_conv.is_kernel());
    param.attributes.ty("byval").or(by_reference)
}

fn numbers(text: &str) -> Vec<u32> {
    text.split(',').filter_map(|number| number.trim().parse().ok()).collect()
}

impl Interpreter {
    pub fn signature(&self, function: &Function) -> Step<Signature> {
        use CallingConv::*;
        let convention = match function.calling_conv {
            _ if function.variadic => return Err(Stop::not_modelled("a variadic function")),
            convention if convention.is_kernel() => Convention::Kernel,
            AmdgpuCs if function.attributes.text("amdgpu-flat-work-group-size") == Some("1,1") => {
                return Err(Stop::not_modelled("a shader that has only one lane"));
            }
            convention if convention.is_shader() => {
                Convention::Shader { is_pixel: convention == AmdgpuPs }
            }
            AmdgpuGfx => Convention::Graphics,
            C | Fast | Cold | PtxDevice | SpirFunc => Convention::Function,
            other => return Err(Stop::not_modelled(format_args!("`{}`", other.keyword()))),
        };
        let parameters = function.params.iter().map(|param| {
            let pointee = pointee(function, param, self.family);
            let mut parameter = self.parameter(pointee.unwrap_or(&param.ty), &param.attributes)?;
            parameter.name = format!("%{}", param.name);
            parameter.is_indirect = pointee.is_some();
            parameter.is_unshared =
                param.attributes.has("noalias") || matches!(param.ty.address_space(), Some(4 | 6));
            if let Some(align) = param.attributes.int("align").filter(|_| parameter.is_indirect) {
                parameter.shape.align = align;
            }
            Ok(parameter)
        });
        let attributes = function.attributes.iter().map(|attribute| {
            let text = if let AttributeValue::Text(text) = &attribute.value { text } else { "" };
            (attribute.name.to_string(), text.to_owned())
        });
        Ok(Signature {
            name: function.name.to_string(),
            convention,
            parameters: parameters.collect::<Step<_>>()?,
            result: self.parameter(&function.result, &function.result_attributes)?,
            attributes: attributes.collect(),
        })
    }

    fn parameter(&self, ty: &Type, attributes: &Attributes) -> Step<Parameter> {
        let extension = match () {
            () if attributes.has("signext") => Extension::Sign,
            () if attributes.has("zeroext") => Extension::Zero,
            () => Extension::None,
        };
        let is_uniform = attributes.has("inreg");
        Ok(Parameter { shape: self.shape(ty)?, extension, is_uniform, ..Parameter::default() })
    }

    pub fn hints(&self, function: &Function) -> Hints {
        let listed = |key: &str| -> Option<Vec<u32>> {
            let annotated = ["x", "y", "z"].map(|axis| {
                self.module
                    .annotations(&function.name, &format!("{key}{axis}"))
                    .find_map(Metadata::as_u64)
            });
            let attribute = function.attributes.text(&format!("nvvm.{key}")).map(numbers);
            attribute
                .or_else(|| annotated[0].map(|_| annotated.map(|n| n.unwrap_or(1) as u32).to_vec()))
        };
        let required = function.metadata.get("reqd_work_group_size").map(|sizes| {
            sizes.operands().iter().filter_map(Metadata::as_u64).map(|size| size as u32).collect()
        });
        let size_of =
            |sizes: &[u32]| sizes.iter().fold(1u32, |size, &axis| size.saturating_mul(axis));
        let required = required.or_else(|| listed("reqntid"));
        let required =
            required.filter(|sizes: &Vec<u32>| (1..=MAX_BLOCK_SIZE).contains(&size_of(sizes)));
        let flat = function.attributes.text("amdgpu-flat-work-group-size").map(numbers);
        let block_sizes = match flat.as_deref() {
            Some(&[low, high]) => low.clamp(1, MAX_BLOCK_SIZE)..=high.clamp(1, MAX_BLOCK_SIZE),
            _ => {
                1..=listed("maxntid")
                    .map_or(MAX_BLOCK_SIZE, |sizes| size_of(&sizes).clamp(1, MAX_BLOCK_SIZE))
            }
        };
        let insts = || function.inst_ids().map(|id| &function[id]);
        let asks =
            |axis| insts().any(|inst| inst.callee().is_some_and(|name| name.ends_with(axis)));
        let constants = insts().flat_map(|inst| &inst.operands).filter_map(Value::as_constant);
        let constants = constants.filter_map(|constant| {
            Some((self.kind(&constant.ty).ok()?, self.constant(constant).ok()?.first()?.bits))
        });
        let intrinsics = || {
            insts().filter_map(|inst| Some((inst.callee()?.strip_prefix("llvm.amdgcn.")?, inst)))
        };
        let descriptors = intrinsics().filter(|(name, _)| name.contains(".buffer.")).filter_map(
            |(name, inst)| match inst.args().get(super::buffers::descriptor_position(name))? {
                Value::Param(index) if !name.starts_with("make") => {
                    Some((*index, name.starts_with("struct")))
                }
                _ => None,
            },
        );
        Hints {
            descriptors: descriptors.collect(),
            has_matrix_product: intrinsics()
                .any(|(name, _)| crate::sim::gcn::Product::named(name).is_some()),
            required_block: required
                .map(|sizes| std::array::from_fn(|i| sizes.get(i).copied().unwrap_or(1))),
            block_sizes,
            axes: if asks(".z") { 3 } else { 1 + usize::from(asks(".y")) },
            constants: constants.collect(),
            makes_pointers: insts().any(|inst| inst.op == Op::Cast(CastOp::IntToPtr)),
            takes_lane_masks: insts()
                .filter_map(Inst::callee)
                .any(|name| name.contains(".sync") && !name.contains("barrier")),
            loaded: insts()
                .filter(|inst| inst.pointer().is_some())
                .filter_map(|inst| self.kind(&inst.ty).ok())
                .collect(),
        }
    }
}
