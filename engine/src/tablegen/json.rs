//! The records in the JSON format of `llvm-tblgen --dump-json`, with keys in order as there.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};

use super::Records;
use super::store::{RecordId, StepKind, Store};
use super::term::{Node, Term};
use crate::source::SourceMap;

impl Records {
    /// Writes every record as `llvm-tblgen --dump-json` does. `sources` is that of the load.
    pub fn write_json(&self, sources: &SourceMap, out: &mut dyn io::Write) -> io::Result<()> {
        let store = &self.store;
        let ids = store.defs_by_name();
        let mut members: BTreeMap<&str, Vec<&str>> = store
            .classes
            .iter()
            .map(|class| (store.terms.text(class.template.name), Vec::new()))
            .collect();
        for &id in &ids {
            for &class in &store.defs[id.index()].layout.classes {
                members.entry(store.class_name(class)).or_default().push(store.def_name(id));
            }
        }
        let mut serializer = serde_json::Serializer::new(io::BufWriter::new(out));
        let mut root = serializer.serialize_map(None)?;
        root.serialize_entry("!instanceof", &members)?;
        root.serialize_entry("!tablegen_json_version", &1)?;
        for id in ids {
            root.serialize_entry(store.def_name(id), &RecordJson { store, sources, id })?;
        }
        root.end()?;
        let mut out = serializer.into_inner();
        io::Write::write_all(&mut out, b"\n")?;
        io::Write::flush(&mut out)
    }
}

struct RecordJson<'a> {
    store: &'a Store,
    sources: &'a SourceMap,
    id: RecordId,
}

impl RecordJson<'_> {
    /// The `def` and each `defm` around it, or else the use of a class, as `file:line`.
    fn locations(&self) -> Vec<String> {
        let mut sites = self.store.sites(self.store.defs[self.id.index()].chain);
        if sites[0].kind == StepKind::Instance {
            sites.truncate(1);
        }
        let located = sites.iter().filter_map(|site| {
            let file = self.sources.file(self.store.span(site.statement).file);
            let name = file.path().rsplit(['/', '\\']).next().unwrap_or_default();
            Some(format!("{name}:{}", file.line_of(site.anchor? as usize)))
        });
        located.collect()
    }
}

impl Serialize for RecordJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (store, def) = (self.store, &self.store.defs[self.id.index()]);
        let declared =
            def.layout.fields.iter().map(|(&name, field)| (store.terms.text(name), field));
        let open = declared.clone().filter(|(_, field)| field.may_stay_open);
        let classes = def.layout.classes.iter().map(|&class| store.class_name(class));
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("!anonymous", &def.anonymous)?;
        map.serialize_entry("!fields", &open.map(|(name, _)| name).collect::<Vec<_>>())?;
        map.serialize_entry("!locs", &self.locations())?;
        map.serialize_entry("!name", store.def_name(self.id))?;
        map.serialize_entry("!superclasses", &classes.collect::<Vec<_>>())?;
        let mut fields: Vec<_> = declared.map(|(name, _)| name).zip(def.slots.iter()).collect();
        fields.sort_unstable_by_key(|&(name, _)| name);
        for (name, slot) in fields {
            map.serialize_entry(name, &ValueJson(store, slot.value))?;
        }
        map.end()
    }
}

struct ValueJson<'a>(&'a Store, Term);

impl Serialize for ValueJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let &Self(store, term) = self;
        let terms = &store.terms;
        let json = |&term: &Term| ValueJson(store, term);
        let node = terms.node(term);
        let mut map = match node {
            Node::Unset => return serializer.serialize_none(),
            Node::Bit(bit) => return serializer.serialize_u8(bit.into()),
            Node::Int(int) => return serializer.serialize_i64(int),
            Node::Str { text, .. } => return serializer.serialize_str(terms.text(text)),
            Node::Bits(items) | Node::List(_, items) => {
                return serializer.collect_seq(terms.items(items).iter().map(json));
            }
            _ => serializer.serialize_map(None)?,
        };
        let variable = |term: Term| match terms.node(term) {
            Node::Var(name, _) => Some(terms.text(name)),
            _ => None,
        };
        let mut named = variable(term);
        match node {
            Node::Def(id) => {
                map.serialize_entry("def", store.def_name(id))?;
                map.serialize_entry("kind", "def")?;
            }
            Node::Var(..) => map.serialize_entry("kind", "var")?,
            Node::BitOf(base, index) if variable(base).is_some() => {
                named = variable(base);
                map.serialize_entry("index", &index)?;
                map.serialize_entry("kind", "varbit")?;
            }
            Node::Dag { values, names } => {
                let (values, names) = (terms.items(values), terms.items(names));
                let arguments = values.iter().map(json).zip(names.iter().map(json)).skip(1);
                map.serialize_entry("args", &arguments.collect::<Vec<_>>())?;
                map.serialize_entry("kind", "dag")?;
                if let Some(name) = terms.as_str(names[0]) {
                    map.serialize_entry("name", name)?;
                }
                map.serialize_entry("operator", &json(&values[0]))?;
            }
            _ => map.serialize_entry("kind", "complex")?,
        }
        map.serialize_entry("printable", &store.show(term))?;
        if let Some(name) = named {
            map.serialize_entry("var", name)?;
        }
        map.end()
    }
}
