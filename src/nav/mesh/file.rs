//! A mesh as bytes.
//!
//! Inside the envelope that saves have too, all numbers are little-endian: the origin and four dimensions as `f32`; the
//! vertices; and the polygons, each with its edges, samples and triangles. Islands and the grid are worked out again on loading.

use glam::Vec3;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    AREA_TYPES, Baked, Dimensions, Edge, FIRST_SAMPLE, Graph, Heights, MAX_POLYGONS, NavMesh, Polygon, WALL,
};
use crate::Result;
use crate::ecs::save::{Envelope, Reader, expect, malformed};
use crate::nav::bake::{LENGTHS, MAX_CELLS, MAX_COORDINATE};

const FILE: Envelope = Envelope { magic: "TKSNAVMS", noun: "navmesh", version: 1 };

pub(super) fn stamp(baked: &Baked) -> u64 {
    let mut body = Vec::new();
    write_body(baked, &mut body);
    xxh3_64(&body)
}

fn write_body(Baked { dimensions, graph, heights, .. }: &Baked, out: &mut Vec<u8>) {
    let Dimensions { origin, cell_size, cell_height, agent_radius, agent_height } = *dimensions;
    let numbers = [origin.x, origin.y, origin.z, cell_size, cell_height, agent_radius, agent_height];
    out.extend(numbers.into_iter().flat_map(f32::to_le_bytes));
    out.extend((graph.vertices.len() as u32).to_le_bytes());
    out.extend(graph.vertices.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    out.extend((graph.polygons.len() as u32).to_le_bytes());
    for (index, polygon) in (0..).zip(&graph.polygons) {
        let [triangles, samples] = heights.ranges(index);
        out.extend([polygon.area, polygon.edge_count as u8, samples.len() as u8, triangles.len() as u8]);
        let edges = graph.edges_of(index).iter();
        out.extend(edges.flat_map(|edge| [edge.vertex, edge.neighbour]).flat_map(u32::to_le_bytes));
        out.extend(heights.samples[samples].as_flattened().iter().flat_map(|step| step.to_le_bytes()));
        out.extend(heights.triangles[triangles].as_flattened());
    }
}

impl NavMesh {
    /// The contents of a `.nav` file. Obstacles and links are no part of it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Vec::new();
        FILE.write(&mut file, |out| write_body(&self.baked, out));
        file
    }

    /// Checks and loads what [`NavMesh::to_bytes`] wrote.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let mut input = Input(FILE.open(file)?);
        let dimensions = Dimensions {
            origin: input.point()?,
            cell_size: input.float()?,
            cell_height: input.float()?,
            agent_radius: input.float()?,
            agent_height: input.float()?,
        };
        let Dimensions { origin, cell_size, cell_height, agent_radius, agent_height } = dimensions;
        let are_lengths =
            [cell_size, cell_height, agent_height].iter().all(|length| LENGTHS.contains(length));
        expect(are_lengths && (0.0..=*LENGTHS.end()).contains(&agent_radius), "a dimension is out of range")?;
        expect(origin.abs().cmple(Vec3::splat(MAX_COORDINATE)).all(), "its origin is out of range")?;

        let (mut graph, mut heights) = (Graph::default(), Heights::new(&dimensions));
        let far = Vec3::new(cell_size, cell_size, cell_height) * (2 * MAX_CELLS) as f32;
        for _ in 0..input.number()? {
            let vertex = input.point()?;
            expect(vertex.abs().cmple(far).all(), "a vertex is out of range")?;
            graph.vertices.push(vertex);
        }
        let count = input.number()?;
        expect((1..=MAX_POLYGONS).contains(&(count as usize)), "it has no polygons, or too many")?;
        for _ in 0..count {
            read_polygon(&mut input, &mut graph, &mut heights)?;
        }
        input.0.finish()?;
        for polygon in 0..count {
            let leads_back =
                |other: u32| other < count && other != polygon && graph.portal(other, polygon).is_some();
            let mut neighbours = graph.edges_of(polygon).iter().map(|edge| edge.neighbour);
            expect(
                neighbours.all(|other| other == WALL || leads_back(other)),
                "two polygons disagree on their edge",
            )?;
        }
        Ok(Self::new(dimensions, graph, heights))
    }
}

fn read_polygon(input: &mut Input<'_>, graph: &mut Graph, heights: &mut Heights) -> Result<()> {
    let [area, edges, samples, triangles] = input.take()?;
    expect(usize::from(area) < AREA_TYPES, "an area type is out of range")?;
    expect((3..=FIRST_SAMPLE).contains(&edges), "a polygon has too few or too many edges")?;
    let first_edge = u32::try_from(graph.edges.len()).map_err(|_| malformed("it has too many edges"))?;
    graph.polygons.push(Polygon { first_edge, edge_count: edges.into(), area, ..Polygon::default() });
    for _ in 0..edges {
        let edge = Edge { vertex: input.number()?, neighbour: input.number()? };
        expect((edge.vertex as usize) < graph.vertices.len(), "an edge names a missing vertex")?;
        graph.edges.push(edge);
    }
    for _ in 0..samples {
        heights.samples.push([input.take()?, input.take()?, input.take()?].map(i16::from_le_bytes));
    }
    for _ in 0..triangles {
        let triangle: [u8; 3] = input.take()?;
        let exists =
            |index: &u8| index.checked_sub(FIRST_SAMPLE).map_or(*index < edges, |sample| sample < samples);
        expect(triangle.iter().all(exists), "a triangle names a missing vertex")?;
        heights.triangles.push(triangle);
    }
    heights.end_polygon();
    Ok(())
}

struct Input<'a>(Reader<'a>);

impl Input<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.0.take(N).map(|bytes| crate::schema::bytes_at(bytes, 0))
    }

    fn number(&mut self) -> Result<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn float(&mut self) -> Result<f32> {
        self.take().map(f32::from_le_bytes)
    }

    fn point(&mut self) -> Result<Vec3> {
        Ok(Vec3::new(self.float()?, self.float()?, self.float()?))
    }
}
