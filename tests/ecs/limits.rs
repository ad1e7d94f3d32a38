//! Numbers that would decide a world's time or memory.

use tickstone::ecs::{World, WorldOptions};
use tickstone::schema::{ComponentDesc, Field, FieldKind, Scalar};

#[test]
fn a_struct_has_at_most_4096_fields() {
    let register = |count| {
        let mut desc = ComponentDesc::new("Wide", count, 1);
        desc.fields
            .extend((0..count).map(|at| Field::new(format!("f{at}"), FieldKind::Scalar(Scalar::U8), at)));
        World::new(WorldOptions::default())?.register_component(desc)
    };
    register(4096).unwrap();
    assert!(register(4097).unwrap_err().message().contains("more than 4096 fields"));
}

#[test]
fn a_frame_cannot_be_asked_to_catch_up_without_end() {
    let mut options = WorldOptions::default();
    options.max_catch_up = u32::MAX;
    assert!(World::new(options).err().unwrap().message().contains("at most 2^20"));
}
