//! Which ground a query may use, and at what cost.

use crate::Result;
use crate::error::ensure;
use crate::nav::mesh::{AREA_TYPES, Graph, WALL};

pub(in crate::nav) const COSTS: std::ops::RangeInclusive<f32> = 1e-3..=1e6;

/// The options of a query. By default all ground is allowed, and costs 1 for each unit of length.
#[derive(Debug, Clone, PartialEq)]
pub struct NavFilter {
    pub(in crate::nav) excluded_areas: u32,
    pub(in crate::nav) costs: [f32; AREA_TYPES],
    /// Sideways and vertically; `None` for the mesh's default.
    pub(in crate::nav) reach: Option<[f32; 2]>,
    pub(in crate::nav) accepts_partial: bool,
}

impl Default for NavFilter {
    fn default() -> Self {
        Self { excluded_areas: 0, costs: [1.0; AREA_TYPES], reach: None, accepts_partial: false }
    }
}

impl NavFilter {
    /// Treats ground and links as walls if the bit of their area type is set.
    pub fn exclude_areas(self, mask: u32) -> Self {
        Self { excluded_areas: self.excluded_areas | mask, ..self }
    }

    /// Sets the cost of a unit of length in an area type, from 0.001 to 1,000,000.
    pub fn cost(mut self, area: u8, cost: f32) -> Result<Self> {
        ensure!(usize::from(area) < AREA_TYPES, InvalidArgument, "area {area} is not below {AREA_TYPES}");
        ensure!(
            COSTS.contains(&cost),
            InvalidArgument,
            "the cost of area {area} is {cost}, and must be from 0.001 to 1,000,000"
        );
        self.costs[usize::from(area)] = cost;
        Ok(self)
    }

    /// Sets how far from a given point the mesh may be. The default is the agent's height sideways, and twice that
    /// up or down.
    pub fn reach(self, sideways: f32, vertically: f32) -> Result<Self> {
        ensure!(
            [sideways, vertically].iter().all(|reach| reach.is_finite() && *reach >= 0.0),
            InvalidArgument,
            "the reach is {sideways} by {vertically}, and must be finite and not negative"
        );
        Ok(Self { reach: Some([sideways, vertically]), ..self })
    }

    /// Asks for a path to the nearest point that can be reached, when the goal cannot. That takes a search.
    pub fn accept_partial(self) -> Self {
        Self { accepts_partial: true, ..self }
    }

    #[inline]
    pub(in crate::nav) fn allows_area(&self, area: u8) -> bool {
        self.excluded_areas >> area & 1 == 0
    }

    /// Whether an edge's neighbour can be entered.
    #[inline]
    pub(in crate::nav) fn allows(&self, graph: &Graph, polygon: u32) -> bool {
        polygon != WALL
            && (self.excluded_areas == 0 || self.allows_area(graph.polygons[polygon as usize].area))
    }

    #[inline]
    pub(super) fn area_cost(&self, area: u8) -> f32 {
        self.costs[usize::from(area) % AREA_TYPES]
    }

    #[inline]
    pub(super) fn polygon_cost(&self, graph: &Graph, polygon: u32) -> f32 {
        self.area_cost(graph.polygons[polygon as usize].area)
    }

    /// The cost of the cheapest ground that the mesh has and the filter allows.
    #[inline]
    pub(super) fn least_cost(&self, graph: &Graph) -> f32 {
        let (mut areas, mut least) = (graph.areas & !self.excluded_areas, *COSTS.end());
        while areas != 0 {
            least = least.min(self.area_cost(areas.trailing_zeros() as u8));
            areas &= areas - 1;
        }
        least
    }
}
