//! The JSON Schema of asset files. It describes one spelling of each key, where a load accepts several.

use serde_json::{Map, Value as Json, json};

use super::catalog::{Catalog, Shape, Type};
use super::describe::{AssetEnum, AssetField};
use super::load;
use super::types_file::terse;
use crate::schema::Scalar;

const AXES: [&str; 4] = ["x", "y", "z", "w"];

pub(super) fn of(catalog: &Catalog) -> Json {
    let mut definitions = Map::new();
    definitions.insert(choice_name(catalog, None), choice(catalog, None));
    for (index, kind) in catalog.types.iter().enumerate() {
        definitions.insert(choice_name(catalog, Some(index)), choice(catalog, Some(index)));
        if !kind.desc.is_abstract {
            definitions.insert(kind.desc.name.clone(), object(catalog, kind));
        }
    }
    let asset = link(&choice_name(catalog, None));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Tickstone assets",
        "if": {"anyOf": [{"type": "array"}, {"required": ["$values"]}]},
        "then": list(asset.clone()),
        "else": asset,
        "definitions": definitions,
    })
}

fn link(definition: &str) -> Json {
    json!({"$ref": format!("#/definitions/{definition}")})
}

fn choice_name(catalog: &Catalog, base: Option<usize>) -> String {
    base.map_or("any-asset".to_owned(), |base| format!("any-of-{}", catalog.types[base].desc.name))
}

/// An object of any type that can stand for `base`.
fn choice(catalog: &Catalog, base: Option<usize>) -> Json {
    let kinds: Vec<_> = catalog.choices(base).map(|kind| &catalog.types[kind]).collect();
    let is_namesake =
        |kind: &Type| kinds.iter().filter(|it| it.short_name() == kind.short_name()).count() > 1;
    let (mut names, mut cases) = (Vec::new(), Vec::new());
    for kind in &kinds {
        let (name, start) =
            if is_namesake(kind) { (&*kind.desc.name, "^") } else { (kind.short_name(), "(^|[.+:])") };
        let pattern =
            json!({"type": "string", "pattern": format!("{start}{}(,|$)", name.replace('.', "[.+]"))});
        names.extend([
            Json::Object(terse(json!({"const": name, "description": kind.desc.doc}))),
            pattern.clone(),
        ]);
        let is_named = json!({"required": ["$type"], "properties": {"$type": pattern}});
        cases.push(json!({"if": is_named, "then": link(&kind.desc.name)}));
    }
    let unnamed = match base.map(|base| &catalog.types[base].desc).filter(|base| !base.is_abstract) {
        Some(base) => link(&base.name),
        None => json!({"required": ["$type"]}),
    };
    cases.push(json!({"if": {"anyOf": [{"required": ["$type"]}, {"required": ["$ref"]}]}, "else": unnamed}));
    let names = if names.is_empty() { json!(false) } else { json!({"anyOf": names}) };
    json!({"type": "object", "properties": {"$type": names}, "allOf": cases})
}

fn object(catalog: &Catalog, kind: &Type) -> Json {
    let mut properties = Map::new();
    let mut required: Vec<_> =
        kind.fields.iter().filter(|it| it.is_required()).map(|it| &*it.desc.name).collect();
    if kind.desc.is_asset {
        let doc = "Its 64-bit id. Without one, it gets an id made from its type and name.";
        properties.insert("Guid".into(), json!({"type": ["integer", "string"], "description": doc}));
        let doc = "What other assets and the game call it.";
        properties.insert("name".into(), json!({"type": "string", "minLength": 1, "description": doc}));
        required.push("name");
    }
    for field in &kind.fields {
        // Draft 7 ignores whatever stands beside a `$ref`.
        let mut schema = match value(catalog, &field.shape, &field.desc) {
            linked if linked.get("$ref").is_some() => json!({"allOf": [linked]}),
            plain => plain,
        };
        let [least, most] = match field.shape.required() {
            Shape::Text => ["minLength", "maxLength"],
            Shape::Map(_) => ["minProperties", "maxProperties"],
            _ => ["minItems", "maxItems"],
        };
        let desc = &field.desc;
        let extras = terse(json!({"description": desc.doc, least: desc.min_length, most: desc.max_length}));
        for (key, extra) in extras
            .into_iter()
            .chain(desc.default.as_deref().and_then(load::json).map(|it| ("default".into(), it)))
        {
            schema[key] = extra;
        }
        properties.insert(desc.name.clone(), schema);
    }
    let mut schema = terse(json!({
        "type": "object", "description": kind.desc.doc, "properties": properties, "required": required,
        "patternProperties": {"^(\\$(id|type|schema|comment)|hideFlags)$": {}},
    }));
    schema.insert("additionalProperties".into(), json!(false));
    schema.into()
}

