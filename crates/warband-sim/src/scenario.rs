//! Loading a scenario and its specs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::json;
use warband::def::{OrName, SpecsDef};
use warband::loader::{Document, Problems, Step};
use warband::space::Grid;
use warband::{Config, Diagnostics, Overrides, Problem, SpecSet, Specs, Tick, Vec2};

use crate::def::{MapDef, ScenarioDef};
use crate::fingerprint::Fingerprint;
use crate::game::{GameCommand, Ground, SymbolTable, World};
use crate::script::{self, Script, ScriptCompiler, ScriptExpressions};

/// The size of the ground of a scenario that has no map, in world units.
const DEFAULT_SIZE: Vec2 = Vec2::new(100.0, 100.0);

/// What may be changed about a scenario from outside its file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// Parameters of the scenario or its specs, each with its value as JSON or a bare text. The last of a name counts.
    pub sets: Vec<(String, String)>,
    /// Replaces the scenario's seed.
    pub seed: Option<u64>,
    /// Replaces the scenario's map.
    pub map: Option<Grid>,
    /// Replace the scenario's spec files and folders.
    #[serde(skip)]
    pub specs: Option<Vec<PathBuf>>,
}

impl Options {
    /// The parameters that it sets.
    pub fn overrides(&self) -> Overrides {
        self.sets.iter().fold(Overrides::new(), |all, (name, value)| all.set(name, value))
    }

    /// Replaces the scenario's map with a Moving AI file.
    pub fn load_map(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostics> {
        script::read_map(path.as_ref()).map(|grid| self.map = Some(grid))
    }
}

/// A checked scenario with its specs, from which any number of [`Simulation`](crate::Simulation)s can start.
/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) loaded: Arc<LoadedScenario>,
    pub(crate) config: Config,
    specs: Specs<World, GameCommand>,
}

#[derive(Debug)]
pub(crate) struct LoadedScenario {
    pub(crate) options: Options,
    pub(crate) symbols: Arc<SymbolTable>,
    pub(crate) script: Script,
    pub(crate) ground: Ground,
    pub(crate) fingerprint: Fingerprint,
    def: ScenarioDef,
    ticks: Tick,
    warnings: Diagnostics,
    unused: Diagnostics,
    files: Vec<PathBuf>,
}

impl Scenario {
    /// Reads a scenario file and all that it names. The error has everything that is wrong with any of them.
    pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Self, Diagnostics> {
        Self::read(Document::load(&path)?, path.as_ref(), options, None)
    }

    /// Like [`load`](Self::load), for the text of a file at `path`.
    pub fn parse(path: impl AsRef<Path>, text: &str, options: &Options) -> Result<Self, Diagnostics> {
        Self::read(Document::parse(&path.as_ref().display().to_string(), text)?, path.as_ref(), options, None)
    }

    /// Like [`parse`](Self::parse), with `specs` in place of the files that it names, as where there is no file system.
    pub fn with_specs(name: &str, text: &str, specs: SpecSet, options: &Options) -> Result<Self, Diagnostics> {
        Self::read(Document::parse(name, text)?, name.as_ref(), options, Some(specs))
    }

    /// The spec files that a scenario file names, whether or not it loads.
    pub fn spec_files(path: impl AsRef<Path>) -> Vec<PathBuf> {
        Self::spec_document(path, &Options::default()).map(|specs| specs.files().to_vec()).unwrap_or_default()
    }

    /// Every file and folder that loading a scenario looks for, whether or not it finds them: the ones to watch.
    pub fn sought_paths(path: impl AsRef<Path>, options: &Options) -> Vec<PathBuf> {
        let path = path.as_ref();
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut paths = vec![path.to_owned()];
        if let Ok((def, specs)) = Document::load(path).and_then(|mut it| read_documents(&mut it, folder, options, None))
        {
            paths.extend_from_slice(specs.sought());
            paths.extend(map_file(&def, folder));
        }
        paths
    }

    /// A scenario's specs, merged but not checked. It has their parameters, and knows where each definition is written.
    pub fn spec_document(path: impl AsRef<Path>, options: &Options) -> Result<Document, Diagnostics> {
        let folder = path.as_ref().parent().unwrap_or(Path::new(""));
        read_documents(&mut Document::load(&path)?, folder, options, None).map(|(_, specs)| specs)
    }

    /// The same scenario under another seed.
    #[must_use]
    pub fn with_seed(&self, seed: u64) -> Self {
        Self { config: Config { seed, ..self.config.clone() }, ..self.clone() }
    }

    /// The same scenario with an edited copy of its [specs'](Self::specs) definitions.
    pub fn with_definitions(&self, definitions: SpecsDef) -> Result<Self, Diagnostics> {
        let mut registry = self.loaded.symbols.registry();
        script::list_signals(&self.loaded.def, registry.vocabulary_mut());
        Ok(Self { specs: Specs::new(definitions, &registry)?, ..self.clone() })
    }

    /// The engine's configuration, with the seed and the tick rate.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// How long it runs, unless an outcome ends it sooner.
    pub fn ticks(&self) -> Tick {
        self.loaded.ticks
    }

    /// What the file says, with its parameters put in.
    pub fn definition(&self) -> &ScenarioDef {
        &self.loaded.def
    }

    /// Its specs.
    pub fn specs(&self) -> &Specs<World, GameCommand> {
        &self.specs
    }

    /// What loaded, but may not say what was meant.
    pub fn warnings(&self) -> &Diagnostics {
        &self.loaded.warnings
    }

