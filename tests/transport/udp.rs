//! Real sockets, on loopback.

use std::time::Duration;

use tickstone::ErrorKind;
use tickstone::net::transport::*;

use crate::harness::*;

/// Connects, and has the server echo a message. Time is virtual, but waits for the system when it is slow.
fn echo(listener: &mut UdpDriver, host: &str, message: &[u8]) {
    let (mut socket, servers) =
        UdpDriver::connect(&format!("{host}:{}", listener.local_address().port())).unwrap();
    let mut server = ServerEndpoint::new(open_server(), Duration::ZERO).unwrap();
    let config = ClientConfig::new(Credentials::Open { client: 1, secret: 0 }, servers);
    let mut client = ClientEndpoint::new(config, Duration::ZERO).unwrap();
    let mut batch = Datagrams::new();
    for frame in 0..3000 {
        let now = FRAME * frame;
        client.poll_transmit(now, &mut batch);
        socket.send(now, &mut batch).unwrap();
        listener.receive(now, &mut batch).unwrap();
        if batch.is_empty() {
            std::thread::sleep(ms(1));
        }
        batch.iter_mut().for_each(|(from, datagram)| _ = server.handle_datagram(now, from, datagram));
        batch.clear();
        if let Some(ServerEvent::Requested(request)) = server.poll_event() {
            server.accept(request.id, b"").unwrap();
        }
        if let Some(connection) = server.connection_mut(1)
            && let Some(heard) = connection.poll_message().map(|(_, heard)| heard.to_vec())
        {
            connection.send_message(Channel::Reliable, &heard).unwrap();
        }
        server.poll_transmit(now, &mut batch);
        listener.send(now, &mut batch).unwrap();
        socket.receive(now, &mut batch).unwrap();
        batch.iter_mut().for_each(|(from, datagram)| _ = client.handle_datagram(now, from, datagram));
        batch.clear();
        match client.poll_event() {
            Some(ClientEvent::Disconnected(reason)) => panic!("{reason}"),
            Some(ClientEvent::Connected { .. }) => {
                client.connection_mut().unwrap().send_message(Channel::Reliable, message).unwrap();
            }
            _ => {}
        }
        if let Some((_, heard)) = client.connection_mut().and_then(Connection::poll_message) {
            return assert!(heard == message);
        }
    }
    panic!("no echo came");
}

#[test]
fn a_message_of_many_batches_crosses_ipv4() {
    echo(&mut UdpDriver::bind("127.0.0.1:0").unwrap(), "127.0.0.1", &pattern(0, 300_000));
}

#[test]
fn host_names_are_looked_up() {
    echo(&mut UdpDriver::bind("localhost:0").unwrap(), "localhost", b"by name");
}

#[test]
fn ipv6_works_where_the_system_has_it() {
    if std::net::UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this system has no IPv6 loopback");
    }
    echo(&mut UdpDriver::bind("[::1]:0").unwrap(), "[::1]", b"over six");
}

#[test]
fn a_socket_can_pass_through_a_simulated_link() {
    let mut listener = UdpDriver::bind("127.0.0.1:0").unwrap();
    listener.simulate(rough_link(0.2), 1).unwrap();
    echo(&mut listener, "127.0.0.1", &pattern(0, 30_000));
}

#[test]
fn a_thousand_servers_start_and_stop_on_one_port() {
    // Below the ports that systems hand out, so that no other test is given it between two cycles.
    let free = (20_000..21_000).find_map(|port| UdpDriver::bind(&format!("127.0.0.1:{port}")).ok());
    let address = free.unwrap().local_address().to_string();
    for _ in 0..1000 {
        echo(&mut UdpDriver::bind(&address).unwrap(), "127.0.0.1", b"again");
    }
}

#[test]
fn unusable_addresses_are_explained() {
    let taken = UdpDriver::bind("127.0.0.1:0").unwrap();
    let error = UdpDriver::bind(&taken.local_address().to_string()).err().unwrap();
    assert!(error.kind() == ErrorKind::Io && error.message().starts_with("cannot listen at 127.0.0.1:"));
    for (address, cause) in [("localhost", "not a host and a port"), ("127.0.0.1:0", "port 0")] {
        assert!(UdpDriver::connect(address).err().unwrap().message().contains(cause));
    }
}
