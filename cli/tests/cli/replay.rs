use tickstone::ecs::{World, WorldOptions};
use tickstone::net::ServerOptions;

use crate::{folder, tickstone};

#[test]
fn info_describes_a_whole_replay_a_cut_one_and_what_is_none() {
    let folder = folder("replay");
    let mut world = World::new(WorldOptions::default()).unwrap();
    world.start_server(ServerOptions::offline()).unwrap();
    world.start_recording_file(folder.join("match.replay")).unwrap();
    (0..121).for_each(|_| world.tick().unwrap());
    drop(world);

    let whole = tickstone(&folder, "replay info match.replay").unwrap();
    assert!(whole.contains("bytes, complete") && whole.contains("2.0 s: ticks 1 to 121 at 60 Hz"), "{whole}");
    let bytes = std::fs::read(folder.join("match.replay")).unwrap();
    std::fs::write(folder.join("cut.replay"), &bytes[..bytes.len() / 2]).unwrap();
    assert!(tickstone(&folder, "replay info cut.replay").unwrap().contains("cut short"));
    std::fs::write(folder.join("notes.txt"), "hello").unwrap();
    assert!(
        tickstone(&folder, "replay info notes.txt")
            .unwrap_err()
            .contains("notes.txt: the file is not a Tickstone replay")
    );
    assert!(tickstone(&folder, "replay info missing").unwrap_err().contains("cannot read missing"));
}

#[test]
fn view_prints_its_url_waits_for_a_page_and_names_a_file_that_is_wrong() {
    let folder = folder("replay-view");
    let mut world = World::new(WorldOptions::default()).unwrap();
    world.start_server(ServerOptions::offline()).unwrap();
    world.start_recording_file(folder.join("match.replay")).unwrap();
    (0..121).for_each(|_| world.tick().unwrap());
    drop(world);
    std::fs::write(folder.join("notes.json"), "hello").unwrap();

    let printed = tickstone(&folder, "replay view match.replay --seconds 1").unwrap();
    assert!(
        printed.starts_with("Open http://127.0.0.1:") && printed.ends_with("Stopped at tick 1\n"),
        "{printed}"
    );
    for arguments in ["", "match.replay --level", "match.replay --navmesh", "match.replay --assets"] {
        let complaint =
            tickstone(&folder, &format!("replay view {arguments} notes.json --seconds 0")).unwrap_err();
        assert!(complaint.contains("notes.json"), "{complaint}");
    }
}
