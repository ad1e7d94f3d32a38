//! Measuring a link, and sending no more than it takes.

use std::time::Duration;

use tickstone::net::transport::*;

use crate::harness::*;

/// Sends all that the allowance permits, up to `wanted` bytes a second, and returns the rate that arrived.
fn stream(network: &mut Network, wanted: usize, seconds: usize) -> usize {
    network.peers[0].at_client.payloads.clear();
    for _ in 0..seconds * 100 {
        let now = network.now;
        let mut left = network.downlink(0).allowance(now).min(wanted / 100);
        while left >= 100 {
            let length = left.min(MAX_PAYLOAD_BYTES);
            network.downlink(0).send_payload(&vec![0; length]).unwrap();
            left -= length;
        }
        network.step();
    }
    network.peers[0].at_client.payloads.iter().map(Vec::len).sum::<usize>() / seconds
}

fn narrow(bandwidth: u64, queue: Duration) -> LinkConditions {
    let mut conditions = link(25, 0.0);
    (conditions.bandwidth, conditions.queue) = (bandwidth, queue);
    conditions
}

#[test]
fn round_trip_and_loss_are_measured() {
    let mut network = Network::pair(link(70, 0.1));
    stream(&mut network, 30_000, 30);
    let stats = network.downlink(0).stats();
    assert!(stats.rtt.abs_diff(ms(140)) <= ms(10), "{stats:?}");
    assert!((0.08..0.13).contains(&(stats.packets_lost as f32 / stats.packets_sent as f32)), "{stats:?}");
    assert!((0.03..0.2).contains(&stats.loss), "{stats:?}");
}

#[test]
fn a_narrow_link_is_used_well_and_its_queue_stays_short() {
    let mut network = Network::pair(narrow(60_000, ms(1000)));
    stream(&mut network, 500_000, 10);
    let mut total = 0;
    for _ in 0..20 {
        total += stream(&mut network, 500_000, 1);
        let stats = network.downlink(0).stats();
        assert!(stats.rtt < ms(250), "{stats:?}");
    }
    assert!(total / 20 > 40_000, "{} bytes a second", total / 20);
}

#[test]
fn a_narrow_link_that_drops_instead_of_queueing_is_not_swamped() {
    let mut network = Network::pair(narrow(60_000, ms(20)));
    stream(&mut network, 500_000, 10);
    let arrived = stream(&mut network, 500_000, 10);
    let stats = network.downlink(0).stats();
    assert!(arrived > 35_000 && stats.send_rate < 150_000, "{arrived} bytes a second, {stats:?}");
}

#[test]
fn the_rate_recovers_when_the_link_does() {
    let mut network = Network::pair(narrow(20_000, ms(500)));
    stream(&mut network, 300_000, 10);
    network.peers[0].set_link(link(25, 0.0));
    stream(&mut network, 300_000, 6);
    assert!(stream(&mut network, 300_000, 2) > 290_000);
}

#[test]
fn random_loss_and_jitter_do_not_lower_the_rate() {
    let mut network = Network::pair(rough_link(0.3));
    let arrived = stream(&mut network, 200_000, 30);
    assert!(arrived > 200_000 * 65 / 100, "{arrived} bytes a second");
}

#[test]
fn a_longer_route_is_not_taken_for_a_queue_for_long() {
    let mut network = Network::pair(link(20, 0.0));
    stream(&mut network, 100_000, 3);
    network.peers[0].set_link(link(150, 0.0));
    stream(&mut network, 100_000, 4);
    assert!(stream(&mut network, 100_000, 2) > 95_000);
}

#[test]
fn a_long_message_shares_the_link_with_payloads() {
    let mut network = Network::pair(narrow(300_000, ms(250)));
    stream(&mut network, 50_000, 2);
    network.downlink(0).send_message(Channel::Reliable, &pattern(0, 1 << 20)).unwrap();
    let arrived = stream(&mut network, 50_000, 8);
    assert!(arrived > 40_000, "{arrived} bytes a second");
    assert_eq!(network.peers[0].at_client.reliable.len(), 1);
}
