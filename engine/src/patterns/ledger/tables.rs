//! What a target's searchable tables, enumerations and instruction mappings say of each record.

use rustc_hash::FxHashMap;

use crate::patterns::Name;
use crate::source::Span;
use crate::tablegen::{Record, RecordId, Records, Value};

/// The name of a column, as `Table.column`, what a record has there, and where that is written.
pub type Cell<'a> = (Name, Value<'a>, Span);

type Cells<'a> = FxHashMap<RecordId, Vec<Cell<'a>>>;

pub fn cells(records: &Records) -> Cells<'_> {
    let mut cells = Cells::default();
    for table in records.derived_from("GenericTable") {
        let is_chosen = |row: &Record| match table.string("FilterClassField") {
            Ok(field) => row.get(field).and_then(Value::as_bit) != Some(false),
            Err(_) => true,
        };
        let columns = table.strings("Fields").unwrap_or_default();
        add_rows(table.name(), members(records, table).filter(is_chosen), &columns, &mut cells);
    }
    for table in records.derived_from("GenericEnum") {
        let columns = ["NameField", "ValueField"].into_iter().flat_map(|it| table.string(it));
        add_rows(table.name(), members(records, table), &Vec::from_iter(columns), &mut cells);
    }
    for row in records.derived_from("SearchableTable") {
        let columns: Vec<&str> = row.fields().map(|(name, _)| name).collect();
        add_rows("SearchableTable", std::iter::once(row), &columns, &mut cells);
    }
    for mapping in records.derived_from("InstrMapping") {
        add_mapping(records, mapping, &mut cells);
    }
    cells
}

fn members<'a>(records: &'a Records, table: Record) -> impl Iterator<Item = Record<'a>> + use<'a> {
    records.derived_from(table.string("FilterClass").unwrap_or(""))
}

fn add_rows<'a>(
    table: &str,
    rows: impl Iterator<Item = Record<'a>>,
    columns: &[&str],
    cells: &mut Cells<'a>,
) {
    let membership = Name::new(&format!("{table}.row"));
    let names: Vec<Name> = columns.iter().map(|it| Name::new(&format!("{table}.{it}"))).collect();
    for row in rows {
        let cell = |(column, &name): (&&str, &Name)| {
            // That a row names its own record says nothing.
            let value = row.get(column).filter(|value| value.as_record() != Some(row))?;
            Some((name, value, row.field_span(column)?))
        };
        let own = cells.entry(row.id()).or_default();
        own.push((membership, Value::Bit(true), row.span()));
        own.extend(columns.iter().zip(&names).filter_map(cell));
    }
}

/// Instructions that agree in the `RowFields` form a row. Each whose `ColFields` are the `KeyCol`
/// maps to those of its row that have the `ValueCols`.
fn add_mapping<'a>(records: &'a Records, mapping: Record<'a>, cells: &mut Cells<'a>) -> Option<()> {
    let (row_fields, column_fields) =
        (mapping.strings("RowFields").ok()?, mapping.strings("ColFields").ok()?);
    let texts = |values: &mut dyn Iterator<Item = Value>| -> Vec<String> {
        values.map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned)).collect()
    };
    let read = |record: Record, fields: &[&str]| {
        texts(&mut fields.iter().map(|field| record.get(field).unwrap_or(Value::Unset)))
    };
    let key_column = texts(&mut mapping.get("KeyCol")?.as_list()?.iter());
    let columns = mapping.get("ValueCols")?.as_list()?.iter();
    let columns = columns.filter_map(|column| Some(texts(&mut column.as_list()?.iter())));
    let columns: Vec<(Name, Vec<String>)> = columns
        .map(|values| (Name::new(&format!("{}.{}", mapping.name(), values.join(","))), values))
        .collect();

    let mut rows: FxHashMap<Vec<String>, Vec<(Record, Vec<String>)>> = FxHashMap::default();
    for record in members(records, mapping) {
        rows.entry(read(record, &row_fields))
            .or_default()
            .push((record, read(record, &column_fields)));
    }
    for row in rows.values() {
        for (key, _) in row.iter().filter(|(_, column)| *column == key_column) {
            let span = row_fields.first().and_then(|it| key.field_span(it)).unwrap_or(key.span());
            for (name, wanted) in &columns {
                let found = row.iter().find(|(_, column)| column == wanted);
                let cell = found.map(|&(other, _)| (*name, Value::Record(other), span));
                cells.entry(key.id()).or_default().extend(cell);
            }
        }
    }
    Some(())
}
