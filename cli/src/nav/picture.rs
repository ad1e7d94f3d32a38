//! A mesh from above, with x to the right and z down. Higher ground is lighter, and covers lower.

use std::path::Path;

use anyhow::{Context, Result, bail};
use tickstone::nav::NavMesh;
use tickstone::schema::Vec3;
use tiny_skia::{Color, FillRule, Paint, PathBuilder, Pixmap, Stroke, Transform};

type Rgb = [u8; 3];

const MARGIN: f32 = 12.0;
const BACKGROUND: Rgb = [255; 3];
const WALL: Rgb = [16, 32, 48];
const PATH: Rgb = [220, 40, 40];
const GROUND: Rgb = [30, 130, 200];
/// The other area types take these in turn.
const AREAS: [Rgb; 5] = [[230, 150, 30], [50, 160, 80], [160, 90, 190], [150, 110, 70], [200, 190, 40]];

struct Shape {
    points: Vec<[f32; 2]>,
    color: Rgb,
    /// The width of a line. Without one, the shape is filled.
    width: Option<f32>,
}

/// The contents of `file`, in the format that its name asks for.
pub(super) fn draw(mesh: &NavMesh, paths: &[Vec<Vec3>], longer_side: u32, file: &Path) -> Result<Vec<u8>> {
    let (low, extent) = (mesh.info().min, mesh.info().max - mesh.info().min);
    let scale = (longer_side as f32 - 2.0 * MARGIN) / extent.x.max(extent.z).max(1e-3);
    let pixel = |point: Vec3| [point.x - low.x, point.z - low.z].map(|along| along * scale + MARGIN);
    let size = [extent.x, extent.z].map(|along| (along * scale + 2.0 * MARGIN).round() as u32);

    let top = |polygon: tickstone::nav::NavPolygon<'_>| {
        polygon.sides().map(|([start, _], _)| start.y).fold(low.y, f32::max)
    };
    let mut polygons: Vec<_> = mesh.polygons().map(|polygon| (top(polygon), polygon)).collect();
    polygons.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut shapes = Vec::new();
    for (height, polygon) in polygons {
        let tint =
            usize::from(polygon.area()).checked_sub(1).map_or(GROUND, |area| AREAS[area % AREAS.len()]);
        let lighter = |share: f32| tint.map(|part| part + (f32::from(255 - part) * share) as u8);
        let color = lighter(0.25 + 0.5 * (height - low.y) / extent.y.max(1.0));
        shapes.push(Shape {
            points: polygon.sides().map(|([start, _], _)| pixel(start)).collect(),
            color,
            width: None,
        });
        for (ends, is_wall) in polygon.sides() {
            let (color, width) = if is_wall { (WALL, 1.5) } else { (tint, 0.6) };
            shapes.push(Shape { points: ends.map(pixel).into(), color, width: Some(width) });
        }
    }
    let line = |path: &Vec<Vec3>| Shape {
        points: path.iter().copied().map(pixel).collect(),
        color: PATH,
        width: Some(2.0),
    };
    shapes.extend(paths.iter().filter(|path| !path.is_empty()).map(line));

    match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Ok(svg(&shapes, size).into_bytes()),
        Some("png") => png(&shapes, size),
        _ => bail!("{} must end in .png or .svg", file.display()),
    }
}

fn svg(shapes: &[Shape], [width, height]: [u32; 2]) -> String {
    let hex = |[red, green, blue]: Rgb| format!("#{red:02x}{green:02x}{blue:02x}");
    let element = |shape: &Shape| {
        let points: String = shape.points.iter().map(|[x, y]| format!("{x:.2},{y:.2} ")).collect();
        let (points, color) = (points.trim_end(), hex(shape.color));
        match shape.width {
            None => format!("<polygon points='{points}' fill='{color}'/>\n"),
            Some(width) => {
                format!("<polyline points='{points}' fill='none' stroke='{color}' stroke-width='{width}'/>\n")
            }
        }
    };
    let (background, elements) = (hex(BACKGROUND), shapes.iter().map(element).collect::<String>());
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}'>\n\
         <rect width='100%' height='100%' fill='{background}'/>\n{elements}</svg>\n"
    )
}

fn png(shapes: &[Shape], [width, height]: [u32; 2]) -> Result<Vec<u8>> {
    let color = |[red, green, blue]: Rgb| Color::from_rgba8(red, green, blue, 255);
    let mut canvas = Pixmap::new(width, height).context("the picture has no size")?;
    canvas.fill(color(BACKGROUND));
    for shape in shapes {
        let (mut outline, mut paint) = (PathBuilder::new(), Paint::default());
        outline.move_to(shape.points[0][0], shape.points[0][1]);
        shape.points[1..].iter().for_each(|&[x, y]| outline.line_to(x, y));
        let Some(outline) = outline.finish() else { continue };
        paint.set_color(color(shape.color));
        match shape.width {
            None => canvas.fill_path(&outline, &paint, FillRule::Winding, Transform::identity(), None),
            Some(width) => canvas.stroke_path(
                &outline,
                &paint,
                &Stroke { width, ..Stroke::default() },
                Transform::identity(),
                None,
            ),
        }
    }
    Ok(canvas.encode_png()?)
}
