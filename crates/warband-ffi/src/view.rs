//! The viewer's page, served by a running game. A library without the `view` feature has the same functions, which refuse.

use std::ffi::c_char;

#[cfg(not(feature = "view"))]
pub(crate) use absent::LiveViewer;
#[cfg(feature = "view")]
pub(crate) use warband_view::LiveViewer;

use crate::handles::{WbEngine, with_engine};
use crate::outputs::{with_output, with_text_output};
use crate::result::{CallError, WbResult};

/// Serves the viewer's page for this engine on 127.0.0.1, in place of any that it served, and gives the page's address.
/// A `port` of 0 is any that is free, and -1 is 7313, or any if that is taken. The library must have been built with
/// `--features view`, and must not be unloaded afterwards, since a thread lasts as long as a browser's connection.
#[cfg_attr(false, csharp = "(port = -1)")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_view(engine: *mut WbEngine, port: i32, text: *mut *const c_char) -> WbResult {
    with_text_output(engine, text, |instance| {
        let port = (port != -1).then(|| u16::try_from(port)).transpose();
        let port = port.map_err(|_| CallError::invalid("a port is from 0 to 65,535, or -1 for the usual one"))?;
        instance.outputs.viewer = None;
        let viewer = LiveViewer::start(instance.engine()?, port)?;
        Ok(instance.outputs.viewer.insert(viewer).address().to_owned())
    })
}

/// Reloads the specs if the viewer's page has asked for it, and gives whether it did. Call it between ticks: a game that
/// never does can only be watched. Errors in the specs show on the page, and leave the engine as it is.
#[cfg_attr(false, csharp = "() -> bool")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wb_swap_specs(engine: *mut WbEngine, swapped: *mut u32) -> WbResult {
    with_output(engine, swapped, "swapped", |instance| {
        let viewer = instance.outputs.viewer.as_ref().zip(instance.state.engine.as_mut());
        Ok(viewer.is_some_and(|(viewer, engine)| viewer.swap_specs(engine)).into())
    })
}

/// Stops serving the viewer's page, and frees its port. So does destroying the engine.
#[unsafe(no_mangle)]
pub extern "C" fn wb_stop_viewing(engine: *mut WbEngine) -> WbResult {
    with_engine(engine, |instance| {
        instance.outputs.viewer = None;
        Ok(())
    })
}

#[cfg(not(feature = "view"))]
mod absent {
    use warband::Engine;

    use crate::result::{CallError, CallResult};
    use crate::world::WorldData;

    pub(crate) enum LiveViewer {}

    impl LiveViewer {
        pub(crate) fn start(_: &mut Engine<WorldData>, _: Option<u16>) -> CallResult<Self> {
            Err(CallError::invalid("this library has no viewer: build it with `--features view`"))
        }

        pub(crate) fn address(&self) -> &str {
            match *self {}
        }

        pub(crate) fn swap_specs(&self, _: &mut Engine<WorldData>) -> bool {
            match *self {}
        }
    }

    #[test]
    fn a_library_without_the_viewer_says_how_to_get_one() {
        let specs = warband::Specs::parse("{}", &warband::Registry::new()).unwrap();
        let Err(CallError(_, why)) = LiveViewer::start(&mut Engine::new(specs, warband::Config::default()), Some(0));
        assert!(why.contains("--features view"));
    }
}

#[cfg(all(test, feature = "view"))]
mod tests {
    use std::ffi::CStr;
    use std::io::{Read, Write};
    use std::net::{TcpListener, TcpStream};
    use std::ptr::null;

    use warband::Entity;

    use super::*;
    use crate::handles::{register, wb_destroy};
    use crate::instance::Instance;
    use crate::specs::{WbSource, wb_load};

    fn post(host: &str, path: &str, body: &str) {
        let mut stream = TcpStream::connect(host).unwrap();
        write!(stream, "POST {path} HTTP/1.0\r\nHost: {host}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        assert!(response.starts_with("HTTP/1.0 200"), "{response}");
    }

    fn action_after_a_tick(engine: *mut WbEngine) -> String {
        let mut action = String::new();
        let result = with_engine(engine, |instance| {
            instance.run(|engine, world| drop(engine.tick(world)))?;
            action.extend(instance.engine()?.running(Entity(4)).map(|it| it.action));
            Ok(())
        });
        assert_eq!(result, WbResult::Ok);
        action
    }

    #[test]
    fn the_page_swaps_specs_when_the_game_lets_it_and_its_port_is_freed() {
        let specs = cr#"{"actions": {"rest": {"do": "wait"}, "watch": {"priority": 0.5, "do": "wait"}},
                         "brains": {"guard": {"think": 0, "actions": ["rest", "watch"]}}}"#;
        let engine = register(Instance::default()).unwrap();
        let mut address = null();
        let mut swapped = 0;
        // SAFETY: every pointer is null or valid, and the address is copied before the next call.
        unsafe {
            assert_eq!(wb_view(engine, 0, &mut address), WbResult::NoSpecs);
            wb_load(engine, &WbSource { name: c"specs".as_ptr(), json: specs.as_ptr() }, 1, null(), 0);
            with_engine(engine, |instance| Ok(instance.engine()?.spawn(Entity(4), "guard")?));
            assert_eq!(wb_view(engine, 65_536, &mut address), WbResult::Invalid);
            assert_eq!(wb_view(engine, 0, &mut address), WbResult::Ok);
            let host = CStr::from_ptr(address).to_str().unwrap().replace("http://", "").replace('/', "");
            assert_eq!(action_after_a_tick(engine), "rest");

            post(&host, "/api/edit?name=watch", r#"{"actions": {"watch": {"priority": 9, "do": "wait"}}}"#);
            assert_eq!((wb_swap_specs(engine, &mut swapped), swapped), (WbResult::Ok, 0));
            post(&host, "/api/swap", "");
            assert_eq!(action_after_a_tick(engine), "rest");
            assert_eq!((wb_swap_specs(engine, &mut swapped), swapped), (WbResult::Ok, 1));
            assert_eq!(action_after_a_tick(engine), "watch");

            let port = host.rsplit(':').next().unwrap().parse().unwrap();
            assert_eq!(wb_view(engine, port, &mut address), WbResult::Ok);
            assert_eq!(wb_stop_viewing(engine), WbResult::Ok);
            TcpListener::bind(host).unwrap();
        }
        assert_eq!(wb_destroy(engine), WbResult::Ok);
    }
}
