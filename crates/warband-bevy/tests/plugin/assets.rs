use std::path::Path;
use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, AssetServer};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use warband_bevy::Fault;
use warband_bevy::prelude::*;

use crate::{drain, only_start, warband};

fn app_in(folder: &Path) -> App {
    let assets = AssetPlugin { file_path: folder.display().to_string(), ..Default::default() };
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets))
        .add_plugins(WarbandPlugin::default().asset("actions.json").asset("brains.json").handler("dig").handler("sow"))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app
}

/// Files are read on another thread.
fn await_messages<M: Message>(app: &mut App) -> Vec<M> {
    let began = Instant::now();
    loop {
        app.update();
        match drain(app) {
            none if none.is_empty() => assert!(began.elapsed() < Duration::from_secs(60), "nothing came"),
            some => return some,
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_changed_file_is_swapped_in_unless_it_has_errors() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let actions =
        |handler| format!("\u{feff}{{\r\n\"actions\": {{\"toil\": {{\"do\": \"{handler}\"}},}}}} // saved on Windows");
    write("actions.json", &actions("dig"));
    write("brains.json", r#"{"brains": {"farmer": {"actions": ["toil"]}}}"#);
    let mut app = app_in(folder.path());
    app.world_mut().spawn(Brain::new("farmer"));
    let start = only_start(await_messages(&mut app));
    assert_eq!(start.handler, "dig");

    write("actions.json", &actions("sew"));
    app.world().resource::<AssetServer>().reload("actions.json");
    let fault = await_messages::<Fault>(&mut app)[0].to_string();
    assert!(fault.contains("actions.json:2:") && fault.contains("did you mean `sow`?"), "{fault}");
    assert_eq!(warband(&mut app).running(start.ticket.agent).count(), 1);

    write("actions.json", &actions("sow"));
    app.world().resource::<AssetServer>().reload("actions.json");
    let [Call::Stop(stop), Call::Start(next)] = &await_messages(&mut app)[..] else { panic!("expected a swap") };
    assert_eq!((stop.ticket, next.handler), (start.ticket, "sow"));
}

#[test]
fn a_missing_file_is_a_fault_that_names_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("actions.json"), "{}").unwrap();
    let mut app = app_in(folder.path());
    assert!(await_messages::<Fault>(&mut app)[0].to_string().contains("brains.json"));
    assert!(!warband(&mut app).is_ready());
}
