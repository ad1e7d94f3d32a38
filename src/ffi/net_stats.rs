//! Measurements of the network.

use super::args::{TksText, lend, write_sized};
use super::component::TksComponent;
use super::net::TksClient;
use super::status::TksStatus;
use super::world::{Hosted, TksWorld, with_world};

/// The measurements of a client, of a server's side of one client, or of a whole server. For a whole server the
/// round trip, jitter and loss are the worst, and the counts of packets are those of the connected clients.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TksNetStats {
    /// The size of this struct, set by the caller.
    pub size: u32,
    /// 1 while the link is queueing or dropping because too much is sent.
    pub congested: u32,
    /// The smoothed round-trip time, in seconds.
    pub rtt: f32,
    /// The mean difference between consecutive round trips, in seconds.
    pub jitter: f32,
    /// The share of about the last hundred packets that was not acknowledged.
    pub loss: f32,
    /// On a client, by how many ticks it runs ahead of the server.
    pub lead: f32,
    /// On a client, the moment at which other entities are shown: a tick, and a fraction of the next.
    pub view_tick: u64,
    pub view_fraction: f32,
    /// Bytes of reliable messages that wait to be sent or acknowledged.
    pub queued_bytes: u32,
    /// The bytes a second that the link is trusted with.
    pub send_rate: u64,
    /// Packets sent.
    pub packets_sent: u64,
    /// Authentic packets received, without duplicates.
    pub packets_received: u64,
    /// Packets sent and given up as lost.
    pub packets_lost: u64,
    /// Bytes sent, with all headers, before encryption.
    pub bytes_sent: u64,
    /// Bytes received, after decryption.
    pub bytes_received: u64,
    /// Bytes of the datagrams sent.
    pub wire_bytes_sent: u64,
    /// Bytes of the datagrams received.
    pub wire_bytes_received: u64,
    /// Snapshots sent or received.
    pub snapshots: u64,
    /// On a server, snapshots that the budget or the link cut short.
    pub partial_snapshots: u64,
    /// How many times an entity was spoken of.
    pub states: u64,
    /// The bytes of state, without the headers of packets.
    pub state_bytes: u64,
    /// On a server, ticks whose input had not arrived.
    pub missed_inputs: u64,
    /// Datagrams that were damaged, forged or meant for no connection.
    pub rejected_datagrams: u64,
    /// RPCs that a client had no right to send.
    pub refused_rpcs: u64,
    /// RPCs for which there was no room, or nobody to take them.
    pub dropped_rpcs: u64,
    /// On a server, values beyond the range of their accuracy, which were sent as the range's end.
    pub clamped_values: u64,
    /// On a server, NaNs that were sent as zero.
    pub nan_values: u64,
    /// On a client, how often the server's state differed from the prediction.
    pub rollbacks: u64,
    /// On a client, the ticks that ran again after rollbacks.
    pub rerun_ticks: u64,
    /// On a client, the newest tick of which anything has arrived.
    pub newest_tick: u64,
    /// On a client, the newest tick of which all that it predicts has arrived.
    pub confirmed_tick: u64,
    /// On a client, the newest tick of which everything has arrived.
    pub complete_tick: u64,
}

/// What one field of one replicated type has cost.
#[repr(C)]
pub struct TksFieldTraffic {
    /// The marker of the replicator.
    pub replicator: TksComponent,
    /// For the row of a replicator's own costs, its marker.
    pub component: TksComponent,
    /// Empty for a formatted component, and for the row of a replicator's own costs.
    pub field: TksText,
    /// Before encryption.
    pub bits: u64,
}

/// Fills `stats` for this world or, on a server, for one client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_stats(
    world: TksWorld,
    client: TksClient,
    stats: *mut TksNetStats,
) -> TksStatus {
    with_world(world, |world| {
        let own = world.net_stats((client != 0).then_some(client))?;
        let link = own.connection;
        let value = TksNetStats {
            size: 0,
            congested: link.congested.into(),
            rtt: link.rtt.as_secs_f32(),
            jitter: link.jitter.as_secs_f32(),
            loss: link.loss,
            lead: own.lead,
            view_tick: own.view.tick,
            view_fraction: own.view.fraction,
            queued_bytes: link.queued_bytes.try_into().unwrap_or(u32::MAX),
            send_rate: link.send_rate,
            packets_sent: link.packets_sent,
            packets_received: link.packets_received,
            packets_lost: link.packets_lost,
            bytes_sent: link.bytes_sent,
            bytes_received: link.bytes_received,
            wire_bytes_sent: link.wire_bytes_sent,
            wire_bytes_received: link.wire_bytes_received,
            snapshots: own.snapshots,
            partial_snapshots: own.partial_snapshots,
            states: own.states,
            state_bytes: own.state_bytes,
            missed_inputs: own.missed_inputs,
            rejected_datagrams: own.rejected_datagrams,
            refused_rpcs: own.refused_rpcs,
            dropped_rpcs: own.dropped_rpcs,
            clamped_values: own.clamped_values,
            nan_values: own.nan_values,
            rollbacks: own.rollbacks,
            rerun_ticks: own.rerun_ticks,
            newest_tick: own.newest_tick,
            confirmed_tick: own.confirmed_tick,
            complete_tick: own.complete_tick,
        };
        unsafe { write_sized("stats", stats, value) }
    })
}

/// Lists what each replicated type and field has cost this world or, on a server, one client. The rows last until
/// the next such call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tks_net_traffic(
    world: TksWorld,
    client: TksClient,
    rows: *mut *const TksFieldTraffic,
    count: *mut usize,
) -> TksStatus {
    with_world(world, |Hosted { world, lent, .. }| {
        let (lend, (listed, kept)) = (unsafe { lend("rows", rows, count) }?, &mut lent.traffic);
        *kept = world.traffic((client != 0).then_some(client))?;
        listed.clear();
        listed.extend(kept.iter().map(|row| TksFieldTraffic {
            replicator: row.replicator.0,
            component: row.component.0,
            field: TksText::new(&row.field),
            bits: row.bits,
        }));
        lend(listed);
        Ok(())
    })
}
