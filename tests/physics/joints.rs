use crate::support::*;

fn hang(world: &mut World, position: Position, joint: PhysicsJoint) -> Entity {
    let body = PhysicsBody { linear_damping: 2.0, angular_damping: 2.0, ..Default::default() };
    world.spawn((position, cuboid(0.5, 0.5, 0.5), body, joint)).unwrap()
}

#[test]
fn each_kind_of_joint_frees_only_what_it_should() {
    let mut world = empty();
    let arm = PhysicsJoint { anchor: v(-2.0, 0.0, 0.0), ..Default::default() };
    let hinge = PhysicsJoint { kind: JointKind::HINGE, axis: v(0.0, 0.0, 1.0), ..arm };
    let slider = PhysicsJoint { kind: JointKind::SLIDER, axis: v(0.0, 1.0, 0.0), min: -3.0, max: 1.0, ..arm };
    let cases = [
        (arm, [2.0, 0.0]),
        (hinge, [0.0, -2.0]),
        (PhysicsJoint { axis: v(0.0, 1.0, 0.0), ..hinge }, [2.0, 0.0]),
        (PhysicsJoint { min: -30f32.to_radians(), ..hinge }, [3f32.sqrt(), -1.0]),
        (PhysicsJoint { kind: JointKind::BALL, ..arm }, [0.0, -2.0]),
        (slider, [2.0, -3.0]),
        (PhysicsJoint { motor_speed: 1.0, motor_force: 100.0, ..slider }, [2.0, 1.0]),
        (PhysicsJoint { motor_speed: 1.0, motor_force: 5.0, ..slider }, [2.0, -3.0]),
    ];
    let mut z = 0.0;
    let bodies = cases.map(|(joint, [x, y])| {
        z += 5.0;
        (hang(&mut world, at(2.0, 0.0, z), joint), v(x, y, z))
    });
    run(&mut world, 600);
    bodies.into_iter().for_each(|(body, rest)| assert_at(position(&world, body), rest, 0.06));
}

#[test]
fn a_joint_waits_for_its_body_follows_changes_and_lets_go() {
    let mut world = empty();
    let hook = world.spawn((at(0.0, 1.0, 0.0), turned(v(0.0, 1.0, 0.0), 70.0))).unwrap();
    let wheel = world.spawn((ball(0.5), PhysicsBody { buoyancy: 1.0, ..Default::default() })).unwrap();
    let axle = PhysicsJoint {
        body: wheel,
        other: hook,
        kind: JointKind::HINGE,
        motor_force: 50.0,
        ..Default::default()
    };
    let joint = world.spawn((axle,)).unwrap();
    run(&mut world, 2);
    assert_refused(world.validate_physics(joint), "has no PhysicsBody");
    world.add(hook, PhysicsBody::new(BodyKind::STATIC)).unwrap();
    world.get_mut::<PhysicsBody>(wheel).unwrap().buoyancy = 0.0;
    run(&mut world, 200);
    world.get_mut::<PhysicsJoint>(joint).unwrap().motor_speed = 3.0;
    run(&mut world, 60);
    assert_at(world.get::<AngularVelocity>(wheel).unwrap().value, v(3.0, 0.0, 0.0), 0.05);
    assert_at(position(&world, wheel), Vec3::ZERO, 0.01);

    let save = world.save().unwrap();
    for gone in [joint, hook] {
        world.restore(&save).unwrap();
        world.destroy(gone).unwrap();
        run(&mut world, 60);
        assert!(position(&world, wheel).y < -4.0);
    }
}
