use std::fs;

use crate::{folder, tickstone};

#[test]
fn a_key_makes_a_token_that_can_be_described() {
    let here = folder("token");
    tickstone(&here, "token key server.key").unwrap();
    let token = tickstone(&here, "token new --key server.key --client 42 --address localhost:7777").unwrap();
    tickstone(&here, "token new --key server.key --client 42 --address [::1]:7777").unwrap();
    fs::write(here.join("player.token"), &token).unwrap();
    for argument in [token.as_str(), "player.token"] {
        let info = tickstone(&here, &format!("token info {argument}")).unwrap();
        assert!(
            info.starts_with("client     42\nserver id  0\naddress    localhost:7777\nexpiry     in "),
            "{info}"
        );
    }
}

#[test]
fn a_key_file_is_never_replaced() {
    let here = folder("replace");
    fs::write(here.join("server.key"), "precious").unwrap();
    assert!(
        tickstone(&here, "token key server.key")
            .unwrap_err()
            .contains("cannot write a new key to server.key")
    );
    assert_eq!(fs::read_to_string(here.join("server.key")).unwrap(), "precious");
}

#[test]
fn a_key_that_powershell_saved_is_read() {
    let here = folder("utf16");
    let text = format!("\u{feff}{}", tickstone(&here, "token key").unwrap().replace('\n', "\r\n"));
    fs::write(here.join("key"), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert!(tickstone(&here, "token new --key key --client 1").unwrap().starts_with("tkstoken1."));
}

#[test]
fn mistakes_are_named() {
    let here = folder("mistakes");
    tickstone(&here, "token key key").unwrap();
    for (arguments, cause) in [
        ("token new --client 1", "give --key FILE or set TICKSTONE_KEY"),
        ("token new --client 1 --key absent", "cannot read absent"),
        ("token new --client 0 --key key", "the client id is 0"),
        ("token new --client 1 --key key --lifetime 0", "the lifetime is 0"),
        ("token new --client 1 --key key --address localhost", "give a host and a port"),
        ("token new --client 1 --key key --address localhost:0", "give a host and a port"),
        ("token new --client 1 --key key --address localhost:70000", "give a host and a port"),
        ("token new --client 1 --key key --address :7777", "give a host and a port"),
        ("token new --client 1 --key key --address ::1", "give a host and a port"),
        ("token info key", "key: this is not a token"),
    ] {
        let complaint = tickstone(&here, arguments).unwrap_err();
        assert!(complaint.contains(cause), "{complaint}");
    }
}
