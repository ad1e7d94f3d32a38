//! The tree in which C# saves an object, to and from JSON. C# matches the members and converts the numbers.
//!
//! A node is a `TKS_KIND_` value or zero for null (one byte), the length of its payload (32 bits), and the payload.

use serde_json::Value;

use super::{ASSET, write_all, write_asset, write_scalar, write_text};
use crate::Result;
use crate::error::{ensure, error};
use crate::schema::Scalar::{self, Bool, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

/// The kinds from 1.
const SCALARS: [Scalar; 11] = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64];
const NULL: u8 = 0;
const VEC2: u8 = 12;
const QUAT: u8 = 15;
const ENTITY: u8 = 16;
const ASSET_ID: u8 = 17;
const STRUCT: u8 = 18;
const STRING: u8 = 19;
const LIST: u8 = 20;
const ARRAY: u8 = 21;
const MAX_DEPTH: usize = 60;

type Node<'a> = (u8, &'a [u8]);

fn damaged() -> crate::Error {
    error!(InvalidArgument, "it is not a well-formed tree")
}

fn nodes(mut bytes: &[u8]) -> Result<Vec<Node<'_>>> {
    let mut nodes = Vec::new();
    while let Some((&kind, rest)) = bytes.split_first() {
        let (length, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (payload, rest) =
            rest.split_at_checked(u32::from_le_bytes(*length) as usize).ok_or_else(damaged)?;
        nodes.push((kind, payload));
        bytes = rest;
    }
    Ok(nodes)
}

pub(super) fn encode(value: &[u8], out: &mut String) -> Result<()> {
    let [root] = nodes(value)?[..] else { return Err(damaged()) };
    write(root, 0, out)
}

fn write((kind, payload): Node<'_>, depth: usize, out: &mut String) -> Result<()> {
    ensure!(depth <= MAX_DEPTH, LimitReached, "it nests more than {MAX_DEPTH} deep");
    match kind {
        NULL => {
            out.push_str("null");
            Ok(())
        }
        ..VEC2 if SCALARS[kind as usize - 1].size() == payload.len() => {
            write_scalar(SCALARS[kind as usize - 1], payload, out)
        }
        ENTITY => Err(error!(InvalidArgument, "an entity means nothing outside its world; store a key")),
        ASSET_ID if payload.len() == 8 => write_asset(payload, out),
        STRING => write_text(payload, out),
        VEC2..=QUAT | LIST | ARRAY => {
            write_all(['[', ']'], nodes(payload)?, out, |it, out| write(it, depth + 1, out))
        }
        STRUCT => {
            let (nodes, mut names) = (nodes(payload)?, Vec::new());
            write_all(['{', '}'], nodes.chunks(2), out, |member, out| {
                let &[(STRING, name), value] = member else { return Err(damaged()) };
                let label = String::from_utf8_lossy(name);
                ensure!(!names.contains(&name), InvalidArgument, "two members are named '{label}'");
                names.push(name);
                write_text(name, out)?;
                out.push(':');
                write(value, depth + 1, out).map_err(|error| error.within(format_args!("field '{label}'")))
            })
        }
        _ => Err(damaged()),
    }
}

pub(super) fn decode(json: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    read(json, &mut out);
    out
}

fn node(kind: u8, out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    out.extend([kind, 0, 0, 0, 0]);
    let start = out.len();
    fill(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

fn read(json: &Value, out: &mut Vec<u8>) {
    let kind_of = |scalar| SCALARS.iter().take_while(|&&other| other != scalar).count() as u8 + 1;
    let mut leaf = |kind, payload: &[u8]| node(kind, out, |out| out.extend(payload));
    match json {
        Value::Null => leaf(NULL, &[]),
        Value::Bool(value) => leaf(kind_of(Bool), &[u8::from(*value)]),
        Value::Number(number) => match (number.as_i64(), number.as_u64()) {
            (Some(signed), _) => leaf(kind_of(I64), &signed.to_le_bytes()),
            (_, Some(unsigned)) => leaf(kind_of(U64), &unsigned.to_le_bytes()),
            _ => leaf(kind_of(F64), &number.as_f64().unwrap_or(0.0).to_le_bytes()),
        },
        Value::String(text) => leaf(STRING, text.as_bytes()),
        Value::Array(items) => node(LIST, out, |out| items.iter().for_each(|item| read(item, out))),
        Value::Object(members) => match json[ASSET].as_u64() {
            Some(id) => leaf(ASSET_ID, &id.to_le_bytes()),
            None => node(STRUCT, out, |out| {
                for (name, value) in members {
                    node(STRING, out, |out| out.extend(name.as_bytes()));
                    read(value, out);
                }
            }),
        },
    }
}
