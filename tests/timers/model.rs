//! Random operations, compared with a plain list of timers.

use tickstone::ecs::{Entity, RandomStream, World};
use tickstone::timer::{TimerDesc, TimerId};

use crate::{Note, run_with, world_at};

struct Planned {
    id: TimerId,
    target: u64,
    desc: TimerDesc,
    payload: Option<Note>,
}

/// The active timers, in the order set.
#[derive(Default)]
struct Model(Vec<Planned>);

impl Model {
    fn next_due(&self, now: u64) -> Option<usize> {
        (0..self.0.len())
            .filter(|&index| self.0[index].target <= now)
            .min_by_key(|&index| self.0[index].target)
    }

    fn change(&mut self, world: &mut World, owners: &mut [Entity], random: &mut RandomStream) {
        let now = world.time().tick;
        let longest = [4, 40, 600, 80_000][random.next_below(4) as usize];
        let ticks = 1 + random.next_below(longest);
        let chosen = random.next_below(self.0.len() as u32) as usize;
        let owner = &mut owners[random.next_below(8) as usize];
        match random.next_below(16) {
            0..=2 if chosen < self.0.len() => assert!(world.cancel_timer(self.0.remove(chosen).id)),
            3..=5 if chosen < self.0.len() => {
                let planned = &mut self.0[chosen];
                assert_eq!(world.timer_ticks_left(planned.id), Some(planned.target.saturating_sub(now)));
                world.set_timer_interval(planned.id, ticks).unwrap();
                (planned.target, planned.desc.interval) = (now + u64::from(ticks), ticks);
            }
            6 => {
                world.destroy(*owner).unwrap();
                self.0.retain(|planned| planned.desc.owner != *owner);
                *owner = world.spawn(()).unwrap();
            }
            _ => {
                let mut desc = TimerDesc::after(ticks).data(random.next_u64());
                [desc.looping, desc.at_once, desc.transient] = [(); 3].map(|()| random.next_below(6) == 0);
                desc.owner = if desc.looping || ticks.is_multiple_of(2) { *owner } else { Entity::NULL };
                let payload = ticks.is_multiple_of(3).then(|| Note { value: random.next_u64() });
                let id = match payload {
                    Some(note) => world.set_timer_with(desc, note),
                    None => world.set_timer(desc),
                };
                let target = now + if desc.at_once { 0 } else { u64::from(ticks) };
                self.0.push(Planned { id: id.unwrap(), target, desc, payload });
            }
        }
    }
}

#[test]
fn the_wheel_fires_what_a_plain_list_does_across_every_level() {
    for (seed, start) in (0..).zip([0, (1 << 16) - 900, (1 << 24) - 900, (1 << 32) - 900, (1 << 62) - 9000]) {
        let (mut world, mut model, mut random) =
            (world_at(start), Model::default(), RandomStream::new(seed, 0, 0, 0));
        let mut owners = [(); 8].map(|()| world.spawn(()).unwrap());
        let mut fired = 0;
        for step in 0..3000 {
            model.change(&mut world, &mut owners, &mut random);
            if step % 1100 == 1099 {
                world.restore(&world.save().unwrap()).unwrap();
                model.0.retain(|planned| !planned.desc.transient);
            }
            run_with(&mut world, 1, |world, due| {
                let index = model.next_due(world.time().tick).expect("a timer fired early");
                let Planned { id, desc, payload, .. } = model.0[index];
                assert_eq!(
                    (due.timer, due.owner, due.data, world.due_payload()),
                    (id, desc.owner, desc.data, payload)
                );
                model.0[index].target += u64::from(desc.interval);
                if !desc.looping {
                    model.0.remove(index);
                }
                fired += 1;
                if random.next_below(4) == 0 {
                    model.change(world, &mut owners, &mut random);
                }
            });
            assert_eq!(model.next_due(world.time().tick - 1), None, "seed {seed}, step {step}");
            assert_eq!(world.timer_count(), model.0.len());
        }
        assert!(fired > 1000);
    }
}
