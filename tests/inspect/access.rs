//! Who is let in, and what a page that misbehaves can do to the game.

use std::io::Read;
use std::net::TcpListener;

use crate::support::*;

#[test]
fn the_page_needs_the_token_a_loopback_host_and_its_own_origin() {
    let mut world = empty_world().unwrap();
    let page = Page::open(&mut world);
    let Page { host, token } = &page;
    let ask = |path: &str, headers: &str| {
        page.exchange(&format!("GET {path} HTTP/1.1\r\n{headers}Connection: close\r\n\r\n"))
    };
    let (root, own) = (format!("/{token}/"), format!("Host: {host}\r\n"));
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
    assert_ne!(Page::open(&mut empty_world().unwrap()).token, *token);

    for headers in [own.clone(), format!("{own}Origin: http://{host}\r\n"), "host: localhost:9000\r\n".into()]
    {
        let response = ask(&root, &headers);
        assert!(response.starts_with("HTTP/1.1 200") && response.contains("<canvas"), "{response}");
        assert!(response.contains("Content-Security-Policy: default-src 'none'"));
    }
    for path in
        ["/", "/api/status", &format!("/{}/", &token[1..]), &format!("/{}/api/status", "0".repeat(32))]
    {
        assert_refused(parse(&ask(path, &own)), 403, "token");
    }
    for headers in ["", "Host: game.example\r\n", "Host: localhost.game.example:80\r\n"] {
        assert_refused(parse(&ask(&root, headers)), 403, "Host");
    }
    for origin in ["http://game.example", "http://127.0.0.1:1", "null"] {
        assert_refused(parse(&ask(&root, &format!("{own}Origin: {origin}\r\n"))), 403, "origin");
    }
    world.tick().unwrap();
    assert!(!world.inspector().unwrap().is_watched, "what is refused must not switch anything on");
}

#[test]
fn a_bad_request_is_told_what_is_wrong() {
    let mut world = empty_world().unwrap();
    let page = Page::open(&mut world);
    let control = page.request("control", Some(&json!([])));
    for (text, status, cause) in [
        ("\u{1}\u{2}\r\n\r\n".into(), 400, "not HTTP"),
        (control.replace("Length: 2", "Length: 99999999"), 413, "Content-Length"),
        (control.replace("application/json", "text/plain"), 400, "Content-Type"),
        (control, 400, "no JSON object"),
        (page.request("control", None), 405, "takes POST"),
        (page.request("nothing", None), 404, "api/nothing"),
        (page.request("status?tick=1", None), 400, "takes no 'tick'"),
    ] {
        assert_refused(parse(&page.exchange(&text)), status, cause);
    }
    for (call, status, cause) in [
        ("entity", 400, "'entity' is missing"),
        ("entity?entity=seven", 400, "is no entity"),
        ("entity?entity=7v1", 404, "7v1"),
        ("entities?limit=-1", 400, "'limit'"),
        ("entities?limit=1001", 400, "at most 1000"),
        ("entities?with=Tickstone.Positon", 404, "Tickstone.Position"),
        ("scene?layers=ghosts", 400, "no layer 'ghosts'"),
    ] {
        assert_refused(page.call(&mut world, call, None), status, cause);
    }
}

#[test]
fn the_game_goes_on_and_stops_while_pages_neither_read_nor_finish_asking() {
    let mut world = empty_world().unwrap();
    // Its scene is larger than the buffers of a socket.
    (0..400_000).for_each(|_| _ = world.spawn((Wolf {}, at(1.0, 2.0, 3.0))).unwrap());
    let page = Page::open_with(&mut world, |options| options.history = Default::default());
    let _silent = page.connect("GET /");
    let stalled = page.connect(&page.request("scene?layers=entities", None));
    stalled.set_nonblocking(true).unwrap();
    wait_until(|| world.tick().map(|()| stalled.peek(&mut [0]).is_ok()).unwrap());

    let tick = world.time().tick;
    (0..100).for_each(|_| world.tick().unwrap());
    assert_eq!(page.get(&mut world, "status")["tick"], tick + 100);
    world.stop_inspector().unwrap();
    stalled.set_nonblocking(false).unwrap();
    let mut received = Vec::new();
    _ = (&stalled).read_to_end(&mut received);
    assert!(received.len() < 400_000 * 20, "the answer was never held up");
}

#[test]
fn an_edit_that_no_frame_has_answered_is_withdrawn() {
    let mut world = empty_world().unwrap();
    let (entity, page) = (world.spawn((Purse { gold: 1 },)).unwrap(), Page::open(&mut world));
    let edit = json!({ "entity": entity.to_string(), "component": "Purse", "path": ["Gold"], "value": 2 });
    assert_refused(parse(&page.exchange(&page.request("edit", Some(&edit)))), 503, "not finished a frame");
    world.tick().unwrap();
    assert_eq!(world.get::<Purse>(entity).unwrap().gold, 1);
}

#[test]
fn a_world_has_one_inspector_whose_port_is_free_once_it_stops() {
    let mut world = empty_world().unwrap();
    assert!(world.inspector().is_none() && world.poll_inspector().is_err());
    let port: u16 = Page::open(&mut world).host.rsplit(':').next().unwrap().parse().unwrap();
    let mut options = InspectorOptions::default();
    (options.port, options.quiet) = (port, true);
    assert!(world.start_inspector(options.clone()).unwrap_err().message().contains("already"));
    let taken = empty_world().unwrap().start_inspector(options.clone()).unwrap_err();
    assert!(taken.message().contains(&format!("127.0.0.1:{port}")), "{taken}");
    for _ in 0..50 {
        world.stop_inspector().unwrap();
        world.start_inspector(options.clone()).unwrap();
    }
    drop(world);
    TcpListener::bind(("127.0.0.1", port)).unwrap();
}
