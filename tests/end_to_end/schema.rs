//! Holds JSON to docs/output.schema.json. Every test that asks for JSON goes through here.

use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::{Value, json};

use crate::support::Folder;

static SCHEMA: LazyLock<(Schemas, SchemaIndex)> = LazyLock::new(|| {
    let mut schema = serde_json::from_str(include_str!("../../docs/output.schema.json")).unwrap();
    forbid_further_keys(&mut schema);
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler.add_resource("urn:petrace:output", schema).unwrap();
    let root = compiler.compile("urn:petrace:output", &mut schemas).unwrap();
    (schemas, root)
});

/// Users must expect new keys, but none may go undescribed.
fn forbid_further_keys(schema: &mut Value) {
    match schema {
        Value::Array(all) => all.iter_mut().for_each(forbid_further_keys),
        Value::Object(members) => {
            members.values_mut().for_each(forbid_further_keys);
            if members.contains_key("properties") {
                members.insert("additionalProperties".to_owned(), false.into());
            }
        }
        _ => {}
    }
}

pub fn check(output: &Value) -> Result<(), String> {
    SCHEMA.0.validate(output, SCHEMA.1).map_err(|error| format!("{error:#}\nin {output}"))
}

#[test]
fn a_stray_key_or_a_count_as_a_number_breaks_the_schema() {
    let (_, output) = Folder::new().json(&["states", "mutex.pnml"]);
    for (key, value) in [("states", json!(8)), ("colour", json!("red"))] {
        let mut altered = output.clone();
        altered[key] = value;
        assert!(check(&altered).is_err(), "{altered}");
    }
}
