//! `tickstone nav bake`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use tickstone::geometry::Triangles;
use tickstone::nav::{AreaVolume, BakeProgress, BakeSettings, NavMesh};
use tickstone::schema::Vec3;

use crate::model::Import;

#[derive(Args)]
pub(super) struct Order {
    /// The level
    level: PathBuf,
    /// The navmesh to write [default: beside the level, as .nav]
    #[arg(short, long)]
    output: Option<PathBuf>,
    #[command(flatten)]
    import: Import,
    /// The width of the cells that the triangles are sampled in
    #[arg(long, value_name = "UNITS", default_value_t = BakeSettings::default().cell_size)]
    cell_size: f32,
    /// Their height
    #[arg(long, value_name = "UNITS", default_value_t = BakeSettings::default().cell_height)]
    cell_height: f32,
    /// The headroom that an agent needs
    #[arg(long, value_name = "UNITS", default_value_t = BakeSettings::default().agent_height)]
    agent_height: f32,
    /// How far the mesh keeps from walls and drops
    #[arg(long, value_name = "UNITS", default_value_t = BakeSettings::default().agent_radius)]
    agent_radius: f32,
    /// The highest step
    #[arg(long, value_name = "UNITS", default_value_t = BakeSettings::default().agent_climb)]
    agent_climb: f32,
    /// The steepest ground
    #[arg(long, value_name = "DEGREES", default_value_t = BakeSettings::default().max_slope)]
    max_slope: f32,
    /// Islands smaller than a square with this side are left out
    #[arg(long, value_name = "CELLS", default_value_t = BakeSettings::default().min_region_size)]
    min_region_size: u32,
    /// Regions smaller than a square with this side join their neighbours
    #[arg(long, value_name = "CELLS", default_value_t = BakeSettings::default().merge_region_size)]
    merge_region_size: u32,
    /// Walls longer than this are divided
    #[arg(long, value_name = "UNITS", default_value_t = BakeSettings::default().max_edge_length)]
    max_edge_length: f32,
    /// How far a wall may be from the cells' outline
    #[arg(long, value_name = "CELLS", default_value_t = BakeSettings::default().max_edge_error)]
    max_edge_error: f32,
    /// The distance between samples of the ground's height
    #[arg(long, value_name = "CELLS", default_value_t = BakeSettings::default().detail_distance)]
    detail_distance: f32,
    /// How far heights may be from those samples
    #[arg(long, value_name = "CELLS", default_value_t = BakeSettings::default().detail_error)]
    detail_error: f32,
    /// Bake tiles with this side, in parallel; 0 bakes one tile
    #[arg(long, value_name = "CELLS", default_value_t = BakeSettings::default().tile_size)]
    tile_size: u32,
    /// How many threads bake tiles; 0 for one on each core
    #[arg(long, value_name = "COUNT", default_value_t = BakeSettings::default().threads)]
    threads: u32,
    /// Refuse a bake that is expected to need more memory
    #[arg(long, value_name = "MIB", default_value_t = BakeSettings::default().memory_limit >> 20)]
    memory_limit: u64,
    /// Give the ground in a box an area type from 0 to 31, or `blocked`. It can be repeated
    #[arg(long, value_name = "TYPE:X,Y,Z,X,Y,Z", value_parser = volume)]
    area: Vec<AreaVolume>,
}

fn volume(text: &str) -> Result<AreaVolume, &'static str> {
    let parse = || {
        let (area, corners) = text.split_once(':')?;
        let area = if area == "blocked" { AreaVolume::BLOCKED } else { area.parse().ok()? };
        let numbers: Vec<f32> =
            corners.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
        let (&[a, b], []) = numbers.as_chunks::<3>() else { return None };
        Some(AreaVolume::between(Vec3::from(a), Vec3::from(b), area))
    };
    parse().ok_or("write a type and two opposite corners, such as 3:0,-1,0,10,2,10")
}

pub(super) fn run(order: Order) -> Result<String> {
    let mut settings = BakeSettings::default();
    settings.cell_size = order.cell_size;
    settings.cell_height = order.cell_height;
    settings.agent_height = order.agent_height;
    settings.agent_radius = order.agent_radius;
    settings.agent_climb = order.agent_climb;
    settings.max_slope = order.max_slope;
    settings.min_region_size = order.min_region_size;
    settings.merge_region_size = order.merge_region_size;
    settings.max_edge_length = order.max_edge_length;
    settings.max_edge_error = order.max_edge_error;
    settings.detail_distance = order.detail_distance;
    settings.detail_error = order.detail_error;
    settings.tile_size = order.tile_size;
    settings.threads = order.threads;
    settings.memory_limit = order.memory_limit.saturating_mul(1 << 20);
    settings.volumes = order.area;

    let (level, output) = (&order.level, order.output.unwrap_or_else(|| order.level.with_extension("nav")));
    let mesh =
        order.import.triangles(&super::read(level)?).and_then(|triangles| Ok(bake(&triangles, &settings)?));
    let mesh = mesh.with_context(|| level.display().to_string())?;
    super::write(&output, &mesh.to_bytes(), level)?;
    Ok(format!("wrote {}\n{}", output.display(), super::describe(&mesh)))
}

/// Shows its progress on a terminal.
fn bake(triangles: &Triangles, settings: &BakeSettings) -> tickstone::Result<NavMesh> {
    let (progress, (baking, ended)) = (&BakeProgress::default(), mpsc::channel::<()>());
    thread::scope(|scope| {
        let _until_it_returns = baking;
        if io::stderr().is_terminal() {
            scope.spawn(move || {
                while ended.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                    eprint!("baking {:3.0}%\r", 100.0 * progress.fraction());
                }
                eprint!("           \r");
            });
        }
        NavMesh::bake_watched(triangles, settings, progress)
    })
}