fn list(item: Json) -> Json {
    json!({
        "type": ["array", "object"], "items": item,
        "anyOf": [{"type": "array"}, {"required": ["$values"]}, {"required": ["$ref"]}],
    })
}

fn value(catalog: &Catalog, shape: &Shape, field: &AssetField) -> Json {
    let number = |kind: &str, (least, most): (Option<f64>, Option<f64>)| {
        let bounds = json!({"type": kind, "minimum": field.min.or(least), "maximum": field.max.or(most)});
        Json::Object(terse(bounds))
    };
    let vector = |parts: usize| {
        let part = number("number", (None, None));
        let axes: Map<_, _> = AXES[..parts].iter().map(|&axis| (axis.to_owned(), part.clone())).collect();
        json!({"type": ["array", "object"], "items": part, "minItems": parts, "maxItems": parts, "properties": axes})
    };
    match shape {
        Shape::Scalar(Scalar::Bool) => json!({"type": "boolean"}),
        Shape::Scalar(scalar) if scalar.is_float() => number("number", (None, None)),
        Shape::Scalar(scalar) => {
            let (least, most) = load::integer_range(*scalar).into_inner();
            number("integer", (Some(least as f64), Some(most as f64)))
        }
        Shape::Text => json!({"type": "string"}),
        Shape::Json => json!({}),
        Shape::Vector(parts) => vector(*parts),
        Shape::Quat => vector(4),
        Shape::Enum(index) => enumeration(&catalog.enums[*index]),
        Shape::Asset(base) => {
            json!({"if": {"type": ["string", "integer"]}, "else": link(&choice_name(catalog, *base))})
        }
        Shape::Object(base) => {
            let whole = link(&choice_name(catalog, Some(*base)));
            let shorthands = catalog.choices(Some(*base)).filter_map(|kind| {
                let field = &catalog.types[kind].fields[catalog.types[kind].shorthand()?];
                Some(match field.shape.innermost() {
                    // It may be a list of this very base.
                    Shape::Object(_) => json!({"type": "array"}),
                    _ => value(catalog, &field.shape, &field.desc),
                })
            });
            match shorthands.collect::<Vec<_>>() {
                none if none.is_empty() => whole,
                some => json!({"if": {"type": "object"}, "then": whole, "else": {"anyOf": some}}),
            }
        }
        Shape::Optional(inner) => json!({"if": {"type": "null"}, "else": value(catalog, inner, field)}),
        Shape::List(inner) => list(value(catalog, inner, field)),
        Shape::Map(inner) => json!({
            "type": "object", "patternProperties": {"^\\$(id|type|ref)$": {}},
            "additionalProperties": value(catalog, inner, field),
        }),
    }
}

fn enumeration(desc: &AssetEnum) -> Json {
    let names =
        desc.values.iter().map(|it| Json::Object(terse(json!({"const": it.name, "description": it.doc}))));
    let rest = match desc.is_flags {
        true => json!({"type": ["integer", "string", "array"]}),
        false => json!({"enum": desc.values.iter().map(|it| it.number).collect::<Vec<_>>()}),
    };
    json!({"anyOf": names.chain([rest]).collect::<Vec<_>>()})
}
