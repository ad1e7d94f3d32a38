//! Datagrams that the game carries, and simulated links.

use std::ffi::c_void;
use std::time::Duration;

use super::args::{self, lend, seconds, slice};
use super::status::TksStatus;
use super::world::{Hosted, TksWorld, with_world};
use crate::net::transport::{Address, LinkConditions};

/// A datagram for the game to carry. It may be lost, duplicated and reordered on its way.
#[repr(C)]
pub struct TksDatagram {
    /// The game's own number for the other side.
    pub peer: u64,
    pub data: *const c_void,
    /// At most 1,200.
    pub size: usize,
}

/// How a link behaves in each direction. Times are in seconds, and all zeros is a perfect link.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksLinkDesc {
    /// The size of this struct.
    pub size: u32,
    /// The one-way delay.
    pub latency: f32,
    /// Each datagram takes up to this much longer, but overtakes no other.
    pub jitter: f32,
    /// The chance, from 0 to 1, that a datagram is dropped.
    pub loss: f32,
    /// The chance that a datagram arrives twice.
    pub duplication: f32,
    /// The chance that a datagram is held back for up to 0.1 seconds.
    pub reordering: f32,
    /// A bottleneck, in bytes a second.
    pub bandwidth: u32,
    /// The longest wait before the bottleneck. The default is 0.25.
    pub queue: f32,
    /// The time from the start of one outage to the start of the next.
    pub outage_period: f32,
    /// For this long at the end of each period, everything is dropped.
    pub outage_length: f32,
    /// The same seed gives the same luck. Only the first call's counts.
    pub seed: u64,
}

/// With `TKS_NET_CARRIED`, hands in a datagram from `peer`. The next frame reads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_receive(
    world: TksWorld,
    peer: u64,
    data: *const c_void,
    size: usize,
) -> TksStatus {
    with_world(world, |world| {
        world.receive_datagram(Address::Peer(peer), unsafe { slice("data", data.cast(), size) }?)
    })
}

/// With `TKS_NET_CARRIED`, takes the datagrams to send. They last until the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_take_datagrams(
    world: TksWorld,
    datagrams: *mut *const TksDatagram,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |Hosted { world, lent, .. }| {
        let (lend, (listed, taken)) = (unsafe { lend("datagrams", datagrams, count) }?, &mut lent.datagrams);
        listed.clear();
        taken.clear();
        world.take_datagrams(taken)?;
        listed.extend(taken.iter().filter_map(|(address, datagram)| match address {
            Address::Peer(peer) => {
                Some(TksDatagram { peer, data: datagram.as_ptr().cast(), size: datagram.len() })
            }
            Address::Udp(_) => None,
        }));
        lend(listed);
        Ok(())
    })
}

/// Passes both directions through a simulated link, so the round trip gains twice the latency.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_simulate_link(world: TksWorld, desc: *const TksLinkDesc) -> TksStatus {
    with_world(world, |world| {
        let desc = unsafe { args::desc("desc", desc) }?;
        let time = |name, value| seconds(name, value, Duration::ZERO);
        let conditions = LinkConditions {
            latency: time("desc.latency", desc.latency)?,
            jitter: time("desc.jitter", desc.jitter)?,
            loss: desc.loss,
            duplication: desc.duplication,
            reordering: desc.reordering,
            bandwidth: desc.bandwidth.into(),
            queue: time("desc.queue", desc.queue)?,
            outage_period: time("desc.outage_period", desc.outage_period)?,
            outage_length: time("desc.outage_length", desc.outage_length)?,
        };
        world.simulate_link(conditions, desc.seed)
    })
}
