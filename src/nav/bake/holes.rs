//! Joins each hole of a region to the region's outline, which rerecast needs and does not do.
//!
//! A bridge is a pair of coincident sides, out to the hole and back. The result is one outline that can be
//! triangulated.

use glam::{I64Vec2, U16Vec3};
use rerecast::Contour;

use crate::nav::plane::sides;

type Corner = (U16Vec3, u32);

fn flat(corner: Corner) -> I64Vec2 {
    I64Vec2::new(corner.0.z.into(), corner.0.x.into())
}

fn turn(a: I64Vec2, b: I64Vec2, c: I64Vec2) -> i64 {
    (b - a).perp_dot(c - a).signum()
}

/// Twice the surface inside an outline; negative for a hole.
fn surface(outline: &[Corner]) -> i64 {
    sides(outline).map(|(a, b)| flat(a).perp_dot(flat(b))).sum()
}

/// Leaves one contour for each region. Returns false if a hole cannot be reached.
pub(super) fn merge(contours: &mut Vec<Contour>) -> bool {
    let (mut holes, outlines): (Vec<_>, Vec<_>) =
        contours.drain(..).partition(|contour| surface(&contour.vertices) < 0);
    *contours = outlines;
    // From the lowest corner up, each hole can see the outline or a hole that has already joined it.
    holes
        .sort_by_key(|hole| (hole.region, hole.vertices.iter().map(|&corner| flat(corner).to_array()).min()));
    holes.chunk_by(|a, b| a.region == b.region).all(|holes| {
        let outlines = contours.iter_mut().filter(|contour| contour.region == holes[0].region);
        // Without an outline, this is a sliver that simplifying has turned inside out.
        let Some(outline) = outlines.max_by_key(|contour| surface(&contour.vertices)) else { return true };
        (0..holes.len()).all(|first| bridge(&mut outline.vertices, &holes[first..]))
    })
}

/// Joins the first of the holes to the outline by the shortest bridge that crosses nothing.
fn bridge(outline: &mut Vec<Corner>, holes: &[Contour]) -> bool {
    let hole = &holes[0].vertices;
    let mut bridges = Vec::new();
    for (outer, inner) in
        (0..outline.len()).flat_map(|outer| (0..hole.len()).map(move |inner| (outer, inner)))
    {
        let (from, to) = (flat(outline[outer]), flat(hole[inner]));
        if from == to || faces(outline, outer, to) && faces(hole, inner, from) {
            bridges.push((from.distance_squared(to), outer, inner));
        }
    }
    bridges.sort_unstable();
    let is_clear = |&(_, outer, inner): &(i64, usize, usize)| {
        let mut walls = sides(outline).chain(holes.iter().flat_map(|hole| sides(&hole.vertices)));
        !walls.any(|(a, b)| blocks([flat(a), flat(b)], [flat(outline[outer]), flat(hole[inner])]))
    };
    let Some((length, outer, inner)) = bridges.into_iter().find(is_clear) else { return false };
    let round = hole[inner..].iter().chain(&hole[..=inner]).copied().chain([outline[outer]]);
    let skipped = usize::from(length == 0);
    outline.splice(outer + 1..outer + 1, round.skip(skipped).take(hole.len() + 2 - 2 * skipped));
    true
}

/// Whether the way from a corner to `target` starts on the walkable side.
fn faces(outline: &[Corner], index: usize, target: I64Vec2) -> bool {
    let [before, corner, after] =
        [outline.len() - 1, 0, 1].map(|step| flat(outline[(index + step) % outline.len()]));
    let (left_of_in, left_of_out) = (turn(before, corner, target) > 0, turn(corner, after, target) > 0);
    if turn(before, corner, after) >= 0 { left_of_in && left_of_out } else { left_of_in || left_of_out }
}

/// Whether a wall crosses or touches a bridge anywhere but at the bridge's ends.
fn blocks([a, b]: [I64Vec2; 2], [from, to]: [I64Vec2; 2]) -> bool {
    let is_on_bridge = |point| turn(from, to, point) == 0 && (from - point).dot(to - point) < 0;
    is_on_bridge(a) || turn(from, to, a) * turn(from, to, b) < 0 && turn(a, b, from) * turn(a, b, to) < 0
}
