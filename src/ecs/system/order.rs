//! Sorting systems, and grouping them into stages.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem::discriminant;

use rustc_hash::FxHashMap;

use super::{System, SystemDesc, SystemId};
use crate::Result;
use crate::ecs::Phase;
use crate::error::error;

/// The systems of a phase in running order, or an error that lists a cycle.
pub(super) fn sort(systems: &[Option<System>], phase: Phase) -> Result<Vec<SystemId>> {
    let descs =
        (1..).map(SystemId).zip(systems).filter_map(|(id, system)| Some((id, &system.as_ref()?.desc)));
    let members: Vec<(SystemId, &SystemDesc)> = descs.filter(|(_, desc)| desc.phase == phase).collect();
    let by_name: FxHashMap<&str, usize> =
        members.iter().enumerate().map(|(index, (_, desc))| (&*desc.name, index)).collect();
    let find = |name: &String| by_name.get(name.as_str()).copied();
    let mut followers = vec![Vec::new(); members.len()];
    let mut waits_for = vec![0usize; members.len()];
    for (index, (_, desc)) in members.iter().enumerate() {
        let later = desc.before.iter().filter_map(find).map(|later| (index, later));
        for (first, second) in later.chain(desc.after.iter().filter_map(find).map(|earlier| (earlier, index)))
        {
            followers[first].push(second);
            waits_for[second] += 1;
        }
    }

    let rank = |index: usize| Reverse((members[index].1.order, index));
    let mut ready: BinaryHeap<_> =
        (0..members.len()).filter(|&index| waits_for[index] == 0).map(rank).collect();
    let mut sorted = Vec::new();
    while let Some(Reverse((_, index))) = ready.pop() {
        sorted.push(members[index].0);
        for &follower in &followers[index] {
            waits_for[follower] -= 1;
            if waits_for[follower] == 0 {
                ready.push(rank(follower));
            }
        }
    }
    if sorted.len() == members.len() {
        return Ok(sorted);
    }
    let names: Vec<_> =
        find_cycle(&followers, &waits_for).iter().map(|&index| &*members[index].1.name).collect();
    Err(error!(
        InvalidArgument,
        "these systems must each run before the next, which is a cycle: {}",
        names.join(" -> ")
    ))
}

/// A cycle among the systems that still wait, with its first member repeated at the end.
fn find_cycle(followers: &[Vec<usize>], waits_for: &[usize]) -> Vec<usize> {
    let stuck = || (0..followers.len()).filter(|&index| waits_for[index] > 0);
    // Each one waits for another that is stuck, so walking backwards must come round.
    let mut path: Vec<_> = stuck().take(1).collect();
    loop {
        let last = path[path.len() - 1];
        let earlier = stuck().find(|&index| followers[index].contains(&last)).expect("it waits for another");
        let repeat = path.iter().position(|&index| index == earlier);
        path.push(earlier);
        if let Some(start) = repeat {
            return path[start..].iter().rev().copied().collect();
        }
    }
}

/// Cuts the running order wherever a system cannot run beside those before it.
pub(super) fn group(systems: &[Option<System>], sorted: &[SystemId]) -> Vec<Vec<SystemId>> {
    let system = |id: SystemId| systems[id.index()].as_ref().expect("sorted systems exist");
    let mut stages: Vec<Vec<SystemId>> = Vec::new();
    for &id in sorted {
        let next = system(id);
        let fits = |&member: &SystemId| {
            let member = system(member);
            discriminant(&member.body) == discriminant(&next.body) && member.desc.can_overlap(&next.desc)
        };
        match stages.last_mut() {
            Some(stage) if stage.iter().all(fits) => stage.push(id),
            _ => stages.push(vec![id]),
        }
    }
    stages
}
