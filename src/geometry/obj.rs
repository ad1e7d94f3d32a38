//! Reading Wavefront OBJ files.

use std::borrow::Cow;

use tobj::{LoadError, LoadOptions};

use super::Triangles;
use crate::Result;
use crate::error::{ensure, error};

/// The text of a file in UTF-8 or, after a byte-order mark, UTF-16. Names and comments may be in any encoding.
fn decode(file: &[u8]) -> Cow<'_, str> {
    let wide = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
            .into()
    };
    match file {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

/// Keeps the vertices and the faces' indices of them, each on its own line. Materials, normals and texture
/// coordinates mean nothing here, so a fault in them is none.
fn outline(text: &str) -> String {
    let (mut kept, mut statement, mut line_ends) = (String::with_capacity(text.len()), String::new(), 0);
    for line in text.lines().flat_map(|line| line.split('\r')).chain([""]) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend([line.strip_suffix('\\').unwrap_or(line), " "]);
        line_ends += 1;
        if line.ends_with('\\') {
            continue;
        }
        let words = statement.split_whitespace();
        match words.clone().next() {
            Some("v") => kept.extend(words.take(4).flat_map(|word| [word, " "])),
            Some("f") => kept.extend(words.flat_map(|word| [word.split('/').next().unwrap_or(word), " "])),
            _ => {}
        }
        kept.extend(std::iter::repeat_n('\n', std::mem::take(&mut line_ends)));
        statement.clear();
    }
    kept
}

/// The line and the index of the first corner in an outline that names no vertex.
fn stray_corner(outline: &str) -> Option<(usize, i64)> {
    let (total, mut above) = (outline.lines().filter(|line| line.starts_with('v')).count() as i64, 0);
    outline.lines().zip(1..).find_map(|(line, number)| {
        above += i64::from(line.starts_with('v'));
        let mut indices = line.strip_prefix('f')?.split_whitespace().filter_map(|word| word.parse().ok());
        indices.find(|index| *index == 0 || !(-above..=total).contains(index)).map(|index| (number, index))
    })
}

impl Triangles {
    /// The faces of a Wavefront OBJ file. One with more than three corners is cut into a fan, so it must be convex.
    pub fn from_obj(file: &[u8]) -> Result<Self> {
        let text = outline(&decode(file));
        let options =
            LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
        let mut unread = text.as_bytes();
        let loaded = tobj::load_obj_buf(&mut unread, &options, |_| Err(LoadError::OpenFileFailed));
        let (models, _) = loaded.map_err(|cause| {
            let line = text[..text.len() - unread.len()].lines().count();
            match cause {
                LoadError::PositionParseError => {
                    error!(Corrupt, "line {line}: a vertex needs three numbers, written like 1.5")
                }
                LoadError::FaceParseError => error!(Corrupt, "line {line}: a face needs whole numbers"),
                LoadError::FaceVertexOutOfBounds => {
                    let place = stray_corner(&text)
                        .map_or(String::new(), |(line, index)| format!("line {line}: index {index}: "));
                    error!(Corrupt, "{place}a face names a vertex that the file lacks")
                }
                other => error!(Corrupt, "line {line}: {other}"),
            }
        })?;
        let mesh = models.into_iter().next().map(|model| model.mesh).unwrap_or_default();
        ensure!(!mesh.indices.is_empty(), Corrupt, "the file has no faces; is it a Wavefront OBJ?");
        Self::new(bytemuck::cast_slice(&mesh.positions).to_vec(), mesh.indices.as_chunks().0.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SQUARE: &str = "# a floor\nmtllib gone.mtl\nv 0 0 0\nv 1 0 0 # east\no floor\nv 1 0 1\nv 0 0 \\\n1\nf 1/9/9 2//9 3 -1\n";

    #[test]
    fn every_way_of_saving_a_file_gives_the_same_triangles() {
        let plain = Triangles::from_obj(SQUARE.as_bytes()).unwrap();
        assert_eq!((plain.vertices().len(), plain.indices()), (4, &[[0, 1, 2], [0, 2, 3]][..]));
        let marked = format!("\u{feff}{SQUARE}");
        for file in [
            SQUARE.replace('\n', "\r\n").into_bytes(),
            SQUARE.replace('\n', "\r").into_bytes(),
            [b"# caf\xe9\n", SQUARE.trim_end().as_bytes()].concat(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into_bytes(),
        ] {
            assert_eq!(Triangles::from_obj(&file).as_ref(), Ok(&plain));
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        for (from, to, cause) in [
            ("v 1 0 1", "v 1,5 0 1", "line 6: a vertex"),
            ("3 -1", "3 x", "line 9: a face"),
            ("3 -1", "3 5", "line 9: index 5: a face names a vertex that the file lacks"),
            ("3 -1", "3 0", "a vertex that the file lacks"),
            ("3 -1", "3 -9", "a vertex that the file lacks"),
            ("v 1 0 1", "v nan 0 1", "vertex 2 is (NaN"),
            ("f 1", "l 1", "no faces"),
        ] {
            let error = Triangles::from_obj(SQUARE.replace(from, to).as_bytes()).unwrap_err();
            assert!(error.message().contains(cause), "{to}: {error}");
        }
    }
}
