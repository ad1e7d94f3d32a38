//! What each path leads to. All of this runs on a connection's thread.

use serde_json::{Map, Value, json};

use super::guard::Guard;
use super::history::History;
use super::http::{HttpRequest, Response};
use super::mailbox::Mailbox;
use super::request::{Call, Request, contained};
use crate::error::{ensure, error};
use crate::{ErrorKind, Result};

macro_rules! page {
    ($($type:literal: $($name:literal)+,)+) => { &[$($(($name, $type, include_str!(concat!("page/", $name))),)+)+] };
}

/// Each file's name, type and text.
const PAGE: &[(&str, &str, &str)] = page! {
    "text/html; charset=utf-8": "index.html",
    "text/css; charset=utf-8": "style.css",
    "image/svg+xml": "icon.svg",
    "text/javascript; charset=utf-8": "api.js" "camera.js" "charts.js" "details.js" "dom.js" "entities.js" "fields.js"
        "format.js" "main.js" "renderer.js" "state.js" "timeline.js" "view.js",
};

const CALLS: [(&str, &str, Call); 9] = [
    ("api/status", "GET", Call::Status),
    ("api/stats", "GET", Call::Stats),
    ("api/components", "GET", Call::Components),
    ("api/entities", "GET", Call::Entities),
    ("api/entity", "GET", Call::Entity),
    ("api/scene", "GET", Call::Scene),
    ("api/level", "GET", Call::Level),
    ("api/control", "POST", Call::Control),
    ("api/edit", "POST", Call::Edit),
];

/// What the game's thread and the connections both have.
pub(super) struct Shared {
    pub guard: Guard,
    pub mailbox: Mailbox,
    pub history: History,
}

impl Shared {
    pub fn respond(&self, http: &HttpRequest) -> Response {
        let target = match self.guard.admit(http) {
            Ok(target) => target,
            Err(cause) => return Response::refusal(403, cause),
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = if path.is_empty() { "index.html" } else { path };
        let call = CALLS.iter().find(|call| call.0 == path);
        let method = call.map_or("GET", |call| call.1);
        if http.method != method {
            return Response::refusal(405, &format!("'{path}' takes {method}"));
        }
        if let Some(&(_, content_type, text)) = PAGE.iter().find(|file| file.0 == path) {
            return Response { status: 200, content_type, body: text.into() };
        }
        let outcome = match call {
            Some(&(_, _, call)) => {
                contained(|| self.answer(Request { call, arguments: arguments(http, query)? }))
            }
            None if path == "api/wait" => {
                self.mailbox.hear();
                self.mailbox.linger();
                Ok(json!({}))
            }
            None => Err(error!(NotFound, "there is no '{path}'")),
        };
        match outcome {
            Ok(value) => Response::json(200, &value),
            Err(error) => Response::refusal(status_of(error.kind()), error.message()),
        }
    }

    fn answer(&self, request: Request) -> Result<Value> {
        self.mailbox.hear();
        let reply = match (request.number("tick")?, request.call) {
            (None, _) => self.mailbox.ask(request)?,
            (Some(tick), Call::Entities | Call::Entity | Call::Scene | Call::Level) => {
                self.history.visit(tick, |subject| subject.answer(&request))?
            }
            _ => return Err(error!(InvalidArgument, "this call is about the present, and takes no 'tick'")),
        };
        Ok(reply())
    }
}

fn arguments(http: &HttpRequest, query: &str) -> Result<Map<String, Value>> {
    if http.method == "GET" {
        let pairs = form_urlencoded::parse(query.as_bytes());
        return Ok(pairs.map(|(name, value)| (name.into_owned(), value.into())).collect());
    }
    // A form cannot send this type, and a script of another origin would have to ask first.
    let is_json = http.header("Content-Type").is_some_and(|kind| kind.starts_with("application/json"));
    ensure!(is_json, InvalidArgument, "the Content-Type must be application/json");
    serde_json::from_slice(&http.body)
        .map_err(|cause| error!(InvalidArgument, "the body is no JSON object: {cause}"))
}

fn status_of(kind: ErrorKind) -> u16 {
    match kind {
        ErrorKind::NotFound | ErrorKind::DeadEntity => 404,
        ErrorKind::InvalidState => 409,
        ErrorKind::Busy => 503,
        ErrorKind::Panicked => 500,
        _ => 400,
    }
}
