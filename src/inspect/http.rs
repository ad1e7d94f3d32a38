//! A small HTTP/1.1 server on loopback, whose threads have all ended once it is dropped.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::Result;
use crate::error::error;

/// A browser opens six.
const MAX_CONNECTIONS: usize = 32;
const MAX_HEAD_BYTES: usize = 32 << 10;
const MAX_BODY_BYTES: usize = 1 << 20;
/// How long a connection may take to send a request, or go without reading its answer.
const PATIENCE: Duration = Duration::from_secs(10);

/// The page can load nothing from elsewhere, cannot be framed, and tells nobody its address.
const HEADERS: &str = "Cache-Control: no-store\r\n\
    Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n\
    Referrer-Policy: same-origin\r\n\
    X-Content-Type-Options: nosniff\r\n";

pub(super) struct HttpRequest {
    pub method: String,
    /// The path and the query.
    pub target: String,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl HttpRequest {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }
}

pub(super) struct Response {
    pub status: u16,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

impl Response {
    pub fn json(status: u16, value: &serde_json::Value) -> Self {
        let body = serde_json::to_vec(value).expect("a value is always valid JSON");
        Self { status, content_type: "application/json", body }
    }

    pub fn refusal(status: u16, message: &str) -> Self {
        Self::json(status, &serde_json::json!({ "error": message }))
    }

    fn write(&self, mut stream: &TcpStream, is_last: bool) -> io::Result<()> {
        let Self { status, content_type, body } = self;
        let head = format!(
            "HTTP/1.1 {status} {}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n{}{HEADERS}\r\n",
            if *status == 200 { "OK" } else { "Error" },
            body.len(),
            if is_last { "Connection: close\r\n" } else { "" },
        );
        stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(body))
    }
}

type Handler = dyn Fn(&HttpRequest) -> Response + Send + Sync;

pub(super) struct HttpServer {
    address: SocketAddr,
    is_stopping: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

impl HttpServer {
    pub fn start(port: u16, handler: Arc<Handler>) -> Result<Self> {
        let cannot = |cause| error!(Io, "cannot serve the inspector on 127.0.0.1:{port}: {cause}");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot)?;
        let (address, is_stopping) = (listener.local_addr().map_err(cannot)?, Arc::<AtomicBool>::default());
        let stop = is_stopping.clone();
        let acceptor = spawn(move || accept(&listener, &stop, &handler)).map_err(cannot)?;
        Ok(Self { address, is_stopping, acceptor: Some(acceptor) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        self.is_stopping.store(true, Ordering::SeqCst);
        // A connection is the one portable way to wake a thread that accepts. Without it, joining would hang.
        if TcpStream::connect_timeout(&self.address, PATIENCE).is_ok() {
            self.acceptor.take().map(JoinHandle::join);
        }
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name("tickstone-inspect".into()).spawn(work)
}

fn accept(listener: &TcpListener, is_stopping: &AtomicBool, handler: &Arc<Handler>) {
    let mut open: Vec<(Arc<TcpStream>, JoinHandle<()>)> = Vec::new();
    for stream in listener.incoming().take_while(|_| !is_stopping.load(Ordering::SeqCst)) {
        open.extract_if(.., |(_, thread)| thread.is_finished()).for_each(|(_, thread)| _ = thread.join());
        let Ok(stream) = stream.map(Arc::new) else {
            // The process may be out of descriptors for some time.
            thread::sleep(Duration::from_millis(50));
            continue;
        };
        if open.len() < MAX_CONNECTIONS {
            let (own, handler) = (stream.clone(), handler.clone());
            let thread = spawn(move || {
                // A connection that fails is the page's to open again.
                _ = converse(&own, &*handler);
                _ = own.shutdown(Shutdown::Both);
            });
            open.extend(thread.ok().map(|thread| (stream, thread)));
        }
    }
    open.iter().for_each(|(stream, _)| _ = stream.shutdown(Shutdown::Both));
    open.into_iter().for_each(|(_, thread)| _ = thread.join());
}

fn converse(stream: &TcpStream, handler: &Handler) -> io::Result<()> {
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let mut unread = Vec::new();
    loop {
        let request = match read_request(stream, &mut unread)? {
            Ok(request) => request,
            Err(refusal) => return refusal.write(stream, true),
        };
        let is_last = request.header("Connection").is_some_and(|value| value.eq_ignore_ascii_case("close"));
        handler(&request).write(stream, is_last)?;
        if is_last {
            return Ok(());
        }
    }
}

/// `unread` holds what has arrived and belongs to no earlier request.
fn read_request(mut stream: &TcpStream, unread: &mut Vec<u8>) -> io::Result<Result<HttpRequest, Response>> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(outcome) = take_request(unread).transpose() {
            return Ok(outcome);
        }
        // A time-out of zero is an error, which is right once the deadline has passed.
        stream.set_read_timeout(Some(deadline.saturating_duration_since(Instant::now())))?;
        let mut chunk = [0; 8 << 10];
        match stream.read(&mut chunk) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => unread.extend_from_slice(&chunk[..count]),
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
}

/// `None` while the request is not whole.
fn take_request(unread: &mut Vec<u8>) -> Result<Option<HttpRequest>, Response> {
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut head = httparse::Request::new(&mut headers);
    let parsed =
        head.parse(unread).map_err(|cause| Response::refusal(400, &format!("this is not HTTP: {cause}")))?;
    let httparse::Status::Complete(body_start) = parsed else {
        return match unread.len() > MAX_HEAD_BYTES {
            true => Err(Response::refusal(431, &format!("the headers are over {MAX_HEAD_BYTES} bytes"))),
            false => Ok(None),
        };
    };
    let own =
        |header: &httparse::Header<'_>| (header.name.into(), String::from_utf8_lossy(header.value).into());
    let mut request = HttpRequest {
        method: head.method.unwrap_or_default().into(),
        target: head.path.unwrap_or_default().into(),
        headers: head.headers.iter().map(own).collect(),
        body: Vec::new(),
    };
    if request.header("Transfer-Encoding").is_some() {
        return Err(Response::refusal(411, "a body needs a Content-Length"));
    }
    let length = request.header("Content-Length").map_or(Some(0), |text| text.parse::<usize>().ok());
    let length = length.filter(|&length| length <= MAX_BODY_BYTES).ok_or_else(|| {
        Response::refusal(413, &format!("Content-Length must be a number up to {MAX_BODY_BYTES}"))
    })?;
    let Some(body) = unread.get(body_start..body_start + length) else { return Ok(None) };
    request.body = body.to_vec();
    unread.drain(..body_start + length);
    Ok(Some(request))
}
