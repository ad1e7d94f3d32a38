//! Finds the baked polygons near a point.

use glam::{UVec2, Vec2};

use super::Graph;

/// Squares are made larger until polygons are listed no more often than this, on average.
const LISTINGS_PER_POLYGON: u64 = 3;

/// Squares in plan view, each with the polygons whose bounds touch it.
#[derive(Debug, Default)]
pub(in crate::nav) struct Grid {
    corner: Vec2,
    squares_per_unit: f32,
    size: UVec2,
    /// Where each square's list starts, and then where the last ends.
    starts: Vec<u32>,
    polygons: Vec<u32>,
}

impl Grid {
    pub(super) fn new(graph: &Graph) -> Self {
        let widen = |(low, high): (Vec2, Vec2), point: Vec2| (low.min(point), high.max(point));
        let bounds_of =
            |polygon| graph.sides(polygon).map(|side| side.0.truncate()).fold((Vec2::MAX, Vec2::MIN), widen);
        let bounds: Vec<_> = (0..graph.polygons.len() as u32).map(bounds_of).collect();
        let (corner, far) =
            bounds.iter().flat_map(|&(low, high)| [low, high]).fold((Vec2::MAX, Vec2::MIN), widen);
        let (extent, count) = ((far - corner).max(Vec2::splat(1e-3)), bounds.len() as f32);

        let mut grid = Self { corner, ..Self::default() };
        grid.squares_per_unit = (count / extent.element_product()).sqrt().min(count / extent.max_element());
        loop {
            grid.size = (extent * grid.squares_per_unit).as_uvec2() + 1;
            let listings = |&(low, high)| (grid.square(high) - grid.square(low) + 1).element_product();
            if bounds.iter().map(listings).map(u64::from).sum::<u64>()
                <= LISTINGS_PER_POLYGON * bounds.len() as u64
            {
                break;
            }
            grid.squares_per_unit *= 0.875;
        }

        let mut listings = Vec::new();
        for (polygon, &(low, high)) in bounds.iter().enumerate() {
            listings.extend(grid.rows(low, high).flatten().map(|square| (square, polygon as u32)));
        }
        listings.sort_unstable();
        let start_of = |square| listings.partition_point(|listing| listing.0 < square) as u32;
        grid.starts = (0..grid.size.element_product() as usize + 1).map(start_of).collect();
        grid.polygons = listings.iter().map(|listing| listing.1).collect();
        grid
    }

    #[inline]
    fn square(&self, point: Vec2) -> UVec2 {
        ((point - self.corner) * self.squares_per_unit).as_uvec2().min(self.size - 1)
    }

    #[inline]
    fn rows(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let (low, high, width) = (self.square(low), self.square(high), self.size.x);
        (low.y..high.y + 1)
            .map(move |row| (row * width + low.x) as usize..(row * width + high.x) as usize + 1)
    }

    /// The polygons that may lie over or under a point.
    #[inline]
    pub(in crate::nav) fn at(&self, point: Vec2) -> &[u32] {
        let square = self.square(point);
        let index = (square.y * self.size.x + square.x) as usize;
        &self.polygons[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The polygons that may touch a rectangle, some of them more than once.
    pub(in crate::nav) fn within(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = u32> + '_ {
        let listed =
            |row: std::ops::Range<usize>| self.starts[row.start] as usize..self.starts[row.end] as usize;
        self.rows(low, high).flat_map(move |row| &self.polygons[listed(row)]).copied()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        super::bytes_of(&self.starts) + super::bytes_of(&self.polygons)
    }
}
