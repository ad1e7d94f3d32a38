//! Payloads, their acks, and both kinds of message.

use std::collections::BTreeSet;

use tickstone::ErrorKind;
use tickstone::net::transport::*;

use crate::harness::*;

#[test]
fn reliable_messages_arrive_once_and_in_order_on_a_rough_link() {
    let mut network = Network::pair(rough_link(0.3));
    let messages: Vec<_> = (0..600).map(|index| pattern(index, index * index % 3001)).collect();
    for message in &messages {
        network.uplink(0).send_message(Channel::Reliable, message).unwrap();
        network.downlink(0).send_message(Channel::Reliable, message).unwrap();
        network.downlink(0).send_payload(&pattern(0, message.len() % MAX_PAYLOAD_BYTES)).unwrap();
        network.step();
    }
    network.run_until(30, |network| {
        network.uplink(0).stats().queued_bytes + network.downlink(0).stats().queued_bytes == 0
    });
    assert!(network.peers[0].at_client.reliable == messages);
    assert!(network.peers[0].at_server.reliable == messages);
}

#[test]
fn the_longest_message_crosses_a_lossy_link_both_ways() {
    let mut network = Network::pair(rough_link(0.1));
    let message = pattern(1, MAX_MESSAGE_BYTES);
    network.uplink(0).send_message(Channel::Reliable, &message).unwrap();
    network.downlink(0).send_message(Channel::Reliable, &message).unwrap();
    network.run_until(6, |network| {
        let peer = &network.peers[0];
        !peer.at_client.reliable.is_empty() && !peer.at_server.reliable.is_empty()
    });
    assert!(network.peers[0].at_client.reliable == [&message[..]]);
    assert!(network.peers[0].at_server.reliable == [message]);
    let error = network.uplink(0).send_message(Channel::Reliable, &vec![0; MAX_MESSAGE_BYTES + 1]);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn the_longest_unreliable_message_survives_reordering() {
    let mut network = Network::pair(rough_link(0.0));
    let message = pattern(1, MAX_MESSAGE_BYTES);
    network.downlink(0).send_message(Channel::Unreliable, &message).unwrap();
    network.run(ms(4000));
    assert!(network.peers[0].at_client.unreliable == [message]);
}

#[test]
fn unreliable_messages_arrive_whole_and_at_most_once() {
    let mut network = Network::pair(rough_link(0.2));
    let sent: BTreeSet<_> = (0..400).map(|index| pattern(index, index * 7)).collect();
    for message in &sent {
        network.downlink(0).send_message(Channel::Unreliable, message).unwrap();
        network.step();
    }
    network.run(ms(2000));
    let arrived = &network.peers[0].at_client.unreliable;
    let distinct: BTreeSet<_> = arrived.iter().cloned().collect();
    assert!(distinct.is_subset(&sent) && distinct.len() == arrived.len());
    assert!((200..350).contains(&arrived.len()), "{} arrived", arrived.len());
}

#[test]
fn messages_of_every_length_around_a_packet_arrive() {
    let mut network = Network::pair(link(10, 0.0));
    let messages: Vec<_> = (1100..1220).chain(2280..2340).map(|length| pattern(length, length)).collect();
    for message in &messages {
        for channel in [Channel::Reliable, Channel::Unreliable] {
            network.downlink(0).send_message(channel, message).unwrap();
        }
        network.downlink(0).send_payload(&message[..message.len().min(MAX_PAYLOAD_BYTES)]).unwrap();
        network.uplink(0).send_payload(b"makes the server owe an ack").unwrap();
        network.step();
    }
    network.run(ms(500));
    let inbound = &network.peers[0].at_client;
    assert!(inbound.reliable == messages && inbound.unreliable == messages);
    assert_eq!(inbound.payloads.len(), messages.len());
}

#[test]
fn each_payload_is_reported_once_and_an_ack_never_lies() {
    let mut network = Network::pair(rough_link(0.3));
    for id in 0..3000u64 {
        assert_eq!(network.downlink(0).send_payload(&id.to_le_bytes()).unwrap(), id);
        if id % 3 == 0 {
            network.step();
        }
    }
    network.run(ms(3000));
    let peer = &network.peers[0];
    let ids = peer.at_client.payloads.iter().map(|bytes| u64::from_le_bytes(bytes[..].try_into().unwrap()));
    let arrived: BTreeSet<_> = ids.collect();
    assert_eq!(arrived.len(), peer.at_client.payloads.len());
    let mut reported: Vec<_> = peer.at_server.deliveries.iter().map(|delivery| delivery.payload).collect();
    reported.sort_unstable();
    assert!(reported.into_iter().eq(0..3000));
    let acked: BTreeSet<_> =
        peer.at_server.deliveries.iter().filter(|fate| fate.acked).map(|fate| fate.payload).collect();
    assert!(acked.is_subset(&arrived));
    assert!(acked.len() * 100 > arrived.len() * 90, "{} of {} were acked", acked.len(), arrived.len());
}

#[test]
fn a_burst_wider_than_netcodes_replay_window_survives_reordering() {
    let mut conditions = link(20, 0.0);
    conditions.reordering = 0.2;
    let mut network = Network::pair(conditions);
    (0..1000).for_each(|index| _ = network.downlink(0).send_payload(&pattern(index, 20)).unwrap());
    network.run(ms(1000));
    assert_eq!(network.peers[0].at_client.payloads.len(), 1000);
}

#[test]
fn acks_and_segments_keep_working_when_their_numbers_wrap() {
    let mut network = Network::pair(link(0, 0.02));
    for index in 0..70_000u32 {
        network.downlink(0).send_message(Channel::Reliable, &index.to_le_bytes()).unwrap();
        network.step();
    }
    network.run(ms(2000));
    let arrived = &network.peers[0].at_client.reliable;
    assert!(arrived.iter().map(|bytes| u32::from_le_bytes(bytes[..].try_into().unwrap())).eq(0..70_000));
}

#[test]
fn a_packet_with_an_ack_has_four_bytes_of_header() {
    let mut network = Network::pair(link(20, 0.0));
    let exchange = |network: &mut Network| {
        for _ in 0..100 {
            network.uplink(0).send_payload(&[0; 10]).unwrap();
            network.downlink(0).send_payload(&[0; 10]).unwrap();
            network.step();
        }
        network.downlink(0).stats()
    };
    let (before, after) = (exchange(&mut network), exchange(&mut network));
    assert_eq!(after.packets_sent - before.packets_sent, 100);
    assert_eq!(after.bytes_sent - before.bytes_sent, 100 * (10 + 4));
}

#[test]
fn a_payload_that_overtakes_a_fenced_message_says_so() {
    let mut network = Network::pair(link(20, 0.0));
    network.peers[0].set_link(link(20, 1.0));
    network.downlink(0).send_message(Channel::Reliable, b"about 7").unwrap();
    network.downlink(0).raise_fence(7);
    network.step();
    network.peers[0].set_link(link(20, 0.0));
    network.downlink(0).send_payload(&[0; MAX_PAYLOAD_BYTES]).unwrap();
    network.run_until(1, |network| !network.peers[0].at_client.payloads.is_empty());
    let (fenced, other) = (network.uplink(0).fence(7), network.uplink(0).fence(8));
    assert!(!network.uplink(0).has_reached(fenced) && network.uplink(0).has_reached(other));
    network.run_until(2, |network| network.uplink(0).has_reached(fenced));
    assert_eq!(network.peers[0].at_client.reliable, [b"about 7"]);
}
