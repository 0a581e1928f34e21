//! The viewer's HTTP routes, and which requests it accepts. Nothing here reads a file: the page is inside the binary.

use std::io::Read;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use tiny_http::{Header, Method, Request, Response};

use crate::Files;
use crate::details::DetailsQuery;
use crate::session::Session;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = embedded![
    "index.html",
    "icon.svg",
    "style.css",
    "inspector.css",
    "recording.css",
    "address.js",
    "api.js",
    "camera.js",
    "charts.js",
    "decision.js",
    "diagnostics.js",
    "dom.js",
    "frame.js",
    "inspector.js",
    "main.js",
    "map.js",
    "notes.js",
    "overlays.js",
    "palette.js",
    "player.js",
    "selection.js",
    "sidebar.js",
    "transport.js",
    "units.js",
    "what-if.js",
];

const HEADERS: [(&str, &str); 4] = [
    ("Cache-Control", "no-store"),
    ("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
];

/// The most bytes that an edited definition may have.
const LONGEST_EDIT: usize = 1 << 20;
/// The routes that change something, and so take POST and nothing else.
const POSTED: [&str; 2] = ["/api/edit", "/api/swap"];

#[derive(Deserialize)]
struct TabQuery {
    #[serde(default)]
    tab: u32,
}

#[derive(Deserialize)]
struct EditQuery {
    name: String,
}

/// A media type and a body.
type Content = (&'static str, Vec<u8>);
/// A status and its cause.
type HttpError = (u16, String);

/// `session` is an error while there is nothing to show.
pub(crate) fn answer(mut request: Request, port: u16, session: Result<&mut Session<impl Files>, warband::Error>) {
    let (status, (media, body)) = match check_origin(&request, port).and_then(|()| route(&mut request, session)) {
        Ok(content) => (200, content),
        Err((status, cause)) => (status, ("text/plain; charset=utf-8", cause.into_bytes())),
    };
    let mut response = Response::from_data(body).with_status_code(status).with_chunked_threshold(usize::MAX);
    for (name, value) in HEADERS.into_iter().chain([("Content-Type", media)]) {
        response.add_header(Header::from_bytes(name, value).expect("these headers are sound"));
    }
    // A page that has been closed needs no answer.
    let _ = request.respond(response);
}

/// Refuses other sites. `Host` stops DNS rebinding; `Origin` and `Sec-Fetch-Site` stop cross-origin requests.
fn check_origin(request: &Request, port: u16) -> Result<(), HttpError> {
    let header = |name: &'static str| {
        request.headers().iter().filter(move |header| header.field.equiv(name)).map(|header| header.value.as_str())
    };
    let is_here = |host: &str| {
        let (name, given) = host.split_once(':').unwrap_or((host, "80"));
        (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && given.parse() == Ok(port)
    };
    let is_own = header("Host").count() == 1
        && header("Host").all(is_here)
        && header("Origin").all(|origin| origin.strip_prefix("http://").is_some_and(is_here))
        && (!request.url().starts_with("/api/")
            || header("Sec-Fetch-Site").all(|site| matches!(site, "same-origin" | "none")));
    is_own
        .then_some(())
        .ok_or_else(|| (403, format!("this viewer answers only its own page, at http://127.0.0.1:{port}/")))
}

fn route(
    request: &mut Request,
    session: Result<&mut Session<impl Files>, warband::Error>,
) -> Result<Content, HttpError> {
    let url = request.url().to_owned();
    let (path, query) = url.split_once('?').unwrap_or((&url, ""));
    match (POSTED.contains(&path), request.method()) {
        (true, Method::Post) | (false, Method::Get | Method::Head) => {}
        (true, _) => return Err((405, "this takes only POST".to_owned())),
        (false, _) => return Err((405, "this takes only GET and HEAD".to_owned())),
    }
    let Some(call) = path.strip_prefix("/api/") else { return file(if path == "/" { "/index.html" } else { path }) };
    let session = session.map_err(|error| (503, error.to_string()))?;
    let json = |value: serde_json::Value| ("application/json", value.to_string().into_bytes());
    let bytes = |bytes| ("application/octet-stream", bytes);
    let content = match call {
        "status" => Ok(json(session.status())),
        "frame" => session.frame(&parse(query)?).map(bytes),
        "agent" => match parse::<DetailsQuery>(query)? {
            query if query.names_someone() => session.details(&query).map(json),
            _ => return Err((400, "bad query: give `id` or `key`".to_owned())),
        },
        "definitions" => session.definitions(parse::<TabQuery>(query)?.tab).map(json),
        "what-if" => session.what_if(parse::<TabQuery>(query)?.tab).map(json),
        "edit" => session.edit(&parse::<EditQuery>(query)?.name, text(request)?).map(json),
        "swap" => session.swap().map(json),
        "recording" => session.recording().map(bytes),
        _ => return file(path),
    };
    content.map_err(|error| (422, error.to_string()))
}

fn text(request: &mut Request) -> Result<String, HttpError> {
    if request.body_length().is_none_or(|length| length > LONGEST_EDIT) {
        return Err((413, format!("an edit must state its length, which may be {LONGEST_EDIT} bytes")));
    }
    std::io::read_to_string(request.as_reader().take(LONGEST_EDIT as u64))
        .map_err(|error| (400, format!("bad edit: {error}")))
}

fn parse<T: DeserializeOwned>(query: &str) -> Result<T, HttpError> {
    serde_urlencoded::from_str(query).map_err(|error| (400, format!("bad query: {error}")))
}

fn file(path: &str) -> Result<Content, HttpError> {
    let found = PAGE.iter().find(|(name, _)| path.strip_prefix('/') == Some(name));
    let (name, text) = found.ok_or((404, "there is no such page".to_owned()))?;
    let media = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok((media, text.as_bytes().to_vec()))
}
