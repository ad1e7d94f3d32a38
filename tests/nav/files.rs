//! Meshes as bytes.

use tickstone::ErrorKind;

use crate::support::*;

fn sample() -> Vec<u8> {
    let digits: String = include_str!("samples/mesh-v1.hex").split_whitespace().collect();
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

/// The sample is a floor with a block in its middle, a corner of area 3 and a ramp.
#[test]
fn a_mesh_of_version_1_still_opens() {
    let mesh = NavMesh::from_bytes(&sample()).unwrap();
    let path = path(&mesh, at(2.0, 0.0, 5.0), at(14.0, 1.3, 5.0));
    assert!(path.corners().len() > 2 && (12.5..14.0).contains(&path.length()), "{:?}", path.corners());
    assert!((mesh.height(at(14.0, 1.0, 5.0), &plain()).unwrap() - 1.5).abs() < 0.3);
    assert_eq!(mesh.nearest(at(1.5, 0.0, 1.5), &plain()).unwrap().area, 3);
}

#[test]
fn a_loaded_mesh_is_the_one_that_was_saved() {
    let mesh = tiled(&hills(5000.0), 64);
    let loaded = NavMesh::from_bytes(&mesh.to_bytes()).unwrap();
    assert_eq!((loaded.info(), loaded.to_bytes()), (mesh.info(), mesh.to_bytes()));
    assert_eq!(random_points(&loaded, 1)(), random_points(&mesh, 1)());
}

#[test]
fn a_cut_damaged_or_newer_file_is_refused() {
    let file = sample();
    for at in 0..file.len() {
        assert_eq!(NavMesh::from_bytes(&file[..at]).unwrap_err().kind(), ErrorKind::Corrupt);
        let mut damaged = file.clone();
        damaged[at] ^= 2;
        let expected = if (8..12).contains(&at) { ErrorKind::Incompatible } else { ErrorKind::Corrupt };
        assert_eq!(NavMesh::from_bytes(&damaged).unwrap_err().kind(), expected, "byte {at}");
    }
}

#[test]
fn a_wrong_file_with_a_right_checksum_is_refused_or_can_be_used() {
    let (mut random, mut accepted) = (RandomStream::new(1, 0, 0, 0), 0);
    for _ in 0..2000 {
        let mut file = sample();
        for _ in 0..=random.next_below(3) {
            let at = 28 + random.next_below(file.len() as u32 - 28) as usize;
            file[at] = (random.next_u64() as u8) >> random.next_below(8);
        }
        let checksum = xxhash_rust::xxh3::xxh3_64_with_seed(&file[28..], 1);
        file[20..28].copy_from_slice(&checksum.to_le_bytes());
        let Ok(mesh) = NavMesh::from_bytes(&file) else { continue };
        accepted += 1;
        let (mut world, start, goal) = (world_on(&mesh), at(2.0, 0.0, 5.0), at(14.0, 1.3, 5.0));
        mesh.random_point(&mut random, &plain());
        mesh.move_along(start, goal, &plain());
        path_with(&mesh, start, goal, &plain().accept_partial());
        world.spawn((Position { value: at(8.0, 0.0, 3.0) }, NavObstacle::cylinder(0.5, 2.0))).unwrap();
        send_as(&mut world, NavAgent::new(40.0), start, goal);
        run(&mut world, 0.3);
    }
    assert!((100..1900).contains(&accepted), "{accepted}");
}
