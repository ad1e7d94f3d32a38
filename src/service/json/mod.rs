//! Values as the JSON that databases hold.
//!
//! A struct is an object, an enum its number, a vector or list an array, and an asset `{"$asset": id}`. Nothing is
//! written that either database would refuse, since one bad value would fail the whole group's commit.

mod plain;
mod tree;

use std::fmt::Write;

use serde_json::Value;

pub(super) use self::plain::check_fields;
use super::StoredDesc;
use super::desc::Form;
use crate::Result;
use crate::ecs::save::number::Number;
use crate::error::{ensure, error};
use crate::schema::Scalar;

const ASSET: &str = "$asset";

pub(super) fn encode(stored: &StoredDesc, value: &[u8]) -> Result<String> {
    let mut out = String::with_capacity(2 * value.len());
    match stored.form {
        Form::Plain => plain::encode(&stored.desc, value, &mut out)?,
        Form::Tree => tree::encode(value, &mut out)?,
        Form::Json => {
            let value = parse(value)?;
            ensure!(!holds_nul(&value), InvalidArgument, "a string holds a NUL character");
            out = value.to_string();
        }
    }
    Ok(out)
}

pub(super) fn decode(stored: &StoredDesc, text: &[u8]) -> Result<Vec<u8>> {
    let value = parse(text)?;
    match stored.form {
        Form::Plain => plain::decode(&stored.desc, &value),
        Form::Tree => Ok(tree::decode(&value)),
        Form::Json => Ok(value.to_string().into_bytes()),
    }
}

fn parse(text: &[u8]) -> Result<Value> {
    serde_json::from_slice(text).map_err(|cause| error!(Corrupt, "it is not JSON: {cause}"))
}

fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(holds_nul),
        Value::Object(members) => members.iter().any(|(name, value)| name.contains('\0') || holds_nul(value)),
        _ => false,
    }
}

fn write_text(bytes: &[u8], out: &mut String) -> Result<()> {
    let text = str::from_utf8(bytes).map_err(|_| error!(InvalidArgument, "a string is not UTF-8"))?;
    ensure!(!text.contains('\0'), InvalidArgument, "a string holds a NUL character");
    if bytes.iter().all(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        out.extend(["\"", text, "\""]);
    } else {
        out.push_str(&Value::from(text).to_string());
    }
    Ok(())
}

fn write_scalar(scalar: Scalar, bytes: &[u8], out: &mut String) -> Result<()> {
    let written = match Number::read(scalar, &bytes[..scalar.size()]) {
        Number::Integer(integer) if scalar == Scalar::Bool => write!(out, "{}", integer != 0),
        Number::Integer(integer) if integer < 0 => write!(out, "{}", integer as i64),
        Number::Integer(integer) => write!(out, "{}", integer as u64),
        Number::Float(float) => {
            ensure!(float.is_finite(), InvalidArgument, "{float} is not a finite number");
            // A float is read back by way of a double, which for very few needs all the digits.
            let short = (scalar == Scalar::F32).then(|| format!("{:?}", float as f32));
            match short.filter(|text| text.parse().is_ok_and(|read: f64| read as f32 == float as f32)) {
                Some(text) => out.write_str(&text),
                None => write!(out, "{float:?}"),
            }
        }
    };
    written.map_err(|_| error!(LimitReached, "there is no memory for its text"))
}

fn write_asset(bytes: &[u8], out: &mut String) -> Result<()> {
    out.extend(["{\"", ASSET, "\":"]);
    write_scalar(Scalar::U64, bytes, out).map(|()| out.push('}'))
}

/// Writes the items between two brackets, with commas.
fn write_all<T>(
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut String,
    mut write: impl FnMut(T, &mut String) -> Result<()>,
) -> Result<()> {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(','));
        write(item, out)?;
    }
    out.push(close);
    Ok(())
}
