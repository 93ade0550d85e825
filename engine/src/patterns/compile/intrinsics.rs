//! The intrinsic table.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Result;
use super::catalog::{Catalog, Kind, number, optional_text, origin, text};
use crate::patterns::{Divergence, Intrinsic, IntrinsicType, Name, PatternSet, PatternType};
use crate::tablegen::Record;

pub fn read(catalog: &mut Catalog<'_>, set: &mut PatternSet) -> Result<()> {
    let records = catalog.records;
    let read = |catalog: &Catalog, record: Record| read_intrinsic(catalog, record).map(Arc::new);
    set.intrinsics =
        catalog.each_readable("Intrinsic", Kind::Intrinsic, read)?.into_iter().collect();
    let marks =
        [("SourceOfDivergence", Divergence::Source), ("AlwaysUniform", Divergence::AlwaysUniform)];
    for (class, divergence) in marks {
        for mark in records.derived_from(class) {
            if let Ok(Kind::Intrinsic(index)) = mark.record("Intr").map(|it| catalog.kind(it)) {
                set.intrinsics[index].divergence = divergence;
            }
        }
    }

    let mut declared = FxHashMap::with_capacity_and_hasher(set.intrinsics.len(), FxBuildHasher);
    let mut order = Vec::new();
    for record in records.derived_from("Intrinsic") {
        let Kind::Intrinsic(index) = catalog.kind(record) else { continue };
        let name = set.intrinsics[index].name;
        if let Some(first) = declared.insert(name, record) {
            let error = record.error(format!("`{name}` is declared twice"));
            return Err(error.with_note(first.span(), "first declared here"));
        }
        order.push((text(record, "TargetPrefix"), name, index));
    }
    order.par_sort_unstable();
    catalog.intrinsic_numbers = vec![0; order.len()];
    for (rank, (_, _, index)) in order.into_iter().enumerate() {
        catalog.intrinsic_numbers[index] = rank + 1;
    }
    Ok(())
}

fn read_intrinsic(catalog: &Catalog<'_>, record: Record<'_>) -> Result<Intrinsic> {
    let name = match (text(record, "LLVMName"), record.name().strip_prefix("int_")) {
        ("", Some(rest)) => format!("llvm.{}", rest.replace('_', ".")),
        (given, _) if given.starts_with("llvm.") => given.to_owned(),
        _ => return Err(record.error("an intrinsic `llvm.x.y` is defined as `int_x_y`")),
    };
    let types = |field| -> Result<Vec<IntrinsicType>> {
        record.records(field)?.into_iter().map(|ty| read_type(catalog, ty)).collect()
    };
    let mut intrinsic = Intrinsic {
        name: Name::new(&name),
        results: types("RetTypes")?,
        parameters: types("ParamTypes")?,
        immediate_arguments: Vec::new(),
        reads_memory: true,
        writes_memory: true,
        side_effects: false,
        convergent: false,
        no_return: false,
        commutative: false,
        divergence: Divergence::FromArguments,
        range: None,
        summary: optional_text(record, "Summary"),
        origin: origin(record),
    };
    for property in record.records("IntrProperties")? {
        match property.name() {
            "IntrNoMem" => (intrinsic.reads_memory, intrinsic.writes_memory) = (false, false),
            "IntrReadMem" => intrinsic.writes_memory = false,
            "IntrWriteMem" => intrinsic.reads_memory = false,
            "IntrHasSideEffects" => intrinsic.side_effects = true,
            "IntrConvergent" => intrinsic.convergent = true,
            "IntrNoReturn" => intrinsic.no_return = true,
            "Commutative" => intrinsic.commutative = true,
            _ if property.is_a("ImmArg") => {
                let argument = usize::try_from(number(property, "ArgNo").saturating_sub(1));
                intrinsic.immediate_arguments.extend(argument);
            }
            _ if property.is_a("Range") && number(property, "ArgNo") == 0 => {
                intrinsic.range = property.int("Lower").ok().zip(property.int("Upper").ok());
            }
            _ => {}
        }
    }
    Ok(intrinsic)
}

fn read_type(catalog: &Catalog<'_>, record: Record<'_>) -> Result<IntrinsicType> {
    if record.is_a("LLVMMatchType") {
        let is_same = record.direct_classes().any(|class| class.name() == "LLVMMatchType");
        let number = record.int("Number").or_else(|_| record.int("OverloadIndex"))?;
        let overload = usize::try_from(number).ok().filter(|_| is_same);
        return Ok(overload.map_or(IntrinsicType::Other, IntrinsicType::Match));
    }
    let ty = record.record("VT")?;
    Ok(match ty.name() {
        "iAny" => IntrinsicType::AnyInteger,
        "fAny" => IntrinsicType::AnyFloat,
        "vAny" => IntrinsicType::AnyVector,
        "pAny" | "iPTRAny" => IntrinsicType::AnyPointer,
        "Any" => IntrinsicType::Any,
        _ => match catalog.universe.resolve(catalog.universe.of(ty, None)) {
            Some(PatternType::Pointer) => IntrinsicType::Pointer(address_space(record)),
            Some(PatternType::Value(ty)) if ty.is_data() => IntrinsicType::Value(ty),
            _ => IntrinsicType::Other,
        },
    })
}

/// LLVM keeps it only in the type's encoding, after the code for a pointer.
fn address_space(pointer: Record<'_>) -> u32 {
    let encoded = match pointer.get("Sig") {
        Some(crate::tablegen::Value::List(codes)) => {
            codes.iter().nth(1).and_then(|code| code.as_int())
        }
        _ => None,
    };
    encoded.unwrap_or_else(|| number(pointer, "AddrSpace")) as u32
}
