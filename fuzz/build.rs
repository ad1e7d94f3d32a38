//! Declares every export of `src/ffi`, with a function that calls it on arguments from a `Maker`. So no new export escapes.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use quote::ToTokens;
use syn::{FnArg, Item, ItemFn, ItemStruct, ReturnType, Type};

fn text(tokens: impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

/// An expression for an argument or a field.
fn made(name: &str, kind: &Type, handles: &[String]) -> String {
    let handle = |kind: &Type| handles.iter().find(|&handle| *handle == text(kind));
    match kind {
        Type::Ptr(pointer) => match (handle(&pointer.elem), pointer.mutability.is_some()) {
            (Some(handle), true) => format!("maker.handles_out({handle:?})"),
            (Some(handle), false) => format!("maker.array(|maker| maker.handle({handle:?}))"),
            _ => format!("Make::make(maker, {name:?})"),
        },
        _ if text(kind).contains("extern") => "None".to_owned(),
        _ => handle(kind)
            .map_or(format!("Make::make(maker, {name:?})"), |handle| format!("maker.handle({handle:?})")),
    }
}

fn declare_struct(item: &ItemStruct, handles: &[String], out: &mut String) -> std::fmt::Result {
    let (mut fields, mut values, mut size) = (String::new(), String::new(), "");
    for (index, field) in item.fields.iter().enumerate() {
        let name = text(&field.ident);
        write!(fields, "pub {name}: {},", text(&field.ty))?;
        if index == 0 && name == "size" && text(&field.ty) == "u32" {
            size = "const IS_SIZED: bool = true;";
            write!(values, "size: maker.size_of::<Self>(),")?;
        } else {
            write!(values, "{name}: {},", made(&name, &field.ty, handles))?;
        }
    }
    let name = &item.ident;
    writeln!(out, "#[derive(Clone, Copy)] #[repr(C)] pub struct {name} {{ {fields} }}")?;
    if name == "TksText" {
        return Ok(());
    }
    writeln!(
        out,
        "impl Make for {name} {{ {size} fn make(maker: &mut Maker, _: &str) -> Self {{ Self {{ {values} }} }} }}"
    )
}

fn declare_function(
    item: &ItemFn,
    handles: &[String],
    out: &mut String,
    exports: &mut String,
) -> std::fmt::Result {
    let (name, inputs, output) = (&item.sig.ident, &item.sig.inputs, &item.sig.output);
    writeln!(out, "unsafe extern \"C\" {{ pub fn {name}({}) {}; }}", text(inputs), text(output))?;
    let typed =
        inputs.iter().filter_map(|input| if let FnArg::Typed(input) = input { Some(input) } else { None });
    let arguments: Vec<_> = typed.map(|input| made(&text(&input.pat), &input.ty, handles)).collect();
    let status =
        if matches!(output, ReturnType::Type(_, kind) if text(kind) == "TksStatus") { "" } else { "; 0" };
    writeln!(
        exports,
        "Export {{ name: \"{name}\", call: |maker| unsafe {{ {name}({}){status} }} }},",
        arguments.join(",")
    )
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=../src/ffi");
    let mut files =
        fs::read_dir("../src/ffi")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    let mut items = Vec::new();
    for file in files {
        items.extend(syn::parse_file(&fs::read_to_string(file)?)?.items);
    }
    let (mut out, mut exports, mut handles) = (String::new(), String::new(), Vec::new());
    for item in &items {
        if let Item::Type(alias) = item
            && text(&alias.ident).starts_with("Tks")
        {
            writeln!(out, "pub type {} = {};", alias.ident, text(&alias.ty))?;
            handles.extend((text(&alias.ty) == "u64").then(|| text(&alias.ident)));
        }
    }
    for item in &items {
        match item {
            Item::Struct(item) if text(&item.ident).starts_with("Tks") => {
                declare_struct(item, &handles, &mut out)?
            }
            Item::Fn(item) if text(&item.sig.ident).starts_with("tks_") => {
                declare_function(item, &handles, &mut out, &mut exports)?
            }
            Item::Const(item) if text(&item.ident).starts_with("TKS_") => writeln!(out, "{}", text(item))?,
            _ => {}
        }
    }
    writeln!(out, "pub const EXPORTS: &[Export] = &[{exports}];")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("exports.rs"), out)?)
}
