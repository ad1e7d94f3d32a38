//! A user's first program: a server moves crates, and a client must come to see them all where they stop.

use std::time::Duration;

use tickstone::ecs::{Phase, Position, SystemDesc, World, WorldOptions};
use tickstone::net::transport::{Admission, Credentials};
use tickstone::net::{ClientOptions, ServerOptions};
use tickstone::schema::Vec3;
use tickstone::snapshot::ReplicatorDesc;

const COUNT: u16 = 100;
const TOP: f32 = 30.0;

tickstone::component! { pub struct Crate {} }

fn game() -> tickstone::Result<World> {
    let mut world = World::new(WorldOptions::default())?;
    let (marker, position) = (world.register::<Crate>()?, world.register::<Position>()?);
    world.register_replicator(ReplicatorDesc::new(marker).components([position]))?;
    let crates = world.query::<&mut Position, ()>()?;
    world.add_each_system(SystemDesc::new("Lift", Phase::FixedUpdate), crates, |_, at| {
        at.value.y = TOP.min(at.value.y + 0.5);
    })?;
    Ok(world)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut host, mut guest) = (game()?, game()?);
    host.start_server(ServerOptions::udp("127.0.0.1:0", Admission::Open))?;
    let address = host.local_address().ok_or("the server has no socket")?.to_string();
    guest.start_client(ClientOptions::udp(address, Credentials::Open { client: 1, secret: 7 }))?;
    let spawn = |x| Ok((host.spawn((Crate {}, Position { value: Vec3::new(x, 0.0, 0.0) }))?, x));
    let crates = (0..COUNT).map(f32::from).map(spawn).collect::<tickstone::Result<Vec<_>>>()?;

    for _ in 0..2000 {
        host.update(1.0 / 60.0)?;
        guest.update(1.0 / 60.0)?;
        std::thread::sleep(Duration::from_millis(2));

        let seen = |entity| guest.get::<Position>(guest.find_by_network_id(host.network_id(entity)?)?).ok();
        let is_at = |at: &Position, x: f32| (at.value.x - x).hypot(at.value.y - TOP) < 0.01;
        let arrived =
            crates.iter().filter(|&&(entity, x)| seen(entity).is_some_and(|at| is_at(at, x))).count();
        if arrived == crates.len() {
            println!("{arrived} crates arrived");
            return Ok(());
        }
    }
    Err("the crates did not arrive".into())
}
