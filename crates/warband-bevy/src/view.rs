//! The viewer's page, served by the running game.

use bevy_ecs::prelude::*;
use warband_view::LiveViewer;

use crate::{Fault, Warband};

/// Insert this resource to serve the viewer's page on 127.0.0.1 from the next tick on, and remove it to stop.
///
/// The page's address is logged. If it cannot be served, a [`Fault`] says why, and the resource is removed.
#[derive(Resource, Debug, Default)]
#[must_use]
pub struct Viewer {
    port: Option<u16>,
    swaps_specs: bool,
    live: Option<LiveViewer>,
}

impl Viewer {
    /// Listens on this port, where 0 is any that is free. The default is 7313, or any if that is taken.
    pub fn port(self, port: u16) -> Self {
        Self { port: Some(port), ..self }
    }

    /// Lets the page swap edited specs into the game. They last until the game loads specs again.
    pub fn swapping_specs(self) -> Self {
        Self { swaps_specs: true, ..self }
    }

    /// The page's address, once it is being served.
    pub fn address(&self) -> Option<&str> {
        self.live.as_ref().map(LiveViewer::address)
    }
}

/// Runs before each tick.
pub(crate) fn serve(viewer: Option<ResMut<Viewer>>, mut warband: ResMut<Warband>, mut commands: Commands) {
    let Some(mut viewer) = viewer else { return };
    if let Some(live) = &viewer.live {
        if viewer.swaps_specs && live.swap_specs(&mut warband.engine) {
            warband.specs_changed = true;
        }
        return;
    }
    match LiveViewer::start(&mut warband.engine, viewer.port) {
        Ok(live) => {
            log::info!("Warband's viewer is at {}", live.address());
            viewer.live = Some(live);
        }
        Err(error) => {
            commands.remove_resource::<Viewer>();
            commands.queue(move |world: &mut World| Fault::Engine(error.to_string()).report(world));
        }
    }
}
