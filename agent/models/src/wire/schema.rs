//! Reduces a tool's JSON Schema to the part that every provider accepts.
//!
//! A provider refuses a whole request over one schema, and MCP servers send all kinds. The result
//! only ever allows more than the original, and the tool itself still checks its arguments.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::items;
use crate::ToolSpec;

type Object = Map<String, Value>;

const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const MAX_DEPTH: usize = 16;
/// References can make a small schema stand for a huge one.
const MAX_REFERENCES: usize = 200;

/// Leaves out the tools whose names a provider would refuse.
pub fn portable_tools(tools: &[ToolSpec]) -> Vec<ToolSpec> {
    let mut seen = HashSet::new();
    let fits = |name: &str| {
        name.len() <= 64
            && name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
            && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-".contains(it))
    };
    let tools = tools.iter().filter(|it| fits(&it.name) && seen.insert(&it.name));
    let portable = |it: &ToolSpec| ToolSpec {
        name: it.name.clone(),
        description: it.description.clone(),
        parameters: portable(&it.parameters),
    };
    tools.map(portable).collect()
}

fn portable(root: &Value) -> Value {
    let mut schema = Reducer { root, open: vec!["#"], references: 0 }.reduce(root, 0);
    // The top must be a plain object, so it gets the properties of all its alternatives.
    for alternative in items(&schema.shift_remove("anyOf").unwrap_or_default()) {
        add_properties(&mut schema, &alternative["properties"]);
    }
    schema.shift_remove("enum");
    schema.shift_remove("items");
    schema.insert("type".into(), "object".into());
    schema.entry("properties").or_insert(json!({}));
    schema.into()
}

struct Reducer<'a> {
    root: &'a Value,
    /// The references that are being expanded.
    open: Vec<&'a str>,
    references: usize,
}

impl<'a> Reducer<'a> {
    fn reduce(&mut self, schema: &'a Value, depth: usize) -> Object {
        let mut out = Object::new();
        let Some(fields) = schema.as_object().filter(|_| depth < MAX_DEPTH) else { return out };
        let scalar = |it: &Value| it.is_string() || it.is_number();
        let is_type = |it: &Value| it.as_str().is_some_and(|it| TYPES.contains(&it));
        let all = |list: &Value, test: &dyn Fn(&Value) -> bool| {
            !items(list).is_empty() && items(list).iter().all(test)
        };
        for (key, value) in fields {
            let (key, value) = match (key.as_str(), value) {
                ("type", _) if is_type(value) || all(value, &is_type) => ("type", value.clone()),
                ("enum", _) if all(value, &scalar) => ("enum", value.clone()),
                ("const", _) if scalar(value) => ("enum", json!([value])),
                (key @ "description", Value::String(_))
                | (key @ ("minimum" | "maximum"), Value::Number(_))
                | (key @ "required", Value::Array(_))
                | (key @ "default", _) => (key, value.clone()),
                (key @ ("minItems" | "maxItems"), _) if value.is_u64() => (key, value.clone()),
                (key @ ("items" | "additionalProperties"), Value::Object(_)) => {
                    (key, self.reduce(value, depth + 1).into())
                }
                ("properties", Value::Object(properties)) => {
                    let reduced =
                        properties.iter().map(|(name, it)| (name, self.reduce(it, depth + 1)));
                    ("properties", reduced.collect())
                }
                ("anyOf" | "oneOf", Value::Array(options)) if !options.is_empty() => {
                    ("anyOf", options.iter().map(|it| self.reduce(it, depth + 1)).collect())
                }
                _ => continue,
            };
            out.insert(key.into(), value);
        }
        let referred = schema["$ref"].as_str().map(|it| self.follow(it, depth + 1));
        let parts: Vec<_> =
            items(&schema["allOf"]).iter().map(|it| self.reduce(it, depth + 1)).collect();
        referred.into_iter().chain(parts).for_each(|part| merge(&mut out, part));
        complete(&mut out);
        out
    }

    /// A reference to itself, or to what is not there, stands for any value.
    fn follow(&mut self, reference: &'a str, depth: usize) -> Object {
        let target = reference.strip_prefix('#').and_then(|it| self.root.pointer(it));
        self.references += 1;
        let usable = !self.open.contains(&reference) && self.references <= MAX_REFERENCES;
        let Some(target) = target.filter(|_| usable) else { return Object::new() };
        self.open.push(reference);
        let reduced = self.reduce(target, depth);
        self.open.pop();
        reduced
    }
}

fn merge(schema: &mut Object, part: Object) {
    for (key, value) in part {
        match (key.as_str(), schema.get_mut(&key), value) {
            ("properties", _, value) => add_properties(schema, &value),
            ("required", Some(Value::Array(names)), Value::Array(more)) => names.extend(more),
            (_, None, value) => drop(schema.insert(key, value)),
            _ => {}
        }
    }
}

fn add_properties(schema: &mut Object, more: &Value) {
    let Value::Object(properties) = schema.entry("properties").or_insert(json!({})) else { return };
    for (name, property) in more.as_object().into_iter().flatten() {
        match properties.get_mut(name) {
            None => drop(properties.insert(name.clone(), property.clone())),
            Some(known) if known == property => {}
            Some(known) => match known.get_mut("anyOf") {
                Some(Value::Array(options)) => options.push(property.clone()),
                _ => *known = json!({ "anyOf": [known.take(), property] }),
            },
        }
    }
}

/// Adds what providers insist on, and removes what refers to nothing.
fn complete(schema: &mut Object) {
    if schema.get("enum").is_some_and(|it| items(it).iter().all(Value::is_string)) {
        schema.entry("type").or_insert("string".into());
    }
    if schema.get("type").is_some_and(|it| it == "array" || items(it).contains(&"array".into())) {
        schema.entry("items").or_insert(json!({}));
    }
    let properties = schema.get("properties").and_then(Value::as_object);
    let mut known: HashSet<String> = properties.into_iter().flat_map(Map::keys).cloned().collect();
    if let Some(Value::Array(names)) = schema.get_mut("required") {
        names.retain(|it| it.as_str().is_some_and(|it| known.remove(it)));
    }
}
