//! The link simulator itself.

use std::time::Duration;

use tickstone::net::transport::*;

use crate::harness::*;

/// Sends a numbered datagram each millisecond for ten seconds, and returns each arrival's number and delay.
fn arrivals(conditions: LinkConditions, seed: u64) -> Vec<(u64, Duration)> {
    let mut link = LinkSimulator::new(conditions, seed).unwrap();
    let mut arrivals = Vec::new();
    for now in 0..11_000u64 {
        if now < 10_000 {
            link.send(ms(now), SERVER, &now.to_le_bytes());
        }
        while let Some((_, datagram)) = link.poll(ms(now)) {
            let number = u64::from_le_bytes(datagram.try_into().unwrap());
            arrivals.push((number, ms(now - number)));
        }
    }
    arrivals
}

#[test]
fn the_seed_decides_everything() {
    assert_eq!(arrivals(rough_link(0.2), 1), arrivals(rough_link(0.2), 1));
    assert_ne!(arrivals(rough_link(0.2), 1), arrivals(rough_link(0.2), 2));
}

#[test]
fn latency_and_jitter_delay_and_keep_the_order() {
    let mut conditions = link(50, 0.0);
    conditions.jitter = ms(20);
    let arrived = arrivals(conditions, 1);
    assert!(arrived.iter().map(|(number, _)| *number).eq(0..10_000));
    assert!(arrived.iter().all(|(_, delay)| (ms(50)..=ms(70)).contains(delay)));
    assert!(arrived.iter().any(|(_, delay)| *delay != arrived[0].1));
}

#[test]
fn chances_come_true_at_their_rates() {
    assert!(arrivals(link(0, 0.3), 1).len().abs_diff(7000) < 150);
    let mut conditions = link(0, 0.0);
    conditions.duplication = 0.2;
    assert!(arrivals(conditions, 1).len().abs_diff(12_000) < 150);
    (conditions.duplication, conditions.reordering) = (0.0, 0.1);
    assert!(
        arrivals(conditions, 1).iter().filter(|(_, delay)| !delay.is_zero()).count().abs_diff(1000) < 100
    );
}

#[test]
fn outages_end_each_period() {
    let mut conditions = link(0, 0.0);
    (conditions.outage_period, conditions.outage_length) = (ms(1000), ms(250));
    let numbers = arrivals(conditions, 1).into_iter().map(|(number, _)| number);
    assert!(numbers.eq((0..10_000).filter(|number| number % 1000 < 750)));
}

#[test]
fn a_bottleneck_queues_and_then_drops() {
    let mut conditions = link(0, 0.0);
    (conditions.bandwidth, conditions.queue) = (25_000, ms(100));
    let arrived = arrivals(conditions, 1);
    assert!(arrived.len().abs_diff(5050) < 5, "{}", arrived.len());
    assert!(arrived.last().unwrap().1.abs_diff(ms(100)) <= ms(3));
}
