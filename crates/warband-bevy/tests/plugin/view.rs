use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use bevy_app::App;
use bevy_ecs::prelude::*;
use warband_bevy::Viewer;
use warband_bevy::prelude::*;

use crate::{app_with, failing_step, step, warband};

const SPECS: &str = r#"{"actions": {"eat": {"do": "work"}, "nap": {"priority": 0.5, "do": "work"}},
                        "brains": {"child": {"think": 0, "actions": ["eat", "nap"]}}}"#;

fn app(viewer: Viewer) -> App {
    let mut app = app_with(WarbandPlugin::default(), SPECS);
    app.insert_resource(viewer).world_mut().spawn((Brain::new("child"), WarbandId(3), Name::new("Ann")));
    app
}

fn host(app: &App) -> String {
    app.world().resource::<Viewer>().address().unwrap().trim_start_matches("http://").trim_end_matches('/').to_owned()
}

fn request(app: &App, method_and_path: &str, body: &str) -> String {
    let host = host(app);
    let mut stream = TcpStream::connect(&host).unwrap();
    let head = format!("{method_and_path} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {}", body.len());
    write!(stream, "{head}\r\n\r\n{body}").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn the_page_explains_an_entity_by_its_name_and_swaps_specs_only_if_allowed() {
    for (viewer, expected) in [(Viewer::default(), "eat"), (Viewer::default().swapping_specs(), "nap")] {
        let mut app = app(viewer.port(0));
        step(&mut app);
        let details = request(&app, "GET /api/agent?tick=0&key=Ann&why_not=nap", "");
        assert!(details.contains("outscored"), "{details}");
        request(&app, "POST /api/edit?name=nap", r#"{"actions": {"nap": {"priority": 9, "do": "work"}}}"#);
        request(&app, "POST /api/swap", "");
        step(&mut app);
        step(&mut app);
        assert_eq!(warband(&mut app).running(3.into()).next().unwrap().action, expected);

        let host = host(&app);
        app.world_mut().remove_resource::<Viewer>();
        TcpListener::bind(host).expect("the port is free again");
    }
}

#[test]
fn a_port_that_is_taken_is_a_fault_once() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut app = app(Viewer::default().port(taken.local_addr().unwrap().port()));
    assert!(failing_step(&mut app).concat().contains("cannot listen"));
    step(&mut app);
}
