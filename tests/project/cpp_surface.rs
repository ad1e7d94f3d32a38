//! The public declarations of the C++ headers, found by following their braces.

use std::collections::BTreeSet;

use crate::surface::check;
use crate::{path, read};

struct Scope {
    name: String,
    is_enum: bool,
    /// Of the declarations that come next.
    is_public: bool,
}

/// Without comments, directives, and the braces and semicolons of strings.
fn code_of(header: &str) -> String {
    let lines = header.lines().filter(|line| !line.starts_with('#'));
    let lines = lines.map(|line| {
        let line = line.split("//").next().unwrap().replace("\\\"", "");
        line.split('"').step_by(2).collect::<Vec<_>>().join("\"\"")
    });
    lines.collect::<Vec<_>>().join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The scope that a brace after this text opens, unless that is a body or a value.
fn scope_of(head: &str) -> Option<Scope> {
    let mut depth = 0;
    let outside_angles = head.chars().filter(|&letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0 && letter != '>'
    });
    let plain = outside_angles.collect::<String>().replace("template ", "").replace("enum class", "enum");
    let mut words = plain.split_whitespace();
    let (kind, name) = (words.next()?, words.next()?);
    matches!(kind, "namespace" | "struct" | "class" | "enum").then(|| Scope {
        name: name.to_owned(),
        is_enum: kind == "enum",
        is_public: kind != "class" && !name.ends_with("detail"),
    })
}

fn record(scopes: &[Scope], declaration: &str, surface: &mut BTreeSet<String>) {
    // A constructor's initialisers, which braces may have cut into pieces, are no part of it.
    let declaration = declaration.split(") : ").next().unwrap().split(") noexcept : ").next().unwrap().trim();
    let is_hidden = declaration.is_empty()
        || [",", "friend ", "static_assert", "namespace "].iter().any(|start| declaration.starts_with(start));
    if !is_hidden && scopes.iter().all(|scope| scope.is_public) {
        let names: Vec<_> = scopes.iter().map(|scope| scope.name.as_str()).collect();
        let unclosed = declaration.matches('(').count() - declaration.matches(')').count();
        surface.insert(format!("{}: {declaration}{}", names.join("::"), ")".repeat(unclosed)));
    }
}

fn surface_of(header: &str) -> BTreeSet<String> {
    let (mut surface, mut scopes, mut text) = (BTreeSet::new(), Vec::<Scope>::new(), String::new());
    let (mut parentheses, mut bodies) = (0, 0);
    for letter in code_of(header).chars() {
        if bodies > 0 {
            bodies += i32::from(letter == '{') - i32::from(letter == '}');
            continue;
        }
        parentheses += i32::from(letter == '(') - i32::from(letter == ')');
        let is_in_enum = scopes.last().is_some_and(|scope| scope.is_enum);
        if parentheses == 0 && (matches!(letter, ';' | '{' | '}') || letter == ',' && is_in_enum) {
            let opened = scope_of(&text).filter(|_| letter == '{');
            // What a class derives from is its own affair, unless that is public.
            let head = text.split(" : detail::").next().unwrap();
            record(&scopes, if opened.is_some() { head } else { &text }, &mut surface);
            match (letter, opened) {
                ('{', Some(scope)) => scopes.push(scope),
                ('{', None) => bodies = 1,
                ('}', _) => drop(scopes.pop()),
                _ => {}
            }
            text.clear();
        } else if letter == ':' && matches!(text.trim(), "public" | "protected" | "private") {
            scopes.last_mut().unwrap().is_public = text.trim() == "public";
            text.clear();
        } else {
            text.push(letter);
        }
    }
    assert!(scopes.is_empty() && bodies == 0, "the braces do not match in:\n{header}");
    surface
}

#[test]
fn the_cpp_api_keeps_its_promises() {
    let headers = std::fs::read_dir(path("include/tickstone")).unwrap();
    check("api/cpp.txt", &headers.flat_map(|entry| surface_of(&read(entry.unwrap().path()))).collect());
}

#[test]
fn bodies_and_private_members_are_no_promise() {
    let header = r#"namespace t {
        namespace detail { struct Hidden { int a; }; }
        enum class E : int { A = 1, B };
        template <class T> class C { int before; public:
            explicit C(T a = {}) : a_{a}, b_(1) { log("}"); }
            T get() const { if (a_) { return a_; } }
        private: T a_; };
    }"#;
    let wanted = [
        "t: enum class E : int",
        "t: template <class T> class C",
        "t::C: T get() const",
        "t::C: explicit C(T a = {})",
        "t::E: A = 1",
        "t::E: B",
    ];
    assert_eq!(Vec::from_iter(surface_of(header)), wanted);
}
