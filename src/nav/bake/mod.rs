//! From triangles to a mesh: `layout` divides them among tiles, `tile` runs rerecast on each, and `join` stitches
//! the results. Nothing of a bake outlives it.

mod holes;
mod join;
mod layout;
mod settings;
mod tile;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

pub use settings::{AreaVolume, BakeProgress, BakeSettings};
pub(super) use settings::{LENGTHS, MAX_CELLS, MAX_COORDINATE};

use super::NavMesh;
use crate::Result;
use crate::geometry::Triangles;
use layout::Layout;

impl NavMesh {
    /// Finds where an agent can walk on the triangles. It takes milliseconds for a room and seconds for a landscape.
    pub fn bake(triangles: &Triangles, settings: &BakeSettings) -> Result<Self> {
        Self::bake_watched(triangles, settings, &BakeProgress::default())
    }

    /// Like [`NavMesh::bake`], while another thread reads or cancels `progress`.
    pub fn bake_watched(
        triangles: &Triangles,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self> {
        let layout = Layout::new(triangles.vertices(), triangles.indices(), settings)?;
        let wanted = match settings.threads {
            0 if settings.tile_size > 0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads as usize,
        };
        let threads = layout.affordable_threads(wanted)?;
        let jobs = layout.divide();
        progress.begin(jobs.len() * tile::STAGES + 1);

        let next = AtomicUsize::new(0);
        let work = || {
            let turns =
                std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&job| job < jobs.len());
            let bake = |job: usize| {
                let tile = tile::bake(&layout, jobs[job].0, &jobs[job].1, progress);
                (job, tile.inspect_err(|_| next.store(jobs.len(), Relaxed)))
            };
            turns.map(bake).collect::<Vec<_>>()
        };
        let mut tiles = thread::scope(|scope| {
            // If the system refuses a thread, the others do its share.
            let spawn =
                |_| thread::Builder::new().name("tickstone-bake".into()).spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..threads.min(jobs.len())).filter_map(spawn).collect();
            let mut tiles = work();
            tiles.extend(
                helpers.into_iter().flat_map(|helper| helper.join().expect("a tile catches its panics")),
            );
            tiles
        });
        tiles.sort_by_key(|&(job, _)| job);
        let mesh = join::join(&layout, tiles.into_iter().map(|(_, tile)| tile).collect::<Result<_>>()?)?;
        progress.advance(1).map(|()| mesh)
    }
}
