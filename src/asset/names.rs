//! Comparing names as people type them.

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| !matches!(letter, '_' | '-' | ' ')).flat_map(char::to_lowercase)
}

/// The name without its letter case and the marks between its words.
pub(super) fn fold(name: &str) -> String {
    folded(name).collect()
}

pub(crate) fn same(a: &str, b: &str) -> bool {
    a == b || folded(a).eq(folded(b))
}

/// `max_speed` as `MaxSpeed`.
pub(super) fn pascal_case(name: &str) -> String {
    let words = name.trim_start_matches("r#").split('_').map(str::chars);
    words.flat_map(|mut word| word.next().into_iter().flat_map(char::to_uppercase).chain(word)).collect()
}

/// A type's name as .NET or C++ writes it, without its assembly and with dots between its parts.
pub(super) fn dotted(name: &str) -> String {
    name.split(',').next().unwrap_or(name).trim().replace("::", ".").replace('+', ".")
}

pub(crate) fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Text from a file, made fit for a message.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 100;
    let kept = text.chars().take(LONGEST).map(|letter| if letter.is_control() { '\u{fffd}' } else { letter });
    kept.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}

/// The end of a message that offers the nearest of the names, or nothing if there is none.
pub(crate) fn nearest<'a>(wrong: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let wrong = fold(&excerpt(wrong));
    let distances = names.into_iter().map(|name| (strsim::osa_distance(&wrong, &fold(name)), name));
    match distances.min() {
        Some((distance, name)) if distance * 2 <= wrong.len() => format!("; did you mean '{name}'?"),
        Some((_, name)) => format!("; the nearest is '{name}'"),
        None => String::new(),
    }
}

/// The first few of the names.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let first = names.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        rest => format!("{first} and {rest} more"),
    }
}
