//! Specs as assets.

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetEvent, AssetLoadFailedEvent, AssetLoader, Assets, Handle, LoadContext};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use warband::{Diagnostics, SpecSet};

use crate::{Fault, Warband};

/// One file of specs. It is only checked together with the others, since it may use their names.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct SpecFile {
    /// Its name in error messages and in other files' `include`.
    pub name: String,
    /// Its JSON.
    pub text: String,
}

/// The spec files in use. They are applied once all have loaded, and again whenever a file or this list changes.
#[derive(Resource, Clone, Debug, Default)]
pub struct SpecFiles(pub Vec<Handle<SpecFile>>);

#[derive(TypePath)]
pub(crate) struct SpecLoader;

impl AssetLoader for SpecLoader {
    type Asset = SpecFile;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, (): &(), context: &mut LoadContext<'_>) -> Result<SpecFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let text = String::from_utf8(bytes).map_err(|error| format!("it is not UTF-8: {error}"))?;
        Ok(SpecFile { name: context.path().to_string(), text })
    }

    // Plain `.json` is left to other loaders. The plugin loads its files by asset type, so those may have any extension.
    fn extensions(&self) -> &[&str] {
        &["warband.json", "warband.jsonc"]
    }
}

/// The specs and parameters given to `WarbandPlugin::specs`. The asset files are added to these.
#[derive(Resource)]
pub(crate) struct BaseSpecs(pub(crate) SpecSet);

pub(crate) fn reload_changed_files(
    mut events: MessageReader<AssetEvent<SpecFile>>,
    files: Res<SpecFiles>,
    assets: Res<Assets<SpecFile>>,
    base: Res<BaseSpecs>,
    mut warband: ResMut<Warband>,
) {
    let is_ours = |event: &&AssetEvent<_>| files.0.iter().any(|file| event.is_added(file) || event.is_modified(file));
    if (events.read().filter(is_ours).count() == 0 && !files.is_changed()) || files.0.is_empty() {
        return;
    }
    let add = |set: SpecSet, file| assets.get(file).map(|file| set.text(&file.name, &file.text));
    if let Some(set) = files.0.iter().try_fold(base.0.clone(), add) {
        warband.load(set);
    }
}

pub(crate) fn report_failures(mut failures: MessageReader<AssetLoadFailedEvent<SpecFile>>, mut commands: Commands) {
    for failure in failures.read() {
        let fault = Fault::Specs(Diagnostics::in_file(&failure.path.to_string(), failure.error.to_string()));
        commands.queue(|world: &mut World| fault.report(world));
    }
}
