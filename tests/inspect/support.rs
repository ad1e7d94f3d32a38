//! A client of the JSON interface.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::thread;
use std::time::{Duration, Instant};

use base64::Engine;
pub use serde_json::{Value, json};
pub use tickstone::ecs::*;
pub use tickstone::inspect::InspectorOptions;
pub use tickstone::schema::*;

pub use crate::game::*;

/// A status and a body.
pub type Answer = (u16, Value);

pub struct Page {
    pub host: String,
    pub token: String,
}

impl Page {
    /// It can edit, and never counts as closed.
    pub fn open(world: &mut World) -> Self {
        Self::open_with(world, |_| {})
    }

    pub fn open_with(world: &mut World, change: impl FnOnce(&mut InspectorOptions)) -> Self {
        let mut options = InspectorOptions::default();
        (options.quiet, options.allow_editing, options.idle_timeout) =
            (true, true, Duration::from_secs(3600));
        change(&mut options);
        let url = world.start_inspector(options).unwrap();
        let (host, token) =
            url.strip_prefix("http://").unwrap().trim_end_matches('/').split_once('/').unwrap();
        Self { host: host.into(), token: token.into() }
    }

    pub fn connect(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    /// All that comes back for this text.
    pub fn exchange(&self, text: &str) -> String {
        let mut response = String::new();
        self.connect(text).read_to_string(&mut response).unwrap();
        response
    }

    pub fn request(&self, call: &str, body: Option<&Value>) -> String {
        let (Self { host, token }, text) = (self, body.map(Value::to_string).unwrap_or_default());
        format!(
            "{} /{token}/api/{call} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{text}",
            if body.is_some() { "POST" } else { "GET" },
            text.len()
        )
    }

    /// The world answers, and runs no frame.
    pub fn call(&self, world: &mut World, call: &str, body: Option<&Value>) -> Answer {
        thread::scope(|scope| {
            let asking = scope.spawn(|| parse(&self.exchange(&self.request(call, body))));
            wait_until(|| world.poll_inspector().map(|()| asking.is_finished()).unwrap());
            asking.join().unwrap()
        })
    }

    #[track_caller]
    pub fn get(&self, world: &mut World, call: &str) -> Value {
        accepted(self.call(world, call, None))
    }

    #[track_caller]
    pub fn post(&self, world: &mut World, call: &str, body: Value) -> Value {
        accepted(self.call(world, call, Some(&body)))
    }

    /// An entity's value of a component, now or with a `query` such as `&tick=3`.
    #[track_caller]
    pub fn value(&self, world: &mut World, entity: Entity, component: &str, query: &str) -> Value {
        let details = self.get(world, &format!("entity?entity={entity}{query}"));
        named(&details["components"], component)["value"].clone()
    }
}

pub fn parse(response: &str) -> Answer {
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), serde_json::from_str(body).unwrap())
}

#[track_caller]
fn accepted((status, body): Answer) -> Value {
    assert_eq!(status, 200, "{body}");
    body
}

#[track_caller]
pub fn assert_refused((status, body): Answer, expected: u16, cause: &str) {
    assert!(status == expected && body["error"].as_str().unwrap().contains(cause), "{status}: {body}");
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        thread::sleep(Duration::from_millis(1));
    }
}

/// The item of a list that has this name.
#[track_caller]
pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list.as_array().unwrap().iter().find(|item| item["name"] == name);
    found.unwrap_or_else(|| panic!("there is no '{name}' in {list}"))
}

pub fn unpack<T: tickstone::bytemuck::Pod>(packed: &Value) -> Vec<T> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(packed.as_str().unwrap()).unwrap();
    bytes.chunks_exact(size_of::<T>()).map(tickstone::bytemuck::pod_read_unaligned).collect()
}

pub fn run(yard: &mut Yard, frames: usize) {
    (0..frames).for_each(|_| yard.update().unwrap());
}

/// A match whose page has been open for 20 frames.
pub fn watched_yard() -> (Yard, Page) {
    let mut yard = Yard::new(10).unwrap();
    let page = Page::open(&mut yard.server);
    page.get(&mut yard.server, "status");
    run(&mut yard, 20);
    (yard, page)
}