    /// A warning for each definition that neither it nor its specs name. Another scenario may.
    pub fn unused(&self) -> &Diagnostics {
        &self.loaded.unused
    }

    /// The files that were read: the ones to watch for changes.
    pub fn files(&self) -> &[PathBuf] {
        &self.loaded.files
    }

    fn read(
        mut document: Document,
        path: &Path,
        options: &Options,
        specs: Option<SpecSet>,
    ) -> Result<Self, Diagnostics> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let (def, mut specs) = read_documents(&mut document, folder, options, specs)?;
        let reading = specs.read::<SpecsDef>();
        let mut found = document.diagnostics().clone();
        let problems = &mut Problems::default();
        found.extend(reading.diagnostics);
        let Some(mut specs_def) = reading.value else { return Err(found) };

        let (rate, ticks) = script::clock(&def, problems);
        let ground = match (&options.map, &def.map) {
            (Some(grid), _) => Some(grid.clone().into()),
            (None, Some(map)) => problems.at("map", |problems| script::ground(map, folder, problems, &mut found)),
            (None, None) => Some(Ground::open(DEFAULT_SIZE)),
        };
        let (symbols, script, expressions) = ScriptCompiler::compile(&def, &specs_def, rate, ground.as_ref(), problems);
        specs_def.expressions.extend(expressions.iter().map(|(name, (_, def))| (name.clone(), OrName(def.clone()))));
        let mut registry = symbols.registry();
        script::list_signals(&def, registry.vocabulary_mut());
        let checked = Specs::check(specs_def, specs.files().to_vec(), &registry);
        let checked =
            checked.map_err(|all| found.extend(specs.locate(take_scenario_problems(all, &expressions, problems))));
        let own = std::mem::take(problems).into_vec();
        found.extend(document.locate(own.into_iter().filter(|problem| !follows_from_specs(problem, &specs))));
        let (Ok(checked), Some(ground), false) = (checked, ground, found.has_errors()) else { return Err(found) };

        found.extend(specs.locate_warnings(checked.warnings()));
        let unused = specs.locate_warnings(specs.unused(Some(&document)));
        let map = map_file(&def, folder);
        let files = document.files().iter().chain(specs.files()).cloned().chain(map).collect();
        let config =
            Config { seed: options.seed.or(def.seed).unwrap_or(Config::default().seed), rate, ..Config::default() };
        let options = options.clone();
        let symbols = Arc::new(symbols);
        let loaded = LoadedScenario {
            fingerprint: Fingerprint::of(&mut document),
            options,
            symbols,
            script,
            ground,
            def,
            ticks,
            warnings: found,
            unused,
            files,
        };
        let specs = checked.read_from(with_expressions(specs, &expressions)?);
        Ok(Self { loaded: Arc::new(loaded), config, specs })
    }
}

fn map_file(def: &ScenarioDef, folder: &Path) -> Option<PathBuf> {
    if let Some(MapDef::File(file)) = &def.map { Some(script::beside(folder, file)) } else { None }
}

/// Reads a scenario's document, and gathers that of its specs.
fn read_documents(
    document: &mut Document,
    folder: &Path,
    options: &Options,
    specs: Option<SpecSet>,
) -> Result<(ScenarioDef, Document), Diagnostics> {
    let inline = document.take("define");
    let (own, rest) = options.overrides().partition(document);
    document.apply_params(&own);
    let reading = document.read::<ScenarioDef>();
    let def = reading.value.ok_or(reading.diagnostics)?;
    let locate =
        |path: &String| if path.starts_with(SpecSet::STOCK) { path.into() } else { script::beside(folder, path) };
    let paths = options.specs.clone().unwrap_or_else(|| def.specs.iter().map(locate).collect());
    let set = inline.into_iter().fold(specs.unwrap_or_else(|| SpecSet::new().paths(paths)), SpecSet::inline);
    Ok((def, set.overrides(rest).shared(document.params()).load()))
}

/// The specs with the scenario's own expressions among them, as the engine has them.
fn with_expressions(mut specs: Document, expressions: &ScriptExpressions) -> Result<Document, Diagnostics> {
    let written = expressions.iter().map(|(name, (_, def))| (name, json!({"value": def.value.0, "type": def.ty})));
    let section = IndexMap::from([("expressions", written.collect::<IndexMap<_, _>>())]);
    let text = serde_json::to_string(&section).expect("every key is a text");
    specs.overlay(&Document::parse("the scenario's expressions", &text)?);
    Ok(specs)
}

/// Moves the problems of the scenario's own expressions to `own`, at their paths in its file. Returns the others.
fn take_scenario_problems(all: Vec<Problem>, expressions: &ScriptExpressions, own: &mut Problems) -> Vec<Problem> {
    let sort = |problem: Problem| {
        let origin = match &problem.path[..] {
            [Step::Key(section), Step::Key(name), ..] if section == "expressions" => expressions.get(name),
            _ => None,
        };
        let Some((path, _)) = origin else { return Some(problem) };
        own.report(Problem { path: path.clone(), ..problem });
        None
    };
    all.into_iter().filter_map(sort).collect()
}

/// Whether a name is unknown only because the specs that define it could not be read.
fn follows_from_specs(problem: &Problem, specs: &Document) -> bool {
    let is_lost = || specs.locate([Problem { path: vec!["".into()], ..problem.clone() }]).is_empty();
    specs.diagnostics().has_errors() && problem.message.starts_with("unknown ") && is_lost()
}
