//! Tables of pairs of points.

use anyhow::{Context, Result, bail, ensure};
use tickstone::schema::Vec3;

const COLUMNS: usize = 6;

/// The first six columns of each row after the header. Tabs, semicolons, commas or spaces part the columns.
pub(super) fn parse(text: &str) -> Result<Vec<[Vec3; 2]>> {
    // The reader would miscount lines that end otherwise.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let first =
        text.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#')).unwrap_or_default();
    let delimiter = [b'\t', b';', b',']
        .into_iter()
        .find(|&mark| first.split(char::from(mark)).count() >= COLUMNS)
        .unwrap_or(b' ');
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);

    let (mut pairs, mut has_header) = (Vec::new(), false);
    for row in reader.from_reader(text.as_bytes()).records() {
        let row = row?;
        let cells: Vec<_> =
            row.iter().filter(|cell| delimiter != b' ' || !cell.is_empty()).take(COLUMNS).collect();
        // Below the header, that mark is more likely a spreadsheet's error than a comment.
        if cells.iter().all(|cell| cell.is_empty()) || !has_header && cells[0].starts_with('#') {
            continue;
        }
        let line = row.position().map_or(0, |at| {
            at.line() as usize + text[at.byte() as usize..].bytes().take_while(|&byte| byte == b'\n').count()
        });
        ensure!(
            cells.len() == COLUMNS,
            "line {line} has {} of the six columns: a start's x, y and z, and an end's",
            cells.len()
        );
        let numbers = cells.iter().map(|cell| number(cell)).collect::<Result<Vec<_>>>();
        if std::mem::replace(&mut has_header, true) {
            let numbers = numbers.with_context(|| format!("line {line}"))?;
            pairs.push([0, 3].map(|first| Vec3::new(numbers[first], numbers[first + 1], numbers[first + 2])));
        } else if numbers.is_ok() {
            bail!("line {line} holds numbers, but must be a header; add one such as `sx sy sz ex ey ez`");
        }
    }
    ensure!(has_header, "the file is empty, and needs a header row and a row for each pair");
    Ok(pairs)
}

fn number(cell: &str) -> Result<f32> {
    let number = cell.parse().ok().filter(|number: &f32| number.is_finite());
    number.with_context(|| format!("{cell:?} is not a finite number, written like -1.5"))
}
